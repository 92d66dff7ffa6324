use serde_json::{Value, json};

use super::{NIST_KEY, assert_shows, json_of, page, to_hex};
use crate::common::{KEY_128, Sandbox, data};
use crate::lab::trace;

const FIELDS: [&str; 7] = [
    "temp",
    "after_rot_word",
    "after_sub_word",
    "rcon",
    "after_rcon",
    "earlier",
    "word",
];

/// For each key of FIPS 197's appendix A, a row of each kind and the last ones.
const APPENDIX_A: [(&str, &[&str]); 3] = [
    (
        NIST_KEY,
        &[
            "   3                                                              09cf4f3c",
            "   4  09cf4f3c  cf4f3c09  8a84eb01  01000000  8b84eb01  2b7e1516  a0fafe17",
            "   5  a0fafe17                                          28aed2a6  88542cb1",
            "  36  7f8d292f  8d292f7f  5da515d2  1b000000  46a515d2  ead27321  ac7766f3",
            "  40  575c006e  5c006e57  4a639f5b  36000000  7c639f5b  ac7766f3  d014f9a8",
            "  43  e13f0cc8                                          575c006e  b6630ca6",
        ],
    ),
    (
        "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
        &[
            "   5                                                              522c6b7b",
            "   6  522c6b7b  2c6b7b52  717f2100  01000000  707f2100  8e73b0f7  fe0c91f7",
            "  10  6c827f6b                                          62f8ead2  0e7a95b9",
            "  48  bc3ce7b5  3ce7b5bc  eb94d565  80000000  6b94d565  821f750a  e98ba06f",
            "  51  8ecc7204                                          8fcc5006  01002202",
        ],
    ),
    (
        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
        &[
            "   8  0914dff4  14dff409  fa9ebf01  01000000  fb9ebf01  603deb10  9ba35411",
            "  12  2067fcde            b785b01d                      1f352c07  a8b09c1a",
            "  52  7401905a            927c60be                      5886ca5d  cafaaae3",
            "  56  bd10190d  10190dbd  cad4d77a  40000000  8ad4d77a  749c47ab  fe4890d1",
            "  59  046df344                                          7401905a  706c631e",
        ],
    ),
];

#[test]
fn both_reports_have_the_rows_of_fips_197_appendix_a() {
    for (key, rows) in APPENDIX_A {
        let call = format!("expansion --key {key}");
        let (text, report) = (page(&call), json_of(&call));
        assert!(!text.contains("weak"));
        assert_eq!(
            report["words"].as_array().unwrap().len(),
            key.len() / 2 + 28
        );
        for row in rows {
            assert_shows(&text, &[row]);
            let i: usize = row[..4].trim().parse().unwrap();
            let mut word = json!({ "i": i });
            for (field, start) in FIELDS.into_iter().zip((6..).step_by(10)) {
                let cell = row[start..start + 8].trim();
                word[field] = (!cell.is_empty()).then_some(cell).into();
            }
            assert_eq!(report["words"][i], word);
        }
    }
}

#[test]
fn the_tweak_changes_the_middle_round_key_and_no_word() {
    let tweak: [u8; 16] = data(16).try_into().unwrap();
    for (length, middle) in [(16, 5), (24, 6), (32, 7)] {
        let key = data(length);
        let plain = format!("expansion --key {}", to_hex(&key));
        let call = format!("{plain} --tweak {}", to_hex(&tweak));
        let report = json_of(&call);
        let library = taes::Aes::new(&key).unwrap().tweaked(&tweak);
        let round_keys = library.round_keys().iter().map(|key| to_hex(key));
        assert_eq!(report["round_keys"], round_keys.collect::<Value>());
        assert_eq!(report["words"], json_of(&plain)["words"]);
        assert_eq!(report["tweak_round"], middle);
        assert_eq!(page(&call).matches("The tweak enters").count(), 1);
    }
}

#[test]
fn the_tweaks_sum_carries_to_the_right_as_in_the_cipher() {
    let options = format!("--key {KEY_128} --tweak c4000000000000000000000000000000");
    let sum = "00aba3e8a99f9deb50f3af57adf622aa";
    assert_shows(
        &page(&format!("expansion {options}")),
        &[
            "  * The tweak enters here: 3caaa3e8a99f9deb50f3af57adf622aa",
            "                         + c4000000000000000000000000000000, little-endian",
            &format!("                         = {sum}"),
        ],
    );
    assert_eq!(
        trace(&format!("{options} --block {KEY_128}"))["round_keys"][5],
        sum
    );
}

#[test]
fn wrong_calls_are_refused() {
    let sandbox = Sandbox::new();
    for (options, cause) in [
        ("--key 0011".into(), "16, 24 or 32"),
        (format!("--key {KEY_128} --tweak 00"), "--tweak has 1"),
        (format!("--key {KEY_128} --plot a.svg"), "no picture"),
    ] {
        sandbox
            .taes(&format!("trace expansion {options}"))
            .fails(2, cause);
    }
    assert_eq!(sandbox.list("."), "key");
}
