//! The ways in which sealing and opening fail.

use std::{fmt, io};

use crate::kind::Kind;

/// Why a file could not be sealed or opened.
///
/// Calls that do I/O wrap it in an [`io::Error`]; [`Error::find`] gets it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input does not start as a sealed file does.
    NotSealed,
    /// The line end in the magic number was translated, and so, presumably, were all others.
    TextMode,
    /// The file has this format version, which is later than ours.
    NewerVersion(u8),
    /// The header holds a value that no writer produces.
    DamagedHeader,
    /// An Argon2id setting is out of range.
    Limit {
        /// The setting, as a unit: "KiB of memory", "passes" or "lanes".
        setting: &'static str,
        /// The value asked for.
        value: u32,
        /// The nearest value allowed.
        limit: u32,
    },
    /// A header has, or would have, more of something than the format allows.
    HeaderLimit {
        /// "slots", "passwords" or "bytes".
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// The file opens with these kinds of secret, and the secret has none of them.
    Needs {
        /// A key.
        key: bool,
        /// A password.
        password: bool,
        /// The identity of one of its recipients.
        identity: bool,
    },
    /// The file was sealed for other recipients, or its header is damaged.
    WrongIdentity,
    /// The secret has nothing to seal with: an identity only opens.
    OnlyIdentities,
    /// A bare key was combined with another secret.
    BareAndMore,
    /// The secret is wrong or the header is damaged; the two look alike.
    WrongSecret,
    /// The text between an armored file's two lines is not base64.
    DamagedArmor,
    /// A text holds more than one armored file.
    SeveralArmored,
    /// An armored file that was to be replaced stands amid other text.
    AmidText,
    /// No sealed file has this length.
    CutShort,
    /// A chunk failed authentication.
    Damaged {
        /// Where the chunk starts in the sealed file.
        offset: u64,
        /// Where the chunk starts in the plaintext.
        plaintext_offset: u64,
        /// Whether it is the last chunk, where a cut looks like damage.
        last: bool,
    },
    /// The key has this many bytes instead of 32.
    KeyLength(usize),
    /// Nothing is sealed under an empty password.
    EmptyPassword,
    /// The format ends at 2^38 chunks, which is 4 PiB.
    TooLong,
    /// The memory for Argon2id could not be had.
    OutOfMemory,
    /// The system's random generator failed.
    Random,
    /// The file was bound to another context, or none. A wrong secret or a damaged header can look alike.
    WrongContext,
    /// The context starts with bytes that the toolkit keeps for its own files.
    ReservedContext,
    /// The file is part of a vault.
    InVault,
    /// The secret opens one of the file's slots, but the rest does not fit: either the header is damaged, or the file
    /// is bound to a context and none was given.
    DamagedOrBound,
    /// The input is a slot that was cut out of a header. Its plaintext would be the master key of other files.
    LoneSlot,
    /// The writer was made before a `fork`, and this is the child.
    Forked,
}

impl Error {
    /// The cause of `error`, unless that is the underlying reader or writer.
    pub fn find(error: &io::Error) -> Option<Error> {
        error.get_ref()?.downcast_ref().copied()
    }

    /// Its kind, from which the command's report, Python's exception and C's status all follow.
    pub fn kind(&self) -> Kind {
        use Error::*;
        match self {
            NotSealed | NewerVersion(_) | SeveralArmored | AmidText | InVault | LoneSlot => {
                Kind::WrongFormat
            }
            WrongSecret | WrongIdentity | WrongContext | Needs { .. } => Kind::WrongSecret,
            TextMode
            | DamagedHeader
            | DamagedOrBound
            | DamagedArmor
            | CutShort
            | Damaged { .. } => Kind::Damaged,
            Limit { .. } | HeaderLimit { .. } | TooLong | OutOfMemory => Kind::Limit,
            KeyLength(_) | EmptyPassword | OnlyIdentities | BareAndMore | ReservedContext => {
                Kind::Usage
            }
            Random | Forked => Kind::Other,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const COPY: &str = "use another copy of the file";
        match *self {
            Self::NotSealed => f.write_str("not a sealed file: it does not start with \"TAES\""),
            Self::TextMode => f.write_str(
                "not a sealed file, or one whose line ends were changed by a text-mode transfer; \
                 copy it again as binary",
            ),
            Self::NewerVersion(version) => write!(
                f,
                "written by a newer taes (format version {version}); upgrade to open it"
            ),
            Self::DamagedHeader => write!(f, "damaged header; {COPY}"),
            Self::Limit {
                setting,
                value,
                limit,
            } => {
                let bound = if value > limit { "limit" } else { "minimum" };
                write!(
                    f,
                    "the password hash asks for {value} {setting}, and the {bound} is {limit}"
                )?;
                match limit.checked_rem(1 << 20) {
                    Some(0) => write!(f, " ({} GiB)", limit >> 20),
                    _ => Ok(()),
                }
            }
            Self::HeaderLimit { what, limit } => write!(
                f,
                "a header has at most {limit} {what}: use fewer secrets or, if this is a file to \
                 open, another copy"
            ),
            Self::Needs { key, password, identity } => {
                let kinds = [(key, "a key"), (password, "a password"), (identity, "an identity")];
                let kinds = Vec::from_iter(kinds.iter().filter_map(|&(fits, kind)| fits.then_some(kind)));
                write!(f, "this file needs {}", kinds.join(" or "))
            }
            Self::WrongIdentity => f.write_str(
                "no identity matches: the file was sealed for other public keys, or its header is \
                 damaged; try another identity",
            ),
            Self::OnlyIdentities => {
                f.write_str("an identity only opens files; to seal, give its recipient (public key)")
            }
            Self::BareAndMore => {
                f.write_str("a bare stream has no header, so it takes one key and nothing else")
            }
            Self::WrongSecret => {
                f.write_str("wrong secret or damaged header; check the key or password")
            }
            Self::WrongContext => f.write_str(
                "wrong context, wrong secret or damaged header; check the context, and the key or password",
            ),
            Self::DamagedOrBound => write!(
                f,
                "damaged header, or the file was sealed with a context; give that, or {COPY}"
            ),
            Self::ReservedContext => f.write_str(
                r#"a context cannot start with "TAESVAULT" or "TAES\r\n"; put a prefix of your own before it"#,
            ),
            Self::InVault => f.write_str("this file is part of a vault; open the folder that it is in"),
            Self::LoneSlot => f.write_str(
                "this is a key slot that was cut out of a sealed file's header; open the whole file",
            ),
            Self::Forked => f.write_str(
                "this writer was made before a fork, and using it in the child would repeat the parent's nonce; \
                 start a new file in the child",
            ),
            Self::DamagedArmor => f.write_str(
                "the text between the BEGIN and END lines has lost or gained characters; copy it again",
            ),
            Self::SeveralArmored => {
                f.write_str("the text holds more than one sealed file; save each on its own")
            }
            Self::AmidText => f.write_str(
                "other text stands around the sealed file, and would be lost with it; write to another name",
            ),
            Self::CutShort => write!(f, "cut short: the end is missing; {COPY}"),
            Self::Damaged {
                offset,
                plaintext_offset,
                last,
            } => write!(
                f,
                "{}damaged from byte {offset} (byte {plaintext_offset} of the plaintext); {COPY}",
                if last { "cut short or " } else { "" },
            ),
            Self::KeyLength(length) => {
                write!(
                    f,
                    "a sealed file needs a key of 32 bytes (256 bits), not {length}"
                )
            }
            Self::EmptyPassword => f.write_str("the password is empty; choose a long one"),
            Self::TooLong => f.write_str("a sealed file holds less than 4 PiB; split the data"),
            Self::OutOfMemory => {
                f.write_str("not enough memory for the password hash; free some and try again")
            }
            Self::Random => {
                f.write_str("the system's random generator failed, so there is no salt")
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            _ if error.kind() == Kind::Usage => io::ErrorKind::InvalidInput,
            Error::TooLong => io::ErrorKind::FileTooLarge,
            Error::OutOfMemory => io::ErrorKind::OutOfMemory,
            Error::Random | Error::Forked => io::ErrorKind::Other,
            // Not `UnexpectedEof` for a cut: many callers take that for a clean end.
            _ => io::ErrorKind::InvalidData,
        };
        io::Error::new(kind, error)
    }
}
