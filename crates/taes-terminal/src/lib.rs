//! What the `taes` command and its lab share at a terminal: the values of options, progress, and how to fail.
//!
//! It may change in any release, so they pin its exact version.

mod error;
mod progress;
pub mod values;

pub use error::{Error, Result, cannot_write, print, print_json, say};
pub use indicatif::HumanBytes;
pub use progress::Progress;
