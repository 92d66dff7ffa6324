//! The files of `openssl enc`: the real program in both directions, and the cases that its users meet.

#![cfg(unix)]

use crate::common::*;

const MD5_FILE: &str = "U2FsdGVkX18BAgMEBQYHCEU24AP+2u3zMJEzVzvUI84=";
const PBKDF2_FILE: &str = "U2FsdGVkX18BAgMEBQYHCEy8SDH7c3aAJUP5WWDsGhU=";
const PBKDF2_BODY: &str = "4cbc4831fb7376802543f95960ec1a15";
const DECRYPT: &str = "decrypt --mode cbc --password pw";

/// Each program reads what the other wrote.
fn exchange(sandbox: &Sandbox, ours: &str, theirs: &str) {
    let plaintext = sandbox.read("in");
    sandbox
        .sh(&format!("taes encrypt in {ours} | openssl enc -d {theirs}"))
        .gives(&plaintext);
    sandbox
        .sh(&format!(
            "openssl enc -in in -out made {theirs} && taes decrypt made {ours}"
        ))
        .gives(&plaintext);
}

#[test]
fn every_mode_size_and_derivation() {
    if !have(OPENSSL) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("in", data(1000));
    for mode in ["ecb", "cbc", "cfb", "cfb8", "ofb", "ctr"] {
        for bits in [128, 192, 256] {
            for (ours, theirs) in [
                ("", "-pbkdf2"),
                ("--kdf legacy", "-md sha256"),
                ("--kdf legacy --md md5", "-md md5"),
            ] {
                let ours = format!("--mode {mode} --bits {bits} --password pw {ours}");
                exchange(
                    &sandbox,
                    &ours,
                    &format!("-aes-{bits}-{mode} -pass pass:pw {theirs}"),
                );
            }
        }
    }
}

#[test]
fn every_option_at_every_kind_of_length() {
    if !have(OPENSSL) {
        return;
    }
    let sandbox = Sandbox::new();
    for length in [0, 32, 48, THREADED] {
        sandbox.write("in", data(length));
        for (ours, theirs) in [("--base64", "-a"), ("--no-padding", "-nopad")] {
            let ours = format!("--mode cbc --password pw --iter 7 {ours}");
            exchange(
                &sandbox,
                &ours,
                &format!("-aes-256-cbc -pass pass:pw -iter 7 {theirs}"),
            );
        }
        // With nothing random, the very bytes must agree.
        for (ours, theirs) in [
            (
                "--mode cfb8 --password pw --no-salt".into(),
                "-aes-256-cfb8 -pass pass:pw -pbkdf2 -nosalt".into(),
            ),
            (
                "--mode cbc --password pw --salt 0102030405060708 --base64".into(),
                "-aes-256-cbc -pass pass:pw -pbkdf2 -S 0102030405060708 -a".into(),
            ),
            (
                format!("--mode ctr --key {KEY} --iv {IV} --base64"),
                format!("-aes-256-ctr -K {KEY} -iv {IV} -a"),
            ),
        ] {
            let ciphertext = sandbox.sh(&format!("openssl enc -in in {theirs}")).ok();
            sandbox
                .taes(&format!("encrypt in {ours}"))
                .gives(&ciphertext);
            sandbox
                .pipe(&format!("decrypt {ours}"), ciphertext)
                .gives(data(length));
        }
    }
}

#[test]
fn a_wrong_derivation_gets_a_hint_and_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write("in", MD5_FILE);
    sandbox
        .taes(&format!("{DECRYPT} in --base64 --kdf legacy --md md5"))
        .gives("hello");
    sandbox
        .taes(&format!("{DECRYPT} in --base64 -o out"))
        .fails(1, "fits with --kdf legacy --md md5");
    sandbox
        .pipe(&format!("{DECRYPT} --kdf legacy --md md5"), PBKDF2_FILE)
        .fails(1, "fits with --kdf pbkdf2");
    sandbox
        .pipe(&format!("{DECRYPT} --bits 128"), PBKDF2_FILE)
        .fails(1, "fits with --bits 256");
    sandbox
        .taes("decrypt in --mode cbc --password wrong -o out")
        .fails(1, "the password or a setting is wrong");
    assert_eq!(sandbox.list("."), "in key");
}

#[test]
fn a_given_salt_with_or_without_a_header() {
    let sandbox = Sandbox::new();
    let with_header = [b"Salted__", &hex("0102030405060708")[..], &hex(PBKDF2_BODY)].concat();
    sandbox
        .pipe(
            "encrypt --mode cbc --password pw --salt 0102030405060708",
            "hello",
        )
        .gives(hex(PBKDF2_BODY));
    sandbox
        .pipe(
            &format!("{DECRYPT} --salt 0102030405060708"),
            hex(PBKDF2_BODY),
        )
        .gives("hello");
    sandbox
        .pipe(&format!("{DECRYPT} --salt 0102030405060708"), &with_header)
        .gives("hello");
    sandbox
        .pipe(&format!("{DECRYPT} --salt 0102030405060709"), &with_header)
        .fails(1, "drop --salt");
    sandbox
        .pipe(&format!("{DECRYPT} --no-salt"), &with_header)
        .fails(1, "drop --no-salt");
    sandbox
        .pipe(&format!("{DECRYPT} --base64"), &with_header)
        .fails(1, "drop --base64");
    sandbox
        .pipe(DECRYPT, hex(PBKDF2_BODY))
        .fails(1, "--salt HEX or --no-salt");
    sandbox
        .pipe(DECRYPT, &with_header[..12])
        .fails(1, "cut short");
    sandbox
        .pipe(DECRYPT, &with_header[..31])
        .fails(1, "cut short");
}

#[test]
fn base64_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let wrapped = format!(
        "\r\n  {}\r\n\t{} \r\n\r\n",
        &PBKDF2_FILE[..7],
        &PBKDF2_FILE[7..]
    );
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    for file in [
        PBKDF2_FILE.into(),
        PBKDF2_FILE.trim_end_matches('=').into(),
        format!("\u{feff}{wrapped}").into_bytes(),
        utf16(&format!("\u{feff}{wrapped}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{wrapped}"), u16::to_be_bytes),
        [
            utf16(&format!("\u{feff}{wrapped}"), u16::to_le_bytes),
            vec![b'\n'],
        ]
        .concat(),
        [
            utf16(&format!("\u{feff}{wrapped}"), u16::to_be_bytes),
            vec![b'\n'],
        ]
        .concat(),
    ] {
        sandbox
            .pipe(&format!("{DECRYPT} --base64"), &file)
            .gives("hello");
        sandbox.pipe(DECRYPT, &file).gives("hello");
    }
    let mut half_a_character = utf16(&format!("\u{feff}{PBKDF2_FILE}"), u16::to_le_bytes);
    half_a_character.push(b'A');
    sandbox
        .pipe(&format!("{DECRYPT} --base64"), half_a_character)
        .fails(1, "base64");
    sandbox
        .pipe(&format!("{DECRYPT} --base64"), PBKDF2_FILE.repeat(2))
        .fails(1, "goes on after");
    sandbox
        .pipe(
            &format!("{DECRYPT} --base64"),
            PBKDF2_FILE.replace('W', "!"),
        )
        .fails(1, "holds `!`");
    sandbox
        .pipe(&format!("{DECRYPT} --base64"), &PBKDF2_FILE[..41])
        .fails(1, "cut short");
}

#[test]
fn a_password_file_with_crlf() {
    let sandbox = Sandbox::new();
    sandbox.write("pw", "pw\r\n");
    sandbox
        .pipe(
            "decrypt --mode cbc --base64 --password-file pw --allow=odd-password",
            PBKDF2_FILE,
        )
        .gives("hello");
    sandbox
        .pipe("decrypt --mode cbc --raw-password-file pw", PBKDF2_FILE)
        .fails(1, "a line end");
    // From `openssl enc -aes-256-cbc -pbkdf2 -a -pass file:pw`.
    let theirs = "U2FsdGVkX18VWNw4QK468F6MTH3CILLsTsISVlXtCco=";
    sandbox
        .pipe("decrypt --mode cbc --base64 --raw-password-file pw", theirs)
        .gives("hello");
    sandbox
        .pipe("decrypt --mode cbc --pass file:pw", theirs)
        .gives("hello");
    sandbox.write("ours", PBKDF2_FILE);
    sandbox
        .sh("taes inspect ours --guess --password-file pw | head -1 | sh")
        .gives("hello");
}

#[test]
fn a_password_file_that_openssl_reads_otherwise_is_refused() {
    if !have(OPENSSL) {
        return;
    }
    let sandbox = Sandbox::new();
    for (file, mode) in [
        ("pw\r\n", "ctr"),
        ("\u{feff}pw\n", "ctr"),
        ("pw\r\n", "cbc"),
    ] {
        sandbox.write("pw", file);
        let (openssl, ours) = (
            format!("openssl enc -aes-256-{mode} -pbkdf2"),
            format!("-q --mode {mode}"),
        );
        sandbox
            .sh(&format!("{openssl} -pass file:pw -in key -out e"))
            .ok();
        for call in ["decrypt e", "encrypt key"] {
            let run = sandbox.taes(&format!("{call} {ours} --password-file pw"));
            run.ends(2, "--pass file:F")
                .fails(2, "--allow=odd-password");
        }
        sandbox
            .taes(&format!("decrypt e {ours} --pass file:pw"))
            .gives(KEY);
        sandbox.sh(&format!("taes encrypt key {ours} --password-file pw --allow=odd-password | {openssl} -d -k pw")).gives(KEY);
        // Where openssl has no part, the file is as good as a clean one.
        sandbox.sh("taes encrypt key --mode taes --password-file pw | taes decrypt --mode taes --password pw").gives(KEY);
    }
}

#[test]
fn data_that_was_never_padded() {
    let sandbox = Sandbox::new();
    let options = format!("--key {KEY_128} --iv {}", "0".repeat(32));
    let ciphertext = hex("a3a5fcf64804dbb99b2781aebfe338c9");
    sandbox
        .pipe(&format!("decrypt --mode cbc {options}"), &ciphertext)
        .fails(1, "--no-padding");
    sandbox
        .pipe(
            &format!("decrypt --mode cbc {options} --no-padding"),
            &ciphertext,
        )
        .gives(b"hello\0\0\0\0\0\0\0\0\0\0\0");
    let in_two_pieces = format!(
        r"(printf '\0\0\0\0\0'; sleep 0.1; printf '\0\0\0\0\0') | taes encrypt --mode ctr {options}"
    );
    sandbox
        .sh(&in_two_pieces)
        .gives(hex("c6a13b37878f5b826f4f"));
}

#[test]
fn an_empty_file_comes_back_and_salts_differ() {
    let sandbox = Sandbox::new();
    let encrypt = || {
        sandbox
            .taes("encrypt --mode cbc --password pw")
            .ends(0, "cannot detect tampering")
            .stdout
    };
    let (first, second) = (encrypt(), encrypt());
    assert!(first.len() == 32 && first[..8] == *b"Salted__" && first[8..16] != second[8..16]);
    sandbox.pipe(&format!("{DECRYPT} -o out"), first).ok();
    assert_eq!(sandbox.read("out"), b"");
}

#[test]
fn is_recognised_without_a_mode() {
    let sandbox = Sandbox::new();
    sandbox.write("text", PBKDF2_FILE);
    sandbox.write(
        "binary",
        sandbox
            .pipe("encrypt --mode ofb --password pw", "hello")
            .ok(),
    );
    sandbox
        .taes("decrypt binary --password pw")
        .fails(1, "`openssl enc` file");
    sandbox
        .taes("decrypt text --password pw")
        .fails(1, "--base64 and the --mode");
    sandbox
        .taes("decrypt text --password pw --base64")
        .fails(2, "`openssl enc` file");
    let report = sandbox.taes("inspect text --json").json();
    let expected = serde_json::json!({
        "format": "openssl", "base64": true, "secret": "password", "salt": "0102030405060708", "ciphertext_size": 16,
    });
    assert_eq!(report, expected);
    assert!(
        sandbox
            .taes("inspect binary")
            .text()
            .contains("5 bytes of ciphertext")
    );
}

#[test]
fn the_hint_knows_other_digests_and_modes_and_offers_no_chance_fit() {
    let sandbox = Sandbox::new();
    let salted = "--password pw --salt 0102030405060708 --salt-header";
    for (made, given, hint) in [
        ("--mode cbc --md sha512", "", "--kdf pbkdf2 --md sha512;"),
        (
            "--mode cbc --kdf legacy --md md5",
            "--md md5",
            "--kdf legacy --md md5;",
        ),
        (
            "--mode cbc --kdf legacy",
            "--iter 5",
            "--kdf legacy and no --iter;",
        ),
        ("--mode ctr --bits 128", "", "--mode ctr --bits 128;"),
        ("--mode cbc --no-padding", "", "--no-padding"),
    ] {
        let file = sandbox.taes(&format!("encrypt key {made} {salted}")).ok();
        sandbox
            .pipe(&format!("{DECRYPT} {given}"), file)
            .fails(1, &format!("fits with {hint}"));
    }
    for wrong in 0..10 {
        let run = sandbox
            .pipe(&format!("{DECRYPT}{wrong}"), PBKDF2_FILE)
            .ends(1, "--guess");
        assert!(!run.stderr.contains("fits with") && !run.stderr.contains("--no-padding"));
    }
}

#[test]
fn a_guess_is_a_command_that_opens_the_file() {
    if !have(OPENSSL) {
        return;
    }
    let sandbox = Sandbox::new();
    let text = "It was a dark and stormy night. ".repeat(50).into_bytes();
    sandbox.write("pw", "pw\r\n");
    for (theirs, plaintext) in [
        ("-aes-256-cbc -md sha512 -pbkdf2", data(1000)),
        ("-aes-128-ctr -md md5 -a", text.clone()),
        (
            "-aes-192-cfb8 -md sha3-256 -iter 1000 -nosalt -a -A",
            text[..60].into(),
        ),
        ("-aes-256-ecb -md sha1 -iter 20000 -nopad", text.clone()),
    ] {
        sandbox.write("in", &plaintext);
        sandbox
            .sh(&format!(
                "openssl enc -in in -out \"it's made\" {theirs} -pass file:pw"
            ))
            .ok();
        let answer = sandbox
            .sh("taes inspect \"it's made\" --guess --pass file:pw")
            .text();
        assert!(
            answer.contains("# strong") && !answer.contains("stormy"),
            "{answer}"
        );
        assert_eq!(
            answer.contains("no padding to check"),
            theirs.contains("ctr") || theirs.contains("cfb")
        );
        sandbox.sh(answer.lines().next().unwrap()).gives(plaintext);
        assert_eq!(sandbox.list("."), "in it's made key pw");
    }
}

#[test]
fn a_guess_says_what_it_cannot_tell() {
    let sandbox = Sandbox::new();
    let guess = |options: &str, plaintext: &[u8]| {
        let encrypt =
            format!("encrypt --password pw --salt 0102030405060708 --salt-header {options}");
        sandbox.pipe(
            "inspect - --guess --password pw --json",
            sandbox.pipe(&encrypt, plaintext).ok(),
        )
    };
    // Three modes agree on the first block, and the rest of compressed data looks random.
    let report = guess(
        "--mode ofb",
        &[&b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..], &data(999)].concat(),
    )
    .json();
    let brief = |each: &serde_json::Value| {
        format!("{} {}", each["options"][1], each["evidence"]).replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(report["guesses"].as_array().unwrap().iter().map(brief)),
        ["ctr weak", "cfb weak", "ofb weak"]
    );

    let report = guess(&format!("--mode cbc --iv {IV}"), KEY.as_bytes()).json();
    assert!(
        report["guesses"][0]["reasons"]
            .to_string()
            .contains("add --iv")
    );
    let run = guess("--mode ctr", &data(1000)).ends(1, "too weak");
    assert!(!String::from_utf8(run.stdout).unwrap().contains("strong"));
    sandbox
        .taes("inspect key --password pw")
        .fails(2, "only for --guess");
}

#[cfg(unix)]
#[test]
fn a_guess_names_no_descriptor_that_will_be_gone() {
    let sandbox = Sandbox::new();
    sandbox.write("pw", "pw");
    sandbox
        .pipe("encrypt --mode cbc --password pw -o c", KEY)
        .ok();
    let guess = sandbox
        .sh("taes inspect c --guess --password-file /dev/fd/3 3<pw")
        .ok();
    assert!(guess.starts_with(b"taes decrypt c --mode cbc --bits 256 --kdf pbkdf2\n"));
}

/// OpenSSL 4 made these.
#[test]
fn files_with_rare_digests_open() {
    for (options, file) in [
        (
            "--md keccak-256 --kdf legacy",
            "U2FsdGVkX1/8IlzqdrxuH+xNGEIV69nEUx9kRbAcWks=",
        ),
        (
            "--md keccak-256 --iter 3",
            "U2FsdGVkX19tEITlunI6Wd+T0JthX+eQnPvQx9matw8=",
        ),
        (
            "--md sha256-192 --kdf legacy",
            "U2FsdGVkX1/DlFHet7/GLGOyIWMFRBxgLSJqzDkYxUM=",
        ),
        (
            "--md sha256-192 --iter 3",
            "U2FsdGVkX1/k9PtyIX1fti1Z1p0MQf2fWdOXelOHPpk=",
        ),
        (
            "--md md5-sha1 --kdf legacy",
            "U2FsdGVkX1+v9gvSQ/+zy7AYmVzMFrpPNcCtHfoEzn4=",
        ),
        (
            "--md md5-sha1 --iter 3",
            "U2FsdGVkX19VHJSKXa9BqRGTSJ+fy6SsF53m9aJEr8I=",
        ),
    ] {
        Sandbox::new()
            .pipe(&format!("{DECRYPT} {options}"), file)
            .gives("hello");
    }
}
