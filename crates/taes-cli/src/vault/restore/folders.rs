//! Restoring folders: making them first, and giving them their attributes last.

use std::fs::File;

use super::Run;
use crate::failure::Failure;
use crate::os::Identity;
use crate::tree::folders::{self, OutputFolder};
use crate::tree::{clash, native};

impl Run<'_> {
    fn give_up(&mut self, number: u32, failure: Failure) {
        self.report(number, Err(failure));
        self.wanted[self.outline.subtree(number)].fill(false);
    }

    pub(super) fn make_folders(&mut self) {
        let vault = Identity::at(&self.vault.root);
        for number in 1..self.wanted.len() as u32 {
            if !self.wanted[number as usize] || !self.entry(number).is_folder() {
                continue;
            }
            let (path, mode) = (self.path(number), self.entry(number).attributes.mode);
            let made = match self.parent(number).existed && vault.is(&Identity::at(&path)) {
                true => Err(Failure::Invalid(
                    "skipped: the vault itself has this name; choose another output".into(),
                )),
                false => folders::make(path, mode, self.writer),
            };
            if let Err(failure) = made.and_then(|made| self.prepare(number, made)) {
                self.give_up(number, failure);
            }
            self.observer.advance(1);
        }
    }

    /// Readies a folder for its entries, and gives up those whose names it cannot hold.
    pub(super) fn prepare(&mut self, folder: u32, made: OutputFolder) -> Result<(), Failure> {
        let children = || {
            self.outline
                .children(folder)
                .filter(|&child| self.wanted[child as usize])
        };
        let name = |child| native::name_from(&self.entry(child).name);
        if made.existed {
            made.sweep(self.writer);
        }
        let list = || Ok(children().map(|child| Ok(name(child).into_owned())));
        let clashing = clash::find(self.writer, &made.path, "", list, |name| {
            native::is_plain_name(name).then(|| name.to_owned())
        })?;
        let refusal = |child| match name(child) {
            name if !native::is_plain_name(&name) => Some((
                child,
                Failure::Invalid(
                    "skipped: this system has no such names; restore it on one like its source"
                        .into(),
                ),
            )),
            name => clashing.contains(&*name).then(|| (child, clash::failure())),
        };
        for (child, failure) in Vec::from_iter(children().filter_map(refusal)) {
            self.give_up(child, failure);
        }
        self.folders.push((folder, made));
        Ok(())
    }

    /// Innermost first, since writing in a folder changes its time and needs permission.
    pub(super) fn finish_folders(&self) {
        for (number, made) in self.folders.iter().rev() {
            let set = |folder: &File, mode| {
                let mut attributes = self.entry(*number).attributes;
                if made.was_in_use {
                    (attributes.user, attributes.group) = native::owner(&folder.metadata()?);
                }
                self.set_attributes(folder, &attributes, mode)
            };
            let above = (*number > 0).then(|| self.parent(*number).device);
            if let Err(failure) = made.finish(self.writer, above, set) {
                self.report(*number, Err(failure));
            }
        }
    }
}
