//! What the user, or a program that asked for `--json`, is told of the work.

mod listing;
mod report;
mod slots;
mod snapshots;
mod tally;
mod vault;

pub use self::listing::{print_listing, snapshot_of};
pub use self::report::{FailureReport, Report};
pub use self::slots::describe_slot;
pub use self::snapshots::{snapshot_report, snapshot_table, totals_report};
pub use self::tally::{Tally, files_and_links};
pub use self::vault::VaultTally;
