//! Keeping a vault usable by its owner, where others have a hand in it.

use std::io::{self, ErrorKind};
use std::path::Path;

use taes_file::atomic::{AtomicFile, SWEPT, disk, sweep};
use taes_tree::{Entry, Folder, Stat, ensure_writable, hand_over, this_user};

use crate::format::{DATA, INDEX, KEYS, SNAPSHOTS};
use crate::id::unhex;

/// The vault's folder and its attributes, if root is at work there and the folder has another owner or group.
pub fn of_another(top: &Path) -> Option<(Folder, Stat)> {
    let top = (cfg!(unix) && this_user() == 0).then(|| Folder::open(top).ok())??;
    let stat = top.own_stat().ok()?;
    ((stat.user, stat.group) != (0, 0)).then_some((top, stat))
}

/// Starts a file that belongs to the `owner` of the `top`, as does each folder that is made for it.
pub fn create_for(owner: &Stat, top: Folder, name: &str) -> io::Result<AtomicFile> {
    let (steps, name) = name.rsplit_once('/').unwrap_or(("", name));
    let mut folder = top;
    for step in steps.split_terminator('/') {
        let is_new = folder.stat(step.as_ref()).is_err() && make(&folder, step)?;
        let path = folder.path().join(step);
        let inner = match folder.folder(step.as_ref()) {
            Err(_) if path.is_symlink() && owner.user == 0 => Folder::open(&path),
            // It could lead anywhere, and the user would get a file there.
            Err(_) if path.is_symlink() => Err(io::Error::other(format!(
                "{} is a symbolic link, which root does not follow in another user's vault; run this as that user",
                path.display()
            ))),
            opened => opened,
        }?;
        if is_new {
            inner.with_file(|file| hand_over(file, owner))?;
            disk::flush_folder(&folder)?;
        }
        folder = inner;
    }
    sweep(&folder, SWEPT);
    let file = AtomicFile::create_in(&folder, name.as_ref(), 0o666, true)?;
    hand_over(file.file(), owner).map(|()| file)
}

/// Makes a folder, and returns whether no other thread or run was first.
fn make(parent: &Folder, name: &str) -> io::Result<bool> {
    match parent.make_folder(name.as_ref(), 0o777) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        made => made.map(|()| true),
    }
}

/// Whether this user may not read a file. Another's is always tried, since an access list can overrule its permissions.
pub fn is_forbidden(entry: &Entry, stat: &Stat, user: u32) -> bool {
    let is_sure = user == 0 || (stat.user == user && stat.mode & 0o400 != 0);
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    !is_sure && entry.folder.file(&entry.name).is_err_and(is_denied)
}

/// Fails if this user may not change one of the vault's folders. Packs have random names, so a run would otherwise find
/// that out by chance, and half-way.
pub fn ensure_all_writable(top: &Path) -> io::Result<()> {
    let of_packs = top.join(DATA).read_dir().into_iter().flatten().flatten();
    let of_packs = of_packs
        .filter(|entry| entry.file_name().to_str().and_then(unhex::<1>).is_some())
        .map(|entry| entry.path());
    for folder in [KEYS, SNAPSHOTS, INDEX, DATA]
        .map(|name| top.join(name))
        .into_iter()
        .chain(of_packs)
    {
        if ensure_writable(&folder).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
            && folder.is_dir()
        {
            let why = format!("this user has no permission to change {}", folder.display());
            return Err(io::Error::new(ErrorKind::PermissionDenied, why));
        }
    }
    Ok(())
}
