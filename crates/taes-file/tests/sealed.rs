//! Sealed files through the public interface: what opens, and how each kind of damage is named.

mod common;

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use common::*;
use taes::CtrDrbg;
use taes_file::sealed::{Error, Reader, Secret, Writer};

const CHUNK: usize = 16384;
const SEALED: usize = CHUNK + 16;
/// Where chunk 0 starts in a file sealed with a key.
const START: usize = 8 + 56;

fn damaged(start: usize, chunk: usize, last: bool) -> Error {
    let (offset, plaintext_offset) = ((start + chunk * SEALED) as u64, (chunk * CHUNK) as u64);
    Error::Damaged {
        offset,
        plaintext_offset,
        last,
    }
}

#[cfg(feature = "internals")]
fn header_of(mut file: &[u8]) -> taes_file::sealed::Slots {
    taes_file::sealed::Slots::read(&mut file).unwrap()
}

fn below(rng: &mut CtrDrbg, bound: usize) -> usize {
    let mut bytes = [0; 4];
    rng.fill(&mut bytes);
    u32::from_le_bytes(bytes) as usize % bound
}

/// Every release must open these. Python's `cryptography` wrote them: see the README beside them.
#[test]
fn version_1_files_open() {
    let with_key = include_bytes!("sealed-v1/key.taes");
    assert_eq!(open(&key(), with_key), Ok(message(CHUNK + 100)));
    let with_password = include_bytes!("sealed-v1/password.taes");
    let decomposed = Secret::password("cre\u{300}me bru\u{302}le\u{301}e");
    assert_eq!(open(&decomposed, with_password), Ok(message(100)));
    #[cfg(feature = "internals")]
    assert_eq!(
        header_of(with_password).cost(),
        Some(taes_file::sealed::Cost::DEFAULT)
    );
}

#[test]
fn sizes_are_known_without_the_secret() {
    for (secret, header) in [(key(), 8), (password("pw"), 36)] {
        for length in [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 9 * CHUNK] {
            let file = seal(&secret, &message(length));
            assert_eq!(file.len(), header + 56 + length + 16 * (length / CHUNK + 1));
            #[cfg(feature = "internals")]
            assert_eq!(
                header_of(&file).unverified_size(file.len() as u64),
                Ok(length as u64)
            );
            assert_eq!(open(&secret, &file), Ok(message(length)));
        }
    }
}

#[test]
fn files_share_the_password_salt_and_nothing_else() {
    let secret = password("pw");
    let [a, b, other] = [&secret, &secret, &password("pw")].map(|secret| seal(secret, b"same"));
    assert_eq!(a[..36], b[..36]);
    assert_ne!(a[36..60], b[36..60]);
    assert_ne!(a[20..36], other[20..36]);
}

#[test]
fn each_wrong_input_has_its_own_error() {
    let (with_key, with_password) = (seal(&key(), b"x"), seal(&password("pw"), b"x"));
    let bare = Secret::bare_key(&[7; 32]).unwrap();
    let needs = |key, password| {
        Err(Error::Needs {
            key,
            password,
            identity: false,
        })
    };
    assert_eq!(open(&password("pw"), &with_key), needs(true, false));
    assert_eq!(open(&key(), &with_password), needs(false, true));
    assert_eq!(
        open(&password("pW"), &with_password),
        Err(Error::WrongSecret)
    );
    assert_eq!(
        open(&Secret::key(&[7; 32]).unwrap(), &with_key),
        Err(Error::WrongSecret)
    );
    assert_eq!(open(&bare, &with_key), Err(Error::WrongSecret));
    assert_eq!(open(&key(), &seal(&bare, b"x")), Err(Error::NotSealed));
    assert_eq!(open(&bare, &seal(&bare, b"x")), Ok(b"x".to_vec()));
    assert_eq!(open(&key(), b"TAES\n\x01\x00"), Err(Error::TextMode));
    assert_eq!(open(&key(), b"TAES\r\n\x03"), Err(Error::NewerVersion(3)));
    assert_eq!(Secret::key(&[0; 16]).unwrap_err(), Error::KeyLength(16));
    assert_eq!(
        cause(Writer::new(io::sink(), &password(""))).unwrap_err(),
        Error::EmptyPassword
    );
}

#[test]
fn costs_are_refused_just_past_their_limits() {
    let read = |cost: [u32; 3]| {
        let cost = cost.map(u32::to_be_bytes);
        let header = [b"TAES\r\n\x01\x01", cost.as_flattened(), &[0; 16]].concat();
        // With a key, a sound header gets as far as asking for a password, and nothing is hashed.
        match open(&key(), &header).unwrap_err() {
            Error::Needs { password: true, .. } => Ok(()),
            error => Err(error.to_string()),
        }
    };
    assert_eq!(read([2 << 20, 32, 64]), Ok(()));
    assert!(
        read([(2 << 20) + 1, 32, 64])
            .unwrap_err()
            .ends_with("limit is 2097152 (2 GiB)")
    );
    assert!(
        read([2 << 20, 33, 64])
            .unwrap_err()
            .ends_with("33 passes, and the limit is 32")
    );
    assert!(
        read([2 << 20, 32, 65])
            .unwrap_err()
            .ends_with("65 lanes, and the limit is 64")
    );
    for impossible in [[8, 0, 1], [8, 1, 0], [15, 1, 2]] {
        assert_eq!(read(impossible), Err(Error::DamagedHeader.to_string()));
    }
}

#[test]
fn every_flipped_byte_is_caught() {
    for (secret, start) in [(key(), START), (password("pw"), 36 + 56)] {
        let file = seal(&secret, &message(40));
        for at in 0..file.len() {
            let mut file = file.clone();
            // The top bit of this one byte would make the test wait for a 32 MiB hash.
            file[at] ^= if at == 10 { 0x01 } else { 0x80 };
            let error = open(&secret, &file).unwrap_err();
            match at {
                0..5 => assert_eq!(error, Error::NotSealed),
                5 => assert_eq!(error, Error::TextMode),
                6 => assert_eq!(error, Error::NewerVersion(0x81)),
                7 => assert_eq!(error, Error::DamagedHeader),
                8 | 9 | 12..20 if start > START => assert!(matches!(error, Error::Limit { .. })),
                _ if at < start => assert_eq!(error, Error::WrongSecret),
                _ => assert_eq!(error, damaged(start, 0, true)),
            }
        }
    }
}

#[test]
fn every_cut_is_caught() {
    for (secret, start, length) in [(key(), START, CHUNK + 40), (password("pw"), 36 + 56, 40)] {
        let file = seal(&secret, &message(length));
        for cut in 0..file.len() {
            let expected = match cut.checked_sub(start) {
                _ if cut == 0 => Error::NotSealed,
                Some(body) if body % SEALED >= 16 => damaged(start, body / SEALED, true),
                _ => Error::CutShort,
            };
            assert_eq!(open(&secret, &file[..cut]), Err(expected), "cut at {cut}");
            let reader = Reader::new(Cursor::new(&file[..cut]), &secret);
            assert_eq!(
                cause(reader.and_then(|mut reader| reader.size())),
                Err(expected)
            );
        }
    }
}

#[test]
fn chunks_cannot_be_swapped_repeated_dropped_or_borrowed() {
    let plain = message(3 * CHUNK + 5);
    let (file, twin) = (seal(&key(), &plain), seal(&key(), &plain));
    let [a, b, c, end] = file[START..].chunks(SEALED).collect::<Vec<_>>()[..] else {
        panic!()
    };
    let foreign = &twin[START + SEALED..][..SEALED];
    let cases: [(&[&[u8]], _, _); 7] = [
        (&[a, c, b, end], 1, damaged(START, 1, false)),
        (&[a, a, b, c, end], 1, damaged(START, 1, false)),
        (&[b, c, end], 0, damaged(START, 0, false)),
        (&[a, b, end], 2, damaged(START, 2, true)),
        (&[a, b, c], 3, Error::CutShort),
        (&[a, foreign, c, end], 1, damaged(START, 1, false)),
        (&[a, b, c, end, &[0]], 3, damaged(START, 3, true)),
    ];
    for (chunks, sound, error) in cases {
        let file = [&file[..START], &chunks.concat()].concat();
        let mut reader = Reader::new(Cursor::new(file), &key()).unwrap();
        let mut released = Vec::new();
        assert_eq!(cause(reader.read_to_end(&mut released)), Err(error));
        assert_eq!(released, plain[..sound * CHUNK]);
        assert_eq!(
            cause(reader.read(&mut [0])),
            Err(error),
            "the reader stays failed"
        );
        assert_eq!(cause(reader.rewind()), Err(error));
    }
}

#[test]
fn a_range_read_notices_a_cut_16_bytes_past_a_boundary() {
    let file = seal(&key(), &message(3 * CHUNK));
    let cut = &file[..START + 2 * SEALED + 16];
    #[cfg(feature = "internals")]
    assert_eq!(
        header_of(cut).unverified_size(cut.len() as u64),
        Ok(2 * CHUNK as u64)
    );
    let mut reader = Reader::new(Cursor::new(cut), &key()).unwrap();
    assert_eq!(
        cause(reader.seek(SeekFrom::Start(10))),
        Err(damaged(START, 2, true))
    );
}

#[test]
fn a_range_read_opens_only_the_chunks_that_it_needs() {
    let plain = message(3 * CHUNK + 5);
    let mut file = seal(&key(), &plain);
    file[START] ^= 1;
    file[START + 2 * SEALED] ^= 1;
    let mut reader = Reader::new(Cursor::new(file), &key()).unwrap();
    reader.seek(SeekFrom::Start(CHUNK as u64)).unwrap();
    let mut range = vec![0; CHUNK];
    reader.read_exact(&mut range).unwrap();
    assert_eq!(range, plain[CHUNK..2 * CHUNK]);
    assert_eq!(
        cause(reader.read(&mut range)),
        Err(damaged(START, 2, false))
    );
}

#[test]
fn random_writes_reads_and_seeks_match_a_cursor() {
    let rng = &mut CtrDrbg::from_seed(b"sealed");
    for length in [0, 1, CHUNK, 2 * CHUNK - 1, 3 * CHUNK, 20 * CHUNK + 7] {
        let plain = message(length);
        let mut writer = Writer::new(b"prefix".to_vec(), &key()).unwrap();
        let mut rest = &plain[..];
        while !rest.is_empty() {
            let count = rest.len().min(below(rng, 3 * CHUNK));
            writer.write_all(rest.split_off(..count).unwrap()).unwrap();
            writer.flush().unwrap();
        }
        let mut file = Cursor::new(writer.finish().unwrap());
        file.set_position(6);

        let (mut ours, mut model) = (Reader::new(file, &key()).unwrap(), Cursor::new(plain));
        for _ in 0..400 {
            let near_edge = (below(rng, length / CHUNK + 2) * CHUNK + below(rng, 3)) as i64 - 1;
            let target = match below(rng, 6) {
                0 => SeekFrom::Start(near_edge.unsigned_abs()),
                1 => SeekFrom::End(-near_edge),
                2 => SeekFrom::Current(below(rng, 2 * CHUNK) as i64 - CHUNK as i64),
                _ => {
                    let count = below(rng, 2 * CHUNK) as u64;
                    let (mut got, mut expected) = (Vec::new(), Vec::new());
                    (&mut ours).take(count).read_to_end(&mut got).unwrap();
                    (&mut model).take(count).read_to_end(&mut expected).unwrap();
                    assert!(got == expected, "{count} bytes up to {}", model.position());
                    continue;
                }
            };
            assert_eq!(ours.seek(target).ok(), model.seek(target).ok());
        }
    }
}

/// Delivers a few bytes at a time, between interruptions, as a pipe may.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 ^= true;
        if self.1 {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            (&mut self.0).take(5).read(buffer)
        }
    }
}

#[test]
fn a_short_read_is_not_the_end() {
    let file = seal(&key(), &message(CHUNK + 1));
    let mut plain = Vec::new();
    Reader::new(Trickle(&file, false), &key())
        .unwrap()
        .read_to_end(&mut plain)
        .unwrap();
    assert_eq!(plain, message(CHUNK + 1));
}

#[test]
fn an_unfinished_or_failed_writer_leaves_no_valid_file() {
    let mut file = Vec::new();
    Writer::new(&mut file, &key())
        .unwrap()
        .write_all(&message(CHUNK + 9))
        .unwrap();
    assert_eq!(open(&key(), &file), Err(Error::CutShort));

    let mut full_disk = [0; 1000];
    let mut writer = Writer::new(&mut full_disk[..], &key()).unwrap();
    assert_eq!(
        writer.write_all(&message(CHUNK)).unwrap_err().kind(),
        io::ErrorKind::WriteZero
    );
    assert!(
        writer
            .write(b"x")
            .unwrap_err()
            .to_string()
            .contains("earlier error")
    );
    assert!(
        writer
            .finish()
            .unwrap_err()
            .to_string()
            .contains("earlier error")
    );
}

#[test]
fn debug_shows_no_secret() {
    assert_eq!(
        format!("{:?} {:?}", key(), password("hunter2")),
        "Secret(key) Secret(password)"
    );
}
