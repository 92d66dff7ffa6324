//! What all work on a whole tree shares, be it a mirrored folder or a vault.

pub mod clash;
mod comparison;
mod filter;
mod flush;
pub mod folders;
mod guard;
mod listing;
pub mod native;

mod workers;

pub use self::comparison::has_contents;
pub use self::filter::Filter;
pub use self::flush::{Unflushed, flush_folders};
pub use self::guard::Guard;
pub use self::listing::{
    MAX_DEPTH, SYSTEM_FOLDER, contains, entries, is_empty, open_file, too_deep, total_size,
    unlisted,
};
pub use self::workers::{Crew, Pipelines};
pub use crate::ui::tally::{Outcome, Tally};
