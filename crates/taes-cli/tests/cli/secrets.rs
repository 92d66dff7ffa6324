//! The secret is the one that the user meant, and whatever an earlier release sealed still opens.

#![cfg(unix)]

use crate::common::*;

#[test]
fn a_public_first_line_does_not_encrypt_but_still_decrypts() {
    let sandbox = Sandbox::new();
    sandbox.write("in", [7; 16]);
    for line in [
        "-----BEGIN PRIVATE KEY-----",
        "-----BEGIN OPENSSH PRIVATE KEY-----",
        "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----",
        "PuTTY-User-Key-File-3: ssh-ed25519",
        "# created: 2026-01-02T03:04:05Z",
        "untrusted comment: minisign encrypted secret key",
        "ssh-ed25519 AAAAC3Nz user@host",
        "{",
    ] {
        let options = ["--mode", "taes", "--password", line];
        let old = run(
            sandbox.command(TAES).args(["encrypt", "in"]).args(options),
            b"",
        )
        .ok();
        let windows = format!("\u{feff}{line}\r\nthe secret part\r\n");
        for file in [
            format!("{line}\nthe secret part\n").into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into_bytes(),
        ] {
            sandbox.write("secret", file);
            for options in [
                "--password-file",
                "--raw-password-file",
                "--mode cbc --password-file",
            ] {
                let run = sandbox
                    .taes(&format!("encrypt in {options} secret"))
                    .ends(2, "others can know");
                assert!(run.stdout.is_empty() && !run.stderr.contains(line));
            }
            let run = sandbox.pipe("decrypt --mode taes --password-file secret", &old);
            assert_eq!(run.stderr, "");
            run.gives([7; 16]);
        }
    }
}

#[test]
fn lines_after_the_password_are_warned_of() {
    let sandbox = Sandbox::new();
    for (file, warns) in [
        ("# my password\nsesame\n", true),
        ("sesame\rmore", true),
        ("sesame\r\n\r\n \n", false),
        ("#sesame", false),
    ] {
        sandbox.write("secret", file);
        let run = sandbox
            .taes("encrypt key --password-file secret")
            .ends(0, "");
        assert_eq!(
            run.stderr.contains("only the first line"),
            warns,
            "{file:?}"
        );
        let run = sandbox.pipe("decrypt --password-file secret", run.stdout);
        assert_eq!(run.stderr, "");
        run.gives(KEY);
    }
}

#[test]
fn keys_that_were_probably_meant_otherwise_are_warned_of() {
    let sandbox = Sandbox::new();
    let encrypt =
        |options: &str| sandbox.pipe(&format!("encrypt --mode ctr --iv {IV} {options}"), [0; 16]);
    let lone = ["1:2"; 16].join(":");
    sandbox.write("lone", lone.replace(':', " "));
    sandbox.write("digits", KEY_128);
    sandbox.write("words", "open sesame now\n");
    sandbox.write("bytes", data(32));
    for (options, same_as, warning) in [
        (format!("--key {lone}"), "12".repeat(16), "stands alone"),
        ("--key-file lone".into(), "12".repeat(16), "stands alone"),
        (
            "--raw-key-file digits".into(),
            base16ct::lower::encode_string(KEY_128.as_bytes()),
            "use --key-file",
        ),
        (
            "--raw-key-file words".into(),
            base16ct::lower::encode_string(b"open sesame now\n"),
            "--password-file",
        ),
        (
            "--raw-key-file bytes".into(),
            base16ct::lower::encode_string(&data(32)),
            "",
        ),
        (
            format!("--key {}", ["12"; 16].join(":")),
            "12".repeat(16),
            "",
        ),
    ] {
        let run = encrypt(&options).ends(0, warning);
        assert_eq!(run.stderr.is_empty(), warning.is_empty(), "{options}");
        run.gives(encrypt(&format!("--key {same_as}")).ok());
    }
}
