//! What a header shows of who can open its file.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use taes_file::sealed::{Addressee, Cost, Lock, Sealer, Secret, Slots, addressees};

use crate::failure::Failure;

/// How many keys and passwords a header is for, and which public keys.
#[derive(Default, PartialEq)]
pub(super) struct Readers {
    keys: usize,
    passwords: usize,
    public: Vec<Addressee>,
}

impl Readers {
    pub fn of(slots: &Slots) -> Readers {
        let mut readers = Readers::default();
        for (lock, body) in slots.iter() {
            match lock {
                Lock::Key => readers.keys += 1,
                Lock::Password(_) => readers.passwords += 1,
                Lock::Age => readers.public = addressees(body),
            }
        }
        readers.public.sort();
        readers
    }

    fn count(&self) -> usize {
        self.keys + self.passwords + self.public.len()
    }

    /// Whether there is an age key among them, of which only the kind shows.
    pub fn has_anonymous(&self) -> bool {
        self.public.iter().any(|each| each.fingerprint.is_none())
    }
}

/// The header that a secret writes.
pub(super) fn slots_of(secret: &Secret) -> Result<Slots, Failure> {
    let (_, front) = Sealer::new(secret).map_err(Failure::writing)?;
    Slots::read(&mut &front[..]).map_err(Failure::reading)
}

/// What a rekeying keeps of the headers that it replaces, unless it is told otherwise.
#[derive(Clone, Copy, Default)]
pub struct Protection {
    /// Each stanza counts as one, though a plugin may write several for one key.
    pub readers: usize,
    /// A hash of what the stanzas show, if there are any and all headers agree in them.
    pub stanzas: Option<u64>,
    /// The highest cost among the password hashes.
    pub cost: Option<Cost>,
}

impl Protection {
    pub fn of(slots: &Slots) -> Protection {
        let costs = slots.locks().map(|lock| match lock {
            Lock::Password(hashing) => Some(hashing.cost),
            _ => None,
        });
        let readers = Readers::of(slots);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        Protection {
            readers: readers.count(),
            stanzas: (!readers.public.is_empty()).then(|| hasher.hash_one(&readers.public)),
            cost: costliest(costs),
        }
    }

    /// Whether `secret` has as many readers, or else writes the same stanzas and as many other slots.
    pub fn is_kept_by(self, secret: &Secret) -> Result<bool, Failure> {
        Ok(secret.readers() >= self.readers || {
            let new = Protection::of(&slots_of(secret)?);
            new.stanzas == self.stanzas && new.readers >= self.readers
        })
    }

    /// The greater of each measure.
    pub fn max(self, other: Protection) -> Protection {
        Protection {
            readers: self.readers.max(other.readers),
            stanzas: match (self.readers, other.readers) {
                (0, _) | (_, 0) => self.stanzas.or(other.stanzas),
                _ => self.stanzas.filter(|_| self.stanzas == other.stanzas),
            },
            cost: costliest([self.cost, other.cost]),
        }
    }
}

fn costliest(costs: impl IntoIterator<Item = Option<Cost>>) -> Option<Cost> {
    costs
        .into_iter()
        .flatten()
        .max_by_key(|cost| cost.memory_kib() * cost.passes())
}

/// Whether a file is for all the readers that a secret would seal for.
pub enum Coverage {
    All,
    /// It has as many age keys of each kind, but does not show which.
    Unproven,
    NotAll,
}

/// The coverage of a file with these `slots` and this `context`, which `secret` has opened.
pub fn coverage(secret: &Secret, slots: &Slots, context: &[u8]) -> Result<Coverage, Failure> {
    secret.share_salts(slots);
    let wanted = Readers::of(&slots_of(secret)?);
    let mut present = Readers::of(slots).public;
    let mut take = |each| {
        present
            .iter()
            .position(|other| other == each)
            .map(|at| present.remove(at))
    };
    let has_secrets = wanted.keys + wanted.passwords == 1
        || slots.version() > 1 && secret.all_fit(slots, context);
    let has_all = has_secrets && wanted.public.iter().all(|each| take(each).is_some());
    Ok(match has_all {
        true if wanted.has_anonymous() => Coverage::Unproven,
        true => Coverage::All,
        false => Coverage::NotAll,
    })
}
