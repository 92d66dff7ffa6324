use std::path::Path;

use super::*;

fn entry(depth: u16, name: &str, body: Body) -> Entry {
    let modified = Time {
        seconds: -2,
        nanoseconds: 300,
    };
    let attributes = Attributes {
        mode: 0o644,
        user: 1000,
        group: 5,
        modified,
    };
    Entry {
        depth,
        name: name.as_bytes().into(),
        attributes,
        body,
    }
}

fn file(offset: u64, size: u64) -> Body {
    Body::File(Contents {
        size,
        offset,
        inode: 9,
        ..Contents::default()
    })
}

fn link() -> Body {
    Body::Link(b"/etc"[..].into())
}

fn index(below_root: &[(u16, &str, Body)]) -> Index {
    let entries = [(0, "", Body::Folder)]
        .into_iter()
        .chain(below_root.iter().cloned());
    Index {
        generation: 3,
        written: Time {
            seconds: 64,
            nanoseconds: 0,
        },
        objects: vec![Object {
            id: [7; 24],
            length: 10,
        }],
        entries: entries
            .map(|(depth, name, body)| entry(depth, name, body))
            .collect(),
    }
}

fn bytes(index: &Index) -> Vec<u8> {
    let mut bytes = Vec::new();
    index.write(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_bytes_are_those_of_the_manual() {
    let example = index(&[(1, "a", file(4, 6)), (1, "b", link())]);
    let attributes = b"\xa4\x03\xe8\x07\x05\x7e\xac\x02";
    let expected = [
        &b"\x01\x03\xc0\x00\x00\x01"[..],
        &[7; 24],
        b"\x0a\x03",
        b"\x00\x00",
        attributes,
        b"\x00",
        b"\x01\x01a",
        attributes,
        b"\x01\x06\x00\x04\x09\x00\x00",
        b"\x01\x01b",
        attributes,
        b"\x02\x04/etc",
    ]
    .concat();
    assert_eq!(bytes(&example), expected);
    assert_eq!(Index::read(&expected[..]).unwrap(), example);
    for length in 0..expected.len() {
        assert!(Index::read(&expected[..length]).is_err());
    }
    assert!(Index::read(&[&expected[..], &[0]].concat()[..]).is_err());
    assert!(
        Index::read(&[2][..])
            .unwrap_err()
            .to_string()
            .contains("newer taes")
    );
}

#[test]
fn no_index_is_read_whose_paths_could_leave_the_tree() {
    let folder = || Body::Folder;
    let too_deep = Vec::from_iter((1..=258).map(|depth| (depth, "d", folder())));
    let unsound: [&[_]; _] = [
        &[(1, "..", folder())],
        &[(1, ".", folder())],
        &[(1, "", file(0, 1))],
        &[(1, "/etc", folder())],
        &[(1, "a/b", file(0, 1))],
        &[(1, "a\0", file(0, 1))],
        &[(1, "a", link()), (2, "passwd", file(0, 1))],
        &[(1, "a", link()), (1, "a", folder())],
        &[(1, "a", link()), (1, "b", folder()), (1, "a", folder())],
        &[(2, "a", file(0, 1))],
        &[(0, "", folder())],
        &[(1, "a", file(5, 6))],
        &[(1, "a", file(u64::MAX, 2))],
        &too_deep,
    ];
    for entries in unsound {
        assert!(
            Index::read(&bytes(&index(entries))[..]).is_err(),
            "{entries:?}"
        );
    }
    assert!(Index::read(&bytes(&index(&too_deep[..257]))[..]).is_ok());
}

#[test]
fn an_outline_finds_parents_and_children() {
    let Index { entries, .. } = index(&[
        (1, "a", Body::Folder),
        (2, "b", Body::Folder),
        (3, "c", link()),
        (2, "d", link()),
        (1, "e", Body::Folder),
    ]);
    let outline = Outline::of(&entries);
    let children = |folder| Vec::from_iter(outline.children(folder));
    assert_eq!(
        [0, 1, 2, 5].map(children),
        [vec![1, 5], vec![2, 4], vec![3], vec![]]
    );
    assert_eq!(outline.subtree(1), 1..5);
    assert_eq!(
        outline.path(&entries, Path::new("top"), 3),
        Path::new("top/a/b/c")
    );
}
