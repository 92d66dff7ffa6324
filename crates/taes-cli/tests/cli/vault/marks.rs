//! Entries that a backup could not read.

use super::*;

/// Since the first night, `closed` has become unreadable. `mail` and `secret` never were readable.
#[track_caller]
fn assert_is_marked(sandbox: &Sandbox) {
    let listed = sandbox.taes("list v --key-file key").text();
    let names = listed.lines().take(5).map(|line| &line[46..]);
    let expected = [
        "a",
        "closed/ (kept from before)",
        "closed/f (kept from before)",
        "mail/ (never read)",
        "secret (never read)",
    ];
    assert!(
        names.eq(expected) && listed.contains("\n2 files, 6 bytes"),
        "{listed}"
    );
    assert_eq!(
        sandbox.taes(&format!("{VERIFY} --json")).json()["marked"],
        4
    );

    let reason = "the backup could not read it, so";
    restore(sandbox, "--key-file key -q")
        .ends(1, &format!("out/mail: {reason} the snapshot has nothing"))
        .ends(1, &format!("out/secret: {reason} the snapshot has nothing"))
        .ends(1, &format!("out/closed: {reason} this is an earlier state"))
        .fails(1, "2 skipped or failed");
    restore(sandbox, "--key-file key --exclude mail --exclude secret").ok();
    assert_eq!(
        blamed(restore(sandbox, "--key-file key --json")),
        ["out/mail", "out/secret"]
    );
    assert_eq!(sandbox.list("out"), "a closed");
    assert_eq!(sandbox.read("out/closed/f"), b"old\n");
    for only in [
        "secret -o -",
        "mail -o part",
        "mail/q -o part",
        "mail/q -o -",
    ] {
        sandbox
            .taes(&format!("decrypt v --key-file key --only {only}"))
            .fails(1, "has nothing of it to restore");
    }
}

#[test]
fn what_was_never_read_is_recorded_until_it_is_read_gone_or_excluded() {
    let sandbox = Sandbox::new();
    let script = format!(
        "mkdir -p in/closed && echo a >in/a && echo old >in/closed/f && taes {UPDATE} && mkdir in/mail && \
         echo s >in/secret && chmod 0 in/closed in/mail in/secret; taes {UPDATE}; taes {UPDATE}; \
         status=$?; chmod -R u+rwX in; exit $status"
    );
    unprivileged(&sandbox, &script).fails(1, "nothing has changed");
    assert_is_marked(&sandbox);

    sandbox
        .sh("cp -r v w && taes encrypt in -o w --vault --key-file key --exclude mail")
        .ok();
    let listed = sandbox.taes("list w --key-file key").text();
    assert!(
        !listed.contains('(') && !listed.contains("mail"),
        "{listed}"
    );
    sandbox.sh(&format!("rm in/secret && taes {UPDATE}")).ok();
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn the_stored_vault_with_marks_is_read() {
    let sandbox = Sandbox::new();
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
    sandbox
        .sh(&format!("cp -r '{tests}/vault-v2/marked' v"))
        .ok();
    assert_is_marked(&sandbox);
}
