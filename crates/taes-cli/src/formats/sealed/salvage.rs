//! All that is sound in a damaged sealed file. Each chunk is authenticated with its number, so none depends on another.

use std::io::{self, Read};

use taes_file::pipeline::{Input, Output, Pipeline};
use taes_file::sealed::Chunks;
use taes_terminal::Kind;
use zeroize::Zeroizing;

use super::Sealed;
use super::chunks::open_chunks;
use super::counting::Counting;
use crate::failure::{Failure, Losses};

const PLAIN: u64 = Chunks::PLAIN as u64;

impl Sealed {
    /// Writes each sound chunk at its place, with zeros in the gaps. Any loss ends in [`Failure::Lost`].
    pub fn salvage(&self, mut input: Input, output: Output<'_>) -> Result<(), Failure> {
        let chunks = self.open(&mut input)?;
        Scan::at(0, &chunks, output).run(input).map(drop)
    }

    /// Authenticates all of a file, and returns the size of its plaintext. Damage ends in [`Failure::Lost`].
    pub fn verify(&self, mut input: Input, pipeline: &mut Pipeline) -> Result<u64, Failure> {
        let chunks = self.open(&mut input)?;
        let mut sound = Counting::new(io::sink());
        // The threads stop at the first fault. Only a file can be read again from there.
        if let Some(mut again) = input.again() {
            if open_chunks(&chunks, input, &mut sound, pipeline).is_ok() {
                return Ok(sound.bytes);
            }
            again
                .advance(sound.bytes / PLAIN * Chunks::SEALED as u64)
                .map_err(Failure::Read)?;
            input = again;
        }
        Scan::at(sound.bytes / PLAIN, &chunks, &mut io::sink()).run(input)
    }
}

/// One pass over the chunks, in order.
struct Scan<'a> {
    chunks: &'a Chunks,
    output: Output<'a>,
    number: u64,
    plain: Zeroizing<Vec<u8>>,
    /// Where the last sound chunk ended in the plaintext.
    written: u64,
    sound: u64,
    ranges: Vec<(u64, Option<u64>)>,
    cause: Option<Failure>,
}

impl<'a> Scan<'a> {
    /// Starts at chunk `number`. Those before it are sound.
    fn at(number: u64, chunks: &'a Chunks, output: Output<'a>) -> Scan<'a> {
        Scan {
            chunks,
            output,
            number,
            plain: vec![0; Chunks::SEALED].into(),
            written: number * PLAIN,
            sound: number * PLAIN,
            ranges: Vec::new(),
            cause: None,
        }
    }

    fn run(mut self, mut input: Input) -> Result<u64, Failure> {
        let mut sealed = Vec::with_capacity(Chunks::SEALED);
        // The first chunk to fail since the last sound one.
        let mut suspect = None;
        let has_end = loop {
            sealed.clear();
            let left = input.remaining();
            let read = input
                .by_ref()
                .take(Chunks::SEALED as u64)
                .read_to_end(&mut sealed);
            let mut last = sealed.len() < Chunks::SEALED;
            if let Err(error) = read {
                self.cause.get_or_insert(Failure::reading(error));
                // A disk can be read on past a bad sector.
                if left.is_some_and(|left| left >= Chunks::SEALED as u64) {
                    input
                        .advance((Chunks::SEALED - sealed.len()) as u64)
                        .map_err(Failure::Read)?;
                    last = false;
                }
            }
            if last || sealed.len() == Chunks::SEALED {
                match self
                    .chunks
                    .open(self.number, &sealed, last, &mut self.plain)
                {
                    Ok(length) => {
                        self.keep(self.number, length)?;
                        suspect = None;
                        if last {
                            break true;
                        }
                    }
                    Err(error) => {
                        self.cause.get_or_insert(error.into());
                        suspect.get_or_insert_with(|| (self.number, sealed.clone()));
                    }
                }
            }
            if last {
                break suspect
                    .map_or(Ok(false), |(number, chunk)| self.find_end(number, &chunk))?;
            }
            self.number += 1;
        };
        if !has_end {
            self.ranges.push((self.written, None));
        }
        match self.cause {
            None => Ok(self.sound),
            Some(cause) => Err(Failure::Lost(Box::new(Losses {
                cause,
                ranges: self.ranges,
                sound: self.sound,
            }))),
        }
    }

    /// Writes chunk `number`, which has been opened to `length` bytes, after the gap before it.
    fn keep(&mut self, number: u64, length: usize) -> Result<(), Failure> {
        let start = number * PLAIN;
        if start > self.written {
            self.ranges.push((self.written, Some(start)));
            io::copy(&mut io::repeat(0).take(start - self.written), self.output)
                .map_err(Failure::Write)?;
        }
        self.output
            .write_all(&self.plain[..length])
            .map_err(Failure::Write)?;
        self.written = start + length as u64;
        self.sound += length as u64;
        Ok(())
    }

    /// A tape, `dd conv=sync` or an editor adds bytes to a file, and hides where its last chunk ends. Tries each length.
    fn find_end(&mut self, number: u64, sealed: &[u8]) -> Result<bool, Failure> {
        let opens = |end: usize| {
            self.chunks
                .open(number, &sealed[..end], true, &mut self.plain)
                .ok()
        };
        let Some(length) = (0..sealed.len()).rev().find_map(opens) else {
            return Ok(false);
        };
        if self.ranges.is_empty() && number * PLAIN == self.written {
            let message = "other bytes follow the end of the sealed file";
            self.cause = Some(Failure::Explained(Kind::Damaged, message.into()));
        }
        self.keep(number, length).map(|()| true)
    }
}
