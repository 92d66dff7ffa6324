//! Reading and setting all that an entry has.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use rustix::fs::{XattrFlags, getxattr, setxattr};
use taes_tree::*;

fn target() -> Target<'static> {
    let policy = Policy {
        replace: Replace::Never,
        protected: Vec::new(),
        owners: taes_tree::Owners::All,
        is_ciphertext: false,
    };
    Target::new(policy, &Disk, &|error| panic!("{error}"))
}

fn copy(top: &Folder, name: &OsStr, target: &Target<'_>, output: &OutputFolder) {
    let (file, stat) = open_file(top, name).unwrap();
    let fill = |copy: &File| {
        let mut sparse = Sparse::new(copy);
        sparse
            .write_all(&fs::read(top.path().join(name)).unwrap())
            .and_then(|()| sparse.finish())
            .map_err(Error::Write)
    };
    let made = target.create(
        output,
        name,
        &Attributes::all_of(&file, &stat).unwrap(),
        None,
        fill,
    );
    made.unwrap().unwrap().commit().unwrap();
}

#[test]
fn attributes_holes_and_hard_links_come_back() {
    let scratch = tempfile::tempdir().unwrap();
    let [source, out] = ["in", "out"].map(|name| scratch.path().join(name));
    fs::create_dir(&source).unwrap();
    let file = File::create(source.join("f")).unwrap();
    file.write_all_at(&[7; 65_536], 1 << 20)
        .and_then(|()| file.set_len(4 << 20))
        .unwrap();
    setxattr(
        source.join("f"),
        "user.note",
        &[5; 1000],
        XattrFlags::empty(),
    )
    .unwrap();
    file.set_permissions(PermissionsExt::from_mode(0o440))
        .unwrap();
    let read = File::open(source.join("f")).unwrap();
    assert_eq!(data_within(&read, 0..4 << 20), 1 << 20..(1 << 20) + 65_536);
    assert_eq!(data_within(&read, 2 << 20..4 << 20), 4 << 20..4 << 20);

    let (top, target) = (Folder::open(&source).unwrap(), target());
    let (original, _) = Attributes::of_folder(&top).unwrap();
    let output = target.top(&out, &original, Role::Wanted).unwrap();
    copy(&top, "f".as_ref(), &target, &output);
    let link = |expected: &Path| {
        let (first, expected) = (
            (&output.folder, "f".as_ref()),
            taes_tree::Stat::at(expected).unwrap(),
        );
        target
            .hard_link(&output, "g".as_ref(), first, &expected)
            .unwrap()
    };
    assert!(!link(&source.join("f")) && link(&out.join("f")));
    target.finish(&output, &original, false).unwrap();

    let (was, is) = (
        file.metadata().unwrap(),
        fs::metadata(out.join("g")).unwrap(),
    );
    assert_eq!(
        (is.mode(), is.nlink(), is.modified().unwrap()),
        (0o100_440, 2, was.modified().unwrap())
    );
    assert!(
        is.blocks() * 512 < 128 << 10
            && fs::read(out.join("g")).unwrap() == fs::read(source.join("f")).unwrap()
    );
    let mut note = [0; 1000];
    assert_eq!(
        (getxattr(out.join("g"), "user.note", &mut note[..]), note),
        (Ok(1000), [5; 1000])
    );
    assert_eq!(
        fs::metadata(out).unwrap().modified().unwrap(),
        fs::metadata(source).unwrap().modified().unwrap()
    );
}

#[test]
fn a_mount_point_is_told_from_a_folder() {
    assert!(is_mount_point(&Folder::open(Path::new("/")).unwrap(), "proc".as_ref()).unwrap());
    assert!(!is_mount_point(&Folder::open(Path::new("/proc")).unwrap(), "1".as_ref()).unwrap());
}

#[test]
fn a_folder_that_has_become_a_link_is_not_entered_and_one_that_was_entered_is_not_left() {
    let scratch = tempfile::tempdir().unwrap();
    let at = |name: &str| scratch.path().join(name);
    for (folder, contents) in [("in/a", "ours"), ("in/b", "ours"), ("outside", "theirs")] {
        fs::create_dir_all(at(folder))
            .and_then(|()| fs::write(at(folder).join("f"), contents))
            .unwrap();
    }
    let top = Folder::open(&at("in")).unwrap();
    let mut walk = Walk::new(&top, Order::Sorted).unwrap();
    let first = walk.next().unwrap().unwrap();
    walk.enter(&first, &walk.open(&first).unwrap()).unwrap();
    for name in ["a", "b"] {
        fs::rename(at("in").join(name), at(name))
            .and_then(|()| symlink("../outside", at("in").join(name)))
            .unwrap();
    }
    let (file, _) = walk.next().unwrap().unwrap().open().unwrap();
    assert_eq!(std::io::read_to_string(file).unwrap(), "ours");
    let second = walk.next().unwrap().unwrap();
    assert!(second.kind == EntryKind::Folder && walk.open(&second).is_err());
    assert!(Cursor::new(&top).file(Path::new("a/f")).is_err());
}
