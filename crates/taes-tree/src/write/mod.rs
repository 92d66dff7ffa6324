//! Writing a tree, under two rules.
//!
//! 1. Nobody can use a file that is written who could not use its original, but for the user who writes it. Where an owner,
//!    a group, an access list or a folder above cannot be as it was, the permissions narrow.
//! 2. Nothing that exists is opened to more users, unless the [`Policy`] is to replace always.

mod claim;
mod databases;
mod files;
mod folders;
mod writer;

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use taes_file::atomic::disk;
use taes_file::folder::{EntryKind, Folder, Stat, Time};

pub use self::databases::ensure_no_neighbour;
pub use self::files::Existing;
pub use self::writer::{Disk, DryRun, Writer};
use crate::access::{Access, Gate};
use crate::attributes::{Attributes, Extended};
use crate::error::{Error, Obstacle};
use crate::foreign::is_allowed;
use crate::system::{self, ACCESS_LIST};

/// Which of the files that differ from their outputs may be replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replace {
    /// None.
    Never,
    /// Those that were last changed before their originals.
    Older,
    /// All. What exists also gets its original's owner and permissions.
    Always,
}

/// Why a folder is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It was asked for.
    Wanted,
    /// It is only on the way to what was. If it exists, it is left alone.
    OnTheWay,
}

/// Whose entries root gives back to them. Any other stays root's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owners {
    /// Nobody's.
    Nobody,
    /// Those of this user.
    Only(u32),
    /// Everyone's.
    All,
}

/// What a run may do to its target.
pub struct Policy {
    /// What may be replaced.
    pub replace: Replace,
    /// Files that nothing replaces, such as those that hold the run's secrets.
    pub protected: Vec<Stat>,
    /// Whose entries root gives back to them.
    pub owners: Owners,
    /// Whether the files are encrypted. Their permissions then protect nothing, and only record those of the originals.
    pub is_ciphertext: bool,
}

/// A tree that is being written.
pub struct Target<'a> {
    policy: Policy,
    writer: &'a dyn Writer,
    on_refusal: &'a (dyn Fn(&io::Error) + Sync),
    this_user: u32,
    has_shielded: AtomicBool,
    has_lost_owners: AtomicBool,
}

/// A folder of the target that is ready to be written in.
pub struct OutputFolder {
    /// The folder itself.
    pub folder: Folder,
    /// All else, for a caller that cannot hold every folder open.
    pub state: FolderState,
}

/// What is known of such a folder.
#[derive(Clone, Copy)]
pub struct FolderState {
    /// Whether it may have entries already.
    pub existed: bool,
    /// The file system that it is on.
    pub device: u64,
    /// Its inode, where that stays the same while nobody holds it.
    inode: Option<u64>,
    gate: Gate,
    /// Whether it would give an access list to what is made in it.
    passes_list_on: bool,
    /// Whether it may hold a journal of SQLite's that was there before the run.
    has_journals: bool,
    ending: Ending,
}

impl FolderState {
    /// The state of a folder that the run has not looked at, and will leave alone.
    fn unseen(existed: bool) -> FolderState {
        FolderState {
            existed,
            device: 0,
            inode: None,
            gate: Gate::SHUT,
            passes_list_on: false,
            has_journals: false,
            ending: Ending::LeftAlone,
        }
    }
}

/// What a folder gets once all in it has been written.
#[derive(Clone, Copy)]
enum Ending {
    /// Nothing.
    LeftAlone,
    /// Its own permission bits back, which did not let its owner write in it.
    Relocked(u32),
    /// Its time, and these permission bits.
    Mode(u32),
    /// All of its original's attributes, as far as this gate above it allows.
    Original(Gate),
}

fn in_the_way(parent: &Folder, name: &OsStr, obstacle: Obstacle) -> Error {
    Error::InTheWay(parent.path().join(name), obstacle)
}

fn ensure_allowed(name: &OsStr) -> Result<(), Error> {
    is_allowed(name).then_some(()).ok_or(Error::ForeignName)
}

impl<'a> Target<'a> {
    /// `on_refusal` hears of each time, owner or permission that the file system does not take. FAT and many cloud
    /// mounts have no such things, and the contents matter more.
    pub fn new(
        policy: Policy,
        writer: &'a dyn Writer,
        on_refusal: &'a (dyn Fn(&io::Error) + Sync),
    ) -> Target<'a> {
        Target {
            policy,
            writer,
            on_refusal,
            this_user: system::this_user(),
            has_shielded: AtomicBool::new(false),
            has_lost_owners: AtomicBool::new(false),
        }
    }

    /// Its policy.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Its writer.
    pub fn writer(&self) -> &dyn Writer {
        self.writer
    }

    /// Whether it has made anything more private than its original, to make up for a folder above that is more open.
    pub fn has_shielded(&self) -> bool {
        self.has_shielded.load(Relaxed)
    }

    /// Whether an entry lacks its original's owner or group, because this user is not root.
    pub fn has_lost_owners(&self) -> bool {
        self.has_lost_owners.load(Relaxed)
    }

    fn is_forced(&self) -> bool {
        self.policy.replace == Replace::Always
    }

    /// Whether an entry behind this gate is to go to `user`.
    fn gives_to(&self, user: u32, gate: Gate) -> bool {
        [Owners::All, Owners::Only(user)].contains(&self.policy.owners)
            && self.this_user == 0
            && gate.admits(user)
    }

    fn excuse(&self, result: io::Result<()>) -> io::Result<()> {
        match result {
            Err(error) if disk::is_refusal(&error) => (self.on_refusal)(&error),
            result => result?,
        }
        Ok(())
    }

    /// Gives a file or folder as much of the owner and group of `wanted` as it may have. Returns how it stands then.
    fn give_owner(&self, file: &File, wanted: Access, gate: Gate) -> io::Result<Stat> {
        let found = Stat::of(file)?;
        // An entry that we may not give to its owner must not stay with a third user either.
        let user = match self.gives_to(wanted.user, gate) {
            true => wanted.user,
            false if found.user != wanted.user && self.gives_to(self.this_user, Gate::Open) => {
                self.this_user
            }
            false => found.user,
        };
        if (user, wanted.group) == (found.user, found.group) {
            return Ok(found);
        }
        match system::set_owner(file, (user != found.user).then_some(user), wanted.group) {
            // Only root can choose any group, so for others a refusal is no news.
            Err(error) if user == found.user && disk::is_refusal(&error) => return Ok(found),
            result => self.excuse(result)?,
        }
        Stat::of(file)
    }

    /// Gives a file or folder all of `original` that rule 1 allows. `may_have_list` is whether it may have an access
    /// list that is not the original's.
    fn give(
        &self,
        file: &File,
        original: &Attributes,
        gate: Gate,
        may_have_list: bool,
    ) -> io::Result<()> {
        let Access { user, group, .. } = original.access;
        let found = self.give_owner(file, original.access, gate)?;
        if may_have_list {
            // A failure here must not pass: the new permission bits would be the list's mask.
            system::remove_extended(file, ACCESS_LIST)?;
        }
        if self.this_user != 0 && (found.user, found.group) != (user, group) {
            self.has_lost_owners.store(true, Relaxed);
        }
        let is_exact = (found.user, found.group, gate) == (user, group, Gate::Open);
        // Users' attributes take the right to write, so they come before the mode. The access list changes the mode, so
        // it comes after.
        let (notes, others): (Vec<_>, Vec<_>) = original
            .extended
            .iter()
            .partition(|each| each.name.starts_with(b"user."));
        let set =
            |each: &&Extended| self.excuse(system::set_extended(file, &each.name, &each.value));
        notes.iter().try_for_each(set)?;
        self.set_time(file, original.modified)?;
        let access =
            original
                .access
                .owned_by(found.user, found.group, found.kind == EntryKind::Folder);
        if gate.narrow(access) != access
            || self.gives_to(user, Gate::Open) && !gate.admits(user) && user != found.user
        {
            self.has_shielded.store(true, Relaxed);
        }
        self.excuse(system::set_mode(file, gate.narrow(access).mode))?;
        others.iter().filter(|_| is_exact).try_for_each(set)
    }

    fn set_time(&self, file: &File, time: Time) -> io::Result<()> {
        let time = time.to_system().ok_or(io::ErrorKind::InvalidInput.into());
        self.excuse(time.and_then(|time| file.set_modified(time)))
    }
}
