//! A header is accepted exactly when the format allows it, and no made-up file ever opens.

#![no_main]

use std::io::Seek;

use libfuzzer_sys::fuzz_target;
use taes_file::sealed::{Error, Lock, Reader, Secret, Slots};
use taes_fuzz::Trickle;

const SOUND: &[u8] = include_bytes!("../../crates/taes-file/tests/sealed-v2/everyone.taes");
/// None of its readers.
const IDENTITY: &[u8] = include_bytes!("../../crates/taes-file/tests/sealed-v2/pq.id");

/// Memory, passes and lanes, then the salt.
type Hashing = ([u32; 3], [u8; 16]);

/// The header's length and content, if it is valid.
fn header_of(file: &[u8]) -> Option<(u64, Option<Hashing>)> {
    let Some((&count, mut rest)) = file
        .strip_prefix(b"TAES\r\n\x02")
        .and_then(<[u8]>::split_first)
    else {
        return version_1(file);
    };
    let (mut ages, mut hashings) = (0, Vec::new());
    for _ in 0..count {
        let (length, after) = rest.split_first_chunk()?;
        let body;
        (body, rest) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        if body.starts_with(b"age-encryption.org/v1\n") {
            ages += 1;
        } else {
            let (length, hashing) = version_1(body)?;
            let stream = &body[length as usize..];
            (stream.len() == 104 && stream.starts_with(b"TAESSLOT")).then_some(())?;
            hashings.extend(hashing);
        }
    }
    let length = (file.len() - rest.len()) as u64;
    let allowed =
        (1..=16).contains(&count) && ages <= 1 && hashings.len() <= 4 && length <= 1 << 20;
    allowed.then(|| (length, hashings.first().copied()))
}

fn version_1(file: &[u8]) -> Option<(u64, Option<Hashing>)> {
    match file.strip_prefix(b"TAES\r\n\x01")? {
        [0, ..] => Some((8, None)),
        [1, rest @ ..] => {
            let salt = *rest.get(12..)?.first_chunk()?;
            let cost @ [memory, passes, lanes] =
                [0, 1, 2].map(|i| u32::from_be_bytes(rest.as_chunks().0[i]));
            let allowed = (1..=32).contains(&passes)
                && (1..=64).contains(&lanes)
                && (8 * lanes..=2 << 20).contains(&memory);
            allowed.then_some((36, Some((cost, salt))))
        }
        _ => None,
    }
}

fuzz_target!(|input: (u8, u64, &[u8])| {
    let (step, file_size, file) = input;
    // Chance alone would seldom make a slot, so half the inputs are changes to a sound header.
    let mut changed = SOUND[..900].to_vec();
    for [high, low, byte] in file.as_chunks().0 {
        changed[usize::from(u16::from_be_bytes([*high, *low])) % 900] = *byte;
    }
    let file = if file_size % 2 == 0 { file } else { &changed };
    let mut input = Trickle::new(file, step);
    let slots = match Slots::read(&mut input) {
        Ok(slots) => slots,
        Err(error) => {
            assert_eq!(header_of(file), None);
            assert!(
                !Error::find(&error)
                    .expect("a fault of the file")
                    .to_string()
                    .is_empty()
            );
            return;
        }
    };
    let length = input.stream_position().unwrap();
    let salt = slots.locks().find_map(|lock| match lock {
        Lock::Password(hashing) => Some(hashing.salt),
        _ => None,
    });
    let cost = slots
        .cost()
        .map(|cost| [cost.memory_kib(), cost.passes(), cost.lanes()]);
    assert_eq!(header_of(file), Some((length, cost.zip(salt))));

    if let Ok(size) = slots.unverified_size(file_size) {
        assert_eq!(length + 56 + size + 16 * (size / 16384 + 1), file_size);
    }

    let refusal = |secret| Error::find(&Reader::new(file, &secret).unwrap_err()).unwrap();
    if slots.version() == 2 {
        let key = Secret::key(&[7; 32]).unwrap();
        refusal(key.or(Secret::identities(IDENTITY).unwrap()));
        return;
    }
    let right_kind = match &file[length as usize..] {
        stream if stream.len() < 56 => Error::CutShort,
        stream if stream.starts_with(b"TAESVAULT") => Error::InVault,
        stream if stream.starts_with(b"TAESSLOT") => Error::LoneSlot,
        _ => Error::WrongSecret,
    };
    let needs = |key, password| Error::Needs {
        key,
        password,
        identity: false,
    };
    let (key, password) = (Secret::key(&[7; 32]).unwrap(), Secret::password("pw"));
    match cost {
        None => assert_eq!(
            [key, password].map(refusal),
            [right_kind, needs(true, false)]
        ),
        // Only the cheapest hashes are run: the time belongs to the parser.
        Some([8, 1, 1]) => assert_eq!(
            [key, password].map(refusal),
            [needs(false, true), right_kind]
        ),
        Some(_) => assert_eq!(refusal(key), needs(false, true)),
    }
});
