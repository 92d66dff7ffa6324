//! What is refused unless the user says that it is meant.

use std::fmt;

/// A sign of a likely loss, leak or wrong result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Risk {
    EmptyInput,
    HardLinks,
    OddPassword,
    OddInput,
    UnprovenKeys,
    OtherSource,
    LostHistory,
    RecentData,
}

impl Risk {
    pub fn name(self) -> &'static str {
        match self {
            Risk::EmptyInput => "empty-input",
            Risk::HardLinks => "hard-links",
            Risk::OddPassword => "odd-password",
            Risk::OddInput => "odd-input",
            Risk::UnprovenKeys => "unproven-keys",
            Risk::OtherSource => "other-source",
            Risk::LostHistory => "lost-history",
            Risk::RecentData => "recent-data",
        }
    }
}

/// The option that allows it.
impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--allow={}", self.name())
    }
}
