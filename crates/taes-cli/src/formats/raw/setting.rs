//! The bare modes, and what each needs besides its key.

use taes::Block;
use taes::mode::Stealing;

use super::disk::{Disk, Sectors};

/// The modes that `openssl enc` has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Standard {
    Ecb { padding: bool },
    Cbc { padding: bool },
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
}

impl Standard {
    /// Its usual name, in small letters.
    pub fn name(self) -> &'static str {
        match self {
            Standard::Ecb { .. } => "ecb",
            Standard::Cbc { .. } => "cbc",
            Standard::Cfb => "cfb",
            Standard::Cfb8 => "cfb8",
            Standard::Ofb => "ofb",
            Standard::Ctr => "ctr",
        }
    }

    pub fn without_padding(self) -> Standard {
        match self {
            Standard::Ecb { .. } => Standard::Ecb { padding: false },
            Standard::Cbc { .. } => Standard::Cbc { padding: false },
            stream => stream,
        }
    }

    /// Whether it works on whole blocks, and yet pads none.
    pub fn lacks_padding(self) -> bool {
        matches!(
            self,
            Standard::Ecb { padding: false } | Standard::Cbc { padding: false }
        )
    }

    /// Whether PKCS#7 padding is added and checked.
    pub fn is_padded(self) -> bool {
        matches!(
            self,
            Standard::Ecb { padding: true } | Standard::Cbc { padding: true }
        )
    }
}

/// A mode with all that it needs besides the key.
pub enum Setting {
    Taes {
        tweak: Block,
        fixed: bool,
        stealing: Stealing,
    },
    Standard {
        mode: Standard,
        iv: Block,
    },
    Disk {
        mode: Disk,
        sectors: Sectors,
    },
}

impl Setting {
    /// The T-AES mode, which without a tweak is ECB with stealing.
    pub fn taes(tweak: Option<Block>, fixed: bool, stealing: Stealing) -> Setting {
        Setting::Taes {
            tweak: tweak.unwrap_or_default(),
            fixed: fixed || tweak.is_none(),
            stealing,
        }
    }
}
