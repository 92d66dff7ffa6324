//! What a file system tells of an entry.

use std::io;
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
    /// Whether it is a disk or a partition.
    pub is_block_device: bool,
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
    /// The numbers of its device and its inode. On Windows, those of its volume and of the file there.
    pub id: (u64, u64),
    /// When its contents last changed, as far as programs admit.
    pub modified: Time,
    /// When anything about it last changed, which on Unix no program can set.
    pub changed: Time,
}

impl Stat {
    /// The `id` of what has none: a pipe or a device on Windows.
    pub(super) const NO_ID: (u64, u64) = (0, 0);

    /// Whether both are known to be of one file.
    pub fn is_same_file(&self, other: &Stat) -> bool {
        self.id != Stat::NO_ID && self.id == other.id
    }

    /// Whether it is a regular file.
    pub fn is_file(&self) -> bool {
        self.kind == EntryKind::File
    }

    /// Whether it is a folder.
    pub fn is_folder(&self) -> bool {
        self.kind == EntryKind::Folder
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
        match self.is_file() && !self.is_unchanged(now) {
            true => Err(Stat::changed_error()),
            false => Ok(()),
        }
    }

    /// The error for a file that changed while it was being read.
    pub fn changed_error() -> io::Error {
        io::Error::other("it changed while it was being read; try again when it is not in use")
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
