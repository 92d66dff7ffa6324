//! GCM and CMAC.

use std::vec;

use fastrand::Rng;
use taes_reference::mode as reference;

use super::{Key, PAST_TWO_BATCHES, bytes, pieces};
use crate::Direction::Decrypt;
use crate::backend::Counter32;
use crate::mode::internals::{Adopt, Blank, GcmOnePass};
use crate::mode::{Cmac, Gcm, GcmEncryptor, GcmVerifier};
use crate::{Aes, Error, InOut};

#[test]
fn gcm_at_every_length() {
    let rng = &mut Rng::with_seed(10);
    for len in (0..=PAST_TWO_BATCHES)
        .chain([2048, 4099])
        .chain(40_000..40_008)
    {
        let iv_len = if rng.bool() { 12 } else { rng.usize(1..40) };
        let aad_len = if len % 8 == 0 { len } else { rng.usize(..40) };
        let (iv, aad, plain) = (bytes(rng, iv_len), bytes(rng, aad_len), bytes(rng, len));
        let key = Key::any_size(rng);
        let (cipher, tag) = reference::gcm_encrypt(&key.reference, &iv, &aad, &plain);
        for aes in &key.each {
            let gcm = Gcm::new(aes.clone());
            let mut data = vec![0; len];
            let copying = InOut::new(&plain, &mut data).unwrap();
            assert_eq!(gcm.encrypt(&iv, &aad, copying), Ok(tag), "{aes:?}, {len}");
            assert!(data == cipher, "{aes:?}, {len}");
            assert_eq!(
                gcm.decrypt(&iv, &aad, &mut data, &tag),
                Ok(()),
                "{aes:?}, {len}"
            );
            assert!(data == plain, "{aes:?}, {len}");

            let mut encryptor = GcmEncryptor::new(&gcm, &iv, &aad).unwrap();
            let mut verifier = GcmVerifier::new(&gcm, &iv, &aad).unwrap();
            for piece in pieces(rng, len) {
                encryptor.update(&mut data[piece.clone()]).unwrap();
                verifier.update(&data[piece]).unwrap();
            }
            assert_eq!(encryptor.finish(), tag, "{aes:?}, {len}");
            let mut decryptor = verifier.verify(&tag).unwrap();
            for piece in pieces(rng, len) {
                decryptor.update(&mut data[piece]).unwrap();
            }
            assert!(data == plain, "{aes:?}, {len}");
            assert_eq!(decryptor.update(&mut [0]), Err(Error::Unverified));

            let mut one_pass = GcmOnePass::new(&gcm, &iv).unwrap();
            data.copy_from_slice(&cipher);
            for piece in pieces(rng, aad_len) {
                one_pass.associate(&gcm, &aad[piece]).unwrap();
            }
            for piece in pieces(rng, len) {
                let piece = (&mut data[piece]).into();
                one_pass.apply(&gcm, Decrypt, piece).unwrap();
            }
            assert_eq!(one_pass.verify(&gcm, &tag), Ok(()), "{aes:?}, {len}");
            assert!(data == plain, "{aes:?}, {len}");
        }
    }
}

/// A short message is hashed in one run or two, which its associated data and its text share.
#[test]
fn gcm_where_one_run_of_the_hash_is_full() {
    let rng = &mut Rng::with_seed(17);
    let key = Key::any_size(rng);
    // For registers of each width: the ends of one, two and three batches, less the other blocks.
    let edges = [128, 256, 384, 512, 768, 1024, 1536].map(|end| [end - 32, end - 16, end]);
    let lens = edges.as_flattened().iter().flat_map(|end| end - 1..end + 2);
    for aad_len in [0, 15, 16, 17, 64, 65, 128, 129, 256, 257] {
        for len in lens.clone() {
            let (iv, aad, plain) = (bytes(rng, 12), bytes(rng, aad_len), bytes(rng, len));
            let expected = reference::gcm_encrypt(&key.reference, &iv, &aad, &plain);
            for aes in &key.each {
                let (gcm, mut data) = (Gcm::new(aes.clone()), plain.clone());
                let tag = gcm.encrypt(&iv, &aad, &mut data).unwrap();
                assert!((data.clone(), tag) == expected, "{aes:?}, {aad_len}, {len}");
                assert_eq!(gcm.decrypt(&iv, &aad, &mut data, &tag), Ok(()));
                assert!(data == plain, "{aes:?}, {aad_len}, {len}");
            }
        }
    }
}

#[test]
fn gcm_under_a_replaced_key() {
    let rng = &mut Rng::with_seed(16);
    // Long enough for every power of the hash key.
    let (iv, plain) = ([1; 12], bytes(rng, 2 * PAST_TWO_BATCHES));
    for aes in Key::any_size(rng).each {
        let mut gcm = Gcm::new(aes.clone());
        for len in [32, 16, 24, 32] {
            let (key, mut data) = (bytes(rng, len), plain.clone());
            assert_eq!(gcm.set_key(&key), Ok(()));
            assert_eq!(gcm.set_key(&plain[..17]), Err(Error::KeyLength(17)));
            let tag = gcm.encrypt(&iv, &[], &mut data).unwrap();
            let cipher = taes_reference::Cipher::new(&key).unwrap();
            let expected = reference::gcm_encrypt(&cipher, &iv, &[], &plain);
            assert!((data, tag) == expected, "{aes:?}, {len}");
        }
    }
}

#[test]
fn keys_made_in_place_are_those_made_anew() {
    let rng = &mut Rng::with_seed(16);
    let (iv, plain) = ([1; 12], bytes(rng, 2 * PAST_TWO_BATCHES));
    for backend in Key::any_size(rng).each.iter().map(Aes::backend) {
        let (mut aes, mut gcm) = (Aes::blank(backend), Gcm::blank(backend));
        for len in [32, 16, 24] {
            let (key, mut data) = (bytes(rng, len), plain.clone());
            aes.set_key(&key).unwrap();
            // No round of a longer key stays behind.
            let anew = Aes::with_backend(&key, backend).unwrap();
            assert_eq!(aes.schedule.keys, anew.schedule.keys);
            assert_eq!(aes.schedule.prepared, anew.schedule.prepared);

            gcm.adopt(&aes);
            let tag = gcm.encrypt(&iv, &[], &mut data).unwrap();
            let cipher = taes_reference::Cipher::new(&key).unwrap();
            let expected = reference::gcm_encrypt(&cipher, &iv, &[], &plain);
            assert!((data, tag) == expected, "{aes:?}");
        }
    }
}

/// The hash is reduced after a run of blocks, which may end in the associated data, in the text,
/// or just before the lengths.
#[test]
fn gcm_with_a_run_ending_at_every_block() {
    let rng = &mut Rng::with_seed(16);
    let key = Key::any_size(rng);
    let gcms: vec::Vec<_> = key.each.iter().cloned().map(Gcm::new).collect();
    for aad_blocks in (0..=18).chain([31, 32, 33, 63, 64, 65]) {
        for blocks in (0..=66).chain(94..=98).chain(126..=130) {
            let [aad, plain] = [aad_blocks, blocks].map(|blocks: usize| {
                let missing = if rng.bool() { 0 } else { rng.usize(..16) };
                bytes(rng, (16 * blocks).saturating_sub(missing))
            });
            let iv = bytes(rng, 12);
            let (cipher, tag) = reference::gcm_encrypt(&key.reference, &iv, &aad, &plain);
            for (gcm, aes) in gcms.iter().zip(&key.each) {
                let (mut data, case) = (plain.clone(), (aes, aad.len(), plain.len()));
                assert_eq!(gcm.encrypt(&iv, &aad, &mut data), Ok(tag), "{case:?}");
                assert!(data == cipher, "{case:?}");
                assert_eq!(gcm.decrypt(&iv, &aad, &mut data, &tag), Ok(()), "{case:?}");
                assert!(data == plain, "{case:?}");
            }
        }
    }
}

/// Only a hashed IV can start near the wrap, so this goes to the engines themselves.
#[test]
fn gcm_counts_in_32_bits() {
    let rng = &mut Rng::with_seed(11);
    for before_wrap in 0..70 {
        let (key, high) = (Key::any_size(rng), rng.u128(..) << 32);
        let low = |i: u32| u128::from(i.wrapping_sub(before_wrap));
        let blocks = (0..70).map(|i| key.reference.encrypt((high | low(i)).to_be_bytes()));
        let expected: std::vec::Vec<u8> = blocks.flatten().collect();
        for aes in &key.each {
            let mut data = [0; 16 * 70];
            let first = (high | low(0)).to_be_bytes();
            aes.engine()
                .ctr32(&aes.schedule, Counter32::secret(&first), (&mut data).into());
            assert!(data[..] == expected, "{aes:?}, {before_wrap}");
        }
    }
}

#[test]
fn gcm_releases_nothing_under_a_tag_with_any_bit_wrong() {
    let gcm = Gcm::new(Aes::new(&[1; 16]).unwrap());
    let mut cipher = [7; 601];
    let tag = u128::from_be_bytes(gcm.encrypt(&[2; 12], b"aad", &mut cipher).unwrap());
    for bit in 0..128 {
        let wrong = (tag ^ 1 << bit).to_be_bytes();
        let (mut in_place, mut output) = (cipher, [0; 601]);
        let copying = InOut::new(&cipher, &mut output).unwrap();
        assert_eq!(
            gcm.decrypt(&[2; 12], b"aad", copying, &wrong),
            Err(Error::Tag)
        );
        assert_eq!(
            gcm.decrypt(&[2; 12], b"aad", &mut in_place, &wrong),
            Err(Error::Tag)
        );
        assert_eq!([in_place, output], [cipher; 2]);

        let mut verifier = GcmVerifier::new(&gcm, &[2; 12], b"aad").unwrap();
        verifier.update(&cipher).unwrap();
        assert_eq!(verifier.verify(&wrong).err(), Some(Error::Tag));
    }
}

#[test]
fn a_cut_tag_counts_only_at_the_length_that_was_chosen() {
    let aes = Aes::new(&[1; 16]).unwrap();
    let (gcm, mut cmac) = (Gcm::new(aes.clone()), Cmac::new(&aes));
    let (gcm_tag, cmac_tag) = (gcm.encrypt(b"iv", &[], &mut []).unwrap(), cmac.finish());
    for len in 0..16 {
        let refused = Err(Error::TagLength(len));
        assert_eq!(gcm.decrypt(b"iv", &[], &mut [], &gcm_tag[..len]), refused);
        assert_eq!(cmac.verify(&cmac_tag[..len]), refused);

        let by_gcm = gcm.clone().tag_len(len);
        let by_gcm = by_gcm.and_then(|gcm| gcm.decrypt(b"iv", &[], &mut [], &gcm_tag[..len]));
        assert_eq!(
            by_gcm,
            if matches!(len, 4 | 8 | 12..) {
                Ok(())
            } else {
                refused
            }
        );
        let by_cmac = cmac.clone().tag_len(len);
        let by_cmac = by_cmac.and_then(|mut cmac| cmac.verify(&cmac_tag[..len]));
        assert_eq!(by_cmac, if len >= 4 { Ok(()) } else { refused });
    }
}

#[test]
fn cmac_at_every_length() {
    let rng = &mut Rng::with_seed(12);
    for len in 0..200 {
        let (key, message) = (Key::any_size(rng), bytes(rng, len));
        let mut tag = reference::cmac(&key.reference, &message);
        for aes in &key.each {
            let mut cmac = Cmac::new(aes);
            cmac.update(&message);
            assert_eq!(cmac.finish(), tag, "{aes:?}, {len}");
            for piece in pieces(rng, len) {
                cmac.update(&message[piece]);
            }
            assert_eq!(cmac.verify(&tag), Ok(()), "{aes:?}, {len}");
        }
        tag[len / 8 % 16] ^= 1 << (len % 8);
        let mut cmac = Cmac::new(&key.each[0]);
        cmac.update(&message);
        assert_eq!(cmac.verify(&tag), Err(Error::Tag));
    }
}
