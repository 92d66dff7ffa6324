//! CTR_DRBG, the random generator of NIST SP 800-90A, section 10.2.

mod derivation;

use core::fmt;

use zeroize::Zeroizing;

use crate::mode::{Ecb, Mode};
use crate::secret::{Secret, xor};
use crate::{Aes, Backend, Block, Error};

/// A key and a counter, back to back. Shorter keys leave the end unused.
type Seed = Secret<48>;

/// The most requests that the standard allows between two seedings.
const RESEED_INTERVAL: u64 = 1 << 48;

/// A random generator: CTR_DRBG of NIST SP 800-90A, with a 128-bit counter.
///
/// The key and the counter are replaced after every request, so a stolen state does not reveal
/// earlier output. A forked process must make a generator of its own.
///
/// ```
/// use taes::CtrDrbg;
///
/// let (mut first, mut second) = ([0; 100], [0; 100]);
/// CtrDrbg::from_seed(b"experiment 7").fill(&mut first);
/// CtrDrbg::from_seed(b"experiment 7").fill(&mut second);
/// assert_eq!(first, second);
/// ```
pub struct CtrDrbg {
    aes: Aes,
    /// The standard's V. It is secret, unlike the counter of [`Ctr`](crate::mode::Ctr).
    counter: Zeroizing<u128>,
    requests: u64,
    derivation: bool,
}

impl CtrDrbg {
    /// The most bytes that one request may ask for.
    pub const MAX_REQUEST: usize = 1 << 16;

    /// An AES-256 generator seeded by the operating system.
    ///
    /// # Errors
    /// [`Error::SystemRandom`] if the system gives no random bytes.
    #[cfg(feature = "getrandom")]
    pub fn from_system() -> Result<Self, Error> {
        // 256 bits of entropy input and a 128-bit nonce.
        let mut seed = Secret([0; 48]);
        getrandom::fill(&mut *seed).map_err(|_| Error::SystemRandom)?;
        Ok(Self::from_seed(&*seed))
    }

    /// A reproducible generator: AES-256 with the derivation function, and `seed`, of any length,
    /// as its whole seed material. The output is as hard to guess as the seed, and no harder.
    pub fn from_seed(seed: &[u8]) -> Self {
        let mut drbg = Self::unseeded(256, true, Backend::auto()).expect("256 is a key size");
        drbg.update(&derivation::derive(&drbg.aes, &[seed]));
        drbg
    }

    /// The standard's instantiate function, with the derivation function.
    ///
    /// `entropy` must hold `bits` bits of entropy. The standard also asks for a `nonce` of half as
    /// many bits, which may be part of `entropy`.
    ///
    /// # Errors
    /// [`Error::KeyBits`] unless `bits` is 128, 192 or 256; [`Error::DrbgEntropy`] if `entropy`
    /// is shorter than the key; [`Error::DrbgLimit`] if the inputs together reach 4 GiB.
    pub fn instantiate(
        bits: usize,
        entropy: &[u8],
        nonce: &[u8],
        personalization: &[u8],
        backend: Backend,
    ) -> Result<Self, Error> {
        let mut drbg = Self::unseeded(bits, true, backend)?;
        drbg.seed(entropy, nonce, personalization)?;
        Ok(drbg)
    }

    /// The standard's instantiate function, without the derivation function.
    ///
    /// `entropy` must be uniformly random and exactly one seed long: 32, 40 or 48 bytes for 128,
    /// 192 or 256 `bits`. No other input to this generator may be longer than that.
    ///
    /// # Errors
    /// [`Error::KeyBits`], [`Error::DrbgEntropy`] or [`Error::DrbgLimit`] for a wrong `bits`,
    /// `entropy` or `personalization`.
    pub fn instantiate_without_df(
        bits: usize,
        entropy: &[u8],
        personalization: &[u8],
        backend: Backend,
    ) -> Result<Self, Error> {
        let mut drbg = Self::unseeded(bits, false, backend)?;
        drbg.seed(entropy, &[], personalization)?;
        Ok(drbg)
    }

    /// Mixes fresh entropy into the state. For prediction resistance, call it before each request.
    ///
    /// # Errors
    /// As for the function that made this generator. The state is then unchanged.
    pub fn reseed(&mut self, entropy: &[u8], additional: &[u8]) -> Result<(), Error> {
        self.seed(entropy, &[], additional)
    }

    /// The standard's generate function: one request, with optional `additional` input.
    ///
    /// # Errors
    /// [`Error::DrbgLimit`] if `output` is longer than [`MAX_REQUEST`](Self::MAX_REQUEST) or
    /// `additional` is too long; [`Error::DrbgReseed`] after 2⁴⁸ requests on one seed.
    pub fn generate(&mut self, output: &mut [u8], additional: &[u8]) -> Result<(), Error> {
        if output.len() > Self::MAX_REQUEST {
            return Err(Error::DrbgLimit);
        }
        if self.requests >= RESEED_INTERVAL {
            return Err(Error::DrbgReseed);
        }
        let mut seed = Secret([0; 48]);
        if !additional.is_empty() {
            seed = self.condense(&[additional])?;
            self.update(&seed);
        }
        self.request(output, &seed);
        Ok(())
    }

    /// Fills a buffer of any length, by one request for every [`MAX_REQUEST`](Self::MAX_REQUEST)
    /// bytes. So two calls give the same bytes as one only if they split it at a multiple of that.
    ///
    /// This cannot fail, and so it does not stop at the standard's limit of 2⁴⁸ requests on one
    /// seed. [`generate`](Self::generate) does.
    pub fn fill(&mut self, output: &mut [u8]) {
        for piece in output.chunks_mut(Self::MAX_REQUEST) {
            self.request(piece, &[0; 48]);
        }
    }

    fn unseeded(bits: usize, derivation: bool, backend: Backend) -> Result<Self, Error> {
        if !matches!(bits, 128 | 192 | 256) {
            return Err(Error::KeyBits(bits));
        }
        Ok(Self {
            aes: Aes::with_backend(&[0; 32][..bits / 8], backend)?,
            counter: Zeroizing::new(0),
            requests: 0,
            derivation,
        })
    }

    fn seed(&mut self, entropy: &[u8], nonce: &[u8], extra: &[u8]) -> Result<(), Error> {
        let allowed = match self.derivation {
            true => key_len(&self.aes)..=usize::MAX,
            false => self.seed_len()..=self.seed_len(),
        };
        if !allowed.contains(&entropy.len()) {
            return Err(Error::DrbgEntropy);
        }
        let seed = self.condense(&[entropy, nonce, extra])?;
        self.update(&seed);
        self.requests = 0;
        Ok(())
    }

    /// Brings inputs to the length of a seed: by the derivation function, or else by XOR.
    fn condense(&self, inputs: &[&[u8]]) -> Result<Seed, Error> {
        if self.derivation {
            let total: u64 = inputs.iter().map(|input| input.len() as u64).sum();
            u32::try_from(total).map_err(|_| Error::DrbgLimit)?;
            return Ok(derivation::derive(&self.aes, inputs));
        }
        let mut seed = Secret([0; 48]);
        for input in inputs {
            if input.len() > self.seed_len() {
                return Err(Error::DrbgLimit);
            }
            xor(&mut *seed, input);
        }
        Ok(seed)
    }

    fn request(&mut self, output: &mut [u8], additional: &[u8; 48]) {
        self.keystream(output);
        self.update(additional);
        self.requests = self.requests.saturating_add(1);
    }

    /// The standard's update function: the next keystream XOR `provided` is the new state.
    fn update(&mut self, provided: &[u8; 48]) {
        let mut seed = Secret([0; 48]);
        self.keystream(&mut seed[..self.seed_len()]);
        xor(&mut *seed, provided);
        let (aes, counter) = split_seed(&self.aes, &seed);
        self.aes = aes;
        *self.counter = u128::from_be_bytes(*counter);
    }

    /// `Ctr` branches on its counter's carries, so the counter blocks are written out for ECB.
    fn keystream(&mut self, output: &mut [u8]) {
        let (blocks, tail) = output.as_chunks_mut();
        for block in &mut *blocks {
            *block = self.next_counter();
        }
        encrypt_blocks(&self.aes, blocks);
        if !tail.is_empty() {
            let mut last = Secret(self.next_counter());
            self.aes.encrypt_block(&mut last);
            tail.copy_from_slice(&last[..tail.len()]);
        }
    }

    fn next_counter(&mut self) -> Block {
        *self.counter = self.counter.wrapping_add(1);
        self.counter.to_be_bytes()
    }

    fn seed_len(&self) -> usize {
        key_len(&self.aes) + 16
    }
}

impl fmt::Debug for CtrDrbg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CtrDrbg")
            .field("aes", &self.aes)
            .finish_non_exhaustive()
    }
}

fn key_len(aes: &Aes) -> usize {
    aes.bits() / 8
}

/// Reads a key of the same size and backend as `like`, and the block that follows it.
fn split_seed<'a>(like: &Aes, seed: &'a [u8; 48]) -> (Aes, &'a Block) {
    let (key, rest) = seed.split_at(key_len(like));
    let aes = Aes::with_backend(key, like.backend()).expect("the length is another key's");
    (aes, rest.first_chunk().expect("a key is at most 32 bytes"))
}

fn encrypt_blocks(aes: &Aes, blocks: &mut [Block]) {
    Ecb::new(aes)
        .encrypt(blocks.as_flattened_mut())
        .expect("ECB takes whole blocks");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reseed_interval_is_enforced() {
        let mut drbg = CtrDrbg::from_seed(b"");
        drbg.requests = RESEED_INTERVAL - 1;
        assert_eq!(drbg.generate(&mut [0], &[]), Ok(()));
        assert_eq!(drbg.generate(&mut [0], &[]), Err(Error::DrbgReseed));
        drbg.reseed(&[1; 32], &[]).unwrap();
        assert_eq!(drbg.generate(&mut [0], &[]), Ok(()));
    }

    /// NIST's cases draw four blocks from a random counter, so none of them carries far.
    #[test]
    fn the_counter_carries_through_all_its_bits() {
        for start in [u128::from(u32::MAX), u128::from(u64::MAX), u128::MAX] {
            let mut drbg = CtrDrbg::from_seed(b"");
            *drbg.counter = start - 1;
            let mut expected = [0, 1, 2].map(|i| start.wrapping_add(i).to_be_bytes());
            encrypt_blocks(&drbg.aes, &mut expected);
            let mut output = [0; 41];
            drbg.fill(&mut output);
            assert_eq!(output, expected.as_flattened()[..41]);
        }
    }
}
