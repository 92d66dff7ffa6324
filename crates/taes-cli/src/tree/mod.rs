//! What the work on folders has above `taes-tree`: its paths, patterns and threads, and its way of reporting.

mod observer;
mod paths;
mod patterns;
mod workers;

pub use self::observer::Observer;
pub use self::paths::{lock, open_folder, path_within, refuse_vault};
pub use self::patterns::Patterns;
pub use self::workers::{Pipelines, WorkerPool};
