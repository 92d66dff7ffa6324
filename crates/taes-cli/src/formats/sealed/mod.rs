//! Sealed files as a format.

mod chunks;
mod range;
mod readers;

use std::sync::OnceLock;

use taes::Direction;
use taes_file::sealed::{Chunks, Error, MAGIC, Sealer, Secret, Slots, Writer};
use taes_terminal::Kind;

pub use self::chunks::{open_chunks, seal_chunks};
pub use self::range::open_range;
use self::readers::Readers;
pub use self::readers::{Coverage, Protection, coverage, describe_slot};
use super::{Format, armor};
use crate::diagnose::foreign::{self, Wrapping};
use crate::failure::Failure;
use taes_file::pipeline::Input;
use taes_file::pipeline::{Output, Pipeline};

pub struct Sealed {
    pub secret: Secret,
    armor: bool,
    blind: bool,
    slots: OnceLock<Slots>,
}

impl Sealed {
    pub fn new(secret: Secret, armor: bool, blind: bool) -> Sealed {
        Sealed {
            secret,
            armor,
            blind,
            slots: OnceLock::new(),
        }
    }

    /// Consumes all before the first chunk, and takes off any armor.
    pub(super) fn open(&self, input: &mut Input) -> Result<Chunks, Failure> {
        input.take_off_armor(false).map_err(Failure::reading)?;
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

    /// The header that it writes. The first call fixes its salts, so any that are to be shared must be by then.
    fn slots(&self) -> Option<&Slots> {
        self.slots.get().or_else(|| {
            let slots = readers::slots_of(&self.secret).ok()?;
            Some(self.slots.get_or_init(|| slots))
        })
    }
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
        input.take_off_armor(false).ok()?;
        // A bare stream has no slots.
        let slots = input.slots().ok();
        if let Some(Err(error)) = (!self.blind).then(|| self.secret.open(&mut input)) {
            let failure = Failure::Sealed(Error::find(&error)?);
            return (failure.kind() == Kind::WrongSecret).then_some(false);
        }
        let Some(slots) = slots else {
            return (!self.blind).then_some(true);
        };
        if slots.header().version() > 1 && !self.secret.all_fit(&slots, &[]) {
            return Some(false);
        }
        self.secret.share_salts(&slots);
        Some(Readers::of(&slots) == Readers::of(self.slots()?))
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
        self.slots()
            .is_some_and(|slots| Readers::of(slots).has_anonymous())
    }

    fn has_the_form_of(&self, mut input: Input) -> bool {
        input
            .is_armored()
            .is_ok_and(|armored| armored == self.armor)
    }

    fn unverified_size(&self, input: Input) -> Option<u64> {
        input.unverified_size().ok()
    }

    fn is_authenticated(&self) -> bool {
        true
    }
}
