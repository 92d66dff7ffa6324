//! The bytes in front of the Cobblestone stream, which say what secret it needs.

use std::io::{self, Read};

use super::error::Error;
use super::layout::{PREAMBLE, plaintext_size};
use crate::read::fill;

const MAGIC: &[u8; 6] = b"TAES\r\n";
const VERSION: u8 = 1;
const WITH_KEY: u8 = 0;
const WITH_PASSWORD: u8 = 1;

/// Argon2id settings within the format's limits: 2 GiB, 32 passes and 64 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
}

impl Cost {
    /// RFC 9106's second choice: 64 MiB, 3 passes and 4 lanes.
    pub const DEFAULT: Cost = Cost {
        memory_kib: 1 << 16,
        passes: 3,
        lanes: 4,
    };

    /// Checks the settings against the limits. Argon2 itself needs 8 KiB for each lane.
    pub fn new(memory_kib: u32, passes: u32, lanes: u32) -> Result<Cost, Error> {
        let within = |setting, value: u32, least, most| match value.clamp(least, most) {
            limit if limit == value => Ok(()),
            limit => Err(Error::Limit {
                setting,
                value,
                limit,
            }),
        };
        within("passes", passes, 1, 32)?;
        within("lanes", lanes, 1, 64)?;
        within("KiB of memory", memory_kib, 8 * lanes, 2 << 20)?;
        Ok(Cost {
            memory_kib,
            passes,
            lanes,
        })
    }

    /// The memory that the hash fills, in KiB.
    pub fn memory_kib(self) -> u32 {
        self.memory_kib
    }

    /// The number of passes over that memory.
    pub fn passes(self) -> u32 {
        self.passes
    }

    /// The degree of parallelism.
    pub fn lanes(self) -> u32 {
        self.lanes
    }
}

/// All that turns a password into a master key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hashing {
    pub cost: Cost,
    pub salt: [u8; 16],
}

/// What a sealed file tells without its secret. Only a [`Reader`](super::Reader) authenticates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub(super) hashing: Option<Hashing>,
}

impl Header {
    /// Reads the header, and not a byte more.
    pub fn read(input: &mut impl Read) -> io::Result<Header> {
        let mut magic = [0; MAGIC.len()];
        let count = fill(input, &mut magic)?;
        match &magic[..count] {
            start if start == MAGIC => {}
            start @ [_, ..] if MAGIC.starts_with(start) => return Err(Error::CutShort.into()),
            [b'T', b'A', b'E', b'S', b'\r' | b'\n', ..] => return Err(Error::TextMode.into()),
            _ => return Err(Error::NotSealed.into()),
        }
        match field(input)? {
            [VERSION] => {}
            [0] => return Err(Error::DamagedHeader.into()),
            [later] => return Err(Error::NewerVersion(later).into()),
        }
        let hashing = match field(input)? {
            [WITH_KEY] => None,
            [WITH_PASSWORD] => Some(Self::read_hashing(input)?),
            _ => return Err(Error::DamagedHeader.into()),
        };
        Ok(Header { hashing })
    }

    fn read_hashing(input: &mut impl Read) -> io::Result<Hashing> {
        let mut number = || field(input).map(u32::from_be_bytes);
        let cost = Cost::new(number()?, number()?, number()?).map_err(|error| match error {
            Error::Limit { value, limit, .. } if value < limit => Error::DamagedHeader,
            error => error,
        })?;
        Ok(Hashing {
            cost,
            salt: field(input)?,
        })
    }

    /// The one encoding of this header, so also the bytes that it was read from.
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        match self.hashing {
            None => bytes.extend([VERSION, WITH_KEY]),
            Some(Hashing { cost, salt }) => {
                bytes.extend([VERSION, WITH_PASSWORD]);
                for number in [cost.memory_kib, cost.passes, cost.lanes] {
                    bytes.extend(number.to_be_bytes());
                }
                bytes.extend(salt);
            }
        }
        bytes
    }

    /// The format version.
    pub fn version(&self) -> u8 {
        VERSION
    }

    /// The settings of the password hash; `None` if the file was sealed with a key.
    pub fn cost(&self) -> Option<Cost> {
        self.hashing.map(|hashing| hashing.cost)
    }

    /// The salt of the password hash; `None` if the file was sealed with a key.
    pub fn salt(&self) -> Option<[u8; 16]> {
        self.hashing.map(|hashing| hashing.salt)
    }

    /// The plaintext size of a file of `file_size` bytes with this header, if the file is whole.
    ///
    /// Most cuts leave a plausible length; [`Reader::size`](super::Reader::size) proves the size.
    pub fn unverified_size(&self, file_size: u64) -> Result<u64, Error> {
        plaintext_size(file_size, (self.to_bytes().len() + PREAMBLE) as u64)
    }
}

/// Reads a field that the format promises.
pub(super) fn field<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    if fill(input, &mut bytes)? < N {
        return Err(Error::CutShort.into());
    }
    Ok(bytes)
}
