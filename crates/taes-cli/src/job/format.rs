//! A format with all its settings, but without its secret.

use taes::Block;
use taes::mode::Stealing;

use crate::formats::openssl;
use crate::formats::raw::{Sectors, Standard};

pub enum FormatChoice {
    Sealed {
        armor: bool,
    },
    Unsealed {
        mode: Mode,
        base64: bool,
        one_line: bool,
    },
}

pub enum Mode {
    Taes {
        tweak: Option<Block>,
        fixed: bool,
        stealing: Stealing,
    },
    Xts(Sectors),
    Hctr2(Sectors),
    Gcm {
        iv: Iv,
        aad: Vec<u8>,
        tag_length: usize,
    },
    /// A standard mode under a key.
    Standard {
        mode: Standard,
        iv: Iv,
    },
    /// A standard mode under a password, as in `openssl enc`.
    Openssl(openssl::Settings),
}

pub enum Iv {
    Given(Vec<u8>),
    /// An IV of this length, which is drawn for each message and stands before it.
    Prefix(usize),
}

impl FormatChoice {
    pub fn is_sealed(&self) -> bool {
        matches!(self, FormatChoice::Sealed { .. })
    }

    /// Whether a wrong secret always shows as a failure.
    pub fn is_authenticated(&self) -> bool {
        match self {
            FormatChoice::Sealed { .. } => true,
            FormatChoice::Unsealed { mode, .. } => matches!(mode, Mode::Gcm { .. }),
        }
    }

    /// Whether its ciphertext is text.
    pub fn is_text(&self) -> bool {
        match self {
            FormatChoice::Sealed { armor } => *armor,
            FormatChoice::Unsealed { base64, .. } => *base64,
        }
    }
}
