//! The files of `openssl enc`: `Salted__`, an 8-byte salt, and a ciphertext under a key and IV derived from a password.

mod hints;
mod kdf;

use taes::{Aes, Backend, Direction};

pub use self::kdf::Kdf;
use crate::failure::Failure;
use crate::format::Format;
use crate::format::base64::{Decoder, decode_head};
use crate::format::raw::{Raw, Setting, Standard};
use crate::input::Input;
use crate::pipeline::{Output, Pipeline};
use crate::text::SecretBytes;

const MAGIC: &[u8; 8] = b"Salted__";

/// The length of the magic and the salt.
pub const HEADER: usize = 16;

/// Enough of a file to recognise it, even as indented base64 in UTF-16.
pub const HEAD: usize = 256;

/// What the start of an `openssl enc` file shows.
pub struct Header {
    pub salt: [u8; 8],
    pub base64: bool,
}

impl Header {
    /// Recognises a header, or its base64, in the first [`HEAD`] bytes of a file.
    pub fn find(head: &[u8]) -> Option<Header> {
        let salt = |bytes: &[u8]| bytes.strip_prefix(MAGIC)?.first_chunk().copied();
        let binary = salt(head).map(|salt| Header {
            salt,
            base64: false,
        });
        binary.or_else(|| salt(&decode_head(head)).map(|salt| Header { salt, base64: true }))
    }
}

/// Where the salt comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Salt {
    /// New for each file, and kept in its header.
    Random,
    /// OpenSSL's `-S`: no header is written, but OpenSSL wrote one before 3.0.
    Given([u8; 8]),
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
    pub password: SecretBytes,
    /// The other way to read the password file, where it differs, and the option that reads it so. For hints.
    pub other_password: Option<(SecretBytes, &'static str)>,
    pub backend: Backend,
}

impl Openssl {
    fn cipher(&self, derived: &[u8; 48], key_length: usize) -> Result<Raw, taes::Error> {
        let (key, rest) = derived.split_at(key_length.min(32));
        let iv = std::array::from_fn(|index| rest[index]);
        Ok(Raw {
            key: Aes::with_backend(key, self.backend)?,
            setting: Setting::Standard {
                mode: self.mode,
                iv,
            },
        })
    }

    fn write_header(&self, output: Output<'_>) -> Result<Vec<u8>, Failure> {
        match self.salt {
            Salt::None => Ok(Vec::new()),
            Salt::Given(salt) => Ok(salt.to_vec()),
            Salt::Random => {
                let mut salt = [0; 8];
                getrandom::fill(&mut salt).map_err(|error| {
                    Failure::Invalid(format!("the system gave no random salt: {error}"))
                })?;
                output
                    .write_all(&[*MAGIC, salt].concat())
                    .map_err(Failure::Write)?;
                Ok(salt.to_vec())
            }
        }
    }

    /// Consumes the header, if there is one, and returns the salt. A header in base64 cannot be mistaken for anything
    /// else, so such a file is decoded without being asked.
    fn read_header(&self, mut input: Input) -> Result<(Vec<u8>, Input), Failure> {
        let head = input.peek(HEAD).map_err(Failure::Read)?;
        let refuse = |message: &str| Err(Failure::Invalid(message.into()));
        let Some(header) = Header::find(&head) else {
            return match self.salt {
                Salt::None => Ok((Vec::new(), input)),
                Salt::Given(salt) => Ok((salt.to_vec(), input)),
                Salt::Random if head.is_empty() || head.starts_with(MAGIC) => refuse(
                    "the input ends before the 16-byte header of an `openssl enc` file does: it is cut short",
                ),
                Salt::Random => refuse(
                    "the input does not start with `Salted__`, as `openssl enc` files do. If it was made with -S or \
                     -nosalt, pass --salt HEX or --no-salt; if with a key, --key and --iv",
                ),
            };
        };
        match self.salt {
            Salt::None => return refuse("the input has a salt in its header; drop --no-salt"),
            Salt::Given(salt) if salt != header.salt => {
                return refuse("the input has another salt in its header; drop --salt");
            }
            _ => {}
        }
        if header.base64 {
            input = Input::stream(Decoder::new(input));
        }
        input.skip(HEADER).map_err(Failure::Read)?;
        Ok((header.salt.to_vec(), input))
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
        let (salt, input) = match direction {
            Direction::Encrypt => (self.write_header(output)?, input),
            Direction::Decrypt => self.read_header(input)?,
        };
        let cipher = self.cipher(&self.kdf.derive(&self.password, &salt), self.key_length)?;
        cipher
            .run(direction, input, output, pipeline)
            .map_err(|failure| match failure {
                Failure::Padding(ending) => Failure::Invalid(self.explain_padding(&salt, &ending)),
                failure => failure,
            })
    }
}
