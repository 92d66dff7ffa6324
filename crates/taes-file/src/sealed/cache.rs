//! Results that were slow to get, such as password hashes.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// The latest results, newest first.
pub(super) struct Cache<K, V>(Mutex<VecDeque<(K, V)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    const KEPT: usize = 4096;

    /// Other threads wait for `make` rather than repeat it. So only one password hash
    /// takes memory at a time, and the user gets one question at a time.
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
