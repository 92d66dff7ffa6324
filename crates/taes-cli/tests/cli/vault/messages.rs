//! Each message names the one cause, and a remedy that fits it.

use super::*;

#[test]
fn verify_advises_a_repair_only_for_damage() {
    let sandbox = small_vault();
    sandbox.write("in/sub/c", "d");
    let said = sandbox
        .taes(&format!("{VERIFY} --against in"))
        .ends(1, "in/sub/c: its contents are not those in the vault")
        .stderr;
    assert!(!said.contains("--repair"), "{said}");
    sandbox.sh("rm v/snapshots/*.spare").ok();
    sandbox.taes(VERIFY).fails(1, "--repair mends");
}

#[test]
fn what_a_copy_no_longer_needs_takes_one_line() {
    let sandbox = small_vault();
    let script = format!(
        "cp -r v far && echo >in/new && taes {UPDATE} && cp -r v/. far && taes {PRUNE} --keep-last 1 && cp -r v/. far"
    );
    sandbox.sh(&script).ok();
    let said = sandbox.taes("verify far --key-file key").ends(0, "").stderr;
    assert_eq!(
        said,
        "taes: warning: far: it no longer needs 4 of its files; a prune removes them\n"
    );
}

#[test]
fn two_vaults_in_one_folder_are_called_that() {
    let sandbox = small_vault();
    sandbox
        .sh("taes keygen -o k2 && taes encrypt in -o w --vault --key-file k2 && cp -r w/. v")
        .ok();
    let before = stored(&sandbox);
    let said = sandbox
        .taes(VERIFY)
        .ends(1, "two vaults have been copied")
        .stderr
        + &sandbox
            .taes(&format!("{PRUNE} --keep-last 1"))
            .ends(1, "may be sound")
            .stderr;
    assert!(
        !said.contains("rekeyed") && !said.contains("--re"),
        "{said}"
    );
    assert!(stored(&sandbox) == before);
}

#[test]
fn the_folder_above_vaults_gives_a_line_for_each() {
    let sandbox = small_vault();
    sandbox
        .sh("mkdir all && cp -r v all/one && cp -r v all/two")
        .ok();
    for call in ["decrypt all -o out", "verify all"] {
        let run = sandbox.taes(&format!("{call} --key-file key --json"));
        assert_eq!(blamed(run.ends(1, "it is a vault")), ["all/one", "all/two"]);
    }
}

#[test]
fn a_path_that_is_gone_names_the_newest_snapshot_that_has_it() {
    let sandbox = small_vault();
    sandbox
        .sh(&format!(
            "echo >in/a && taes {UPDATE} && rm in/a && taes {UPDATE} --delete"
        ))
        .ok();
    let advice = format!("--at {} picks", ids(&sandbox)[1]);
    for output in ["out", "-"] {
        sandbox
            .taes(&format!("decrypt v --key-file key --only a -o {output}"))
            .fails(1, &advice);
    }
}

#[test]
fn slips_with_keys_and_names_get_their_remedies() {
    let sandbox = small_vault();
    sandbox
        .sh("taes list v --key $PWD/key")
        .fails(2, "use --key-file");
    for kind in ["", "--identity"] {
        sandbox
            .taes(&format!("keygen -o key {kind}"))
            .fails(1, "loses all that it protects");
    }
    for call in ["decrypt", "verify", "list"] {
        sandbox
            .taes(&format!("{call} s3://bucket/x --key-file key"))
            .fails(1, "URLs are not read");
    }
    unprivileged(
        &sandbox,
        "cp key shut && chmod 0 shut && taes encrypt key --key-file shut -o x",
    )
    .fails(1, "a user who may read it");
}
