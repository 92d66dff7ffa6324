//! What the work on mirrored folders has above `taes-tree`: its source, its threads and its way of reporting.

mod comparison;
mod observer;
mod paths;
mod patterns;
mod source;
mod workers;

pub use taes_tree::Outcome;

pub use self::comparison::{has_contents, reread};
pub use self::observer::Observer;
pub use self::paths::{lock, open_folder, path_within};
pub use self::patterns::Patterns;
pub use self::source::SourceTree;
pub use self::workers::{Pipelines, WorkerPool};
