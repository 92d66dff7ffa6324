//! Restoring symbolic links.

use taes_tree::{Error, name_from};

use super::{Position, Run};
use crate::failure::Failure;
use crate::tree::Outcome;
use crate::vault::index::Body;

impl Run<'_> {
    pub(super) fn make_links(&self) {
        let mut position = self.position();
        for number in self.wanted(|_| true) {
            if let Body::Link(to) = &self.entry(number).body {
                self.report(
                    number,
                    self.make_link(&mut position, number, to)
                        .map_err(Failure::from),
                );
            }
        }
    }

    fn make_link(&self, position: &mut Position, number: u32, to: &[u8]) -> Result<Outcome, Error> {
        let (target, parent) = (
            &self.target,
            self.hold(position, self.outline.parent(number))?,
        );
        let (name, to, original) = (
            &self.name(number),
            name_from(to),
            &self.entry(number).attributes.original(),
        );
        match target.existing(parent, name)? {
            Some(_) if parent.folder.read_link(name).is_ok_and(|old| old == to) => target
                .keep_link(parent, name, original, false)
                .map(|()| Outcome::UpToDate),
            Some(old) if !target.replaces(parent, name, &old, original)? => Ok(Outcome::Newer),
            old => target
                .link(parent, name, &to, original, old.is_some())
                .map(|()| Outcome::Written),
        }
    }
}
