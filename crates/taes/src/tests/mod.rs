//! Every backend against the reference implementation. These tests live inside the crate so that
//! they also reach `quad`, which runs the four-lane kernels on any CPU with AES-NI.

mod authenticated;
mod ccm_and_ocb;
mod hctr2;
mod many;
mod modes;
mod refusals;
mod segments;

use std::vec::Vec;

use fastrand::Rng;
use taes_reference::Cipher;

use crate::{Aes, Backend};

/// Two of the widest batches, and then some.
const PAST_TWO_BATCHES: usize = 2 * 512 + 80;

fn backends() -> impl Iterator<Item = Backend> {
    Backend::available()
        .chain(Backend::stand_ins())
        .chain([Backend::pair()])
}

fn bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| rng.u8(..)).collect()
}

/// Cuts `0..len` into pieces, most of them short, some empty.
fn pieces(rng: &mut Rng, len: usize) -> Vec<core::ops::Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < len {
        let most = [3, 20, 70, len + 1][rng.usize(..4)];
        let end = len.min(start + rng.usize(..most));
        pieces.push(start..end);
        start = end;
    }
    pieces
}

/// A random key, for the reference and for each backend. One in four has a fixed tweak.
struct Key {
    reference: Cipher,
    each: Vec<Aes>,
}

impl Key {
    fn random(rng: &mut Rng, len: usize) -> Self {
        let key = bytes(rng, len);
        let mut reference = Cipher::new(&key).unwrap();
        let mut each: Vec<_> = backends()
            .map(|b| Aes::with_backend(&key, b).unwrap())
            .collect();
        if rng.u8(..4) == 0 {
            let tweak = rng.u128(..).to_le_bytes();
            reference = reference.tweaked(&tweak);
            each = each.iter().map(|aes| aes.tweaked(&tweak)).collect();
        }
        Self { reference, each }
    }

    fn any_size(rng: &mut Rng) -> Self {
        let len = 8 * rng.usize(2..=4);
        Self::random(rng, len)
    }
}

#[test]
fn round_keys_match_the_reference() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let key = Key::any_size(rng);
        for aes in &key.each {
            assert_eq!(aes.round_keys(), key.reference.round_keys(), "{aes:?}");
            assert_eq!(aes.bits() / 32 + 7, aes.round_keys().len());
        }
    }
}

#[test]
fn the_automatic_choice_is_constant_time_and_listed_first() {
    assert!(Backend::auto().is_constant_time());
    assert_eq!(Backend::available().next(), Some(Backend::auto()));
    assert_eq!(Backend::by_name("auto"), Ok(Backend::auto()));
    for backend in Backend::available() {
        assert_eq!(Backend::by_name(backend.name()), Ok(backend));
    }
}

/// A bug in a kernel must fail the tests, and not merely take its backend out of them.
#[test]
fn no_backend_fails_its_self_check() {
    assert_eq!(Backend::faulty().next(), None);
    // A run under an emulator says which backend it is for.
    if let Ok(expected) = std::env::var("TAES_EXPECT_BACKEND") {
        assert_eq!(Backend::auto().name(), expected);
    }
}
