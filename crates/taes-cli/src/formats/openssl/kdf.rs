//! How `openssl enc` turns a password into a key and an IV.

use std::fmt;

use clap::ValueEnum;
use pbkdf2::hmac::{Hmac, KeyInit, Mac, SimpleHmac};
use zeroize::{Zeroize, Zeroizing};

use super::digests::{Md5Sha1, Sha256_192};

/// Enough bytes for the longest key and an IV. A shorter key takes a prefix of the same bytes.
pub type Derived = Zeroizing<[u8; 48]>;

/// The digests of fixed length in OpenSSL's default provider.
#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
pub enum Digest {
    Md5,
    #[value(alias = "sha-1")]
    Sha1,
    #[value(aliases = ["sha-224", "sha2-224"])]
    Sha224,
    #[value(aliases = ["sha-256", "sha2-256"])]
    Sha256,
    #[value(aliases = ["sha-384", "sha2-384"])]
    Sha384,
    #[value(aliases = ["sha-512", "sha2-512"])]
    Sha512,
    #[value(aliases = ["sha-512/224", "sha2-512/224"])]
    Sha512_224,
    #[value(aliases = ["sha-512/256", "sha2-512/256"])]
    Sha512_256,
    Sha3_224,
    Sha3_256,
    Sha3_384,
    Sha3_512,
    #[value(alias = "blake2b-512")]
    Blake2b512,
    #[value(alias = "blake2s-256")]
    Blake2s256,
    #[value(aliases = ["rmd160", "ripemd-160"])]
    Ripemd160,
    Sm3,
    #[value(name = "keccak-224")]
    Keccak224,
    #[value(name = "keccak-256")]
    Keccak256,
    #[value(name = "keccak-384")]
    Keccak384,
    #[value(name = "keccak-512")]
    Keccak512,
    #[value(aliases = ["sha-256/192", "sha2-256/192"])]
    Sha256_192,
    Md5Sha1,
}

/// Calls a function that is generic over a hash and its HMAC.
macro_rules! with_digest {
    ($digest:expr, $function:ident $arguments:tt) => {
        with_digest!($digest, $function $arguments,
            Md5: Hmac<md5::Md5>, Sha1: Hmac<sha1::Sha1>,
            Sha224: Hmac<sha2::Sha224>, Sha256: Hmac<sha2::Sha256>,
            Sha384: Hmac<sha2::Sha384>, Sha512: Hmac<sha2::Sha512>,
            Sha512_224: Hmac<sha2::Sha512_224>, Sha512_256: Hmac<sha2::Sha512_256>,
            Sha3_224: SimpleHmac<sha3::Sha3_224>, Sha3_256: SimpleHmac<sha3::Sha3_256>,
            Sha3_384: SimpleHmac<sha3::Sha3_384>, Sha3_512: SimpleHmac<sha3::Sha3_512>,
            Blake2b512: SimpleHmac<blake2::Blake2b512>, Blake2s256: SimpleHmac<blake2::Blake2s256>,
            Ripemd160: Hmac<ripemd::Ripemd160>, Sm3: Hmac<sm3::Sm3>,
            Keccak224: SimpleHmac<sha3::Keccak224>, Keccak256: SimpleHmac<sha3::Keccak256>,
            Keccak384: SimpleHmac<sha3::Keccak384>, Keccak512: SimpleHmac<sha3::Keccak512>,
            Sha256_192: SimpleHmac<Sha256_192>, Md5Sha1: SimpleHmac<Md5Sha1>)
    };
    ($digest:expr, $function:ident $arguments:tt, $($name:ident: $mac:ident<$hash:ty>),+) => {
        match $digest {
            $(Digest::$name => Algorithms::<$hash, $mac<$hash>>::$function $arguments,)+
        }
    };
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
                with_digest!(digest, pbkdf2(password, salt, count, &mut *derived))
            }
            Kdf::Legacy(digest) => {
                with_digest!(digest, chain_hashes(password, salt, &mut *derived))
            }
        }
        derived
    }

    /// The options that select it, for someone who has passed those of `given`.
    pub fn options_instead_of(self, given: Kdf) -> String {
        let (digest, had) = (self.digest(), given.digest());
        let mut options = match self {
            Kdf::Legacy(_) => String::from("--kdf legacy"),
            Kdf::Pbkdf2(..) => String::from("--kdf pbkdf2"),
        };
        if digest != Digest::Sha256 || had != digest {
            options += &format!(" --md {digest}");
        }
        let count_of = |kdf| match kdf {
            Kdf::Pbkdf2(_, count) if count != Kdf::DEFAULT_ITERATIONS => Some(count),
            _ => None,
        };
        match (count_of(self), count_of(given)) {
            (Some(count), _) => options += &format!(" --iter {count}"),
            (None, Some(_)) => options += " and no --iter",
            (None, None) => {}
        }
        options
    }
}

/// What PBKDF2 derives at each of these rising `counts`, for the work of the last.
pub fn pbkdf2_at_each(
    digest: Digest,
    password: &[u8],
    salt: &[u8],
    counts: &[u32],
) -> Vec<Derived> {
    with_digest!(digest, pbkdf2_at_each(password, salt, counts))
}

struct Algorithms<H, M>(H, M);

impl<
    H: sha2::Digest,
    M: Mac + KeyInit + Clone + sha2::digest::Update + sha2::digest::FixedOutput + Sync,
> Algorithms<H, M>
{
    fn pbkdf2(password: &[u8], salt: &[u8], count: u32, derived: &mut [u8]) {
        pbkdf2::pbkdf2::<M>(password, salt, count, derived).expect("HMAC takes any key");
    }

    /// Each block of PBKDF2 is a running sum, so a longer run passes through the results of all shorter ones.
    fn pbkdf2_at_each(password: &[u8], salt: &[u8], counts: &[u32]) -> Vec<Derived> {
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
    fn chain_hashes(password: &[u8], salt: &[u8], derived: &mut [u8]) {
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
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_run_gives_what_the_library_derives_at_each_count() {
        let counts = [1, 2, 7, 30];
        for &digest in Digest::value_variants() {
            let each = counts.map(|count| Kdf::Pbkdf2(digest, count).derive(b"password", b"NaCl"));
            assert_eq!(pbkdf2_at_each(digest, b"password", b"NaCl", &counts), each);
        }
    }
}
