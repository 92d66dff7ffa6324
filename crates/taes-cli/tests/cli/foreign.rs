//! Other programs' files, made and read by those programs. `make test-foreign` runs the tests that are ignored here.

#![cfg(unix)]

use crate::common::*;

const DIGESTS: [&str; 16] = [
    "md5",
    "sha1",
    "sha224",
    "sha256",
    "sha384",
    "sha512",
    "sha512-224",
    "sha512-256",
    "sha3-224",
    "sha3-256",
    "sha3-384",
    "SHA3-512",
    "blake2b512",
    "blake2s256",
    "ripemd160",
    "sm3",
];
/// Those that OpenSSL has since 3.2, and one that it always had.
const RARE_DIGESTS: [&str; 6] = [
    "keccak-224",
    "keccak-256",
    "keccak-384",
    "keccak-512",
    "sha256-192",
    "md5-sha1",
];
const MODES: [&str; 6] = ["ecb", "cbc", "cfb", "cfb8", "ofb", "ctr"];

/// One call as each program spells it.
#[derive(Default)]
struct Calls {
    ours: String,
    theirs: String,
}

impl Calls {
    fn add(&mut self, ours: &str, theirs: &str) {
        self.ours += &format!(" {ours}");
        self.theirs += &format!(" {theirs}");
    }
}

/// Every digest with every mode and both derivations, and a seeded choice of all else, in both directions.
fn exchange_with(openssl: &str, digests: &[&str]) {
    let sandbox = Sandbox::new();
    let has_salt_length = sandbox
        .sh(&format!("{openssl} enc -help 2>&1"))
        .text()
        .contains("-saltlen");
    let password_files = [
        b"plain\n".to_vec(),
        b"\xef\xbb\xbfwindows \r\n".to_vec(),
        b"before\0after\nmore".to_vec(),
        [&[b'x'; 126][..], b"\ryz"].concat(),
        Vec::from_iter((0..70_000).map(|index| b'a' + (index % 23) as u8)),
    ];
    let mut dice = data(1 << 14).into_iter().map(usize::from);
    let mut roll = |sides: usize| dice.next().unwrap() % sides;
    for case in 0..2 * digests.len() * MODES.len() {
        let (digest, mode, is_pbkdf2) = (
            digests[case % digests.len()],
            MODES[case / digests.len() % 6],
            case >= 6 * digests.len(),
        );
        let bits = [128, 192, 256][roll(3)];
        let mut calls = Calls::default();
        calls.add(
            &format!("--mode {mode} --bits {bits} --md {digest}"),
            &format!("-aes-{bits}-{mode} -md {digest}"),
        );
        match (is_pbkdf2, roll(12)) {
            (false, _) => calls.add("--kdf legacy", ""),
            (true, 0) => calls.add("", "-pbkdf2"),
            (true, count) => calls.add(
                &format!("--kdf pbkdf2 --iter {count}"),
                &format!("-iter {count}"),
            ),
        }
        let mut salt = "0102030405060708";
        let is_salted = roll(5) > 0;
        if is_salted && is_pbkdf2 && has_salt_length && roll(2) == 0 {
            salt = &KEY[..2 * [16, 16, 12, 1][roll(4)]];
            calls.add(
                &format!("--salt-len {}", salt.len() / 2),
                &format!("-saltlen {}", salt.len() / 2),
            );
        }
        let is_random = is_salted && roll(3) > 0;
        match (is_salted, is_random) {
            (false, _) => calls.add("--no-salt", "-nosalt"),
            (true, false) => calls.add(&format!("--salt {salt}"), &format!("-S {salt}")),
            (true, true) => {}
        }
        if mode != "ecb" && roll(4) == 0 {
            calls.add(&format!("--iv {IV}"), &format!("-iv {IV}"));
        }
        let (ours, theirs) = [
            ("", ""),
            ("--base64", "-a"),
            ("--base64 --one-line", "-a -A"),
        ][roll(3)];
        calls.add(ours, theirs);
        sandbox.write("pw", &password_files[roll(password_files.len())]);
        let (ours, theirs) = [
            ("--password pw", "-k pw"),
            ("--pass pass:a:b", "-pass pass:a:b"),
            ("--pass env:HOME", "-pass env:HOME"),
            ("--pass file:pw", "-pass file:pw"),
            ("--pass fd:3 3<pw", "-pass fd:3 3<pw"),
            ("--pass stdin <pw", "-pass stdin <pw"),
            ("--kfile pw", "-kfile pw"),
        ][roll(7)];
        calls.add(ours, theirs);

        let plaintext = data([1, 15, 16, 100, 3000][roll(5)]);
        sandbox.write("in", &plaintext);
        let Calls { ours, theirs } = calls;
        // With nothing random, the very bytes must agree.
        let compare = if is_random { "true" } else { "cmp a b" };
        let script = format!(
            "taes encrypt in -o a -f --allow=odd-password {ours} && {openssl} enc -in in -out b {theirs} && {compare} && \
             {openssl} enc -d -in a {theirs} && taes decrypt b {ours}"
        );
        sandbox.sh(&script).gives(plaintext.repeat(2));
    }

    // The line of `-pass stdin` may stand before the data, in a pipe or in a file.
    sandbox.sh(&format!("(echo pw; echo hello) | {openssl} enc -aes-256-cbc -pbkdf2 -pass stdin -out b && (echo pw; cat b) >both")).ok();
    let decrypt = "taes decrypt --mode cbc --pass stdin";
    sandbox
        .sh(&format!("cat both | {decrypt} && {decrypt} <both"))
        .gives("hello\nhello\n");
    // A header before a given salt is the header of a random one.
    let encrypt = "taes encrypt key --mode cbc --password pw --salt 0102030405060708 --salt-header";
    let script = format!("{encrypt} | tee a | {openssl} enc -d -aes-256-cbc -pbkdf2 -k pw");
    sandbox.sh(&script).gives(KEY);
    assert!(
        sandbox
            .read("a")
            .starts_with(b"Salted__\x01\x02\x03\x04\x05\x06\x07\x08")
    );
}

#[test]
fn the_systems_openssl() {
    if have(
        "openssl version | grep -E '^OpenSSL [3-9]' && openssl dgst -ripemd160 </dev/null && openssl dgst -sm3 </dev/null",
    ) {
        exchange_with("openssl", &DIGESTS);
    }
}

#[test]
#[ignore = "needs OpenSSL 4"]
fn openssl_4() {
    let openssl = std::env::var("TAES_OPENSSL").unwrap();
    assert!(
        Sandbox::new()
            .sh(&format!("{openssl} version"))
            .text()
            .starts_with("OpenSSL 4")
    );
    exchange_with(&openssl, &[&DIGESTS[..], &RARE_DIGESTS].concat());
    let sandbox = Sandbox::new();
    let script = format!(
        "{openssl} enc -aes-256-cbc -pbkdf2 -saltlen 16 -k pw -in key | taes inspect - --guess --password pw"
    );
    assert!(
        sandbox
            .sh(&script)
            .text()
            .starts_with("taes decrypt - --mode cbc --bits 256 --kdf pbkdf2 --salt-len 16\n")
    );
}

/// Has `peer` read what we wrote, and write what we read. Its arguments are a mode, the lengths of the IV and the tag,
/// and whether to `encrypt` or `decrypt`; it finds the key in `key`.
fn exchange_prefixed(sandbox: &Sandbox, peer: &str, cases: &[(&str, usize, usize)]) {
    for (&(mode, iv, tag), length) in
        cases
            .iter()
            .cycle()
            .zip([0, 1, 16, 100, BATCH - 4, BATCH + 5, 33, 2 * BATCH, 15, 17])
    {
        let plaintext = data(length);
        sandbox.write("in", &plaintext);
        let lengths = if mode == "gcm" {
            format!("--iv-len {iv} --tag-len {tag}")
        } else {
            String::new()
        };
        let (ours, theirs) = (
            format!("--mode {mode} --iv-prefix --key-file key {lengths}"),
            format!("{peer} {mode} {iv} {tag}"),
        );
        let script = format!(
            "taes encrypt in {ours} | {theirs} decrypt && {theirs} encrypt <in | taes decrypt {ours}"
        );
        sandbox.sh(&script).gives(plaintext.repeat(2));
    }
}

#[test]
#[ignore = "needs Node"]
fn webcrypto() {
    let sandbox = Sandbox::new();
    let peer = r#"
        const fs = require("fs"), { subtle } = require("crypto").webcrypto;
        const [mode, ivLength, tagLength, direction] = process.argv.slice(2), name = "AES-" + mode.toUpperCase();
        const input = fs.readFileSync(0), encrypting = direction == "encrypt";
        const iv = encrypting ? require("crypto").randomBytes(+ivLength) : input.subarray(0, +ivLength);
        subtle.importKey("raw", Buffer.from(fs.readFileSync("key", "ascii"), "hex"), name, false, [direction])
            .then(key => subtle[direction]({ name, iv, counter: iv, length: 128, tagLength: 8 * tagLength }, key,
                input.subarray(encrypting ? 0 : +ivLength)))
            .then(result => process.stdout.write(Buffer.concat([encrypting ? iv : Buffer.alloc(0), Buffer.from(result)])));
    "#;
    sandbox.write("peer.js", peer);
    let cases = [
        ("gcm", 12, 16),
        ("cbc", 16, 0),
        ("gcm", 16, 12),
        ("ctr", 16, 0),
        ("gcm", 12, 8),
    ];
    exchange_prefixed(&sandbox, "node peer.js", &cases);
}

#[test]
#[ignore = "needs Node"]
fn the_manuals_recipes_for_sharing() {
    let manual = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/openssl-enc.md"
    ))
    .unwrap();
    let section = manual.split_once("## Sharing").unwrap().1;
    let blocks = Vec::from_iter(
        section
            .split("```")
            .skip(1)
            .step_by(2)
            .map(|block| block.split_once('\n').unwrap().1),
    );
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "gr\u{fc}n\n");
    let with_password = |line: &str| {
        format!("{} --pass pass:pw\n", line.split(" #").next().unwrap())
            .replace("-in notes.enc --pass", "-in notes.enc -pass")
    };
    sandbox
        .sh(&String::from_iter(blocks[0].lines().map(with_password)))
        .gives("gr\u{fc}n\n");

    sandbox.sh(blocks[1]).ok();
    let text = |name| String::from_utf8(sandbox.read(name)).unwrap();
    let script = blocks[2]
        .replace("KEY", text("share.key").trim())
        .replace("MESSAGE", &text("notes.b64"));
    sandbox.write(
        "browser.mjs",
        format!("import {{ webcrypto as crypto }} from 'crypto';\n{script}"),
    );
    sandbox.sh("node browser.mjs").gives("gr\u{fc}n\n\n");
}

#[test]
#[ignore = "needs Python's cryptography"]
fn pythons_cryptography() {
    let sandbox = Sandbox::new();
    let peer = r#"
import os, sys
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
mode, iv_length, tag_length, direction = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
key, data = algorithms.AES(bytes.fromhex(open("key").read())), sys.stdin.buffer.read()
run = lambda context, data: context.update(data) + context.finalize()
if direction == "encrypt":
    iv = os.urandom(iv_length)
    context = Cipher(key, getattr(modes, mode.upper())(iv)).encryptor()
    data = iv + run(context, run(PKCS7(128).padder(), data) if mode == "cbc" else data)
    data += context.tag[:tag_length] if tag_length else b""
else:
    end = len(data) - tag_length
    tag = (data[end:], tag_length) if tag_length else ()
    data = run(Cipher(key, getattr(modes, mode.upper())(data[:iv_length], *tag)).decryptor(), data[iv_length:end])
    data = run(PKCS7(128).unpadder(), data) if mode == "cbc" else data
sys.stdout.buffer.write(data)
"#;
    sandbox.write("peer.py", peer);
    let cases = [
        ("cbc", 16, 0),
        ("gcm", 12, 16),
        ("ctr", 16, 0),
        ("gcm", 16, 13),
        ("gcm", 12, 12),
    ];
    exchange_prefixed(
        &sandbox,
        &format!("{} peer.py", std::env::var("TAES_PYTHON").unwrap()),
        &cases,
    );
}

#[test]
#[ignore = "needs cryptsetup"]
fn a_luks2_image() {
    for sector in [512, 4096] {
        let sandbox = Sandbox::new();
        let plaintext = Vec::from_iter(data(2 << 20).iter().map(|byte| b'a' + byte % 26));
        sandbox.write("plain", &plaintext);
        sandbox.write("volume.key", data(64));
        let script = format!(
            "cp plain image && truncate -s +4M image && PATH=$PATH:/usr/sbin cryptsetup reencrypt --encrypt --batch-mode \
             --type luks2 --sector-size {sector} --reduce-device-size 4M --volume-key-file volume.key --key-size 512 \
             --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --key-file key --disable-locks --force-offline-reencrypt image && \
             tail -c +2097153 image | head -c 2097152 >data"
        );
        sandbox.sh(&script).ok();
        let xts = format!("--mode xts --raw-key-file volume.key --sector-size {sector}");
        sandbox
            .taes(&format!("decrypt data {xts} --plain64"))
            .gives(&plaintext);
        sandbox
            .taes(&format!("encrypt plain {xts} --plain64"))
            .gives(sandbox.read("data"));
        sandbox
            .taes(&format!(
                "decrypt data {xts} --plain64 --offset 1000001 --length 9000"
            ))
            .gives(&plaintext[1_000_001..][..9000]);
        sandbox
            .pipe(
                &format!("decrypt {xts} --plain64 --first-sector 16"),
                &sandbox.read("data")[8192..],
            )
            .gives(&plaintext[8192..]);
        for skip in ["", "--offset 16M", "--first-sector 32768"] {
            sandbox
                .taes(&format!("decrypt image {xts} --plain64 {skip}"))
                .fails(1, "cut off its header");
        }
        let without = sandbox.taes(&format!("decrypt data {xts} -q"));
        match sector {
            512 => without.gives(&plaintext),
            _ => without.fails(1, "--plain64"),
        }
    }
}

#[test]
fn an_iv_in_front_is_drawn_anew_and_read_back() {
    let sandbox = Sandbox::new();
    for (mode, length) in [
        ("gcm", 12),
        ("cbc", 16),
        ("cfb", 16),
        ("cfb8", 16),
        ("ofb", 16),
        ("ctr", 16),
    ] {
        let options = format!("--mode {mode} --key-file key");
        let [first, second] = [(); 2].map(|()| {
            sandbox
                .pipe(&format!("encrypt {options} --iv-prefix"), data(40))
                .ok()
        });
        assert_ne!(first[..length], second[..length]);
        let iv = base16ct::lower::encode_string(&first[..length]);
        sandbox
            .pipe(&format!("encrypt {options} --iv {iv}"), data(40))
            .gives(&first[length..]);
        sandbox
            .pipe(&format!("decrypt {options} --iv-prefix"), &first)
            .gives(data(40));
        sandbox
            .pipe(
                &format!("decrypt {options} --iv-prefix"),
                &first[..length - 1],
            )
            .fails(1, "cut short");
    }
}

#[test]
fn a_short_tag_is_the_start_of_the_full_one_and_is_checked() {
    let sandbox = Sandbox::new();
    let gcm = format!("--mode gcm --key-file key --iv {IV}");
    let full = sandbox.pipe(&format!("encrypt {gcm}"), "hello").ok();
    sandbox
        .pipe(&format!("encrypt {gcm} --tag-len 12"), "hello")
        .gives(&full[..17]);
    sandbox
        .pipe(&format!("decrypt {gcm} --tag-len 12"), &full[..17])
        .gives("hello");
    sandbox
        .pipe(&format!("decrypt {gcm} --tag-len 12"), &full)
        .fails(1, "--tag-len");
    sandbox
        .pipe(&format!("decrypt {gcm}"), &full[..17])
        .fails(1, "--tag-len");
    sandbox
        .pipe(&format!("decrypt {gcm} --tag-len 12"), &full[..11])
        .fails(1, "12-byte tag");
}

#[test]
fn plain64_numbers_each_sector_in_units_of_512_bytes() {
    let sandbox = Sandbox::new();
    let (xts, plaintext) = (
        "--mode xts --key-file key --sector-size 2048",
        data(3 * 2048 - 7),
    );
    // The third sector's number wraps, as dm-crypt's would.
    let numbers = [u64::MAX - 7, u64::MAX - 3, 0];
    let alone = |(sector, number)| {
        sandbox
            .pipe(&format!("encrypt {xts} --first-sector {number}"), sector)
            .ok()
    };
    let expected = Vec::from_iter(plaintext.chunks(2048).zip(numbers).flat_map(alone));
    sandbox
        .pipe(
            &format!("encrypt {xts} --plain64 --first-sector {}", numbers[0]),
            &plaintext,
        )
        .gives(expected);
}

#[test]
fn any_range_of_a_mode_that_can_seek() {
    let sandbox = Sandbox::new();
    let mut dice = data(4096).into_iter().map(usize::from);
    for options in [
        format!("--mode taes --key-file key --tweak {IV}"),
        format!("--mode taes --key-file key --tweak {IV} --stealing cs1"),
        format!("--mode ctr --key-file key --iv {IV}"),
        "--mode ctr --key-file key --iv-prefix --base64".into(),
        "--mode ctr --password pw --iter 1".into(),
        "--mode xts --key-file key --sector-size 100".into(),
        "--mode xts --key-file key --sector-size 1024 --plain64 --first-sector 5".into(),
        "--mode hctr2 --key-file key --sector-size 100".into(),
    ] {
        for size in [96, 2 * BATCH + 21] {
            let plaintext = data(size);
            sandbox.write(
                "c",
                sandbox.pipe(&format!("encrypt {options}"), &plaintext).ok(),
            );
            let mut roll = |most: usize| dice.next().unwrap() % most;
            let mut ranges = vec![(0, size), (size, 1), (7, size - 14), (size - 1, 9), (3, 0)];
            ranges.extend((0..8).map(|_| (size - roll(60), roll(40))));
            for (case, (offset, length)) in ranges.into_iter().enumerate() {
                let call = format!("decrypt {options} --offset {offset} --length {length}");
                let run = if case % 3 == 0 {
                    sandbox.pipe(&call, sandbox.read("c"))
                } else {
                    sandbox.taes(&format!("{call} c"))
                };
                run.gives(&plaintext[offset..size.min(offset + length)]);
            }
            let end = size as u64;
            for past in [end + 1, end + 16, end + 5000, u64::MAX] {
                let message = format!("the plaintext has {size} bytes");
                sandbox
                    .taes(&format!("decrypt c {options} --offset {past}"))
                    .fails(1, &message);
            }
        }
    }
}
