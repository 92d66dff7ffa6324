//! The entries of the snapshot before that the source no longer gives: which of them the new snapshot keeps.

use taes_tree::{Cursor, Deletion, Outcome, is_journal, step_from};

use super::frame::{Absence, Frame};
use super::kept::confine;
use super::scan::{Scan, Step};
use crate::error::Cause;
use crate::format::{Body, Mark, Node};

impl Scan<'_> {
    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("the scan is within the top")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the scan is within the top")
    }

    pub(super) fn absent(&mut self, mut old: Node, mut absence: Absence) -> Option<Step> {
        if old.is_placeholder() {
            return (absence == Absence::Unknown).then_some(Step::Add(old));
        }
        let (job, frame) = (self.job, self.frame());
        let path = frame.path.join(step_from(&old.name));
        if absence == Absence::Gone && job.filter.excludes(&path, old.is_folder()) {
            absence = Absence::Excluded;
        }
        let is_unmounted = absence == Absence::Gone && old.is_mount() && !job.allows_unmounted;
        let is_protected = absence == Absence::Gone && (frame.is_protected || is_unmounted);
        let stays = match absence {
            Absence::Gone => is_protected || job.deletion == Deletion::Never,
            Absence::Excluded => job.deletion != Deletion::GoneAndExcluded,
            Absence::Unknown => true,
        };
        confine(&mut old, frame.gate);
        if let Body::Folder(folder) = &mut old.body {
            folder.is_mount &= !job.allows_unmounted || absence != Absence::Gone;
            self.merge.enter_stored(Some(&old));
            // A mount point that has vanished with an empty disk is no loss.
            let stays = stays && (!is_unmounted || job.deletion == Deletion::Never);
            self.frames.push(Frame {
                stays,
                is_unmounted,
                is_protected,
                ..Frame::new(path, old, absence)
            });
            return Some(Step::Enter);
        }
        let shown = self.shown(&path);
        // The journal of an earlier night must not be kept beside the database of this one.
        let folder = || Cursor::new(&job.top).folder(&frame.path).ok().cloned();
        if !stays || is_journal(&old.name, folder) {
            self.observer.record(&shown, Outcome::Deleted);
            return None;
        }
        if let Err(error) = self.ensure_stored(&old) {
            self.observer
                .problem(&Cause::OnlyCopyLost(error.into()).at(&shown));
        }
        match (absence, &mut old.body) {
            (Absence::Gone, _) => self.observer.record(&shown, Outcome::Kept),
            (Absence::Excluded, _) => self.observer.record(&shown, Outcome::KeptExcluded),
            (Absence::Unknown, Body::File(file)) => _ = file.mark.get_or_insert(Mark::Unread),
            (Absence::Unknown, _) => {}
        }
        let frame = self.frame_mut();
        frame.stays = true;
        frame.has_protected |= is_protected;
        Some(Step::Add(old))
    }

    /// Ends the folder that the scan is in.
    pub(super) fn leave(&mut self) -> Step {
        let Frame {
            path,
            mut node,
            absence,
            stays,
            is_unmounted,
            may_be_unmounted,
            has_protected,
            ..
        } = self.frames.pop().expect("it was entered");
        if let (Absence::Unknown, Body::Folder(folder)) = (absence, &mut node.body) {
            folder.mark = Some(Mark::Unread);
        }
        if let (true, Body::Folder(folder)) = (is_unmounted && has_protected, &mut node.body) {
            // It stays a mount point, so that every night without the disk is noticed.
            folder.is_mount = true;
            self.observer
                .problem(&Cause::Unmounted.at(self.shown(&path)));
        } else if may_be_unmounted && has_protected {
            self.observer
                .problem(&Cause::Tree(taes_tree::Error::Emptied).at(self.shown(&path)));
        }
        if let Some(above) = self.frames.last_mut() {
            above.stays |= stays;
            above.has_protected |= has_protected && above.is_protected;
        }
        if !stays {
            self.observer
                .record(&self.shown(&path), Outcome::FolderDeleted);
        }
        Step::Leave(stays.then_some(node))
    }
}
