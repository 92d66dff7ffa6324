//! How a vault is used.

use taes::Backend;

use crate::memory::{Memory, Seen};
use crate::store::Keyring;

/// How a vault is used.
pub struct Options {
    /// What runs AES.
    pub backend: Backend,
    /// The most threads that work at once.
    pub threads: usize,
    /// Where this machine remembers what it has seen, so that storage which goes back to an older state is noticed.
    pub memory: Option<Memory>,
    /// Whether the keys, snapshots or whole vault that the storage has lost are given up.
    pub accepts_loss: bool,
    /// Whether to leave the memory as it is, as a dry run does.
    pub is_trial: bool,
}

impl Default for Options {
    fn default() -> Options {
        let threads = taes_file::pipeline::cores();
        Options {
            backend: Backend::auto(),
            threads,
            memory: None,
            accepts_loss: false,
            is_trial: false,
        }
    }
}

impl Options {
    pub(crate) fn recall(&self, keys: &Keyring) -> Seen {
        let memory = self.memory.as_ref().filter(|_| !self.accepts_loss);
        memory.map(|memory| memory.recall(keys)).unwrap_or_default()
    }

    /// Remembers `seen`, and the newest of the `keys`.
    pub(crate) fn remember(&self, keys: &Keyring, mut seen: Seen) {
        if let Some(memory) = self.memory.as_ref().filter(|_| !self.is_trial) {
            seen.note_key(keys);
            memory.keep(keys, &seen);
        }
    }
}
