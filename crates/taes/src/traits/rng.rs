//! CTR_DRBG behind the traits of `rand_core`.

use core::{fmt, mem};

use rand_core::{Infallible, SeedableRng, TryCryptoRng, TryRng};

use crate::CtrDrbg;
use crate::secret::Secret;

const WORDS: usize = 256;

/// [`CtrDrbg`] for the traits of `rand_core`.
///
/// Every request ends in a key expansion, so integers are drawn a kilobyte at a time, and each is
/// erased as it is handed out. `fill_bytes` is [`CtrDrbg::fill`].
///
/// ```
/// use taes::traits::rand_core::{Rng, SeedableRng};
/// use taes::traits::AesRng;
///
/// let mut rng = AesRng::from_seed([7; 32]);
/// assert_ne!(rng.next_u64(), rng.next_u64());
/// ```
pub struct AesRng {
    drbg: CtrDrbg,
    words: Secret<{ 4 * WORDS }>,
    used: usize,
}

impl From<CtrDrbg> for AesRng {
    fn from(drbg: CtrDrbg) -> Self {
        Self {
            drbg,
            words: Secret([0; 4 * WORDS]),
            used: WORDS,
        }
    }
}

impl SeedableRng for AesRng {
    type Seed = [u8; 32];

    fn from_seed(seed: [u8; 32]) -> Self {
        CtrDrbg::from_seed(&*Secret(seed)).into()
    }
}

impl TryRng for AesRng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        if self.used == WORDS {
            self.drbg.fill(&mut *self.words);
            self.used = 0;
        }
        let word = mem::take(&mut self.words.as_chunks_mut().0[self.used]);
        self.used += 1;
        Ok(u32::from_le_bytes(word))
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand_core::utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, output: &mut [u8]) -> Result<(), Infallible> {
        self.drbg.fill(output);
        Ok(())
    }
}

impl TryCryptoRng for AesRng {}

impl fmt::Debug for AesRng {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AesRng").field(&self.drbg).finish()
    }
}
