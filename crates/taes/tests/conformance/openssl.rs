//! Seeded differential tests against OpenSSL.
//!
//! NIST's messages are mostly shorter than one batch of a wide backend, and none of them steals
//! under XTS-256. These are long enough for every kernel, and arrive in pieces of any size.

use fastrand::Rng;
use taes::mode::many::{self, Message};
use taes::mode::{Cmac, Gcm, GcmEncryptor, GcmVerifier, Mode, Stream, Xts};
use taes::{Block, Direction};

use crate::libcrypto::Libcrypto;
use crate::support::{assert_maps, block, bytes, mode, on_every_backend};

/// Calls `check` with a generator, a key of each size in turn, and messages of many lengths.
fn trials(test: &str, mut check: impl FnMut(&Libcrypto, &mut Rng, &[u8], &[u8])) {
    let Some(openssl) = Libcrypto::load(test) else {
        return;
    };
    let mut random = Rng::with_seed(0x7ae5);
    let short = (0..=80).flat_map(|len| [len; 3]);
    let long = (81..1200)
        .step_by(7)
        .chain([4095, 4096, 4097, 8192, 20_011]);
    for (len, key_len) in short.chain(long).zip([16, 24, 32].into_iter().cycle()) {
        let (key, message) = (bytes(&mut random, key_len), bytes(&mut random, len));
        check(&openssl, &mut random, &key, &message);
    }
}

/// A block whose last bytes are about to carry, as a big-endian counter, into a random depth.
fn near_a_carry(random: &mut Rng) -> Block {
    let mut counter = block(&bytes(random, 16));
    counter[[0, 8, 12, 14, 15][random.usize(..5)]..15].fill(0xff);
    counter
}

/// Cuts `data` into pieces of very different sizes, empty ones among them.
fn pieces<'a>(random: &mut Rng, mut data: &'a [u8]) -> Vec<&'a [u8]> {
    let mut pieces = Vec::new();
    while !data.is_empty() {
        let bound = [3, 40, 700, data.len()][random.usize(..4)];
        pieces.extend(data.split_off(..random.usize(..=bound).min(data.len())));
    }
    pieces
}

fn in_pieces(mut stream: Stream<impl Mode>, random: &mut Rng, input: &[u8]) -> Vec<u8> {
    let mut output = vec![0; input.len() + 64];
    let mut len = 0;
    for piece in pieces(random, input) {
        len += stream.update(piece, &mut output[len..]).unwrap();
    }
    len += stream.finish(&mut output[len..]).unwrap();
    output.truncate(len);
    output
}

#[track_caller]
fn assert_streams<M: Mode>(
    start: impl Fn(Direction) -> Stream<M>,
    random: &mut Rng,
    [plain, cipher]: [&[u8]; 2],
    what: &str,
) {
    let encrypted = in_pieces(start(Direction::Encrypt), random, plain);
    assert_eq!(encrypted, cipher, "{what}: encrypting in pieces");
    let decrypted = in_pieces(start(Direction::Decrypt), random, cipher);
    assert_eq!(decrypted, plain, "{what}: decrypting in pieces");
}

fn classic(name: &str, openssl_name: &str) {
    let padded = matches!(name, "ECB" | "CBC");
    trials(name, |openssl, random, key, message| {
        let iv = near_a_carry(random);
        let cipher_name = format!("aes-{}-{openssl_name}", key.len() * 8);
        let plain = &message[..message.len() - if padded { message.len() % 16 } else { 0 }];
        let cipher = openssl.encrypt(&cipher_name, key, &iv, plain, false);
        let with_padding = openssl.encrypt(&cipher_name, key, &iv, message, true);
        for aes in on_every_backend(key) {
            let what = format!("{} bytes on {aes:?}", message.len());
            let start = || mode(name, &aes, &iv);
            assert_maps(start, plain, &cipher, &what);
            let stream = |direction| Stream::new(start(), direction);
            assert_streams(stream, random, [plain, &cipher], &what);
            if padded {
                let stream = |direction| Stream::padded(start(), direction);
                assert_streams(stream, random, [message, &with_padding], &what);
            }
        }
    });
}

#[test]
fn ecb() {
    classic("ECB", "ecb");
}

#[test]
fn cbc() {
    classic("CBC", "cbc");
}

#[test]
fn cfb128() {
    classic("CFB128", "cfb");
}

#[test]
fn cfb8() {
    classic("CFB8", "cfb8");
}

#[test]
fn ofb() {
    classic("OFB", "ofb");
}

#[test]
fn ctr() {
    classic("CTR", "ctr");
}

#[test]
fn xts() {
    trials("XTS", |openssl, random, data_key, message| {
        if data_key.len() == 24 || message.len() < 16 {
            return;
        }
        let tweak_key = bytes(random, data_key.len());
        let size = [message.len(), 16, 17 + random.usize(..100), 512, 520, 4096][random.usize(..6)];
        // A last sector may be short, but not shorter than a block.
        let stub = Some(message.len() % size).filter(|&len| len < 16);
        let plain = &message[..message.len() - stub.unwrap_or(0)];
        let first = u128::from_be_bytes(near_a_carry(random)) & u128::MAX >> 1;

        let name = format!("aes-{}-xts", data_key.len() * 8);
        let key = [data_key, &tweak_key].concat();
        let cipher: Vec<u8> = (plain.chunks(size).zip(first..))
            .flat_map(|(sector, n)| openssl.encrypt(&name, &key, &n.to_le_bytes(), sector, false))
            .collect();
        for (data, tweak) in on_every_backend(data_key).zip(on_every_backend(&tweak_key)) {
            let what = format!("{} bytes in sectors of {size} on {data:?}", plain.len());
            let start = || {
                let mut xts = Xts::new(&data, &tweak, size).unwrap();
                xts.seek(first);
                xts
            };
            assert_maps(start, plain, &cipher, &what);
            let stream = |direction| Stream::new(start(), direction);
            assert_streams(stream, random, [plain, &cipher], &what);
        }
    });
}

#[test]
fn gcm() {
    trials("GCM", |openssl, random, key, plain| {
        let iv_len = [12, 1 + random.usize(..128)][random.usize(..2)];
        let aad_len = [0, random.usize(..40), random.usize(..1200)][random.usize(..3)];
        let (iv, aad) = (bytes(random, iv_len), bytes(random, aad_len));
        let (cipher, tag) = openssl.gcm(key, &iv, &aad, plain);
        for aes in on_every_backend(key) {
            let what = format!("{} bytes on {aes:?}", plain.len());
            let gcm = Gcm::new(aes);
            let mut data = plain.to_vec();
            assert_eq!(gcm.encrypt(&iv, &aad, &mut data[..]), Ok(tag), "{what}");
            assert_eq!(data, cipher, "{what}");
            gcm.decrypt(&iv, &aad, &mut data[..], &tag).expect(&what);
            assert_eq!(data, plain, "{what}");

            let mut encryptor = GcmEncryptor::new(&gcm, &iv, &aad).unwrap();
            let encrypted = each_piece(random, plain, |piece| encryptor.update(piece).unwrap());
            assert_eq!((&encrypted, encryptor.finish()), (&cipher, tag), "{what}");

            let mut verifier = GcmVerifier::new(&gcm, &iv, &aad).unwrap();
            each_piece(random, &cipher, |piece| verifier.update(piece).unwrap());
            let mut decryptor = verifier.verify(&tag).expect(&what);
            let decrypted = each_piece(random, &cipher, |piece| decryptor.update(piece).unwrap());
            assert_eq!(decrypted, plain, "{what}");
        }
    });
}

/// Lets `change` work on a copy of `input`, a piece at a time.
fn each_piece(random: &mut Rng, input: &[u8], mut change: impl FnMut(&mut [u8])) -> Vec<u8> {
    let mut output = Vec::new();
    for piece in pieces(random, input) {
        let start = output.len();
        output.extend(piece);
        change(&mut output[start..]);
    }
    output
}

#[test]
fn many_messages() {
    trials("many messages", |openssl, random, key, all| {
        let texts = Vec::from_iter(all.chunks(1 + random.usize(..=all.len() / 8)).take(40));
        let ivs = Vec::from_iter(texts.iter().map(|_| near_a_carry(random)));
        for name in ["cbc", "cfb", "ofb"] {
            let cipher_name = format!("aes-{}-{name}", key.len() * 8);
            let keep = if name == "cbc" { !15 } else { !0 };
            let plain = Vec::from_iter(texts.iter().map(|text| text[..text.len() & keep].to_vec()));
            let encrypt = |(iv, text): (&Block, &Vec<u8>)| {
                openssl.encrypt(&cipher_name, key, iv, text, false)
            };
            let expected = Vec::from_iter(ivs.iter().zip(&plain).map(encrypt));
            for aes in on_every_backend(key) {
                let mut data = plain.clone();
                let pairs = ivs.iter().zip(&mut data);
                let messages = &mut Vec::from_iter(pairs.map(|(iv, text)| Message::new(iv, text)));
                match name {
                    "cbc" => many::encrypt_cbc(&aes, messages).unwrap(),
                    "cfb" => many::encrypt_cfb(&aes, messages),
                    _ => many::encrypt_ofb(&aes, messages),
                }
                assert_eq!(data, expected, "{name} on {aes:?}");
            }
        }
        let expected = Vec::from_iter(texts.iter().map(|text| openssl.cmac(key, text)));
        for aes in on_every_backend(key) {
            let mut tags = vec![[0; 16]; texts.len()];
            many::cmac(&aes, &texts, &mut tags).unwrap();
            assert_eq!(tags, expected, "CMAC on {aes:?}");
        }
    });
}

#[test]
fn cmac() {
    trials("CMAC", |openssl, random, key, message| {
        let tag = openssl.cmac(key, message);
        for aes in on_every_backend(key) {
            let mut cmac = Cmac::new(&aes);
            each_piece(random, message, |piece| cmac.update(piece));
            assert_eq!(cmac.finish(), tag, "{} bytes on {aes:?}", message.len());
        }
    });
}
