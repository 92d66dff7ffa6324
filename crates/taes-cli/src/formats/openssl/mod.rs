//! The files of `openssl enc`: `Salted__`, a salt, and a ciphertext under a key and IV derived from a password.

mod digests;
mod hints;
mod kdf;
pub mod search;

use taes::{Aes, Backend, Block, Direction};
use taes_terminal::Kind;

use self::kdf::Derived;
pub use self::kdf::{Digest, Kdf};
use self::search::{SAMPLE, Sample};
use crate::diagnose::foreign::{self, HEAD};
use crate::failure::Failure;
use crate::formats::base64::{self, Decoder};
use crate::formats::part::Part;
use crate::formats::raw::{Raw, Setting, Standard};
use crate::formats::{Format, random};
use crate::secrets::Password;
use taes_file::pipeline::Input;
use taes_file::pipeline::{Output, Pipeline};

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
pub struct Openssl {
    pub mode: Standard,
    /// The key's length in bytes: 16, 24 or 32.
    pub key_length: usize,
    pub kdf: Kdf,
    pub salt: Salt,
    /// OpenSSL's `-iv`, which takes the place of the derived one.
    pub iv: Option<Block>,
    pub password: Password,
    pub backend: Backend,
    pub part: Option<Part>,
}

fn cipher(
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
        let (salt, header) = match &self.salt {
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
        let refuse = |message: &str| Err(Failure::Explained(Kind::WrongFormat, message.into()));
        let Some(header) = Header::find(&head) else {
            return match &self.salt {
                Salt::None => Ok((Vec::new(), input)),
                Salt::Given { salt, .. } => Ok((salt.clone(), input)),
                Salt::Random(_) => Err(explain_missing_header(&head)),
            };
        };
        let length = match &self.salt {
            Salt::None => return refuse("the input has a salt in its header; drop --no-salt"),
            Salt::Given { salt, .. } => salt.len(),
            Salt::Random(length) => *length,
        };
        let mut input = header.decoded(input);
        let found = read_salt(&mut input, length)?;
        match &self.salt {
            Salt::Given { salt, .. } if *salt != found => {
                refuse("the input has another salt in its header; drop --salt")
            }
            _ => Ok((found, input)),
        }
    }
}

fn explain_missing_header(head: &[u8]) -> Failure {
    if MAGIC.starts_with(head) {
        return cut_short();
    }
    if let Some(found) = foreign::recognise(head) {
        return found.failure();
    }
    let advice = match base64::look_of(head) {
        base64::Look::Base64 => {
            "It is base64, so pass --base64. If it was made with -S or -nosalt, also pass --salt HEX or --no-salt; if with a key, --key and --iv"
        }
        base64::Look::Hex => "It is hex, so decode it first with `xxd -r -p`",
        base64::Look::Text => "It is text; if a message is in it, copy just that",
        base64::Look::Binary => {
            "If it was made with -S or -nosalt, pass --salt HEX or --no-salt; if with a key, --key and --iv"
        }
    };
    Failure::Explained(
        Kind::WrongFormat,
        format!("the input does not start with `Salted__`, as `openssl enc` files do. {advice}"),
    )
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
        let start = match direction {
            Direction::Decrypt if self.mode.is_padded() => {
                input.peek(SAMPLE).map_err(Failure::reading)?
            }
            _ => Vec::new(),
        };
        let derived = self.kdf.derive(&self.password.bytes, &salt);
        let cipher = Raw {
            part: self.part,
            ..cipher(&derived, self.key_length, self.mode, self.iv, self.backend)?
        };
        cipher.run(direction, input, output, pipeline).map_err(|failure| match failure {
            Failure::Padding { ending, .. } => {
                let sample = Sample { salt, start, ending: Some(ending) };
                Failure::Explained(Kind::Mismatch, self.explain_padding(sample))
            }
            Failure::Explained(Kind::Damaged, _) if direction == Direction::Decrypt => Failure::Explained(
                Kind::Damaged,
                format!("the ciphertext is not whole 16-byte blocks: it is cut short, or needs another --mode or --salt-len. {}", hints::GUESS),
            ),
            failure => failure,
        })
    }
}
