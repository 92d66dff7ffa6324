//! The text of each error. One lists the backends, so this sits above them, and `Error` below.

use core::fmt;

use crate::{Backend, Error};

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeyLength(len) => {
                write!(f, "the key has {len} bytes; give one of 16, 24 or 32")
            }
            Self::KeyBits(bits) => {
                write!(
                    f,
                    "a size of {bits} bits does not fit here; give 128, 192 or 256, as the type needs"
                )
            }
            Self::OutputLength { needed, given } => {
                write!(
                    f,
                    "the output buffer has {given} bytes; give one of {needed}"
                )
            }
            Self::TooShort => f.write_str(
                "the message or its last sector has no whole block, which this mode needs; \
                 give at least 16 bytes, or use another mode",
            ),
            Self::PartialBlock => f.write_str(
                "the data is not a whole number of 16-byte blocks; \
                 plaintext needs padding, and ciphertext is cut short or from another mode",
            ),
            Self::Finished => f.write_str(
                "a partial block has ended this message; \
                 pass whole blocks (in XTS, whole sectors) until the last call, or use a stream",
            ),
            Self::DirectionChanged => {
                f.write_str("this mode has begun a message in the other direction; make a new one")
            }
            Self::Padding => f.write_str(
                "the padding is wrong; check the key, the IV and the mode, \
                 and that the data is whole and was padded",
            ),
            Self::SectorSize(size) => {
                write!(
                    f,
                    "a sector cannot have {size} bytes; choose 16 bytes to 16 MiB"
                )
            }
            Self::XtsKeySizes => {
                f.write_str("the keys do not suit XTS; give two of 128 bits, or two of 256")
            }
            Self::EqualKeys => f.write_str(
                "the two halves of the XTS key are equal, which is unsafe; use a random key",
            ),
            Self::IvLength(len) => {
                write!(f, "the IV has {len} bytes; give one of 16, or none for ECB")
            }
            Self::EmptyIv => f.write_str("the IV is empty; give GCM one of 12 bytes"),
            Self::TooLong => f.write_str(
                "GCM takes at most 2^36 - 32 bytes under one IV; split the data, or seal it",
            ),
            Self::TagLength(len) => {
                write!(
                    f,
                    "a tag of {len} bytes is not accepted here; give all 16, or as many as were chosen beforehand"
                )
            }
            Self::Tag => f.write_str(
                "the tag does not match; the key, IV or associated data is wrong, \
                 or the data was changed",
            ),
            Self::Unverified => f.write_str(
                "this is more ciphertext than was verified; give both passes the same bytes",
            ),
            Self::DrbgEntropy => f.write_str(
                "the entropy input has the wrong length; give at least as much as the key, \
                 or exactly 16 bytes more than the key without the derivation function",
            ),
            Self::DrbgLimit => f.write_str(
                "too long for the generator; ask for at most 64 KiB, and keep inputs under \
                 4 GiB, or within one seed's length without the derivation function",
            ),
            Self::DrbgReseed => f.write_str("the generator has served 2^48 requests; reseed it"),
            Self::SystemRandom => f.write_str(
                "the operating system gave no random bytes; \
                 check that this process may use its generator",
            ),
            Self::UnknownBackend => {
                f.write_str("no backend has that name; choose from auto")?;
                Backend::NAMES
                    .iter()
                    .try_for_each(|name| write!(f, ", {name}"))
            }
            Self::UnavailableBackend(name) => {
                write!(f, "this CPU cannot run the {name} backend; choose auto")
            }
            Self::FaultyBackend(name) => {
                write!(
                    f,
                    "the {name} backend gives wrong answers on this CPU; choose auto"
                )
            }
        }
    }
}

impl core::error::Error for Error {}
