//! How much of a folder a run may change, and what that means for the entries within it.

use std::io;

use taes_file::atomic::disk;
use taes_file::folder::{Folder, Stat};

use super::{Ending, FolderState, OutputFolder, Target};
use crate::access::{Access, Gate};
use crate::attributes::Attributes;
use crate::error::Error;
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

impl Target<'_> {
    /// Gives a folder its owner and permissions now, so that an interrupted run leaves nothing too open, and the next run
    /// finds nothing too narrow. `claim` is absent for one that has just been made.
    pub(super) fn prepare(
        &self,
        folder: Folder,
        original: &Attributes,
        gate: Gate,
        claim: Option<Claim>,
        may_have_list: bool,
    ) -> Result<OutputFolder, Error> {
        let mut state = FolderState {
            existed: claim.is_some(),
            device: 0,
            inode: None,
            gate: Gate::SHUT,
            passes_list_on: false,
            ending: Ending::LeftAlone,
        };
        let mut prepare = || {
            let found = folder.own_stat()?;
            let (list, has_default) = if may_have_list {
                lists_of(&folder)
            } else {
                (None, false)
            };
            let is_local = folder
                .with_file(|file| Ok(disk::is_local(file)))
                .unwrap_or(false);
            let is_anothers = ![self.this_user, original.access.user].contains(&found.user);
            let has_its_list = list.is_some()
                && list.as_deref() == original.list()
                && (found.user, found.group) == (original.access.user, original.access.group);
            let claim = match claim {
                // Someone has put a folder of theirs in the place of ours.
                None if is_local && found.user != self.this_user => Some(Claim::Nothing),
                Some(Claim::Narrowing | Claim::Adoption) if is_anothers => Some(Claim::Nothing),
                // Those whom a live folder's list lets in must not be shut out.
                Some(Claim::Narrowing)
                    if list.is_some() && !has_its_list && !self.policy.is_ciphertext =>
                {
                    Some(Claim::Passage)
                }
                claim => claim,
            };
            let known = Some(Access::from(&found)).filter(|_| list.is_none());
            let (ending, actual) = match claim {
                Some(Claim::Passage)
                    if found.user == self.this_user && found.mode & WORKABLE != WORKABLE =>
                {
                    self.unlock(&folder, found.mode)?;
                    (Ending::Relocked(found.mode), known)
                }
                Some(Claim::Nothing | Claim::Passage) => (Ending::LeftAlone, known),
                // A list holds the permission bits too, so nobody's rights differ.
                Some(Claim::Narrowing) if has_its_list => {
                    self.unlock(&folder, found.mode)?;
                    (Ending::Mode(found.mode), Some(original.access))
                }
                Some(Claim::Narrowing | Claim::Adoption) => {
                    let had = Access::from(&found);
                    let had = list
                        .as_ref()
                        .map_or(had, |list| had.without_list(list))
                        .mode;
                    let owner = if claim == Some(Claim::Adoption) {
                        original.access
                    } else {
                        (&found).into()
                    };
                    let owned =
                        self.take_over(&folder, &found, owner, Gate::Open, list.is_some())?;
                    let mode = original.access.owned_by(owned.user, owned.group, true).mode;
                    let mode = mode & (had | STICKY) | had & STICKY;
                    (Ending::Mode(mode), Some(self.unlock(&folder, mode)?))
                }
                None | Some(Claim::Everything) => {
                    let owned =
                        self.take_over(&folder, &found, original.access, gate, list.is_some())?;
                    if has_default && claim.is_none() {
                        folder.with_file(|file| system::remove_extended(file, DEFAULT_LIST))?;
                    }
                    let mode = gate
                        .narrow(original.access.owned_by(owned.user, owned.group, true))
                        .mode;
                    (Ending::Original(gate), Some(self.unlock(&folder, mode)?))
                }
            };
            state = FolderState {
                existed: claim.is_some(),
                device: found.id.0,
                inode: is_local.then_some(found.id.1),
                gate: if self.policy.is_ciphertext {
                    Gate::Open
                } else {
                    gate.within(original.access, actual, self.this_user)
                },
                passes_list_on: has_default && claim.is_some(),
                ending,
            };
            Ok(())
        };
        self.writer.alter(&mut prepare).map_err(Error::Write)?;
        Ok(OutputFolder { folder, state })
    }

    /// Gives a folder the owner and group of `wanted`, and takes away its access list. Returns how it stands then.
    fn take_over(
        &self,
        folder: &Folder,
        found: &Stat,
        wanted: Access,
        gate: Gate,
        has_list: bool,
    ) -> io::Result<Stat> {
        if !has_list
            && (found.user, found.group) == (wanted.user, wanted.group)
            && gate == Gate::Open
        {
            return Ok(*found);
        }
        // Its old permissions must not apply to a new owner or group, or without the list, not even for a moment.
        if found.mode & 0o777 != WORKABLE {
            self.excuse(folder.set_mode(WORKABLE))?;
        }
        folder.with_file(|file| {
            if has_list {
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

/// A folder's access list, and whether it has one that it gives to what is made in it. If that cannot be told, it has
/// both, and the first is empty.
fn lists_of(folder: &Folder) -> (Option<Vec<u8>>, bool) {
    let read = |list| {
        folder
            .with_file(|file| system::extended(file, list))
            .unwrap_or(Some(Vec::new()))
    };
    (read(ACCESS_LIST), read(DEFAULT_LIST).is_some())
}
