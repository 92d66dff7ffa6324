//! One file, folder or link of the tree.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use crate::tree::native;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// How many folders lie above it: 0 for the root, which has no name.
    pub depth: u16,
    pub name: Box<[u8]>,
    pub attributes: Attributes,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The permission bits, with set-ID and sticky.
    pub mode: u32,
    pub user: u32,
    pub group: u32,
    pub modified: Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Folder,
    File(Contents),
    /// With its target.
    Link(Box<[u8]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub size: u64,
    /// With the size and the attributes, these two tell that a file need not be read again.
    pub changed: Time,
    pub inode: u64,
    /// The object's number in the index, and where the bytes start in its plaintext. An empty file has neither.
    pub object: u32,
    pub offset: u64,
}

/// Since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time {
    pub seconds: i64,
    pub nanoseconds: u32,
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.body == Body::Folder
    }

    /// Those of a file that has any bytes, and so an object.
    pub fn stored(&self) -> Option<Contents> {
        match self.body {
            Body::File(contents) if contents.size > 0 => Some(contents),
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        self.stored().map_or(0, |contents| contents.size)
    }

    /// Whether this entry of an index still describes what a scan has `found`.
    pub fn describes(&self, found: &Entry) -> bool {
        let signs = |file: &Contents| (file.size, file.changed, file.inode);
        self.attributes == found.attributes
            && match (&self.body, &found.body) {
                (Body::File(old), Body::File(new)) => signs(old) == signs(new),
                (old, new) => old == new,
            }
    }
}

impl Body {
    pub fn kind(&self) -> &'static str {
        match self {
            Body::Folder => "folder",
            Body::File(_) => "file",
            Body::Link(_) => "link",
        }
    }
}

impl Attributes {
    pub fn of(metadata: &Metadata) -> Attributes {
        let (user, group) = native::owner(metadata);
        Attributes {
            mode: native::full_mode(metadata),
            user,
            group,
            modified: metadata.modified().map(Time::from).unwrap_or_default(),
        }
    }
}

impl Contents {
    /// Those of a file that is not in any object yet.
    pub fn of(metadata: &Metadata) -> Contents {
        Contents {
            size: metadata.len(),
            changed: taes_file::atomic::last_change(metadata)
                .map(Time::from)
                .unwrap_or_default(),
            inode: native::inode(metadata),
            ..Contents::default()
        }
    }
}

impl Time {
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
