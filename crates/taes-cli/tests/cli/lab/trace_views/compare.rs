use serde_json::{Value, json};

use super::{NIST_KEY, assert_shows, column, json_of, page};
use crate::common::{KEY, KEY_128, Sandbox};
use crate::lab::{BLOCK, trace};

const ONE: &str = "00000000000000000000000000000001";

fn number(hex: &Value) -> u128 {
    u128::from_str_radix(hex.as_str().unwrap(), 16).unwrap()
}

#[track_caller]
fn assert_is_difference(found: &Value, a: &Value, b: &Value) {
    let xor = number(a) ^ number(b);
    let bytes = xor.to_be_bytes().into_iter().filter(|&byte| byte != 0);
    assert_eq!(number(&found["xor"]), xor);
    assert_eq!(found["bits"], xor.count_ones());
    assert_eq!(found["bytes"], bytes.count());
}

#[test]
fn it_sets_two_single_traces_against_each_other() {
    let other_key = KEY.replace("1f", "1e");
    for direction in ["", "--decrypt"] {
        let call = |key, block, tweak| format!("--key {key} --block {block} {tweak} {direction}");
        let (none, one) = ("", &*format!("--tweak {ONE}"));
        for (a, other, b) in [
            (
                call(KEY, BLOCK, one),
                format!("--other-block {ONE}"),
                call(KEY, ONE, one),
            ),
            (
                call(KEY, BLOCK, none),
                format!("--other-key {other_key}"),
                call(&other_key, BLOCK, none),
            ),
            (
                call(KEY, BLOCK, none),
                format!("--other-tweak {ONE}"),
                call(KEY, BLOCK, one),
            ),
        ] {
            let both = format!("compare {a} {other}");
            let (report, a, b) = (json_of(&both), trace(&a), trace(&b));
            assert_eq!((&report["a"], &report["b"]), (&a, &b));
            let found = &report["difference"];
            for end in ["input", "output"] {
                assert_is_difference(&found[end], &a[end], &b[end]);
            }
            for round in 0..=14 {
                let [found, a, b] = [found, &a, &b].map(|report| &report["rounds"][round]);
                assert_is_difference(&found["round_key"], &a["round_key"], &b["round_key"]);
                let [found, a, b] = [found, a, b].map(|round| &round["steps"]);
                assert_eq!(column(found, "step"), column(a, "step"));
                for (i, step) in found.as_array().unwrap().iter().enumerate() {
                    assert_is_difference(step, &a[i]["state"], &b[i]["state"]);
                }
            }
            let bits = &found["output"]["bits"];
            assert!(page(&both).contains(&format!("They differ in {bits} bits")));
        }
    }
}

/// A is FIPS 197's appendix B. B's first byte is 33 for 32: the S-box makes ad of 18 where it made
/// d4 of 19, and MixColumns multiplies the difference, 79, by 2, 1, 1 and 3.
#[test]
fn one_bit_becomes_a_byte_and_then_a_column() {
    let text = page(&format!(
        "compare --key {NIST_KEY} --block 3243f6a8885a308d313198a2e0370734 \
         --other-block 3343f6a8885a308d313198a2e0370734"
    ));
    assert_shows(
        &text,
        &["Input B:  3343f6a8885a308d313198a2e0370734", "           ^"],
    );
    assert_shows(
        &text,
        &[
            "Round 1          A             B             Bits that differ",
            "  SubBytes       d4 e0 b8 1e   ad e0 b8 1e   .####..# ........ ........ ........",
            "    5 bits       27 bf b4 41   27 bf b4 41   ........ ........ ........ ........",
        ],
    );
    assert_shows(
        &text,
        &[
            "  MixColumns     04 e0 48 28   f6 e0 48 28   ####..#. ........ ........ ........",
            "    19 bits      66 cb f8 06   1f cb f8 06   .####..# ........ ........ ........",
            "    4 bytes      81 19 d3 26   f8 19 d3 26   .####..# ........ ........ ........",
            "                 e5 9a 7a 4c   6e 9a 7a 4c   #...#.## ........ ........ ........",
        ],
    );
    assert_shows(
        &text,
        &["    1         5          5          19           19"],
    );
    assert_shows(&text, &["Output A: 3925841d02dc09fbdc118597196a0b32"]);
    assert!(!text.contains("Round key"));
}

#[test]
fn a_tweak_leaves_the_first_half_alone() {
    let call = format!("compare --key {KEY_128} --block {BLOCK} --other-tweak {ONE}");
    let text = page(&call);
    assert_eq!(text.matches("No difference").count(), 5);
    assert_eq!(text.matches("Round key").count(), 1);
    assert_eq!(
        json_of(&call)["difference"]["rounds"][5]["round_key"],
        json!({ "xor": ONE, "bits": 1, "bytes": 1 })
    );
}

#[test]
fn wrong_calls_are_refused() {
    for (other, cause) in [
        ("", "--other-block"),
        (&*format!("--other-key {KEY}"), "keys of one size"),
        ("--other-key 00", "--other-key has 1"),
        ("--other-block 00", "--other-block has 1"),
        ("--other-tweak xyz", "--other-tweak takes hex"),
    ] {
        let call = format!("trace compare --key {KEY_128} --block {BLOCK} {other}");
        Sandbox::new().taes(&call).fails(2, cause);
    }
}
