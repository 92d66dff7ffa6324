//! Wrong calls, limits, secrets however they were saved, and the small commands.

#![cfg(unix)]

use crate::common::*;

/// FIPS 197, appendix C.1.
const PLAIN: &str = "00112233445566778899aabbccddeeff";
const CIPHER: &str = "69c4e0d86a7b0430d8cdb78070b4c55a";

/// RFC 4493's key, which is also that of FIPS 197, appendix A.1.
const RFC_KEY: &str = "2b7e151628aed2a6abf7158809cf4f3c";

/// A line as Unix and Windows programs save it.
fn saved_forms(line: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{line}\r\n");
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|unit| windows.encode_utf16().flat_map(unit).collect());
    [
        line.into(),
        format!("{line}\n"),
        format!("{line}\r\n"),
        windows,
    ]
    .map(String::into_bytes)
    .into_iter()
    .chain(utf16)
    .collect()
}

#[test]
fn wrong_calls_exit_2_and_never_quote_the_secret() {
    let sandbox = Sandbox::new();
    let table = "
        encrypt --key-file key --tweak IV                              | --tweak would be ignored
        encrypt --key-file key --mode ctr --iv IV --tweak-password t   | --tweak-password would be ignored
        encrypt --key-file key --mode xts --stealing cs1               | --stealing would be ignored
        encrypt --key-file key --mode ecb --fixed-tweak                | --fixed-tweak would be ignored
        encrypt --key-file key --mode ecb --iv IV                      | --iv would be ignored
        encrypt --key-file key --mode taes --iv IV                     | --iv would be ignored
        encrypt --password SECRET --mode ecb --iv IV                   | --iv would be ignored
        encrypt --password SECRET --mode cbc --iv-prefix               | --iv-prefix would be ignored
        encrypt --key-file key --mode cbc --iv IV --iv-prefix          | cannot be used with
        encrypt --key-file key --mode gcm --iv IV --iv-len 16          | --iv-len would be ignored
        encrypt --key-file key --mode ctr --iv IV --tag-len 12         | --tag-len would be ignored
        encrypt --key-file key --mode gcm --iv IV --tag-len 128        | divide bits by 8
        encrypt --key-file key --mode taes --plain64                   | --plain64 would be ignored
        encrypt --key-file key --mode xts --plain64 --sector-size 520  | multiple of 512
        encrypt --password SECRET --md sha512                          | --md would be ignored
        encrypt --password SECRET --mode cbc --kdf legacy --salt-len 16   | --salt-len would be ignored
        encrypt --password SECRET --mode cbc --salt IV                 | pass --salt-len
        encrypt --password SECRET --mode cbc --salt-header             | --salt-header would be ignored
        encrypt --password SECRET --mode cbc --one-line                | --one-line would be ignored
        encrypt --pass SECRET                                          | --pass takes
        encrypt --pass env:SECRET                                      | is not set
        encrypt --key-env SECRET                                       | is not set
        encrypt --key-file -                                           | cannot both come
        decrypt --key-file key --mode ctr --iv IV --salvage            | cannot be used with
        encrypt --key-file key --mode cbc --iv IV --aad 00             | --aad would be ignored
        encrypt --key-file key --mode ctr --iv IV --no-padding         | --no-padding would be ignored
        encrypt --key-file key --sector-size 512                       | --sector-size would be ignored
        encrypt --key-file key --mode taes --first-sector 1            | --first-sector would be ignored
        encrypt --key-file key --mode ecb --kdf legacy                 | --kdf would be ignored
        encrypt --password SECRET --iter 5                             | --iter would be ignored
        encrypt --password SECRET --mode cbc --kdf legacy --iter 5        | --iter would be ignored
        encrypt --password SECRET --mode taes --salt 0102030405060708  | --salt would be ignored
        encrypt --password SECRET --no-salt                            | --no-salt would be ignored
        encrypt --password SECRET --base64                             | --base64 would be ignored
        encrypt --password SECRET --bits 128                           | --bits 128 would be ignored
        encrypt --key-file key --mode ecb --bare                       | --bare would be ignored
        decrypt --key-file key --mode ecb --offset 1                   | would be ignored
        encrypt --key-file key --offset 1                              | --offset
        encrypt --password SECRET --bare                               | takes a key
        encrypt --password SECRET --mode gcm --iv IV                   | takes a key
        encrypt --password SECRET --mode xts                           | takes a key
        encrypt --password SECRET --mode hctr2                         | takes a key
        encrypt --key-file key --mode hctr2 --tweak IV                 | --tweak would be ignored
        encrypt --key-file key --mode hctr2 --plain64 --sector-size 16 | multiple of 512
        encrypt --password SECRET --key-file key --mode taes           | cannot be used with
        encrypt --password --force                                     | value is missing
        encrypt --password SECRET --mode taes --tweak-password -q      | value is missing
        encrypt --password-env SECRET                                  | is not set
        encrypt --key-file key --mode cbc                              | needs --iv
        encrypt --key-file key --mode gcm                              | needs --iv
        encrypt --key-file key --mode cbc --iv 00                      | needs 16 bytes
        encrypt --key-file key --mode taes --tweak IV00                | needs 16 bytes
        encrypt --password SECRET --mode cbc --salt 01                 | needs 8 bytes
        encrypt --key SECRET --mode ecb                                | character 1 is not
        encrypt --key IV0 --mode ecb                                   | odd number
        encrypt --key IV00 --mode ecb                                  | has 17 bytes
        encrypt --key IV                                               | 32 bytes
        encrypt --key IV --mode xts                                    | XTS takes 32 or 64
        encrypt --key IVIV --mode xts                                  | equal
        encrypt --key-file key --mode ecb --bits 128                   | --bits 128 needs
        encrypt --raw-key-file key --mode ecb                          | --key-file if
        encrypt --key-file key --backend quantum                       | This CPU runs
        encrypt --key-file /dev/stdin                                  | cannot both come
        encrypt --key-file key --threads 0                             | 1..=256
        encrypt --key-file key --threads 257                           | 1..=256
        encrypt --password SECRET --mode cbc --iter 0                  | 1..=100000000
        encrypt --password SECRET --mode cbc --iter 100000001          | 1..=100000000
        encrypt --key-file key --mode xts --sector-size 15             | 16 bytes to 16 MiB
        encrypt --key-file key --mode xts --sector-size 17M            | 16 bytes to 16 MiB
        keygen --mode xts --bits 192                                   | no 192-bit
        rand 99999999999T                                              | below 2^64
        schedule                                                       | needs a key";
    for (call, message) in table.lines().filter_map(|line| line.split_once(" | ")) {
        let run = sandbox
            .pipe(&format!("{} -o out", call.replace("IV", IV)), [0; 32])
            .ends(2, message);
        assert!(
            !run.stderr.contains("SECRET") && !run.stderr.contains(IV),
            "{}",
            run.stderr
        );
        assert_eq!(sandbox.list("."), "key");
    }
}

#[test]
fn an_endless_secret_file_is_refused_under_a_memory_cap() {
    let sandbox = Sandbox::new();
    for option in [
        "--key-file",
        "--raw-key-file",
        "--password-file",
        "--raw-password-file",
    ] {
        sandbox
            .sh(&format!("ulimit -v 65536; taes encrypt {option} /dev/zero"))
            .fails(1, "limit of 64 KiB");
    }
}

#[test]
fn a_key_however_it_is_written() {
    let sandbox = Sandbox::new();
    let encrypt =
        |option: &str| sandbox.pipe(&format!("encrypt --mode taes {option} secret"), hex(PLAIN));
    for line in [
        KEY_128,
        "0X000102030405060708090A0B0C0D0E0F",
        " 00:01:02:03 0x04 0x05\t0607\n08090a0b0c0d0e0f ",
    ] {
        for file in saved_forms(line) {
            sandbox.write("secret", file);
            encrypt("--key-file").gives(hex(CIPHER));
        }
    }
    sandbox.write("secret", hex(KEY_128));
    encrypt("--raw-key-file").gives(hex(CIPHER));
    encrypt("--key-file").fails(2, "--raw-key-file");
    sandbox.write("secret", "0x1 0x2 ".repeat(16));
    encrypt("--key-file").fails(2, "odd number");
}

#[test]
fn a_password_however_it_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("in", [0; 16]);
    let encrypt = |options: &str| {
        sandbox.sh(&format!(
            "taes encrypt in --mode taes --allow=odd-password {options}"
        ))
    };
    let password = " p\u{e4}ss \u{1f511} ";
    let expected = encrypt(&format!("--password '{password}'")).ok();
    assert_ne!(
        encrypt(&format!("--password '{}'", password.trim())).ok(),
        expected
    );
    for file in saved_forms(password)
        .into_iter()
        .chain([format!("{password}\nsecond line\n").into_bytes()])
    {
        sandbox.write("secret", file);
        encrypt("--password-file secret").gives(&expected);
    }
    for (file, message) in [
        (&b""[..], "empty"),
        (b"\npw\n", "empty"),
        (b"\xff\xfep", "UTF-16"),
        (b"pw\0x", "not text"),
    ] {
        sandbox.write("secret", file);
        encrypt("--password-file secret").fails(2, message);
    }
    encrypt("--password-file absent").fails(1, "cannot open the password file: No such file");
}

#[test]
fn keygen() {
    let sandbox = Sandbox::new();
    for (options, digits) in [("", 64), ("--bits 128", 32), ("--mode xts", 128)] {
        let [first, second] = [(); 2].map(|()| sandbox.taes(&format!("keygen {options}")).text());
        assert!(hex(first.trim_end()).len() * 2 == digits && first != second);
    }
    sandbox.taes("keygen -o key").fails(1, "--force");
    assert_eq!(sandbox.read("key"), KEY.as_bytes());
}

#[test]
fn mac() {
    let sandbox = Sandbox::new();
    let message = hex("6bc1bee22e409f96e93d7e117393172a");
    let mac = |options: &str| sandbox.pipe(&format!("mac --key {RFC_KEY} {options}"), &message);
    mac("").gives("070a16b46b4d4144f79bdd9dd04a287c\n");
    mac("--verify 070A16B46B4D4144F79BDD9DD04A287C").gives("");
    mac("--verify 070a16b46b4d4144f79bdd9dd04a287d").fails(1, "does not match");
    mac("--verify 070a16b46b4d4144").fails(2, "needs 16 bytes");
    let tag = taes_reference::mode::cmac(
        &taes_reference::Cipher::new(&hex(KEY)).unwrap(),
        &data(BATCH),
    );
    assert_eq!(
        hex(sandbox
            .pipe("mac --key-file key", data(BATCH))
            .text()
            .trim_end()),
        tag
    );
}

#[test]
fn rand() {
    let sandbox = Sandbox::new();
    let mut expected = vec![0; 200_001];
    taes::CtrDrbg::from_seed(&[1, 2]).fill(&mut expected);
    sandbox.taes("rand 200001 --seed 0102").gives(expected);
    sandbox.taes("rand 0").gives("");
    let [first, second] = [(); 2].map(|()| sandbox.taes("rand 1K").ok());
    assert!(first.len() == 1024 && first != second);
}

#[test]
fn schedule() {
    let sandbox = Sandbox::new();
    let lines = |options: &str| -> Vec<String> {
        sandbox
            .taes(&format!("schedule --key {RFC_KEY} {options}"))
            .text()
            .lines()
            .map(String::from)
            .collect()
    };
    let mut keys = lines("");
    assert_eq!(
        (keys.len(), &*keys[0], &*keys[10]),
        (11, RFC_KEY, "d014f9a8c9ee2589e13f0cc8b6630ca6")
    );
    keys[5] = "d5d1c6f87c839d87caf2b8bc11f915bc".into();
    assert_eq!(lines("--tweak 01000000000000000000000000000000"), keys);
}

#[test]
fn help_completions_and_the_manual_name_the_options() {
    let sandbox = Sandbox::new();
    for call in [
        "encrypt --help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        assert!(
            sandbox
                .taes(call)
                .text()
                .replace('\\', "")
                .contains("raw-password-file"),
            "{call}"
        );
    }
    sandbox.taes("").fails(2, "Usage: taes");
}

#[test]
fn slips_with_secrets() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .taes(&format!("encrypt --key-file {KEY}"))
        .ends(1, "cannot open the key file");
    assert!(!run.stderr.contains(KEY));
    sandbox
        .taes("mac . --key-file key")
        .fails(2, "run it on each");
    sandbox.write("long", "p".repeat(1024));
    for (options, warning) in [
        ("--mode ctr --password=-q --no-salt", "share a keystream"),
        (
            "--mode ofb --password -x --salt 0102030405060708",
            "share a keystream",
        ),
    ] {
        let _ = sandbox.taes(&format!("encrypt {options}")).ends(0, warning);
    }
    sandbox
        .taes("encrypt -q --mode cbc --raw-password-file long")
        .fails(2, "1023 bytes");
    sandbox
        .taes("encrypt -q --mode taes --password=")
        .fails(2, "password is empty");
    sandbox
        .taes("encrypt --mode taes --password= --allow=odd-password")
        .ok();
}

#[test]
fn each_command_takes_only_its_own_values_of_allow_and_its_help_is_compact() {
    let sandbox = Sandbox::new();
    for (command, other) in [
        ("encrypt", "odd-input"),
        ("decrypt", "hard-links"),
        ("rekey", "unproven-keys"),
    ] {
        sandbox
            .taes(&format!(
                "{command} key --key-file key --allow=empty-input,{other}"
            ))
            .fails(2, "invalid value");
        let help = sandbox.taes(&format!("{command} --help")).text();
        assert!(help.contains("odd-password") && !help.contains(other));
        sandbox.taes(&format!("{command} -h")).gives(help);
    }
}

#[test]
fn a_digest_is_no_kdf() {
    for (option, digest) in [("--kdf md5", "md5"), ("--kdf=sha256", "sha256")] {
        let run = Sandbox::new().taes(&format!("decrypt key --mode cbc --password pw {option}"));
        run.fails(2, &format!("--kdf legacy --md {digest}"));
    }
}
