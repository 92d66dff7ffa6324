//! T-AES and the unauthenticated standard modes under a given key, with no header.

use std::ops::Range;
use std::sync::Mutex;

use sha2::{Digest, Sha256};
use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb, Stealing, Taes, Xts, pad, unpad};
use taes::{Aes, Block, Direction};
use zeroize::Zeroizing;

use super::Format;
use crate::failure::{Ending, Failure};
use crate::input::Input;
use crate::pipeline::{BATCH, Batch, Output, Pipeline, Shape};
use crate::threads::lock;

/// The modes that `openssl enc` has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Standard {
    Ecb { padding: bool },
    Cbc { padding: bool },
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
}

impl Standard {
    /// Whether PKCS#7 padding is added and checked.
    pub fn is_padded(self) -> bool {
        matches!(
            self,
            Standard::Ecb { padding: true } | Standard::Cbc { padding: true }
        )
    }
}

/// A mode with all that it needs besides the key.
pub enum Setting {
    Taes {
        tweak: Block,
        fixed: bool,
        stealing: Stealing,
    },
    Standard {
        mode: Standard,
        iv: Block,
    },
    Xts {
        tweak_key: Box<Aes>,
        sector_size: usize,
        first_sector: u128,
    },
}

impl Setting {
    /// The T-AES mode, which without a tweak is ECB with stealing.
    pub fn taes(tweak: Option<Block>, fixed: bool, stealing: Stealing) -> Setting {
        Setting::Taes {
            tweak: tweak.unwrap_or_default(),
            fixed: fixed || tweak.is_none(),
            stealing,
        }
    }
}

/// The T-AES key for a password is a prefix of this. Fast and unsalted, as the published programs have it.
pub fn hash_password(password: &[u8]) -> Zeroizing<[u8; 32]> {
    Zeroizing::new(Sha256::digest(password).into())
}

/// The T-AES tweak for a tweak password.
pub fn tweak_from_password(password: &[u8]) -> Block {
    let hash = hash_password(password);
    std::array::from_fn(|index| hash[index])
}

/// A bare ciphertext.
pub struct Raw {
    /// The key; for XTS, its first half.
    pub key: Aes,
    /// The mode.
    pub setting: Setting,
}

impl Raw {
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
            Setting::Xts {
                tweak_key,
                sector_size,
                first_sector,
            } => {
                let mut mode = Xts::new(key, &**tweak_key, *sector_size)?;
                mode.seek(first_sector.wrapping_add(u128::from(offset / *sector_size as u64)));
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
            (Setting::Xts { sector_size, .. }, _) => Shape {
                batch: BATCH.next_multiple_of(*sector_size),
                ..parallel
            },
            _ => parallel,
        }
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
                let padding = self.padding_of(&ending).ok_or(Failure::Padding(ending))?;
                mode.apply(direction, (&mut buffer[..length]).into())
                    .map_err(explain)?;
                return Ok(0..length - padding);
            }
            None => {}
        }
        mode.apply(direction, (&mut buffer[..length]).into())
            .map_err(explain)?;
        Ok(0..length)
    }

    /// The length of the padding that a message with this ending has under this key, if it is valid.
    pub fn padding_of(&self, ending: &Ending) -> Option<usize> {
        let mut block = Zeroizing::new(ending.last);
        self.mode_at(0, ending.previous)
            .ok()?
            .apply(Direction::Decrypt, (&mut *block).into())
            .ok()?;
        unpad(&block).ok().map(|kept| 16 - kept)
    }

    fn bad_length(&self, direction: Direction, batch: &Batch) -> Failure {
        let length = batch.offset + batch.length as u64;
        Failure::Invalid(match (&self.setting, direction) {
            (Setting::Taes { .. }, _) => format!(
                "T-AES needs no input or at least 16 bytes, and this has {length}: there is no block to steal from. \
                 Lengthen it, or use a sealed file"
            ),
            (Setting::Xts { sector_size, .. }, _) => format!(
                "XTS needs at least 16 bytes in a sector, and the last has {}. Check --sector-size, or lengthen the input",
                length % *sector_size as u64
            ),
            (_, Direction::Encrypt) => format!(
                "without padding the input must be whole 16-byte blocks, and it has {length} bytes. Drop --no-padding"
            ),
            (_, Direction::Decrypt) => format!(
                "the ciphertext has {length} bytes, where this mode writes one or more whole 16-byte blocks: it is cut \
                 short, in another --mode, or text that needs --base64"
            ),
        })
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
        pipeline.run(input, output, shape, |batch, buffer| {
            if shape.parallel {
                self.transform(
                    &mut *self.mode_at(batch.offset, batch.previous)?,
                    direction,
                    batch,
                    buffer,
                )
            } else {
                self.transform(&mut **lock(&serial), direction, batch, buffer)
            }
        })
    }
}
