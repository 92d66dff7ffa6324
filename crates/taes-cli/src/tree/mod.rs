//! What mirrored folders and vaults share above `taes-tree`: their source, their threads and their way of reporting.

mod comparison;
mod observer;
mod paths;
mod patterns;
mod source;
mod workers;

pub use self::comparison::{has_contents, input_at, reread};
pub use self::observer::{Observer, Outcome, Stage};
pub use self::paths::{lock, open_file, open_folder, path_within};
pub use self::patterns::Patterns;
pub use self::source::SourceTree;
pub use self::workers::{Pipelines, WorkerPool};
