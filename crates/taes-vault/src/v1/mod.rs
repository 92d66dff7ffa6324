//! Reading a vault of version 1, which held one state. That state shows as a snapshot until a backup converts it.
//!
//! ```text
//! keys.taes     the vault key, sealed under the user's secrets
//! index.taes    the tree, and where each file's contents lie
//! data/ab/cd…   objects: the contents of files, end to end
//! ```

mod convert;
mod index;
mod state;

use taes_file::sealed::Reader;

pub use self::convert::{Converted, convert};
pub use self::index::Head;
#[cfg(feature = "internals")]
pub use self::index::{decode_entries, decode_objects};
use crate::error::{Cause, Error, Result};
use crate::format::{Decoder, Snapshot};
use crate::id::Id;
use crate::store::{Files, Index, Sequential, Store, V1_INDEX, V1_INDEX_LABEL, V1_KEYS};

/// What a vault has of version 1.
pub enum Legacy {
    Absent,
    /// Its state has become a snapshot.
    Replaced,
    Unreadable(Error),
    Present(Box<State>),
}

pub struct State {
    snapshot: Snapshot,
    /// Objects stand for packs, and ranges of them for chunks.
    index: Index,
    flaws: Vec<Flaw>,
}

/// A copy of the keys or the index that differs from the one in use.
pub struct Flaw {
    pub error: Error,
    /// Whether a kill between the replacing of the two copies explains it.
    pub is_from_a_kill: bool,
}

fn open<'a>(
    store: &Store<'a>,
    copy: usize,
) -> Result<(Head, Decoder<Reader<Sequential<'a>>>), Cause> {
    let file = Sequential::new(store.storage.open(V1_INDEX[copy]).map_err(Cause::reading)?);
    let secret = store.keys.secret(Id::VERSION_1).ok_or(Cause::UnknownKey)?;
    let mut input =
        Decoder(Reader::with_context(file, secret, V1_INDEX_LABEL).map_err(Cause::reading)?);
    Ok((Head::decode(&mut input)?, input))
}

impl Legacy {
    /// Reads the later of the sound copies of the index, unless the snapshot that it stands for `is_replaced`.
    pub fn load(store: &Store<'_>, files: &Files, is_replaced: impl Fn(&Id) -> bool) -> Legacy {
        if store.keys.secret(Id::VERSION_1).is_none() {
            return Legacy::Absent;
        }
        let [first, spare] = [0, 1].map(|copy| open(store, copy));
        let generations =
            [&first, &spare].map(|opened| opened.as_ref().ok().map(|(head, _)| head.generation));
        let mut copies = [(0, first), (1, spare)];
        // A copy in a newer format goes first, so that an older state never stands in for it.
        copies.sort_by_key(|(copy, opened)| {
            (
                !matches!(opened, Err(Cause::Newer)),
                std::cmp::Reverse(generations[*copy]),
            )
        });
        let mut faults = Vec::new();
        for (copy, opened) in copies {
            if opened
                .as_ref()
                .is_ok_and(|(head, _)| is_replaced(&head.id()))
            {
                return Legacy::Replaced;
            }
            match opened.and_then(|(head, input)| state::read(store, files, head, input)) {
                Ok(None) => return Legacy::Absent,
                Ok(Some((snapshot, index))) => {
                    let is_one_behind = generations[0].is_some()
                        && generations[0] == generations[1].map(|spare| spare.wrapping_add(1));
                    let flaws = flaws(store, copy, copy == 0 && is_one_behind);
                    return Legacy::Present(Box::new(State {
                        snapshot,
                        index,
                        flaws,
                    }));
                }
                Err(Cause::Newer) => {
                    return Legacy::Unreadable(Cause::Newer.at(store.storage.path(V1_INDEX[copy])));
                }
                Err(cause) => faults.push(cause.at(store.storage.path(V1_INDEX[copy]))),
            }
        }
        // Objects without any index are a vault that has lost it.
        let has_objects =
            store.keys.newest().is_none() && files.packs().any(|name| name.key == Id::VERSION_1);
        let is_missing = |error: &Error| matches!(error.cause, Cause::Missing);
        match !has_objects && faults.iter().all(is_missing) {
            true => Legacy::Absent,
            false => Legacy::Unreadable(faults.remove(0)),
        }
    }

    fn state(&self) -> Option<&State> {
        match self {
            Legacy::Present(state) => Some(state),
            _ => None,
        }
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.state().map(|state| &state.snapshot)
    }

    pub fn index(&self) -> Option<&Index> {
        self.state().map(|state| &state.index)
    }

    pub fn index_mut(&mut self) -> Option<&mut Index> {
        match self {
            Legacy::Present(state) => Some(&mut state.index),
            _ => None,
        }
    }

    /// All that is wrong with its keys and its index.
    pub fn errors(&self) -> Vec<&Error> {
        match self {
            Legacy::Unreadable(error) => vec![error],
            _ => self.flaws().iter().map(|flaw| &flaw.error).collect(),
        }
    }

    pub fn flaws(&self) -> &[Flaw] {
        self.state().map_or(&[], |state| &state.flaws)
    }
}

/// How the other copies differ from the keys that have opened, and from the `used` copy of the index.
fn flaws(store: &Store<'_>, used: usize, is_from_a_kill: bool) -> Vec<Flaw> {
    let keys = store.keys.tips.iter().filter(|tip| tip.name.is_none());
    let keys = keys
        .flat_map(|tip| V1_KEYS.map(|name| store.compare(name, &mut &tip.bytes[..]).err()))
        .flatten();
    let good = store.storage.open(V1_INDEX[used]).ok();
    let index = good.and_then(|good| {
        store
            .compare(V1_INDEX[1 - used], &mut Sequential::new(good))
            .err()
    });
    let index = index.map(|error| Flaw {
        error,
        is_from_a_kill,
    });
    keys.map(|error| Flaw {
        error,
        is_from_a_kill: false,
    })
    .chain(index)
    .collect()
}
