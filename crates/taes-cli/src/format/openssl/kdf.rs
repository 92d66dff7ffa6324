//! How `openssl enc` turns a password into a key and an IV.

use std::fmt;

use md5::Md5;
use sha2::{Digest, Sha256};
use zeroize::{Zeroize, Zeroizing};

/// A key derivation. The file does not record which was used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kdf {
    /// PBKDF2-HMAC-SHA-256 with this many iterations: OpenSSL's `-pbkdf2`.
    Pbkdf2(u32),
    /// One pass of SHA-256: OpenSSL's default since 1.1.
    Sha256,
    /// One pass of MD5: OpenSSL 1.0 and CryptoJS.
    Md5,
}

impl Kdf {
    /// The iterations of `-pbkdf2` without `-iter`.
    pub const DEFAULT_ITERATIONS: u32 = 10_000;

    pub(super) const USUAL: [Kdf; 3] =
        [Kdf::Pbkdf2(Kdf::DEFAULT_ITERATIONS), Kdf::Sha256, Kdf::Md5];

    /// Enough bytes for the longest key and an IV. A shorter key takes a prefix of the same bytes.
    pub(super) fn derive(self, password: &[u8], salt: &[u8]) -> Zeroizing<[u8; 48]> {
        let mut derived = Zeroizing::new([0; 48]);
        match self {
            Kdf::Pbkdf2(iterations) => {
                pbkdf2::pbkdf2_hmac::<Sha256>(password, salt, iterations, &mut *derived)
            }
            Kdf::Sha256 => chain_hashes::<Sha256>(password, salt, &mut *derived),
            Kdf::Md5 => chain_hashes::<Md5>(password, salt, &mut *derived),
        }
        derived
    }
}

/// OpenSSL's `EVP_BytesToKey` with a count of one.
fn chain_hashes<H: Digest>(password: &[u8], salt: &[u8], derived: &mut [u8]) {
    let mut previous: &[u8] = &[];
    for piece in derived.chunks_mut(<H as Digest>::output_size()) {
        let mut digest = H::new()
            .chain_update(previous)
            .chain_update(password)
            .chain_update(salt)
            .finalize();
        piece.copy_from_slice(&digest[..piece.len()]);
        digest.as_mut_slice().zeroize();
        previous = piece;
    }
}

/// The options that select it.
impl fmt::Display for Kdf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Kdf::Pbkdf2(Kdf::DEFAULT_ITERATIONS) => f.write_str("--kdf pbkdf2"),
            Kdf::Pbkdf2(iterations) => write!(f, "--kdf pbkdf2 --iter {iterations}"),
            Kdf::Sha256 => f.write_str("--kdf sha256"),
            Kdf::Md5 => f.write_str("--kdf md5"),
        }
    }
}
