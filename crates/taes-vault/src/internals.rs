//! The parsers, for the fuzzers. Each checks that what it accepts is written and read back the same.

use crate::format::{
    Decoder, History, List, Name, PackEntry, Part, Piece, RecordName, Ring, Role, Row, Snapshot,
    encoded,
};
use crate::id::Id;
use crate::memory::Seen;

const NAME: RecordName = RecordName {
    role: Role::Keys,
    order: 0,
    id: Id::VERSION_1,
    key: Id::VERSION_1,
};

/// Gives `bytes` to every parser.
pub fn parse_all(bytes: &[u8]) {
    let input = || Decoder(bytes);
    if let Ok(text) = str::from_utf8(bytes)
        && let Some((name, copy)) = Name::parse(text)
    {
        assert_eq!(name.copies()[copy], text);
    }
    if let Ok(ring) = Ring::decode(bytes, NAME) {
        let again = ring.encode(NAME);
        assert_eq!(
            Ring::decode(&again, NAME).expect("keys").encode(NAME),
            again
        );
    }
    if let Ok(snapshot) = Snapshot::decode(&mut input(), NAME) {
        assert_eq!(
            Snapshot::decode(&mut Decoder(&encoded(|out| snapshot.encode(out))[..]), NAME).ok(),
            Some(snapshot)
        );
    }
    if let Ok(list) = List::decode(bytes) {
        let again = encoded(|out| match &list {
            List::Nodes(nodes) => {
                out.number(Part::Nodes as u8);
                nodes.iter().for_each(|node| node.encode(out));
            }
            List::Pieces(pieces) => {
                out.number(Part::More as u8);
                pieces.iter().for_each(|piece| Piece::encode(out, piece));
            }
        });
        assert_eq!(List::decode(&again).ok(), Some(list));
    }
    if let Ok(rows) = Row::decode_table(&mut input(), 1 << 20) {
        assert!(rows.iter().all(|row| row.stored <= row.size));
        let again = encoded(|out| Row::encode_table(out, &rows));
        assert_eq!(
            Row::decode_table(&mut Decoder(&again[..]), 1 << 20).ok(),
            Some(rows)
        );
    }
    if let Ok(history) = History::decode(&mut input()) {
        assert_eq!(
            History::decode(&mut Decoder(&encoded(|out| history.encode(out))[..])).ok(),
            Some(history)
        );
    }
    if let Ok(Some(entry)) = PackEntry::decode(&mut input()) {
        assert_eq!(
            PackEntry::decode(&mut Decoder(&encoded(|out| entry.encode(out))[..])).ok(),
            Some(Some(entry))
        );
    }
    if let Ok(seen) = Seen::decode(bytes) {
        assert_eq!(
            Seen::decode(&encoded(|out| seen.encode(out))).ok(),
            Some(seen)
        );
    }
    let mut input = input();
    let _ = crate::v1::Head::decode(&mut input).and_then(|_| {
        let objects = crate::v1::decode_objects(&mut input)?;
        crate::v1::decode_entries(&mut input, &objects, |entry| {
            assert!(entry.depth == 0 || entry.node.may_follow(b""));
            Ok(())
        })
    });
}
