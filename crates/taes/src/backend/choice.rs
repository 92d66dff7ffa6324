//! Which backends this CPU runs, and which of them is the best.

use core::fmt;

use super::table::{AUTOMATIC, Held, ROWS, Row};
use super::{Engine, Steady};
use crate::Error;

/// An implementation of AES that this CPU runs. All of them give the same bytes.
///
/// | Name | Needs | Constant time |
/// |---|---|---|
/// | `vaes512` | x86-64 with VAES and AVX-512 | yes |
/// | `vaes256` | x86-64 with VAES, VPCLMULQDQ and AVX2 | yes |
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
    row: &'static Row,
    engine: Held,
}

impl Backend {
    /// The name of every backend, whether or not this CPU runs it, in order of preference.
    pub const NAMES: &[&str] = &{
        let (mut names, mut i) = ([""; ROWS.len()], 0);
        while i < names.len() {
            names[i] = ROWS[i].name;
            i += 1;
        }
        names
    };

    /// The fastest constant-time backend that this CPU runs.
    #[must_use]
    #[inline]
    pub fn auto() -> Self {
        let best = match AUTOMATIC {
            [.., bitsliced] if cfg!(small) => Self::of(bitsliced).ok(),
            _ => Self::sound(&AUTOMATIC).next(),
        };
        best.expect("the last of them runs on any CPU")
    }

    /// What `bitsliced` is on 32-bit targets, for the checks. Not part of the public interface.
    #[cfg(any(test, feature = "internals"))]
    #[doc(hidden)]
    #[must_use]
    pub fn pair() -> Self {
        Self::of(super::table::PAIR).expect("it runs on any CPU")
    }

    /// `compact`, without linking the others. Not part of the public interface.
    #[cfg(feature = "built-in-compact")]
    #[doc(hidden)]
    #[must_use]
    #[inline]
    pub fn compact() -> Self {
        let [.., compact] = ROWS;
        Self::of(compact).expect("it runs on any CPU")
    }

    /// Every backend that this CPU runs, [`auto`](Self::auto) first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::sound(&ROWS)
    }

    /// The names of backends that this CPU claims to run, but that failed their check.
    pub fn faulty() -> impl Iterator<Item = &'static str> {
        let is_faulty = |row: &&Row| matches!(row.engine(), Err(Error::FaultyBackend(_)));
        AUTOMATIC.into_iter().filter(is_faulty).map(|row| row.name)
    }

    /// One of [`NAMES`](Self::NAMES), or `auto`.
    ///
    /// # Errors
    /// [`Error::UnknownBackend`], [`Error::UnavailableBackend`] or [`Error::FaultyBackend`].
    pub fn by_name(name: &str) -> Result<Self, Error> {
        match ROWS.into_iter().find(|row| row.name == name) {
            Some(row) => Self::of(row),
            None if name == "auto" => Ok(Self::auto()),
            None => Err(Error::UnknownBackend),
        }
    }

    /// Its name among [`NAMES`](Self::NAMES).
    #[must_use]
    pub fn name(self) -> &'static str {
        self.row.name
    }

    /// Whether it is written so that no branch or address depends on a key or on data. With
    /// `bitsliced`, GCM also needs a multiplier of fixed speed, which Cortex-M3 lacks.
    #[must_use]
    pub fn is_constant_time(self) -> bool {
        self.row.constant_time
    }

    #[cfg(all(feature = "cipher", simd = "x86"))]
    #[inline(always)]
    pub(super) fn is_hardware(self) -> bool {
        self.row.hardware.is_some()
    }

    /// The only way to an engine, so that every call runs with ARM's DIT bit set: see [`Steady`].
    #[inline(always)]
    pub(crate) fn engine(self) -> Steady<&'static dyn Engine> {
        Steady::new(self.engine)
    }

    #[cfg_attr(small, inline(always))]
    #[cfg_attr(not(small), inline)]
    fn of(row: &'static Row) -> Result<Self, Error> {
        row.engine().map(|engine| Self { row, engine })
    }

    /// Those of `rows` that this CPU runs, and runs correctly.
    #[inline]
    pub(super) fn sound(rows: &[&'static Row]) -> impl Iterator<Item = Self> {
        rows.iter().filter_map(|row| Self::of(row).ok())
    }

    /// The test-only backends. They skip the self-check, so that a faulty one fails the tests instead
    /// of being left out of them.
    #[cfg(test)]
    pub(crate) fn stand_ins() -> impl Iterator<Item = Self> {
        let find = |row: &'static Row| (row.detect)().map(|engine| Self { row, engine });
        super::table::STAND_INS.into_iter().filter_map(find)
    }
}

impl PartialEq for Backend {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.row, other.row) || self.name() == other.name()
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
