//! No text makes the parsers of recipients and identities panic, or quote a private key.

#![no_main]

use libfuzzer_sys::fuzz_target;
use taes_file::sealed::Secret;

const FILES: [&str; 3] = [
    include_str!("../../crates/taes-file/tests/sealed-v2/x25519.id"),
    include_str!("../../crates/taes-file/tests/sealed-v2/ssh"),
    "",
];

fuzz_target!(|input: (u8, u16, &[u8])| {
    let (file, at, inserted) = input;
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
