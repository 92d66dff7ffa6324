//! The keys and the index. All else depends on them, so each has a spare with the same bytes.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use taes_file::atomic::{AtomicFile, disk};
use taes_file::folder::{Folder, Stat};
use taes_file::sealed::{Reader, Secret, Slots, VAULT_MARK, Writer};

use crate::failure::Failure;
use crate::tree;

/// One of the two.
#[derive(Clone, Copy)]
pub struct Part {
    name: &'static str,
    /// Its context, without which any file that was sealed under the same secret could be put in its place.
    pub label: &'static [u8],
}

pub const KEYS: Part = Part {
    name: "keys.taes",
    label: b"TAESVAULT keys",
};

pub const INDEX: Part = Part {
    name: "index.taes",
    label: b"TAESVAULT index",
};

/// A file as it was, to tell later whether it has been replaced. It is held open, since FAT and FUSE renumber a file
/// that nobody holds. Some mounts do not replace one that is open, so this must be dropped by then.
pub struct Seen {
    pub stat: Stat,
    _held: Option<File>,
}

/// Whether a folder is a vault, or what is left of one. A mirror of the files `keys` and `index` has their names
/// too, but no spares.
pub fn is_vault(folder: &Path) -> bool {
    let is_marked = |path: &PathBuf| {
        let (mut file, _) = tree::open_file(path).ok()?;
        let mut start = [0; VAULT_MARK.len()];
        Slots::read(&mut file)
            .and_then(|_| file.read_exact(&mut start))
            .ok()?;
        Some(start == *VAULT_MARK)
    };
    let is_there = |[first, spare]: [PathBuf; 2]| spare.exists() || is_marked(&first) == Some(true);
    [KEYS, INDEX]
        .into_iter()
        .any(|part| is_there(part.paths(folder)))
}

/// The names of those of the four files that are not there.
pub fn missing_parts(vault: &Path) -> Vec<String> {
    let names = [KEYS, INDEX]
        .into_iter()
        .flat_map(|part| part.paths(Path::new("")));
    names
        .filter(|name| !vault.join(name).is_file())
        .map(|name| name.display().to_string())
        .collect()
}

impl Part {
    /// The file and its spare.
    pub fn paths(self, vault: &Path) -> [PathBuf; 2] {
        [
            vault.join(self.name),
            vault.join(format!("{}.spare", self.name)),
        ]
    }

    /// How the first copy stands, if it is there.
    pub fn look(self, vault: &Path) -> Option<Seen> {
        let (vault, name) = (Folder::named(vault), self.name.as_ref());
        let _held = vault.file(name).ok();
        Some(Seen {
            stat: vault.stat(name).ok()?,
            _held,
        })
    }

    /// The plaintext of the copy at `path`.
    pub fn open(self, path: &Path, secret: &Secret) -> Result<BufReader<Reader<File>>, Failure> {
        let reader = Reader::with_context(tree::open_file(path)?.0, secret, self.label);
        reader.map(BufReader::new).map_err(Failure::reading)
    }

    /// Writes and flushes both copies, which do not have their names yet. So a full disk shows before either is
    /// replaced.
    pub fn prepare(
        self,
        vault: &Path,
        secret: &Secret,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<[AtomicFile; 2], Failure> {
        let prepare = || {
            let [first, spare] = self.paths(vault).map(|path| start(&path));
            let copies = [first?, spare?];
            let both = BufWriter::with_capacity(taes_file::pipeline::BATCH, Both(&copies));
            let mut writer = Writer::labelled(both, secret, self.label)?;
            write(&mut writer)?;
            drop(writer.finish()?);
            copies
                .iter()
                .try_for_each(|copy| disk::flush(copy.file()))
                .map(|()| copies)
        };
        prepare().map_err(Failure::writing)
    }
}

fn start(path: &Path) -> io::Result<AtomicFile> {
    let file = AtomicFile::create(path, 0o666, true)?;
    file.inherit(false);
    Ok(file)
}

/// Whether two files have the same bytes.
pub fn are_alike(good: &Path, other: &Path) -> bool {
    let other = tree::open_file(other)
        .ok()
        .and_then(|(file, _)| taes_file::pipeline::Input::file(file).ok());
    let read = |output: taes_file::pipeline::Output<'_>| {
        io::copy(&mut tree::open_file(good)?.0, output)
            .map(drop)
            .map_err(Failure::Write)
    };
    matches!(tree::has_contents(other, read), Ok(true))
}

/// Replaces one copy by the other.
pub fn mend(good: &Path, bad: &Path) -> Result<(), Failure> {
    let (mut original, _) = tree::open_file(good)?;
    let copy = start(bad).map_err(Failure::Write)?;
    io::copy(&mut original, &mut copy.file())
        .and_then(|_| copy.commit())
        .map_err(Failure::Write)
}

struct Both<'a>(&'a [AtomicFile; 2]);

impl Write for Both<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .iter()
            .try_for_each(|copy| copy.file().write_all(bytes))
            .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
