//! Authenticated files for the `taes` toolkit: see [`sealed`].
//!
//! The `internals` feature opens what the toolkit's other crates need besides. It may change in any release, so they
//! pin this crate's exact version.

#[cfg(all(feature = "internals", any(unix, windows)))]
#[doc(hidden)]
pub mod atomic;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod classic;
#[cfg(all(feature = "internals", any(unix, windows)))]
#[doc(hidden)]
pub mod folder;
mod fork;
mod kind;
#[cfg(all(feature = "internals", any(unix, windows)))]
#[doc(hidden)]
pub mod pipeline;
mod read;
pub mod sealed;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod signature;
#[cfg(any(feature = "age", feature = "internals"))]
#[doc(hidden)]
pub mod text;

pub use kind::Kind;
#[cfg(all(feature = "internals", any(unix, windows)))]
#[doc(hidden)]
pub use read::fill_at;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub use {fork::Origin, read::fill};
