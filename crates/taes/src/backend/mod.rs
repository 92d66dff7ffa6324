//! The implementations of AES, and the choice among them. All `unsafe` of this crate is below here.

pub(crate) mod abreast;
mod buffer;
mod choice;
#[cfg(small)]
mod direct;
mod engine;
mod ghash;
#[cfg(simd)]
mod hardware;
#[cfg(all(feature = "cipher", simd = "x86"))]
pub(crate) mod lone;
mod schedule;
mod self_check;
mod soft;
mod steady;
mod table;

pub use buffer::InOut;
pub use choice::Backend;
#[cfg(simd)]
use engine::GcmKeys;
#[cfg(all(feature = "internals", not(small)))]
pub(crate) use engine::OcbJob;
pub(crate) use engine::{
    Chain, Counter32, Engine, GcmJob, GcmPart, XctrJob, XtsJob, double, safe_from_stealing, steal,
};
pub(crate) use ghash::{HashKey, lengths};
pub(crate) use schedule::{MIDDLE, Schedule};
pub(crate) use steady::Steady;
