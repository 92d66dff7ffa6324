//! The reference cipher at work, step by step.

mod json;
mod pair;
mod steps;

pub use pair::{Comparison, Pair, RoundPair};
pub use steps::{Key, Round, Trace};
