//! One file, folder or link of the tree.

use taes_tree::{Access, Stat, Time};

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
    /// The format has no room for an access list, so `access` must be right without one.
    pub fn new(Access { user, group, mode }: Access, modified: Time) -> Attributes {
        Attributes {
            mode,
            user,
            group,
            modified,
        }
    }

    pub fn access(self) -> Access {
        Access {
            user: self.user,
            group: self.group,
            mode: self.mode,
        }
    }

    /// What a restore is to give.
    pub fn original(self) -> taes_tree::Attributes {
        taes_tree::Attributes {
            access: self.access(),
            modified: self.modified,
            extended: Vec::new(),
        }
    }
}

impl From<taes_tree::Attributes> for Attributes {
    fn from(found: taes_tree::Attributes) -> Attributes {
        Attributes::new(found.access, found.modified)
    }
}

impl Contents {
    /// Those of a file that is not in any object yet.
    pub fn of(stat: &Stat) -> Contents {
        Contents {
            size: stat.size,
            changed: stat.changed,
            inode: stat.id.1,
            ..Contents::default()
        }
    }
}
