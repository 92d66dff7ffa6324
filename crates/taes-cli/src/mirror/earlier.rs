//! Whether an earlier run sealed the target for the same secrets. A mistyped password must not leave a tree whose files
//! need two different ones.

use taes::Direction::Encrypt;
use taes_file::pipeline::Input;
use taes_tree::{Cursor, Entry, EntryKind, Filter, Folder, Order, entries, open_file, relative};

use super::job::Mirror;
use super::names;
use crate::formats::sealed::Sealed;

/// A damaged header looks like another secret, so several outputs are asked. Each may cost a password hash.
const SAMPLES: usize = 8;

/// How far a target is searched for outputs whose sources are gone. It could be a whole home folder.
const SEARCHED: usize = 100_000;

/// `None` if no output can tell.
pub(super) fn secret_fits(mirror: &Mirror<'_>, sealed: &Sealed) -> Option<bool> {
    let source = mirror.source;
    let target = &Folder::open(mirror.root).ok()?;
    let all = &Filter::default();
    // An empty target cannot tell.
    target.names().ok()?.next()?.ok()?;
    let fits = |file| sealed.resume_from(Input::file(file).ok()?);
    let is_file = |entry: &Entry| entry.kind == EntryKind::File;

    let mut folders = Cursor::new(target);
    let mut files = Cursor::new(target);
    let sources = entries(source, Order::Listed, all, |folder| {
        folders.folder(relative(source, folder)).is_ok()
    });
    let of_sources = sources.flatten().filter(is_file).filter_map(|entry| {
        let name = names::counterpart(&entry.folder, &entry.name, Encrypt, mirror.suffix).ok()?;
        let folder = files.folder(relative(source, &entry.folder)).ok()?;
        fits(open_file(folder, &name).ok()?.0)
    });
    // The sources of all the earlier outputs may have been renamed or removed since.
    let of_any = || {
        let all = entries(target, Order::Listed, all, |folder| {
            !mirror.is_source(folder.own_stat())
        });
        let is_output = |entry: &Entry| {
            is_file(entry) && names::without_suffix(&entry.name, mirror.suffix).is_some()
        };
        any_fits(
            all.take(SEARCHED)
                .flatten()
                .filter(is_output)
                .filter_map(|entry| fits(entry.open().ok()?.0)),
        )
    };
    any_fits(of_sources).or_else(of_any)
}

/// Whether one of the first few verdicts is good, if there are any.
fn any_fits(verdicts: impl Iterator<Item = bool>) -> Option<bool> {
    let mut verdicts = verdicts.take(SAMPLES).peekable();
    verdicts.peek()?;
    Some(verdicts.any(|fits| fits))
}
