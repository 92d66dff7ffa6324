//! T-AES and the unauthenticated standard modes under a given key, with no header.

mod disk;
mod setting;

use std::io::Read;
use std::ops::Range;
use std::sync::Mutex;

use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb, Taes, pad, unpad};
use taes::{Aes, Block, Direction};
use taes_file::pipeline::{BATCH, Batch, Input, Output, Pipeline, Shape, lock};
use taes_terminal::Kind;
use zeroize::Zeroizing;

pub use self::disk::{Disk, Sectors};
pub use self::setting::{Setting, Standard};
use super::Format;
use super::part::Part;
use crate::failure::{Ending, Failure, Sample, Suspect};

/// A mode at some point in a message. Each call goes on where the last one stopped.
type Running<'k> = Box<dyn FnMut(Direction, &mut [u8]) -> Result<(), taes::Error> + Send + 'k>;

fn running<'k>(mut mode: impl Mode + Send + 'k) -> Running<'k> {
    Box::new(move |direction, data| mode.apply(direction, data.into()))
}

/// A bare ciphertext.
pub struct Raw {
    /// The key; for XTS, its first half.
    pub key: Aes,
    pub setting: Setting,
    /// All that is wanted of the plaintext. Only for T-AES, CTR and the modes for disks.
    pub part: Option<Part>,
}

impl Raw {
    pub fn new(key: Aes, setting: Setting) -> Raw {
        Raw {
            key,
            setting,
            part: None,
        }
    }

    /// Transforms `data`, which stands `offset` bytes into the message. A mode that chains must start at 0.
    pub fn apply_at(
        &self,
        offset: u64,
        direction: Direction,
        data: &mut [u8],
    ) -> Result<(), taes::Error> {
        self.mode_at(offset, None)(direction, data)
    }

    /// The mode as it stands `offset` bytes into the message, just after the ciphertext block `previous`.
    fn mode_at(&self, mut offset: u64, previous: Option<Block>) -> Running<'_> {
        let key = &self.key;
        match &self.setting {
            Setting::Taes {
                tweak,
                fixed,
                stealing,
            } => {
                let mode = if *fixed {
                    Taes::fixed(key, tweak)
                } else {
                    Taes::new(key, tweak)
                };
                let mut mode = mode.stealing(*stealing);
                mode.seek(u128::from(offset / 16));
                running(mode)
            }
            Setting::Disk { mode, sectors } => Box::new(move |direction, data| {
                let start = offset;
                offset += data.len() as u64;
                mode.apply(key, *sectors, start, direction, data)
            }),
            Setting::Standard { mode, iv } => {
                let chained = previous.as_ref().unwrap_or(iv);
                match mode {
                    Standard::Ecb { .. } => running(Ecb::new(key)),
                    Standard::Cbc { .. } => running(Cbc::new(key, chained)),
                    Standard::Cfb => running(Cfb::new(key, chained)),
                    Standard::Cfb8 => running(Cfb8::new(key, chained)),
                    Standard::Ofb => running(Ofb::new(key, iv)),
                    Standard::Ctr => {
                        let mut mode = Ctr::new(key, iv);
                        mode.seek(offset.into());
                        running(mode)
                    }
                }
            }
        }
    }

    /// Refuses a key or setting that no input could be used with, such as equal XTS keys.
    pub fn check(&self, direction: Direction) -> Result<(), taes::Error> {
        self.apply_at(0, direction, &mut [0; 16])
    }

    fn shape(&self, direction: Direction) -> Shape {
        use Standard::*;
        let parallel = Shape {
            parallel: true,
            ..Shape::SERIAL
        };
        match &self.setting {
            Setting::Standard { mode, .. } => match (mode, direction) {
                (Ofb, _) | (Cbc { .. } | Cfb | Cfb8, Direction::Encrypt) => Shape::SERIAL,
                _ => parallel,
            },
            Setting::Disk { sectors, .. } => Shape {
                batch: BATCH.next_multiple_of(sectors.size),
                ..parallel
            },
            Setting::Taes { .. } => parallel,
        }
    }

    /// As much of `input` as the wanted part takes, and where that starts.
    fn narrowed(&self, mut input: Input) -> Result<(u64, Input), Failure> {
        let Some(part) = self.part else {
            return Ok((0, input));
        };
        let needed = match &self.setting {
            Setting::Disk { sectors, .. } => part.widened(sectors.size as u64, 0),
            // Stealing ties the last two blocks of a message together.
            _ => part.widened(16, 16),
        };
        let start = input.advance(needed.start).map_err(Failure::reading)?;
        if start < needed.start {
            part.check(start)?;
        }
        Ok((start, Input::stream(input.take(needed.end - start))))
    }

    fn is_padded(&self) -> bool {
        matches!(self.setting, Setting::Standard { mode, .. } if mode.is_padded())
    }

    fn transform(
        &self,
        mode: &mut Running<'_>,
        direction: Direction,
        batch: &Batch,
        buffer: &mut [u8],
    ) -> Result<Range<usize>, Failure> {
        let (mut length, mut padding) = (batch.length, 0);
        if batch.last && self.is_padded() {
            match direction {
                Direction::Encrypt => {
                    let whole = length - length % 16;
                    let padded = pad(&buffer[whole..length]);
                    length = whole + 16;
                    buffer[whole..length].copy_from_slice(&padded);
                }
                Direction::Decrypt => padding = self.check_padding(batch, &buffer[..length])?,
            }
        }
        mode(direction, &mut buffer[..length]).map_err(|error| match error {
            taes::Error::TooShort | taes::Error::PartialBlock => self.bad_length(direction, batch),
            error => Failure::Cipher(error),
        })?;
        Ok(0..length - padding)
    }

    /// The length of the padding in the last batch of a `ciphertext`.
    fn check_padding(&self, batch: &Batch, ciphertext: &[u8]) -> Result<usize, Failure> {
        let ending = Ending::of(ciphertext, batch.previous)
            .ok_or_else(|| self.bad_length(Direction::Decrypt, batch))?;
        self.padding_of(&ending).ok_or_else(|| {
            Failure::Padding(Box::new(Sample {
                ending: Some(ending),
                ..Sample::default()
            }))
        })
    }

    /// The length of the padding that a message with this ending has under this key, if it is valid.
    pub fn padding_of(&self, ending: &Ending) -> Option<usize> {
        unpad(&*self.last_block(ending)?).ok().map(|kept| 16 - kept)
    }

    /// The last block of a message with this ending, decrypted and still padded.
    pub fn last_block(&self, ending: &Ending) -> Option<Zeroizing<Block>> {
        let mut block = Zeroizing::new(ending.last);
        self.mode_at(0, ending.previous)(Direction::Decrypt, &mut *block).ok()?;
        Some(block)
    }

    fn bad_length(&self, direction: Direction, batch: &Batch) -> Failure {
        let length = batch.offset + batch.length as u64;
        let kind = if direction == Direction::Decrypt {
            Kind::Damaged
        } else {
            Kind::WrongFormat
        };
        let (suspect, cause) = match (&self.setting, direction) {
            (Setting::Taes { .. }, _) => {
                let cause = format!(
                    "T-AES needs no input or at least 16 bytes, and this has {length}: there is no block to steal from. \
                     Lengthen it, or use a sealed file"
                );
                return Failure::Explained(kind, cause);
            }
            (Setting::Disk { mode, sectors }, _) => (
                Suspect::SectorSize,
                format!(
                    "{} needs at least 16 bytes in a sector, and the last has {}",
                    mode.name(),
                    length % sectors.size as u64
                ),
            ),
            (_, Direction::Encrypt) => (
                Suspect::NoPadding,
                format!(
                    "without padding the input must be whole 16-byte blocks, and it has {length} bytes"
                ),
            ),
            (_, Direction::Decrypt) => (
                Suspect::Mode,
                format!(
                    "the ciphertext has {length} bytes, where this mode writes one or more whole 16-byte blocks"
                ),
            ),
        };
        Failure::Setting(suspect, kind, cause)
    }
}

impl Format for Raw {
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        let serial = Mutex::new(self.mode_at(0, None));
        let shape = self.shape(direction);
        let (start, input) = self.narrowed(input)?;
        pipeline.run(input, output, shape, |batch, buffer| {
            let batch = &Batch {
                offset: start + batch.offset,
                ..*batch
            };
            // This comes first: an offset past the end may leave less than a block to decrypt, which would pass for damage.
            if batch.last
                && let Some(part) = self.part
            {
                part.check(batch.offset + batch.length as u64)?;
            }
            let result = if shape.parallel {
                let mode = &mut self.mode_at(batch.offset, batch.previous);
                self.transform(mode, direction, batch, buffer)?
            } else {
                self.transform(&mut lock(&serial), direction, batch, buffer)?
            };
            Ok(self
                .part
                .map_or(result, |part| part.within(batch.offset, batch.length)))
        })
    }
}
