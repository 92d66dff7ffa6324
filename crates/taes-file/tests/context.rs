//! Files that are bound to a context.

#[allow(dead_code)]
mod common;

use std::io::{Read, Write};

use common::*;
use taes_file::sealed::{Error, Reader, Secret, Writer};

fn bound(secret: &Secret, context: &[u8]) -> Result<Vec<u8>, Error> {
    let mut writer = cause(Writer::with_context(Vec::new(), secret, context))?;
    writer.write_all(b"record").unwrap();
    cause(writer.finish())
}

fn opens(secret: &Secret, file: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut reader, mut plain) = (cause(Reader::with_context(file, secret, context))?, vec![]);
    cause(reader.read_to_end(&mut plain)).map(|_| plain)
}

#[test]
fn only_the_same_context_opens_each_kind_of_file() {
    let bare = Secret::bare_key(&[7; 32]).unwrap();
    for (secret, without_context) in [
        (key(), Error::WrongSecret),
        (password("pw"), Error::WrongSecret),
        (key().or(password("pw")), Error::DamagedOrBound),
        (bare, Error::WrongSecret),
    ] {
        let file = bound(&secret, b"users/17").unwrap();
        assert_eq!(opens(&secret, &file, b"users/17").unwrap(), b"record");
        for other in [&b"users/18"[..], b"users/1", b"users/17\0"] {
            assert_eq!(opens(&secret, &file, other), Err(Error::WrongContext));
        }
        assert_eq!(open(&secret, &file), Err(without_context));

        let unbound = bound(&secret, b"").unwrap();
        assert_eq!(open(&secret, &unbound).unwrap(), b"record");
        assert_eq!(unbound.len(), file.len());
        assert_eq!(opens(&secret, &unbound, b"x"), Err(Error::WrongContext));
    }
}

#[test]
fn no_context_makes_a_file_pass_for_part_of_a_vault() {
    for context in [&b"TAESVAULT keys"[..], b"TAES\r\n\x01\x00TAESVAULT keys"] {
        assert_eq!(bound(&key(), context), Err(Error::ReservedContext));
    }
}
