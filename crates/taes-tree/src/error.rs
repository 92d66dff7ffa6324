//! What goes wrong with one entry of a tree. The caller knows which entry that is.

use std::io;
use std::path::PathBuf;

use taes_file::Kind;

use crate::limits::MAX_DEPTH;

/// Why an entry was skipped, or failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The source could not be read.
    #[error("cannot read it: {0}")]
    Read(io::Error),
    /// The target could not be written.
    #[error("cannot write the output: {0}")]
    Write(io::Error),
    /// A folder of the target could not be completed.
    #[error("cannot store the folder's entries, time and permissions: {0}")]
    Unfinished(io::Error),
    /// A folder lies below [`MAX_DEPTH`].
    #[error("skipped: it is past the limit of {MAX_DEPTH} levels of folders; move it up")]
    TooDeep,
    /// Something else has taken a file's place since it was listed.
    #[error("skipped: it is no longer a regular file")]
    NotAFile,
    /// The target does not tell its name from that of an earlier entry.
    #[error(
        "skipped: its name clashes with another here, since the output's file system ignores case or the like; \
             rename one of them, or write to another disk"
    )]
    Clash,
    /// This system has no such names, as Windows has no `nul` or `a?`.
    #[error("skipped: this system allows no such name; rename it, or use a system like its source")]
    ForeignName,
    /// Something has the output's name, and may not be replaced.
    #[error("{} {}", .0.display(), .1)]
    InTheWay(PathBuf, Obstacle),
    /// Another process holds the tree's [`Lock`](crate::Lock).
    #[error("another run of taes is using it; try again when that has ended")]
    Busy,
    /// The source's path no longer leads to the folder that was read.
    #[error("it was moved or unmounted during the run, so nothing is deleted; run this again")]
    SourceMoved,
    /// A folder of the source is empty, and its backup is not.
    #[error(
        "it is empty, as when its disk is not mounted, or holds only what is excluded; so its backup is kept"
    )]
    Emptied,
}

/// What is in the way of an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// A file with other contents.
    #[error("exists and does not match it")]
    Different,
    /// A link where a file is to be.
    #[error("is a symbolic link")]
    Link,
    /// Anything else where a file is to be.
    #[error("exists and is not a regular file; move it away")]
    NotAFile,
    /// A link where a folder is to be.
    #[error("is a symbolic link, which is not followed; move that away")]
    LinkForFolder,
    /// Anything else where a folder is to be.
    #[error("is not a folder; move that away")]
    NotAFolder,
    /// A journal of SQLite's that the backup does not have so, beside a database that is to be restored.
    #[error(
        "is a journal of another state, which SQLite would apply to the restored database and so corrupt it. Stop what uses the database, move the journal away, and run this again"
    )]
    Journal,
    /// The other way round.
    #[error(
        "is a database of another state, which this journal would corrupt. Move the database away, and run this again to restore both"
    )]
    Database,
    /// One of the files that the [`Policy`](crate::Policy) protects.
    #[error("is the file that holds the secret; move it away")]
    Protected,
}

impl Error {
    /// Its kind, for programs.
    pub fn kind(&self) -> Kind {
        match self {
            Error::Read(error) => Kind::reading(error),
            Error::Write(error) => Kind::writing(error),
            Error::Unfinished(_) => Kind::Write,
            Error::TooDeep => Kind::Limit,
            Error::Clash | Error::InTheWay(..) => Kind::Exists,
            Error::SourceMoved | Error::Emptied => Kind::NotFound,
            Error::NotAFile | Error::ForeignName | Error::Busy => Kind::Other,
        }
    }
}
