//! Names that the source tells apart and the target does not, such as `README` and `readme` on a USB stick.
//!
//! Every file system has its own idea of equal names, so the target is asked: names that any might confuse are made
//! there, as empty files in a hidden folder. Most folders have no such names, and cost only a listing.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, ErrorKind};

use taes_file::folder::Folder;
use unicode_normalization::UnicodeNormalization;

use crate::error::Error;
use crate::write::Writer;

/// How many hashes are held at once. A wider folder is listed again for each further share.
const SHARE: usize = if cfg!(test) { 16 } else { 1 << 20 };

/// Those of a folder's entries whose outputs in `target` would be taken for those of earlier ones. `list` gives their
/// names as often as it is asked, and `output` the name of an entry's output, which may gain or lose `suffix`.
pub fn clashes<Names: Iterator<Item = io::Result<OsString>>>(
    writer: &dyn Writer,
    target: &Folder,
    suffix: &str,
    list: impl Fn() -> io::Result<Names>,
    output: impl Fn(&OsStr) -> Option<OsString>,
) -> Result<BTreeSet<OsString>, Error> {
    let hash = |name: &OsStr| hash(blur(name, suffix));
    let repeated = repeated(&list, hash).map_err(Error::Read)?;
    let mut clashing = BTreeSet::new();
    if repeated.is_empty() {
        return Ok(clashing);
    }
    let Some(trial) = writer.try_names(target).map_err(Error::Write)? else {
        return Ok(clashing);
    };
    for name in list().map_err(Error::Read)? {
        let name = name.map_err(Error::Read)?;
        if repeated.binary_search(&hash(&name)).is_err() {
            continue;
        }
        if let Some(Err(error)) = output(&name).map(|output| trial.add(&output)) {
            match error.kind() {
                ErrorKind::AlreadyExists => drop(clashing.insert(name)),
                // A name that the target refuses is reported when its turn comes.
                ErrorKind::InvalidFilename | ErrorKind::InvalidInput => {}
                _ => return Err(Error::Write(error)),
            }
        }
    }
    Ok(clashing)
}

/// The entries of a folder that stand for an output although they are spelled otherwise. On a disk that ignores case,
/// the output for a file that was renamed from `README` to `readme` still has the old name, and would look like a
/// leftover.
pub struct Aliases(HashSet<u64>);

impl Aliases {
    /// Finds those of the `outputs` that `target` has, but does not list under the same name.
    pub fn find(
        target: &Folder,
        outputs: impl Iterator<Item = io::Result<OsString>>,
    ) -> io::Result<Aliases> {
        let mut listed = target
            .names()?
            .map(|entry| Ok(hash(entry?.0)))
            .collect::<io::Result<Vec<_>>>()?;
        listed.sort_unstable();
        let mut aliases = HashSet::new();
        for output in outputs {
            let output = output?;
            if listed.binary_search(&hash(&output)).is_err() && target.stat(&output).is_ok() {
                aliases.insert(hash(blur(&output, "")));
            }
        }
        Ok(Aliases(aliases))
    }

    /// Whether the entry that is listed as `name` may be one of them.
    pub fn contains(&self, name: &OsStr) -> bool {
        !self.0.is_empty() && self.0.contains(&hash(blur(name, "")))
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// A name less all that some file system overlooks: case, the composition of accents, and dots and spaces at its end.
/// Our suffix goes too, since outputs gain or lose it.
fn blur(name: &OsStr, suffix: &str) -> String {
    let name = name.to_string_lossy();
    let folded: String = match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name
            .to_lowercase()
            .to_uppercase()
            .to_lowercase()
            .nfd()
            .collect(),
    };
    let mut stem = folded.trim_end_matches(['.', ' ']);
    while let Some(rest) = stem.strip_suffix(suffix).filter(|_| !suffix.is_empty()) {
        stem = rest.trim_end_matches(['.', ' ']);
    }
    stem.into()
}

/// The hashes that several of the names have, in order.
fn repeated<Names: Iterator<Item = io::Result<OsString>>>(
    list: impl Fn() -> io::Result<Names>,
    hash: impl Fn(&OsStr) -> u64,
) -> io::Result<Vec<u64>> {
    let (mut repeated, mut hashes) = (Vec::new(), Vec::new());
    let mut next = Some(0);
    while let Some(lowest) = next {
        let mut highest = u64::MAX;
        for name in list()? {
            hashes.extend(Some(hash(&name?)).filter(|hash| (lowest..=highest).contains(hash)));
            if hashes.len() == SHARE {
                highest = *hashes.select_nth_unstable(SHARE * 3 / 4).1;
                hashes.retain(|&hash| hash <= highest);
            }
        }
        hashes.sort_unstable();
        repeated.extend(hashes.chunk_by(u64::eq).filter_map(|run| run.get(1)));
        hashes.clear();
        next = highest.checked_add(1);
    }
    Ok(repeated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_some_file_system_confuses_blur_alike() {
        let blur = |name: &str| blur(name.as_ref(), ".taes");
        for (one, other) in [
            ("README", "readme"),
            ("caf\u{e9}", "CAFE\u{301}"),
            ("Stra\u{df}e", "STRASSE"),
            ("\u{3c3}", "\u{3c2}"),
            ("\u{212a}", "k"),
            ("notes. ", "notes"),
            ("a.TAES", "A"),
        ] {
            assert_eq!(blur(one), blur(other));
        }
        assert_ne!(blur("cafe"), blur("caf\u{e9}"));
    }

    #[test]
    fn repeats_are_found_across_many_shares() {
        let list = || Ok((0..20 * SHARE).map(|number| Ok(number.to_string().into())));
        let hash = |name: &OsStr| name.to_str().unwrap().parse::<u64>().unwrap() % 250;
        let expected = Vec::from_iter(0..20 * SHARE as u64 - 250);
        assert_eq!(repeated(list, hash).unwrap(), expected);
    }
}
