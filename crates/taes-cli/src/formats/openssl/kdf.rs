//! How `openssl enc` turns a password into a key and an IV.

use std::fmt;
use std::marker::PhantomData;

use pbkdf2::hmac::{Hmac, KeyInit, Mac, SimpleHmac};
use zeroize::{Zeroize, Zeroizing};

use super::digests::{Md5Sha1, Sha256_192};

/// Enough bytes for the longest key and an IV. A shorter key takes a prefix of the same bytes.
pub type Derived = Zeroizing<[u8; 48]>;

/// Defines `Digest` from a row for each: its variant, its HMAC and hash, and OpenSSL's names for it.
macro_rules! digests {
    ($($variant:ident: $mac:ident<$hash:ty>, $names:expr;)+) => {
        /// The digests of fixed length in OpenSSL's default provider.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Digest {
            $($variant,)+
        }

        impl Digest {
            pub const ALL: &[Digest] = &[$(Digest::$variant,)+];

            /// The usual one comes first.
            pub fn names(self) -> &'static [&'static str] {
                match self {
                    $(Digest::$variant => &$names,)+
                }
            }

            fn derivations(self) -> &'static dyn Derivations {
                match self {
                    $(Digest::$variant => &Using::<$hash, $mac<$hash>>(PhantomData),)+
                }
            }
        }
    };
}

digests! {
    Md5: Hmac<md5::Md5>, ["md5"];
    Sha1: Hmac<sha1::Sha1>, ["sha1", "sha-1"];
    Sha224: Hmac<sha2::Sha224>, ["sha224", "sha-224", "sha2-224"];
    Sha256: Hmac<sha2::Sha256>, ["sha256", "sha-256", "sha2-256"];
    Sha384: Hmac<sha2::Sha384>, ["sha384", "sha-384", "sha2-384"];
    Sha512: Hmac<sha2::Sha512>, ["sha512", "sha-512", "sha2-512"];
    Sha512_224: Hmac<sha2::Sha512_224>, ["sha512-224", "sha-512/224", "sha2-512/224"];
    Sha512_256: Hmac<sha2::Sha512_256>, ["sha512-256", "sha-512/256", "sha2-512/256"];
    Sha3_224: SimpleHmac<sha3::Sha3_224>, ["sha3-224"];
    Sha3_256: SimpleHmac<sha3::Sha3_256>, ["sha3-256"];
    Sha3_384: SimpleHmac<sha3::Sha3_384>, ["sha3-384"];
    Sha3_512: SimpleHmac<sha3::Sha3_512>, ["sha3-512"];
    Blake2b512: SimpleHmac<blake2::Blake2b512>, ["blake2b512", "blake2b-512"];
    Blake2s256: SimpleHmac<blake2::Blake2s256>, ["blake2s256", "blake2s-256"];
    Ripemd160: Hmac<ripemd::Ripemd160>, ["ripemd160", "rmd160", "ripemd-160"];
    Sm3: Hmac<sm3::Sm3>, ["sm3"];
    Keccak224: SimpleHmac<sha3::Keccak224>, ["keccak-224"];
    Keccak256: SimpleHmac<sha3::Keccak256>, ["keccak-256"];
    Keccak384: SimpleHmac<sha3::Keccak384>, ["keccak-384"];
    Keccak512: SimpleHmac<sha3::Keccak512>, ["keccak-512"];
    Sha256_192: SimpleHmac<Sha256_192>, ["sha256-192", "sha-256/192", "sha2-256/192"];
    Md5Sha1: SimpleHmac<Md5Sha1>, ["md5-sha1"];
}

/// A key derivation. The file does not record which was used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kdf {
    /// With this many iterations: OpenSSL's `-pbkdf2`.
    Pbkdf2(Digest, u32),
    /// One pass: OpenSSL's default, with SHA-256 since 1.1 and with MD5 before, as in CryptoJS.
    Legacy(Digest),
}

impl Kdf {
    /// The iterations of `-pbkdf2` without `-iter`.
    pub const DEFAULT_ITERATIONS: u32 = 10_000;
    pub const DEFAULT: Kdf = Kdf::Pbkdf2(Digest::Sha256, Kdf::DEFAULT_ITERATIONS);

    pub fn digest(self) -> Digest {
        let (Kdf::Pbkdf2(digest, _) | Kdf::Legacy(digest)) = self;
        digest
    }

    pub fn derive(self, password: &[u8], salt: &[u8]) -> Derived {
        let mut derived = Zeroizing::new([0; 48]);
        match self {
            Kdf::Pbkdf2(digest, count) => {
                digest
                    .derivations()
                    .pbkdf2(password, salt, count, &mut *derived)
            }
            Kdf::Legacy(digest) => digest
                .derivations()
                .chain_hashes(password, salt, &mut *derived),
        }
        derived
    }
}

/// What PBKDF2 derives at each of these rising `counts`, for the work of the last.
pub fn pbkdf2_at_each(
    digest: Digest,
    password: &[u8],
    salt: &[u8],
    counts: &[u32],
) -> Vec<Derived> {
    digest.derivations().pbkdf2_at_each(password, salt, counts)
}

trait Derivations {
    fn pbkdf2(&self, password: &[u8], salt: &[u8], count: u32, derived: &mut [u8]);
    fn pbkdf2_at_each(&self, password: &[u8], salt: &[u8], counts: &[u32]) -> Vec<Derived>;
    fn chain_hashes(&self, password: &[u8], salt: &[u8], derived: &mut [u8]);
}

/// The derivations with the hash `H`, whose HMAC is `M`.
struct Using<H, M>(PhantomData<(H, M)>);

impl<
    H: sha2::Digest,
    M: Mac + KeyInit + Clone + sha2::digest::Update + sha2::digest::FixedOutput + Sync,
> Derivations for Using<H, M>
{
    fn pbkdf2(&self, password: &[u8], salt: &[u8], count: u32, derived: &mut [u8]) {
        pbkdf2::pbkdf2::<M>(password, salt, count, derived).expect("HMAC takes any key");
    }

    /// Each block of PBKDF2 is a running sum, so a longer run passes through the results of all shorter ones.
    fn pbkdf2_at_each(&self, password: &[u8], salt: &[u8], counts: &[u32]) -> Vec<Derived> {
        let keyed = M::new_from_slice(password).expect("HMAC takes any key");
        let mac = |message: &[u8]| Mac::chain_update(keyed.clone(), message).finalize_fixed();
        let mut results = vec![Zeroizing::new([0; 48]); counts.len()];
        let size = <H as sha2::Digest>::output_size();
        for (number, start) in (1u32..).zip((0..48).step_by(size)) {
            let mut link = mac(&[salt, &number.to_be_bytes()].concat());
            let (mut sum, mut done) = (link.clone(), 1);
            for (&count, result) in counts.iter().zip(&mut results) {
                for _ in done..count {
                    link = mac(&link);
                    sum.iter_mut()
                        .zip(&link)
                        .for_each(|(sum, link)| *sum ^= link);
                }
                done = count;
                result[start..]
                    .iter_mut()
                    .zip(&sum)
                    .for_each(|(byte, sum)| *byte = *sum);
            }
            link.as_mut_slice().zeroize();
            sum.as_mut_slice().zeroize();
        }
        results
    }

    /// OpenSSL's `EVP_BytesToKey` with a count of one.
    fn chain_hashes(&self, password: &[u8], salt: &[u8], derived: &mut [u8]) {
        let mut previous: &[u8] = &[];
        for piece in derived.chunks_mut(<H as sha2::Digest>::output_size()) {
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
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.names()[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_run_gives_what_the_library_derives_at_each_count() {
        let counts = [1, 2, 7, 30];
        for &digest in Digest::ALL {
            let each = counts.map(|count| Kdf::Pbkdf2(digest, count).derive(b"password", b"NaCl"));
            assert_eq!(pbkdf2_at_each(digest, b"password", b"NaCl", &counts), each);
        }
    }
}
