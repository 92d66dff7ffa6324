//! How much of a folder a run may change, and what that means for the entries within it.

use std::io;

use taes_file::atomic::disk;
use taes_file::folder::{Folder, Stat};

use super::{Ending, FolderState, OutputFolder, Target};
use crate::access::{Access, Gate};
use crate::attributes::Attributes;
use crate::error::Error;
use crate::journal;
use crate::system::{self, ACCESS_LIST, DEFAULT_LIST};

/// The owner's right to list a folder and write in it.
pub const WORKABLE: u32 = 0o700;
/// Keeps users from removing each other's files.
const STICKY: u32 = 0o1000;

/// How much of an existing folder a run may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Nothing,
    /// Nothing for good, but its owner may write in it meanwhile.
    Passage,
    /// Its time, and its permissions only so as to narrow them.
    Narrowing,
    /// That, and its owner. It is a top folder with nothing in it, as on a new disk.
    Adoption,
    Everything,
}

/// A folder as it was found.
struct Found {
    stat: Stat,
    /// Its access list. One that cannot be read is empty.
    list: Option<Vec<u8>>,
    /// Whether it may have a list that it gives to what is made in it.
    has_default: bool,
    is_local: bool,
}

impl Found {
    fn of(folder: &Folder, may_have_lists: bool) -> io::Result<Found> {
        let read = |list| folder.with_file(|file| system::extended(file, list));
        let list = |list| may_have_lists.then(|| read(list).unwrap_or(Some(Vec::new())))?;
        Ok(Found {
            stat: folder.own_stat()?,
            list: list(ACCESS_LIST),
            has_default: list(DEFAULT_LIST).is_some(),
            is_local: folder
                .with_file(|file| Ok(disk::is_local(file)))
                .unwrap_or(false),
        })
    }

    fn has_owner_of(&self, access: Access) -> bool {
        (self.stat.user, self.stat.group) == (access.user, access.group)
    }

    /// A list holds the permission bits too, so with the same one nobody's rights differ.
    fn has_list_of(&self, original: &Attributes) -> bool {
        self.list.is_some()
            && self.list.as_deref() == original.list()
            && self.has_owner_of(original.access)
    }
}

/// What a folder is to get in the end, and the access that it will then have, if that is known.
type Prospect = (Ending, Option<Access>);

impl Target<'_> {
    /// Gives a folder its owner and permissions now, so that an interrupted run leaves nothing too open, and the next
    /// run finds nothing too narrow. `claim` is absent for one that has just been made.
    pub(super) fn prepare(
        &self,
        folder: Folder,
        original: &Attributes,
        gate: Gate,
        claim: Option<Claim>,
        may_have_lists: bool,
    ) -> Result<OutputFolder, Error> {
        // The writer of a dry run skips the closure below, so there this state stays.
        let mut state = FolderState::unseen(claim.is_some());
        let mut prepare = || {
            let found = &Found::of(&folder, may_have_lists)?;
            let claim = self.limit(claim, found, original);
            let (ending, actual) = self.apply(
                claim.unwrap_or(Claim::Everything),
                &folder,
                found,
                original,
                gate,
            )?;
            if claim.is_none() && found.has_default {
                folder.with_file(|file| system::remove_extended(file, DEFAULT_LIST))?;
            }
            let gate = gate.within(original.access, actual, self.this_user);
            state = FolderState {
                existed: claim.is_some(),
                device: found.stat.id.0,
                inode: found.is_local.then_some(found.stat.id.1),
                gate: if self.policy.is_ciphertext {
                    Gate::Open
                } else {
                    gate
                },
                passes_list_on: found.has_default && claim.is_some(),
                ending,
                ..state
            };
            Ok(())
        };
        self.writer.alter(&mut prepare).map_err(Error::Write)?;
        state.has_journals =
            state.existed && !self.policy.is_ciphertext && journal::may_be_in(&folder);
        Ok(OutputFolder { folder, state })
    }

    /// What is left of a claim once the folder has been seen.
    fn limit(&self, claim: Option<Claim>, found: &Found, original: &Attributes) -> Option<Claim> {
        let is_ours = found.stat.user == self.this_user;
        let is_anothers = !is_ours && found.stat.user != original.access.user;
        let has_own_list = found.list.is_some() && !found.has_list_of(original);
        match claim {
            // Someone has put a folder of theirs in the place of ours.
            None if found.is_local && !is_ours => Some(Claim::Nothing),
            Some(Claim::Narrowing | Claim::Adoption) if is_anothers => Some(Claim::Nothing),
            // Those whom a live folder's list lets in must not be shut out.
            Some(Claim::Narrowing) if has_own_list && !self.policy.is_ciphertext => {
                Some(Claim::Passage)
            }
            claim => claim,
        }
    }

    fn apply(
        &self,
        claim: Claim,
        folder: &Folder,
        found: &Found,
        original: &Attributes,
        gate: Gate,
    ) -> io::Result<Prospect> {
        let (had, wanted) = (Access::from(&found.stat), original.access);
        let as_it_is = found.list.is_none().then_some(had);
        Ok(match claim {
            Claim::Passage if had.user == self.this_user && had.mode & WORKABLE != WORKABLE => {
                self.unlock(folder, had.mode)?;
                (Ending::Relocked(had.mode), as_it_is)
            }
            Claim::Nothing | Claim::Passage => (Ending::LeftAlone, as_it_is),
            Claim::Narrowing if found.has_list_of(original) => {
                self.unlock(folder, had.mode)?;
                (Ending::Mode(had.mode), Some(wanted))
            }
            Claim::Narrowing | Claim::Adoption => {
                let most = found
                    .list
                    .as_ref()
                    .map_or(had, |list| had.without_list(list))
                    .mode;
                let owner = if claim == Claim::Adoption {
                    wanted
                } else {
                    had
                };
                let now = self.take_over(folder, found, owner, Gate::Open)?;
                let mode = wanted.owned_by(now.user, now.group, true).mode;
                let mode = mode & (most | STICKY) | most & STICKY;
                (Ending::Mode(mode), Some(self.unlock(folder, mode)?))
            }
            Claim::Everything => {
                let now = self.take_over(folder, found, wanted, gate)?;
                let mode = gate.narrow(wanted.owned_by(now.user, now.group, true)).mode;
                (Ending::Original(gate), Some(self.unlock(folder, mode)?))
            }
        })
    }

    /// Gives a folder the owner and group of `wanted`, and takes away its access list. Returns how it stands then.
    fn take_over(
        &self,
        folder: &Folder,
        found: &Found,
        wanted: Access,
        gate: Gate,
    ) -> io::Result<Stat> {
        if found.list.is_none() && found.has_owner_of(wanted) && gate == Gate::Open {
            return Ok(found.stat);
        }
        // Its old permissions must not apply to a new owner or group, or without the list, not even for a moment.
        if found.stat.mode & 0o777 != WORKABLE {
            self.excuse(folder.set_mode(WORKABLE))?;
        }
        folder.with_file(|file| {
            if found.list.is_some() {
                system::remove_extended(file, ACCESS_LIST)?;
            }
            self.give_owner(file, wanted, gate)
        })
    }

    /// Gives a folder `mode` and the owner's right to work in it. Returns the access that it will end with.
    fn unlock(&self, folder: &Folder, mode: u32) -> io::Result<Access> {
        match folder.set_mode(mode | WORKABLE) {
            Err(error) if !disk::is_refusal(&error) => return Err(error),
            _ => {}
        }
        // Some mounts accept a mode and keep their own.
        let found = Access::from(&folder.own_stat()?);
        Ok(if found.mode == mode | WORKABLE {
            Access { mode, ..found }
        } else {
            found
        })
    }
}
