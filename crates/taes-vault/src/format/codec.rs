//! Numbers, texts and times as bytes. Every number is a LEB128.

use std::io::Read;

use taes_tree::{Access, Time};

use crate::error::{Cause, Result};
use crate::id::Id;

/// The version that keys, snapshots and indexes start with.
const VERSION: u64 = 2;

/// The most bytes in a text. No system allows as many in a name, a link or an extended attribute.
const MAX_TEXT: u64 = 128 << 10;

/// The bytes that `encode` writes.
pub fn encoded(encode: impl FnOnce(&mut Encoder<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(&mut Encoder(&mut bytes));
    bytes
}

pub struct Encoder<'a>(pub &'a mut Vec<u8>);

impl Encoder<'_> {
    pub fn version(&mut self) {
        self.number(VERSION);
    }

    pub fn number(&mut self, number: impl Into<u64>) {
        leb128::write::unsigned(self.0, number.into()).expect("a vector takes any write");
    }

    pub fn time(&mut self, time: Time) {
        leb128::write::signed(self.0, time.seconds).expect("a vector takes any write");
        self.number(time.nanoseconds);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &[u8]) {
        self.number(text.len() as u64);
        self.bytes(text);
    }

    /// The count, and then each item.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        put: impl Fn(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.number(items.len() as u64);
        items.for_each(|item| put(self, item));
    }
}

/// A list grows as its items are read, so a forged count allocates nothing.
pub struct Decoder<R>(pub R);

fn of_number(error: leb128::read::Error) -> Cause {
    match error {
        leb128::read::Error::IoError(error) => Cause::reading(error),
        leb128::read::Error::Overflow => Cause::Malformed,
    }
}

impl<R: Read> Decoder<R> {
    pub fn version(&mut self) -> Result<(), Cause> {
        match self.number()? {
            VERSION => Ok(()),
            ..VERSION => Err(Cause::Malformed),
            _ => Err(Cause::Newer),
        }
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Cause> {
        self.at_most(u64::MAX)
    }

    pub fn at_most<T: TryFrom<u64>>(&mut self, limit: u64) -> Result<T, Cause> {
        let number = leb128::read::unsigned(&mut self.0).map_err(of_number)?;
        T::try_from(number)
            .ok()
            .filter(|_| number <= limit)
            .ok_or(Cause::Malformed)
    }

    pub fn flag(&mut self) -> Result<bool, Cause> {
        Ok(self.at_most::<u8>(1)? == 1)
    }

    pub fn time(&mut self) -> Result<Time, Cause> {
        Ok(Time {
            seconds: leb128::read::signed(&mut self.0).map_err(of_number)?,
            nanoseconds: self.at_most((Time::NANOSECONDS - 1).into())?,
        })
    }

    pub fn access(&mut self) -> Result<Access, Cause> {
        Ok(Access {
            mode: self.at_most(0o7777)?,
            user: self.number()?,
            group: self.number()?,
        })
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Cause> {
        self.0.read_exact(bytes).map_err(Cause::reading)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    pub fn id(&mut self) -> Result<Id, Cause> {
        self.array().map(Id)
    }

    pub fn text(&mut self) -> Result<Vec<u8>, Cause> {
        let mut text = vec![0; self.at_most(MAX_TEXT)?];
        self.fill(&mut text).map(|()| text)
    }

    /// A list of none or one.
    pub fn option<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Result<T, Cause>,
    ) -> Result<Option<T>, Cause> {
        self.flag()?.then(|| item(self)).transpose()
    }

    pub fn list<T, All: FromIterator<T>>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, Cause>,
    ) -> Result<All, Cause> {
        (0..self.number::<u32>()?).map(|_| item(self)).collect()
    }
}
