//! Whatever is done to a sealed file, and however it is read, only true plaintext comes out, and
//! only an intact file can be read to its end.

#![no_main]

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use taes_cli::internals::Sealed;
use taes_file::sealed::{Cost, Reader, Secret, Slots, Writer};
use taes_fuzz::{Trickle, decrypt, message};

const PLAIN: usize = 16384;
const SEALED: usize = PLAIN + 16;

/// Each with the offset of its files' first chunk. The password is hashed once, and cheaply.
static SECRETS: LazyLock<[(Sealed, usize); 3]> = LazyLock::new(|| {
    [
        (Secret::bare_key(&[7; 32]).unwrap(), 56),
        (Secret::key(&[7; 32]).unwrap(), 64),
        (
            Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap()),
            92,
        ),
    ]
    .map(|(secret, start)| (Sealed::new(secret, false, false), start))
});

/// A place near one of the first chunk boundaries, which is where the faults would be.
#[derive(Arbitrary, Clone, Copy, Debug)]
struct Near(u8, i8);

impl Near {
    fn at(self, start: usize, chunk: usize) -> usize {
        (start + usize::from(self.0 % 4) * chunk).saturating_add_signed(self.1.into())
    }
}

#[derive(Arbitrary, Debug)]
enum Damage {
    Flip(Near, u8),
    Resize(Near),
    Remove(Near, Near),
    Repeat(Near, Near),
    SwapChunks(u8),
}

impl Damage {
    fn apply(&self, file: &mut Vec<u8>, start: usize) {
        let within = |place: Near| place.at(start, SEALED).min(file.len());
        match *self {
            Damage::Flip(place, bits) => {
                if let Some(byte) = file.get_mut(place.at(start, SEALED)) {
                    *byte ^= bits;
                }
            }
            Damage::Resize(place) => file.resize(place.at(start, SEALED), 0),
            Damage::Remove(from, to) => {
                *file = [&file[..within(from).min(within(to))], &file[within(to)..]].concat()
            }
            Damage::Repeat(from, to) => {
                *file = [&file[..within(from).max(within(to))], &file[within(from)..]].concat()
            }
            Damage::SwapChunks(first) => {
                let offset = Near(first, 0).at(start, SEALED);
                if let Some(pair) = file.get_mut(offset..offset + 2 * SEALED) {
                    pair.rotate_left(SEALED);
                }
            }
        }
    }
}

#[derive(Arbitrary, Debug)]
enum Action {
    Read(Near),
    Size,
    SeekNear(Near),
    SeekStart(u64),
    SeekEnd(i16),
    SeekCurrent(i64),
}

impl Action {
    /// Does the same to the reader and to the plaintext. An error is the file's.
    fn compare(&self, reader: &mut Reader<Trickle>, model: &mut Cursor<&[u8]>) -> io::Result<()> {
        let target = match *self {
            Action::Read(length) => {
                let length = length.at(0, PLAIN) as u64;
                let (mut got, mut expected) = (Vec::new(), Vec::new());
                let result = reader.take(length).read_to_end(&mut got);
                model.take(length).read_to_end(&mut expected)?;
                assert!(expected.starts_with(&got) && (result.is_err() || got == expected));
                return result.map(drop);
            }
            Action::Size => {
                return reader
                    .size()
                    .map(|size| assert_eq!(size, model.get_ref().len() as u64));
            }
            Action::SeekNear(place) => SeekFrom::Start(place.at(0, PLAIN) as u64),
            Action::SeekStart(position) => SeekFrom::Start(position),
            Action::SeekEnd(offset) => SeekFrom::End(offset.into()),
            Action::SeekCurrent(offset) => SeekFrom::Current(offset),
        };
        match (reader.seek(target), model.seek(target)) {
            (Ok(position), expected) => assert_eq!(Some(position), expected.ok()),
            (Err(error), Err(expected)) if error.kind() == expected.kind() => {}
            (Err(error), _) => return Err(error),
        }
        Ok(())
    }
}

#[derive(Arbitrary, Debug)]
struct Case {
    secret: u8,
    length: Near,
    split: Near,
    step: u8,
    damage: [Option<Damage>; 2],
    actions: Vec<Action>,
}

fuzz_target!(|case: Case| {
    let (format, start) = &SECRETS[usize::from(case.secret) % SECRETS.len()];
    let secret = &format.secret;
    let plaintext = message(case.length.at(0, PLAIN));
    let mut writer = Writer::new(Vec::new(), secret).unwrap();
    let (head, tail) = plaintext.split_at(case.split.at(0, PLAIN).min(plaintext.len()));
    writer
        .write_all(head)
        .and_then(|()| writer.write_all(tail))
        .unwrap();
    let original = writer.finish().unwrap();

    let mut file = original.clone();
    case.damage
        .iter()
        .flatten()
        .for_each(|damage| damage.apply(&mut file, *start));
    let intact = file == original;
    let cost = Slots::read(&mut &file[..])
        .ok()
        .and_then(|slots| slots.cost());
    if cost.is_some_and(|cost| cost.memory_kib() * cost.passes() > 16) {
        return;
    }

    let (output, result) = decrypt(format, &file, case.step);
    assert!(plaintext.starts_with(&output));
    assert_eq!(result.is_ok(), intact);
    assert!(!intact || output == plaintext);

    let Ok(mut reader) = Reader::new(Trickle::new(&file, case.step), secret) else {
        return assert!(!intact);
    };
    let mut model = Cursor::new(&plaintext[..]);
    let outcome = case
        .actions
        .iter()
        .take(12)
        .try_for_each(|action| action.compare(&mut reader, &mut model));
    if outcome.is_err() {
        assert!(!intact && reader.read(&mut [0]).is_err());
        return;
    }
    if model.position() > 0 && reader.rewind().is_err() {
        return assert!(!intact);
    }
    let mut output = Vec::new();
    assert_eq!(reader.read_to_end(&mut output).is_ok(), intact);
    assert!(plaintext.starts_with(&output) && (!intact || output == plaintext));
});
