//! The trees of snapshots: building their listings, walking them, and reading their files.

mod build;
mod contents;
mod merge;
mod survey;
mod walk;

pub use self::build::Builder;
pub use self::contents::{Contents, has_contents};
pub use self::merge::{Merge, Pair};
pub use self::survey::{State, Survey};
pub use self::walk::{Listing, Unfolding, Walker};
