//! The names of a vault's files. Each is random, so no two runs choose the same, and says which key the file is under.

use std::fmt;

use taes_file::sealed::VAULT_MARK;
use taes_tree::Time;

use crate::id::{Id, unhex};

pub const KEYS: &str = "keys";
pub const SNAPSHOTS: &str = "snapshots";
pub const INDEX: &str = "index";
pub const DATA: &str = "data";

/// The context of every key file.
pub const KEY_LABEL: &[u8] = b"TAESVAULT keys";

/// The ending of a file that has the same bytes as the one without it.
const SPARE: &str = ".spare";
const LISTS: &str = ".lists";

/// What a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Keys,
    Snapshot,
    Index,
}

/// The name of a *record*: a small file that is read whole, and has a spare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordName {
    pub role: Role,
    /// For keys, how many rekeys came before. For the others, the nanoseconds since 1970, but more than any that the
    /// vault had: so the newest is known even after a night with a wrong clock.
    pub order: u64,
    pub id: Id,
    /// The key that it is under. For keys, that is the one which they add.
    pub key: Id,
}

/// What a pack holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// The contents of files.
    Data,
    /// Listings. All below a folder depends on them, so such a pack has a spare.
    Lists,
    /// The contents of files end to end, in an object of a version 1 vault.
    Version1,
}

/// The name of a pack, which holds the salt of its stream. So no pack opens under another's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackName {
    pub salt: [u8; 24],
    pub key: Id,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Record(RecordName),
    Pack(PackName),
}

impl RecordName {
    /// The least order of a record that is written at this time.
    pub fn order_at(time: Time) -> u64 {
        let seconds = u64::try_from(time.seconds).unwrap_or(0);
        seconds
            .saturating_mul(Time::NANOSECONDS.into())
            .saturating_add(time.nanoseconds.into())
    }

    /// The context that it is sealed with. The slots of keys are bound to theirs, and a version 1 vault hands its slots
    /// on, so keys hold their name in their plaintext instead.
    pub fn label(self) -> Vec<u8> {
        match self.role {
            Role::Keys => KEY_LABEL.into(),
            _ => format!("TAESVAULT {}", Name::Record(self)).into(),
        }
    }
}

impl Class {
    /// How many files each of its packs has.
    pub fn copies(self) -> usize {
        match self {
            Class::Lists => 2,
            Class::Data | Class::Version1 => 1,
        }
    }

    /// The context that its packs are sealed with.
    pub fn label(self) -> &'static [u8] {
        match self {
            Class::Data => b"TAESVAULT data",
            Class::Lists => b"TAESVAULT lists",
            Class::Version1 => b"",
        }
    }
}

impl Name {
    /// The names of the file and, if it has one, of its spare.
    pub fn copies(self) -> Vec<String> {
        match self {
            Name::Pack(pack) if pack.class.copies() == 1 => vec![self.to_string()],
            _ => vec![self.to_string(), format!("{self}{SPARE}")],
        }
    }

    /// The file that `text` names, and which of its [copies](Self::copies) that is.
    pub fn parse(text: &str) -> Option<(Name, usize)> {
        let first = text.strip_suffix(SPARE).unwrap_or(text);
        let (folder, rest) = first.split_once('/')?;
        let (stem, class) = rest
            .strip_suffix(LISTS)
            .map_or((rest, Class::Data), |stem| (stem, Class::Lists));
        let record = |role, order, id, key| {
            let order = u64::from_be_bytes(unhex(order)?);
            let id = Id::parse(id)?;
            let key = Id::parse(key)?;
            Some(Name::Record(RecordName {
                role,
                order,
                id,
                key,
            }))
        };
        let name = match (folder, &Vec::from_iter(stem.split('-'))[..]) {
            (KEYS, &[order, id]) => record(Role::Keys, order, id, id)?,
            (SNAPSHOTS, &[order, id, key]) => record(Role::Snapshot, order, id, key)?,
            (INDEX, &[order, id, key]) => record(Role::Index, order, id, key)?,
            (DATA, &[salt, key]) => {
                let random: [u8; 15] = unhex(&salt.replace('/', ""))?;
                let salt = [&VAULT_MARK[..], &random].concat().try_into().ok()?;
                Name::Pack(PackName {
                    salt,
                    key: Id::parse(key)?,
                    class,
                })
            }
            (DATA, &[salt]) => {
                let salt = unhex(&salt.replace('/', ""))?;
                Name::Pack(PackName {
                    salt,
                    key: Id::VERSION_1,
                    class: Class::Version1,
                })
            }
            _ => return None,
        };
        // Only one spelling counts.
        Some((name, name.copies().iter().position(|copy| copy == text)?))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Name::Record(RecordName {
                role,
                order,
                id,
                key,
            }) => match role {
                Role::Keys => write!(f, "{KEYS}/{order:016x}-{id}"),
                Role::Snapshot => write!(f, "{SNAPSHOTS}/{order:016x}-{id}-{key}"),
                Role::Index => write!(f, "{INDEX}/{order:016x}-{id}-{key}"),
            },
            Name::Pack(PackName { salt, key, class }) => {
                let random = if class == Class::Version1 {
                    &salt
                } else {
                    &salt[VAULT_MARK.len()..]
                };
                let digits = base16ct::lower::encode_string(random);
                write!(f, "{DATA}/{}/{}", &digits[..2], &digits[2..])?;
                match class {
                    Class::Data => write!(f, "-{key}"),
                    Class::Lists => write!(f, "-{key}{LISTS}"),
                    Class::Version1 => Ok(()),
                }
            }
        }
    }
}
