//! The kinds of failure. The command's reports, Python's exceptions and C's codes all follow from them.

/// What went wrong. Messages may be reworded, but a kind keeps its [name](Kind::name) and its meaning.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// The call was wrong.
    Usage,
    /// An input or the file of a secret does not exist.
    NotFound,
    /// It exists, and could not be read.
    Read,
    /// The output could not be written.
    Write,
    /// The output exists, and may not be replaced.
    Exists,
    /// The input is not in the format that the call expects.
    WrongFormat,
    /// No secret that was given opens the file. A damaged header looks the same.
    WrongSecret,
    /// The input is damaged or cut short.
    Damaged,
    /// Padding or a tag does not fit, which may be due to the secret, a setting or damage.
    Mismatch,
    /// The input is past a limit, or memory ran out.
    Limit,
    /// Some of several files failed, each for a reason of its own.
    Partial,
    /// Anything else.
    Other,
}

impl Kind {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Usage => "usage",
            Kind::NotFound => "not_found",
            Kind::Read => "read",
            Kind::Write => "write",
            Kind::Exists => "exists",
            Kind::WrongFormat => "wrong_format",
            Kind::WrongSecret => "wrong_secret",
            Kind::Damaged => "damaged",
            Kind::Mismatch => "mismatch",
            Kind::Limit => "limit",
            Kind::Partial => "partial",
            Kind::Other => "other",
        }
    }

    /// The kind of an error met in reading.
    pub fn reading(error: &std::io::Error) -> Kind {
        match error.kind() {
            std::io::ErrorKind::NotFound => Kind::NotFound,
            _ => Kind::Read,
        }
    }

    /// The kind of one met in writing.
    pub fn writing(error: &std::io::Error) -> Kind {
        match error.kind() {
            std::io::ErrorKind::AlreadyExists => Kind::Exists,
            _ => Kind::Write,
        }
    }
}
