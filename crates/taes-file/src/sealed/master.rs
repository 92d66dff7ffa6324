//! Master keys: the 32 bytes from which a file's own key is derived.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use zeroize::Zeroizing;

use super::error::Error;

/// Boxed, so that moving it leaves no copy behind.
pub(super) type MasterKey = Box<Zeroizing<[u8; 32]>>;

pub(super) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Error::Random)?;
    Ok(bytes)
}

pub(super) fn random_key() -> Result<MasterKey, Error> {
    let mut key = MasterKey::default();
    getrandom::fill(&mut key[..]).map_err(|_| Error::Random)?;
    Ok(key)
}

/// Keys that were slow to get, newest first.
pub(super) struct Memo<K, V = MasterKey>(Mutex<VecDeque<(K, V)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    const KEPT: usize = 4096;

    /// Other threads wait for `make` rather than repeat it. That also holds the memory to that of
    /// one hash, and a person to one question at a time.
    pub fn get<E>(&self, name: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = known.iter().find(|(each, _)| *each == name) {
            return Ok(value.clone());
        }
        let value = make()?;
        known.truncate(Self::KEPT - 1);
        known.push_front((name, value.clone()));
        Ok(value)
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}
