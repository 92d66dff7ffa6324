//! Whole folders.

#![cfg(unix)]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;
use std::time::{Duration, SystemTime};

use crate::common::*;
use crate::snapshot::*;

fn counts(run: Run) -> [u64; 3] {
    let report: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    ["written", "up_to_date", "problems"].map(|field| report[field].as_u64().unwrap())
}

fn three_files() -> Sandbox {
    let sandbox = Sandbox::new();
    ["a", "b", "sub/c"]
        .into_iter()
        .for_each(|name| sandbox.write(format!("in/{name}"), name));
    sandbox
}

#[test]
fn everything_comes_back() {
    let sandbox = Sandbox::new();
    let long = "n".repeat(255);
    let names = [
        "with space",
        "x",
        "x.taes",
        "x.enc",
        ".taes",
        "..taes",
        "...taes",
        "line\nend",
        "d",
        "d.taes/f",
        "ro/f",
        &long,
    ];
    for (index, name) in names.into_iter().enumerate() {
        sandbox.write(format!("in/{name}"), data(index * 100));
    }
    if cfg!(target_os = "linux") {
        sandbox.write(OsStr::from_bytes(b"in/\xff/\xfe"), "not UTF-8");
    }
    sandbox.write("in/large", data(THREADED));
    (0..40).for_each(|number| sandbox.write(format!("in/many/{number}"), data(number)));
    sandbox
        .sh("mkdir in/empty && chmod 751 in/x in && chmod 400 in/x.taes && chmod 500 in/ro")
        .ok();
    for name in ["in/x", "in/ro", "in/empty", "in"] {
        File::open(sandbox.path(name))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::new(1_000_000_000, 123))
            .unwrap();
    }

    for (out, options) in [
        ("sealed", "--key-file key --threads 3"),
        ("openssl", "--mode cbc --password pw --iter 1"),
    ] {
        let _ = sandbox
            .sh(&format!("ulimit -n 40; taes encrypt in -o {out} {options}"))
            .ends(0, "files encrypted, 0 already");
        sandbox
            .taes(&format!("decrypt {out}/ -o {out}.back {options}"))
            .ok();
        assert_decrypted(&sandbox, "in", &format!("{out}.back"));
    }
    sandbox
        .taes("decrypt sealed/x.taes.taes --key-file key")
        .gives(data(200));
    sandbox
        .taes("decrypt openssl/x.enc --mode cbc --password pw --iter 1")
        .gives(data(100));
    sandbox.sh("chmod -R u+w .").ok();
}

#[test]
fn a_rerun_checks_what_it_skips() {
    let sandbox = three_files();
    let encrypt = |options: &str| sandbox.taes(&format!("encrypt in -o out --json {options}"));
    assert_eq!(counts(encrypt("--key-file key")), [3, 0, 0]);
    let first = sandbox.read("out/a.taes");
    sandbox
        .sh("rm out/sub/c.taes && touch -r in/b time && printf B >in/b && touch -r time in/b")
        .ok();
    assert_eq!(
        counts(encrypt("--key-file key").ends(1, "out/b.taes exists and does not match")),
        [1, 1, 1]
    );
    assert_eq!(
        counts(encrypt(&format!("--key {IV}{IV}")).ends(1, "--force")),
        [0, 0, 3]
    );
    assert_eq!(
        counts(encrypt("--key-file key --force").ends(0, "")),
        [1, 2, 0]
    );
    assert_eq!(sandbox.read("out/a.taes"), first);

    let decrypt = |options: &str| {
        sandbox.taes(&format!(
            "decrypt out -o back --json --key-file key {options}"
        ))
    };
    assert_eq!(counts(decrypt("")), [3, 0, 0]);
    sandbox
        .sh("printf more >>back/a && : >back/b && chmod 707 back/sub/c")
        .ok();
    assert_eq!(counts(decrypt("").ends(1, "--force")), [0, 1, 2]);
    assert_eq!(counts(decrypt("--force")), [2, 1, 0]);
    assert_decrypted(&sandbox, "in", "back");
}

#[test]
fn files_share_the_password_salt_and_no_other() {
    let sandbox = three_files();
    sandbox.taes("encrypt in -o out --password pw").ok();
    let [a, b] = ["out/a.taes", "out/b.taes"].map(|name| sandbox.read(name));
    assert!(a[..36] == b[..36] && a[36..60] != b[36..60]);
}

#[test]
fn a_killed_run_leaves_whole_files_and_can_be_finished() {
    let sandbox = Sandbox::new();
    (0..60).for_each(|number| sandbox.write(format!("in/{number}"), data(200_000 + number)));
    // Few descriptors make for frequent flushes, and the slow backend leaves time to step in.
    let script = "ulimit -n 30; exec taes encrypt in -o out --key-file key --backend table";
    let mut child = sandbox.command("sh").args(["-c", script]).spawn().unwrap();
    wait_until(|| sandbox.path("out").exists() && sandbox.list("out").contains(".taes "));
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.sh("rm -f out/.taes-*.tmp").ok();
    let [written, up_to_date, problems] =
        counts(sandbox.taes("encrypt in -o out --key-file key --json"));
    assert!(written + up_to_date == 60 && up_to_date > 0 && problems == 0);
    sandbox.taes("decrypt out -o back --key-file key").ok();
    assert_decrypted(&sandbox, "in", "back");
}

#[test]
fn links_are_not_followed_on_either_side() {
    let sandbox = three_files();
    sandbox.write("outside/file", "precious");
    symlink("../outside", sandbox.path("in/link")).unwrap();
    sandbox.sh("mkfifo in/fifo && mkdir out && ln -s ../outside out/sub && ln -s ../outside/file out/a.taes").ok();
    let stderr = sandbox
        .taes("encrypt in -o out --key-file key --force --quiet")
        .ends(1, "3 skipped or failed")
        .stderr;
    assert!(
        [
            "in/link: skipped",
            "in/fifo: skipped",
            "in/sub: out/sub is a symbolic link"
        ]
        .iter()
        .all(|line| stderr.contains(line)),
        "{stderr}"
    );
    assert_eq!(
        (sandbox.list("outside"), sandbox.read("outside/file")),
        ("file".into(), b"precious".to_vec())
    );
    assert_eq!(sandbox.list("out"), "a.taes b.taes sub");
    sandbox.taes("decrypt out/a.taes --key-file key").gives("a");
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = three_files();
    sandbox.write("in/closed/d", "d");
    fs::copy(TAES, sandbox.path("taes")).unwrap();
    sandbox
        .sh("chmod -R a+rwX . && chmod 0 in/a in/closed")
        .ok();
    // The shell waits out any other test's fork that still holds the copy open.
    let mut command = sandbox.command("sh");
    command.args(["-c", "until ./taes -V >/dev/null 2>&1; do sleep 0.1; done; ./taes encrypt in -o out --key-file key"]);
    if rustix::process::geteuid().is_root() {
        command.uid(65534).gid(65534);
    }
    let _ = run(&mut command, b"")
        .ends(1, "in/a: cannot read")
        .ends(1, "in/closed: cannot read");
    assert_eq!(sandbox.list("out"), "b.taes sub");

    sandbox
        .sh("chmod -R u+rwX in out && printf x >>out/b.taes")
        .ok();
    let _ = sandbox
        .taes("decrypt out -o back --key-file key")
        .ends(1, "out/b.taes: cut short or damaged");
    assert_eq!(
        (sandbox.list("back"), sandbox.read("back/sub/c")),
        ("sub".into(), b"sub/c".to_vec())
    );
}

#[test]
fn refusals() {
    let sandbox = three_files();
    symlink("in/sub", sandbox.path("alias")).unwrap();
    for output in ["in", "in/out", "in/sub/../out", "alias/out"] {
        sandbox
            .taes(&format!("encrypt in -o {output} --key-file key --force"))
            .fails(2, "inside the input");
    }
    for options in [
        "--mode taes --password pw --tweak-password t".into(),
        "--mode xts --key-file key".into(),
        "--mode ecb --key-file key".into(),
        "--mode ctr --password pw --no-salt".into(),
        "--mode cbc --password pw --salt 0102030405060708".into(),
        format!("--mode gcm --key-file key --iv {IV}"),
    ] {
        sandbox
            .taes(&format!("encrypt in -o out {options}"))
            .fails(2, "one key and IV or tweak for many files");
    }
    sandbox
        .taes("encrypt in --key-file key")
        .fails(2, "name a folder");
    sandbox
        .taes("decrypt in -o out --key-file key --offset 1")
        .fails(2, "for one file");
    sandbox
        .taes("encrypt in -o key --key-file key --force")
        .fails(1, "not a folder");
    assert_eq!(
        (sandbox.list("."), sandbox.list("in")),
        ("alias in key".into(), "a b sub".into())
    );
}

#[test]
fn an_output_around_the_input_harms_neither_it_nor_the_key() {
    let sandbox = Sandbox::new();
    sandbox.write("plain/in/a", "impostor");
    sandbox.write("plain/key", "impostor");
    sandbox.write("plain/a", "a");
    sandbox
        .sh("chmod 700 . && chmod 755 plain && taes encrypt plain -o in --key-file key")
        .ok();
    let run = sandbox.taes("decrypt in -o . --key-file key --force");
    let _ = run
        .ends(1, "would be inside the input")
        .ends(1, "holds the secret");
    assert_eq!(
        (sandbox.list("in"), sandbox.read("key"), sandbox.read("a")),
        ("a.taes in key.taes".into(), KEY.into(), "a".into())
    );
    assert_eq!(
        fs::metadata(sandbox.path(".")).unwrap().mode() & 0o777,
        0o700
    );
}

#[test]
fn depth_has_a_limit() {
    let sandbox = Sandbox::new();
    let deepest = "d/".repeat(256);
    sandbox.write(format!("in/{deepest}file"), "deep");
    sandbox.write(format!("in/{deepest}d/file"), "too deep");
    let _ = sandbox
        .taes("encrypt in -o out --key-file key")
        .ends(1, "limit of 256 levels");
    assert_eq!(sandbox.list(&format!("out/{deepest}")), "file.taes");
}

#[test]
fn a_rerun_under_another_secret_adds_nothing_and_names_each_cause() {
    let sandbox = three_files();
    sandbox.sh("taes encrypt in -o out --key-file key && taes decrypt out -o back --key-file key && echo new >in/new").ok();
    let run = sandbox.taes(&format!("encrypt in -o out --key {IV}{IV}"));
    let _ = run
        .ends(1, "in/new: skipped: the existing outputs")
        .ends(1, "does not open (wrong secret");
    assert_eq!(sandbox.list("out"), "a.taes b.taes sub");

    sandbox.sh("printf x >>out/a.taes").ok();
    let run = sandbox
        .taes("decrypt out -o back --key-file key")
        .ends(1, "damaged from byte");
    assert!(!run.stderr.contains("--force"));

    sandbox
        .taes("encrypt in -o old --mode ctr --password pw")
        .ok();
    let run = sandbox
        .taes("decrypt old -o in --mode ctr --password typo")
        .ends(1, "fresh folder");
    assert!(!run.stderr.contains("--force"));
}

#[test]
fn existing_folders_are_never_opened_wider() {
    let sandbox = three_files();
    sandbox.sh("chmod 777 in in/sub && mkdir -m 700 out && mkdir -m 750 both both/sub && cp key in/key").ok();
    for output in ["out", "both"] {
        let _ = sandbox
            .taes(&format!("encrypt in -o {output} --key-file in/key"))
            .ends(0, "secret is inside this folder");
    }
    let modes = ["out", "out/sub", "both", "both/sub"]
        .map(|name| fs::metadata(sandbox.path(name)).unwrap().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o777, 0o750, 0o750]);
    sandbox
        .taes("encrypt in -o a/b/c --key-file key")
        .fails(1, "a/b/c: cannot write");
}

#[test]
fn another_secret_is_noticed_when_no_source_remains() {
    let sandbox = Sandbox::new();
    sandbox.write("d/sub/first", "first");
    sandbox
        .sh("taes encrypt d -o v --password right && rm -r d/sub && echo second >d/second")
        .ok();
    let _ = sandbox
        .taes("encrypt d -o v --password typo")
        .ends(1, "sealed under another secret");
    assert_eq!(sandbox.list("v"), "sub");
    assert!(
        !sandbox
            .taes("encrypt d -o v --password right")
            .ends(0, "")
            .stderr
            .contains("warning")
    );
    let _ = sandbox.taes("encrypt d -o v --password typo --force").ends(
        0,
        "warning: v: it holds files that are sealed under another secret",
    );
}

/// Long paths stand in for many files: the entries that follow any deep folder would need over 64 MiB.
#[cfg(target_os = "linux")]
#[test]
fn a_wide_and_deep_folder_is_listed_in_bounded_memory() {
    let sandbox = Sandbox::new();
    let wide = format!("in/{}", format!("{}/", "w".repeat(250)).repeat(14));
    (0..30).for_each(|number| sandbox.write(format!("{wide}d{number}/{}f", "d/".repeat(12)), ""));
    (0..24_000)
        .for_each(|number| drop(File::create(sandbox.path(format!("{wide}{number}"))).unwrap()));
    let _ = sandbox
        .sh("ulimit -d 65536; taes encrypt in -o out --key-file key --threads 1")
        .ends(0, "24030 files encrypted");
}

#[test]
fn update_replaces_changed_files_and_keeps_the_guard() {
    let sandbox = three_files();
    let encrypt = |options: &str| sandbox.taes(&format!("encrypt in -o out --json {options}"));
    encrypt("--key-file key").ok();
    sandbox
        .sh("echo changed >in/a && echo new >in/new && rm in/b")
        .ok();
    let before = snapshot(&sandbox.path("out"));
    let run = encrypt(&format!("--key {IV}{IV} --update --delete")).ends(1, "another secret");
    assert_eq!(counts(run), [0, 0, 3]);
    assert_eq!(
        Vec::from_iter(
            snapshot(&sandbox.path("out"))
                .into_values()
                .map(|node| node.bytes)
        ),
        Vec::from_iter(before.into_values().map(|node| node.bytes))
    );

    // One output under another key is not ours to replace.
    sandbox
        .taes(&format!(
            "encrypt in/a -o out/sub/c.taes --force --key {IV}{IV}"
        ))
        .ok();
    let run = encrypt("--key-file key --update").ends(1, "in/sub/c: ");
    let report: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(
        [&report["errors"][0]["path"], &report["errors"][0]["kind"]],
        ["in/sub/c", "exists"]
    );
    assert_eq!(counts(run), [2, 0, 1]);
    sandbox
        .taes("decrypt out/a.taes --key-file key")
        .gives("changed\n");
    assert_eq!(sandbox.list("out"), "a.taes b.taes new.taes sub");
    sandbox
        .taes("encrypt in -o out --update --mode cbc --password pw")
        .fails(2, "wrong password");
}

#[test]
fn delete_removes_only_what_taes_would_have_written() {
    let sandbox = three_files();
    let long = "n".repeat(255);
    for name in [&long, "gone/deep/f", "mixed/f", "excluded"] {
        sandbox.write(format!("in/{name}"), "");
    }
    let script = format!(
        "mkdir in/gone/void && chmod 500 in/gone/deep && taes encrypt in -o out --key-file key && chmod 700 in/gone/deep && \
         rm -r in/b in/gone in/mixed in/excluded in/{long} && cd out && mkdir lost+found mixed/needed && ln -s a.taes link.taes && \
         echo mine | tee notes plain.taes >mixed/notes && cp a.taes renamed && taes encrypt notes -o other.taes --key {IV}{IV}"
    );
    sandbox.sh(&script).ok();
    let (call, before) = (
        "encrypt in -o out --key-file key --delete --exclude excluded",
        snapshot(&sandbox.path("out")),
    );
    let listed = sandbox.taes(&format!("{call} --dry-run")).text();
    let mut listed = Vec::from_iter(
        listed
            .lines()
            .map(|line| line.strip_prefix("delete out/").unwrap()),
    );
    listed.sort();
    assert_eq!(
        listed,
        [
            "b.taes",
            "gone/",
            "gone/deep/",
            "gone/deep/f.taes",
            "gone/void/",
            "mixed/f.taes",
            &long
        ]
    );
    assert_equal(&snapshot(&sandbox.path("out")), &before, "");

    let _ = sandbox
        .taes(call)
        .ends(0, "4 deleted")
        .ends(0, "out/other.taes: it has no source");
    assert_eq!(
        sandbox.list("out"),
        "a.taes excluded.taes link.taes lost+found mixed notes other.taes plain.taes renamed sub"
    );
    assert_eq!(sandbox.list("out/mixed"), "needed notes");
    let _ = sandbox
        .taes("encrypt in -o out --key-file key --delete-excluded --exclude sub")
        .ends(0, "2 deleted");

    let call = "taes encrypt in -o old --mode cbc --password pw --iter 1 --delete";
    sandbox
        .sh(&format!(
            "{call} && rm in/a && echo mine >old/notes.enc && {call}"
        ))
        .ok();
    assert_eq!(sandbox.list("old"), "notes.enc sub");
}

#[test]
fn a_file_and_a_folder_never_share_a_name_in_a_mirror() {
    let sandbox = three_files();
    let encrypt =
        |options: &str| sandbox.taes(&format!("encrypt in -o out --key-file key {options}"));
    encrypt("").ok();
    sandbox
        .sh("rm -r in/a in/sub && mkdir in/a && echo f >in/a/f && echo now a file >in/sub")
        .ok();
    let _ = encrypt("")
        .ends(
            1,
            "was a folder, and only one of them could be decrypted; pass --delete",
        )
        .ends(1, "pass --update");
    assert_eq!(sandbox.list("out"), "a.taes b.taes sub");
    encrypt("--update").fails(1, "it goes once a run has no other failure");
    encrypt("--update --exclude /sub").ok();
    assert_eq!(sandbox.list("out"), "a b.taes sub");
    sandbox.taes("decrypt out -o between --key-file key").ok();
    encrypt("--delete --dry-run").gives("write  in/sub\ndelete out/sub/c.taes\ndelete out/sub/\n");
    encrypt("--delete").ok();
    sandbox.taes("decrypt out -o back --key-file key").ok();
    assert_decrypted(&sandbox, "in", "back");
}

#[test]
fn exclude_and_dry_run_work_in_both_directions() {
    let sandbox = three_files();
    symlink("a", sandbox.path("in/link")).unwrap();
    let encrypt = "encrypt in -o out --key-file key --exclude link --exclude /b";
    assert_eq!(
        counts(sandbox.taes(&format!("{encrypt} --dry-run --json"))),
        [2, 0, 0]
    );
    assert_eq!(sandbox.list("."), "in key");
    sandbox.taes(encrypt).ok();
    assert_eq!(sandbox.list("out"), "a.taes sub");

    let decrypt = "decrypt out -o back --key-file key --exclude a";
    sandbox
        .taes(&format!("{decrypt} --dry-run"))
        .gives("write  out/sub/c.taes\n");
    sandbox
        .sh(&format!(
            "[ ! -e back ] && taes {decrypt} && echo edited >back/sub/c && touch -t 200001010000 back/sub/c && taes {decrypt} --update"
        ))
        .ok();
    assert_eq!(
        (sandbox.list("back"), sandbox.read("back/sub/c")),
        ("sub".into(), b"sub/c".to_vec())
    );
}

#[test]
fn verify_takes_folders_and_several_files() {
    let sandbox = three_files();
    sandbox
        .sh("taes encrypt in -o out --key-file key && cp out/a.taes single && mkdir void")
        .ok();
    sandbox
        .taes("verify out single --key-file key")
        .gives("OK, 4 files\n");
    sandbox
        .sh("printf x >>out/sub/c.taes && echo plain >out/notes")
        .ok();
    let run = sandbox.taes("verify out single absent --key-file key --json --threads 1");
    let report: serde_json::Value =
        serde_json::from_slice(&run.ends(1, "3 of 6 files did not verify").stdout).unwrap();
    let errors = report["errors"].as_array().unwrap().iter();
    let mut errors = Vec::from_iter(
        errors.map(|error| ["path", "kind"].map(|field| error[field].as_str().unwrap())),
    );
    errors.sort();
    assert_eq!(
        errors,
        [
            ["absent", "not_found"],
            ["out/notes", "wrong_format"],
            ["out/sub/c.taes", "damaged"]
        ]
    );
    sandbox
        .taes("verify void --key-file key")
        .fails(1, "no file in it");
}
