//! Sealed files through the pipeline.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use taes::Direction;
use taes_file::sealed::{
    Addressee, Chunks, Error, Lock, MAGIC, Reader, Sealer, Secret, Slots, Writer, addressees,
};
use taes_terminal::Progress;

use super::part::Part;
use super::{Format, armor};
use crate::failure::Failure;
use crate::foreign::{self, Wrapping};
use crate::input::Input;
use crate::pipeline::{BATCH, Output, Pipeline, Shape};

const CHUNKS_PER_BATCH: usize = BATCH / Chunks::PLAIN;

pub struct Sealed {
    pub secret: Secret,
    armor: bool,
    blind: bool,
}

impl Sealed {
    pub fn new(secret: Secret, armor: bool, blind: bool) -> Sealed {
        Sealed {
            secret,
            armor,
            blind,
        }
    }

    /// Consumes all before the first chunk, and takes off any armor.
    pub(super) fn open(&self, input: &mut Input) -> Result<Chunks, Failure> {
        armor::take_off(input, false)?;
        // A stream that is plainly sealed is not waited for.
        let is_sealed_stream = input.remaining().is_none()
            && input.peek(MAGIC.len()).map_err(Failure::reading)? == MAGIC;
        let head = input
            .peek(if is_sealed_stream { 0 } else { foreign::HEAD })
            .map_err(Failure::reading)?;
        // Only after a failure: a bare stream may start like anything.
        self.secret
            .open(input)
            .map_err(|error| match foreign::recognise(&head) {
                Some(found) if !head.starts_with(MAGIC) || found.wrapping == Wrapping::Recoded => {
                    found.failure()
                }
                _ => Failure::reading(error),
            })
    }

    /// Seals what `old` decrypts, a piece at a time in memory.
    pub fn reseal(
        &self,
        old: &dyn Format,
        armor: bool,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        armor::put_on(armor || self.armor, output, |output| {
            let mut writer = Writer::new(output, &self.secret).map_err(Failure::writing)?;
            old.run(Direction::Decrypt, input, &mut writer, pipeline)?;
            writer.finish().map(drop).map_err(Failure::writing)
        })
    }

    /// What a file with the header `old` would lose, were it sealed anew by this.
    pub fn losses(&self, old: &Slots) -> Vec<&'static str> {
        let Ok(new) = self.slots() else {
            return Vec::new();
        };
        let count = |slots| {
            let (keys, passwords, public) = readers(slots);
            keys + passwords + public.len()
        };
        let work = |slots: &Slots| {
            slots
                .header()
                .cost()
                .map(|cost| cost.memory_kib() * cost.passes())
        };
        let losses = [
            (
                count(&new) < count(old),
                "has fewer readers now: only the new secrets open it. To keep a recovery key, say, rekey it again for that too",
            ),
            (
                work(&new).is_some() && work(&new) < work(old),
                "has a cheaper password hash now; --argon2-memory and --argon2-passes set that",
            ),
        ];
        Vec::from_iter(
            losses
                .into_iter()
                .filter_map(|(applies, loss)| applies.then_some(loss)),
        )
    }

    /// The header that it writes.
    fn slots(&self) -> Result<Slots, Failure> {
        slots_of(&self.secret)
    }
}

fn slots_of(secret: &Secret) -> Result<Slots, Failure> {
    let (_, front) = Sealer::new(secret).map_err(Failure::writing)?;
    Slots::read(&mut &front[..]).map_err(Failure::reading)
}

/// Whether a file is for all the readers that a secret would seal for.
pub enum Readers {
    Included,
    /// It has as many age keys of each kind, but does not show which.
    Unproven,
    Other,
}

/// For a file with these `slots` and this `context`, which `secret` has opened.
pub fn compare_readers(secret: &Secret, slots: &Slots, context: &[u8]) -> Result<Readers, Failure> {
    secret.share_salts(slots);
    let ((keys, passwords, wanted), (.., mut present)) =
        (readers(&slots_of(secret)?), readers(slots));
    let mut take = |each| {
        present
            .iter()
            .position(|other| other == each)
            .map(|at| present.remove(at))
    };
    let has_secrets =
        keys + passwords == 1 || slots.header().version() > 1 && secret.all_fit(slots, context);
    Ok(
        match has_secrets && wanted.iter().all(|each| take(each).is_some()) {
            true if wanted.iter().any(|each| each.fingerprint.is_none()) => Readers::Unproven,
            true => Readers::Included,
            false => Readers::Other,
        },
    )
}

/// What a header shows of who can open it: the number of keys and of passwords, and the public keys.
fn readers(slots: &Slots) -> (usize, usize, Vec<Addressee>) {
    let (mut keys, mut passwords, mut public) = (0, 0, Vec::new());
    for (lock, body) in slots.iter() {
        match lock {
            Lock::Key => keys += 1,
            Lock::Password(_) => passwords += 1,
            Lock::Age => public = addressees(body),
        }
    }
    public.sort();
    (keys, passwords, public)
}

impl Format for Sealed {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        if direction == Direction::Decrypt {
            let chunks = self.open(&mut input)?;
            return open_chunks(&chunks, input, output, pipeline);
        }
        let (sealer, front) = Sealer::new(&self.secret).map_err(Failure::writing)?;
        armor::put_on(self.armor, output, |output| {
            output.write_all(&front).map_err(Failure::Write)?;
            seal_chunks(&sealer, input, output, pipeline)
        })
    }

    fn resume_from(&self, mut input: Input) -> Option<bool> {
        armor::take_off(&mut input, false).ok()?;
        // A bare stream has no slots.
        let slots = Slots::read(&mut input.peeking()).ok();
        if let Some(Err(error)) = (!self.blind).then(|| self.secret.open(&mut input)) {
            use Error::*;
            return matches!(
                Error::find(&error)?,
                WrongSecret | WrongIdentity | NeedsKey | NeedsPassword | Needs { .. }
            )
            .then_some(false);
        }
        let Some(slots) = slots else {
            return (!self.blind).then_some(true);
        };
        if slots.header().version() > 1 && !self.secret.all_fit(&slots, &[]) {
            return Some(false);
        }
        self.secret.share_salts(&slots);
        Some(readers(&slots) == readers(&self.slots().ok()?))
    }

    fn prepare(&self) -> Result<(), Failure> {
        Sealer::new(&self.secret)
            .map(drop)
            .map_err(Failure::writing)
    }

    fn is_blind(&self) -> bool {
        self.blind
    }

    fn has_anonymous_readers(&self) -> bool {
        self.slots().is_ok_and(|slots| {
            readers(&slots)
                .2
                .iter()
                .any(|each| each.fingerprint.is_none())
        })
    }

    fn has_the_form_of(&self, mut input: Input) -> bool {
        armor::is_on(&mut input).is_ok_and(|armored| armored == self.armor)
    }

    fn unverified_size(&self, mut input: Input) -> Option<u64> {
        armor::take_off(&mut input, false).ok()?;
        let header = Slots::read(&mut input.peeking()).ok()?.header();
        header.unverified_size(input.length().ok()?).ok()
    }

    fn is_authenticated(&self) -> bool {
        true
    }
}

/// Opens all the chunks of a file, before the first of which `input` stands.
pub fn open_chunks(
    chunks: &Chunks,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
) -> Result<(), Failure> {
    let open = |first, data: &_, last, result: &mut _| chunks.open(first, data, last, result);
    in_chunks(Chunks::SEALED, input, output, pipeline, open).map_err(|failure| match failure {
        // The armor's faults come through its reader.
        Failure::Read(error) => Failure::reading(error),
        failure => failure,
    })
}

/// Seals all of `input` as the chunks of a file.
pub fn seal_chunks(
    sealer: &Sealer,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
) -> Result<(), Failure> {
    let seal = |first, data: &_, last, result: &mut _| sealer.seal(first, data, last, result);
    in_chunks(Chunks::PLAIN, input, output, pipeline, seal)
}

/// Passes `input` through `convert` in batches of whole chunks of `chunk_size` bytes.
fn in_chunks(
    chunk_size: usize,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
    convert: impl Fn(u64, &[u8], bool, &mut [u8]) -> Result<usize, Error> + Sync,
) -> Result<(), Failure> {
    // The input lies at the start of a buffer, and the result is made after it.
    let size = CHUNKS_PER_BATCH * chunk_size;
    let shape = Shape {
        batch: size,
        lookahead: 0,
        room: CHUNKS_PER_BATCH * Chunks::SEALED,
        parallel: true,
    };
    pipeline.run_to_fault(input, output, shape, |batch, buffer| {
        let (data, result) = buffer.split_at_mut(size);
        let first = batch.offset / chunk_size as u64;
        let mut made = 0;
        // One at a time, so that a fault costs none of those before it. Only the short chunk, perhaps empty, ends a file.
        let whole = data[..batch.length].chunks_exact(chunk_size);
        let ending = batch.last.then_some(whole.remainder());
        let outcome = (first..)
            .zip(whole.chain(ending))
            .try_for_each(|(number, chunk)| {
                made += convert(number, chunk, chunk.len() < chunk_size, &mut result[made..])?;
                Ok(())
            });
        (size..size + made, outcome)
    })
}

/// Decrypts `length` bytes from `offset`, or as many as there are, reading only the chunks that hold them and the last.
/// What was `armored` cannot seek, and is read from its start.
pub fn open_range(
    secret: &Secret,
    (input, armored): (Input, bool),
    output: Output<'_>,
    part: Part,
    progress: &Progress,
) -> Result<(), Failure> {
    let Part { offset, length } = part;
    if armored {
        let mut reader = Reader::new(input, secret).map_err(Failure::reading)?;
        let passed = io::copy(&mut reader.by_ref().take(offset), &mut io::sink());
        part.check(passed.map_err(Failure::reading)?)?;
        return pass_on(reader.take(length), output, progress);
    }
    let file = input.into_file().map_err(Failure::Read)?.ok_or_else(|| {
        Failure::Invalid("a range needs a sealed file that can seek, not a pipe; name the file, or decrypt all of it".into())
    })?;
    let mut reader = Reader::new(file, secret).map_err(Failure::reading)?;
    let size = reader.size().map_err(Failure::reading)?;
    part.check(size)?;
    reader
        .seek(SeekFrom::Start(offset))
        .map_err(Failure::reading)?;
    pass_on(reader.take(length), output, progress)
}

fn pass_on(
    mut range: impl BufRead,
    output: Output<'_>,
    progress: &Progress,
) -> Result<(), Failure> {
    loop {
        let piece = range.fill_buf().map_err(Failure::reading)?;
        if piece.is_empty() {
            return Ok(());
        }
        output.write_all(piece).map_err(Failure::Write)?;
        let written = piece.len();
        range.consume(written);
        progress.advance(written as u64);
    }
}
