//! Making and updating a vault.

use std::fs::File;

use super::*;

fn counts(run: Run) -> [u64; 4] {
    let report = report(run);
    ["written", "up_to_date", "deleted", "kept"].map(|field| report[field].as_u64().unwrap())
}

#[test]
fn a_vault_shows_no_name_and_every_file_is_a_sealed_one() {
    let sandbox = Sandbox::new();
    (0..300)
        .for_each(|number| sandbox.write(format!("in/secret-folder/secret-{number}"), "secret-"));
    sandbox.taes(UPDATE).ok();
    assert_eq!(sandbox.list("v"), "data index keys snapshots");
    sandbox.sh("! grep -rq secret- v").ok();
    for path in stored(&sandbox).keys() {
        assert_eq!(
            sandbox.taes(&format!("inspect {path} --json")).json()["format"],
            "sealed"
        );
        sandbox
            .taes(&format!("decrypt {path} --key-file key"))
            .fails(1, "part of a vault");
    }
}

#[test]
fn only_changed_files_are_read_and_an_idle_run_writes_nothing() {
    let sandbox = small_vault();
    let before = snapshot(&sandbox.path("v"));
    let idle = report(update(&sandbox, "--delete --force"));
    assert_eq!(
        [&idle["written"], &idle["up_to_date"], &idle["input_bytes"]],
        [0, 6, 0]
    );
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");

    sandbox.sh("echo more >>in/sub/c").ok();
    assert_eq!(report(update(&sandbox, ""))["input_bytes"], 6);
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn twin_folders_that_change_places_are_noticed() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mkdir -p in/x in/y && echo 1 >in/x/f && echo 2 >in/y/f && touch -r key in/x/f in/y/f")
        .ok();
    sandbox.taes(UPDATE).ok();
    sandbox.sh("mv in/x z && mv in/y in/x && mv z in/y").ok();
    sandbox.taes(UPDATE).ok();
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn what_has_left_the_source_stays_until_delete() {
    let sandbox = small_vault();
    sandbox.sh("rm -r in/sub in/a").ok();
    assert_eq!(counts(update(&sandbox, "").ends(0, "3 kept")), [0, 3, 0, 3]);
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(sandbox.read("out/sub/b"), data(30_000));

    let before = snapshot(&sandbox.path("v"));
    sandbox.write("in/new", "new");
    let dry_run = sandbox.taes(&format!("{UPDATE} --delete --dry-run"));
    dry_run.gives("delete in/a\nwrite  in/new\ndelete in/sub/b\ndelete in/sub/c\ndelete in/sub/\n");
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");
    assert_eq!(counts(update(&sandbox, "--delete")), [1, 3, 3, 0]);
    assert_restores(&sandbox, "--key-file key");

    sandbox
        .taes("encrypt in -o fresh --vault --key-file key --dry-run")
        .ok();
    assert!(!sandbox.path("fresh").exists());
}

#[test]
fn a_night_costs_what_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("in/large", data(40 << 20));
    (0..200).for_each(|number| sandbox.write(format!("in/folder/{number}"), data(20_000 + number)));
    sandbox.write("in/text", "a line of text\n".repeat(1 << 20));
    sandbox
        .sh("cp in/large in/copy && truncate -s 100G in/sparse && echo end >>in/sparse")
        .ok();
    let night = |script: &str| {
        let before = if sandbox.path("v").exists() {
            stored_size(&sandbox)
        } else {
            0
        };
        sandbox
            .sh(&format!("{script} && taes {UPDATE} --delete"))
            .ok();
        stored_size(&sandbox) - before
    };
    assert!((44 << 20..46 << 20).contains(&night(":")));
    assert!(night("printf x | dd of=in/large bs=1 seek=20000000 conv=notrunc") < 5 << 20);
    assert!(night("{ echo inserted; cat in/copy; } >shifted && mv shifted in/copy") < 5 << 20);
    assert!(night("mv in/folder in/renamed") < 50_000);
    assert!(night("chmod -R g+w in") < 100_000);
    sandbox.taes(&format!("{VERIFY} --against in")).ok();
}

#[test]
fn another_source_is_refused_unless_it_is_meant_and_then_has_its_own_history() {
    let sandbox = small_vault();
    sandbox.write("typo/file", "other");
    let before = stored(&sandbox);
    let other = "encrypt typo -o v --vault --delete --key-file key";
    sandbox
        .taes(other)
        .fails(1, "/in, and this is another source");
    assert!(stored(&sandbox) == before);
    sandbox.sh("ln -s in alias && taes encrypt alias -o v --vault --key-file key && cd in && taes encrypt . -o ../v --vault --key-file ../key").ok();
    assert!(stored(&sandbox) == before);

    sandbox.taes(&format!("{other} --allow=other-source")).ok();
    sandbox
        .sh(&format!(
            "echo >typo/more && taes {other} && taes {PRUNE} --keep-last 1"
        ))
        .ok();
    let [first, second] = &ids(&sandbox)[..] else {
        panic!()
    };
    file_at(&sandbox, first, "sub/c").gives("c");
    file_at(&sandbox, second, "more").gives("\n");
    assert_eq!(report(update(&sandbox, ""))["new_snapshot"], false);
    sandbox.taes(&format!("{VERIFY} --against in")).ok();
    restore(&sandbox, "--key-file key")
        .ends(0, "several sources")
        .ok();
}

#[test]
fn excluded_entries_are_left_out_but_not_dropped() {
    let sandbox = small_vault();
    sandbox
        .sh("mkdir in/cache && touch in/cache/x in/x.o in/sub/y.o in/keep.o")
        .ok();
    sandbox.write(
        "patterns",
        "\u{feff}# built\r\n*.o\r\n!keep.o\r\n/large\r\n",
    );
    let options = "--exclude-from patterns --exclude cache/";
    assert_eq!(
        report(update(&sandbox, &format!("{options} --delete")))["kept_excluded"],
        1
    );
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(
        [sandbox.list("out"), sandbox.list("out/sub")],
        ["a empty keep.o large link sub", "b c"]
    );
    sandbox
        .taes(&format!("{VERIFY} --against in {options}"))
        .ok();

    assert_eq!(
        counts(update(&sandbox, &format!("{options} --delete-excluded")))[2],
        1
    );

    for pattern in [
        "in/cache",
        "./cache",
        "../in/cache",
        "~/cache",
        sandbox.path("in/cache").to_str().unwrap(),
    ] {
        sandbox
            .taes(&format!("{UPDATE} -q --exclude {pattern}"))
            .fails(2, "would match nothing");
    }

    sandbox
        .taes(&format!("{UPDATE} --exclude-from /dev/zero"))
        .fails(1, "limit of 1 MiB");
}

#[test]
fn exclusion_protects_what_is_offline() {
    let sandbox = small_vault();
    sandbox.sh("rm -r in/sub in/large && touch 'in/#a#'").ok();
    let run = update(
        &sandbox,
        "--delete --exclude large --exclude /sub/b --exclude #*#",
    );
    assert_eq!(counts(run), [0, 3, 1, 0]);
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(
        [sandbox.list("out"), sandbox.list("out/sub")],
        ["a empty large link sub", "b"]
    );
}

#[test]
fn what_cannot_be_read_keeps_its_last_good_state() {
    let sandbox = Sandbox::new();
    let script = format!(
        "mkdir -p in/closed && echo old >in/closed/f && echo old >in/file && taes {UPDATE} && echo new >in/file && \
         echo new >in/unseen && echo new >in/fine && chmod 0 in/closed in/file in/unseen && taes {UPDATE} --delete --json; \
         status=$?; chmod -R u+rwX in; exit $status"
    );
    assert_eq!(
        blamed(unprivileged(&sandbox, &script).ends(1, "cannot read")),
        ["in/closed", "in/file", "in/unseen"]
    );
    restore(&sandbox, "--key-file key").fails(1, "1 skipped or failed");
    let found = sandbox.sh("chmod -R u+rwX out && ls out && cat out/closed/f out/file out/fine");
    found.gives("closed\nfile\nfine\nold\nold\nnew\n");
    assert!(
        sandbox
            .taes("list v --key-file key")
            .text()
            .contains(" file (kept from before)\n")
    );
}

#[test]
fn links_and_sockets_do_not_fail_a_run() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mkdir in && mkfifo in/fifo && ln -s nowhere in/dangling && ln -s . in/loop")
        .ok();
    let _ = sandbox
        .taes(UPDATE)
        .ends(0, "in/fifo: a socket, FIFO or device");
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(sandbox.list("out"), "dangling loop");
}

#[test]
fn an_empty_source_deletes_nothing() {
    let sandbox = small_vault();
    sandbox
        .sh("taes encrypt in -o m --key-file key --exclude link && rm -r in && mkdir in")
        .ok();
    for _ in 0..2 {
        for call in [UPDATE, "encrypt in -o m --key-file key"] {
            sandbox
                .taes(&format!("{call} --delete --force --exclude .cache"))
                .fails(1, "not mounted");
        }
        sandbox.sh("mkdir -p in/lost+found in/.cache/x").ok();
    }
    assert_eq!(
        (ids(&sandbox).len(), sandbox.list("m")),
        (1, "a.taes empty.taes large.taes sub".into())
    );
}

#[test]
fn a_second_run_is_refused() {
    let sandbox = small_vault();
    let folder = File::open(sandbox.path("v")).unwrap();
    folder.lock_shared().unwrap();
    sandbox.taes(UPDATE).fails(1, "another run");
    sandbox
        .taes("rekey v --key-file key --new-key-file key")
        .fails(1, "another run");
    sandbox
        .taes(&format!("{PRUNE} --keep-last 1"))
        .fails(1, "another run");
    folder.lock().unwrap();
    sandbox.taes(VERIFY).ok();
    drop(folder);

    // This is how a reader holds it.
    let data = File::open(sandbox.path("v/data")).unwrap();
    data.lock_shared().unwrap();
    sandbox
        .taes(&format!("{PRUNE} --keep-last 1"))
        .fails(1, "another run");
    sandbox.taes(UPDATE).ok();
    data.lock().unwrap();
    sandbox.taes(VERIFY).fails(1, "another run");
}

#[test]
fn refusals() {
    let sandbox = small_vault();
    sandbox.write("other/file", "mine");
    for (call, status, message) in [
        (
            "encrypt in -o other --vault --force",
            1,
            "holds other files",
        ),
        ("encrypt in -o v", 2, "--vault updates that"),
        ("encrypt in -o in/v --vault", 2, "inside the input"),
        ("encrypt v/data -o v --vault", 2, "inside the vault"),
        ("encrypt in/a -o new --vault", 2, "--vault is for a folder"),
        ("encrypt in -o new --vault --armor", 2, "one format"),
        ("encrypt in -o new --vault --mode xts", 2, "one format"),
        ("encrypt absent -o new --vault", 1, "absent: cannot read"),
        ("decrypt v -o v/out", 2, "inside the input"),
        ("decrypt v -o /dev/null", 2, "taes verify"),
        (
            "encrypt in -o absent/new --vault",
            1,
            "absent/new: cannot write",
        ),
        ("encrypt in -o new --one-file-system", 2, "--vault"),
        ("decrypt v --only sub -o -", 2, "it is a folder"),
        ("decrypt v --only a --only empty -o -", 2, "name a folder"),
        ("decrypt v --only absent -o -", 1, "holds no absent"),
        (
            "decrypt other -o new --at 2026-01-01",
            2,
            "--at is for a vault",
        ),
        ("verify other --at 2026-01-01", 2, "--at is for a vault"),
        ("list v --at tuesday", 2, "a date such as"),
        ("list v --at 2026", 2, "a date such as"),
        ("list v --at 2026-02-30", 2, "a date such as"),
        (
            "list v --at 1999-12-31",
            1,
            "no such snapshot; `taes list v --snapshots`",
        ),
        ("prune v", 2, "--keep-last"),
        ("prune v --dry-run", 2, "--keep-last"),
        ("prune v --keep-last 0", 2, "--keep-last"),
        ("prune other --keep-last 1", 1, "no vault"),
        ("decrypt other -o new --only a", 2, "--only is for a vault"),
        ("verify other --against in", 2, "for one vault"),
        ("rekey in/a --full", 2, "--full is for a vault"),
        ("list other", 1, "no vault"),
    ] {
        sandbox
            .taes(&format!("{call} --key-file key"))
            .fails(status, message);
    }
    assert_eq!(
        [sandbox.list("."), sandbox.list("other")],
        ["in key other v", "file"]
    );
}

#[test]
fn a_mirror_with_a_vaults_names_is_no_vault() {
    let sandbox = Sandbox::new();
    ["keys", "index", "data/ab/cd"]
        .into_iter()
        .for_each(|name| sandbox.write(format!("in/{name}"), [7; 32]));
    sandbox.taes("encrypt in -o v --key-file key").ok();
    restore(&sandbox, "--key-file key").ok();
    assert_decrypted(&sandbox, "in", "out");
}
