//! Calls that the OpenSSL provider and the C interface need, and that the public interface leaves
//! out because they are easy to misuse. Nothing here is stable.

use super::Gcm;
#[cfg(not(small))]
pub use super::ccm::CcmOnePass;
pub use super::gcm::{lazy::LazyGcm, one_pass::GcmOnePass};
#[cfg(not(small))]
pub use super::ocb::{Ocb, OcbOnePass};
#[cfg(not(small))]
pub use super::segments::CfbSegments;
use crate::backend::{HashKey, Schedule};
use crate::{Aes, Backend, Block, Direction, Error, InOut};

/// A key that can be made in place. Moving one costs time, and leaves a copy.
pub trait Blank {
    /// Room for a key. **Until it is given one, it encrypts under zeros.**
    fn blank(backend: Backend) -> Self;
}

/// A mode that lends its keys and settings to another message.
pub trait Whole {
    /// What [`restart`](super::Mode::restart) and [`apply`](super::Mode::apply) would do, but the
    /// mode stays as it is. With no state to keep, a short message takes far fewer instructions.
    fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error>;
}

/// A mode's own key that can be made in place from an expanded one.
pub trait Adopt {
    /// Writes a copy of `aes`, which is on the same backend, over the old key.
    fn adopt(&mut self, aes: &Aes);
}

/// A mode whose output can run a block behind its input, even in place.
pub trait Behind {
    /// Processes `held` and all of `data` but its last block, which becomes the new `held`. `data`
    /// is whole blocks.
    fn apply_behind(
        &mut self,
        direction: Direction,
        held: &mut Block,
        data: InOut<'_>,
    ) -> Result<(), Error>;
}

impl Blank for Aes {
    #[inline(always)]
    fn blank(backend: Backend) -> Self {
        let schedule = Schedule::new(16);
        Self { schedule, backend }
    }
}

impl Adopt for Gcm {
    #[inline]
    fn adopt(&mut self, aes: &Aes) {
        assert_eq!(aes.backend(), self.aes.backend());
        let (from, to) = (&aes.schedule, &mut self.aes.schedule);
        aes.engine().replace_hash_key(from, &mut self.hash_key);
        (to.keys, to.prepared, to.rounds) = (from.keys, from.prepared, from.rounds);
    }
}

impl Blank for Gcm {
    #[inline(always)]
    fn blank(backend: Backend) -> Self {
        Self {
            aes: Aes::blank(backend),
            hash_key: HashKey::BLANK,
            tag_len: 16,
        }
    }
}
