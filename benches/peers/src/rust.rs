//! The contenders that are called from Rust. The peers work only in place.

use std::hint::black_box;

use aws_lc_rs::aead::{self, Aad, LessSafeKey, Nonce};
use aws_lc_rs::cipher::{self, DecryptingKey, EncryptingKey, UnboundCipherKey};
use aws_lc_rs::cipher::{DecryptionContext, EncryptionContext};
use graviola::aead::AesGcm;
use taes::Direction::{Decrypt, Encrypt};
use taes::mode::{Cbc, Ctr, Gcm, Mode as _};
use taes::{Aes, Backend, Error};

use crate::contender::{Contender, OURS, Side};
use crate::job::{Job, Mode};

const AWS: &str = "aws-lc-rs";
const GRAVIOLA: &str = "graviola";

/// A contender whose `call` does the job once, and is given its own index in the batch.
fn each(name: &'static str, mut call: impl FnMut(&mut Job, usize) -> bool + 'static) -> Contender {
    Contender::new(name, Side::Rust, move |job, calls| {
        (0..calls).fold(true, |good, i| good & call(black_box(job), i))
    })
}

/// As [`each`], for a `call` on the IV, the associated data, the text and the tag.
fn gcm(
    name: &'static str,
    job: &Job,
    call: impl Fn(&[u8; 12], &[u8], &mut [u8], &mut [u8; 16]) -> bool + 'static,
) -> Contender {
    let (iv, aad, mut tags) = (*job.iv.first_chunk().unwrap(), job.aad().to_vec(), job.tags);
    each(name, move |job, i| {
        let good = call(black_box(&iv), &aad, job.output(), &mut tags[i & 1]);
        job.tags[0] = tags[0];
        good
    })
}

/// As [`each`], for the making and dropping of a key.
fn setup<K>(name: &'static str, make: impl Fn(&[u8]) -> K + 'static) -> Contender {
    each(name, move |job, _| {
        black_box(&make(job.key(0)));
        true
    })
}

/// Ours, which replaces the key of a value that exists. The peers have no such call.
fn rekeying<K: 'static>(mut key: K, set: fn(&mut K, &[u8]) -> Result<(), Error>) -> Contender {
    each(OURS, move |job, _| set(&mut key, job.key(0)).is_ok())
}

fn aws_gcm(key: &[u8]) -> LessSafeKey {
    let algorithm = [&aead::AES_128_GCM, &aead::AES_256_GCM][key.len() / 32];
    LessSafeKey::new(aead::UnboundKey::new(algorithm, key).unwrap())
}

fn aws_key(key: &[u8]) -> UnboundCipherKey {
    UnboundCipherKey::new([&cipher::AES_128, &cipher::AES_256][key.len() / 32], key).unwrap()
}

pub fn contenders(job: &Job, backend: Backend) -> Vec<Contender> {
    // These peers cannot be limited to narrower registers than the CPU has.
    if backend != Backend::auto() || !job.in_place() {
        return Vec::new();
    }
    let key = job.key(0);
    let aes = Aes::new(key).unwrap();
    match job.mode {
        Mode::Gcm if job.decrypt => opening(job, Gcm::new(aes), aws_gcm(key), AesGcm::new(key)),
        Mode::Gcm => sealing(job, Gcm::new(aes), aws_gcm(key), AesGcm::new(key)),
        Mode::Ctr => vec![
            each(OURS, move |job, _| {
                Ctr::new(&aes, &job.iv).encrypt(job.output()).is_ok()
            }),
            aws_encrypting(EncryptingKey::ctr(aws_key(key)).unwrap()),
        ],
        Mode::Cbc => vec![
            each(OURS, move |job, _| {
                let direction = if job.decrypt { Decrypt } else { Encrypt };
                let mut cbc = Cbc::new(&aes, &job.iv);
                cbc.apply(direction, job.output().into()).is_ok()
            }),
            match job.decrypt {
                true => aws_decrypting(DecryptingKey::cbc(aws_key(key)).unwrap()),
                false => aws_encrypting(EncryptingKey::cbc(aws_key(key)).unwrap()),
            },
        ],
        Mode::Key => vec![
            rekeying(aes, Aes::set_key),
            setup(AWS, |key| EncryptingKey::ctr(aws_key(key))),
        ],
        Mode::GcmKey => vec![
            rekeying(Gcm::new(aes), Gcm::set_key),
            setup(AWS, aws_gcm),
            setup(GRAVIOLA, AesGcm::new),
        ],
        _ => Vec::new(),
    }
}

fn sealing(job: &Job, ours: Gcm, aws: LessSafeKey, graviola: AesGcm) -> Vec<Contender> {
    vec![
        gcm(OURS, job, move |iv, aad, text, tag| {
            ours.encrypt(iv, aad, text).map(|new| *tag = new).is_ok()
        }),
        gcm(AWS, job, move |iv, aad, text, tag| {
            let new = aws.seal_in_place_separate_tag(Nonce::from(iv), Aad::from(aad), text);
            new.map(|new| tag.copy_from_slice(new.as_ref())).is_ok()
        }),
        gcm(GRAVIOLA, job, move |iv, aad, text, tag| {
            graviola.encrypt(iv, aad, text, tag);
            true
        }),
    ]
}

fn opening(job: &Job, ours: Gcm, aws: LessSafeKey, graviola: AesGcm) -> Vec<Contender> {
    vec![
        gcm(OURS, job, move |iv, aad, text, tag| {
            ours.decrypt(iv, aad, text, tag).is_ok()
        }),
        gcm(AWS, job, move |iv, aad, text, tag| {
            let opened = aws.open_in_place_separate_tag(Nonce::from(iv), Aad::from(aad), tag, text);
            opened.is_ok()
        }),
        gcm(GRAVIOLA, job, move |iv, aad, text, tag| {
            graviola.decrypt(iv, aad, text, tag).is_ok()
        }),
    ]
}

fn aws_encrypting(key: EncryptingKey) -> Contender {
    each(AWS, move |job, _| {
        let iv = EncryptionContext::Iv128(job.iv.into());
        key.less_safe_encrypt(job.output(), iv).is_ok()
    })
}

fn aws_decrypting(key: DecryptingKey) -> Contender {
    each(AWS, move |job, _| {
        let iv = DecryptionContext::Iv128(job.iv.into());
        key.decrypt(job.output(), iv).is_ok()
    })
}
