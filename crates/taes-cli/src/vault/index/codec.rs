//! The bytes of an index. Every number is a LEB128.

use std::io::{self, ErrorKind, Read, Write};

use taes_terminal::Kind;

use super::Time;
use super::entry::{Attributes, Body, Contents, Entry};
use super::{Index, Object};
use crate::failure::Failure;

const VERSION: u64 = 1;

const FOLDER: u64 = 0;
const FILE: u64 = 1;
const LINK: u64 = 2;

/// The most bytes in a name or a link's target. No system allows as many.
const MAX_TEXT: u64 = 128 << 10;

/// What a sealed file can hold.
const MAX_OBJECT: u64 = (1 << 52) - 1;

impl Index {
    /// `output` should be buffered.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut out = Encoder(output);
        out.numbers([VERSION, self.generation])?;
        out.time(self.written)?;
        out.numbers([self.objects.len() as u64])?;
        for object in &self.objects {
            out.0.write_all(&object.id)?;
            out.numbers([object.length])?;
        }
        out.numbers([self.entries.len() as u64])?;
        self.entries.iter().try_for_each(|entry| out.entry(entry))?;
        out.0.flush()
    }

    /// Reads as far as the generation.
    pub fn read_generation(input: impl Read) -> Result<u64, Failure> {
        let mut input = Decoder(input);
        match input.number()? {
            VERSION => input.number(),
            0 => Err(malformed()),
            later => Err(Failure::Sealed(taes_file::sealed::Error::NewerVersion(
                u8::try_from(later).unwrap_or(u8::MAX),
            ))),
        }
    }

    /// Reads `input`, which should be buffered, to its end. Nothing is set aside for what a count merely claims.
    pub fn read(mut input: impl Read) -> Result<Index, Failure> {
        let generation = Index::read_generation(&mut input)?;
        let mut input = Decoder(input);
        let index = Index {
            generation,
            written: input.time()?,
            objects: input.list(Decoder::object)?,
            entries: input.list(Decoder::entry)?,
        };
        match input.0.read(&mut [0]).map_err(Failure::reading)? {
            0 if index.is_sound() => Ok(index),
            _ => Err(malformed()),
        }
    }
}

fn malformed() -> Failure {
    let why = "it opens, but is no index that taes would write; use another copy of the vault";
    Failure::Explained(Kind::Damaged, why.into())
}

struct Encoder<W>(W);

impl<W: Write> Encoder<W> {
    fn numbers<const N: usize>(&mut self, numbers: [u64; N]) -> io::Result<()> {
        let mut numbers = numbers.into_iter();
        numbers.try_for_each(|number| leb128::write::unsigned(&mut self.0, number).map(drop))
    }

    fn time(&mut self, time: Time) -> io::Result<()> {
        leb128::write::signed(&mut self.0, time.seconds)?;
        self.numbers([time.nanoseconds.into()])
    }

    fn text(&mut self, text: &[u8]) -> io::Result<()> {
        self.numbers([text.len() as u64])?;
        self.0.write_all(text)
    }

    fn entry(&mut self, entry: &Entry) -> io::Result<()> {
        let Attributes {
            mode,
            user,
            group,
            modified,
        } = entry.attributes;
        self.numbers([entry.depth.into()])?;
        self.text(&entry.name)?;
        self.numbers([mode, user, group].map(u64::from))?;
        self.time(modified)?;
        match &entry.body {
            Body::Folder => self.numbers([FOLDER]),
            Body::Link(target) => self.numbers([LINK]).and_then(|()| self.text(target)),
            Body::File(file) => {
                self.numbers([FILE, file.size, file.object.into(), file.offset, file.inode])?;
                self.time(file.changed)
            }
        }
    }
}

struct Decoder<R>(R);

fn cut_or(error: io::Error) -> Failure {
    match error.kind() {
        ErrorKind::UnexpectedEof => malformed(),
        _ => Failure::reading(error),
    }
}

fn of_number(error: leb128::read::Error) -> Failure {
    match error {
        leb128::read::Error::IoError(error) => cut_or(error),
        leb128::read::Error::Overflow => malformed(),
    }
}

impl<R: Read> Decoder<R> {
    fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Failure> {
        self.at_most(u64::MAX)
    }

    fn at_most<T: TryFrom<u64>>(&mut self, limit: u64) -> Result<T, Failure> {
        let number = leb128::read::unsigned(&mut self.0).map_err(of_number)?;
        T::try_from(number)
            .ok()
            .filter(|_| number <= limit)
            .ok_or_else(malformed)
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
        (0..self.number::<u32>()?).map(|_| item(self)).collect()
    }

    fn time(&mut self) -> Result<Time, Failure> {
        Ok(Time {
            seconds: leb128::read::signed(&mut self.0).map_err(of_number)?,
            nanoseconds: self.at_most((Time::NANOSECONDS - 1).into())?,
        })
    }

    fn text(&mut self) -> Result<Box<[u8]>, Failure> {
        let mut text = vec![0; self.at_most(MAX_TEXT)?].into_boxed_slice();
        self.0.read_exact(&mut text).map(|()| text).map_err(cut_or)
    }

    fn object(&mut self) -> Result<Object, Failure> {
        let mut id = [0; _];
        self.0.read_exact(&mut id).map_err(cut_or)?;
        let length = self.at_most(MAX_OBJECT)?;
        Ok(Object { id, length })
    }

    fn entry(&mut self) -> Result<Entry, Failure> {
        Ok(Entry {
            depth: self.number()?,
            name: self.text()?,
            attributes: Attributes {
                mode: self.at_most(0o7777)?,
                user: self.number()?,
                group: self.number()?,
                modified: self.time()?,
            },
            body: match self.number()? {
                FOLDER => Body::Folder,
                LINK => Body::Link(self.text()?),
                FILE => Body::File(Contents {
                    size: self.number()?,
                    object: self.number()?,
                    offset: self.number()?,
                    inode: self.number()?,
                    changed: self.time()?,
                }),
                _ => return Err(malformed()),
            },
        })
    }
}
