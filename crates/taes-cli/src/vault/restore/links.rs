//! Restoring symbolic links.

use std::fs;
use std::path::Path;

use super::{Run, existing};
use crate::failure::Failure;
use crate::tree::{Outcome, native};
use crate::vault::index::Body;

impl Run<'_> {
    pub(super) fn make_links(&self) {
        for number in self.wanted(|_| true) {
            if let Body::Link(target) = &self.entry(number).body {
                self.report(number, self.make_link(number, target));
            }
        }
    }

    fn make_link(&self, number: u32, target: &[u8]) -> Result<Outcome, Failure> {
        let (path, attributes) = (self.path(number), &self.entry(number).attributes);
        let (target, existing) = (
            native::name_from(target),
            existing(self.parent(number), &path)?,
        );
        let outcome = match &existing {
            Some(_) if fs::read_link(&path).is_ok_and(|old| old.as_os_str() == target) => {
                Outcome::UpToDate
            }
            Some(old) => self
                .overwrite
                .is_comparable(&path, old)
                .and_then(|_| self.overwrite.allow_replacing(&path))
                .map(|()| Outcome::Written)?,
            None => Outcome::Written,
        };
        let make = || {
            let excuse = |result| self.observer.excuse_attribute(self.target, result);
            if let Outcome::Written = outcome {
                existing
                    .as_ref()
                    .map_or(Ok(()), |_| fs::remove_file(&path))?;
                native::symlink(Path::new(&target), &path)?;
            }
            if self.sets_owners {
                excuse(native::set_link_owner(
                    &path,
                    (attributes.user, attributes.group),
                ))?;
            }
            excuse(native::set_link_time(
                &path,
                attributes.modified.seconds,
                attributes.modified.nanoseconds,
            ))
        };
        self.writer.alter(&make).map_err(Failure::Write)?;
        Ok(outcome)
    }
}
