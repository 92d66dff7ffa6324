//! The provider unpads a TLS record without a branch, and agrees with the plain way to do it.

#![no_main]
// The provider is a module for OpenSSL and no library, so its files are taken in as they are.
#![allow(dead_code)]

#[path = "../../crates/taes-provider/src/error.rs"]
mod error;
#[path = "../../crates/taes-provider/src/plain/record.rs"]
mod record;
#[path = "../../crates/taes-provider/src/release.rs"]
mod release;
#[path = "../../crates/taes-provider/src/stack.rs"]
mod stack;

use libfuzzer_sys::fuzz_target;

/// The text and the MAC, if the padding is right.
fn model(record: &[u8], mac_len: usize, ssl_3: bool) -> Option<(&[u8], &[u8])> {
    let (&count, body) = record.split_last()?;
    let (rest, padding) = body.split_at(body.len().checked_sub(count.into())?);
    let sound = match ssl_3 {
        true => count < 16,
        false => padding.iter().all(|&byte| byte == count),
    };
    sound.then_some(rest.split_at(rest.len().checked_sub(mac_len)?))
}

fuzz_target!(|input: (bool, u8, u8, &[u8])| {
    let (ssl_3, mac_len, repeats, bytes) = input;
    // Long padding would seldom come about by itself.
    let mut record = bytes.to_vec();
    record.extend(
        bytes
            .last()
            .map_or(vec![], |&last| vec![last; repeats.into()]),
    );

    let mac_len = usize::from(mac_len % 65);
    let mut records = record::Records::default();
    (records.version, records.mac_len) = (if ssl_3 { 0x300 } else { 0x301 }, mac_len);
    let len = records.unpad(&record).ok();
    match model(&record, mac_len, ssl_3) {
        Some((text, [])) => assert_eq!(len, Some(text.len())),
        Some((text, mac)) => {
            assert_eq!(len, Some(text.len()));
            // SAFETY: the record had a MAC of that length, and `records` holds a copy.
            assert_eq!(
                unsafe { std::slice::from_raw_parts(records.mac(), mac_len) },
                mac
            );
        }
        // Only a wrong MAC may show that the padding was wrong.
        None if (1..record.len()).contains(&mac_len) => {
            assert_eq!(len, Some(record.len() - mac_len))
        }
        None => assert_eq!(len, None),
    }
});
