//! What the storage can do to a vault. The library's tests try each change to each file.

use std::fs;

use super::*;

#[test]
fn a_damaged_pack_costs_only_the_files_that_it_touches() {
    let sandbox = small_vault();
    let [pack] = &packs(&sandbox)[..] else {
        panic!()
    };
    // The first 16 KiB hold part of `a` alone.
    flip(&sandbox, pack, 100);
    let verified = sandbox
        .taes(&format!("{VERIFY} --json"))
        .ends(1, "has lost 1 of its 6 files");
    assert_eq!(blamed(verified), ["a", "v", pack]);
    assert_eq!(
        blamed(restore(&sandbox, "--key-file key --json").ends(1, pack)),
        ["out/a"]
    );
    assert_eq!(sandbox.list("out"), "empty large link sub");
    assert_same(&sandbox, "in/sub", "out/sub");
    for output in ["-o again", "--only a -o -"] {
        let _ = sandbox
            .taes(&format!("decrypt v {output} --key-file key"))
            .ends(1, "take what is left with --salvage");
    }

    fs::remove_file(sandbox.path(pack)).unwrap();
    let run = restore(&sandbox, "--key-file key --json").ends(1, "it is missing");
    assert_eq!(
        blamed(run),
        ["out/a", "out/large", "out/sub/b", "out/sub/c"]
    );
    assert!(
        sandbox
            .taes("list v --snapshots --key-file key")
            .text()
            .ends_with("(incomplete)\n")
    );
}

#[test]
fn an_update_stores_anew_what_is_lost() {
    let sandbox = small_vault();
    let pack = &packs(&sandbox)[0];
    flip(&sandbox, pack, 100);
    assert_eq!(report(update(&sandbox, "").ends(0, ""))["written"], 0);
    let _ = sandbox.taes(VERIFY).ends(1, "--repair");
    let repaired = report(update(&sandbox, "--repair -q").ends(0, pack));
    assert_eq!([&repaired["written"], &repaired["mended"]], [1, 1]);
    sandbox.taes(VERIFY).ok();
    assert_restores(&sandbox, "--key-file key");
    sandbox.taes(&format!("{PRUNE} --keep-last 1")).ok();
    assert!(sandbox.taes(VERIFY).ends(0, "").stderr.is_empty() && !sandbox.path(pack).exists());

    // What the source no longer has cannot be stored anew.
    sandbox
        .sh(&format!("rm in/sub/c {}", packs(&sandbox).join(" ")))
        .ok();
    assert_eq!(
        blamed(update(&sandbox, "").ends(1, "it is missing")),
        ["in/sub/c"]
    );
    update(&sandbox, "--delete").ok();
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn a_full_rekey_keeps_a_pack_that_it_cannot_read() {
    let sandbox = small_vault();
    let pack = &packs(&sandbox)[0];
    let sound = sandbox.read(pack);
    flip(&sandbox, pack, 100);
    let rekey = "rekey v --key-file key --new-key-file key --full";
    sandbox
        .taes(rekey)
        .fails(1, "not all in it could be rewritten");
    sandbox.write(pack, sound);
    assert_restores(&sandbox, "--key-file key");
    sandbox.taes(rekey).ok();
    assert!(!sandbox.path(pack).exists());
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn every_first_copy_can_go_and_the_mending_shows_even_when_quiet() {
    let sandbox = small_vault();
    let before = stored(&sandbox);
    let firsts = Vec::from_iter(before.keys().filter_map(|name| name.strip_suffix(".spare")));
    firsts
        .iter()
        .for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
    assert_eq!(
        blamed(
            sandbox
                .taes(&format!("{VERIFY} --json"))
                .ends(1, "restored whole")
        ),
        firsts
    );
    assert_eq!(
        sandbox.taes("inspect v --json").json()["missing"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_restores(&sandbox, "--key-file key");
    let run = update(&sandbox, "--quiet").ends(0, "replaced by its other copy");
    assert!(report(run)["mended"] == 4 && stored(&sandbox) == before);
}

#[test]
fn without_its_keys_a_vault_is_left_as_it_is() {
    let sandbox = small_vault();
    sandbox.sh("rm -r v/keys").ok();
    let before = stored(&sandbox);
    for call in [
        &format!("{UPDATE} --force"),
        VERIFY,
        &format!("{PRUNE} --keep-last 1"),
        "decrypt v -o out --key-file key",
    ] {
        sandbox
            .taes(call)
            .fails(1, "no copy of its keys is sound (v/keys: it is missing)");
    }
    assert!(stored(&sandbox) == before);
}

#[test]
fn a_vault_that_may_not_be_read_is_still_one() {
    let script = format!(
        "mkdir in && touch in/a && taes {UPDATE} && chmod 0 v/keys/* && taes list v --key-file key"
    );
    unprivileged(&Sandbox::new(), &script).fails(1, "cannot read it: Permission denied");
}

#[test]
fn a_plain_copy_is_a_vault() {
    let sandbox = small_vault();
    sandbox.sh("mv v original && (cp -r --no-preserve=all original v || cp -R original v) && rm -r original").ok();
    assert_restores(&sandbox, "--key-file key");
    assert_eq!(report(update(&sandbox, ""))["written"], 0);
}

#[test]
fn strangers_in_a_vault_are_named_and_left() {
    let sandbox = small_vault();
    let strangers = [
        "v/data/notes",
        "v/snapshots/notes",
        &format!("{} (copy)", packs(&sandbox)[0]),
    ];
    strangers
        .iter()
        .for_each(|name| sandbox.write(name, "mine"));
    let said = sandbox.taes(VERIFY).ends(0, "no part of the vault").stderr;
    sandbox.sh(&format!("taes {UPDATE} && taes {PRUNE} --keep-last 1 && taes rekey v --full --key-file key --new-key-file key")).ok();
    assert!(
        strangers
            .iter()
            .all(|name| said.contains(name) && sandbox.path(name).exists())
    );
}

#[test]
fn a_pack_that_is_put_back_counts_as_sound_again() {
    let sandbox = small_vault();
    let pack = &packs(&sandbox)[0];
    let sound = sandbox.read(pack);
    flip(&sandbox, pack, 100);
    sandbox.sh("rm in/a").ok();
    assert_eq!(
        blamed(update(&sandbox, "--repair").ends(1, "another copy of the vault")),
        ["in/a"]
    );
    sandbox.write(pack, sound);
    sandbox
        .sh(&format!(
            "taes {UPDATE} --repair && taes {UPDATE} && taes {PRUNE} --keep-last 1"
        ))
        .ok();
    file_at(&sandbox, &ids(&sandbox)[0], "a").gives(data(40_000));
}

#[test]
fn an_index_that_has_lost_both_copies_is_given_up() {
    let sandbox = small_vault();
    sandbox.sh("truncate -s 500 v/index/*").ok();
    sandbox.taes(VERIFY).fails(1, "--repair");
    sandbox
        .sh(&format!(
            "taes {UPDATE} && taes {VERIFY} && taes {PRUNE} --keep-last 1"
        ))
        .ok();
    assert_eq!(sandbox.taes(VERIFY).ends(0, "").stderr, "");
}

#[test]
fn a_strangers_folder_that_may_not_be_read_costs_nothing() {
    let script = format!(
        "mkdir in && echo a >in/a && taes {UPDATE} && mkdir -m 0 v/data/zz && taes {VERIFY} -q && taes decrypt v --only a -o - --key-file key"
    );
    unprivileged(&Sandbox::new(), &script).gives("a\n");
}
