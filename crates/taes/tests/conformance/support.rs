//! What the tests share.

use std::io::Write;
use std::path::PathBuf;

use fastrand::Rng;
use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb};
use taes::{Aes, Backend, Block, Direction};

/// Writes past the test harness, which hides what a passing test prints.
pub fn announce(message: &str) {
    writeln!(std::io::stderr().lock(), "{message}").unwrap();
}

/// Says that a test did not run. CI has everything, so there it is a failure.
pub fn skip(what: &str, why: &str) {
    assert!(std::env::var_os("TAES_NO_SKIPS").is_none(), "{what}: {why}");
    announce(&format!("SKIPPED {what}: {why}"));
}

/// The folder of NIST's vectors, or `None` after saying that those of `what` are skipped.
pub fn vectors(what: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("TAES_VECTORS");
    if folder.is_none() {
        skip(&format!("the {what} vectors"), "TAES_VECTORS is not set");
    }
    folder.map(PathBuf::from)
}

pub fn hex(text: &str) -> Vec<u8> {
    let digit = |c: u8| char::from(c).to_digit(16).expect("a hex digit") as u8;
    let (pairs, odd) = text.as_bytes().as_chunks();
    assert!(odd.is_empty(), "half a byte in {text}");
    let byte = |&[high, low]: &[u8; 2]| digit(high) << 4 | digit(low);
    pairs.iter().map(byte).collect()
}

pub fn block(bytes: &[u8]) -> Block {
    bytes.try_into().expect("16 bytes")
}

/// Those that this CPU runs, and that of microcontrollers.
pub fn backends() -> impl Iterator<Item = Backend> {
    Backend::available().chain([Backend::pair()])
}

/// The key, expanded by each backend in turn.
pub fn on_every_backend(key: &[u8]) -> impl Iterator<Item = Aes> {
    backends().map(|backend| Aes::with_backend(key, backend).unwrap())
}

/// A mode of SP 800-38A, by NIST's name for it. ECB ignores `iv`.
pub fn mode<'a>(name: &str, aes: &'a Aes, iv: &[u8]) -> Box<dyn Mode + 'a> {
    match name {
        "ECB" => Box::new(Ecb::new(aes)),
        "CBC" => Box::new(Cbc::new(aes, &block(iv))),
        "CFB128" => Box::new(Cfb::new(aes, &block(iv))),
        "CFB8" => Box::new(Cfb8::new(aes, &block(iv))),
        "OFB" => Box::new(Ofb::new(aes, &block(iv))),
        "CTR" => Box::new(Ctr::new(aes, &block(iv))),
        _ => panic!("no mode is named {name}"),
    }
}

/// Checks both directions, in place and buffer to buffer, each on a mode fresh from `start`.
#[track_caller]
pub fn assert_maps<M: Mode>(start: impl Fn() -> M, plain: &[u8], cipher: &[u8], what: &str) {
    for (direction, input, expected) in [
        (Direction::Encrypt, plain, cipher),
        (Direction::Decrypt, cipher, plain),
    ] {
        let mut data = input.to_vec();
        start().apply(direction, (&mut data[..]).into()).unwrap();
        assert_eq!(data, expected, "{what}: {direction:?} in place");

        data.fill(0xa5);
        let buffers = taes::InOut::new(input, &mut data).unwrap();
        start().apply(direction, buffers).unwrap();
        assert_eq!(data, expected, "{what}: {direction:?} buffer to buffer");
    }
}

pub fn bytes(random: &mut Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| random.u8(..)).collect()
}
