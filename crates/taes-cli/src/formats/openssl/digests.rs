//! Two of OpenSSL's digests that are made of others.

use sha2::digest::common::BlockSizeUser;
use sha2::digest::consts::{U24, U36, U64};
use sha2::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};
use zeroize::Zeroize;

/// The first 192 bits of SHA-256.
#[derive(Clone, Default)]
pub struct Sha256_192(sha2::Sha256);

impl HashMarker for Sha256_192 {}

impl BlockSizeUser for Sha256_192 {
    type BlockSize = U64;
}

impl OutputSizeUser for Sha256_192 {
    type OutputSize = U24;
}

impl Update for Sha256_192 {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }
}

impl FixedOutput for Sha256_192 {
    fn finalize_into(self, out: &mut Output<Self>) {
        finish_into(self.0, out);
    }
}

/// MD5 followed by SHA-1, as TLS 1.0 had it.
#[derive(Clone, Default)]
pub struct Md5Sha1(md5::Md5, sha1::Sha1);

impl HashMarker for Md5Sha1 {}

impl BlockSizeUser for Md5Sha1 {
    type BlockSize = U64;
}

impl OutputSizeUser for Md5Sha1 {
    type OutputSize = U36;
}

impl Update for Md5Sha1 {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
        self.1.update(data);
    }
}

impl FixedOutput for Md5Sha1 {
    fn finalize_into(self, out: &mut Output<Self>) {
        let (md5, sha1) = out.split_at_mut(16);
        finish_into(self.0, md5);
        finish_into(self.1, sha1);
    }
}

/// Writes as much of the digest as `out` holds.
fn finish_into(hash: impl FixedOutput, out: &mut [u8]) {
    let mut digest = hash.finalize_fixed();
    out.copy_from_slice(&digest[..out.len()]);
    digest.as_mut_slice().zeroize();
}
