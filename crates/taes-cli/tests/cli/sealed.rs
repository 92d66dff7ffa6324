//! Sealed files through the command, against the library's own reader and writer, which use no pipeline.

#![cfg(unix)]

use std::io::{Read, Write};

use taes_file::sealed::{Reader, Secret, Writer};

use crate::common::*;

const CHUNK: usize = 16384;
const SEALED_CHUNK: usize = CHUNK + 16;
const FRONT: usize = 8 + 56;

fn seal(secret: &Secret, plaintext: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), secret).unwrap();
    writer.write_all(plaintext).unwrap();
    writer.finish().unwrap()
}

fn open(secret: &Secret, sealed: &[u8]) -> Vec<u8> {
    let mut plaintext = Vec::new();
    Reader::new(sealed, secret)
        .unwrap()
        .read_to_end(&mut plaintext)
        .unwrap();
    plaintext
}

fn key() -> Secret {
    Secret::key(&hex(KEY)).unwrap()
}

#[test]
fn agrees_with_the_library_around_every_boundary() {
    let sandbox = Sandbox::new();
    for length in [
        0,
        1,
        CHUNK - 1,
        CHUNK,
        BATCH - 17,
        BATCH - 16,
        BATCH - 1,
        BATCH,
        BATCH + 1,
        THREADED,
        THREADED + 99,
    ] {
        let (plaintext, sealed) = (data(length), seal(&key(), &data(length)));
        sandbox.write("plain", &plaintext);
        sandbox.write("sealed", &sealed);
        for threads in [1, 5] {
            let options = format!("--key-file key --threads {threads}");
            assert!(
                open(
                    &key(),
                    &sandbox.taes(&format!("encrypt plain {options}")).ok()
                ) == plaintext
            );
            assert!(
                open(
                    &key(),
                    &sandbox.pipe(&format!("encrypt {options}"), &plaintext).ok()
                ) == plaintext
            );
            sandbox
                .taes(&format!("decrypt sealed {options}"))
                .gives(&plaintext);
            sandbox
                .pipe(&format!("decrypt {options}"), &sealed)
                .gives(&plaintext);
        }
    }
}

#[test]
fn with_a_password() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("encrypt --password caf\u{e9} -o sealed", "hello")
        .ok();
    sandbox
        .sh("PW=cafe\u{301} taes decrypt sealed --password-env PW")
        .gives("hello");
    sandbox
        .taes("decrypt sealed --password cafe")
        .fails(1, "wrong secret or damaged header");
    sandbox
        .taes("decrypt sealed --key-file key")
        .fails(1, "needs a password");
    sandbox
        .sh("taes encrypt --password ''")
        .fails(2, "the password is empty");
    sandbox
        .sh(r#"taes encrypt --password "$(printf '\377')""#)
        .fails(2, "UTF-8");

    let report = sandbox.taes("inspect sealed --json").json();
    assert_eq!(
        (&report["size"], &report["argon2id"]["memory_kib"]),
        (&5.into(), &65536.into())
    );
    let text = sandbox.pipe("inspect -", sandbox.read("sealed")).text();
    assert!(
        text.contains("65536 KiB, 3 passes, 4 lanes")
            && text.contains("5 bytes of plaintext (unverified)"),
        "{text}"
    );

    let mut greedy = sandbox.read("sealed");
    greedy[8] = 0xff;
    sandbox
        .pipe("decrypt --password pw", greedy)
        .fails(1, "limit");
}

#[test]
fn each_failure_has_its_message_and_leaves_no_output() {
    let sandbox = Sandbox::new();
    let good = seal(&key(), &data(2 * CHUNK + 100));
    let changed = |index: usize, byte: u8| {
        let mut file = good.clone();
        file[index] ^= byte;
        file
    };
    for (file, message) in [
        (vec![], "not a sealed file"),
        (data(500), "not a sealed file"),
        (changed(6, 2), "newer taes"),
        (changed(20, 1), "wrong secret or damaged header"),
        (good[..30].to_vec(), "cut short"),
        (good[..FRONT + SEALED_CHUNK].to_vec(), "cut short:"),
        (
            changed(FRONT + SEALED_CHUNK + 5, 1),
            ": damaged from byte 16464",
        ),
        (
            good[..good.len() - 1].to_vec(),
            "cut short or damaged from byte 32864",
        ),
    ] {
        sandbox.write("in", file);
        sandbox
            .taes("decrypt in --key-file key -o out")
            .fails(1, message);
        sandbox.taes("verify in --key-file key").fails(1, message);
        assert_eq!(sandbox.list("."), "in key");
    }
    sandbox
        .pipe("decrypt --password pw", &good)
        .fails(1, "needs a key");
    assert_eq!(
        sandbox.pipe("verify - --key-file key --json", &good).json()["size"],
        2 * CHUNK + 100
    );
}

#[test]
fn threads_report_the_first_damage_and_write_nothing_past_it() {
    let sandbox = Sandbox::new();
    let plaintext = data(2 * THREADED);
    let mut sealed = seal(&key(), &plaintext);
    let first = THREADED / CHUNK;
    for chunk in [first, first + 8, first + 16] {
        sealed[FRONT + chunk * SEALED_CHUNK] ^= 1;
    }
    sandbox.write("in", &sealed);
    for threads in [1, 8] {
        let run = sandbox.taes(&format!("decrypt in --key-file key --threads {threads}"));
        assert!(
            run.ends(1, &format!("byte {THREADED} of the plaintext"))
                .stdout
                == plaintext[..THREADED]
        );
    }
}

#[test]
fn ranges() {
    let sandbox = Sandbox::new();
    let plaintext = data(4 * CHUNK + 7);
    let mut sealed = seal(&key(), &plaintext);
    sealed[FRONT + 3 * SEALED_CHUNK] ^= 1;
    sandbox.write("in", &sealed);
    let decrypt = |options: &str| sandbox.taes(&format!("decrypt in --key-file key {options}"));
    decrypt("--offset 16380 --length 16K").gives(&plaintext[16380..][..CHUNK]);
    decrypt("--length 3").gives(&plaintext[..3]);
    decrypt("--offset 64K").gives(&plaintext[4 * CHUNK..]);
    decrypt("--offset 65540 --length 1G").gives(&plaintext[65540..]);
    decrypt("--offset 65543").gives("");
    decrypt("--offset 65544").fails(1, "past the end");
    decrypt("--offset 48K --length 1").fails(1, "damaged");
    sandbox
        .pipe("decrypt --key-file key --length 1", &sealed)
        .fails(1, "not a pipe");

    sandbox.write("in", &sealed[..FRONT + SEALED_CHUNK + 16]);
    decrypt("--length 1").fails(1, "cut short or damaged");
}

#[test]
fn bare() {
    let sandbox = Sandbox::new();
    let secret = Secret::bare_key(&hex(KEY)).unwrap();
    sandbox
        .pipe("encrypt --bare --key-file key -o out", "hello")
        .ok();
    assert_eq!(sandbox.read("out").len(), 56 + 5 + 16);
    assert_eq!(open(&secret, &sandbox.read("out")), b"hello");
    sandbox
        .taes("decrypt out --bare --key-file key --offset 1")
        .gives("ello");
    sandbox
        .taes("verify out --bare --key-file key")
        .gives("out: OK, 5 bytes\n");
    sandbox
        .taes("decrypt out --key-file key")
        .fails(1, "--bare");
}
