//! HCTR2, by Crowley, Huckleberry and Biggers (ePrint 2021/1441). The letters are the paper's.
//!
//! A message is its first block M and the rest N, and its ciphertext is U and V:
//!
//! ```text
//! MM = M ^ H(T, N)    UU = E(MM)    S = MM ^ UU ^ L    V = N ^ XCTR(S)    U = UU ^ H(T, V)
//! ```
//!
//! Decryption takes the same steps from U and V, with the inverse of E in the second alone.

use super::{check_sector_size, opaque_debug};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{HashKey, XctrJob};
use crate::secret::{Secret, xor};
use crate::{Aes, Block, Error, InOut};

/// The bytes in a sector's tweak. Linux gives HCTR2 no other length.
const SECTOR_TWEAK: usize = 32;

/// HCTR2: a tweakable cipher whose block is the whole message, of 16 bytes or more. A change to
/// any bit of the message or the tweak changes all of the result, which is as long as the message.
///
/// **It does not authenticate**: a changed ciphertext decrypts to noise, without an error. Equal
/// messages under equal tweaks give equal ciphertexts.
///
/// It reads all of a message before it writes any, so it is no [`Mode`](super::Mode) and cannot go
/// into a [`Stream`](super::Stream).
///
/// ```
/// let hctr2 = taes::mode::Hctr2::new(taes::Aes::new(&[7; 32])?);
/// let mut name = *b"a name of any length";
/// hctr2.encrypt(b"its folder", &mut name)?;
/// hctr2.decrypt(b"its folder", &mut name)?;
/// assert_eq!(&name, b"a name of any length");
///
/// let mut disk = [0; 4096];
/// hctr2.encrypt_sectors(512, 0, &mut disk)?;
/// hctr2.decrypt_sectors(512, 3, &mut disk[3 * 512..4 * 512])?;
/// assert_eq!(disk[3 * 512..4 * 512], [0; 512]);
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Hctr2 {
    aes: Aes,
    hash_key: HashKey,
    l: Secret<16>,
}

impl Hctr2 {
    /// Derives the hash key. Keep the result for all messages under this key, and give the key to
    /// no other mode: one block of ECB or CTR can reveal the hash key.
    #[must_use]
    pub fn new(aes: Aes) -> Self {
        let [mut h, mut l] = [0_u128, 1].map(|number| Secret(number.to_le_bytes()));
        aes.encrypt_block(&mut h);
        aes.encrypt_block(&mut l);
        let hash_key = HashKey::BLANK;
        let mut this = Self { aes, hash_key, l };
        this.hash_key.set_polyval_h(&h);
        this.aes.engine().add_powers(&mut this.hash_key);
        this
    }

    /// Encrypts a whole message under a `tweak` of any length.
    ///
    /// # Errors
    /// [`Error::TooShort`] below 16 bytes. The data is then untouched.
    #[inline]
    pub fn encrypt<'a>(&self, tweak: &[u8], data: impl Into<InOut<'a>>) -> Result<(), Error> {
        self.message(Encrypt, tweak, data.into())
    }

    /// Decrypts a whole message.
    ///
    /// # Errors
    /// As for [`encrypt`](Self::encrypt).
    #[inline]
    pub fn decrypt<'a>(&self, tweak: &[u8], data: impl Into<InOut<'a>>) -> Result<(), Error> {
        self.message(Decrypt, tweak, data.into())
    }

    /// Encrypts consecutive sectors of `size` bytes, from the one numbered `first`. The last may
    /// be short, but not shorter than 16 bytes.
    ///
    /// A sector's tweak is its number in 32 little-endian bytes. By Linux's source, that is
    /// dm-crypt's `aes-hctr2-plain64` for sectors of 512 bytes, or with `iv_large_sectors`.
    ///
    /// # Errors
    /// [`Error::SectorSize`] or [`Error::TooShort`]. The data is then untouched.
    #[inline]
    pub fn encrypt_sectors<'a>(
        &self,
        size: usize,
        first: u128,
        data: impl Into<InOut<'a>>,
    ) -> Result<(), Error> {
        self.sectors(Encrypt, size, first, data.into())
    }

    /// Decrypts consecutive sectors.
    ///
    /// # Errors
    /// As for [`encrypt_sectors`](Self::encrypt_sectors).
    #[inline]
    pub fn decrypt_sectors<'a>(
        &self,
        size: usize,
        first: u128,
        data: impl Into<InOut<'a>>,
    ) -> Result<(), Error> {
        self.sectors(Decrypt, size, first, data.into())
    }

    fn sectors(
        &self,
        direction: Direction,
        size: usize,
        mut number: u128,
        mut data: InOut<'_>,
    ) -> Result<(), Error> {
        check_sector_size(size)?;
        if matches!(data.len() % size, 1..16) {
            return Err(Error::TooShort);
        }
        let mut tweak = [0; SECTOR_TWEAK];
        while !data.is_empty() {
            tweak[..16].copy_from_slice(&number.to_le_bytes());
            self.message(direction, &tweak, data.take(size))?;
            number = number.wrapping_add(1);
        }
        Ok(())
    }

    fn message(
        &self,
        direction: Direction,
        tweak: &[u8],
        mut data: InOut<'_>,
    ) -> Result<(), Error> {
        let mut first = data.take(16);
        let m: &Block = first.input().try_into().map_err(|_| Error::TooShort)?;
        let (body, mut tail) = (data.take_blocks(), data);
        let (engine, keys, hash_key) = (self.aes.engine(), &self.aes.schedule, &self.hash_key);

        // Both hashes begin with the tweak, after a block that tells how to undo the padding.
        let lengths = 2 * 8 * tweak.len() as u128 + 2 + u128::from(!tail.is_empty());
        let mut sum = Secret([0; 16]);
        engine.polyval(hash_key, &mut sum, &lengths.to_le_bytes());
        engine.polyval(hash_key, &mut sum, tweak);

        let mut mm = sum.clone();
        engine.polyval(hash_key, &mut mm, body.input());
        if !tail.is_empty() {
            engine.polyval(hash_key, &mut mm, &*padded(tail.input()));
        }
        xor(&mut *mm, m);

        let mut uu = mm.clone();
        engine.ecb(keys, direction, (&mut *uu).into());
        let seed = &mut *mm;
        xor(seed, &*uu);
        xor(seed, &*self.l);

        let blocks = body.len() / 16;
        let job = XctrJob {
            seed,
            hash_key,
            sum: &mut sum,
        };
        engine.xctr(keys, job, body);
        if !tail.is_empty() {
            xor(seed, &(blocks as u128 + 1).to_le_bytes());
            engine.ecb(keys, Encrypt, seed.into());
            xor(tail.copy(), seed);
            engine.polyval(hash_key, &mut sum, &*padded(tail.output()));
        }
        xor(&mut *uu, &*sum);
        first.output().copy_from_slice(&*uu);
        Ok(())
    }
}

/// A partial block, then a byte of 1, then zeros.
fn padded(tail: &[u8]) -> Secret<16> {
    let mut block = Secret([0; 16]);
    block[..tail.len()].copy_from_slice(tail);
    block[tail.len()] = 1;
    block
}

opaque_debug!(Hctr2);
