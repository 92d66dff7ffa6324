use serde_json::{Value, json};

use super::{NIST_KEY, assert_shows, column, json_of, page, to_hex};
use crate::common::{self, KEY_128, Sandbox, data};

const PLAINTEXT: [&str; 4] = [
    "6bc1bee22e409f96e93d7e117393172a",
    "ae2d8a571e03ac9c9eb76fac45af8e51",
    "30c81c46a35ce411e5fbc1191a0a52ef",
    "f69f2445df4f9b17ad2b417be66c3710",
];

/// SP 800-38A, F.2.1, F.3.13, F.4.1 and F.5.1: each block's input block, output block and ciphertext.
const APPENDIX_F: [(&str, &str, &str); 4] = [
    (
        "cbc",
        KEY_128,
        "6bc0bce12a459991e134741a7f9e1925 7649abac8119b246cee98e9b12e9197d 7649abac8119b246cee98e9b12e9197d
         d86421fb9f1a1eda505ee1375746972c 5086cb9b507219ee95db113a917678b2 5086cb9b507219ee95db113a917678b2
         604ed7ddf32efdff7020d0238b7c2a5d 73bed6b8e3c1743b7116e69e22229516 73bed6b8e3c1743b7116e69e22229516
         8521f2fd3c8eef2cdc3da7e5c44ea206 3ff1caa1681fac09120eca307586e1a7 3ff1caa1681fac09120eca307586e1a7",
    ),
    (
        "cfb",
        KEY_128,
        "000102030405060708090a0b0c0d0e0f 50fe67cc996d32b6da0937e99bafec60 3b3fd92eb72dad20333449f8e83cfb4a
         3b3fd92eb72dad20333449f8e83cfb4a 668bcf60beb005a35354a201dab36bda c8a64537a0b3a93fcde3cdad9f1ce58b
         c8a64537a0b3a93fcde3cdad9f1ce58b 16bd032100975551547b4de89daea630 26751f67a3cbb140b1808cf187a4f4df
         26751f67a3cbb140b1808cf187a4f4df 36d42170a312871947ef8714799bc5f6 c04b05357c5d1c0eeac4c66f9ff7f2e6",
    ),
    (
        "ofb",
        KEY_128,
        "000102030405060708090a0b0c0d0e0f 50fe67cc996d32b6da0937e99bafec60 3b3fd92eb72dad20333449f8e83cfb4a
         50fe67cc996d32b6da0937e99bafec60 d9a4dada0892239f6b8b3d7680e15674 7789508d16918f03f53c52dac54ed825
         d9a4dada0892239f6b8b3d7680e15674 a78819583f0308e7a6bf36b1386abf23 9740051e9c5fecf64344f7a82260edcc
         a78819583f0308e7a6bf36b1386abf23 c6d3416d29165c6fcb8e51a227ba994e 304c6528f659c77866a510d9c1d6ae5e",
    ),
    (
        "ctr",
        "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
        "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff ec8cdf7398607cb0f2d21675ea9ea1e4 874d6191b620e3261bef6864990db6ce
         f0f1f2f3f4f5f6f7f8f9fafbfcfdff00 362b7c3c6773516318a077d7fc5073ae 9806f66b7970fdff8617187bb9fffdff
         f0f1f2f3f4f5f6f7f8f9fafbfcfdff01 6a2cc3787889374fbeb4c81b17ba6c44 5ae4df3edbd5d35e5b4f09020db03eab
         f0f1f2f3f4f5f6f7f8f9fafbfcfdff02 e89c399ff0f198c6d40a31db156cabfe 1e031dda2fbe03d1792170a0f3009cee",
    ),
];

#[test]
fn both_reports_have_the_values_of_sp_800_38a_both_ways() {
    for (mode, iv, table) in APPENDIX_F {
        let values = Vec::from_iter(table.split_whitespace());
        let [inputs, outputs, ciphertext] =
            [0, 1, 2].map(|first| Vec::from_iter(values[first..].iter().copied().step_by(3)));
        let whole = if mode == "cbc" { "--no-padding" } else { "" };
        for (way, message) in [("", PLAINTEXT.concat()), ("--decrypt", ciphertext.concat())] {
            let call = format!(
                "chain --mode {mode} --key {NIST_KEY} --iv {iv} {whole} {way} --hex {message}"
            );
            let blocks = &json_of(&call)["blocks"];
            // Only CBC runs the cipher backwards.
            let (inputs, outputs) = match (mode, way) {
                ("cbc", "--decrypt") => (&outputs, &inputs),
                _ => (&inputs, &outputs),
            };
            assert_eq!(column(blocks, "plaintext"), json!(PLAINTEXT), "{call}");
            assert_eq!(column(blocks, "input_block"), json!(inputs), "{call}");
            assert_eq!(column(blocks, "output_block"), json!(outputs), "{call}");
            assert_eq!(column(blocks, "ciphertext"), json!(ciphertext), "{call}");
            let text = page(&call).replace(' ', "");
            for value in values.iter().chain(&PLAINTEXT) {
                assert!(text.contains(value), "{call}: {value}");
            }
        }
    }
}

#[test]
fn each_value_stands_beside_its_formula() {
    let call = |mode| format!("chain --mode {mode} --key {NIST_KEY} --iv {KEY_128}");
    let message = PLAINTEXT.concat();
    let cbc = page(&format!("{} --hex {message}", call("cbc")));
    assert_shows(
        &cbc,
        &[
            "Block 2",
            "  Plaintext   P2                 ae 2d 8a 57 1e 03 ac 9c 9e b7 6f ac 45 af 8e 51",
            "  Chained     C1                 76 49 ab ac 81 19 b2 46 ce e9 8e 9b 12 e9 19 7d",
            "  AES input   I2 = P2 xor C1     d8 64 21 fb 9f 1a 1e da 50 5e e1 37 57 46 97 2c",
            "  Ciphertext  C2 = AES(I2)       50 86 cb 9b 50 72 19 ee 95 db 11 3a 91 76 78 b2",
        ],
    );
    assert!(cbc.contains("16 bytes of PKCS#7 padding"));
    assert_shows(
        &page(&format!("{} --hex {}", call("ofb"), &message[..38])),
        &[
            "  Chained     I2 = O1            50 fe 67 cc 99 6d 32 b6 da 09 37 e9 9b af ec 60",
            "  Keystream   O2 = AES(I2)       d9 a4 da da 08 92 23 9f 6b 8b 3d 76 80 e1 56 74",
            "  Plaintext   P2                 ae 2d 8a",
            "  Ciphertext  C2 = P2 xor O2     77 89 50",
            "  * It is short, and uses 3 bytes of the keystream. Nothing is padded.",
        ],
    );
}

#[test]
fn it_gives_the_bytes_of_the_librarys_modes() {
    let sandbox = Sandbox::new();
    // The counter wraps after two blocks.
    let iv = "fffffffffffffffffffffffffffffffe";
    for mode in ["cbc", "cfb", "ofb", "ctr"] {
        for (key_length, length) in [(16, 1), (24, 16), (32, 47), (16, 255)] {
            let (key, message) = (to_hex(&data(key_length)), data(length));
            sandbox.write("key", &key);
            let encrypt = format!("encrypt --mode {mode} --key-file key --iv {iv}");
            let ciphertext = to_hex(&sandbox.pipe(&encrypt, &message).ok());
            let plaintext = to_hex(&message);
            let call = format!("chain --mode {mode} --key {key} --iv {iv}");
            for given in [
                format!("--hex {plaintext}"),
                format!("--decrypt --hex {ciphertext}"),
            ] {
                let report = json_of(&format!("{call} {given}"));
                assert_eq!(report["plaintext"], plaintext, "{call} {given}");
                assert_eq!(report["ciphertext"], ciphertext, "{call} {given}");
                assert_eq!(report["padding"], ciphertext.len() / 2 - length);
                let text = page(&format!("{call} {given}")).replace([' ', '\n'], "");
                assert!(text.contains(&format!("Ciphertext:{ciphertext}")));
            }
        }
    }
}

#[test]
fn text_stays_text() {
    let message = "-a\u{1b}]0;x\u{7}\n\u{9b}\u{202e}é\u{7f}";
    let sandbox = Sandbox::new();
    let run = |options: &[&str]| {
        let mut command = sandbox.command(common::TAES);
        command.args(["trace", "chain", "--mode", "cbc"]);
        command
            .args(["--key", KEY_128, "--iv", KEY_128])
            .args(options);
        let text = common::run(&mut command, b"").text();
        let is_safe = |character| matches!(character, ' '..='~' | '\n' | 'é');
        assert!(text.chars().all(is_safe), "{text:?}");
        text
    };
    let report: Value = serde_json::from_str(&run(&["--text", message, "--json"])).unwrap();
    assert_eq!(report["text"], message);
    assert_eq!(report["plaintext"], to_hex(message.as_bytes()));
    let ciphertext = report["ciphertext"].as_str().unwrap();
    for text in [
        run(&["--text", message]),
        run(&["--decrypt", "--hex", ciphertext]),
    ] {
        assert_shows(
            &text,
            &[r#"Text:       "-a\u{1b}]0;x\u{7}\n\u{9b}\u{202e}é\u{7f}""#],
        );
        assert_shows(
            &text,
            &[r"              as text             -  a ..  ]  0  ;  x .. \n .. .. .. .. .. .. .."],
        );
    }
}

#[test]
fn wrong_calls_are_refused() {
    let sandbox = Sandbox::new();
    let run = |options: &str| {
        sandbox.taes(&format!(
            "trace chain --key {KEY_128} --iv {KEY_128} --mode {options}"
        ))
    };
    let longest = "x".repeat(256);
    run(&format!("ctr --text {longest}")).ok();
    for (options, cause) in [
        (&*format!("ctr --text {longest}x"), "at most 256"),
        (&format!("cbc --text {longest}"), "272 with its padding"),
        ("ctr", "--text"),
        ("ctr --text a --hex 00", "cannot be used with"),
        ("ctr --text=", "is empty"),
        ("ctr --hex xyz", "--hex takes hex"),
        ("ctr --text a --decrypt", "with --hex"),
        ("ctr --text a --no-padding", "only --mode cbc"),
        ("ctr --text a --plot a.svg", "no picture"),
        ("cbc --text a --no-padding", "drop --no-padding"),
        ("cbc --hex 00 --decrypt", "all of the ciphertext"),
        ("gcm --text a", "cbc, cfb, ofb, ctr"),
    ] {
        run(options).fails(2, cause);
    }
    run(&format!("cbc --decrypt --hex {KEY_128}")).fails(1, "Pass --no-padding");
}
