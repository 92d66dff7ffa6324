//! The files of `openssl enc`: `Salted__`, a salt, and a ciphertext under a key and IV derived from a password.

mod digests;
mod kdf;

use taes::{Aes, Backend, Block, Direction};
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_file::text::SecretBytes;
use taes_terminal::Kind;

pub use self::kdf::{Derived, Digest, Kdf, pbkdf2_at_each};
use super::base64::{self, Decoder};
use super::part::Part;
use super::raw::{Raw, Setting, Standard};
use super::{Format, random};
use crate::failure::{Failure, Sample, Suspect};
use crate::files::HEAD;

pub const MAGIC: &[u8; 8] = b"Salted__";

/// The length of the salt, unless `-saltlen` gave another.
pub const DEFAULT_SALT: usize = 8;

/// What the start of an `openssl enc` file shows.
pub struct Header {
    pub base64: bool,
}

impl Header {
    /// Recognises a header, or its base64, in the first [`HEAD`] bytes of a file.
    pub fn find(head: &[u8]) -> Option<Header> {
        let base64 = !head.starts_with(MAGIC);
        // These are the symbols that depend on the magic number alone.
        (!base64 || base64::symbols_of_head(head).starts_with(b"U2FsdGVkX1"))
            .then_some(Header { base64 })
    }

    /// The file in binary. A header in base64 cannot be mistaken for anything else, so it is decoded without being asked.
    pub fn decoded(&self, input: Input) -> Input {
        if self.base64 {
            Input::stream(Decoder::new(input))
        } else {
            input
        }
    }
}

/// Consumes the header that `input` starts with, and returns its salt.
pub fn read_salt(input: &mut Input, length: usize) -> Result<Vec<u8>, Failure> {
    let header = input.peek(MAGIC.len() + length).map_err(Failure::reading)?;
    if header.len() < MAGIC.len() + length || !header.starts_with(MAGIC) {
        return Err(cut_short());
    }
    input.skip(header.len()).map_err(Failure::reading)?;
    Ok(header[MAGIC.len()..].to_vec())
}

fn cut_short() -> Failure {
    Failure::Explained(
        Kind::Damaged,
        "the input does not have all of the header of an `openssl enc` file: it is cut short"
            .into(),
    )
}

/// Where the salt comes from.
#[derive(Clone, PartialEq, Eq)]
pub enum Salt {
    /// New for each file, of this length, and kept in its header.
    Random(usize),
    /// OpenSSL's `-S`. It writes no header since 3.0; earlier versions and LibreSSL do.
    Given { salt: Vec<u8>, header: bool },
    /// OpenSSL's `-nosalt`.
    None,
}

/// The settings of `openssl enc`, none of which the file records.
#[derive(Clone)]
pub struct Settings {
    pub mode: Standard,
    /// The key's length in bytes: 16, 24 or 32.
    pub key_length: usize,
    pub kdf: Kdf,
    pub salt: Salt,
    /// OpenSSL's `-iv`, which takes the place of the derived one.
    pub iv: Option<Block>,
}

pub struct Openssl {
    pub settings: Settings,
    pub password: SecretBytes,
    pub backend: Backend,
    pub part: Option<Part>,
}

/// The cipher whose key and IV are the first bytes of `derived`.
pub fn cipher(
    derived: &Derived,
    key_length: usize,
    mode: Standard,
    iv: Option<Block>,
    backend: Backend,
) -> Result<Raw, taes::Error> {
    let (key, rest) = derived.split_at(key_length.min(32));
    let iv = iv.unwrap_or_else(|| std::array::from_fn(|index| rest[index]));
    Ok(Raw::new(
        Aes::with_backend(key, backend)?,
        Setting::Standard { mode, iv },
    ))
}

impl Openssl {
    fn write_header(&self, output: Output<'_>) -> Result<Vec<u8>, Failure> {
        let (salt, header) = match &self.settings.salt {
            Salt::None => (Vec::new(), false),
            Salt::Given { salt, header } => (salt.clone(), *header),
            Salt::Random(length) => (random(*length)?, true),
        };
        if header {
            output
                .write_all(&[MAGIC, &salt[..]].concat())
                .map_err(Failure::Write)?;
        }
        Ok(salt)
    }

    /// Consumes the header, if there is one, and returns the salt.
    fn read_header(&self, mut input: Input) -> Result<(Vec<u8>, Input), Failure> {
        let head = input.peek(HEAD).map_err(Failure::reading)?;
        let refuse =
            |suspect, cause: &str| Err(Failure::Setting(suspect, Kind::WrongFormat, cause.into()));
        let Some(header) = Header::find(&head) else {
            return match &self.settings.salt {
                Salt::None => Ok((Vec::new(), input)),
                Salt::Given { salt, .. } => Ok((salt.clone(), input)),
                Salt::Random(_) if MAGIC.starts_with(&head) => Err(cut_short()),
                Salt::Random(_) => refuse(
                    Suspect::Header,
                    "the input does not start with `Salted__`, as `openssl enc` files do",
                ),
            };
        };
        let length = match &self.settings.salt {
            Salt::None => return refuse(Suspect::NoSalt, "the input has a salt in its header"),
            Salt::Given { salt, .. } => salt.len(),
            Salt::Random(length) => *length,
        };
        let mut input = header.decoded(input);
        let found = read_salt(&mut input, length)?;
        match &self.settings.salt {
            Salt::Given { salt, .. } if *salt != found => refuse(
                Suspect::GivenSalt,
                "the input has another salt in its header",
            ),
            _ => Ok((found, input)),
        }
    }
}

impl Format for Openssl {
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        let (salt, mut input) = match direction {
            Direction::Encrypt => (self.write_header(output)?, input),
            Direction::Decrypt => self.read_header(input)?,
        };
        let Settings {
            mode,
            key_length,
            kdf,
            iv,
            ..
        } = self.settings;
        let start = match direction {
            Direction::Decrypt if mode.is_padded() => {
                input.peek(Sample::START).map_err(Failure::reading)?
            }
            _ => Vec::new(),
        };
        let derived = kdf.derive(&self.password, &salt);
        let cipher = Raw {
            part: self.part,
            ..cipher(&derived, key_length, mode, iv, self.backend)?
        };
        cipher
            .run(direction, input, output, pipeline)
            .map_err(|mut failure| {
                // With these, other settings can be tried on the ciphertext.
                if let Failure::Padding(sample) = &mut failure {
                    (sample.salt, sample.start) = (salt, start);
                }
                failure
            })
    }
}
