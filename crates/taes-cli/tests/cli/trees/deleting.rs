//! Nothing is removed or replaced on a doubt.

use super::*;

const PHOTOS: &str =
    "mkdir -p in/photos/old && echo 1 >in/photos/old/one && echo f >in/f && echo g >in/g";

#[test]
fn a_folder_that_looks_like_a_missing_disk_keeps_its_mirror() {
    for_each_kind(PHOTOS, |sandbox, back_up| {
        // A vault records which folders are mounts, so it need not guess.
        if back_up.contains("--vault") {
            return;
        }
        sandbox.taes(back_up).ok();
        sandbox.sh("rm -r in/photos/old").ok();
        for option in ["--dry-run", ""] {
            sandbox
                .taes(&format!("{back_up} --delete -q {option}"))
                .fails(1, "in/photos: it is empty, as when its disk is not mounted");
        }
        assert_eq!(backed_up(sandbox), "f g photos/old/one");
        sandbox
            .taes(&format!("{back_up} --delete --allow=empty-input"))
            .ends(0, "1 deleted")
            .ok();
        assert_eq!(backed_up(sandbox), "f g");
    });
}

#[test]
fn a_source_that_goes_missing_during_the_run_deletes_nothing() {
    for_each_kind(PHOTOS, |sandbox, back_up| {
        sandbox.taes(back_up).ok();
        // The run has opened its source by the time that it opens the pipe for its key.
        let call = back_up.replace("--key-file key", "--key-file pipe");
        let script = format!(
            "rm in/g && mkfifo pipe && {{ {{ mv in away && mkdir in && cat key; }} >pipe & }} && taes {call} --delete"
        );
        sandbox
            .sh(&script)
            .fails(1, "in: it was moved or unmounted during the run");
        assert_eq!(backed_up(sandbox), "f g photos/old/one");
    });
}

#[test]
fn a_renamed_folder_keeps_its_old_backup_until_the_new_one_is_whole() {
    for_each_kind(
        &format!("{PHOTOS} && head -c 300000 /dev/urandom >in/photos/large"),
        |sandbox, back_up| {
            sandbox.taes(back_up).ok();
            sandbox
                .sh("mv in/photos in/pictures && head -c 300000 /dev/urandom >in/pictures/large")
                .ok();
            sandbox
                .sh(&format!(
                    "trap '' XFSZ; ulimit -f 100; taes {back_up} --delete"
                ))
                .fails(1, "too large");
            assert!(backed_up(sandbox).contains("photos/large photos/old/one"));
            sandbox.taes(&format!("{back_up} --delete")).ok();
            assert_eq!(backed_up(sandbox), "f g pictures/large pictures/old/one");
        },
    );
}

#[test]
fn an_update_leaves_a_newer_file_and_names_it() {
    for_each_kind(PHOTOS, |sandbox, back_up| {
        sandbox.taes(back_up).ok();
        sandbox.taes(RESTORE).ok();
        sandbox.sh("echo edited >out/f && touch -d tomorrow out/f && echo stale >out/g && touch -d yesterday out/g").ok();
        sandbox
            .taes(&format!("{RESTORE} --update -q"))
            .ends(0, "out/f: it differs from its backup and is no older")
            .ok();
        assert_eq!(
            (sandbox.read("out/f"), sandbox.read("out/g")),
            (b"edited\n".into(), b"g\n".into())
        );
        assert_eq!(
            sandbox.taes(&format!("{RESTORE} --update --json")).json()["newer"],
            1
        );
        sandbox.taes(&format!("{RESTORE} --force")).ok();
        assert_eq!(sandbox.read("out/f"), b"f\n");
    });
}

#[test]
fn one_run_at_a_time_changes_a_mirror() {
    let (sandbox, back_up) = (Sandbox::new(), "encrypt in -o b --key-file key");
    sandbox.sh(&format!("{PHOTOS} && taes {back_up}")).ok();
    // A rekey has its lock by the time that it opens the pipe for its old key.
    let second = format!(
        "taes {back_up} --update 2>update; taes rekey b --key-file key --new-key-file key 2>rekey"
    );
    sandbox.sh(&format!("mkfifo pipe && {{ {{ {second}; cat key; }} >pipe & }} && taes rekey b --key-file pipe --new-key-file key")).ok();
    for said in ["update", "rekey"].map(|name| String::from_utf8(sandbox.read(name)).unwrap()) {
        assert!(said.contains("another run of taes is using it"), "{said}");
    }
}

#[test]
fn what_may_be_sealed_for_another_public_key_is_not_deleted() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{PHOTOS} && taes keygen --identity -o one >one.pub && taes keygen --identity -o two >two.pub")).ok();
    sandbox
        .sh("taes encrypt in -o b -R one.pub && rm in/g")
        .ok();
    sandbox
        .taes("encrypt in -o b -R two.pub --delete")
        .fails(1, "--allow=unproven-keys");
    sandbox
        .taes("encrypt in -o b -R two.pub --delete --force")
        .ends(0, "g.taes: it has no source, but is not deleted")
        .ok();
    assert_eq!(sandbox.list("b"), "f.taes g.taes photos");
}
