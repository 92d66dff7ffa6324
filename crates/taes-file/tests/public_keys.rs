//! Weak public keys, weak stanzas and very long headers. Plugins and key formats need other programs, and are tested
//! from Python.

#![cfg(feature = "age")]

#[allow(dead_code)]
mod common;

use std::time::{Duration, Instant};

use age_core::primitives::{bech32_decode, bech32_encode};
use base64::prelude::*;
use common::*;
use taes_file::Kind;
use taes_file::sealed::{Error, Secret};

const X25519: &str = include_str!("sealed-v2/x25519.id");
const POST_QUANTUM: &str = include_str!("sealed-v2/pq.id");
const SSH: &str = include_str!("sealed-v2/ssh");

/// The u-coordinates of X25519's points of low order: 0, 1, the two of order 8, and p - 1, p and p + 1.
const LOW_ORDER: [&str; 7] = [
    "0000000000000000000000000000000000000000000000000000000000000000",
    "0100000000000000000000000000000000000000000000000000000000000000",
    "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
    "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
    "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
    "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
    "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
];
/// The y-coordinates of Ed25519's two pairs of order 8. Its other five are as in [`LOW_ORDER`].
const EDWARDS_ORDER_8: [&str; 2] = [
    "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
    "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
];

/// Each point with its highest bit clear and set.
fn encodings(points: &[&str]) -> Vec<Vec<u8>> {
    let bytes = |hex| base16ct::lower::decode(hex, &mut [0; 32]).unwrap().to_vec();
    let both = |point: Vec<u8>| [[&point[..31], &[point[31] | 0x80]].concat(), point];
    points.iter().map(bytes).flat_map(both).collect()
}

fn recipient_of(identity_file: &str) -> &str {
    identity_file
        .split_whitespace()
        .find(|word| word.starts_with("age1"))
        .unwrap()
}

/// The age recipient `model`, with its bytes changed.
fn changed(model: &str, change: impl FnOnce(&mut [u8])) -> String {
    let parts = bech32_decode(
        model,
        drop,
        |_| Ok(()),
        |prefix, bytes| Ok((prefix, Vec::from_iter(bytes))),
    );
    let (prefix, mut bytes) = parts.unwrap();
    change(&mut bytes);
    bech32_encode(prefix, &bytes)
}

fn fields(fields: &[&[u8]]) -> Vec<u8> {
    let field = |field: &&[u8]| [&(field.len() as u32).to_be_bytes(), *field].concat();
    fields.iter().flat_map(field).collect()
}

fn ssh(kind: &str, numbers: &[&[u8]]) -> String {
    let key = fields(&[&[kind.as_bytes()], numbers].concat());
    format!("{kind} {}", BASE64_STANDARD.encode(key))
}

#[track_caller]
fn assert_refused(recipient: &str, cause: &str) {
    let error = Secret::recipients(recipient).expect_err(recipient);
    assert!(error.to_string().contains(cause), "{recipient}: {error}");
    assert_eq!(error.kind(), Kind::Usage);
}

/// A file whose only slot is the age file `slot`.
fn file_with(slot: &[u8]) -> Vec<u8> {
    [&b"TAES\r\n\x02\x01"[..], &fields(&[slot]), &[0; 72]].concat()
}

fn age_file(stanzas: &str) -> Vec<u8> {
    let mac = "A".repeat(43);
    [
        format!("age-encryption.org/v1\n{stanzas}--- {mac}\n").as_bytes(),
        &[0; 64],
    ]
    .concat()
}

#[test]
fn every_point_of_low_order_is_refused() {
    for point in encodings(&LOW_ORDER) {
        assert_refused(
            &changed(recipient_of(X25519), |key| key.copy_from_slice(&point)),
            "weak",
        );
        assert_refused(
            &changed(recipient_of(POST_QUANTUM), |key| {
                key[1184..].copy_from_slice(&point)
            }),
            "weak",
        );
    }
    for point in encodings(&[&LOW_ORDER[..2], &EDWARDS_ORDER_8, &LOW_ORDER[4..]].concat()) {
        assert_refused(&ssh("ssh-ed25519", &[&point]), "weak");
    }
}

#[test]
fn a_bad_ml_kem_half_is_refused_and_not_taken_for_a_plugin_s_key() {
    let model = recipient_of(POST_QUANTUM);
    assert!(Secret::recipients(&changed(model, |_| ())).is_ok());
    assert_refused(
        &changed(model, |key| key[..3].fill(0xff)),
        "not a valid key",
    );
    assert_refused(&changed(model, |key| key[..1152].fill(0)), "weak");
}

#[test]
fn degenerate_rsa_keys_are_refused() {
    use crypto_bigint::{BoxedUint, ConcatenatingMul, Resize};

    // 2^n - 1 is prime for each n that is used here.
    let prime = |n: u32| {
        BoxedUint::one()
            .resize(n + 1)
            .shl(n)
            .wrapping_sub(BoxedUint::one())
    };
    let bytes = |number: BoxedUint| number.to_be_bytes_trimmed_vartime().to_vec();
    let product = |a, b| bytes(prime(a).concatenating_mul(&prime(b)));
    let rsa = |exponent: &[u8], modulus: &[u8]| ssh("ssh-rsa", &[exponent, modulus]);

    let plausible = product(2203, 2281);
    assert!(Secret::recipients(&rsa(&[1, 0, 1], &plausible)).is_ok());
    assert!(Secret::recipients(&rsa(&[3], &plausible)).is_ok());
    for exponent in [&[][..], &[0], &[0, 0], &[1], &[2], &[1, 0, 0]] {
        assert_refused(&rsa(exponent, &plausible), "weak");
    }
    let weak = [
        vec![0; 257],
        vec![2; 257],
        product(2203, 7),
        bytes(prime(2203)),
        product(1279, 1279),
    ];
    for modulus in weak {
        assert_refused(&rsa(&[1, 0, 1], &modulus), "weak");
    }
    for modulus in [vec![], vec![0], product(521, 607), product(4253, 4423)] {
        assert_refused(&rsa(&[1, 0, 1], &modulus), "2048 to 8192");
    }
}

#[test]
fn a_private_key_with_a_zero_for_a_number_is_damaged() {
    let private = [&[0; 8], &fields(&[b"ssh-rsa", &[0], &[0]])[..]].concat();
    let start = [
        &b"openssh-key-v1\0"[..],
        &fields(&[b"none", b"none", b""]),
        &[0, 0, 0, 1],
    ]
    .concat();
    let key = BASE64_STANDARD.encode([start, fields(&[&fields(&[b"ssh-rsa"]), &private])].concat());
    let text =
        format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{key}\n-----END OPENSSH PRIVATE KEY-----\n");
    assert!(
        Secret::identities(text.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
}

#[test]
fn an_ephemeral_share_of_low_order_is_damage() {
    let body = "A".repeat(43);
    for point in encodings(&LOW_ORDER) {
        let hybrid = BASE64_STANDARD_NO_PAD.encode([&[0; 1088], &point[..]].concat());
        let share = BASE64_STANDARD_NO_PAD.encode(point);
        for (identity, stanza) in [
            (X25519, format!("X25519 {share}")),
            (SSH, format!("ssh-ed25519 AAAAAA {share}")),
            (POST_QUANTUM, format!("mlkem768x25519 {hybrid}")),
        ] {
            let secret = Secret::identities(identity.as_bytes()).unwrap();
            let file = file_with(&age_file(&format!("-> {stanza}\n{body}\n")));
            assert_eq!(open(&secret, &file), Err(Error::DamagedHeader), "{stanza}");
        }
    }
}

/// Parsed anew after each line, as the `age` crate would, each of these headers takes minutes.
#[test]
fn a_full_header_is_read_in_time_proportional_to_it() {
    let secret = Secret::identities(X25519.as_bytes()).unwrap();
    let many_stanzas = age_file(&"-> a\n\n".repeat(170_000));
    let long_stanza = age_file(&format!(
        "-> a\n{}\n",
        format!("{}\n", "A".repeat(64)).repeat(16_000)
    ));
    let endless = &many_stanzas[..many_stanzas.len() - 200];
    let start = Instant::now();
    assert_eq!(
        open(&secret, &file_with(&many_stanzas)),
        Err(Error::WrongIdentity)
    );
    assert_eq!(
        open(&secret, &file_with(&long_stanza)),
        Err(Error::WrongIdentity)
    );
    assert_eq!(
        open(&secret, &file_with(endless)),
        Err(Error::DamagedHeader)
    );
    assert!(Secret::identities(&many_stanzas).is_err());
    assert!(start.elapsed() < Duration::from_secs(20));
}

#[test]
fn the_last_of_many_recipients_opens_the_file() {
    let other = |number: u16| {
        changed(recipient_of(X25519), |key| {
            key[..2].copy_from_slice(&number.to_le_bytes())
        })
    };
    let others = Vec::from_iter((0..1000).map(other)).join("\n");
    let all = Secret::recipients(&format!("{others}\n{}", recipient_of(X25519))).unwrap();
    let secret = Secret::identities(X25519.as_bytes()).unwrap();
    assert_eq!(open(&secret, &seal(&all, b"x")), Ok(b"x".to_vec()));
}
