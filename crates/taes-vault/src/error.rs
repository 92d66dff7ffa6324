//! What goes wrong, and with which file.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::PathBuf;

use taes_file::{Kind, sealed};

use crate::id::Id;

/// A result whose error names a file.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// A failure, and the file that it is about: the vault, one of its own files, or an entry of a tree.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It could not be read.
    #[error("cannot read it: {0}")]
    Read(io::Error),
    /// It could not be written or removed.
    #[error("cannot write it: {0}")]
    Write(io::Error),
    /// An entry of a source or a target failed.
    #[error(transparent)]
    Tree(#[from] taes_tree::Error),
    /// The secret does not open the vault, or cannot seal its keys. [`sealed::Error::find`] tells more.
    #[error(transparent)]
    Secret(io::Error),

    /// This user may not read one of the vault's files or folders.
    #[error("cannot read it: {0}; that is no damage")]
    Forbidden(io::Error),
    /// One of the vault's files is not there.
    #[error("it is missing")]
    Missing,
    /// It does not authenticate.
    #[error("it is damaged, or another file has been put in its place")]
    Damaged,
    /// It is longer or shorter than it was written.
    #[error("it is not of the size that was written, as when a copy is interrupted")]
    WrongSize,
    /// It authenticates, but breaks the format.
    #[error("it opens, but is nothing that taes would write; use another copy of the vault")]
    Malformed,
    /// It has a later version of the format.
    #[error("a newer version of taes wrote it; upgrade to read it")]
    Newer,
    /// It is under a key that the secret does not reach.
    #[error(
        "it is under a key that this secret does not reach; give the newest secret, or finish copying the vault. If it is another vault's, that needs a folder of its own"
    )]
    UnknownKey,
    /// No pack holds one of its chunks.
    #[error("some of its data is missing, as when a copy of the vault is not finished")]
    NoChunk,
    /// It depends on another file, which has failed.
    #[error("it cannot be read from the vault: {0}")]
    Lost(Box<Error>),
    /// A file was restored with zeros for these bytes.
    #[error("restored with zeros for {}, because of {cause}", describe(lost))]
    Salvaged {
        /// The ranges of the bytes.
        lost: Vec<Range<u64>>,
        /// Why the first of them is lost.
        cause: Box<Error>,
    },
    /// Neither copy of the keys is sound.
    #[error(
        "no copy of its keys is sound ({0}). Nothing can be restored without them: take them from another copy of the vault"
    )]
    NoKeys(Box<Error>),

    /// There is something else where a vault is to be made.
    #[error(
        "it holds other files and is no vault, or one whose keys are all lost; name a new or empty folder"
    )]
    Occupied,
    /// No backup has finished.
    #[error("it holds no snapshot: the run that made it did not finish, so run that again")]
    Empty,
    /// Nothing fits the choice of a snapshot.
    #[error("it has no such snapshot")]
    NoSuchSnapshot,
    /// The first of these snapshots was made before the second and is dated later, so a date cannot choose.
    #[error(
        "snapshot {0} was made before snapshot {1} and is dated after it, so a clock was wrong, and it is not known which snapshot is right for that time"
    )]
    OutOfOrder(Id, Id),
    /// Several snapshots fit.
    #[error("the ids of several of its snapshots start so; give more digits")]
    AmbiguousSnapshot,
    /// The snapshot has no entry at this path.
    #[error("the snapshot holds no {}", .0.display())]
    NoSuchPath(PathBuf),
    /// The snapshot has only a placeholder for the entry.
    #[error("the backup could not read it, so the snapshot has nothing of it to restore")]
    NeverRead,
    /// The entry is of this kind, where a file is needed.
    #[error("it is a {0}, and only a file has contents to write out")]
    NotAFile(&'static str),
    /// A snapshot lacks some of its data.
    #[error("snapshot {0} is incomplete: some of its data is damaged, or has not arrived")]
    Incomplete(Id),
    /// A snapshot that the vault's index names is not there.
    #[error("snapshot {0} is missing or unreadable, or has not arrived")]
    SnapshotMissing(Id),
    /// A snapshot that this machine has seen is not there.
    #[error(
        "snapshot {0}, which this machine has seen here, is gone: the storage has gone back to an older state"
    )]
    SnapshotGone(Id),
    /// There is no vault where this machine has seen one.
    #[error(
        "there is no vault here, and this machine has seen one: its disk may not be mounted, or it has been removed"
    )]
    VaultGone,
    /// The vault lacks the newest key that this machine has seen in it.
    #[error(
        "its key is older than one that this machine has seen here, so a removed reader could open what is added. The storage has gone back to an older state"
    )]
    KeyGone,
    /// There is a later key, which the secret does not open.
    #[error(
        "this later key does not open with the secret: the vault has been rekeyed, so give the new secret"
    )]
    Rekeyed,
    /// There is a first key that the secret does not open.
    #[error(
        "this is the first key of another vault, under another secret: two vaults have been copied into one folder. Each still restores with its own secret; copy each into a new folder of its own"
    )]
    OtherVault,
    /// Two copies were rekeyed apart, and then merged.
    #[error(
        "two copies of it were rekeyed apart, so it is not known who may read what is added; rekey it once more"
    )]
    Forked,
    /// Another run holds this lock.
    #[error(
        "another run is pruning or rekeying the vault; try again when that has ended. The lock of a killed run lapses after 30 minutes, or you can delete it"
    )]
    Locked,
    /// The vault changed in a way that the run cannot follow.
    #[error("another run changed it meanwhile; run this again")]
    Overtaken,
    /// The vault holds this source.
    #[error("it holds {0}, and this is another source")]
    OtherSource(String),
    /// A prune was given no rule.
    #[error("a prune needs a rule for the snapshots to keep")]
    NoRule,
    /// A prune was told to remove the newest snapshot that is whole.
    #[error("snapshot {0} is the newest that is whole, which always stays")]
    Newest(Id),
    /// A prune cannot tell what this snapshot needs.
    #[error("no data is removed while it is not known what snapshot {0} needs")]
    Unprunable(Id),
    /// The same where nothing says that the snapshot is damaged.
    #[error(
        "no data is removed, since snapshot {0} may be sound and need it, and this secret does not open that"
    )]
    Unreached(Id),
    /// A prune needs about this many bytes of room to rewrite a pack that is partly in use.
    #[error("to free the rest, a prune must rewrite data that is still in use, which takes {} MiB of free room. Make that much, and prune again", .0.div_ceil(1 << 20))]
    NoRoom(u64),

    /// A file that a snapshot keeps without its original cannot be read from the vault.
    #[error("the source no longer gives it, and it cannot be read from the vault: {0}")]
    OnlyCopyLost(Box<Error>),
    /// A file changed while it was being read.
    #[error(
        "it changed while it was being read, so what is stored may be no state that it ever had, and is marked so. Back it up when it is not in use"
    )]
    Torn,
    /// A folder was a mount point, and is none now.
    #[error("its disk is not mounted, so the snapshot keeps the files that it had")]
    Unmounted,
    /// An entry has more extended attributes than the format takes.
    #[error("skipped: its extended attributes are past the limit of 1 MiB")]
    TooManyAttributes,
    /// The vault itself is where an entry is to be restored.
    #[error("skipped: the vault itself has this name; choose another output")]
    IsTheVault,
    /// An entry of a folder is not as the snapshot has it.
    #[error("{0}")]
    Differs(String),
}

fn describe(ranges: &[Range<u64>]) -> String {
    let range = |range: &Range<u64>| format!("bytes {} to {}", range.start, range.end - 1);
    Vec::from_iter(ranges.iter().map(range)).join(", ")
}

impl Error {
    /// Its kind, for programs.
    pub fn kind(&self) -> Kind {
        use Cause::*;
        match &self.cause {
            Read(error) | Forbidden(error) => Kind::reading(error),
            Write(error) => Kind::writing(error),
            Tree(error) => error.kind(),
            Secret(error) => sealed::Error::find(error).map_or(Kind::Other, |error| error.kind()),
            NoRoom(_) => Kind::Write,
            Lost(cause) | OnlyCopyLost(cause) | Salvaged { cause, .. } => cause.kind(),
            Missing | Damaged | WrongSize | Malformed | NoChunk | NoKeys(_) | Incomplete(_)
            | SnapshotMissing(_) | SnapshotGone(_) | KeyGone | Unprunable(_) => Kind::Damaged,
            Newer => Kind::WrongFormat,
            UnknownKey | Rekeyed | OtherVault | Forked | Unreached(_) => Kind::WrongSecret,
            Occupied | OtherSource(_) => Kind::Exists,
            NoSuchSnapshot | NoSuchPath(_) | NeverRead | VaultGone | Unmounted => Kind::NotFound,
            AmbiguousSnapshot | NotAFile(_) | NoRule | Newest(_) => Kind::Usage,
            TooManyAttributes => Kind::Limit,
            Differs(_) => Kind::Mismatch,
            Torn => Kind::Read,
            Empty | OutOfOrder(..) | Locked | Overtaken | IsTheVault => Kind::Other,
        }
    }

    /// The error of an entry at `path` that depends on this one's file.
    pub(crate) fn costs(self, path: impl Into<PathBuf>) -> Error {
        Cause::Lost(self.into()).at(path)
    }

    /// Fails if this user may not read the file. Nothing is then known of it, so no run may take it for damaged.
    pub(crate) fn ensure_permitted(&self) -> Result {
        match &self.cause {
            Cause::Forbidden(_) => Err(Error::forbidden(&self.path)),
            _ => Ok(()),
        }
    }

    pub(crate) fn forbidden(path: impl Into<PathBuf>) -> Error {
        Cause::Forbidden(io::Error::new(
            ErrorKind::PermissionDenied,
            "Permission denied",
        ))
        .at(path)
    }

    /// Whether the storage has refused a write for lack of room.
    pub fn is_no_room(&self) -> bool {
        use ErrorKind::*;
        matches!(&self.cause, Cause::Write(error) if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge))
    }
}

impl Cause {
    pub(crate) fn at(self, path: impl Into<PathBuf>) -> Error {
        Error {
            path: path.into(),
            cause: self,
        }
    }

    /// Sorts an error met in reading one of the vault's files.
    pub(crate) fn reading(error: io::Error) -> Cause {
        match (error.kind(), sealed::Error::find(&error)) {
            (_, Some(_)) => Cause::Damaged,
            (ErrorKind::NotFound, _) => Cause::Missing,
            (ErrorKind::PermissionDenied, _) => Cause::Forbidden(error),
            (ErrorKind::UnexpectedEof, _) => Cause::Malformed,
            _ => Cause::Read(error),
        }
    }
}
