//! Which backends this CPU runs, and which of them is the best.

use core::fmt;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{Engine, hardware, self_check, soft};
use crate::Error;

/// The hardware backends lead [`Backend::NAMES`], the fastest first.
const HARDWARE: usize = 4;

/// An implementation of AES that this CPU runs. All of them give the same bytes.
///
/// | Name | Needs | Constant time |
/// |---|---|---|
/// | `vaes512` | x86-64 with VAES and AVX-512 | yes |
/// | `vaes256` | x86-64 with VAES and AVX2 | yes |
/// | `aesni` | x86-64 with AES-NI | yes |
/// | `armv8` | AArch64 with the AES and PMULL instructions | yes |
/// | `bitsliced` | nothing | yes |
/// | `table`, `compact` | nothing | **no** |
///
/// `table` and `compact` look up secret bytes in tables, which anything that shares the CPU's
/// caches can observe. So they are never chosen automatically.
///
/// A hardware backend must pass a known-answer check before it is first handed out.
///
/// ```
/// use taes::{Aes, Backend};
///
/// for backend in Backend::available() {
///     let mut block = [0; 16];
///     Aes::with_backend(&[0; 16], backend)?.encrypt_block(&mut block);
///     assert_eq!(block[..4], [0x66, 0xe9, 0x4b, 0xd4], "{}", backend.name());
/// }
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Backend {
    name: &'static str,
    engine: &'static dyn Engine,
}

impl Backend {
    /// The name of every backend, whether or not this CPU runs it, in order of preference.
    pub const NAMES: &[&str] = &[
        "vaes512",
        "vaes256",
        "aesni",
        "armv8",
        "bitsliced",
        "table",
        "compact",
    ];

    /// The fastest constant-time backend that this CPU runs.
    #[must_use]
    pub fn auto() -> Self {
        let best = (0..HARDWARE).find_map(|index| Self::hardware(index).ok());
        best.unwrap_or(Self {
            name: "bitsliced",
            engine: &soft::Bitsliced,
        })
    }

    /// Every backend that this CPU runs, [`auto`](Self::auto) first.
    pub fn available() -> impl Iterator<Item = Self> {
        (0..Self::NAMES.len()).filter_map(|index| Self::at(index).ok())
    }

    /// The names of backends that this CPU claims to run, but that failed their check.
    pub fn faulty() -> impl Iterator<Item = &'static str> {
        (0..HARDWARE).filter_map(|index| match Self::at(index) {
            Err(Error::FaultyBackend(name)) => Some(name),
            _ => None,
        })
    }

    /// One of [`NAMES`](Self::NAMES), or `auto`.
    ///
    /// # Errors
    /// [`Error::UnknownBackend`], [`Error::UnavailableBackend`] or [`Error::FaultyBackend`].
    pub fn by_name(name: &str) -> Result<Self, Error> {
        match Self::NAMES.iter().position(|known| *known == name) {
            Some(index) => Self::at(index),
            None if name == "auto" => Ok(Self::auto()),
            None => Err(Error::UnknownBackend),
        }
    }

    /// Its name among [`NAMES`](Self::NAMES).
    #[must_use]
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it is written so that no branch or address depends on a key or on data. With
    /// `bitsliced`, GCM also needs a multiplier of fixed speed, which Cortex-M3 lacks.
    #[must_use]
    pub fn is_constant_time(self) -> bool {
        !matches!(self.name, "table" | "compact")
    }

    #[inline]
    pub(crate) fn engine(self) -> &'static dyn Engine {
        self.engine
    }

    fn at(index: usize) -> Result<Self, Error> {
        let name = Self::NAMES[index];
        let engine: &dyn Engine = match name {
            "bitsliced" => &soft::Bitsliced,
            "table" => &soft::Table,
            "compact" => &soft::Compact,
            _ => return Self::hardware(index),
        };
        Ok(Self { name, engine })
    }

    // Apart from `at`, so that a program which only uses `auto` links no lookup tables.
    fn hardware(index: usize) -> Result<Self, Error> {
        let name = Self::NAMES[index];
        let engine = hardware::detect(name).ok_or(Error::UnavailableBackend(name))?;
        if !is_sound(index, engine) {
            return Err(Error::FaultyBackend(name));
        }
        Ok(Self { name, engine })
    }

    /// Code that this CPU would not choose: the four-lane kernels of `vaes512` on AES-NI registers,
    /// and `vaes256` without VPCLMULQDQ.
    #[cfg(test)]
    pub(crate) fn stand_ins() -> impl Iterator<Item = Self> {
        let find = |name| hardware::detect(name).map(|engine| Self { name, engine });
        ["quad", "narrow_clmul"].into_iter().filter_map(find)
    }
}

/// Runs a hardware backend's check, once. Threads that race here merely repeat it.
fn is_sound(index: usize, engine: &dyn Engine) -> bool {
    const UNCHECKED: u8 = 2;
    static VERDICTS: [AtomicU8; HARDWARE] = [const { AtomicU8::new(UNCHECKED) }; HARDWARE];

    if VERDICTS[index].load(Relaxed) == UNCHECKED {
        VERDICTS[index].store(self_check::passes(engine).into(), Relaxed);
    }
    VERDICTS[index].load(Relaxed) == u8::from(true)
}

impl PartialEq for Backend {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.name, other.name) || self.name == other.name
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
