//! What the `taes` command and its lab share at a terminal: the values of options, progress, and how to fail.
//!
//! It may change in any release, so its users pin its exact version.

mod error;
mod parse;
mod progress;
pub mod streams;
mod text;
pub mod values;

pub use error::{Error, Result, cannot_write, print, print_json};
pub use indicatif::HumanBytes;
pub use parse::parse;
pub use progress::Progress;
pub use taes_file::Kind;
pub use text::{counted, escape, escape_json, mute, note, say, warn};
