//! Making and updating a vault.

use std::fs::File;

use super::*;

fn counts(run: Run) -> [u64; 4] {
    let report = report(run);
    ["written", "up_to_date", "deleted", "kept"].map(|field| report[field].as_u64().unwrap())
}

fn update(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.taes(&format!("{UPDATE} --json {options}"))
}

#[test]
fn a_vault_shows_no_name_and_no_small_size() {
    let sandbox = Sandbox::new();
    (0..300).for_each(|number| {
        sandbox.write(format!("in/secret-folder/secret-{number}"), data(20_000))
    });
    sandbox.taes(UPDATE).ok();
    assert_eq!(
        sandbox.list("v"),
        "data index.taes index.taes.spare keys.taes keys.taes.spare"
    );
    assert_eq!(objects(&sandbox).len(), 2);
    sandbox.sh("! grep -rq secret- v").ok();
    for path in objects(&sandbox) {
        assert_eq!(
            hex(&path["v/data/".len()..].replace('/', "")),
            sandbox.read(&path)[8..32]
        );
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
    dry_run.gives("write  in/new\ndelete in/a\ndelete in/sub/b\ndelete in/sub/c\ndelete in/sub/\n");
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");
    assert_eq!(counts(update(&sandbox, "--delete")), [1, 3, 3, 0]);
    assert_restores(&sandbox, "--key-file key");

    sandbox
        .taes("encrypt in -o fresh --vault --key-file key --dry-run")
        .ok();
    assert!(!sandbox.path("fresh").exists());
}

#[test]
fn an_object_is_rewritten_once_it_is_less_than_half_in_use() {
    let sandbox = Sandbox::new();
    ["a", "b", "c", "d"]
        .into_iter()
        .for_each(|name| sandbox.write(format!("in/{name}"), data(1000)));
    sandbox.taes(UPDATE).ok();
    let first = objects(&sandbox);
    sandbox.sh("rm in/a in/b").ok();
    update(&sandbox, "--delete").ok();
    assert_eq!(objects(&sandbox), first);
    sandbox.sh("rm in/c").ok();
    update(&sandbox, "--delete").ok();
    assert_eq!(
        Vec::from_iter(
            objects(&sandbox)
                .iter()
                .map(|path| sandbox.read(path).len())
        ),
        [1080]
    );
    assert_restores(&sandbox, "--key-file key");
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
    assert_eq!(objects(&sandbox).len(), 1);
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
fn a_change_of_kind_waits_for_delete_and_for_a_readable_file() {
    let sandbox = Sandbox::new();
    let script = format!(
        "mkdir -p in/d && echo old | tee in/d/f >in/f && taes {UPDATE} && rm -r in/d in/f && mkdir in/f && echo >in/d && \
         chmod 0 in/d && echo >in/f/new && ! taes {UPDATE} -q && taes decrypt v --key-file key -o kept && \
         taes {UPDATE} --delete"
    );
    let _ = unprivileged(&sandbox, &script)
        .ends(1, "in/d: cannot read")
        .ends(1, "in/f: it was a file and is now a folder");
    assert_eq!(sandbox.read("kept/f"), b"old\n");
    restore(&sandbox, "--key-file key").ok();
    assert!(sandbox.read("out/d/f") == b"old\n" && sandbox.path("out/f").is_file());
}

#[test]
fn a_folder_that_became_a_link_is_kept_until_delete() {
    let sandbox = small_vault();
    sandbox.sh("mv in/sub moved && ln -s ../moved in/sub").ok();
    assert_eq!(
        blamed(update(&sandbox, "").ends(1, "is now a link")),
        ["in/sub"]
    );
    restore(&sandbox, "--key-file key").ok();
    assert_same(&sandbox, "moved", "out/sub");
    update(&sandbox, "--delete").ok();
    assert_restores(&sandbox, "--key-file key");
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
    restore(&sandbox, "--key-file key").ok();
    let found = sandbox.sh("chmod -R u+rwX out && ls out && cat out/closed/f out/file out/fine");
    found.gives("closed\nfile\nfine\nold\nold\nnew\n");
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
        (objects(&sandbox).len(), sandbox.list("m")),
        (2, "a.taes empty.taes large.taes sub".into())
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
    sandbox.taes(VERIFY).ok();
    folder.lock().unwrap();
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
        ("decrypt v/index.taes", 1, "part of a vault"),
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
