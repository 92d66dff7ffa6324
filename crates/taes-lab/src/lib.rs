//! The commands of `taes` that study the cipher instead of using it.
//!
//! Each module is one command: an `Args` for [`clap`], and a `run` that prints its report.

mod output;
mod plot;
pub mod speed;
pub mod stat;
pub mod trace;
