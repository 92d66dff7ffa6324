//! What all work on a whole tree shares, be it a mirrored folder or a vault.

pub mod clash;
mod comparison;
mod filter;
mod flush;
pub mod folders;

mod listing;
pub mod native;

mod observer;
mod overwrite;
mod workers;
mod writer;

pub use self::comparison::has_contents;
pub use self::filter::{Filter, Patterns};
pub use self::flush::{Unflushed, flush_folders};
pub use self::listing::{
    MAX_DEPTH, SYSTEM_FOLDER, contains, entries, is_empty, open_file, too_deep, total_size,
    unlisted,
};
pub use self::observer::{Observer, Outcome, Stage};
pub use self::overwrite::{Deletion, Overwrite};
pub use self::workers::{Pipelines, WorkerPool};
pub use self::writer::{Disk, DryRun, Writer};
