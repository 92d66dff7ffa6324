//! Cobblestone-256: the keys of one file, and its chunks in any order.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha512;
use subtle::ConstantTimeEq;
use taes::mode::Gcm;
use taes::{Aes, Backend, InOut};
use zeroize::Zeroizing;

use super::context::Context;
use super::error::Error;
use super::layout::{self, Commitment, MAX_CHUNKS, PREAMBLE, Salt, TAG};
use super::master::{MasterKey, random};

const LABEL: &[u8] = b"c2sp.org/chunked-encryption@v1+AEAD_AES_256_GCM\0";

/// Seals or opens the chunks of one file, from any number of threads.
///
/// A batch is whole chunks, unless it is the `last`: that one has any length, even 0, and runs to
/// the end of the file. Sealing two different chunks under one number uses a GCM nonce twice,
/// so sealing stays within this module, and other crates go through `Sealer`.
pub struct Chunks {
    gcm: Box<Gcm>,
    /// A browser has the CPU's AES instructions, and WebAssembly has not. So there the chunks are left to the browser.
    #[cfg(all(feature = "internals", target_family = "wasm"))]
    key: MasterKey,
    base_nonce: [u8; 12],
    start: u64,
}

impl Chunks {
    /// The plaintext bytes in a full chunk.
    pub const PLAIN: usize = layout::PLAIN;
    /// The bytes of a full chunk in the file.
    pub const SEALED: usize = layout::SEALED;

    /// Starts a new file under `header`, with a salt that is `mark` and then random. Also returns
    /// the bytes that go before chunk 0.
    pub(super) fn create(
        key: &MasterKey,
        header: &[u8],
        context: Context<'_>,
        mark: &[u8],
        backend: Backend,
    ) -> Result<(Chunks, Vec<u8>), Error> {
        let mut salt: Salt = random()?;
        salt[..mark.len()].copy_from_slice(mark);
        Ok(Self::with_salt(key, header, context, &salt, backend))
    }

    /// The chunks of the file that has this salt, and the bytes before them.
    pub(super) fn with_salt(
        key: &MasterKey,
        header: &[u8],
        context: Context<'_>,
        salt: &Salt,
        backend: Backend,
    ) -> (Chunks, Vec<u8>) {
        let (chunks, commitment) = Self::derive(key, salt, header, context.bytes(), backend);
        (chunks, [header, salt, &commitment].concat())
    }

    /// The chunks of a file, if `key` is its master key and the bytes before them are sound.
    pub(super) fn resume(
        key: &MasterKey,
        header: &[u8],
        context: Context<'_>,
        preamble: &[u8; PREAMBLE],
        backend: Backend,
    ) -> Option<Chunks> {
        let (salt, stored) = preamble.split_first_chunk()?;
        let (chunks, commitment) = Self::derive(key, salt, header, context.bytes(), backend);
        bool::from(commitment.ct_eq(stored)).then_some(chunks)
    }

    /// HKDF-Expand, by hand: the `hkdf` crate refuses a 32-byte key for SHA-512.
    fn derive(
        key: &MasterKey,
        salt: &Salt,
        header: &[u8],
        context: &[u8],
        backend: Backend,
    ) -> (Self, Commitment) {
        let expand = |previous: &[u8], counter: u8, output: &mut [u8]| {
            let mut mac = Hmac::<Sha512>::new_from_slice(&key[..]).expect("HMAC takes any key");
            for piece in [previous, LABEL, salt, header, context, &[counter]] {
                mac.update(piece);
            }
            output.copy_from_slice(mac.finalize().as_bytes());
        };
        let mut material = Zeroizing::new([0; 128]);
        let (first, second) = material.split_at_mut(64);
        expand(&[], 1, first);
        expand(first, 2, second);

        let aes = Aes::with_backend(&material[..32], backend).expect("32 bytes are a key");
        let chunks = Chunks {
            gcm: Box::new(Gcm::new(aes)),
            #[cfg(all(feature = "internals", target_family = "wasm"))]
            key: Box::new(Zeroizing::new(std::array::from_fn(|i| material[i]))),
            base_nonce: std::array::from_fn(|i| material[32 + i]),
            start: (header.len() + PREAMBLE) as u64,
        };
        (chunks, std::array::from_fn(|i| material[44 + i]))
    }

    /// Where chunk 0 starts in the file.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The file's AES-256-GCM key, and the nonce of chunk 0.
    #[cfg(all(feature = "internals", target_family = "wasm"))]
    pub fn key_and_nonce(&self) -> (&[u8; 32], &[u8; 12]) {
        (&self.key, &self.base_nonce)
    }

    /// Where chunk `number` starts in the file.
    pub(super) fn offset(&self, number: u64) -> u64 {
        self.start + number * Self::SEALED as u64
    }

    /// The length of a batch of `plain` bytes once it is sealed.
    pub const fn sealed_len(plain: usize, last: bool) -> usize {
        plain + TAG * (plain / Self::PLAIN + last as usize)
    }

    /// Seals the batch that starts with chunk `first` into [`sealed_len`](Self::sealed_len) bytes
    /// of `out`, and returns that length.
    pub(super) fn seal(
        &self,
        first: u64,
        plain: &[u8],
        last: bool,
        out: &mut [u8],
    ) -> Result<usize, Error> {
        let mut written = 0;
        for (number, chunk) in (first..).zip(split(plain, Self::PLAIN, last)) {
            let (body, tag) = out[written..][..chunk.len() + TAG].split_at_mut(chunk.len());
            let data = InOut::new(chunk, body).expect("the lengths are equal");
            let sum = self.gcm.encrypt(&self.nonce(number)?, &[], data);
            tag.copy_from_slice(&sum.expect("a chunk is within GCM's limits"));
            written += chunk.len() + TAG;
        }
        Ok(written)
    }

    /// Opens the batch that starts with chunk `first` into `out`, for which `sealed.len()` bytes
    /// suffice, and returns the length of the plaintext.
    pub fn open(
        &self,
        first: u64,
        sealed: &[u8],
        last: bool,
        out: &mut [u8],
    ) -> Result<usize, Error> {
        let mut written = 0;
        for (number, chunk) in (first..).zip(split(sealed, Self::SEALED, last)) {
            let bad = || Self::why_bad(self.start, number, chunk.len());
            let (body, tag) = chunk.split_last_chunk::<TAG>().ok_or_else(bad)?;
            let data = InOut::new(body, &mut out[written..][..body.len()]);
            let data = data.expect("the lengths are equal");
            self.gcm
                .decrypt(&self.nonce(number)?, &[], data, tag)
                .map_err(|_| bad())?;
            written += body.len();
        }
        Ok(written)
    }

    /// The error for chunk `number`, of `length` bytes, that does not authenticate. Chunk 0 is at `start`.
    pub fn why_bad(start: u64, number: u64, length: usize) -> Error {
        if length < TAG {
            return Error::CutShort;
        }
        Error::Damaged {
            offset: start + number * Self::SEALED as u64,
            plaintext_offset: number * Self::PLAIN as u64,
            last: length < Self::SEALED,
        }
    }

    fn nonce(&self, number: u64) -> Result<[u8; 12], Error> {
        if number >= MAX_CHUNKS {
            return Err(Error::TooLong);
        }
        let number = u128::from(number).to_be_bytes();
        Ok(std::array::from_fn(|i| self.base_nonce[i] ^ number[4 + i]))
    }
}

/// The full chunks of a batch, and then the short one, perhaps empty, that alone marks the end.
fn split(batch: &[u8], size: usize, last: bool) -> impl Iterator<Item = &[u8]> {
    let full = batch.chunks_exact(size);
    let rest = full.remainder();
    assert!(
        last || rest.is_empty(),
        "only the last batch may end in a short chunk"
    );
    full.chain(last.then_some(rest))
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::layout::plaintext_size;
    use super::*;

    fn hex(bytes: &[u8]) -> String {
        bytes.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn example(backend: Backend) -> (Chunks, Vec<u8>) {
        let key = Box::new(Zeroizing::new(std::array::from_fn(|i| i as u8)));
        let salt = std::array::from_fn(|i| 0x20 + i as u8);
        let (chunks, commitment) = Chunks::derive(&key, &salt, b"de", b"mo", backend);
        (chunks, [&salt[..], &commitment].concat())
    }

    /// Python's `cryptography` 51.0.1 decrypts the files with these digests.
    #[test]
    fn worked_example_on_every_backend() {
        let digests = [
            (
                0,
                "272eb6a4399738a73c356e7dc14eac3617dcddb81952e77e197e4bbc8e2e6efd",
            ),
            (
                1,
                "6dd14e166a67b41d2ab34a124e9f0aa0ff8699a9925ea923aefe021a9c3ae72c",
            ),
            (
                16383,
                "8148247cd1694e7d0c54d63ad67bc13012561b4276fcf8ff128dc57f92254897",
            ),
            (
                16384,
                "10fd3499a2f9f6ad15d0e1f43702b0317f77a33486942c27e467fe59ef946e72",
            ),
            (
                16385,
                "5e1daf1e9eb43e36ace4908f3f9336b5288ab6947fc74acfeacdfa90a01bf1ad",
            ),
            (
                49152,
                "fa694234e26d345ba6311c4aa33864a655768ec59d4672182e3390417c5e40b8",
            ),
        ];
        for backend in Backend::available() {
            let (chunks, preamble) = example(backend);
            assert_eq!(hex(&chunks.base_nonce), "0ca64b793d74fa9105658171");
            for (length, digest) in digests {
                let message: Vec<u8> = (0..length).map(|i| (i % 251) as u8).collect();
                let mut sealed = vec![0; Chunks::sealed_len(length, true)];
                assert_eq!(
                    chunks.seal(0, &message, true, &mut sealed),
                    Ok(sealed.len())
                );
                assert_eq!(
                    hex(&Sha256::digest([&preamble[..], &sealed].concat())),
                    digest
                );
                let mut opened = vec![0; length];
                assert_eq!(chunks.open(0, &sealed, true, &mut opened), Ok(length));
                assert_eq!(opened, message);
            }
        }
    }

    #[test]
    fn a_size_without_room_for_the_last_tag_is_cut_short() {
        for full in 0..3 {
            let boundary = 64 + full * Chunks::SEALED as u64;
            for rest in 0..16 {
                assert_eq!(plaintext_size(boundary + rest, 64), Err(Error::CutShort));
            }
            assert_eq!(plaintext_size(boundary + 16, 64), Ok(full * 16384));
        }
    }

    #[test]
    fn chunk_numbers_fill_38_bits_and_stop() {
        let (chunks, _) = example(Backend::auto());
        assert_eq!(
            hex(&chunks.nonce(MAX_CHUNKS - 1).unwrap()),
            "0ca64b793d74faaefa9a7e8e"
        );
        let mut tag = [0; TAG];
        assert_eq!(
            chunks.seal(MAX_CHUNKS, &[], true, &mut tag),
            Err(Error::TooLong)
        );
        assert_eq!(
            chunks.open(MAX_CHUNKS, &tag, true, &mut []),
            Err(Error::TooLong)
        );
        let largest = MAX_CHUNKS * Chunks::SEALED as u64 - 1;
        assert_eq!(plaintext_size(largest, 0), Ok((1 << 52) - 1));
        assert_eq!(plaintext_size(largest + 17, 0), Err(Error::TooLong));
    }
}
