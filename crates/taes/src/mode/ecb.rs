//! Electronic codebook.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::{Mode, opaque_debug, whole_blocks};
use crate::{Aes, Direction, Error, InOut};

/// ECB (SP 800-38A): each block on its own. Equal blocks give equal ciphertexts, so it is a building
/// block, and no way to protect a message.
#[derive(Clone)]
pub struct Ecb<K>(K);

impl<K: Borrow<Aes>> Ecb<K> {
    /// Takes whole blocks; [`Stream::padded`](super::Stream::padded) adds padding.
    pub fn new(key: K) -> Self {
        Self(key)
    }
}

impl<K: Borrow<Aes>> Mode for Ecb<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error> {
        whole_blocks(&data)?;
        let aes = self.0.borrow();
        aes.engine().ecb(&aes.schedule, direction, data);
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        iv.is_empty().then_some(()).ok_or(Error::IvLength(iv.len()))
    }
}

impl<K> Pieces for Ecb<K> {
    fn needs_padding(&self, _: Inside) -> bool {
        true
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K: Borrow<Aes>> super::internals::Whole for Ecb<K> {
    #[inline(always)]
    fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
        let mut mode = Ecb::new(self.0.borrow());
        mode.restart(iv)?;
        mode.apply(direction, data)
    }
}

opaque_debug!(Ecb<K>);
