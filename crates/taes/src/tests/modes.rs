//! The modes that keep a message's length.

use std::vec::Vec;
use std::{format, vec};

use fastrand::Rng;
use taes_reference::mode as reference;

use super::{Key, PAST_TWO_BATCHES, bytes, pieces};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::mode::internals::{Behind, Whole};
use crate::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb, Stealing, Stream, Taes, Xts};
use crate::{Error, InOut};

fn streamed(rng: &mut Rng, mut stream: Stream<impl Mode>, input: &[u8]) -> Vec<u8> {
    let mut output = Vec::new();
    for piece in pieces(rng, input.len()) {
        let mut part = vec![0; stream.update_len(piece.len())];
        assert_eq!(stream.update(&input[piece], &mut part), Ok(part.len()));
        output.extend(part);
    }
    let mut end = [0; 31];
    let len = stream.finish(&mut end).unwrap();
    [&output, &end[..len]].concat()
}

/// In place and copying, at odd addresses and between guard bytes, and streamed.
fn check_one_way<M: Mode + Clone>(
    rng: &mut Rng,
    mode: &M,
    direction: Direction,
    (input, expected): (&[u8], &[u8]),
    case: &str,
) {
    let (before, len) = (rng.usize(1..=64), input.len());
    let guarded = |data: &[u8]| [&[0xa5; 64][..before], data, &[0xa5; 64]].concat();

    let mut buffer = guarded(input);
    let data = &mut buffer[before..][..len];
    mode.clone().apply(direction, data.into()).unwrap();
    assert!(
        buffer == guarded(expected),
        "{case}, {direction:?} in place"
    );

    buffer[before..][..len].fill(0);
    let data = InOut::new(input, &mut buffer[before..][..len]).unwrap();
    mode.clone().apply(direction, data).unwrap();
    assert!(buffer == guarded(expected), "{case}, {direction:?} copying");

    let output = streamed(rng, Stream::new(mode.clone(), direction), input);
    assert!(output == expected, "{case}, {direction:?} streamed");
}

fn check<M: Mode + Clone>(rng: &mut Rng, mode: M, plain: &[u8], cipher: &[u8], what: &str) {
    let case = format!(
        "{} of {} bytes, {what}",
        std::any::type_name::<M>(),
        plain.len()
    );
    check_one_way(rng, &mode, Encrypt, (plain, cipher), &case);
    check_one_way(rng, &mode, Decrypt, (cipher, plain), &case);
}

fn check_taes(rng: &mut Rng, tweak: u128, len: usize) {
    let (key, plain, tweak) = (Key::any_size(rng), bytes(rng, len), tweak.to_be_bytes());
    let (fixed, cs1) = (rng.u8(..8) == 0, rng.bool());
    let cipher = reference::taes_encrypt(&key.reference, &tweak, fixed, cs1, &plain);
    for aes in &key.each {
        let mode = if fixed { Taes::fixed } else { Taes::new }(aes, &tweak);
        let mode = mode.stealing(if cs1 { Stealing::Cs1 } else { Stealing::Cs2 });
        check(
            rng,
            mode,
            &plain,
            &cipher,
            &format!("{aes:?}, {tweak:02x?}"),
        );
    }
}

fn check_ctr(rng: &mut Rng, counter: u128, len: usize) {
    let (key, plain, counter) = (Key::any_size(rng), bytes(rng, len), counter.to_be_bytes());
    let cipher = reference::ctr(&key.reference, &counter, &plain);
    for aes in &key.each {
        check(
            rng,
            Ctr::new(aes, &counter),
            &plain,
            &cipher,
            &format!("{aes:?}, {counter:02x?}"),
        );
    }
}

/// A random number whose low `bits` wrap after `blocks`.
fn wrapping(rng: &mut Rng, bits: u32, blocks: u128) -> u128 {
    rng.u128(..).unbounded_shl(bits).wrapping_sub(blocks)
}

#[test]
fn taes_and_ctr_at_every_length() {
    let rng = &mut Rng::with_seed(2);
    for len in 0..=PAST_TWO_BATCHES {
        let count = rng.u128(..);
        check_ctr(rng, count, len);
        if !(1..16).contains(&len) {
            check_taes(rng, count, len);
        }
    }
}

#[test]
fn taes_and_ctr_with_a_wrap_at_every_block_of_two_batches() {
    let rng = &mut Rng::with_seed(3);
    for bits in [8, 16, 32, 64, 128] {
        for blocks in 0..=72 {
            let (count, len) = (wrapping(rng, bits, blocks), rng.usize(1100..1400));
            check_taes(rng, count, len);
            check_ctr(rng, count, len);
        }
    }
}

/// The short kernels count in one byte, so they must pass on every message in which it wraps.
#[test]
fn short_taes_and_ctr_around_a_wrap() {
    let rng = &mut Rng::with_seed(18);
    for whole in 1..=33 {
        for before in whole - 1..=whole + 1 {
            for tail in [0, rng.usize(1..16)] {
                let count = wrapping(rng, 8, before as u128);
                check_taes(rng, count, 16 * whole + tail);
                check_ctr(rng, count, 16 * whole + tail);
            }
        }
    }
}

#[test]
fn taes_and_ctr_over_many_windows() {
    let rng = &mut Rng::with_seed(4);
    // CTR's table of two rounds holds until a carry leaves the low 40 bits.
    for bits in [8, 16, 24, 32, 40, 48, 128] {
        for blocks in [0, 1, 256, 700, 1535, 1536, 1537] {
            let (count, len) = (wrapping(rng, bits, blocks), 16 * 1536 + rng.usize(..40));
            check_taes(rng, count, len);
            check_ctr(rng, count, len);
        }
    }
}

#[test]
fn taes_a_block_behind_its_input() {
    let rng = &mut Rng::with_seed(17);
    for blocks in (0..=120).chain([600]) {
        let (key, plain) = (Key::any_size(rng), bytes(rng, 16 * (blocks + 1)));
        let before = rng.u128(..100);
        let (tweak, fixed) = (wrapping(rng, 128, before).to_be_bytes(), blocks % 10 == 9);
        let cipher = reference::taes_encrypt(&key.reference, &tweak, fixed, false, &plain);
        for aes in &key.each {
            for (direction, from, to) in [(Encrypt, &plain, &cipher), (Decrypt, &cipher, &plain)] {
                let mut mode = if fixed { Taes::fixed } else { Taes::new }(aes, &tweak);
                let (&first, input) = from.split_first_chunk().unwrap();
                let (mut held, mut output) = (first, input.to_vec());
                let cut = 16 * rng.usize(..=blocks) * rng.usize(..2);
                for piece in [0..cut, cut..input.len()] {
                    let mut data = InOut::from(&mut output[piece.clone()]);
                    if rng.bool() {
                        output[piece.clone()].fill(0);
                        data = InOut::new(&input[piece.clone()], &mut output[piece]).unwrap();
                    }
                    mode.apply_behind(direction, &mut held, data).unwrap();
                }
                let odd = mode.apply_behind(direction, &mut held, (&mut [0; 17]).into());
                assert_eq!(odd, Err(Error::PartialBlock));
                mode.apply(direction, (&mut held).into()).unwrap();
                output.extend(held);
                assert!(output == *to, "{aes:?}, {direction:?}, {blocks}");
            }
        }
    }
}

#[test]
fn seeking_gives_the_rest_of_the_message() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..40 {
        let (key, plain) = (Key::any_size(rng), bytes(rng, 5003));
        let (start, at) = (wrapping(rng, 128, 100).to_be_bytes(), rng.usize(..4960));
        let by_taes = reference::taes_encrypt(&key.reference, &start, false, false, &plain);
        let by_ctr = reference::ctr(&key.reference, &start, &plain);
        for aes in &key.each {
            let (mut taes, mut ctr) = (Taes::new(aes, &start), Ctr::new(aes, &start));
            taes.encrypt(&mut [0; 21]).unwrap();
            taes.seek(at as u128 / 16);
            check(
                rng,
                taes,
                &plain[at & !15..],
                &by_taes[at & !15..],
                "after a seek",
            );
            ctr.encrypt(&mut [0; 21]).unwrap();
            ctr.seek(at as u128);
            check(rng, ctr, &plain[at..], &by_ctr[at..], "after a seek");
        }
    }
}

#[test]
fn seeking_reaches_past_64_bits() {
    let rng = &mut Rng::with_seed(13);
    let (key, plain) = (Key::any_size(rng), bytes(rng, 100));
    let (start, block) = (rng.u128(..), rng.u128(1 << 64..1 << 124));
    let (there, start) = (start.wrapping_add(block).to_be_bytes(), start.to_be_bytes());
    let (mut taes, mut ctr) = (
        Taes::new(&key.each[0], &start),
        Ctr::new(&key.each[0], &start),
    );
    taes.seek(block);
    ctr.seek(16 * block);
    let by_taes = reference::taes_encrypt(&key.reference, &there, false, false, &plain);
    check(rng, taes, &plain, &by_taes, "far in");
    check(
        rng,
        ctr,
        &plain,
        &reference::ctr(&key.reference, &there, &plain),
        "far in",
    );
}

#[test]
fn ecb_and_cbc_at_every_length_with_and_without_padding() {
    let rng = &mut Rng::with_seed(6);
    for len in (0..64).chain((64..PAST_TWO_BATCHES).step_by(15)) {
        let (key, message, iv) = (
            Key::any_size(rng),
            bytes(rng, len),
            rng.u128(..).to_be_bytes(),
        );
        let plain = [&message[..], &vec![16 - len as u8 % 16; 16 - len % 16]].concat();
        let by_ecb = reference::ecb_encrypt(&key.reference, &plain);
        let by_cbc = reference::cbc_encrypt(&key.reference, &iv, &plain);
        for aes in &key.each {
            let (ecb, cbc, what) = (Ecb::new(aes), Cbc::new(aes, &iv), format!("{aes:?}"));
            assert_eq!(
                streamed(rng, Stream::padded(ecb.clone(), Encrypt), &message),
                by_ecb
            );
            assert_eq!(
                streamed(rng, Stream::padded(ecb.clone(), Decrypt), &by_ecb),
                message
            );
            assert_eq!(
                streamed(rng, Stream::padded(cbc.clone(), Encrypt), &message),
                by_cbc
            );
            assert_eq!(
                streamed(rng, Stream::padded(cbc.clone(), Decrypt), &by_cbc),
                message
            );
            check(rng, ecb, &plain, &by_ecb, &what);
            check(rng, cbc, &plain, &by_cbc, &what);
        }
    }
}

#[test]
fn feedback_modes_at_every_length() {
    let rng = &mut Rng::with_seed(7);
    for len in (0..150).chain((150..PAST_TWO_BATCHES).step_by(15)) {
        let (key, plain, iv) = (
            Key::any_size(rng),
            bytes(rng, len),
            rng.u128(..).to_be_bytes(),
        );
        let short = &plain[..len % 150];
        let by_cfb = reference::cfb_encrypt(&key.reference, &iv, &plain);
        let by_cfb8 = reference::cfb8_encrypt(&key.reference, &iv, short);
        let by_ofb = reference::ofb(&key.reference, &iv, &plain);
        for aes in &key.each {
            let what = format!("{aes:?}");
            check(rng, Cfb::new(aes, &iv), &plain, &by_cfb, &what);
            check(rng, Cfb8::new(aes, &iv), short, &by_cfb8, &what);
            check(rng, Ofb::new(aes, &iv), &plain, &by_ofb, &what);
        }
    }
}

fn check_xts(rng: &mut Rng, sector_size: usize, first: u128, len: usize) {
    let key_len = 16 << rng.u8(..2);
    let (data, tweak) = (Key::random(rng, key_len), Key::random(rng, key_len));
    let plain = bytes(rng, len);
    let mut cipher = Vec::new();
    for (i, sector) in (0..).zip(plain.chunks(sector_size)) {
        let number = first.wrapping_add(i);
        cipher.extend(reference::xts_encrypt(
            &data.reference,
            &tweak.reference,
            number,
            sector,
        ));
    }
    // Now and then the two keys are on different backends.
    let tweaks = tweak
        .each
        .iter()
        .cycle()
        .skip(usize::from(rng.u8(..8) == 0));
    for (data, tweak) in data.each.iter().zip(tweaks) {
        let mut xts = Xts::new(data, tweak, sector_size).unwrap();
        xts.seek(first);
        check(
            rng,
            xts,
            &plain,
            &cipher,
            &format!("{data:?}, sectors of {sector_size}"),
        );
    }
}

#[test]
fn xts_at_every_length_of_one_sector() {
    let rng = &mut Rng::with_seed(8);
    for len in 16..=PAST_TWO_BATCHES {
        let first = rng.u128(..);
        check_xts(rng, 4096, first, len);
    }
}

#[test]
fn xts_over_many_sectors() {
    let rng = &mut Rng::with_seed(9);
    for size in (16..70).chain([512, 520, 4096]) {
        for last in [0, 16, rng.usize(16..=size)] {
            let (first, sectors) = (wrapping(rng, 64, 3), rng.usize(1..=(8192 / size).min(40)));
            check_xts(rng, size, first, sectors * size + last);
        }
    }
}

/// `mode` is left in the middle of a message, and has refused a restart.
fn restarted<M: Mode + Whole + Clone>(mut mode: M, used: usize, iv: &[u8]) -> M {
    mode.decrypt(&mut vec![0; used]).unwrap();
    // A whole message gets what a restart would give it, which the caller then checks.
    for (len, direction) in (0..600).zip([Encrypt, Decrypt, Decrypt].into_iter().cycle()) {
        let (mut twin, mut expected, mut data) = (mode.clone(), vec![7; len], vec![7; len]);
        twin.restart(iv).unwrap();
        let result = twin.apply(direction, (&mut expected).into());
        assert_eq!(mode.whole(direction, iv, (&mut data).into()), result);
        assert!(data == expected, "{direction:?}, {len}");
    }
    let refusal = mode.whole(Encrypt, &[0; 12], (&mut [0; 16]).into());
    assert_eq!(refusal, Err(Error::IvLength(12)));
    assert_eq!(mode.restart(&[0; 12]), Err(Error::IvLength(12)));
    let refusal = mode.encrypt(&mut [0; 16]).unwrap_err();
    assert!(matches!(refusal, Error::DirectionChanged | Error::Finished));
    mode.restart(iv).unwrap();
    mode
}

#[test]
fn a_restart_gives_a_new_message_with_the_same_settings() {
    let rng = &mut Rng::with_seed(14);
    let (key, second) = (Key::random(rng, 16), Key::random(rng, 16));
    let (plain, old, iv) = (bytes(rng, 83), [7; 16], rng.u128(..).to_le_bytes());
    let (cipher, blocks) = (&key.reference, &plain[..80]);
    for (aes, tweak_key) in key.each.iter().zip(&second.each) {
        let what = &format!("{aes:?}, restarted");
        let mut ctr = Ctr::new(aes, &old);
        ctr.seek(100);
        let expected = reference::ctr(cipher, &iv, &plain);
        check(rng, restarted(ctr, 21, &iv), &plain, &expected, what);

        let expected = reference::cbc_encrypt(cipher, &iv, blocks);
        check(
            rng,
            restarted(Cbc::new(aes, &old), 32, &iv),
            blocks,
            &expected,
            what,
        );
        let expected = reference::cfb_encrypt(cipher, &iv, &plain);
        check(
            rng,
            restarted(Cfb::new(aes, &old), 21, &iv),
            &plain,
            &expected,
            what,
        );
        let expected = reference::cfb8_encrypt(cipher, &iv, &plain);
        check(
            rng,
            restarted(Cfb8::new(aes, &old), 21, &iv),
            &plain,
            &expected,
            what,
        );
        let expected = reference::ofb(cipher, &iv, &plain);
        check(
            rng,
            restarted(Ofb::new(aes, &old), 21, &iv),
            &plain,
            &expected,
            what,
        );

        let taes = Taes::fixed(aes, &old).stealing(Stealing::Cs1);
        let expected = reference::taes_encrypt(cipher, &iv, true, true, &plain);
        check(rng, restarted(taes, 21, &iv), &plain, &expected, what);
        let expected = reference::taes_encrypt(cipher, &iv, false, false, &plain);
        check(
            rng,
            restarted(Taes::new(aes, &old), 32, &iv),
            &plain,
            &expected,
            what,
        );

        let (xts, sector) = (
            Xts::new(aes, tweak_key, 512).unwrap(),
            u128::from_le_bytes(iv),
        );
        let expected = reference::xts_encrypt(cipher, &second.reference, sector, &plain);
        check(rng, restarted(xts, 37, &iv), &plain, &expected, what);

        let mut ecb = Ecb::new(aes);
        assert_eq!(
            (ecb.restart(&iv), ecb.restart(&[])),
            (Err(Error::IvLength(16)), Ok(()))
        );
    }
}

/// Windows end at every place in a batch, also where the carry into the key's last byte changes.
#[test]
fn taes_where_the_last_byte_of_the_middle_key_jumps() {
    let rng = &mut Rng::with_seed(15);
    for before in 0..=100 {
        let (key, plain) = (Key::random(rng, 16), bytes(rng, 16 * 200));
        // The sum's low 15 bytes are zero in the second window: a carry has just left them.
        let middle = u128::from_le_bytes(key.reference.round_keys()[5]);
        let window = (middle.wrapping_neg() & u128::MAX >> 8).swap_bytes();
        let tweak = window.wrapping_sub(before).to_be_bytes();
        let cipher = reference::taes_encrypt(&key.reference, &tweak, false, false, &plain);
        for aes in &key.each {
            check(
                rng,
                Taes::new(aes, &tweak),
                &plain,
                &cipher,
                &format!("{aes:?}, {before}"),
            );
        }
    }
}
