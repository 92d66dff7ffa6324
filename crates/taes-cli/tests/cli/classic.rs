//! The classic programs, and passwords in `--mode taes`, against what the two published programs wrote.

#![cfg(unix)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use taes_reference::{Cipher, mode};

use crate::common::*;

/// `cargo test` builds the examples, unless it is asked for one test file.
fn program(name: &str) -> PathBuf {
    let path = Path::new(TAES).with_file_name("examples").join(name);
    assert!(path.exists(), "run `cargo build --examples` first");
    path
}

fn classic<A: AsRef<OsStr>>(name: &str, args: &[A], input: &[u8]) -> Run {
    run(std::process::Command::new(program(name)).args(args), input)
}

fn has_aes_instructions() -> bool {
    taes::Backend::auto().name() != "bitsliced"
}

#[test]
fn files_of_the_published_programs() {
    let sandbox = Sandbox::new();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../taes/tests/data/t-aes.json");
    let vectors: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let cases = vectors["by_password"].as_array().unwrap();
    assert_eq!(cases.len(), 18);
    for case in cases {
        let (bits, password) = (case["bits"].to_string(), case["password"].as_str().unwrap());
        let tweak = case["tweak_password"].as_str();
        for (authors, flags) in [
            ("costa_dias", &[][..]),
            ("santos_freitas", &["--fixed-tweak", "--stealing", "cs1"]),
        ] {
            let [plaintext, ciphertext] =
                ["plaintext", authors].map(|field| hex(case[field].as_str().unwrap()));
            let args = [flags, &[&bits, password], tweak.as_slice()].concat();
            for (name, input, output) in [
                ("encrypt", &plaintext, &ciphertext),
                ("decrypt", &ciphertext, &plaintext),
            ] {
                classic(name, &args, input).gives(output);
                if has_aes_instructions() {
                    classic(&format!("{name}_aesni"), &args, input).gives(output);
                    if tweak.is_some() {
                        classic(name, &[&args[..], &["ni"]].concat(), input).gives(output);
                    }
                }
                let mut taes = sandbox.command(TAES);
                taes.args([
                    name,
                    "--mode",
                    "taes",
                    "--bits",
                    &bits,
                    "--password",
                    password,
                ])
                .args(flags);
                run(
                    taes.args(tweak.iter().flat_map(|tweak| ["--tweak-password", tweak])),
                    input,
                )
                .gives(output);
            }
        }
    }
}

#[test]
fn everything_after_the_size_is_literal() {
    // The first half of each SHA-256, from `sha256sum`.
    let words: [(&[u8], &str); 4] = [
        (b"--help", "0bdbc8fb00a40fb6f7bcaa79eeb92a5b"),
        (b"ni", "4db03a277cfb9ef4c68b4c9780470eee"),
        (b"", "e3b0c44298fc1c149afbf4c8996fb924"),
        (b"\xff\xfe", "b3d510ef04275ca8e698e5b3cbb0ece3"),
    ];
    for (word, digest) in words {
        let (word, digest) = (OsStr::from_bytes(word), hex(digest));
        let expected = mode::taes_encrypt(
            &Cipher::new(&digest).unwrap(),
            &digest.try_into().unwrap(),
            false,
            false,
            &data(50),
        );
        classic("encrypt", &["128".as_ref(), word, word], &data(50)).gives(expected);
    }
}

#[test]
fn empty_input_and_a_wrong_password_succeed() {
    classic("encrypt", &["128", "pw"], b"").gives(b"");
    let ciphertext = classic("encrypt", &["256", "pw", "tweak"], &data(40)).ok();
    let garbage = classic("decrypt", &["256", "other", "tweak"], &ciphertext).ok();
    assert!(garbage.len() == 40 && garbage != data(40));
}

#[test]
fn failures() {
    classic("encrypt", &["128", "pw"], &[0; 15]).fails(1, "at least 16 bytes");
    classic("encrypt", &["512", "pw"], &[0; 16]).fails(2, "128, 192 or 256");
    classic("encrypt", &["128"], &[0; 16]).fails(2, "password is missing");
    classic("encrypt", &["--stealing", "cs3", "128", "pw"], &[0; 16]).fails(2, "cs1 or cs2");
    classic("decrypt", &["128", "pw", "tweak", "no"], &[0; 16]).fails(2, "too many");
    classic("decrypt", &["128", "pw", "tweak", "ni", "x"], &[0; 16]).fails(2, "too many");
    classic("decrypt_aesni", &["128", "pw", "tweak", "ni"], &[0; 16]).fails(2, "too many");
    classic::<&str>("decrypt", &[], b"").fails(
        2,
        "Santos and Freitas's programs need `--fixed-tweak --stealing cs1`",
    );

    let (sandbox, encrypt) = (Sandbox::new(), program("encrypt").display().to_string());
    sandbox
        .sh(&format!("'{encrypt}' 128 pw <."))
        .fails(1, "cannot read");
    sandbox
        .sh(&format!("'{encrypt}' 128 pw <key >>key"))
        .fails(1, "also the input");
    if have("test -c /dev/full") {
        sandbox
            .sh(&format!("'{encrypt}' 128 pw <key >/dev/full"))
            .fails(1, "No space left");
    }
}
