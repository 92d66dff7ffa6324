//! `--against`: how a folder differs from what a vault would restore.

use std::path::Path;

use taes_terminal::Kind;
use taes_tree::{Cursor, Folder};

use super::check::Produce;
use super::index::{Body, Entry, Index, Outline};
use super::scan::{Absence, Pair, Scan};
use crate::failure::Failure;
use crate::tree::{self, Observer};

/// The files whose contents remain to be compared.
pub struct Against<'a> {
    pub top: &'a Folder,
    index: &'a Index,
    outline: &'a Outline,
    pending: Vec<bool>,
    observer: &'a dyn Observer,
}

fn differs(observer: &dyn Observer, path: &Path, how: String) {
    observer.problem(path, &Failure::Explained(Kind::Mismatch, how));
}

impl<'a> Against<'a> {
    /// Reports all the differences that show without reading a file.
    pub fn start(
        scan: &Scan<'a>,
        index: &'a Index,
        outline: &'a Outline,
    ) -> Result<Against<'a>, Failure> {
        let (observer, mut pending, mut touched) = (scan.observer, Vec::new(), 0);
        scan.run(index.entries.iter(), |path, pair| {
            let difference = match &pair {
                Pair::New(_) => Some("it is not in the vault".into()),
                Pair::Old(_, Absence::Gone | Absence::Displaced) => {
                    Some("it is only in the vault".into())
                }
                Pair::Old(..) => None,
                Pair::Both(old, new) => difference(old, new),
            };
            let is_pending =
                matches!(&pair, Pair::Both(old, _) if old.size() > 0 && difference.is_none());
            pending.extend((!matches!(pair, Pair::New(_))).then_some(is_pending));
            match (difference, pair) {
                (Some(how), _) => differs(observer, path, how),
                (None, Pair::Both(old, new)) => {
                    touched += u64::from(!old.is_folder() && old.attributes != new.attributes)
                }
                _ => {}
            }
        })?;
        if touched > 0 {
            observer.warn(
                scan.top.path(),
                &format!("the time or owner of {touched} of its files is not the vault's"),
            );
        }
        Ok(Against {
            top: scan.top,
            index,
            outline,
            pending,
            observer,
        })
    }

    /// Compares one file's contents, if that is due. Returns whether that has read them all from the vault.
    pub fn compare(&self, cursor: &mut Cursor, number: u32, produce: Produce<'_>) -> bool {
        if !self.pending[number as usize] {
            return false;
        }
        let path = self
            .outline
            .path(&self.index.entries, Path::new(""), number);
        // Damage to the vault's copy is for the caller to find.
        let same = tree::has_contents(tree::input_at(cursor, &path), produce);
        if let Ok(false) = same {
            differs(
                self.observer,
                &self.top.path().join(path),
                "it cannot be read, or its contents are not the vault's".into(),
            );
        }
        matches!(same, Ok(true))
    }
}

fn difference(old: &Entry, new: &Entry) -> Option<String> {
    let (was, is) = (old.attributes.mode, new.attributes.mode);
    Some(match (&old.body, &new.body) {
        (old, new) if old.kind() != new.kind() => {
            format!("it is a {}, and in the vault a {}", new.kind(), old.kind())
        }
        (Body::Link(old), Body::Link(new)) => {
            (old != new).then(|| "it leads elsewhere than the vault's link".into())?
        }
        _ if old.size() != new.size() => format!(
            "it has {} bytes, and in the vault {}",
            new.size(),
            old.size()
        ),
        // The top is the user's to make.
        _ if was != is && old.depth > 0 => {
            format!("its permissions are {is:o}, and in the vault {was:o}")
        }
        _ => return None,
    })
}
