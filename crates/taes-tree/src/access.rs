//! Who may use a file, and how to say as much or less where its owner, group or access list cannot be kept.

use taes_file::folder::Stat;

const SET_USER: u32 = 0o4000;
const SET_GROUP: u32 = 0o2000;
const SEARCH_FOR_ALL: u32 = 0o111;

/// An owner, a group and permission bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// The number of the owner.
    pub user: u32,
    /// The number of the group.
    pub group: u32,
    /// The permission bits, with set-ID and sticky.
    pub mode: u32,
}

impl From<&Stat> for Access {
    fn from(stat: &Stat) -> Access {
        Access {
            user: stat.user,
            group: stat.group,
            mode: stat.mode,
        }
    }
}

impl Access {
    /// The access of a folder which only the present user can enter.
    pub fn private(self) -> Access {
        Access {
            user: crate::system::this_user(),
            mode: 0o700,
            ..self
        }
    }

    /// The rights of the owner, the group and the others.
    fn rights(self) -> [u32; 3] {
        [6, 3, 0].map(|shift| self.mode >> shift & 7)
    }

    fn with_rights(self, group: u32, others: u32) -> Access {
        Access {
            mode: self.mode & !0o77 | group << 3 | others,
            ..self
        }
    }

    /// The widest access, under another owner and group, that gives nobody but that owner a new right.
    pub(crate) fn owned_by(self, user: u32, group: u32, is_folder: bool) -> Access {
        let [owner, members, others] = self.rights();
        // Whoever was in one class may now be in any of the others, so those get only what each of them had.
        let mut common = if user == self.user { 7 } else { owner };
        if group != self.group {
            common &= members & others;
        }
        let mut mode = self.with_rights(members & common, others & common).mode;
        if !is_folder && (user, group) != (self.user, self.group) {
            // A program must not come to run as someone else than it did.
            mode &= !(SET_USER | SET_GROUP);
        }
        Access { user, group, mode }
    }

    /// The widest access without any list that gives nobody more than this does with `list`, in the form of Linux's
    /// attribute `system.posix_acl_access`.
    pub(crate) fn without_list(self, list: &[u8]) -> Access {
        const USER: u16 = 2;
        const OWN_GROUP: u16 = 4;
        const GROUP: u16 = 8;
        // With a list, the mode's bits for the group are the mask: the most that any entry gives.
        let [_, mask, mut others] = self.rights();
        let mut members = mask;
        for entry in list.get(4..).unwrap_or_default().chunks_exact(8) {
            let rights = u32::from(entry[2]) & mask;
            // An entry can also deny. Those whom it names will count as members or as others, and we cannot tell which.
            match u16::from_le_bytes([entry[0], entry[1]]) {
                USER => (members, others) = (members & rights, others & rights),
                OWN_GROUP => members &= rights,
                GROUP => others &= rights,
                _ => {}
            }
        }
        self.with_rights(members, others)
    }
}

/// Whom the original folders above an entry let through, where the folders of the target let more.
///
/// A file that anyone may read is still private inside a private folder. If it is restored into a folder that is open
/// and must stay so, the file itself has to become private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// The target's folders keep out all whom the originals did.
    Open,
    /// Only this user and the members of this group are known to have got through.
    Only(Option<u32>, Option<u32>),
}

impl Gate {
    /// Nobody is known to have got through.
    pub(crate) const SHUT: Gate = Gate::Only(None, None);

    pub(crate) fn admits(self, user: u32) -> bool {
        matches!(self, Gate::Open)
            || matches!(self, Gate::Only(admitted, _) if admitted == Some(user))
    }

    /// `access`, less what its group and the others would give to those whom the originals kept out.
    pub(crate) fn narrow(self, access: Access) -> Access {
        match self {
            Gate::Open => access,
            Gate::Only(_, group) if group == Some(access.group) => {
                access.with_rights(access.rights()[1], 0)
            }
            Gate::Only(..) => access.with_rights(0, 0),
        }
    }

    /// The same, and an owner whom they kept out gives way to one whom they did not.
    pub fn confine(self, access: Access, is_folder: bool) -> Access {
        let user = match self {
            Gate::Only(admitted, _) if !self.admits(access.user) => admitted.unwrap_or(0),
            _ => access.user,
        };
        self.narrow(access.owned_by(user, access.group, is_folder))
    }

    /// The gate within a folder that was `original`, and is `actual`. `None` stands for access that is not known.
    pub fn within(self, original: Access, actual: Option<Access>, this_user: u32) -> Gate {
        let own = match original.rights().map(|rights| rights & 1 == 1) {
            [true, true, true] => Gate::Open,
            [true, members, _] => {
                Gate::Only(Some(original.user), members.then_some(original.group))
            }
            _ => Gate::SHUT,
        };
        let both = match (self, own) {
            (Gate::Open, gate) | (gate, Gate::Open) => gate,
            (Gate::Only(user, group), Gate::Only(next_user, next_group)) => Gate::Only(
                user.filter(|_| user == next_user),
                group.filter(|_| group == next_group),
            ),
        };
        let keeps_out_as_many = actual.is_some_and(|actual| {
            let allowed = self.narrow(original.owned_by(actual.user, actual.group, true));
            let has_right_owner = actual.user == this_user
                || actual.user == original.user && self.admits(actual.user);
            let judged = if actual.user == this_user {
                0o011
            } else {
                SEARCH_FOR_ALL
            };
            has_right_owner && actual.mode & !allowed.mode & judged == 0
        });
        if keeps_out_as_many { Gate::Open } else { both }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(mode: u32) -> Access {
        Access {
            user: 1,
            group: 1,
            mode,
        }
    }

    #[test]
    fn another_owner_or_group_gets_what_all_had() {
        for (mode, user, group, expected) in [
            (0o6640, 1, 1, 0o6640),
            (0o640, 1, 2, 0o600),
            (0o604, 1, 2, 0o600),
            (0o664, 1, 2, 0o644),
            (0o466, 2, 1, 0o444),
            (0o6755, 2, 1, 0o755),
        ] {
            assert_eq!(
                access(mode).owned_by(user, group, false).mode,
                expected,
                "{mode:o}"
            );
        }
    }

    #[test]
    fn a_list_leaves_the_group_its_own_entry_and_keeps_its_denials() {
        let list = |entries: &[(u8, u8)]| {
            let entries = entries
                .iter()
                .flat_map(|&(tag, rights)| [tag, 0, rights, 0, 9, 0, 0, 0]);
            Vec::from_iter([2, 0, 0, 0].into_iter().chain(entries))
        };
        for (mode, entries, expected) in [
            (0o660, &[(2, 6), (4, 0)][..], 0o600),
            (0o664, &[(2, 6), (4, 4)], 0o644),
            (0o644, &[(2, 0), (4, 4)], 0o600),
            (0o644, &[(4, 4), (8, 0)], 0o640),
        ] {
            assert_eq!(
                access(mode).without_list(&list(entries)).mode,
                expected,
                "{entries:?}"
            );
        }
    }
}
