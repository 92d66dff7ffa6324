//! Any bytes, as an `openssl enc` file: refused exactly when malformed, and otherwise decrypted to
//! a plaintext that the reference encrypts back to them.

#![no_main]

use std::io::Read;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use md5::Md5;
use sha2::{Digest, Sha256};
use taes::Backend;
use taes_cli::internals::openssl::{self, Header, Kdf, Openssl, Salt, Settings};
use taes_cli::internals::raw::Standard::{self, Cbc, Cfb, Cfb8, Ctr, Ecb, Ofb};
use taes_cli::internals::{HEAD, base64::Decoder};
use taes_fuzz::{decrypt, padded};
use taes_reference::{Block, Cipher, mode};

const SALT: [u8; 8] = [1, 2, 3, 4, 5, 6, 7, 8];

#[derive(Arbitrary, Debug)]
struct Case<'a> {
    mode: u8,
    padding: bool,
    key_size: u8,
    kdf: u8,
    salt: u8,
    step: u8,
    password: &'a [u8],
    file: &'a [u8],
}

fn derive(format: &Openssl, salt: &[u8]) -> (Cipher, Block) {
    let (mut bytes, mut digest) = (Vec::new(), Vec::new());
    while bytes.len() < 48 {
        let input = [&digest, &format.password[..], salt].concat();
        digest = match format.settings.kdf {
            Kdf::Legacy(openssl::Digest::Md5) => Md5::digest(input).to_vec(),
            Kdf::Legacy(_) => Sha256::digest(input).to_vec(),
            Kdf::Pbkdf2(_, rounds) => {
                pbkdf2::pbkdf2_hmac_array::<Sha256, 48>(&format.password, salt, rounds).to_vec()
            }
        };
        bytes.extend(&digest);
    }
    let (key, rest) = bytes.split_at(format.settings.key_length);
    (Cipher::new(key).unwrap(), *rest.first_chunk().unwrap())
}

/// The salt and the ciphertext, unless the file must be refused.
fn take_apart(file: &[u8], option: &Salt) -> Option<(Vec<u8>, Vec<u8>)> {
    let header = Header::find(&file[..file.len().min(HEAD)]);
    let binary = match header {
        // The decoder has a target of its own.
        Some(Header { base64: true }) => {
            let mut bytes = Vec::new();
            Decoder::new(file).read_to_end(&mut bytes).ok()?;
            bytes
        }
        _ => file.to_vec(),
    };
    let parts = match header {
        Some(_) => Some(binary.strip_prefix(b"Salted__")?.split_first_chunk()?),
        None => None,
    };
    match (parts, option) {
        (Some((salt, body)), Salt::Random(_))
        | (Some((salt @ &SALT, body)), Salt::Given { .. }) => Some((salt.to_vec(), body.to_vec())),
        (None, Salt::Given { salt, .. }) => Some((salt.clone(), binary)),
        (None, Salt::None) => Some((Vec::new(), binary)),
        _ => None,
    }
}

fn has_padding(standard: Standard, cipher: &Cipher, iv: &Block, blocks: &[Block]) -> bool {
    let Some((&last, before)) = blocks.split_last() else {
        return false;
    };
    let chained = if matches!(standard, Cbc { .. }) {
        *before.last().unwrap_or(iv)
    } else {
        [0; 16]
    };
    let plain: Vec<u8> = cipher
        .decrypt(last)
        .iter()
        .zip(chained)
        .map(|(a, b)| a ^ b)
        .collect();
    (0..16).any(|kept| padded(&plain[..kept]) == plain)
}

fn encrypt(standard: Standard, cipher: &Cipher, iv: &Block, plaintext: &[u8]) -> Vec<u8> {
    let data = if standard.is_padded() {
        &padded(plaintext)
    } else {
        plaintext
    };
    match standard {
        Ecb { .. } => mode::ecb_encrypt(cipher, data),
        Cbc { .. } => mode::cbc_encrypt(cipher, iv, data),
        Cfb => mode::cfb_encrypt(cipher, iv, data),
        Cfb8 => mode::cfb8_encrypt(cipher, iv, data),
        Ofb => mode::ofb(cipher, iv, data),
        Ctr => mode::ctr(cipher, iv, data),
    }
}

fuzz_target!(|case: Case<'_>| {
    let padding = case.padding;
    let settings = Settings {
        mode: [Cbc { padding }, Ecb { padding }, Cfb, Cfb8, Ofb, Ctr][usize::from(case.mode % 6)],
        key_length: 16 + 8 * usize::from(case.key_size % 3),
        kdf: [
            Kdf::Legacy(openssl::Digest::Md5),
            Kdf::Legacy(openssl::Digest::Sha256),
            Kdf::Pbkdf2(openssl::Digest::Sha256, 2),
        ][usize::from(case.kdf % 3)],
        salt: [
            Salt::Random(8),
            Salt::Given {
                salt: SALT.into(),
                header: false,
            },
            Salt::None,
        ][usize::from(case.salt % 3)]
        .clone(),
        iv: None,
    };
    let format = Openssl {
        settings,
        part: None,
        password: case.password.to_vec().into(),
        backend: Backend::auto(),
    };
    let run = || decrypt(&format, case.file, case.step);
    let Some((salt, ciphertext)) = take_apart(case.file, &format.settings.salt) else {
        return assert!(run().1.is_err());
    };
    let (cipher, iv) = derive(&format, &salt);
    let (blocks, tail) = ciphertext.as_chunks();
    if matches!(format.settings.mode, Ecb { .. } | Cbc { .. }) && !tail.is_empty()
        || format.settings.mode.is_padded()
            && !has_padding(format.settings.mode, &cipher, &iv, blocks)
    {
        assert!(run().1.is_err());
    } else {
        let (plaintext, result) = run();
        result.unwrap();
        assert_eq!(
            encrypt(format.settings.mode, &cipher, &iv, &plaintext),
            ciphertext
        );
    }
});
