//! What OpenSSL's interface demands, and ours leaves out because it is easy to misuse.
//! Nothing here is stable.

pub use super::gcm::one_pass::GcmOnePass;
use crate::{Aes, Backend, Block, Direction, Error, InOut};

/// The block that a mode carries from one step to the next.
pub trait Register {
    /// Between blocks, the IV that would go on with the message, and 0. Within a block, the bytes
    /// done of it; CTR then gives the counter after it, and CFB and OFB **unspent keystream**.
    fn register(&self) -> (Block, usize);
}

/// A key that can be replaced where it lies. Moving one costs time, and leaves a copy.
pub trait Rekey {
    /// Room for a key. **Until it is given one, it encrypts under zeros.**
    fn blank(backend: Backend) -> Self;

    /// Writes a new key over the old one, on the same backend. A refused key changes nothing.
    fn rekey(&mut self, key: &[u8]) -> Result<(), Error>;
}

/// A mode's own key that can be made from an expanded one, where it lies.
pub trait Adopt {
    /// Writes a copy of `aes`, which is on the same backend, over the old key.
    fn adopt(&mut self, aes: &Aes);
}

/// A mode whose output can run a block behind its input, even in place.
pub trait Behind {
    /// Works on `held` and then on `data`, which is whole blocks. Its last one is held instead.
    fn apply_behind(
        &mut self,
        direction: Direction,
        held: &mut Block,
        data: InOut<'_>,
    ) -> Result<(), Error>;
}
