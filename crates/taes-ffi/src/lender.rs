//! A key that C may replace or free while modes that were made from it live on.

use std::sync::{Arc, OnceLock};

use crate::boundary::Result;

/// A handle's own key, and the copy of it that modes share. The copy is made for the first of them,
/// so that replacing the key never needs memory.
pub struct Lender<T> {
    pub own: T,
    lent: OnceLock<Arc<T>>,
}

impl<T: Clone> Lender<T> {
    #[inline(always)]
    pub fn new(own: T) -> Self {
        let lent = OnceLock::new();
        Self { own, lent }
    }

    /// A copy that never changes. It is wiped when the lender and the last mode have let go of it.
    pub fn lend(&self) -> Arc<T> {
        // `Arc::new` would first copy the key to the stack, and leave it there.
        let copy = || {
            let mut room = Arc::new_uninit();
            let place = Arc::get_mut(&mut room).expect("it is new");
            place.write(self.own.clone());
            // SAFETY: it has just been written.
            unsafe { room.assume_init() }
        };
        self.lent.get_or_init(copy).clone()
    }

    /// Lets `set` replace the key. Modes that share the old one keep it.
    #[inline(always)]
    pub fn replace(&mut self, set: impl FnOnce(&mut T) -> Result) -> Result {
        set(&mut self.own)?;
        if self.lent.get().is_some() {
            self.lent.take();
        }
        Ok(())
    }
}
