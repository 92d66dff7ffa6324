//! Opening a vault by the best copies of its keys and its index.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use taes::Backend;
use taes_file::fill;
use taes_file::sealed::{self, Reader, Secret, Slots};
use taes_terminal::{Error, Kind, Result};
use taes_tree::Lock;
use zeroize::Zeroizing;

use super::copies::{self, INDEX, KEYS, Seen};
use super::index::Index;

use super::object::{self, Inventory, Objects};
use crate::failure::Failure;
use crate::formats::sealed::{Coverage, coverage};
use crate::tree;

pub type Key = Box<Zeroizing<[u8; 32]>>;

pub struct Vault {
    pub root: PathBuf,
    pub key: Key,
    /// The header of the copy that gave the key.
    pub slots: Slots,
    pub objects: Objects,
    pub index: Index,
    /// The file `index.taes` as it was before it was read, if it was there.
    pub index_file: Option<Seen>,
    /// The flaws of the index stand before those of the keys, and are mended first. An interrupted rekey can leave two
    /// vault keys, and once both copies of the index agree, only one of those fits.
    pub flaws: Vec<Flaw>,
    pub _lock: Lock,
}

/// A copy of the keys or the index that differs from the one in use.
pub struct Flaw {
    pub path: PathBuf,
    pub good: PathBuf,
    pub why: String,
    /// Whether a kill between the replacing of the two copies explains it.
    pub is_from_a_kill: bool,
}

/// The header of the keys, which tells what secrets they need.
pub fn slots(root: &Path) -> Result<Slots> {
    let read = |path: &Path| Slots::read(&mut tree::open_file(path)?.0).map_err(Failure::reading);
    let [first, spare] = KEYS.paths(root);
    read(&first).or_else(|failure| read(&spare).map_err(|_| lost(&first, &failure)))
}

fn lost(first: &Path, failure: &Failure) -> Error {
    if matches!(failure, Failure::Read(error) if error.kind() != ErrorKind::NotFound) {
        return failure.about(first.display());
    }
    let why = format_args!(
        "{}, and its spare is no better. Nothing can be restored without it: take it from another copy of the vault",
        describe(failure)
    );
    Error::about(first.display(), why).of_kind(Kind::Damaged)
}

fn describe(failure: &Failure) -> String {
    match failure {
        Failure::Read(error) if error.kind() == ErrorKind::NotFound => "it is missing".into(),
        Failure::Sealed(_) => "it is damaged, or another file has been put in its place".into(),
        failure => failure.to_string(),
    }
}

impl Vault {
    pub fn open(root: &Path, secret: &Secret, backend: Backend, lock: Lock) -> Result<Vault> {
        let index_file = INDEX.look(root);
        let (paths, mut refusals, mut no_index) = (KEYS.paths(root), Vec::new(), None);
        let alike = copies::are_alike(&paths[0], &paths[1]);
        // While `rekey --full` replaces the four files, the spares hold one vault key and the others another.
        for used in 0..if alike { 1 } else { 2 } {
            let Ok((key, slots)) =
                read_key(&paths[used], secret).map_err(|failure| refusals.push(failure))
            else {
                continue;
            };
            let objects = objects(root, &key, backend);
            let (index, mut flaws) = match read_index(root, &objects.key) {
                Ok(found) => found,
                Err(error) => {
                    no_index = no_index.or(Some(error));
                    continue;
                }
            };
            flaws.extend((!alike).then(|| {
                let failure = read_key(&paths[1 - used], secret).err();
                let is_for_another = failure
                    .as_ref()
                    .is_some_and(|failure| failure.kind() == Kind::WrongSecret);
                let mut flaw = Flaw::new(&paths, used, failure);
                if is_for_another {
                    flaw.why =
                        "this secret does not open it: it is damaged, or a rekey was interrupted"
                            .into();
                }
                flaw.is_from_a_kill = index.entries.is_empty();
                flaw
            }));
            let root = root.to_owned();
            return Ok(Vault {
                root,
                key,
                slots,
                objects,
                index,
                index_file,
                flaws,
                _lock: lock,
            });
        }
        let is_wrong_secret = |failure: &&Failure| {
            failure.kind() != Kind::Damaged && !matches!(failure, Failure::Read(_))
        };
        Err(match (no_index, refusals.iter().find(is_wrong_secret)) {
            (Some(error), None) => error,
            (Some(error), Some(_)) => Error::failed(format_args!(
                "{error}. If a rekey was interrupted, give the new secret"
            ))
            .of_kind(error.kind()),
            (None, Some(failure)) => failure.about(root.display()),
            (None, None) => lost(&paths[0], &refusals[0]),
        })
    }

    /// Whether its keys are sealed for all the readers of `secret`, which has opened it.
    pub fn coverage(&self, secret: &Secret) -> Result<Coverage, Failure> {
        coverage(secret, &self.slots, KEYS.label)
    }

    /// Fails if its first run never finished.
    pub fn ensure_filled(&self) -> Result {
        let why =
            "the run that made this vault did not finish, so it holds nothing; run that again";
        match self.index.entries.is_empty() {
            true => Err(Error::about(self.root.display(), why)),
            false => Ok(()),
        }
    }
}

impl Flaw {
    fn new(paths: &[PathBuf; 2], used: usize, failure: Option<Failure>) -> Flaw {
        Flaw {
            path: paths[1 - used].clone(),
            good: paths[used].clone(),
            why: failure
                .as_ref()
                .map_or("it is not the same as the other copy".into(), describe),
            is_from_a_kill: false,
        }
    }
}

pub fn objects(root: &Path, key: &Key, backend: Backend) -> Objects {
    Objects {
        folder: object::folder_in(root),
        key: Secret::key(&key[..])
            .expect("it has 32 bytes")
            .with_backend(backend),
    }
}

fn read_key(path: &Path, secret: &Secret) -> Result<(Key, Slots), Failure> {
    let (mut file, _) = tree::open_file(path)?;
    let mut read = || {
        let slots = Slots::read(&mut file)?;
        let mut reader = Reader::with_context(slots.bytes().chain(&mut file), secret, KEYS.label)?;
        let mut key = Key::default();
        match (fill(&mut reader, &mut key[..])?, reader.read(&mut [0])?) {
            (32, 0) => Ok((key, slots)),
            _ => Err(sealed::Error::DamagedHeader.into()),
        }
    };
    read().map_err(Failure::reading)
}

/// The later of the sound copies, and what is wrong with the other. A vault that has only its keys is empty.
fn read_index(root: &Path, key: &Secret) -> Result<(Index, Vec<Flaw>)> {
    let paths = INDEX.paths(root);
    let is_absent = |path: &PathBuf| matches!(fs::exists(path), Ok(false));
    if paths.iter().all(is_absent)
        && Inventory::of(root).is_ok_and(|inventory| inventory.sizes.is_empty())
    {
        return Ok((Index::default(), Vec::new()));
    }
    let mut generations = paths
        .each_ref()
        .map(|path| Index::read_generation(INDEX.open(path, key)?));
    for (path, generation) in paths.iter().zip(&generations) {
        // An older copy must not stand in for one that is merely beyond us.
        if let Err(newer @ Failure::Sealed(sealed::Error::NewerVersion(_))) = generation
            && INDEX.open(path, key).is_ok()
        {
            return Err(newer.about(path.display()));
        }
    }
    let spare_is_later = generations[1].as_ref().ok() > generations[0].as_ref().ok();
    for used in if spare_is_later { [1, 0] } else { [0, 1] } {
        match INDEX.open(&paths[used], key).and_then(Index::read) {
            Err(failure) => generations[used] = Err(failure),
            Ok(index) if copies::are_alike(&paths[used], &paths[1 - used]) => {
                return Ok((index, Vec::new()));
            }
            Ok(index) => {
                let other = std::mem::replace(&mut generations[1 - used], Ok(0));
                let behind = other
                    .as_ref()
                    .map_or(0, |other| index.generation.saturating_sub(*other));
                let mut flaw = Flaw::new(&paths, used, other.err());
                if behind > 0 {
                    flaw.why = "it is older than the other copy".into();
                }
                flaw.is_from_a_kill = used == 0 && behind == 1 || index.entries.is_empty();
                return Ok((index, vec![flaw]));
            }
        }
    }
    let [first, _] = generations;
    Err(lost(
        &paths[0],
        &first.expect_err("both copies have failed"),
    ))
}
