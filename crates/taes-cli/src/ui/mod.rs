//! What the user, or a program that asked for `--json`, is told of the work.

mod listing;
mod report;
mod slots;
mod tally;

pub use self::listing::print_listing;
pub use self::report::{FailureReport, Report};
pub use self::slots::describe_slot;
pub use self::tally::Tally;
