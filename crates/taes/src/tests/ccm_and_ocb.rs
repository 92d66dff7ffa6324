//! CCM and OCB on every backend, against their standards as they read, and those against known answers.

use std::vec::Vec;

use fastrand::Rng;
use taes_reference::Cipher;

use super::{Key, PAST_TWO_BATCHES, bytes, pieces};
use crate::Direction::{Decrypt, Encrypt};
use crate::mode::internals::{CcmOnePass, Ocb, OcbOnePass};
use crate::{Aes, Error, InOut};

fn e(cipher: &Cipher, block: u128) -> u128 {
    u128::from_be_bytes(cipher.encrypt(block.to_be_bytes()))
}

/// Up to 16 bytes, with zeros after them.
fn number(bytes: &[u8]) -> u128 {
    let mut block = [0; 16];
    block[..bytes.len()].copy_from_slice(bytes);
    u128::from_be_bytes(block)
}

fn ccm(cipher: &Cipher, nonce: &[u8], tag_len: usize, aad: &[u8], plain: &[u8]) -> Vec<u8> {
    let counter = number(&[&[14 - nonce.len() as u8], nonce].concat());
    let flags = 64 * aad.len().min(1) + 8 * ((tag_len - 2) / 2);
    let header = match aad.len() {
        0 => Vec::new(),
        len @ ..0xff00 => [&(len as u16).to_be_bytes(), aad].concat(),
        len => [&[0xff, 0xfe][..], &(len as u32).to_be_bytes(), aad].concat(),
    };
    let first = counter + ((flags as u128) << 120) + plain.len() as u128;
    let blocks = header.chunks(16).chain(plain.chunks(16));
    let mac = blocks.fold(e(cipher, first), |mac, it| e(cipher, mac ^ number(it)));
    let mut sealed = Vec::new();
    for (i, block) in (1..).zip(plain.chunks(16)) {
        sealed.extend(&(number(block) ^ e(cipher, counter + i)).to_be_bytes()[..block.len()]);
    }
    sealed.extend(&(mac ^ e(cipher, counter)).to_be_bytes()[..tag_len]);
    sealed
}

fn ocb(cipher: &Cipher, nonce: &[u8], tag_len: usize, aad: &[u8], plain: &[u8]) -> Vec<u8> {
    let double = |l: &u128| Some((l << 1) ^ ((l >> 127) * 0x87));
    let masks: Vec<_> = (core::iter::successors(Some(e(cipher, 0)), double).take(32)).collect();
    let step = |i: u32, block: &[u8]| match block.len() {
        16 => (masks[2 + i.trailing_zeros() as usize], number(block)),
        _ => (masks[0], number(&[block, &[0x80]].concat())),
    };
    let (mut offset, mut hash) = (0, 0);
    for (i, block) in (1..).zip(aad.chunks(16)) {
        let (mask, padded) = step(i, block);
        offset ^= mask;
        hash ^= e(cipher, padded ^ offset);
    }
    let nonce = nonce.iter().fold(1, |n, &byte| n << 8 | u128::from(byte));
    let nonce = (tag_len as u128 * 8 % 128) << 121 | nonce;
    let top = e(cipher, nonce & !63);
    let bit = |i: u128| top >> (127 - i) & 1;
    let stretch = |i| match i {
        ..128 => bit(i),
        _ => bit(i - 128) ^ bit(i - 120),
    };
    let mut offset = (0..128).fold(0, |sum, i| sum << 1 | stretch(nonce % 64 + i));
    let (mut sealed, mut checksum) = (Vec::new(), 0);
    for (i, block) in (1..).zip(plain.chunks(16)) {
        let (mask, padded) = step(i, block);
        (offset, checksum) = (offset ^ mask, checksum ^ padded);
        let output = match block.len() {
            16 => e(cipher, padded ^ offset) ^ offset,
            _ => e(cipher, offset) ^ padded,
        };
        sealed.extend(&output.to_be_bytes()[..block.len()]);
    }
    sealed.extend(&(e(cipher, checksum ^ offset ^ masks[1]) ^ hash).to_be_bytes()[..tag_len]);
    sealed
}

#[test]
fn the_models_give_published_answers() {
    let run = |start: u8, len: u8| (start..start + len).collect::<Vec<_>>();
    // SP 800-38C's second example.
    let cipher = Cipher::new(&run(0x40, 16)).unwrap();
    let sealed = ccm(&cipher, &run(0x10, 8), 6, &run(0, 16), &run(0x20, 16));
    assert_eq!(number(&sealed[..16]), 0xd2a1f0e051ea5f62081a7792073d593d);
    assert_eq!(sealed[16..], [0x1f, 0xc6, 0x4f, 0xbf, 0xac, 0xcd]);

    // The end of RFC 7253's appendix A, which sums up 384 messages.
    let cipher = Cipher::new(&128_u128.to_be_bytes()).unwrap();
    let seal =
        |n: u128, aad: &[u8], plain: &[u8]| ocb(&cipher, &n.to_be_bytes()[4..], 16, aad, plain);
    let mut all = Vec::new();
    for i in 0..128 {
        let s = &[0; 128][..i as usize];
        all.extend(
            [
                seal(3 * i + 1, s, s),
                seal(3 * i + 2, &[], s),
                seal(3 * i + 3, s, &[]),
            ]
            .concat(),
        );
    }
    assert_eq!(
        number(&seal(385, &all, &[])),
        0x67e944d23256c5e0b6c61fa22fdf1ea2
    );
}

/// Every path through a batch, and then several of OCB's runs.
fn lengths() -> impl Iterator<Item = usize> {
    let long = [2031, 2032, 2033, 2048, 4095, 4096, 8192, 16_500];
    (0..70)
        .chain((70..PAST_TWO_BATCHES).step_by(15))
        .chain(long)
}

#[test]
fn ccm_in_pieces() {
    let rng = &mut Rng::with_seed(38);
    for len in lengths() {
        let (key, tag_len) = (Key::any_size(rng), 2 * rng.usize(2..=8));
        let aad_len = [0xfeff, 0xff00].get(len).map_or(rng.usize(..50), |&it| it);
        let [nonce, aad, plain] = [rng.usize(7..=13), aad_len, len].map(|len| bytes(rng, len));
        let sealed = ccm(&key.reference, &nonce, tag_len, &aad, &plain);
        let (body, tag) = sealed.split_at(len);
        for aes in &key.each {
            let start = || CcmOnePass::new(aes, &nonce, tag_len, &aad, len as u64).unwrap();
            let (mut there, mut back, mut data) = (start(), start(), std::vec![0; len]);
            let whole = InOut::new(&plain, &mut data).unwrap();
            there.apply(aes, Encrypt, whole).unwrap();
            assert_eq!(
                (&data[..], &there.tag(aes).unwrap()[..tag_len]),
                (body, tag)
            );
            there = start();
            for piece in pieces(rng, len) {
                back.apply(aes, Decrypt, (&mut data[piece.clone()]).into())
                    .unwrap();
                assert_eq!(data[piece.clone()], plain[piece.clone()], "{aes:?}, {len}");
                there
                    .apply(aes, Encrypt, (&mut data[piece]).into())
                    .unwrap();
            }
            assert_eq!(
                (back.verify(aes, tag), there.verify(aes, tag)),
                (Ok(()), Ok(()))
            );
            assert_eq!(data, body, "{aes:?}, {len}");
        }
    }
}

#[test]
fn ocb_in_pieces() {
    let rng = &mut Rng::with_seed(7253);
    for len in lengths() {
        let (key, tag_len) = (Key::any_size(rng), rng.usize(8..=16));
        let [nonce, aad, plain] =
            [rng.usize(1..=15), rng.usize(..=len), len].map(|n| bytes(rng, n));
        let sealed = ocb(&key.reference, &nonce, tag_len, &aad, &plain);
        let (body, tag) = sealed.split_at(len);
        for aes in &key.each {
            let key = &Ocb::new(aes.clone());
            let start = || OcbOnePass::new(key, &nonce, tag_len).unwrap();
            let (mut there, mut back, mut data) = (start(), start(), std::vec![0; len]);
            there.associate(key, &aad).unwrap();
            there
                .apply(key, Encrypt, InOut::new(&plain, &mut data).unwrap())
                .unwrap();
            assert_eq!(
                (&data[..], &there.tag(key)[..tag_len]),
                (body, tag),
                "{aes:?}"
            );
            let size = 16 * rng.usize(1..=len / 16 + 1);
            for piece in data.chunks_mut(size) {
                back.apply(key, Decrypt, piece.into()).unwrap();
            }
            for piece in aad.chunks(size) {
                back.associate(key, piece).unwrap();
            }
            assert_eq!((&data, back.verify(key, tag)), (&plain, Ok(())), "{aes:?}");
        }
    }
}

#[test]
fn refusals() {
    let aes = &Aes::new(&[0; 16]).unwrap();
    let ccm = |nonce, tag_len, len| CcmOnePass::new(aes, &[0; 16][..nonce], tag_len, &[], len);
    assert_eq!(ccm(14, 16, 0).err(), Some(Error::IvLength(14)));
    assert_eq!(ccm(13, 5, 0).err(), Some(Error::TagLength(5)));
    assert_eq!(ccm(13, 16, 1 << 16).err(), Some(Error::TooLong));
    let mut message = ccm(13, 16, 1).unwrap();
    assert_eq!(message.tag(aes), Err(Error::TooShort));
    assert_eq!(
        message.apply(aes, Encrypt, (&mut [0; 2]).into()),
        Err(Error::TooLong)
    );
    assert_eq!(
        ccm(13, 16, 0).unwrap().verify(aes, &[0; 16]),
        Err(Error::Tag)
    );

    let key = &Ocb::new(aes.clone());
    assert_eq!(
        OcbOnePass::new(key, &[], 16).err(),
        Some(Error::IvLength(0))
    );
    assert_eq!(
        OcbOnePass::new(key, &[0], 7).err(),
        Some(Error::TagLength(7))
    );
    let mut message = OcbOnePass::new(key, &[0], 16).unwrap();
    for expected in [Ok(()), Err(Error::Finished)] {
        assert_eq!(message.associate(key, &[0]), expected);
        assert_eq!(message.apply(key, Encrypt, (&mut [0]).into()), expected);
    }
    assert_eq!(message.verify(key, &[0; 16]), Err(Error::Tag));
}
