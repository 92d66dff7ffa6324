//! The implementations of AES, and the choice among them. All `unsafe` of this crate is below here.

mod buffer;
mod choice;
mod engine;
mod ghash;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_endian = "little",
        target_feature = "neon"
    ),
))]
mod hardware;
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(
        target_arch = "aarch64",
        target_endian = "little",
        target_feature = "neon"
    ),
)))]
mod hardware {
    pub fn detect(_name: &str) -> Option<&'static dyn super::Engine> {
        None
    }
}
mod portable;
mod schedule;
mod self_check;
mod soft;

pub use buffer::InOut;
pub use choice::Backend;
pub(crate) use engine::{Chain, Engine, GcmJob, XtsJob};
pub(crate) use ghash::HashKey;
pub(crate) use portable::{count, double};
pub(crate) use schedule::{MIDDLE, Schedule};
