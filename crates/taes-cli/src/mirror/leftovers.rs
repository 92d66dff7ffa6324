//! The outputs whose sources are gone, or have changed their kind.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use taes_terminal::Kind;
use taes_tree::{Cursor, Deletion, Entry, EntryKind, Folder, OutputFolder, relative};

use super::job::Mirror;
use super::outputs::{Item, Outputs, Place};
use super::pruning::Pruning;
use crate::failure::Failure;

pub(super) struct Leftovers<'a> {
    mirror: &'a Mirror<'a>,
    /// Whether outputs may be removed, which a wrong secret forbids.
    may_remove: bool,
    /// The outputs of entries that have changed their kind, each with its folder's path below the top. A file and a
    /// folder of one name have outputs of two, and a mirror that held both would not decrypt.
    superseded: Vec<(PathBuf, Item)>,
}

impl<'a> Leftovers<'a> {
    pub fn new(mirror: &'a Mirror<'a>, may_remove: bool) -> Leftovers<'a> {
        Leftovers {
            mirror,
            may_remove,
            superseded: Vec::new(),
        }
    }

    /// Looks for an output from when `entry` was of the other kind. Fails if there is one that this run cannot remove.
    pub fn note(&mut self, entry: &Entry, parent: &OutputFolder) -> Result<(), Failure> {
        let mirror = self.mirror;
        if !mirror.encrypts() || !parent.state.existed {
            return Ok(());
        }
        let (kind, suffix, option) = match entry.kind {
            EntryKind::Folder => (EntryKind::File, mirror.suffix, "--update"),
            _ => (EntryKind::Folder, "", "--delete"),
        };
        let key = OsString::from_iter([&entry.name, OsStr::new(suffix)]);
        if !parent
            .folder
            .stat(&key)
            .is_ok_and(|found| found.kind == kind)
        {
            return Ok(());
        }
        let old = Item {
            key,
            name: entry.name.clone(),
            kind,
        };
        if mirror.deletion == Deletion::Never
            && !(kind == EntryKind::File && (mirror.updates() || mirror.is_forced()))
        {
            return Err(left_over(
                "skipped: ",
                &parent.folder,
                &old,
                &format!("pass {option} to remove that"),
            ));
        }
        self.superseded
            .push((relative(mirror.source, &entry.folder).to_owned(), old));
        Ok(())
    }

    /// Ends a run, whose target has this `top`.
    pub fn remove_all(&self, top: &Folder) {
        let Mirror {
            source,
            deletion,
            observer,
            ref target,
            ..
        } = *self.mirror;
        // What has failed may be the new name of something that seems to be gone.
        let may_remove = self.may_remove && observer.problems() == 0;
        if may_remove {
            Pruning::run(self.mirror, &top.clone().into());
        } else if self.may_remove && deletion != Deletion::Never {
            let why = "nothing is deleted from its backup until a run has no failure";
            observer.warn(source.path(), why);
        }
        let (mut cursor, mirror) = (Cursor::new(top), self.mirror);
        let outputs = Outputs { mirror };
        for (path, old) in &self.superseded {
            let Ok(place) = cursor.folder(path).cloned().map(Place::from) else {
                continue;
            };
            let replaces = may_remove && deletion == Deletion::Never;
            if replaces && outputs.owns(&place, old, None) {
                outputs.remove(&place, old);
            }
            // A dry run has removed nothing, and so cannot tell.
            if target.writer().writes() && place.folder.stat(&old.key).is_ok() {
                let remedy = if may_remove {
                    "move that away"
                } else {
                    "it goes once a run has no other failure"
                };
                let failure = left_over("", &place.folder, old, remedy);
                observer.problem(&source.path().join(path).join(&old.name), &failure);
            }
        }
    }
}

fn left_over(verdict: &str, folder: &Folder, old: &Item, remedy: &str) -> Failure {
    let path = folder.path().join(&old.key);
    let was = match old.kind {
        EntryKind::File => "file",
        _ => "folder",
    };
    let why = format!(
        "{verdict}{} is left from when it was a {was}, and only one of them could be decrypted; {remedy}",
        path.display()
    );
    Failure::Explained(Kind::Exists, why)
}
