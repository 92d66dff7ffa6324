//! The bytes in front of the Cobblestone stream, which say what secret it needs.

use std::io::{self, Read};
use std::ops::Range;

use super::cost::{Cost, Hashing};
use super::error::Error;
use super::layout::{PREAMBLE, SLOT_MARK, TAG};
use crate::read::fill;

/// What every sealed file with a header starts with.
pub const MAGIC: &[u8; 6] = b"TAES\r\n";
/// The length of a version 1 header for a key: the magic number, the version and the kind of secret.
pub const KEY_HEADER: usize = MAGIC.len() + 2;
/// The length of one for a password, which adds three Argon2id settings and a salt.
pub const PASSWORD_HEADER: usize = KEY_HEADER + 3 * 4 + 16;
const WITH_KEY: u8 = 0;
const WITH_PASSWORD: u8 = 1;
pub(super) const AGE_MAGIC: &[u8] = b"age-encryption.org/v1\n";

const MAX_BYTES: usize = 1 << 20;
const MAX_SLOTS: usize = 16;
const MAX_PASSWORDS: usize = 4;

/// The kind of secret that opens a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// 32 bytes.
    Key,
    /// A password, hashed like this.
    Password(Hashing),
    /// The identity of any of some public keys.
    Age,
}

impl Lock {
    /// The version 1 header of a file under this key or password.
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(PASSWORD_HEADER);
        bytes.extend(MAGIC);
        if let Lock::Password(Hashing { cost, salt }) = self {
            bytes.extend([1, WITH_PASSWORD]);
            for number in [cost.memory_kib(), cost.passes(), cost.lanes()] {
                bytes.extend(number.to_be_bytes());
            }
            bytes.extend(salt);
        } else {
            bytes.extend([1, WITH_KEY]);
        }
        bytes
    }

    /// Reads a version 1 header from after its version.
    fn read(input: &mut impl Read) -> io::Result<Lock> {
        match field(input)? {
            [WITH_KEY] => return Ok(Lock::Key),
            [WITH_PASSWORD] => {}
            _ => return Err(Error::DamagedHeader.into()),
        }
        let mut number = || field(input).map(u32::from_be_bytes);
        let cost = Cost::new(number()?, number()?, number()?).map_err(|error| match error {
            Error::Limit { value, limit, .. } if value < limit => Error::DamagedHeader,
            error => error,
        })?;
        let salt = field(input)?;
        Ok(Lock::Password(Hashing { cost, salt }))
    }

    /// The lock of a slot, whose body must be a whole file that holds a master key.
    fn of_slot(body: &[u8]) -> Result<Lock, Error> {
        if body.starts_with(AGE_MAGIC) {
            return Ok(Lock::Age);
        }
        let rest = body
            .strip_prefix(MAGIC)
            .and_then(|rest| rest.strip_prefix(&[1]));
        let mut rest = rest.ok_or(Error::DamagedHeader)?;
        match Lock::read(&mut rest).map_err(|error| Error::find(&error)) {
            Ok(lock) if rest.len() == PREAMBLE + 32 + TAG && rest.starts_with(SLOT_MARK) => {
                Ok(lock)
            }
            Err(Some(limit @ Error::Limit { .. })) => Err(limit),
            _ => Err(Error::DamagedHeader),
        }
    }
}

/// A whole header within the format's limits, as a list of slots. A version 1 header is one slot without a body.
/// Anyone can read it, and only a [`Reader`](super::Reader) authenticates it.
#[derive(Clone)]
pub struct Slots {
    bytes: Vec<u8>,
    slots: Vec<(Lock, Range<usize>)>,
}

impl Slots {
    /// Reads the header, and not a byte more.
    pub fn read(input: &mut impl Read) -> io::Result<Slots> {
        let mut magic = [0; MAGIC.len()];
        let count = fill(input, &mut magic)?;
        match &magic[..count] {
            start if start == MAGIC => {}
            start @ [_, ..] if MAGIC.starts_with(start) => return Err(Error::CutShort.into()),
            [b'T', b'A', b'E', b'S', b'\r' | b'\n', ..] => return Err(Error::TextMode.into()),
            _ => return Err(Error::NotSealed.into()),
        }
        match field(input)? {
            [0] => Err(Error::DamagedHeader.into()),
            [1] => Lock::read(input).map(Slots::only),
            [2] => Slots::read_several(input),
            [later] => Err(Error::NewerVersion(later).into()),
        }
    }

    fn read_several(input: &mut impl Read) -> io::Result<Slots> {
        let [count] = field(input)?;
        let mut slots = Slots::expecting(count.into())?;
        for _ in 0..count {
            let length = u32::from_be_bytes(field(input)?) as usize;
            slots.check_room(length)?;
            let mut body = vec![0; length];
            if fill(input, &mut body)? < length {
                return Err(Error::CutShort.into());
            }
            slots.push(&body)?;
        }
        Ok(slots)
    }

    /// A version 1 header.
    pub(super) fn only(lock: Lock) -> Slots {
        let (bytes, slots) = (lock.to_bytes(), vec![(lock, 0..0)]);
        Slots { bytes, slots }
    }

    /// The start of a version 2 header, onto which `count` slots are to be pushed.
    pub(super) fn expecting(count: usize) -> Result<Slots, Error> {
        if count == 0 {
            return Err(Error::DamagedHeader);
        }
        within("slots", count, MAX_SLOTS)?;
        let (bytes, slots) = ([&MAGIC[..], &[2, count as u8]].concat(), Vec::new());
        Ok(Slots { bytes, slots })
    }

    fn check_room(&self, length: usize) -> Result<(), Error> {
        let total = length.saturating_add(self.bytes.len() + 4);
        within("bytes", total, MAX_BYTES)
    }

    pub(super) fn push(&mut self, body: &[u8]) -> Result<(), Error> {
        self.check_room(body.len())?;
        let lock = Lock::of_slot(body)?;
        if lock == Lock::Age && self.locks().any(|earlier| earlier == lock) {
            return Err(Error::DamagedHeader);
        }
        self.bytes.extend((body.len() as u32).to_be_bytes());
        let start = self.bytes.len();
        self.bytes.extend(body);
        self.slots.push((lock, start..self.bytes.len()));
        check_passwords(self.hashings().count())
    }

    /// The bytes that it was read from.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Each slot's lock and body.
    pub fn iter(&self) -> impl Iterator<Item = (Lock, &[u8])> {
        self.slots
            .iter()
            .map(|(lock, body)| (*lock, &self.bytes[body.clone()]))
    }

    /// Each slot's lock.
    pub fn locks(&self) -> impl Iterator<Item = Lock> {
        self.iter().map(|(lock, _)| lock)
    }

    pub(super) fn hashings(&self) -> impl Iterator<Item = Hashing> {
        self.locks().filter_map(|lock| match lock {
            Lock::Password(hashing) => Some(hashing),
            _ => None,
        })
    }

    /// The error for a secret of a kind that no slot takes.
    pub fn needs(&self) -> Error {
        let has = |wanted| self.locks().any(|lock| lock == wanted);
        Error::Needs {
            key: has(Lock::Key),
            password: self.hashings().count() > 0,
            identity: has(Lock::Age),
        }
    }
}

#[cfg(feature = "internals")]
impl Slots {
    /// The format version: 1 for one key or one password, and 2 for anything more.
    pub fn version(&self) -> u8 {
        self.bytes[MAGIC.len()]
    }

    /// The settings of the hash of the first password; `None` if the file was sealed with none.
    pub fn cost(&self) -> Option<Cost> {
        self.hashings().next().map(|hashing| hashing.cost)
    }

    /// The plaintext size of a file of `file_size` bytes with this header, if the file is whole.
    ///
    /// Most cuts leave a plausible length; [`Reader::size`](super::Reader::size) proves the size.
    pub fn unverified_size(&self, file_size: u64) -> Result<u64, Error> {
        super::layout::plaintext_size(file_size, (self.bytes.len() + PREAMBLE) as u64)
    }
}

pub(super) fn check_passwords(count: usize) -> Result<(), Error> {
    within("passwords", count, MAX_PASSWORDS)
}

fn within(what: &'static str, value: usize, limit: usize) -> Result<(), Error> {
    if value > limit {
        return Err(Error::HeaderLimit { what, limit });
    }
    Ok(())
}

/// Reads a field of `N` bytes. If the input ends first, the file is cut short.
pub(super) fn field<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    if fill(input, &mut bytes)? < N {
        return Err(Error::CutShort.into());
    }
    Ok(bytes)
}
