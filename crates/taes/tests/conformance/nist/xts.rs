//! XTS, with the tweak given as bytes and as a sector number.

use taes::mode::Xts;

use super::{Case, cases};
use crate::support::{assert_maps, block, on_every_backend};

fn check(folder: &str, sector: fn(&Case) -> u128) {
    let Some(cases) = cases(folder) else { return };
    let (mut whole_bytes, mut stealing, mut loose_bits) = (0, 0, 0);
    for case in cases {
        if case.number("DataUnitLen") % 8 != 0 {
            loose_bits += 1;
            continue;
        }
        let (key, plain, cipher) = (case.bytes("Key"), case.bytes("PT"), case.bytes("CT"));
        let (data_key, tweak_key) = key.split_at(key.len() / 2);
        for (data, tweak) in on_every_backend(data_key).zip(on_every_backend(tweak_key)) {
            let start = || {
                let mut xts = Xts::new(&data, &tweak, plain.len()).unwrap();
                xts.seek(sector(&case));
                xts
            };
            let what = format!("{} on {data:?}", case.place);
            assert_maps(start, &plain, &cipher, &what);
        }
        whole_bytes += 1;
        stealing += usize::from(plain.len() % 16 != 0);
    }
    assert_eq!((whole_bytes, stealing, loose_bits), (1400, 200, 600));
}

#[test]
fn tweak_as_bytes() {
    check("XTS/tweak-hex", |case| {
        u128::from_le_bytes(block(&case.bytes("i")))
    });
}

#[test]
fn tweak_as_sector_number() {
    check("XTS/tweak-seqno", |case| {
        case.number("DataUnitSeqNumber") as u128
    });
}
