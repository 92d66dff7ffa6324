//! The other views of `taes trace`, against the values that the standards print and the library.

mod chain;
mod compare;
mod expansion;

use serde_json::Value;

use crate::common::Sandbox;

/// The key of the examples in FIPS 197's appendices A.1 and B, and in SP 800-38A.
const NIST_KEY: &str = "2b7e151628aed2a6abf7158809cf4f3c";

fn to_hex(bytes: &[u8]) -> String {
    base16ct::lower::encode_string(bytes)
}

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    let objects = list.as_array().unwrap().iter();
    objects.map(|object| object[field].clone()).collect()
}

fn json_of(call: &str) -> Value {
    Sandbox::new().taes(&format!("trace {call} --json")).json()
}

/// The report for people, which must fit a narrow terminal.
fn page(options: &str) -> String {
    let text = Sandbox::new().taes(&format!("trace {options}")).text();
    for line in text.lines() {
        assert!(line.len() <= 80 && line == line.trim_end(), "{line:?}");
    }
    text
}

#[track_caller]
fn assert_shows(page: &str, lines: &[&str]) {
    let wanted = format!("\n{}\n", lines.join("\n"));
    assert!(page.contains(&wanted), "no{wanted}in\n{page}");
}
