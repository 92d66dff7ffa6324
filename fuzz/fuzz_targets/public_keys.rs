//! No text, and no bytes within a key's base64, make the parsers of recipients and identities panic or quote a private key.

#![no_main]

use base64::prelude::*;
use libfuzzer_sys::fuzz_target;
use taes_file::sealed::Secret;

const FILES: [&str; 3] = [
    include_str!("../../crates/taes-file/tests/sealed-v2/x25519.id"),
    include_str!("../../crates/taes-file/tests/sealed-v2/ssh"),
    "",
];

/// PKCS#8's bytes before an Ed25519 key, from RFC 8410.
const PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
/// An OpenSSH key's bytes before its public half, if it has no passphrase.
const OPENSSH: &[u8] = b"openssh-key-v1\0\0\0\0\x04none\0\0\0\x04none\0\0\0\0\0\0\0\x01";

/// Chance would seldom make valid base64, so `bytes` are encoded as each kind of key.
fn parse_binary(bytes: &[u8]) {
    let base64 = |start: &[u8]| BASE64_STANDARD.encode([start, bytes].concat());
    for (kind, start) in [
        ("", &[][..]),
        ("", PKCS8),
        ("RSA ", &[]),
        ("OPENSSH ", OPENSSH),
    ] {
        let text = format!(
            "-----BEGIN {kind}PRIVATE KEY-----\n{}\n-----END {kind}PRIVATE KEY-----\n",
            base64(start)
        );
        let is_key = Secret::identities(text.as_bytes()).is_ok();
        assert!(start != PKCS8 || is_key == (bytes.len() == 32));
    }
    for kind in ["ssh-rsa", "ssh-ed25519"] {
        let start = [&(kind.len() as u32).to_be_bytes(), kind.as_bytes()].concat();
        let _ = Secret::recipients(&format!("{kind} {}", base64(&start)));
    }
}

fuzz_target!(|input: (u8, u16, &[u8])| {
    let (file, at, inserted) = input;
    parse_binary(inserted);
    let sound = FILES[usize::from(file) % FILES.len()];
    let (before, after) = sound
        .as_bytes()
        .split_at(usize::from(at) % (sound.len() + 1));
    let file = [before, inserted, after].concat();
    let errors = [
        Secret::identities(&file).err(),
        Secret::recipients(&String::from_utf8_lossy(&file)).err(),
    ];
    assert!(
        errors.iter().any(Option::is_some),
        "it is both private and public"
    );
    for message in errors.iter().flatten().map(ToString::to_string) {
        let mut long_lines = sound.lines().filter(|line| line.len() > 60);
        assert!(
            long_lines.all(|line| !message.contains(&line[30..50])),
            "{message}"
        );
    }
});
