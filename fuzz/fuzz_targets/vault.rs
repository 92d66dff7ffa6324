//! Whatever one of a vault's parsers accepts is written and read back the same.

#![no_main]

use libfuzzer_sys::fuzz_target;
use taes_vault::internals::parse_all;

/// Starts that take the input past the parts that it would seldom find by itself.
const STARTS: [&[u8]; 7] = [
    b"",
    // Keys, as far as their ring.
    b"\x02\x00\0\0\0\0\0\0\0\0\x01________________________________",
    // A snapshot, as far as its top folder.
    b"\x02\0\0\0\0\0\0\0\0",
    // A pack in an index, as far as its length.
    b"\x35data/00/0000000000000000000000000000-0000000000000000",
    b"snapshots/0000000000000000-0000000000000000-",
    b"data/00/0000000000000000000000000000",
    // An index of version 1 with one object of 100 bytes, as far as the second of three entries.
    b"\x01\x01\x00\x00\x01________________________\x64\x03\0\0\0\0\0\0\0\0",
];

fuzz_target!(|data: &[u8]| {
    STARTS
        .iter()
        .for_each(|start| parse_all(&[start, data].concat()));
});
