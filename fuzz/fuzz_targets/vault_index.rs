//! An index that is accepted has no path that leaves the tree, passes through a link or comes twice, and no file outside
//! its object. It is also read back as it is written.

#![no_main]

use std::collections::BTreeMap;
use std::path::{Component, Path};

use libfuzzer_sys::fuzz_target;
use taes_cli::internals::{Index, Outline};

/// An index as far as the count of its entries, with one object of 100 bytes.
const FRONT: &[u8] = b"\x01\x01\x00\x00\x01________________________\x64";
const ROOT: &[u8] = &[0; 8];

fn check(bytes: &[u8]) {
    let Ok(mut index) = Index::read(bytes) else {
        return;
    };
    let (outline, mut is_folder) = (Outline::of(&index.entries), BTreeMap::new());
    for (number, entry) in (0..).zip(&index.entries) {
        let path = outline.path(&index.entries, Path::new(""), number);
        assert!(
            path.components()
                .all(|step| matches!(step, Component::Normal(_)))
        );
        assert_eq!(path.components().count(), usize::from(entry.depth));
        assert!(path.parent().is_none_or(|parent| is_folder[parent]));
        assert!(is_folder.insert(path, entry.is_folder()).is_none());
        if let Some(file) = entry.stored() {
            let length = index.objects[file.object as usize].length;
            assert!(file.offset <= length && file.size <= length - file.offset);
        }
    }
    index.drop_unused();
    let mut written = Vec::new();
    index.write(&mut written).unwrap();
    assert_eq!(Index::read(&written[..]).unwrap(), index);
}

fuzz_target!(|data: &[u8]| {
    check(data);
    if let Some((count, entries)) = data.split_first() {
        check(&[FRONT, &[count % 8 + 1], ROOT, entries].concat());
    }
});
