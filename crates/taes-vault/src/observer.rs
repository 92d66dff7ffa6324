//! How a run tells of its progress and its problems.

use std::fmt;
use std::path::Path;

use taes_tree::Outcome;

use crate::error::{Cause, Error};
use crate::format::{Mark, Source};
use crate::id::Id;

/// Hears of a run as it goes, from any of its threads.
pub trait Observer: Sync {
    /// Something has failed, and the run goes on without it. A run that returns `Ok` has done all that it was asked to
    /// only if it has had no problem.
    fn problem(&self, error: &Error);
    /// What became of an entry.
    fn record(&self, _path: &Path, _outcome: Outcome) {}
    /// Something that costs no data, but that a user would want to know.
    fn notice(&self, _path: &Path, _notice: &Notice<'_>) {}
    /// A stage of the work starts. It has this many bytes, if that is known.
    fn start(&self, _total: Option<u64>) {}
    /// This many more of them are done.
    fn advance(&self, _bytes: u64) {}
    /// This many of those that [`Backup::size`](crate::Backup::size) counts need not be read.
    fn skip(&self, _bytes: u64) {}
}

/// What [`Observer::notice`] hears.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// One of the vault's files had this fault, and has been replaced by its other copy.
    Mended(&'a Cause),
    /// A pack has this fault, so what it has lost is stored anew as far as the source has it.
    StoredAnew(&'a Cause),
    /// One of the vault's files has this fault, and the run can do without it.
    Flawed(&'a Cause),
    /// A run was stopped between writing the two copies of a file.
    Unfinished,
    /// The vault no longer needs this many of its files.
    Leftovers(usize),
    /// This snapshot of the source is dated later than the backup that is being made.
    ClockBehind(Id),
    /// This file is no part of the vault.
    Stranger,
    /// A snapshot that this machine has seen is not there.
    SnapshotGone(Id),
    /// A snapshot cannot be read, for this reason.
    Unavailable(Id, &'a Cause),
    /// The vault has several sources, and the snapshot that was chosen is of this one.
    OneOfSeveral(&'a Source),
    /// A snapshot is under a key that a full rekey has given up.
    Revoked(Id),
    /// The state of a version 1 vault has become a snapshot.
    Converted,
    /// A prune had no room to finish, for which it needs about this many bytes.
    NoRoom(u64),
    /// A socket, FIFO or device is left out.
    Special,
    /// An entry has changed its kind, from the first of these to the second.
    KindChanged(&'static str, &'static str),
    /// A file's contents have changed, and its times have not.
    ChangedSilently,
    /// An entry that was to be restored has this mark.
    Marked(Mark),
    /// This many files of a folder have another time or owner than in the snapshot.
    Touched(u64),
}

impl Notice<'_> {
    /// Whether it needs the attention even of a user who asked to hear only of errors.
    pub fn is_urgent(&self) -> bool {
        use Notice::*;
        matches!(
            self,
            Mended(_)
                | StoredAnew(_)
                | SnapshotGone(_)
                | Revoked(_)
                | ClockBehind(_)
                | NoRoom(_)
                | Unavailable(..)
                | KindChanged(..)
                | ChangedSilently
                | Marked(_)
        )
    }
}

impl fmt::Display for Notice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Notice::Mended(cause) => write!(f, "{cause}; it has been replaced by its other copy"),
            Notice::StoredAnew(cause) => write!(f, "{cause}; what the source has of it is stored anew"),
            Notice::Flawed(cause) => write!(f, "{cause}, but the run can do without it"),
            Notice::Unfinished => f.write_str("it is missing, as when a run is stopped at its end; the next backup adds it"),
            Notice::Leftovers(count) => write!(f, "it no longer needs {count} of its files; a prune removes them"),
            Notice::ClockBehind(id) => write!(f, "snapshot {id} is dated later than this backup, so the clock is wrong now or was then"),
            Notice::Stranger => f.write_str("it is no part of the vault"),
            Notice::SnapshotGone(id) => Cause::SnapshotGone(*id).fmt(f),
            Notice::Revoked(id) => write!(
                f,
                "snapshot {id} is under a key that a full rekey has given up, so whoever had an old secret could have written it. It is used only when asked for by its id"
            ),
            Notice::Converted => f.write_str("its state in version 1 is now its first snapshot; a prune removes the old files"),
            Notice::NoRoom(bytes) => Cause::NoRoom(*bytes).fmt(f),
            Notice::Unavailable(id, cause) => write!(f, "snapshot {id} cannot be read: {cause}"),
            Notice::OneOfSeveral(source) => write!(f, "it holds several sources, and this snapshot is of {source}"),
            Notice::Special => f.write_str("a socket, FIFO or device has no contents to keep, and is left out"),
            Notice::KindChanged(was, is) => write!(f, "it was a {was} and is now a {is}, so only earlier snapshots hold the {was}"),
            Notice::ChangedSilently => f.write_str(
                "its contents have changed and its times have not, as when a disk rots. It is stored as it is now, and earlier snapshots hold it as it was",
            ),
            Notice::Marked(Mark::Torn) => f.write_str("it changed while the backup read it, so it may be no state that it ever had"),
            Notice::Marked(Mark::Unread) => f.write_str("the backup could not read it, so this is an earlier state"),
            Notice::Marked(Mark::NeverRead) => Cause::NeverRead.fmt(f),
            Notice::Touched(count) => write!(f, "the time or owner of {count} of its files is not the snapshot's"),
        }
    }
}
