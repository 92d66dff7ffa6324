//! Messages, keys and passwords after mail, URLs, shells and editors, and files that are not what the call expects.

#![cfg(unix)]

use base64::prelude::*;

use crate::common::*;

fn ctr() -> String {
    format!("--mode ctr --key-file key --iv {IV}")
}

fn wrapped(text: &str, width: usize, gap: &str) -> String {
    Vec::from_iter(text.as_bytes().chunks(width).map(String::from_utf8_lossy)).join(gap)
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn spellings(bytes: &[u8]) -> Vec<Vec<u8>> {
    let plain = BASE64_STANDARD.encode(bytes);
    let lines = wrapped(&plain, 64, "\n");
    let armored =
        format!("-----BEGIN ENCRYPTED DATA-----\n{lines}\n-----END ENCRYPTED DATA-----\n");
    let texts = [
        BASE64_URL_SAFE_NO_PAD.encode(bytes),
        BASE64_URL_SAFE.encode(bytes),
        lines
            .replace('+', "%2B")
            .replace('/', "%2f")
            .replace('=', "%3D")
            .replace('\n', "%0D%0A"),
        format!(
            "\"{}\",\n",
            lines
                .replace('/', "\\/")
                .replace('+', "\\u002B")
                .replace('\n', "\\n")
        ),
        format!("b'{plain}'\n"),
        format!("```\n{lines}\n```\n"),
        format!("data:application/octet-stream;base64,{plain}"),
        format!("  {}\n", wrapped(&plain, 76, "\r\n  ")),
        wrapped(&plain, 64, "\r"),
        armored.replace('+', "%2B").replace(' ', "+"),
        armored.clone(),
    ];
    Vec::from_iter(
        texts
            .into_iter()
            .map(String::into_bytes)
            .chain([utf16(&armored)]),
    )
}

#[test]
fn base64_in_every_spelling() {
    let sandbox = Sandbox::new();
    // The long one has escapes across the ends of the decoder's pieces.
    for length in [31, 200, 400_000] {
        let ciphertext = sandbox
            .pipe(&format!("encrypt {}", ctr()), data(length))
            .ok();
        for text in spellings(&ciphertext) {
            sandbox
                .pipe(&format!("decrypt {} --base64", ctr()), text)
                .gives(data(length));
        }
    }
    let openssl = "--mode cbc --password pw --iter 1";
    let file = sandbox
        .pipe(
            &format!("encrypt {openssl} --salt fbeffffbeffffbef --salt-header"),
            data(200),
        )
        .ok();
    for text in spellings(&file) {
        sandbox
            .pipe(&format!("decrypt {openssl}"), &text)
            .gives(data(200));
        assert_eq!(
            sandbox.pipe("inspect - --json", text).json()["salt"],
            "fbeffffbeffffbef"
        );
    }
}

#[test]
fn a_plus_that_became_a_space_never_gives_garbage() {
    let sandbox = Sandbox::new();
    let mut refused = 0;
    for length in 1..=150 {
        let mut plain = BASE64_STANDARD.encode(data(length)).into_bytes();
        // Also where a space is least suspect.
        let places = [0, 63, 64, plain.len() - 1, plain.len() / 2];
        if let Some(symbol) = plain
            .get_mut(places[length % 5])
            .filter(|symbol| **symbol != b'=')
        {
            *symbol = b'+';
        }
        let plain = String::from_utf8(plain).unwrap();
        if BASE64_STANDARD.decode(&plain).is_err() || !plain.contains('+') {
            continue;
        }
        let bare = plain.trim_end_matches('=');
        for text in [plain.clone(), bare.into(), wrapped(bare, 64, "\n") + "\n"] {
            let run = sandbox.pipe(
                &format!("decrypt {} --base64", ctr()),
                text.replace('+', " "),
            );
            refused += usize::from(run.stderr.contains("tr ' ' +"));
            run.fails(1, "base64");
        }
    }
    assert!(refused > 300, "{refused}");
    // The first symbol after the magic is a plus in a quarter of all files.
    sandbox
        .pipe(
            "decrypt --mode cbc --password pw",
            "U2FsdGVkX1 AAgMEBQYHCEy8SDH7c3aAJUP5WWDsGhU",
        )
        .fails(1, "tr ' ' +");
}

#[test]
fn text_that_is_not_quite_base64_is_named() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        (KEY, "it is hex"),
        ("ab+c_def", "both"),
        ("abcd efgh", "only layout"),
        (&format!("{} abcd", "abcd".repeat(1 << 14)), "only layout"),
        (
            &format!("{}abc d", "abcd".repeat((1 << 14) - 1)),
            "only layout",
        ),
        ("abcd%252B", "twice"),
        ("ab%2Bd+efgh+ijk", "tr -d +"),
        ("abcd&#43;", "HTML"),
        ("> abcd\n> efgh", "quoted in a mail"),
        ("abcdef=3D=3D", "quoted-printable"),
        ("{\"data\": \"abcd\"}", "that field"),
        ("abcd\u{a0}efgh", "no-break space"),
        ("-----BEGIN X-----\nabcd\n", "cut short"),
        (
            "Hello\n-----BEGIN X-----\nabcd\n-----END X-----",
            "copy just the message",
        ),
        (
            &"-----BEGIN X-----\nabcd\n-----END X-----\n".repeat(2),
            "one message at a time",
        ),
    ] {
        sandbox
            .pipe(&format!("decrypt {} --base64", ctr()), text)
            .fails(1, cause);
    }
}

#[test]
fn a_bare_mode_refuses_what_looks_like_no_ciphertext_of_its_own() {
    let sandbox = Sandbox::new();
    let armored = sandbox
        .pipe("encrypt --key-file key --armor", data(50))
        .text();
    for (file, remedy) in [
        (
            sandbox.pipe("encrypt --key-file key", data(50)).ok(),
            "needs no --mode",
        ),
        (armored.clone().into(), "needs no --mode"),
        (
            sandbox
                .pipe("encrypt --mode cbc --password pw", data(50))
                .ok(),
            "needs a password",
        ),
        (BASE64_STANDARD.encode(data(40)).into(), "needs --base64"),
        (b"+4H+pHu1dtY=\n".into(), "needs --base64"),
        (utf16("+4H+pHu1dtY=\n")[2..].into(), "iconv -f UTF-16LE"),
        (
            utf16(&BASE64_STANDARD.encode(data(900)))[3..].into(),
            "iconv -f UTF-16LE",
        ),
        (utf16(&armored)[2..].into(), "needs no --mode"),
        (format!("Gr\u{fc}ezi,\n{armored}").into(), "needs no --mode"),
        (
            ("Dear reader,\n".repeat(99) + &armored).into(),
            "needs no --mode",
        ),
        (
            String::from_iter((1..1000).map(|n| format!("{n}\n"))).into(),
            "plain text",
        ),
        (KEY.into(), "xxd -r -p"),
        (b"Dear reader, this is no secret.".into(), "plain text"),
        ([&b"\x89PNG\r\n\x1a\n"[..], &data(9)].concat(), "a picture"),
        (b"age-encryption.org/v1\n-> scrypt".into(), "age -d"),
    ] {
        sandbox.write("in/f", &file);
        for call in [
            format!("decrypt in/f {}", ctr()),
            "decrypt in/f --mode taes --password pw".into(),
            "decrypt in -o out --mode ctr --iv-prefix --key-file key".into(),
            "rekey in/f -o new --mode taes --key-file key --new-key-file key".into(),
        ] {
            sandbox.taes(&format!("{call} -q")).fails(1, remedy);
        }
        assert_eq!(
            (sandbox.list("."), sandbox.list("out")),
            ("in key out".into(), "".into())
        );
        // In CTR both directions are one, so the file is the true ciphertext of this.
        let plaintext = sandbox.pipe(&format!("encrypt {}", ctr()), &file).ok();
        sandbox
            .taes(&format!("decrypt in/f {} --allow=odd-input", ctr()))
            .gives(plaintext);
    }
}

#[test]
fn every_command_names_a_foreign_form() {
    let sandbox = Sandbox::new();
    let sealed = sandbox.pipe("encrypt --key-file key", data(200)).ok();
    let openssl = sandbox
        .pipe("encrypt --mode cbc --password pw", data(200))
        .ok();
    let as_latin_1 = |bytes: &[u8]| String::from_iter(bytes.iter().map(|&byte| char::from(byte)));
    let forms = [
        (utf16(&as_latin_1(&sealed)), "PowerShell"),
        (utf16(&as_latin_1(&openssl)), "PowerShell"),
        (
            format!("\u{feff}{}", as_latin_1(&sealed)).into(),
            "PowerShell",
        ),
        (
            String::from_utf8_lossy(&sealed).as_bytes().into(),
            "PowerShell",
        ),
        (base16ct::lower::encode_string(&openssl).into(), "xxd -r -p"),
        (b"age-encryption.org/v1\n-> scrypt".into(), "age -d"),
        (utf16("-----BEGIN AGE ENCRYPTED FILE-----\r\n"), "age -d"),
        (b"\n-----BEGIN PGP MESSAGE-----\n\njA0E".into(), "gpg -d"),
        // From `gpg --symmetric`.
        (hex("8c0d040903020e00ad82f29705f6ffd23b01"), "gpg -d"),
        (
            [&b"LUKS\xba\xbe\0\x02"[..], &[0; 504]].concat(),
            "cryptsetup",
        ),
        (b"$ANSIBLE_VAULT;1.1;AES256\n".into(), "ansible-vault"),
        (
            b"version https://git-lfs.github.com/spec/v1\n".into(),
            "git lfs pull",
        ),
    ];
    for (file, remedy) in forms {
        sandbox.write("in/f", file);
        for call in [
            "decrypt in/f --key-file key",
            "decrypt in/f --key-file key --bare",
            "decrypt in/f --mode cbc --password pw",
            "decrypt in/f --mode xts --key-file key",
            "decrypt in -o out --key-file key",
            "verify in/f --key-file key",
            "rekey in/f --key-file key --new-password pw",
            "rekey in/f -o new --key-file key --mode taes --new-password pw",
            "inspect in/f",
            "inspect in/f --guess --password pw",
        ] {
            let run = sandbox.taes(call);
            assert!(
                !run.stderr.contains("--salt") && !run.stderr.contains("encrypted with --mode")
            );
            run.fails(1, remedy);
        }
    }
    for (file, advice) in [
        (BASE64_STANDARD.encode(&sealed).into(), "base64 -d"),
        (
            b"\x1f\x8b\x08\0\0\0\0\0\0\x03".to_vec(),
            "decompress it first",
        ),
        (b"Dear reader, this is no secret.".into(), "plain text"),
        (Vec::new(), "empty"),
        (data(100), "--mode or --bare"),
    ] {
        let run = sandbox
            .pipe("verify - --key-file key --json", file)
            .ends(1, advice);
        assert!(
            String::from_utf8(run.stdout)
                .unwrap()
                .contains("\"wrong_format\"")
        );
    }
}

#[test]
fn a_wrong_key_is_not_sent_to_no_padding() {
    let sandbox = Sandbox::new();
    let ciphertext = sandbox
        .pipe(&format!("encrypt --mode cbc --key-file key --iv {IV}"), KEY)
        .ok();
    let run = sandbox.pipe(
        &format!("decrypt --mode cbc --key {IV} --iv {IV}"),
        ciphertext,
    );
    assert!(
        !run.ends(1, "the key or --mode is wrong")
            .stderr
            .contains("--no-padding")
    );
}

#[test]
fn a_key_as_it_was_printed_and_from_wherever() {
    let sandbox = Sandbox::new();
    let tag = sandbox.pipe("mac --key-file key", "").ok();
    let upper = KEY.to_uppercase();
    for text in [
        format!("salt=0102030405060708\nkey={upper}\niv ={IV}\n"),
        format!("{{ 0x{} }};", wrapped(KEY, 2, ", 0x")),
        wrapped(&upper, 2, "-"),
        format!("'{KEY}'"),
        format!("# a key\nexport AES_KEY=\"{KEY}\"\n"),
    ] {
        sandbox.write("k", &text);
        sandbox.write("wide", utf16(&text));
        let script = r#": >in; taes mac in --key-file k && taes mac in --key-file - <wide && taes mac in --key="$(cat k)" &&
            cat k | taes mac in --key-file - && K=$(cat k) taes mac in --key-env K"#;
        let run = sandbox.sh(script);
        assert_eq!(run.stderr, "");
        run.gives(tag.repeat(5));
    }
    let base64 = BASE64_STANDARD.encode(data(32));
    for (option, file, remedy) in [
        (
            "--key-file",
            format!("{base64}\n").into_bytes(),
            "looks like base64",
        ),
        (
            "--key-file",
            format!("KEY=\"{base64}\"").into(),
            "looks like base64",
        ),
        (
            "--key-file",
            BASE64_URL_SAFE_NO_PAD.encode(data(16)).into(),
            "looks like base64",
        ),
        ("--raw-key-file", base64.clone().into(), "looks like base64"),
        (
            "--raw-key-file",
            [data(32), b"\n".into()].concat(),
            "line end",
        ),
        ("--key-file", data(32), "--raw-key-file"),
        (
            "--key-file",
            b"correct horse battery staple".into(),
            "--password-file",
        ),
        (
            "--key-file",
            b"# created: today\nAGE-SECRET-KEY-1".into(),
            "-i",
        ),
        ("--key-file", format!("{:?}", data(32)).into(), "decimal"),
    ] {
        sandbox.write("k", file);
        let run = sandbox.taes(&format!("mac {option} k")).ends(2, remedy);
        assert!(!run.stderr.contains(&base64[..8]));
    }
    sandbox.write("k", KEY.replace('a', "o"));
    assert!(
        !sandbox
            .taes("mac --key-file k")
            .ends(2, "character 22")
            .stderr
            .contains("--raw-key-file")
    );
}

#[test]
fn a_password_from_standard_input_and_a_file_that_is_absent() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "encrypt key -o s --argon2-memory 1M --password-file -",
            "pw\r\n",
        )
        .ok();
    sandbox.taes("decrypt s --password pw").gives(KEY);
    sandbox
        .pipe("decrypt s --password-file -", "")
        .fails(2, "holds no password");
    sandbox
        .sh("taes decrypt --password-file - <s")
        .fails(2, "cannot both come");
    sandbox
        .sh("taes encrypt s --key-file - -o key -f <key")
        .fails(2, "holds the secret");
    for option in [
        "--key-file absent",
        "--password-file absent.txt",
        "--kfile absent.pw",
    ] {
        sandbox
            .taes(&format!("encrypt key {option}"))
            .fails(1, " file absent");
    }
    assert!(
        !sandbox
            .taes("encrypt key --password-file hunter2")
            .ends(1, "No such file")
            .stderr
            .contains("hunter2")
    );
}

#[test]
fn a_stray_space_in_a_password_is_refused_or_mentioned() {
    let sandbox = Sandbox::new();
    sandbox
        .taes("encrypt key -o s --password pw --argon2-memory 1M")
        .ok();
    for (password, finding) in [
        ("pw ", "ends in a space"),
        (" pw", "starts with a space"),
        ("pw\r", "a line end"),
        ("pw\u{a0}", "invisible space"),
        ("\"pw\"", "a quote"),
    ] {
        for call in ["decrypt s", "verify s"] {
            sandbox
                .sh(&format!("taes {call} -q --password '{password}'"))
                .fails(1, finding);
        }
        let with_password =
            |call: &str| sandbox.sh(&format!("taes {call} --password '{password}'"));
        for mode in ["cbc", "ctr", "taes"] {
            let options = format!("-q --mode {mode} --allow=odd-password");
            with_password(&format!("encrypt key -o old -f {options}")).ok();
            with_password(&format!("decrypt old -q --mode {mode}")).fails(2, finding);
            with_password(&format!("decrypt old {options}")).gives(KEY);
        }
        with_password("encrypt key -q").fails(2, finding);
        with_password("encrypt key -o odd -f --argon2-memory 1M --allow=odd-password").ok();
        with_password("decrypt odd").gives(KEY);
    }
    assert!(
        !sandbox
            .taes("decrypt s --password other")
            .ends(1, "wrong secret")
            .stderr
            .contains("space")
    );
}

#[test]
fn bash_completes_file_names_and_still_the_words() {
    if !have("command -v bash") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("my notes.taes", "");
    let complete = |words: &str| {
        let script = format!(
            r#"eval "$(taes completions bash)"; COMP_WORDS=(taes {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _taes taes "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; printf '%s\n' "${{COMPREPLY[@]}}" | sort"#
        );
        run(sandbox.command("bash").args(["-c", &script]), b"").text()
    };
    assert_eq!(complete("decrypt ''"), "key\nmy notes.taes\n");
    assert_eq!(complete("encrypt -q --key-file m"), "my notes.taes\n");
    assert_eq!(complete("decrypt --mode cf"), "cfb\ncfb8\n");
    assert_eq!(complete("decrypt --salv"), "--salvage\n");
    assert_eq!(complete("dec"), "decrypt\n");
    assert_eq!(complete("completions z"), "zsh\n");
}

#[test]
fn standard_streams_that_do_not_block_are_waited_for() {
    use std::io::{Read, Write};
    let sandbox = Sandbox::new();
    let ((input, mut feed), (mut drain, output)) =
        (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    rustix::fs::fcntl_setfl(&input, rustix::fs::OFlags::NONBLOCK).unwrap();
    rustix::fs::fcntl_setfl(&output, rustix::fs::OFlags::NONBLOCK).unwrap();
    let call = format!("encrypt {}", ctr());
    let mut child = sandbox
        .command(TAES)
        .args(call.split(' '))
        .stdin(input)
        .stdout(output)
        .spawn()
        .unwrap();
    let (pause, mut result) = (
        || std::thread::sleep(std::time::Duration::from_millis(200)),
        Vec::new(),
    );
    std::thread::scope(|scope| {
        // At first there is nothing to read, and then no room to write.
        pause();
        scope.spawn(move || feed.write_all(&data(THREADED)).unwrap());
        pause();
        drain.read_to_end(&mut result).unwrap();
    });
    assert!(child.wait().unwrap().success());
    sandbox.pipe(&call, data(THREADED)).gives(result);
}

#[test]
fn an_openssl_file_in_utf_16_without_a_mark_is_sent_to_iconv() {
    let sandbox = Sandbox::new();
    let text = sandbox
        .taes("encrypt key --mode cbc --password pw --base64")
        .text();
    for call in [
        "decrypt --mode cbc",
        "decrypt --mode cbc --base64",
        "inspect - --guess",
    ] {
        let run = sandbox.pipe(&format!("{call} --password pw"), &utf16(&text)[2..]);
        assert!(!run.stderr.contains("--salt"));
        run.fails(1, "iconv -f UTF-16LE");
    }
}
