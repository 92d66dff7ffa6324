//! Armor gives back its bytes whatever white space is put into it, and any other text is safe to read.

#![no_main]

use std::io::Read;

use base64::prelude::*;
use libfuzzer_sys::fuzz_target;
use taes_file::sealed::{Armored, Error};
use taes_fuzz::Trickle;

const BEGIN: &str = "-----BEGIN TAES SEALED FILE-----\n";
const NOISE: [&str; 6] = [" ", "\t", "\r\n", "\n> ", "\0", "\u{a0}"];

fn read(text: &[u8], step: u8) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let result = Armored::new(Trickle::new(text, step)).read_to_end(&mut bytes);
    result.map_err(|error| Error::find(&error).expect("a fault of the text"))?;
    Ok(bytes)
}

fuzz_target!(|input: (u8, u8, Vec<(u32, u8)>, &[u8])| {
    let (step, copies, noise, bytes) = input;
    assert_eq!(
        Armored::is(bytes),
        !bytes.starts_with(b"TAES\r\n") && read(bytes, step) != Err(Error::NotSealed)
    );
    assert_ne!(
        read(&[BEGIN.as_bytes(), bytes].concat(), step),
        Err(Error::NotSealed)
    );

    let bytes = bytes.repeat(copies.into());
    let body = BASE64_STANDARD.encode(&bytes);
    let mut text = format!("{BEGIN}{body}\n-----END TAES SEALED FILE-----").into_bytes();
    for (at, kind) in noise {
        let at = at as usize % text.len();
        text.splice(at..at, NOISE[usize::from(kind) % NOISE.len()].bytes());
    }
    assert_eq!(read(&text, step), Ok(bytes));
});
