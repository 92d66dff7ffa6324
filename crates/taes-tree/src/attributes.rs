//! All that an entry has besides its name and its contents.

use std::fs::File;
use std::io;

use taes_file::folder::{Folder, Stat, Time};

use crate::access::Access;
use crate::system::{self, ACCESS_LIST};

/// An entry's owner, permissions, time and extended attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// It gives nobody more than the original did, even without the access list. So a format that has no room for
    /// `extended` can drop that.
    pub access: Access,
    /// When the contents last changed.
    pub modified: Time,
    /// Only Linux has them here. The access list is one, and so are capabilities.
    pub extended: Vec<Extended>,
}

/// An extended attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extended {
    /// With its namespace, as in `user.note`.
    pub name: Vec<u8>,
    /// Its bytes, as the system gives them.
    pub value: Vec<u8>,
}

impl Attributes {
    /// Those of an open file or folder. Of its extended attributes, this reads only the access list.
    pub fn of(file: &File, stat: &Stat) -> io::Result<Attributes> {
        // A list gives no more than the bits for the group allow, and denies no more than those for the others give.
        let list = if stat.mode & 0o77 == 0 {
            None
        } else {
            system::extended(file, ACCESS_LIST)?
        };
        let extended = Vec::from_iter(list.map(|value| Extended {
            name: ACCESS_LIST.into(),
            value,
        }));
        Ok(Attributes::with(stat, extended))
    }

    /// The same for a folder, with the `Stat` that they were taken from.
    pub fn of_folder(folder: &Folder) -> io::Result<(Attributes, Stat)> {
        let stat = folder.own_stat()?;
        Ok((folder.with_file(|file| Attributes::of(file, &stat))?, stat))
    }

    /// The same as [`of`](Self::of), with all the extended attributes, in the order of their names.
    pub fn all_of(file: &File, stat: &Stat) -> io::Result<Attributes> {
        let (mut names, mut extended) = (system::extended_names(file)?, Vec::new());
        names.sort();
        for name in names {
            extended.extend(system::extended(file, &name)?.map(|value| Extended { name, value }));
        }
        Ok(Attributes::with(stat, extended))
    }

    /// Those of a symbolic link, which has no extended ones here.
    pub fn of_link(stat: &Stat) -> Attributes {
        Attributes::with(stat, Vec::new())
    }

    fn with(stat: &Stat, extended: Vec<Extended>) -> Attributes {
        let mut attributes = Attributes {
            access: stat.into(),
            modified: stat.modified,
            extended,
        };
        if let Some(list) = attributes.list() {
            attributes.access = attributes.access.without_list(list);
        }
        attributes
    }

    /// Whether `stat` shows nothing but these. It does not show extended attributes.
    pub fn fit(&self, stat: &Stat) -> bool {
        let access = self
            .list()
            .map_or(stat.into(), |list| Access::from(stat).without_list(list));
        (access, stat.modified) == (self.access, self.modified)
    }

    /// The access list, if there is one.
    pub(crate) fn list(&self) -> Option<&[u8]> {
        let list = self.extended.iter().find(|each| each.name == ACCESS_LIST);
        list.map(|list| &*list.value)
    }
}
