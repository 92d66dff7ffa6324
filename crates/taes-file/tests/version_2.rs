//! Files with several slots, and armor, through the public interface.

#![cfg(all(feature = "age", feature = "internals"))]

mod common;

use std::io::Read;

use base64::prelude::*;
use common::*;
use taes_file::sealed::{Armored, Error, Reader, Sealer, Secret, Slots, Writer};

const RECIPIENT: &str = "age1st78zcn4vwje9x9g670akg42frxcqedkw6ewzfd8y58s0s3lmp7q3nv2zc";
const IDENTITY: &[u8] =
    b"AGE-SECRET-KEY-1CE4ESS5NWXG9YWGMAGWSPUDAP6875SNGPW92VKLLS6GFKAZP0E2SLEXQCG";

fn recipient() -> Secret {
    Secret::recipients(RECIPIENT).unwrap()
}

fn identity() -> Secret {
    Secret::identities(IDENTITY).unwrap()
}

fn header_len(file: &[u8]) -> usize {
    let mut rest = file;
    Slots::read(&mut rest).unwrap();
    file.len() - rest.len()
}

/// Every release must open these. Other programs wrote them: see the README beside them.
#[test]
fn version_2_files_open() {
    let identities = [
        &include_bytes!("sealed-v2/pq.id")[..],
        include_bytes!("sealed-v2/x25519.id"),
        include_bytes!("sealed-v2/ssh"),
    ];
    let identities = identities.map(|file| Secret::identities(file).unwrap());
    assert_eq!(
        open(
            &identities[0],
            include_bytes!("sealed-v2/post-quantum.taes")
        ),
        Ok(Vec::new())
    );

    let (binary, mut unarmored) = (include_bytes!("sealed-v2/everyone.taes"), Vec::new());
    let text = include_bytes!("sealed-v2/everyone.txt");
    Armored::new(&text[..]).read_to_end(&mut unarmored).unwrap();
    assert_eq!(unarmored, binary);
    for secret in identities
        .into_iter()
        .skip(1)
        .chain([key(), Secret::password("crème brûlée")])
    {
        assert_eq!(open(&secret, binary), Ok(message(16_484)), "{secret:?}");
    }
}

#[test]
fn every_changed_bit_before_the_chunks_is_detected_by_every_reader() {
    let file = seal(&recipient().or(key()).or(password("pw")), b"x");
    for secret in [identity(), key(), password("pw")] {
        assert_eq!(open(&secret, &file), Ok(b"x".to_vec()));
        let cost = header_len(&file) - (56 + 48) - 28;
        for at in 0..header_len(&file) + 56 {
            // The high bytes of the memory would only make the hash slow.
            for bit in
                (0..8).filter(|bit| !(cost..cost + 3).contains(&at) || (at, *bit) == (cost + 2, 0))
            {
                let mut changed = file.clone();
                changed[at] ^= 1 << bit;
                assert!(
                    Reader::new(&changed[..], &secret).is_err(),
                    "{secret:?}, byte {at}"
                );
            }
            assert_eq!(open(&secret, &file[..at.max(1)]), Err(Error::CutShort));
        }
    }
}

#[test]
fn slots_cannot_be_dropped_or_reordered() {
    let file = seal(&key().or(Secret::key(&[7; 32]).unwrap()), b"x");
    let (first, second, stream) = (&file[8..124], &file[124..240], &file[240..]);
    let build =
        |slots: &[&[u8]]| [&file[..7], &[slots.len() as u8], &slots.concat(), stream].concat();
    assert_eq!(open(&key(), &build(&[first, second])), Ok(b"x".to_vec()));
    for slots in [&[first][..], &[second, first], &[first, first]] {
        assert_eq!(open(&key(), &build(slots)), Err(Error::DamagedOrBound));
    }
    assert_eq!(open(&key(), &build(&[])), Err(Error::DamagedHeader));
    assert_eq!(
        open(&key(), &build(&[first; 17])),
        Err(Error::HeaderLimit {
            what: "slots",
            limit: 16
        })
    );
    let huge = [&file[..8], &(1_u32 << 20).to_be_bytes()].concat();
    assert_eq!(
        open(&key(), &huge),
        Err(Error::HeaderLimit {
            what: "bytes",
            limit: 1 << 20
        })
    );
}

/// Whoever knew the 32 bytes could otherwise forge files for this key, without having it.
#[test]
fn an_ordinary_file_cannot_serve_as_a_slot() {
    let genuine = seal(&key().or(key()), b"x");
    let ordinary = seal(&key(), &[7; 32]);
    let header = |slot: &[u8]| {
        cause(Slots::read(
            &mut &[&genuine[..12], slot, &genuine[124..]].concat()[..],
        ))
    };
    assert!(header(&genuine[12..124]).is_ok());
    assert_eq!(header(&ordinary).err(), Some(Error::DamagedHeader));

    let mut marked = ordinary.clone();
    marked[8..16].copy_from_slice(b"TAESSLOT");
    let forged = [&genuine[..12], &marked, &genuine[124..]].concat();
    let another = seal(&key().or(Secret::key(&[9; 32]).unwrap()), b"x");
    assert_eq!(
        open(&key(), &[&forged[..124], &another[124..]].concat()),
        Err(Error::WrongSecret)
    );
}

#[test]
fn a_slot_does_not_open_outside_its_header() {
    let secret = key().or(password("pw"));
    let bare = Secret::bare_key(&message(32)).unwrap();
    for label in [&b""[..], b"TAESVAULT keys"] {
        let (_, file) = Sealer::labelled(&secret, label).unwrap();
        let slots = Slots::read(&mut &file[..]).unwrap();
        for (_, slot) in slots.iter() {
            let refusal = |file, secret, context| {
                cause(Reader::with_context(file, secret, context)).unwrap_err()
            };
            assert_eq!(refusal(slot, &secret, label), Error::LoneSlot);
            let (header, stream) = slot.split_at(slot.len() - 104);
            let context = [header, label].concat();
            assert_eq!(refusal(stream, &bare, &context), Error::LoneSlot);
        }
    }
}

#[test]
fn a_secret_shares_its_master_key_but_never_adopts_one() {
    let both = || recipient().or(identity());
    let header = |file: &[u8]| file[..header_len(file)].to_vec();
    let (author, reader) = (both(), both());
    let (a, b) = (seal(&author, b"same"), seal(&author, b"same"));
    assert_eq!(header(&a), header(&b));
    assert_ne!(a[header_len(&a)..][..24], b[header_len(&b)..][..24]);

    assert_eq!(open(&reader, &a), Ok(b"same".to_vec()));
    let master = |file: &[u8]| {
        let identity: age::x25519::Identity = str::from_utf8(IDENTITY).unwrap().parse().unwrap();
        age::decrypt(&identity, &header(file)[12..]).unwrap()
    };
    assert_ne!(master(&seal(&reader, b"reply")), master(&a));
}

#[test]
fn each_misfit_has_its_own_error() {
    let for_recipient = seal(&recipient(), b"x");
    let needs = |key, password, identity| {
        Err(Error::Needs {
            key,
            password,
            identity,
        })
    };
    assert_eq!(
        open(&recipient(), &for_recipient),
        needs(false, false, true)
    );
    assert_eq!(
        open(&identity(), &seal(&key().or(password("pw")), b"x")),
        needs(true, true, false)
    );
    assert_eq!(
        open(&identity(), &seal(&key(), b"x")),
        needs(true, false, false)
    );
    let another = age::pq::Identity::generate().to_public().to_string();
    assert_eq!(
        open(
            &identity(),
            &seal(&Secret::recipients(&another).unwrap(), b"x")
        ),
        Err(Error::WrongIdentity)
    );

    let refusal = |secret| cause(Writer::new(Vec::new(), &secret)).unwrap_err();
    assert_eq!(refusal(identity()), Error::OnlyIdentities);
    assert_eq!(
        refusal(Secret::bare_key(&[7; 32]).unwrap().or(recipient())),
        Error::BareAndMore
    );
    assert_eq!(refusal(key().or(password(""))), Error::EmptyPassword);
    assert_eq!(
        refusal((0..16).fold(key(), |secret, _| secret.or(key()))),
        Error::HeaderLimit {
            what: "slots",
            limit: 16
        }
    );

    // Several secrets open a version 1 file if any of them does.
    let ring = Secret::key(&[7; 32])
        .unwrap()
        .or(password("no"))
        .or(key())
        .or(password("pw"));
    for secret in [key(), password("pw")] {
        assert_eq!(open(&ring, &seal(&secret, b"x")), Ok(b"x".to_vec()));
    }
    assert_eq!(
        format!("{:?}", key().or(identity())),
        "Secret(key, identities)"
    );
}

/// The lengths put the last line at every place around the end of a piece that the reader takes.
#[test]
fn armor_ends_anywhere() {
    for length in (0..8).chain(12_190..12_300).chain(61_340..61_450) {
        let bytes = message(length);
        let text = format!(
            "-----BEGIN TAES SEALED FILE-----\n{}\n-----END TAES SEALED FILE-----\n",
            BASE64_STANDARD.encode(&bytes)
        );
        let read = |text: &str| {
            let mut bytes = Vec::new();
            cause(Armored::new(text.as_bytes()).read_to_end(&mut bytes)).map(|_| bytes)
        };
        assert!(Armored::is(text.as_bytes()));
        assert_eq!(read(&text), Ok(bytes));
        assert_eq!(read(&text[..text.len() - 2]), Err(Error::CutShort));
        assert_eq!(read(&text.repeat(2)), Err(Error::SeveralArmored));
        assert_eq!(
            read(&text.replace("END", "DEN and so on")),
            Err(Error::DamagedArmor)
        );
    }
}
