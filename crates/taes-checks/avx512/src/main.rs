//! Compares every mode on the `vaes512` backend with the reference, on a machine with no OS.
//!
//! Bochs is the one emulator at hand that computes 512-bit VAES correctly, and it emulates a whole
//! PC. Booting Linux on it would take far longer than the check does.

#![no_std]
#![no_main]

extern crate alloc;

mod machine;

use alloc::{vec, vec::Vec};

use taes::mode::many::{self, Message};
use taes::mode::{Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, Hctr2, Mode, Ofb, Taes, Xts};
use taes::{Aes, Backend, Block, Direction, Error, InOut};
use taes_reference::{Cipher, mode as reference};

#[unsafe(no_mangle)]
extern "C" fn run() -> ! {
    let faulty: Vec<_> = Backend::faulty().collect();
    assert!(faulty.is_empty(), "failed their self-check: {faulty:?}");
    assert_eq!(Backend::auto().name(), "vaes512");

    // Every count of blocks to past two batches, with every length of partial block. Then lengths
    // over which the last byte of a counter wraps.
    let lengths = (0..=100).map(|blocks| 16 * blocks + blocks * 7 % 16);
    let mut messages = 0;
    for len in lengths.chain([4096, 9001]) {
        for key_len in [16, 24, 32] {
            check(key_len, len);
            messages += 1;
        }
    }
    machine::stop(format_args!(
        "PASSED: vaes512 agrees with the reference in every mode, on {messages} messages"
    ))
}

fn noise(state: &mut u64, len: usize) -> Vec<u8> {
    let mut next = || {
        *state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (*state >> 56) as u8
    };
    (0..len).map(|_| next()).collect()
}

fn check(key_len: usize, len: usize) {
    let state = &mut ((len << 8 | key_len) as u64);
    let (key, second_key) = (noise(state, key_len), noise(state, key_len));
    let (aes, cipher) = (Aes::new(&key).unwrap(), Cipher::new(&key).unwrap());
    assert_eq!(aes.backend().name(), "vaes512");
    assert_eq!(aes.round_keys(), cipher.round_keys());

    // As a counter it carries through 8, 32, 64 or 128 bits when its last byte wraps.
    let mut iv: Block = noise(state, 16).try_into().unwrap();
    iv[[15, 12, 8, 0][(len / 16 + key_len / 8) % 4]..15].fill(0xff);
    iv[15] |= 0xc0;

    let plain = &noise(state, len + 1)[1..];
    let blocks = &plain[..len & !15];
    // CFB8 encrypts a block for each byte.
    let bytes = &plain[..len / 8];

    macro_rules! compare {
        ($mode:expr, $plain:expr, $expected:expr) => {{
            let apply = |direction, data: InOut<'_>| $mode.apply(direction, data);
            compare(stringify!($mode), key_len, apply, $plain, &$expected)
        }};
    }
    use reference::*;
    compare!(Ecb::new(&aes), blocks, ecb_encrypt(&cipher, blocks));
    compare!(
        Cbc::new(&aes, &iv),
        blocks,
        cbc_encrypt(&cipher, &iv, blocks)
    );
    compare!(Cfb::new(&aes, &iv), plain, cfb_encrypt(&cipher, &iv, plain));
    compare!(
        Cfb8::new(&aes, &iv),
        bytes,
        cfb8_encrypt(&cipher, &iv, bytes)
    );
    compare!(Ofb::new(&aes, &iv), plain, ofb(&cipher, &iv, plain));
    compare!(Ctr::new(&aes, &iv), plain, ctr(&cipher, &iv, plain));
    if len >= 16 {
        let expected = taes_encrypt(&cipher, &iv, false, false, plain);
        compare!(Taes::new(&aes, &iv), plain, expected);
    }
    if len >= 16 && key_len != 24 {
        let second = Aes::new(&second_key).unwrap();
        let expected = xts_encrypt(&cipher, &Cipher::new(&second_key).unwrap(), 0, plain);
        compare!(Xts::new(&aes, &second, len).unwrap(), plain, expected);
    }

    if len >= 16 {
        // Whole blocks and a tail take different paths, and most lengths here have a tail.
        let (hctr2, tweak) = (Hctr2::new(aes.clone()), &plain[..len / 5]);
        let plain = if key_len == 24 { blocks } else { plain };
        let expected = hctr2_encrypt(&cipher, tweak, plain);
        let apply = |direction, data: InOut<'_>| match direction {
            Direction::Encrypt => hctr2.encrypt(tweak, data),
            Direction::Decrypt => hctr2.decrypt(tweak, data),
        };
        compare("HCTR2", key_len, apply, plain, &expected);
    }

    let mut mac = Cmac::new(&aes);
    mac.update(plain);
    assert_eq!(mac.finish(), cmac(&cipher, plain), "CMAC of {len} bytes");

    if len < 400 {
        check_many(&aes, &cipher, &iv, plain);
    }

    // The second case has little associated data, as the kernel for short messages needs.
    let (gcm, mut data) = (Gcm::new(aes), plain.to_vec());
    for (iv_len, aad) in [(12 + len % 2, &plain[len / 3..]), (12, &plain[..len % 41])] {
        let nonce = &iv[..iv_len];
        let (expected, tag) = gcm_encrypt(&cipher, nonce, aad, plain);
        let sealed = gcm.encrypt(nonce, aad, &mut data);
        assert!(sealed == Ok(tag) && data == expected, "GCM of {len} bytes");
        let opened = gcm.decrypt(nonce, aad, &mut data, &tag);
        assert!(opened.is_ok() && data == plain, "GCM of {len} bytes");
    }
}

/// Up to 25 messages, each 17 bytes shorter than the one before.
fn check_many(aes: &Aes, cipher: &Cipher, iv: &Block, plain: &[u8]) {
    let texts = Vec::from_iter((0..=plain.len()).step_by(17).map(|at| &plain[at..]));
    let check = |keep: usize,
                 ours: fn(&Aes, &mut [Message<'_>]),
                 theirs: fn(&Cipher, &Block, &[u8]) -> Vec<u8>| {
        let mut data = Vec::from_iter(texts.iter().map(|text| text[..text.len() & keep].to_vec()));
        let expected = Vec::from_iter(data.iter().map(|text| theirs(cipher, iv, text)));
        let mut messages = Vec::from_iter(data.iter_mut().map(|text| Message::new(iv, text)));
        ours(aes, &mut messages);
        assert!(data == expected, "{} messages", texts.len());
    };
    let cbc = |aes: &Aes, all: &mut [Message<'_>]| many::encrypt_cbc(aes, all).unwrap();
    check(!15, cbc, reference::cbc_encrypt);
    check(!0, many::encrypt_cfb, reference::cfb_encrypt);
    check(!0, many::encrypt_ofb, reference::ofb);

    let mut tags = vec![[0; 16]; texts.len()];
    many::cmac(aes, &texts, &mut tags).unwrap();
    let expected = texts.iter().map(|text| reference::cmac(cipher, text));
    assert!(expected.eq(tags), "CMAC of {} messages", texts.len());
}

fn compare(
    name: &str,
    key_len: usize,
    apply: impl Fn(Direction, InOut<'_>) -> Result<(), Error>,
    plain: &[u8],
    cipher: &[u8],
) {
    let len = plain.len();
    for (direction, input, expected) in [
        (Direction::Encrypt, plain, cipher),
        (Direction::Decrypt, cipher, plain),
    ] {
        // The margin shows a masked store that goes too far.
        let (mut in_place, mut copy) = (input.to_vec(), vec![0; len + 64]);
        let (copy, margin) = copy.split_at_mut(len);
        for data in [(&mut in_place).into(), InOut::new(input, copy).unwrap()] {
            apply(direction, data).unwrap();
        }
        assert!(
            in_place == expected && copy == expected && margin == [0; 64],
            "{name}: {direction:?} of {len} bytes, with a key of {key_len}"
        );
    }
}
