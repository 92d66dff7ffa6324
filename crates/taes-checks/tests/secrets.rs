//! Secrets are gone after drop, and never printed.
//!
//! The tests know no layout. They build the same state from different secrets, and whatever then
//! differs depends on one.
//!
//! This does not cover copies that moves and register spills leave on the stack, nor swap or core dumps.

#![allow(unsafe_code)]

use std::fmt::Debug;
use std::mem::MaybeUninit;

use taes::mode::{
    Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, GcmEncryptor, GcmVerifier, Hctr2, Mode, Ofb, Stream, Taes,
    Xts,
};
use taes::traits::rand_core::Rng;
use taes::traits::{Aes256, Aes256Gcm, AesRng};
use taes::{Aes, Backend, Block, CtrDrbg, Direction};

const IV: &Block = b"a public value..";

/// The bytes that hold `value`, before it is dropped and after.
fn memory<T>(value: T) -> [Vec<u8>; 2] {
    let mut slot = MaybeUninit::new(value);
    let start = slot.as_mut_ptr();
    // SAFETY: the bytes are within `slot`. Padding has no defined value, but a volatile read of
    // memory whose address has escaped gives what is really there, and that is the question.
    let read = |at| unsafe {
        std::hint::black_box(start)
            .cast::<u8>()
            .add(at)
            .read_volatile()
    };
    let before = (0..size_of::<T>()).map(read).collect();
    // SAFETY: the value is live, and `slot` does not drop it again.
    unsafe { start.drop_in_place() };
    [before, (0..size_of::<T>()).map(read).collect()]
}

/// Whether 16 bytes in a row differ between the images. Padding, which holds whatever was on the
/// stack, is always shorter.
fn holds_a_secret([a, b, c]: [&Vec<u8>; 3]) -> bool {
    let differs: Vec<_> = (0..a.len()).map(|i| a[i] != b[i] || a[i] != c[i]).collect();
    differs.windows(16).any(|run| !run.contains(&false))
}

/// `build` makes a value from a key and some plaintext.
#[track_caller]
fn assert_keeps_secrets<T: Debug>(build: impl Fn(Aes, &mut [u8]) -> T) {
    let name = std::any::type_name::<T>();
    for backend in Backend::available() {
        let values = [1, 2, 3].map(|seed| {
            let mut secret = [0; 32 + 64];
            CtrDrbg::from_seed(&[seed]).fill(&mut secret);
            let (key, plain) = secret.split_at_mut(32);
            build(Aes::with_backend(key, backend).unwrap(), plain)
        });
        let [a, b, c] = values.each_ref().map(|value| format!("{value:#?}"));
        assert!(a == b && a == c, "{name} prints a secret: {a}");

        let images = values.map(memory);
        let [live, dropped] =
            [0, 1].map(|when| holds_a_secret(images.each_ref().map(|i| &i[when])));
        assert!(live, "the test sees no secret in a live {name}");
        assert!(!dropped, "a dropped {name} holds a secret, on {backend:?}");
    }
}

fn used<M: Mode>(mut mode: M, plain: &mut [u8]) -> M {
    mode.encrypt(plain).unwrap();
    mode
}

#[test]
fn round_keys_are_zero_after_drop() {
    for backend in Backend::available() {
        for key_len in [16, 24, 32] {
            let aes = Aes::with_backend(&[0x2b; 32][..key_len], backend).unwrap();
            let keys = aes.round_keys().as_flattened();
            let start = keys.as_ptr().addr() - (&raw const aes).addr();
            let (place, keys) = (start..start + keys.len(), keys.to_vec());
            let [before, after] = memory(aes);
            assert_eq!(before[place.clone()], keys);
            assert_eq!(after[place], vec![0; keys.len()], "{backend:?}");
        }
    }
}

#[test]
fn keys() {
    assert_keeps_secrets(|aes, _| aes);
    assert_keeps_secrets(|aes, _| aes.tweaked(IV));
    assert_keeps_secrets(|aes, _| Hctr2::new(aes));
    assert_keeps_secrets(|aes, _| Aes256::try_from(aes).unwrap());
    assert_keeps_secrets(|aes, _| Aes256Gcm::from(Aes256::try_from(aes).unwrap()));
}

#[test]
fn modes_in_the_middle_of_a_message() {
    assert_keeps_secrets(|aes, plain| used(Taes::new(aes, IV), plain));
    assert_keeps_secrets(|aes, plain| used(Taes::fixed(aes, IV), plain));
    assert_keeps_secrets(|aes, plain| used(Ecb::new(aes), plain));
    // The state of these two is public ciphertext, which the test could not tell from a secret.
    assert_keeps_secrets(|aes, _| Cbc::new(aes, IV));
    assert_keeps_secrets(|aes, _| Cfb8::new(aes, IV));
    assert_keeps_secrets(|aes, plain| used(Cfb::new(aes, IV), &mut plain[..21]));
    assert_keeps_secrets(|aes, plain| used(Ofb::new(aes, IV), &mut plain[..21]));
    assert_keeps_secrets(|aes, plain| used(Ctr::new(aes, IV), &mut plain[..21]));
    assert_keeps_secrets(|aes, plain| {
        let tweak_key = Aes::with_backend(&plain[..32], aes.backend()).unwrap();
        used(Xts::new(aes, tweak_key, 512).unwrap(), plain)
    });
}

#[test]
fn a_stream_that_holds_plaintext_back() {
    assert_keeps_secrets(|aes, plain| {
        let mut stream = Stream::new(Taes::new(aes, IV), Direction::Encrypt);
        assert_eq!(stream.update(&plain[..31], &mut [0; 32]), Ok(0));
        stream
    });
}

#[test]
fn authenticators() {
    assert_keeps_secrets(|aes, plain| {
        let mut cmac = Cmac::new(aes);
        cmac.update(plain);
        cmac
    });
    assert_keeps_secrets(|aes, _| Gcm::new(aes));
    assert_keeps_secrets(|aes, plain| {
        let mut encryptor = GcmEncryptor::new(Gcm::new(aes), IV, &[]).unwrap();
        encryptor.update(&mut plain[..21]).unwrap();
        encryptor
    });
    assert_keeps_secrets(|aes, _| GcmVerifier::new(Gcm::new(aes), IV, b"header").unwrap());
    assert_keeps_secrets(|aes, plain| {
        let gcm = Gcm::new(aes);
        let tag = gcm.encrypt(IV, &[], &mut *plain).unwrap();
        let mut verifier = GcmVerifier::new(gcm, IV, &[]).unwrap();
        verifier.update(plain).unwrap();
        let mut decryptor = verifier.verify(&tag).unwrap();
        decryptor.update(&mut plain[..21]).unwrap();
        decryptor
    });
}

#[test]
fn generators() {
    assert_keeps_secrets(|_, seed| CtrDrbg::from_seed(seed));
    assert_keeps_secrets(|_, seed| {
        let mut rng = AesRng::from(CtrDrbg::from_seed(seed));
        rng.next_u32();
        rng
    });
}

#[test]
fn errors_say_nothing_of_the_secrets_that_caused_them() {
    let messages = |secret: u8| {
        let aes = Aes::new(&[secret; 16]).unwrap();
        let mut equal_keys = Xts::new(&aes, &aes, 512).unwrap();
        let errors = [
            Aes::new(&[secret; 17]).map(drop),
            Taes::new(&aes, IV).encrypt(&mut [secret; 5]),
            Cbc::new(&aes, IV).encrypt(&mut [secret; 17]),
            Hctr2::new(aes.clone()).encrypt(&[secret], &mut [secret; 5]),
            equal_keys.encrypt(&mut [secret; 16]),
            taes::mode::unpad(&[secret; 16]).map(drop),
            Cmac::new(&aes).verify(&[secret; 16]),
            Gcm::new(aes.clone()).decrypt(IV, &[], &mut [secret; 5], &[secret; 16]),
            CtrDrbg::from_seed(&[secret]).reseed(&[secret; 5], &[]),
        ];
        errors.map(|result| format!("{0} {0:?}", result.unwrap_err()))
    };
    assert_eq!(messages(0x41), messages(0x7a));
}
