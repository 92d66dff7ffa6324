//! What the storage can do to a vault.

use std::fs;

use super::*;

const PARTS: [&str; 4] = [
    "v/keys.taes",
    "v/keys.taes.spare",
    "v/index.taes",
    "v/index.taes.spare",
];

#[test]
fn every_swap_removal_and_change_is_named() {
    let sandbox = small_vault();
    // Two objects of one size, whose swap no listing shows.
    for name in ["in/twin1", "in/twin2"] {
        sandbox.write(name, name);
        sandbox.taes(UPDATE).ok();
    }
    let files = [objects(&sandbox), PARTS.map(String::from).to_vec()].concat();
    let names = |paths: &[&String], what: &str| {
        let blamed = blamed(sandbox.taes(&format!("{VERIFY} --json")).ends(1, ""));
        assert!(
            paths.iter().all(|path| blamed.contains(path)),
            "{what} {paths:?}: {blamed:?}"
        );
        assert!(
            blamed
                .iter()
                .all(|path| !path.starts_with("v/") || paths.contains(&path)),
            "{what} {paths:?}: {blamed:?}"
        );
    };
    for (number, path) in files.iter().enumerate() {
        let bytes = sandbox.read(path);
        let last = bytes.len() - 1;
        for offset in [0, 6, 7, 8, 20, 40, 64, last / 2, last] {
            flip(&sandbox, path, offset);
            names(&[path], &format!("byte {offset} of"));
            sandbox.write(path, &bytes);
        }
        for changed in [
            &bytes[..0],
            &bytes[..last],
            &bytes[..(64 + 16_400).min(last)],
            &[&bytes[..], &[0]].concat(),
        ] {
            sandbox.write(path, changed);
            names(&[path], &format!("{} bytes of", changed.len()));
        }
        fs::remove_file(sandbox.path(path)).unwrap();
        names(&[path], "removal of");
        for other in &files[..number] {
            let theirs = sandbox.read(other);
            sandbox.write(other, &bytes);
            sandbox.write(path, &theirs);
            if theirs != bytes {
                names(&[path, other], "swap of");
            }
            sandbox.write(other, theirs);
        }
        sandbox.write(path, bytes);
    }
    sandbox
        .taes(VERIFY)
        .gives("v: OK, 8 files, 1118598 bytes\n");
}

#[test]
fn a_damaged_object_costs_only_the_files_that_it_touches() {
    let sandbox = small_vault();
    let [shared, _] = &objects(&sandbox)[..] else {
        panic!()
    };
    // The first chunk holds part of `a` alone.
    flip(&sandbox, shared, 100);
    assert_eq!(
        blamed(
            sandbox
                .taes(&format!("{VERIFY} --json"))
                .ends(1, "1 of its 6 files")
        ),
        ["a", shared]
    );
    assert_eq!(
        blamed(restore(&sandbox, "--key-file key --json").ends(1, shared)),
        ["out/a"]
    );
    assert_eq!(sandbox.list("out"), "empty large link sub");
    assert_same(&sandbox, "in/sub", "out/sub");

    fs::remove_file(sandbox.path(shared)).unwrap();
    let run = restore(&sandbox, "--key-file key --json").ends(1, "it is missing");
    assert_eq!(blamed(run), ["out/a", "out/sub/b", "out/sub/c"]);
    assert!(sandbox.read("out/large") == sandbox.read("in/large"));
}

#[test]
fn an_update_stores_anew_what_is_lost() {
    let sandbox = small_vault();
    let [shared, large] = &objects(&sandbox)[..] else {
        panic!()
    };
    fs::remove_file(sandbox.path(large)).unwrap();
    flip(&sandbox, shared, 100);
    assert_eq!(
        report(sandbox.taes(&format!("{UPDATE} --json")).ends(0, large))["written"],
        1
    );
    let _ = sandbox.taes(VERIFY).ends(1, "--repair");
    sandbox
        .taes("rekey v --key-file key --new-password p --full")
        .fails(1, "left as it was");
    assert_eq!(objects(&sandbox).len(), 2);

    // What the source no longer has is carried over from the damaged object.
    sandbox.sh("mv in/sub/c c").ok();
    assert_eq!(
        report(
            sandbox
                .taes(&format!("{UPDATE} --repair --json"))
                .ends(0, shared)
        )["written"],
        1
    );
    assert_eq!(sandbox.taes(VERIFY).ends(0, "").stderr, "");
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(
        (sandbox.read("out/a"), sandbox.read("out/sub/c")),
        (data(40_000), b"c".to_vec())
    );

    sandbox.sh("rm -r v/data").ok();
    assert_eq!(
        blamed(sandbox.taes(&format!("{UPDATE} --json")).ends(1, "is lost")),
        ["in/sub/c"]
    );
    sandbox.taes(&format!("{UPDATE} --delete")).ok();
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn mending_shows_even_when_quiet_and_loses_nothing_sound() {
    let sandbox = small_vault();
    let shared = &objects(&sandbox)[0];
    sandbox
        .sh(&format!("printf x >>{shared} && rm v/index.taes in/sub/c"))
        .ok();
    let run = sandbox.taes(&format!("{UPDATE} --quiet --json"));
    assert_eq!(
        report(run.ends(0, shared).ends(0, "v/index.taes: "))["mended"],
        2
    );
    sandbox
        .taes(VERIFY)
        .gives("v: OK, 6 files, 1118582 bytes\n");
}

/// A write through a memory map sets a file's times only when it first makes a page dirty.
#[test]
fn repair_finds_a_change_that_the_times_missed() {
    let sandbox = small_vault();
    let script = format!(
        "import mmap, os; f = open('in/a', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0] = 1; \
         os.system('taes {UPDATE}'); m[0] = 2"
    );
    run(sandbox.command("python3").args(["-c", &script]), b"").ok();
    sandbox.taes(&format!("{UPDATE} --repair")).ok();
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn keys_that_are_all_there_is_are_not_replaced() {
    let sandbox = small_vault();
    sandbox
        .sh("mkdir later && mv v/index.taes* v/data later")
        .ok();
    let keys = sandbox.read("v/keys.taes");
    sandbox
        .taes(&format!("encrypt in -o v --vault --key {IV}{IV}"))
        .fails(1, "wrong secret");
    let _ = sandbox
        .taes(&format!("{UPDATE} --quiet"))
        .ends(0, "starts empty");
    assert_eq!(sandbox.read("v/keys.taes"), keys);
}

#[test]
fn a_vault_that_may_not_be_read_is_still_one() {
    let script = format!(
        "mkdir in && touch in/a && taes {UPDATE} && chmod 0 v/*.taes* && taes list v --key-file key"
    );
    unprivileged(&Sandbox::new(), &script)
        .fails(1, "v/keys.taes: cannot read it: Permission denied");
}

#[test]
fn lost_keys_and_indexes_are_taken_from_their_spares() {
    let sandbox = small_vault();
    for (keys, index) in [(0, 2), (0, 3), (1, 2), (1, 3)] {
        fs::remove_file(sandbox.path(PARTS[index])).unwrap();
        flip(&sandbox, PARTS[keys], 70);
        let _ = restore(&sandbox, "--key-file key")
            .ends(0, PARTS[keys])
            .ends(0, PARTS[index]);
        assert_same(&sandbox, "in", "out");
        let _ = sandbox.taes(UPDATE).ends(0, "has been replaced by a copy");
        sandbox.taes(VERIFY).ok();
    }
}

#[test]
fn without_any_index_no_object_is_removed() {
    let sandbox = small_vault();
    sandbox.sh("rm v/index.taes*").ok();
    let before = snapshot(&sandbox.path("v"));
    for call in [
        &format!("{UPDATE} --force"),
        VERIFY,
        "decrypt v -o out --key-file key",
    ] {
        sandbox
            .taes(call)
            .fails(1, "v/index.taes: it is missing, and its spare is no better");
    }
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");
}

#[test]
fn an_older_index_is_not_taken_for_the_present_one() {
    let sandbox = small_vault();
    sandbox.sh("cp v/index.taes older && echo new >in/new").ok();
    sandbox.taes(UPDATE).ok();
    sandbox.sh("cp older v/index.taes").ok();
    let _ = sandbox.taes(VERIFY).ends(1, "v/index.taes: it is older");
    assert_restores(&sandbox, "--key-file key");
    // A kill between the two replacements leaves the spare behind by one.
    sandbox
        .sh("cp v/index.taes.spare v/index.taes && cp older v/index.taes.spare")
        .ok();
    let _ = sandbox
        .taes(VERIFY)
        .ends(0, "v/index.taes.spare: it is older");
}

#[test]
fn a_plain_copy_is_a_vault() {
    let sandbox = small_vault();
    sandbox.sh("mv v original && (cp -r --no-preserve=all original v || cp -R original v) && rm -r original").ok();
    assert_restores(&sandbox, "--key-file key");
    assert_eq!(
        report(sandbox.taes(&format!("{UPDATE} --json")))["written"],
        0
    );
}

#[test]
fn strangers_in_a_vault_are_named_and_left() {
    let sandbox = small_vault();
    sandbox.write("v/data/notes", "mine");
    let leftover = format!("v/data/00/{}", "0".repeat(46));
    sandbox.write(&leftover, "of a killed run");
    let _ = sandbox
        .taes(VERIFY)
        .ends(0, "v/data/notes")
        .ends(0, &leftover);
    sandbox.taes(UPDATE).ok();
    assert!(sandbox.path("v/data/notes").exists() && !sandbox.path(leftover).exists());
}
