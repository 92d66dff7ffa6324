//! The table of backends.

use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{Engine, self_check};
use crate::Error;

/// An engine as a backend holds it.
#[cfg(not(small))]
pub(super) type Held = &'static dyn Engine;
#[cfg(small)]
pub(super) type Held = &'static super::direct::Direct;

pub(super) struct Row {
    pub name: &'static str,
    /// The result of its self-check, if it runs on AES instructions.
    pub hardware: Option<&'static Checked>,
    pub constant_time: bool,
    /// The engine, if this CPU claims to run it.
    pub detect: fn() -> Option<Held>,
}

/// A row for the first of these modules of `hardware` that the CPU runs.
macro_rules! hardware {
    ($name:literal on $family:literal: $($($module:ident)::+),+) => {
        &Row {
            name: $name,
            hardware: {
                static CHECKED: Checked = Checked::new();
                Some(&CHECKED)
            },
            constant_time: true,
            detect: || {
                #[cfg(simd = $family)]
                return None$(.or_else(super::hardware::$($module)::+::detect))+;
                #[cfg(not(simd = $family))]
                None
            },
        }
    };
}

macro_rules! software {
    ($name:literal: $engine:expr, small: $direct:ident, constant_time: $constant_time:literal) => {
        &Row {
            name: $name,
            hardware: None,
            constant_time: $constant_time,
            #[cfg(not(small))]
            detect: || Some($engine),
            #[cfg(small)]
            detect: || Some(&super::direct::$direct),
        }
    };
}

/// In order of preference.
pub(super) const ROWS: [&Row; 7] = [
    hardware!("vaes512" on "x86": vaes512),
    hardware!("vaes256" on "x86": vaes256),
    hardware!("aesni" on "x86": aesni, aesni::sse),
    hardware!("armv8" on "arm": armv8),
    software!("bitsliced": super::soft::constant_time(), small: PAIR, constant_time: true),
    software!("table": &super::soft::Table, small: TABLE, constant_time: false),
    software!("compact": &super::soft::Compact, small: COMPACT, constant_time: false),
];

/// The rows that may be chosen automatically. A program that names no other links no lookup table.
pub(super) const AUTOMATIC: [&Row; 5] = *ROWS.first_chunk().unwrap();

/// What `bitsliced` is on 32-bit targets, so that the checks reach it on any CPU.
#[cfg(any(test, feature = "internals"))]
pub(super) const PAIR: &Row =
    software!("pair": &super::soft::Pair, small: PAIR, constant_time: true);

/// Code that this CPU would not choose: the four-lane kernels of `vaes512` on AES-NI registers,
/// `vaes256` without VPCLMULQDQ or GFNI, and `aesni` without AVX.
#[cfg(test)]
pub(super) const STAND_INS: [&Row; 3] = [
    hardware!("quad" on "x86": quad),
    hardware!("narrow_clmul" on "x86": vaes256::narrow_clmul),
    hardware!("sse" on "x86": aesni::sse),
];

impl Row {
    #[cfg_attr(small, inline(always))]
    #[cfg_attr(not(small), inline)]
    pub fn engine(&self) -> Result<Held, Error> {
        let engine = (self.detect)().ok_or(Error::UnavailableBackend(self.name))?;
        match self.hardware.is_none_or(|checked| checked.passes(engine)) {
            true => Ok(engine),
            false => Err(Error::FaultyBackend(self.name)),
        }
    }
}

/// Whether a backend has passed its self-check, failed it, or not yet taken it.
pub(super) struct Checked(AtomicU8);

impl Checked {
    const UNCHECKED: u8 = 2;

    pub const fn new() -> Self {
        Self(AtomicU8::new(Self::UNCHECKED))
    }

    /// Runs the check once. Threads that race here merely repeat it.
    #[inline]
    fn passes(&self, engine: &dyn Engine) -> bool {
        if self.0.load(Relaxed) == Self::UNCHECKED {
            self.0.store(self_check::passes(engine).into(), Relaxed);
        }
        self.0.load(Relaxed) == u8::from(true)
    }
}
