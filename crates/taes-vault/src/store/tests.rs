//! Packs and listings that only a holder of the key could write.

use std::io::Cursor;
use std::path::Path;

use taes_file::sealed::Secret;

use super::{Added, Index, Packer, Reader};
use crate::format::{Body, Class, Encoder, FileBody, FolderBody, Node, Part, Piece, padded};
use crate::tree::{Builder, Contents, Listing, Unfolding};
use crate::{Cause, Directory, Error, Observer, Options, Vault};

struct Deaf;

impl Observer for Deaf {
    fn problem(&self, _: &Error) {}
}

/// Lets `write` fill a pack of a new vault, and `read` read it.
fn through_a_pack<T>(
    class: Class,
    write: impl FnOnce(&mut Packer<'_>, &Vault<'_>) -> T,
    read: impl FnOnce(&mut Reader<'_>, T),
) {
    let (scratch, secret) = (tempfile::tempdir().unwrap(), Secret::key(&[1; 32]).unwrap());
    let storage = Directory::new(scratch.path());
    let index = Index::default();
    let added = Added::default();
    let vault = Vault::create(&storage, &secret, Options::default()).unwrap();
    let mut packer = Packer::new(&vault.store, &index, &added, class);
    let written = write(&mut packer, &vault);
    packer.flush().unwrap();
    read(
        &mut Reader::new(&vault.store, &vault.view().unwrap().index),
        written,
    );
}

fn node(name: &[u8], body: Body) -> Node {
    Node {
        name: name.into(),
        attributes: Default::default(),
        body,
    }
}

#[test]
fn a_chunk_is_refused_unless_it_has_its_stated_size_and_its_id() {
    let zeros = vec![0; 1 << 20];
    let frame = |length| zstd::bulk::compress(&vec![0; length], 1).unwrap();
    // A frame that does not say how far it expands.
    let mut unsized_frame = Vec::new();
    zstd::stream::copy_encode(Cursor::new(vec![0; 64 << 20]), &mut unsized_frame, 1).unwrap();
    for (stored, is_sound) in [
        (frame(1 << 20), true),
        (frame(64 << 20), false),
        (unsized_frame, false),
        (frame(1000), false),
        (vec![1; 1 << 20], false),
    ] {
        let write = |packer: &mut Packer<'_>, vault: &Vault<'_>| {
            let id = vault.store.keys.chunker.name(Class::Data, &zeros);
            packer
                .put_stored(id, &stored, 1 << 20)
                .map(|()| id)
                .unwrap()
        };
        through_a_pack(Class::Data, write, |reader, id| {
            match reader.chunk(&id, 1 << 20) {
                Ok(bytes) => assert!(is_sound && bytes == zeros),
                Err(error) => assert!(!is_sound && matches!(error.cause, Cause::Malformed)),
            }
        });
    }
}

#[test]
fn a_listing_is_refused_unless_its_names_are_single_steps_in_order() {
    let cases: [(&[&[u8]], bool); 8] = [
        (&[b"a", b"b"], true),
        (&[b"b", b"a"], false),
        (&[b"a", b"a"], false),
        (&[b""], false),
        (&[b"."], false),
        (&[b".."], false),
        (&[b"a/b"], false),
        (&[b"a\0"], false),
    ];
    for (names, is_sound) in cases {
        // Each name has a chunk of its own, since the order must hold across chunks too.
        let write = |packer: &mut Packer<'_>, _: &Vault<'_>| {
            let chunk = |name: &&[u8]| {
                let mut bytes = vec![Part::Nodes as u8];
                node(name, Body::Link(b"/".into())).encode(&mut Encoder(&mut bytes));
                Piece::Chunk(Part::Nodes, packer.put(&bytes).unwrap(), bytes.len() as u32)
            };
            node(
                b"",
                Body::Folder(FolderBody {
                    mark: None,
                    is_mount: false,
                    pieces: names.iter().map(chunk).collect(),
                }),
            )
        };
        through_a_pack(Class::Lists, write, |reader, root| {
            let mut listing = Listing::of(Some(&root));
            assert_eq!(
                names.iter().all(|_| listing.next(reader).is_ok()),
                is_sound,
                "{names:?}"
            );
        });
    }
}

#[test]
fn a_file_is_refused_unless_its_pieces_have_its_size() {
    through_a_pack(
        Class::Data,
        |_, _| (),
        |reader, ()| {
            for (lengths, is_sound) in [
                (&[4, 6][..], true),
                (&[4], false),
                (&[4, 7], false),
                (&[10, 0], false),
                (&[1, u64::MAX], false),
            ] {
                let file = &FileBody {
                    size: 10,
                    pieces: lengths.iter().copied().map(Piece::Hole).collect(),
                    ..FileBody::default()
                };
                let mut output: &mut (dyn std::io::Write + Send) = &mut Vec::new();
                let written = Contents {
                    file,
                    path: Path::new("f"),
                    salvages: true,
                    observer: &Deaf,
                }
                .write(reader, &mut output, 2);
                assert_eq!(written.is_ok(), is_sound, "{lengths:?}");
            }
        },
    );
}

#[test]
fn a_change_in_a_huge_file_or_folder_costs_a_few_lists() {
    let piece =
        |number: u32| Piece::Chunk(Part::Data, blake3::hash(&number.to_le_bytes()).into(), 1);
    let build = |packer: &mut Packer<'_>, without: u32| {
        let (mut builder, mut ids) = (Builder::default(), Vec::new());
        let put = &mut |bytes: &[u8]| packer.put(bytes).inspect(|id| ids.push(*id));
        let huge = FileBody {
            pieces: (0..50_000)
                .filter(|&number| number != without)
                .map(piece)
                .collect(),
            ..FileBody::default()
        };
        builder.enter();
        builder.add(node(b"0", Body::File(huge)), put).unwrap();
        for number in (0..50_000).filter(|&number| number != without) {
            builder
                .add(
                    node(
                        format!("{number:06}").as_bytes(),
                        Body::Link(vec![b'x'; 50]),
                    ),
                    put,
                )
                .unwrap();
        }
        builder
            .leave(Some(node(b"", Body::Folder(FolderBody::default()))), put)
            .unwrap();
        (builder.root.unwrap(), ids)
    };
    through_a_pack(
        Class::Lists,
        |packer, _| [build(packer, u32::MAX), build(packer, 12_345)],
        |reader, [(root, before), (_, after)]| {
            assert!(
                before.len() > 200 && after.iter().filter(|id| !before.contains(id)).count() <= 8
            );
            let mut listing = Listing::of(Some(&root));
            let mut pieces = Unfolding::of(listing.next(reader).unwrap().unwrap().pieces());
            assert!(std::iter::from_fn(|| pieces.next(reader).unwrap()).eq((0..50_000).map(piece)));
            assert_eq!(
                std::iter::from_fn(|| listing.next(reader).unwrap()).count(),
                50_000
            );
        },
    );
}

/// By the paper's definition: with `E` the length's exponent, only the top `floor(log2 E) + 1` bits below it are kept.
#[test]
fn lengths_are_padded_as_padme_does() {
    for (length, expected) in [
        (9, 10),
        (1000, 1024),
        (1025, 1088),
        (100_000, 100_352),
        ((16 << 20) + 1, (16 << 20) + (1 << 19)),
    ] {
        assert_eq!(padded(length, 2), expected);
    }
}
