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
fn a_password_file_that_holds_more_does_not_encrypt_but_still_decrypts() {
    let sandbox = Sandbox::new();
    let options = [
        "--password-file secret",
        "--raw-password-file secret",
        "--pass file:secret",
        "--pass fd:3 3<secret",
        "--kfile secret",
    ];
    for (file, first_line) in [
        ("# backup password\nsesame\n", "# backup password"),
        ("# backup password\n", "# backup password"),
        ("alice\n\nsesame", "alice"),
    ] {
        sandbox.write("secret", file);
        let old = sandbox
            .sh(&format!(
                "taes encrypt key --argon2-memory 1M --password '{first_line}'"
            ))
            .ok();
        sandbox.write("old", old);
        for option in options {
            let encrypt = format!("taes encrypt key -q --argon2-memory 1M {option}");
            sandbox
                .sh(&format!("{encrypt} -o new"))
                .fails(2, "put the password alone in a file");
            assert!(!sandbox.path("new").exists());
            let run = sandbox.sh(&format!("taes decrypt old {option}"));
            assert_eq!(run.stderr, "");
            run.gives(KEY);
            sandbox
                .sh(&format!(
                    "{encrypt} --allow=odd-password | taes decrypt --password '{first_line}'"
                ))
                .gives(KEY);
        }
        sandbox
            .taes("rekey old --password-file secret --new-password-file secret")
            .fails(2, "alone in a file");
    }
    for (file, option, refusal) in [
        (&b"sesame\rmore"[..], "--password-file ", "more follow"),
        (b"s\0esame", "--pass file:", "only its start"),
        (&[b's'; 128], "--kfile ", "only its start"),
        ("ses\u{fffd}me".as_bytes(), "--password-file ", "U+FFFD"),
    ] {
        sandbox.write("secret", file);
        sandbox
            .taes(&format!("encrypt key -q {option}secret"))
            .fails(2, refusal);
    }
    for file in ["sesame\r\n\r\n \n", "#sesame"] {
        sandbox.write("secret", file);
        let run = sandbox.taes("encrypt key --argon2-memory 1M --password-file secret");
        assert_eq!(run.stderr, "");
        sandbox
            .pipe(&format!("decrypt --password {}", file.trim()), run.ok())
            .gives(KEY);
    }
}

/// Earlier releases took such a file for UTF-16.
#[test]
fn utf_16_without_a_mark_is_refused_and_opens_once_converted() {
    if !have("command -v iconv") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox
        .taes("encrypt key -o s --argon2-memory 1M --password gr\u{fc}n")
        .ok();
    sandbox.write("secret", b"g\0r\0\xfc\0n\0\r\0\n\0");
    let refusal = sandbox
        .taes("decrypt s --password-file secret")
        .ends(2, "iconv")
        .stderr;
    let command = refusal.split('`').nth(1).unwrap();
    sandbox
        .sh(&format!(
            "{command} secret | taes decrypt s --password-file -"
        ))
        .gives(KEY);
}

#[test]
fn keys_that_were_probably_meant_otherwise_are_only_tried_where_a_wrong_one_shows() {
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
        let ciphertext = encrypt(&format!("--key {same_as}")).ok();
        let tag = sandbox.taes(&format!("mac --key {same_as}")).text();
        let run = sandbox
            .taes(&format!("mac {options} --verify {tag}"))
            .ends(0, warning);
        assert_eq!(
            run.stderr.contains("warning"),
            !warning.is_empty(),
            "{options}"
        );
        if warning.is_empty() {
            encrypt(&options).gives(ciphertext);
        } else {
            encrypt(&format!("-q {options}")).fails(2, warning);
            sandbox
                .pipe(
                    &format!("decrypt -q --mode ctr --iv {IV} {options}"),
                    ciphertext,
                )
                .fails(2, warning);
            sandbox.taes(&format!("mac {options}")).fails(2, warning);
        }
    }
}

#[test]
fn a_comment_is_no_password_where_the_rest_is_unseen() {
    let sandbox = Sandbox::new();
    let encrypt = "printf '#backup password\\nreal\\n' | taes encrypt key -q --argon2-memory 1M";
    for source in ["--pass stdin", "--pass fd:3 3<&0", "--kfile /dev/stdin"] {
        sandbox
            .sh(&format!("{encrypt} {source}"))
            .fails(2, "looks like a comment");
        sandbox.sh(&format!("{encrypt} {source} --allow=odd-password | taes decrypt --password '#backup password'")).gives(KEY);
    }
}
