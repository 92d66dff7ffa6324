//! The stored vaults of each version, which every release must open.

use std::os::unix::fs::MetadataExt;

use super::*;

const SECRETS: [&str; 3] = ["--key-file key", "--password fixture", "-i reader.id"];

/// A sandbox with a copy of the fixture as `v`.
pub fn with_fixture(version: u8) -> Sandbox {
    let sandbox = Sandbox::new();
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
    sandbox
        .sh(&format!(
            "cp -r '{tests}/vault-v{version}/vault' v && cp '{tests}/vault-v1/reader.id' ."
        ))
        .ok();
    sandbox
}

fn pattern(length: usize) -> Vec<u8> {
    Vec::from_iter((0..length).map(|i| (i % 251) as u8))
}

/// Version 2 has these in its first snapshot.
#[track_caller]
fn assert_has_first_tree(sandbox: &Sandbox, options: &str) {
    restore(sandbox, options).ok();
    let found = snapshot(&sandbox.path("out"))
        .into_iter()
        .map(|(path, node)| {
            let age = node.modified.duration_since(std::time::UNIX_EPOCH).unwrap();
            assert_eq!(age.as_nanos(), 1_000_000_000_123_456_789, "{path:?}");
            (
                path.to_str().unwrap().to_owned(),
                if node.is_link() { 0 } else { node.mode },
                node.bytes,
            )
        });
    let expected = [
        ("", 0o40755, vec![]),
        ("café", 0o100600, pattern(16_384)),
        ("empty", 0o100644, vec![]),
        ("link", 0, b"sub/run".to_vec()),
        ("sub", 0o40750, vec![]),
        ("sub/later", 0o100644, pattern(7)),
        ("sub/run", 0o100755, pattern(20_000)),
        ("void", 0o41777, vec![]),
    ];
    assert!(found.eq(expected.map(|(path, mode, bytes)| (path.to_owned(), mode, bytes))));
}

#[test]
fn version_1_is_read_as_it_is() {
    let sandbox = with_fixture(1);
    let before = stored(&sandbox);
    for secret in SECRETS {
        assert_has_first_tree(&sandbox, secret);
        assert_eq!(
            sandbox
                .taes(&format!("verify v --against out {secret}"))
                .ends(0, "")
                .stderr,
            ""
        );
        assert_eq!(
            sandbox
                .taes(&format!("list v {secret}"))
                .text()
                .lines()
                .count(),
            8
        );
    }
    file_at(&sandbox, &ids(&sandbox)[0], "sub/run").gives(pattern(20_000));
    sandbox
        .sh(&format!(
            "taes encrypt out -o v --vault --key-file key --dry-run && taes {PRUNE} --keep-last 1"
        ))
        .ok();
    assert!(stored(&sandbox) == before);
}

#[test]
fn each_damaged_file_of_version_1_is_named() {
    let sandbox = with_fixture(1);
    for (name, bytes) in stored(&sandbox) {
        let flipped =
            |offset: usize| [&bytes[..offset], &[bytes[offset] ^ 1], &bytes[offset + 1..]].concat();
        let changes = [0, 20, 70, bytes.len() - 1].map(flipped).map(Some);
        for changed in changes
            .into_iter()
            .chain([Some([&bytes[..], &[0]].concat()), None])
        {
            match changed {
                Some(changed) => sandbox.write(&name, changed),
                None => std::fs::remove_file(sandbox.path(&name)).unwrap(),
            }
            assert!(
                blamed(sandbox.taes(&format!("{VERIFY} --json")).ends(1, "")).contains(&name),
                "{name}"
            );
            if !name.starts_with("v/data") {
                assert_has_first_tree(&sandbox, "--key-file key");
            }
        }
        sandbox.write(&name, bytes);
    }
    sandbox.write("in/a", "a");
    sandbox.sh("rm v/index.taes*").ok();
    let before = stored(&sandbox);
    for call in [
        UPDATE,
        VERIFY,
        "rekey v --key-file key --new-key-file key --drop-readers",
    ] {
        sandbox.taes(call).fails(1, "v/index.taes: it is missing");
    }
    assert!(stored(&sandbox) == before);
}

#[test]
fn the_first_update_of_version_1_makes_its_state_the_first_snapshot_for_all_its_readers() {
    let sandbox = with_fixture(1);
    let (before, id) = (stored(&sandbox), ids(&sandbox).remove(0));
    sandbox
        .sh("taes decrypt v -o in --key-file key && rm in/sub/run in/link && echo new >in/new")
        .ok();
    assert_eq!(
        report(update(&sandbox, "").ends(0, "is now its first snapshot"))["kept"],
        2
    );
    let after = stored(&sandbox);
    assert!(
        before
            .iter()
            .all(|(name, bytes)| after.get(name) == Some(bytes))
    );
    update(&sandbox, "--delete").ok();

    sandbox.taes(VERIFY).ends(0, "v: it no longer needs ").ok();
    sandbox.taes(&format!("{PRUNE} --keep-last 3")).ok();
    assert!(
        stored(&sandbox)
            .keys()
            .all(|name| !before.contains_key(name))
            && ids(&sandbox)[0] == id
    );
    for secret in SECRETS {
        assert_has_first_tree(&sandbox, &format!("{secret} --at {id}"));
        assert_restores(&sandbox, secret);
        assert_eq!(
            sandbox
                .taes(&format!("verify v {secret}"))
                .ends(0, "")
                .stderr,
            ""
        );
    }
}

#[test]
fn version_1_recorded_no_mounts_so_an_empty_folder_is_taken_for_one_once() {
    for (options, status) in [("", 0), ("--delete", 1)] {
        let sandbox = with_fixture(1);
        sandbox
            .sh("taes decrypt v -o in --key-file key && rm in/sub/*")
            .ok();
        let said = update(&sandbox, options).ends(status, "").stderr;
        assert_eq!(
            said.contains("in/sub: it is empty, as when its disk is not mounted"),
            status == 1
        );
        file_at(&sandbox, &ids(&sandbox).pop().unwrap(), "sub/run").gives(pattern(20_000));
        update(&sandbox, options).ok();
    }
}

#[test]
fn damage_to_version_1_costs_only_what_it_hit() {
    for is_last_copy in [false, true] {
        let sandbox = with_fixture(1);
        // This object holds `sub/later` alone.
        let (id, object) = (ids(&sandbox).remove(0), &packs(&sandbox)[0]);
        let gone = if is_last_copy { "in/sub/later" } else { "" };
        sandbox
            .sh(&format!(
                "taes decrypt v -o in --key-file key && mv {object} object && rm in/sub/run {gone}"
            ))
            .ok();
        let blamed = blamed(update(&sandbox, "").ends(is_last_copy.into(), "it is missing"));
        assert_eq!(blamed.concat(), gone);
        let _ = sandbox
            .taes(&format!("{PRUNE} --keep-last 1"))
            .ends(is_last_copy.into(), "");
        file_at(&sandbox, &ids(&sandbox).pop().unwrap(), "sub/run").gives(pattern(20_000));
        if is_last_copy {
            sandbox.sh(&format!("mv object {object}")).ok();
            assert_has_first_tree(&sandbox, &format!("--key-file key --at {id}"));
        } else {
            assert_eq!(
                (sandbox.list("v"), sandbox.taes(VERIFY).ends(0, "").stderr),
                ("data index keys snapshots".into(), "".into())
            );
        }
    }
}

#[test]
fn version_1_can_be_rekeyed() {
    for (full, folders) in [
        ("", "data index.taes index.taes.spare keys"),
        ("--full", "data index keys snapshots"),
    ] {
        let sandbox = with_fixture(1);
        sandbox.sh(&format!("taes keygen -o new && taes rekey v --password fixture --new-key-file new --drop-readers {full}")).ok();
        assert_eq!(sandbox.list("v"), folders);
        assert_has_first_tree(&sandbox, "--key-file new");
        sandbox.taes(VERIFY).fails(1, "wrong secret");
        sandbox.sh("mv out in && echo >in/new && taes encrypt in -o v --vault --key-file new && taes verify v --key-file new").ok();
        assert_restores(&sandbox, "--key-file new");
    }
}

#[test]
fn version_2_is_read_and_updated() {
    let sandbox = with_fixture(2);
    let [first, second] = &ids(&sandbox)[..] else {
        panic!()
    };
    for secret in SECRETS {
        assert_has_first_tree(&sandbox, &format!("{secret} --at {first}"));
        assert_eq!(
            sandbox
                .taes(&format!("verify v {secret}"))
                .ends(0, "")
                .stderr,
            ""
        );
    }
    restore(&sandbox, "--key-file key").ok();
    assert!(
        sandbox.read("out/large") == pattern(80 << 20)
            && sandbox.read("out/sparse") == [vec![0; 8 << 20], pattern(7)].concat()
    );
    assert_eq!(
        (
            sandbox.list("out/many").split(' ').count(),
            sandbox.path("out/sub/twin").metadata().unwrap().nlink()
        ),
        (2000, 2)
    );
    #[cfg(target_os = "linux")]
    assert_eq!(
        rustix::fs::getxattr(sandbox.path("out/café"), "user.note", &mut [0; 9][..]),
        Ok(4)
    );

    sandbox.sh("mv out in && echo new >in/new").ok();
    assert!(
        report(update(&sandbox, "--allow=other-source"))["added"]
            .as_u64()
            .unwrap()
            < 200_000
    );
    sandbox.taes(&format!("{PRUNE} --keep-last 1")).ok();
    assert_eq!(ids(&sandbox)[0], *second);
    assert_restores(&sandbox, "-i reader.id");
}
