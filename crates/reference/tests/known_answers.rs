//! The oracle against the standards' own examples.

use taes_reference::{Block, Cipher, Step, mode};

fn hex(text: &str) -> Vec<u8> {
    let byte = |i| u8::from_str_radix(&text[i..i + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

fn block(text: &str) -> Block {
    hex(text).try_into().unwrap()
}

fn cipher(key: &str) -> Cipher {
    Cipher::new(&hex(key)).unwrap()
}

const KEY: &str = "2b7e151628aed2a6abf7158809cf4f3c";
const MESSAGE: &str = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51";
const COUNTING: &str = "000102030405060708090a0b0c0d0e0f";
const PLAINTEXT: &str = "00112233445566778899aabbccddeeff";

#[test]
fn fips_197_appendix_c() {
    for (length, ciphertext) in [
        (16, "69c4e0d86a7b0430d8cdb78070b4c55a"),
        (24, "dda97ca4864cdfe06eaf70a0ec0d7191"),
        (32, "8ea2b7ca516745bfeafc49904b496089"),
    ] {
        let aes = Cipher::new(&Vec::from_iter(0..length)).unwrap();
        assert_eq!(aes.encrypt(block(PLAINTEXT)), block(ciphertext));
        assert_eq!(aes.decrypt(block(ciphertext)), block(PLAINTEXT));
    }
    assert!(Cipher::new(&[0; 20]).is_none());
}

#[test]
fn fips_197_appendix_b_step_by_step() {
    let aes = cipher(KEY);
    assert_eq!(
        aes.round_keys()[10],
        block("d014f9a8c9ee2589e13f0cc8b6630ca6")
    );
    let mut steps = Vec::new();
    aes.encrypt_traced(
        block("3243f6a8885a308d313198a2e0370734"),
        |round, step, state| {
            steps.push((round, step, *state));
        },
    );
    assert_eq!(steps.len(), 40);
    let first = [
        (
            0,
            Step::AddRoundKey,
            block("193de3bea0f4e22b9ac68d2ae9f84808"),
        ),
        (1, Step::SubBytes, block("d42711aee0bf98f1b8b45de51e415230")),
        (
            1,
            Step::ShiftRows,
            block("d4bf5d30e0b452aeb84111f11e2798e5"),
        ),
        (
            1,
            Step::MixColumns,
            block("046681e5e0cb199a48f8d37a2806264c"),
        ),
        (
            1,
            Step::AddRoundKey,
            block("a49c7ff2689f352b6b5bea43026a5049"),
        ),
    ];
    assert_eq!(steps[..5], first);
}

#[test]
fn taes_carries_wraps_and_steals() {
    let aes = cipher(COUNTING);
    let carrying = aes.tweaked(&block("c4555c1756606214af0c50a85209dd55"));
    assert_eq!(
        carrying.encrypt(block(PLAINTEXT)),
        block("dee18a5274364ff141551bfb93c11a98")
    );

    let tweak = block("a0a1a2a3a4a5a6a7a8a9aaabacadaefe");
    let data = &hex(&PLAINTEXT.repeat(5))[..70];
    let body = "3c3ded855e7d77424a8a53ceb4408fe47e09b31230b260de45e5b18a9a0f70855aa0663be8c523a616dc166ba8707924";
    let (last, piece) = ("5afe688d3628e3c31706587d218c2b8d", "fafc03d45804");
    let encrypt = |fixed, cs1| mode::taes_encrypt(&aes, &tweak, fixed, cs1, data);
    assert_eq!(encrypt(false, false), hex(&[body, last, piece].concat()));
    assert_eq!(encrypt(false, true), hex(&[body, piece, last].concat()));
    assert_eq!(encrypt(true, false)[..48], hex(&body[..32].repeat(3)));
}

#[test]
fn sp_800_38a() {
    let (aes, iv, message) = (cipher(KEY), block(COUNTING), hex(MESSAGE));
    let counter = block("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff");
    for (output, expected) in [
        (
            mode::ecb_encrypt(&aes, &message),
            "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf",
        ),
        (
            mode::cbc_encrypt(&aes, &iv, &message),
            "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2",
        ),
        (
            mode::cfb_encrypt(&aes, &iv, &message),
            "3b3fd92eb72dad20333449f8e83cfb4ac8a64537a0b3a93fcde3cdad9f1ce58b",
        ),
        (
            mode::cfb8_encrypt(&aes, &iv, &message[..18]),
            "3b79424c9c0dd436bace9e0ed4586a4f32b9",
        ),
        (
            mode::ofb(&aes, &iv, &message),
            "3b3fd92eb72dad20333449f8e83cfb4a7789508d16918f03f53c52dac54ed825",
        ),
        (
            mode::ctr(&aes, &counter, &message),
            "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff",
        ),
    ] {
        assert_eq!(output, hex(expected));
    }
}

#[test]
fn ieee_1619_vectors_1_and_15() {
    let zero = Cipher::new(&[0; 16]).unwrap();
    let whole = "917cf69ebd68b2ec9b9fe9a3eadda692cd43d2f59598ed858c02c2652fbf922e";
    assert_eq!(mode::xts_encrypt(&zero, &zero, 0, &[0; 32]), hex(whole));

    let data_key = cipher("fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0");
    let tweak_key = cipher("bfbebdbcbbbab9b8b7b6b5b4b3b2b1b0");
    let stolen = mode::xts_encrypt(
        &data_key,
        &tweak_key,
        0x12_3456_789a,
        &Vec::from_iter(0..17),
    );
    assert_eq!(stolen, hex("6c1625db4671522d3d7599601de7ca09ed"));
}

#[test]
fn gcm_test_cases_4_and_5() {
    let aes = cipher("feffe9928665731c6d6a8f9467308308");
    let aad = hex("feedfacedeadbeeffeedfacedeadbeefabaddad2");
    let data = hex(
        "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72\
                    1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39",
    );
    for (iv, start, tag) in [
        (
            "cafebabefacedbaddecaf888",
            "42831ec221777424",
            "5bc94fbc3221a5db94fae95ae7121a47",
        ),
        (
            "cafebabefacedbad",
            "61353b4c2806934a",
            "3612d2e79e3b0785561be14aaca2fccb",
        ),
    ] {
        let output = mode::gcm_encrypt(&aes, &hex(iv), &aad, &data);
        assert_eq!(output.0[..8], hex(start));
        assert_eq!(output.1, block(tag));
    }
}

#[test]
fn rfc_4493() {
    let message = hex(&[MESSAGE, "30c81c46a35ce411"].concat());
    for (length, tag) in [
        (0, "bb1d6929e95937287fa37d129b756746"),
        (16, "070a16b46b4d4144f79bdd9dd04a287c"),
        (40, "dfa66747de9ae63030ca32611497c827"),
    ] {
        assert_eq!(mode::cmac(&cipher(KEY), &message[..length]), block(tag));
    }
}

#[test]
fn rfc_8452_appendix_a() {
    let h = block("25629347589242761d31f826ba4b757b");
    let data = hex("4f4f95668c83dfb6401762bb2d01a262d1a24ddd2721d006bbe45f20d3c9f362");
    let hash = block("f7a3b47b846119fae5b7866cf5e5b77e");
    assert_eq!(mode::polyval(&h, &data), hash);
}
