//! What a file system tells of an entry.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The kinds of entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A socket, FIFO or device.
    Other,
}

impl EntryKind {
    /// What messages and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            EntryKind::File => "file",
            EntryKind::Folder => "folder",
            EntryKind::Link => "link",
            EntryKind::Other => "special file",
        }
    }
}

/// An entry's attributes, as one look saw them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    /// What it is.
    pub kind: EntryKind,
    /// In bytes.
    pub size: u64,
    /// The permission bits, with set-ID and sticky. On Windows they are those of a private file.
    pub mode: u32,
    /// The number of its owner.
    pub user: u32,
    /// The number of its group.
    pub group: u32,
    /// How many names it has.
    pub links: u64,
    /// The numbers of its device and its inode. Windows gives zeros.
    pub id: (u64, u64),
    /// When its contents last changed, as far as programs admit.
    pub modified: Time,
    /// When anything about it last changed, which no program can set. Windows gives `modified`.
    pub changed: Time,
}

impl Stat {
    /// That of an open file.
    pub fn of(file: &File) -> io::Result<Stat> {
        file.metadata().map(|found| Stat::from(&found))
    }

    /// That of the file to which a path leads, through any links.
    pub fn at(path: &Path) -> io::Result<Stat> {
        path.metadata().map(|found| Stat::from(&found))
    }

    /// Whether both are known to be of one file.
    pub fn is_same_file(&self, other: &Stat) -> bool {
        cfg!(unix) && self.id == other.id
    }

    /// Whether both have the same size, owner, permissions and modification time. A rename changes none of these.
    pub fn looks_like(&self, other: &Stat) -> bool {
        let look = |stat: &Stat| {
            (
                stat.kind,
                stat.size,
                stat.mode,
                stat.user,
                stat.group,
                stat.modified,
            )
        };
        look(self) == look(other)
    }

    /// Whether a later look saw the same file in the same state. Removing an open file sets its time of change too, but
    /// harms no reader.
    pub fn is_unchanged(&self, now: &Stat) -> bool {
        let was_removed = now.links == 0 && self.links > 0;
        self.id == now.id && self.looks_like(now) && (was_removed || self.changed == now.changed)
    }

    /// Fails if a regular file has changed by `now`: what was read of it may be no state that it ever had.
    pub fn ensure_unchanged(&self, now: &Stat) -> io::Result<()> {
        match self.kind == EntryKind::File && !self.is_unchanged(now) {
            true => Err(Stat::changed_error()),
            false => Ok(()),
        }
    }

    /// The error for a file that changed while it was being read.
    pub fn changed_error() -> io::Error {
        io::Error::other("it changed while it was being read; try again when it is not in use")
    }
}

impl From<&Metadata> for Stat {
    fn from(found: &Metadata) -> Stat {
        let kind = match found.file_type() {
            kind if kind.is_file() => EntryKind::File,
            kind if kind.is_dir() => EntryKind::Folder,
            kind if kind.is_symlink() => EntryKind::Link,
            _ => EntryKind::Other,
        };
        let (size, modified) = (
            found.len(),
            found.modified().map(Time::from).unwrap_or_default(),
        );
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let (mode, user, group, links) = (
                found.mode() & 0o7777,
                found.uid(),
                found.gid(),
                found.nlink(),
            );
            let changed = Time {
                seconds: found.ctime(),
                nanoseconds: found.ctime_nsec() as u32,
            };
            Stat {
                kind,
                size,
                mode,
                user,
                group,
                links,
                id: (found.dev(), found.ino()),
                modified,
                changed,
            }
        }
        #[cfg(not(unix))]
        {
            let mode = if found.is_dir() { 0o700 } else { 0o600 };
            Stat {
                kind,
                size,
                mode,
                user: 0,
                group: 0,
                links: 1,
                id: (0, 0),
                modified,
                changed: modified,
            }
        }
    }
}

/// A moment, counted from 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// Negative before 1970.
    pub seconds: i64,
    /// Within that second.
    pub nanoseconds: u32,
}

impl Time {
    /// How many there are in a second.
    pub const NANOSECONDS: u32 = 1_000_000_000;

    /// `None` if the system's clock cannot show it.
    pub fn to_system(self) -> Option<SystemTime> {
        let whole = Duration::from_secs(self.seconds.unsigned_abs());
        let whole = match self.seconds {
            0.. => SystemTime::UNIX_EPOCH.checked_add(whole),
            _ => SystemTime::UNIX_EPOCH.checked_sub(whole),
        };
        whole?.checked_add(Duration::new(0, self.nanoseconds))
    }

    /// How long ago it was, unless it is yet to come.
    pub fn elapsed(self) -> Option<Duration> {
        self.to_system()?.elapsed().ok()
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Time {
        let since = match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        Time {
            seconds: since.div_euclid(Time::NANOSECONDS.into()) as i64,
            nanoseconds: since.rem_euclid(Time::NANOSECONDS.into()) as u32,
        }
    }
}
