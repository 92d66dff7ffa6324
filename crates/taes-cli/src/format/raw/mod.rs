//! T-AES and the unauthenticated standard modes under a given key, with no header.

mod setting;

use std::io::Read;
use std::ops::Range;
use std::sync::Mutex;

use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb, Taes, Xts, pad, unpad};
use taes::{Aes, Block, Direction};
use taes_terminal::Kind;
use zeroize::Zeroizing;

pub use self::setting::{Sectors, Setting, Standard, hash_password, tweak_from_password};
use super::Format;
use super::part::Part;
use crate::evidence;
use crate::failure::{Ending, Failure};
use crate::input::Input;
use crate::pipeline::{BATCH, Batch, Output, Pipeline, Shape};
use crate::threads::lock;

/// A bare ciphertext.
pub struct Raw {
    /// The key; for XTS, its first half.
    pub key: Aes,
    /// The mode.
    pub setting: Setting,
    /// All that is wanted of the plaintext. Only for T-AES, CTR and XTS.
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
        self.apply(&mut *self.mode_at(offset, None)?, offset, direction, data)
    }

    /// The same with a `mode` that stands there already.
    fn apply(
        &self,
        mode: &mut dyn Mode,
        offset: u64,
        direction: Direction,
        data: &mut [u8],
    ) -> Result<(), taes::Error> {
        match self.setting {
            Setting::Xts { sectors, .. } if sectors.plain64 => {
                for (offset, sector) in (offset..)
                    .step_by(sectors.size)
                    .zip(data.chunks_mut(sectors.size))
                {
                    mode.restart(&sectors.number(offset).to_le_bytes())?;
                    mode.apply(direction, sector.into())?;
                }
                Ok(())
            }
            _ => mode.apply(direction, data.into()),
        }
    }

    /// The mode as it stands `offset` bytes into the message, just after the ciphertext block `previous`.
    fn mode_at(
        &self,
        offset: u64,
        previous: Option<Block>,
    ) -> Result<Box<dyn Mode + Send + '_>, taes::Error> {
        let key = &self.key;
        Ok(match &self.setting {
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
                Box::new(mode)
            }
            Setting::Xts { tweak_key, sectors } => {
                let mut mode = Xts::new(key, &**tweak_key, sectors.size)?;
                mode.seek(sectors.number(offset));
                Box::new(mode)
            }
            Setting::Standard { mode, iv } => {
                let chained = previous.as_ref().unwrap_or(iv);
                match mode {
                    Standard::Ecb { .. } => Box::new(Ecb::new(key)),
                    Standard::Cbc { .. } => Box::new(Cbc::new(key, chained)),
                    Standard::Cfb => Box::new(Cfb::new(key, chained)),
                    Standard::Cfb8 => Box::new(Cfb8::new(key, chained)),
                    Standard::Ofb => Box::new(Ofb::new(key, iv)),
                    Standard::Ctr => {
                        let mut mode = Ctr::new(key, iv);
                        mode.seek(offset.into());
                        Box::new(mode)
                    }
                }
            }
        })
    }

    /// Refuses a key or setting that no input could be used with, such as equal XTS keys.
    pub fn check(&self, direction: Direction) -> Result<(), taes::Error> {
        self.mode_at(0, None)?
            .apply(direction, (&mut [0; 16]).into())
    }

    fn shape(&self, direction: Direction) -> Shape {
        use Standard::*;
        let parallel = Shape {
            parallel: true,
            ..Shape::SERIAL
        };
        match (&self.setting, direction) {
            (Setting::Standard { mode: Ofb, .. }, _) => Shape::SERIAL,
            (
                Setting::Standard {
                    mode: Cbc { .. } | Cfb | Cfb8,
                    ..
                },
                Direction::Encrypt,
            ) => Shape::SERIAL,
            (Setting::Xts { sectors, .. }, _) => Shape {
                batch: BATCH.next_multiple_of(sectors.size),
                ..parallel
            },
            _ => parallel,
        }
    }

    /// As much of `input` as the wanted part takes, and where that starts.
    fn narrowed(&self, mut input: Input) -> Result<(u64, Input), Failure> {
        let needed = match (self.part, &self.setting) {
            (None, _) => return Ok((0, input)),
            (Some(part), Setting::Xts { sectors, .. }) => part.widened(sectors.size as u64, 0),
            // Stealing ties the last two blocks of a message together.
            (Some(part), _) => part.widened(16, 16),
        };
        let start = input.advance(needed.start).map_err(Failure::Read)?;
        self.part
            .filter(|_| start < needed.start)
            .map_or(Ok(()), |part| part.check(start))?;
        Ok((start, Input::stream(input.take(needed.end - start))))
    }

    fn is_padded(&self) -> bool {
        matches!(self.setting, Setting::Standard { mode, .. } if mode.is_padded())
    }

    fn transform(
        &self,
        mode: &mut dyn Mode,
        direction: Direction,
        batch: &Batch,
        buffer: &mut [u8],
    ) -> Result<Range<usize>, Failure> {
        let mut length = batch.length;
        let ending = (batch.last && self.is_padded()).then_some(direction);
        let explain = |error| match error {
            taes::Error::TooShort | taes::Error::PartialBlock => self.bad_length(direction, batch),
            error => Failure::Cipher(error),
        };
        match ending {
            Some(Direction::Encrypt) => {
                let whole = length - length % 16;
                let padded = pad(&buffer[whole..length]);
                length = whole + 16;
                buffer[whole..length].copy_from_slice(&padded);
            }
            Some(Direction::Decrypt) => {
                let ending = Ending::of(&buffer[..length], batch.previous)
                    .ok_or_else(|| self.bad_length(direction, batch))?;
                let padding = self
                    .padding_of(&ending)
                    .ok_or_else(|| self.bad_padding(ending))?;
                mode.apply(direction, (&mut buffer[..length]).into())
                    .map_err(explain)?;
                return Ok(0..length - padding);
            }
            None => {}
        }
        self.apply(mode, batch.offset, direction, &mut buffer[..length])
            .map_err(explain)?;
        Ok(0..length)
    }

    /// The length of the padding that a message with this ending has under this key, if it is valid.
    pub fn padding_of(&self, ending: &Ending) -> Option<usize> {
        unpad(&*self.last_block(ending)?).ok().map(|kept| 16 - kept)
    }

    fn last_block(&self, ending: &Ending) -> Option<Zeroizing<Block>> {
        let mut block = Zeroizing::new(ending.last);
        let mut mode = self.mode_at(0, ending.previous).ok()?;
        mode.apply(Direction::Decrypt, (&mut *block).into()).ok()?;
        Some(block)
    }

    /// Under a wrong key `--no-padding` would only hide the mistake, so it is advised only where the key looks right.
    fn bad_padding(&self, ending: Ending) -> Failure {
        let looks_plain = self
            .last_block(&ending)
            .is_some_and(|block| evidence::of_plaintext(&*block) >= 12.);
        Failure::Padding {
            ending,
            looks_plain,
        }
    }

    fn bad_length(&self, direction: Direction, batch: &Batch) -> Failure {
        let length = batch.offset + batch.length as u64;
        let kind = if direction == Direction::Decrypt {
            Kind::Damaged
        } else {
            Kind::WrongFormat
        };
        Failure::Explained(
            kind,
            match (&self.setting, direction) {
                (Setting::Taes { .. }, _) => format!(
                    "T-AES needs no input or at least 16 bytes, and this has {length}: there is no block to steal from. \
                 Lengthen it, or use a sealed file"
                ),
                (Setting::Xts { sectors, .. }, _) => format!(
                    "XTS needs at least 16 bytes in a sector, and the last has {}. Check --sector-size, or lengthen the input",
                    length % sectors.size as u64
                ),
                (_, Direction::Encrypt) => format!(
                    "without padding the input must be whole 16-byte blocks, and it has {length} bytes. Drop --no-padding"
                ),
                (_, Direction::Decrypt) => format!(
                    "the ciphertext has {length} bytes, where this mode writes one or more whole 16-byte blocks: it is cut \
                 short, or in another --mode"
                ),
            },
        )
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
        // Made for every shape, so that a bad setting is refused before it is used to cut the input.
        let serial = Mutex::new(self.mode_at(0, None)?);
        let shape = self.shape(direction);
        let (start, input) = self.narrowed(input)?;
        pipeline.run(input, output, shape, |batch, buffer| {
            let batch = &Batch {
                offset: start + batch.offset,
                ..*batch
            };
            let result = if shape.parallel {
                self.transform(
                    &mut *self.mode_at(batch.offset, batch.previous)?,
                    direction,
                    batch,
                    buffer,
                )?
            } else {
                self.transform(&mut **lock(&serial), direction, batch, buffer)?
            };
            match self.part {
                Some(part) if batch.last => part.check(batch.offset + batch.length as u64)?,
                _ => {}
            }
            Ok(self
                .part
                .map_or(result, |part| part.within(batch.offset, batch.length)))
        })
    }

    /// The two ways to number large sectors agree on the first alone, so the next few show which is right.
    fn doubt(&self, ciphertext: &mut Input) -> Option<&'static str> {
        let Setting::Xts { tweak_key, sectors } = &self.setting else {
            return None;
        };
        if !matches!(sectors.size, 1024 | 2048 | 4096) {
            return None;
        }
        let start = ciphertext.peek(5 * sectors.size).ok()?;
        let looks_plain = |plain64| {
            let sectors = Sectors {
                plain64,
                ..*sectors
            };
            let raw = Raw::new(
                self.key.clone(),
                Setting::Xts {
                    tweak_key: tweak_key.clone(),
                    sectors,
                },
            );
            let mut rest = Zeroizing::new(start.get(sectors.size..).unwrap_or_default().to_vec());
            raw.apply_at(sectors.size as u64, Direction::Decrypt, &mut rest)
                .is_ok()
                && evidence::of_plaintext(&rest) >= 40.
        };
        (looks_plain(!sectors.plain64) && !looks_plain(sectors.plain64)).then_some(match sectors.plain64 {
            true => "after its first sector the result is garbage, and would not be without --plain64",
            false => "after its first sector the result is garbage; pass --plain64, which numbers sectors as LUKS2 does",
        })
    }
}
