//! Every `--mode` with a key, against the reference implementation, however the pipeline cuts the input.

#![cfg(unix)]

use taes_reference::{Block, Cipher, mode};

use crate::common::*;

fn cipher(key: &str) -> Cipher {
    Cipher::new(&hex(key)).unwrap()
}

fn iv() -> Block {
    hex(IV).try_into().unwrap()
}

fn padded(data: &[u8]) -> Vec<u8> {
    let count = 16 - data.len() % 16;
    [data, &vec![count as u8; count]].concat()
}

/// Checks both directions, from a file and from a pipe, on one thread and several.
fn check(options: &str, lengths: &[usize], encrypt: impl Fn(&[u8]) -> Vec<u8>) {
    let sandbox = Sandbox::new();
    for &length in lengths {
        let plaintext = data(length);
        let ciphertext = encrypt(&plaintext);
        for (command, input, output) in [
            ("encrypt", &plaintext, &ciphertext),
            ("decrypt", &ciphertext, &plaintext),
        ] {
            sandbox.write("in", input);
            for threads in if length < THREADED {
                &[2][..]
            } else {
                &[1, 2, 7]
            } {
                sandbox
                    .taes(&format!("{command} in {options} --threads {threads}"))
                    .gives(output);
                sandbox
                    .pipe(&format!("{command} {options} --threads {threads}"), input)
                    .gives(output);
            }
        }
    }
}

/// Around a block, around the point where an ending stops joining the batch before it, and with threads.
const LENGTHS: &[usize] = &[
    0,
    16,
    17,
    47,
    BATCH - 1,
    BATCH,
    BATCH + 1,
    BATCH + 15,
    BATCH + 16,
    BATCH + 17,
    THREADED + 5,
];

#[test]
fn taes() {
    let (aes, options) = (cipher(KEY_128), format!("--mode taes --key {KEY_128}"));
    check(&format!("{options} --tweak {IV}"), LENGTHS, |data| {
        mode::taes_encrypt(&aes, &iv(), false, false, data)
    });
    let few = &[33, 2 * BATCH + 3];
    check(
        &format!("{options} --tweak {IV} --stealing cs1"),
        few,
        |data| mode::taes_encrypt(&aes, &iv(), false, true, data),
    );
    check(
        &format!("{options} --tweak {IV} --fixed-tweak"),
        few,
        |data| mode::taes_encrypt(&aes, &iv(), true, false, data),
    );
    check(&options, &[2 * BATCH], |data| mode::ecb_encrypt(&aes, data));
}

#[test]
fn ecb() {
    let aes = cipher(KEY);
    check("--mode ecb --key-file key", LENGTHS, |data| {
        mode::ecb_encrypt(&aes, &padded(data))
    });
    check(
        "--mode ecb --key-file key --no-padding",
        &[0, 16, BATCH],
        |data| mode::ecb_encrypt(&aes, data),
    );
}

#[test]
fn cbc() {
    let (aes, options) = (
        cipher(&KEY[..48]),
        format!("--mode cbc --key {} --iv {IV}", &KEY[..48]),
    );
    check(&options, LENGTHS, |data| {
        mode::cbc_encrypt(&aes, &iv(), &padded(data))
    });
    check(
        &format!("{options} --no-padding"),
        &[0, 16, BATCH + 16],
        |data| mode::cbc_encrypt(&aes, &iv(), data),
    );
}

#[test]
fn stream_modes() {
    let (aes, options) = (cipher(KEY_128), format!("--key {KEY_128} --iv {IV}"));
    let lengths = &[0, 1, BATCH + 15, BATCH + 16, THREADED + 5];
    check(&format!("--mode ctr {options}"), lengths, |data| {
        mode::ctr(&aes, &iv(), data)
    });
    check(&format!("--mode ofb {options}"), lengths, |data| {
        mode::ofb(&aes, &iv(), data)
    });
    check(&format!("--mode cfb {options}"), lengths, |data| {
        mode::cfb_encrypt(&aes, &iv(), data)
    });
    check(
        &format!("--mode cfb8 {options}"),
        &[0, 1, BATCH + 17],
        |data| mode::cfb8_encrypt(&aes, &iv(), data),
    );
}

#[test]
fn xts() {
    let by_sector = |size: usize, first: u128| {
        move |data: &[u8]| {
            let encrypt = |(number, unit)| {
                mode::xts_encrypt(&cipher(&KEY[..32]), &cipher(&KEY[32..]), number, unit)
            };
            (first..).zip(data.chunks(size)).flat_map(encrypt).collect()
        }
    };
    check(
        "--mode xts --key-file key",
        &[0, 16, 17, 512, 529, BATCH + 16, THREADED + 21],
        by_sector(512, 0),
    );
    check(
        "--mode xts --key-file key --sector-size 520 --first-sector 4294967295",
        &[3 * BATCH],
        by_sector(520, 0xffff_ffff),
    );
    check(
        "--mode xts --key-file key --sector-size 200K --bits 128",
        &[4 * BATCH],
        by_sector(200 << 10, 0),
    );
}

#[test]
fn hctr2() {
    // Sector `i` has the number `first + step * i`, and that in 32 bytes for its tweak.
    let by_sector = |key: &'static str, size: usize, first: u128, step: usize| {
        move |data: &[u8]| {
            let (aes, numbers) = (cipher(key), (first..).step_by(step));
            let encrypt = |(number, sector): (u128, _)| {
                let tweak = [number.to_le_bytes(), [0; 16]];
                mode::hctr2_encrypt(&aes, tweak.as_flattened(), sector)
            };
            numbers.zip(data.chunks(size)).flat_map(encrypt).collect()
        }
    };
    check(
        "--mode hctr2 --key-file key",
        &[0, 16, 17, 512, 529, BATCH + 16, THREADED + 21],
        by_sector(KEY, 512, 0, 1),
    );
    check(
        &format!("--mode hctr2 --key {KEY_128} --sector-size 520 --first-sector 4294967295"),
        &[3 * BATCH],
        by_sector(KEY_128, 520, 0xffff_ffff, 1),
    );
    check(
        &format!("--mode hctr2 --key {} --sector-size 200K", &KEY[..48]),
        &[4 * BATCH],
        by_sector(&KEY[..48], 200 << 10, 0, 1),
    );
    check(
        "--mode hctr2 --key-file key --sector-size 4096 --plain64 --first-sector 16",
        &[2 * BATCH + 100],
        by_sector(KEY, 4096, 16, 8),
    );
}

#[test]
fn hctr2_says_when_sectors_are_numbered_the_other_way() {
    let sandbox = Sandbox::new();
    let options = "--mode hctr2 --key-file key --sector-size 4096";
    let disk = sandbox
        .pipe(&format!("encrypt {options} --plain64"), [0; 5 * 4096])
        .ok();
    sandbox
        .pipe(&format!("decrypt {options}"), disk)
        .fails(1, "pass --plain64");
}

#[test]
fn gcm() {
    let aes = cipher(KEY);
    let sealed = |iv: Vec<u8>, aad: &'static [u8]| {
        let aes = &aes;
        move |data: &[u8]| {
            let (ciphertext, tag) = mode::gcm_encrypt(aes, &iv, aad, data);
            [&ciphertext[..], &tag].concat()
        }
    };
    let lengths = &[0, 1, BATCH - 1, BATCH, BATCH + 1, 2 * BATCH + 17];
    check(
        &format!("--mode gcm --key-file key --iv {} --aad 6869", &IV[..24]),
        lengths,
        sealed(hex(&IV[..24]), b"hi"),
    );
    check(
        &format!("--mode gcm --key-file key --iv {IV}"),
        &[20],
        sealed(hex(IV), b""),
    );
}

#[test]
fn gcm_releases_nothing_unchecked_and_leaves_no_spool() {
    let sandbox = Sandbox::new();
    let options = format!("--mode gcm --key-file key --iv {IV}");
    let plaintext = data(5 << 20);
    let mut ciphertext = sandbox.pipe(&format!("encrypt {options}"), &plaintext).ok();
    sandbox.write("in", &ciphertext);
    sandbox
        .sh(&format!("TMPDIR=. taes decrypt in {options}"))
        .gives(&plaintext);
    sandbox
        .sh(&format!("TMPDIR=absent taes decrypt in {options}"))
        .fails(1, "TMPDIR");
    sandbox
        .taes(&format!("decrypt in {options} --aad 00"))
        .fails(1, "tag");
    *ciphertext.last_mut().unwrap() ^= 1;
    sandbox
        .pipe(&format!("decrypt {options}"), &ciphertext)
        .fails(1, "tag");
    sandbox
        .pipe(&format!("decrypt {options}"), [0; 15])
        .fails(1, "cut short");
    assert_eq!(sandbox.list("."), "in key");
}

#[test]
fn every_backend_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    let expected = mode::taes_encrypt(&cipher(KEY), &iv(), false, false, &data(5000));
    sandbox.write("in", data(5000));
    let backends = sandbox.taes("backends").text();
    assert_eq!(backends.lines().next(), Some(taes::Backend::auto().name()));
    for backend in backends.lines() {
        let call = format!("encrypt in --mode taes --key-file key --tweak {IV}");
        sandbox
            .taes(&format!("{call} --backend {backend}"))
            .gives(&expected);
        let report = sandbox
            .sh(&format!(
                "TAES_BACKEND={backend} taes {call} -o /dev/null --json"
            ))
            .json();
        assert_eq!(
            (&report["backend"], &report["input_bytes"]),
            (&backend.into(), &5000.into())
        );
    }
}

#[test]
fn lengths_that_a_mode_cannot_take() {
    let sandbox = Sandbox::new();
    for (call, length, message) in [
        ("encrypt --mode taes", 1, "at least 16 bytes"),
        ("decrypt --mode taes", 15, "at least 16 bytes"),
        ("encrypt --mode xts", 512 + 15, "the last has 15"),
        ("encrypt --mode xts", BATCH + 1, "the last has 1"),
        ("encrypt --mode hctr2", 15, "HCTR2 needs at least 16 bytes"),
        ("decrypt --mode hctr2", BATCH + 1, "the last has 1"),
        ("encrypt --mode ecb --no-padding", 17, "--no-padding"),
        ("decrypt --mode ecb", 17, "cut short"),
        ("decrypt --mode ecb", 0, "cut short"),
    ] {
        sandbox
            .pipe(&format!("{call} --key-file key -o out"), data(length))
            .fails(1, message);
        assert_eq!(sandbox.list("."), "key");
    }
}

#[test]
fn warns_that_equal_blocks_will_show() {
    let sandbox = Sandbox::new();
    let stderr = |options: &str| {
        sandbox
            .pipe(
                &format!("encrypt --mode taes --password pw {options}"),
                [0; 32],
            )
            .ends(0, "")
            .stderr
    };
    assert!(stderr("").contains("equal blocks will show; drop --mode"));
    assert_eq!(stderr("--quiet"), "");
    let with_tweak = stderr("--tweak-password t");
    assert!(with_tweak.contains("cannot detect tampering") && !with_tweak.contains("equal blocks"));
}

#[test]
fn warns_that_a_128_bit_t_aes_key_can_be_recovered() {
    let sandbox = Sandbox::new();
    for (call, times) in [
        (format!("encrypt --key {KEY_128}"), 1),
        ("encrypt --password pw --bits 128".into(), 1),
        (format!("encrypt --key {KEY_128} --quiet"), 0),
        (format!("decrypt --key {KEY_128}"), 0),
        (format!("encrypt --key {}", &KEY[..48]), 0),
        ("encrypt --password pw".into(), 0),
    ] {
        let call = format!("{call} --mode taes --tweak {IV}");
        let stderr = sandbox.pipe(&call, data(2 * BATCH)).ends(0, "").stderr;
        for words in [
            "counting tweak",
            "can be recovered",
            "`taes stat square`",
            "--mode hctr2",
        ] {
            assert_eq!(stderr.matches(words).count(), times, "{call}: {stderr}");
        }
    }
}

#[test]
fn standard_input_is_read_from_where_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.write("in", data(3 * BATCH));
    let script = format!(
        "(dd bs=7 count=1 >/dev/null; taes encrypt --mode ctr --key-file key --iv {IV}; cat) <in"
    );
    sandbox
        .sh(&script)
        .gives(mode::ctr(&cipher(KEY), &iv(), &data(3 * BATCH)[7..]));
}
