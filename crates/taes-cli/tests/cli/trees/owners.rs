//! Backups that several users have a hand in.

use super::*;
use crate::snapshot::snapshot;
use crate::vault::unprivileged;

const UPDATE: &str = "encrypt in -o b --key-file key --vault";

#[test]
fn what_root_adds_to_a_users_backup_is_that_users() {
    if !is_root() {
        return;
    }
    for_each_kind(
        "mkdir in && echo a >in/a && chown -R 65534:65534 in",
        |sandbox, back_up| {
            unprivileged(sandbox, &format!("taes {back_up}")).ok();
            let script = format!(
                "umask 077 && mkdir in/d && echo b >in/d/b && chown -R 65534:65534 in && taes {back_up} && find b ! -user 65534 -o ! -group 65534"
            );
            sandbox.sh(&script).gives("");
            unprivileged(
                sandbox,
                &format!("echo c >in/d/c && taes {back_up} && taes {RESTORE} && diff -r in out"),
            )
            .ok();
        },
    );
}

#[test]
fn root_writes_through_no_link_in_a_users_vault() {
    if !is_root() {
        return;
    }
    let sandbox = Sandbox::new();
    unprivileged(&sandbox, &format!("mkdir in && echo a >in/a && taes {UPDATE} && mv b/snapshots far && ln -s ../far b/snapshots && echo b >in/a")).ok();
    let before = sandbox.list("far");
    sandbox.taes(UPDATE).fails(1, "root does not follow");
    assert_eq!(sandbox.list("far"), before);
}

#[test]
fn a_lack_of_permission_is_no_damage_and_changes_nothing() {
    let changes = [
        UPDATE,
        &format!("{UPDATE} --repair"),
        "prune b --keep-last 1 --key-file key",
    ];
    for (mode, what, reads) in [
        ("0", "$(ls b/data/*/* | head -1)", false),
        ("0", "$(ls b/snapshots/* | head -1)", false),
        ("0", "$(ls -d b/data/* | head -1)", false),
        ("0", "b/keys b/snapshots", false),
        ("555", "$(ls -d b/data/* | head -1)", true),
    ] {
        let sandbox = Sandbox::new();
        unprivileged(
            &sandbox,
            &format!(
                "mkdir in && for n in 1 2; do echo $n >in/a && taes {UPDATE}; done && echo 3 >in/a"
            ),
        )
        .ok();
        let files = || {
            Vec::from_iter(
                snapshot(&sandbox.path("b"))
                    .into_iter()
                    .map(|(path, node)| (path, node.bytes)),
            )
        };
        let before = files();
        for call in changes
            .into_iter()
            .chain((!reads).then_some("verify b --key-file key"))
        {
            let script = format!(
                "chmod {mode} {what}; taes {call}; status=$?; chmod -R u+rwX b; exit $status"
            );
            let said = unprivileged(&sandbox, &script).ends(1, "`chown -R`").stderr;
            assert!(
                said.lines().count() == 1 && !said.contains("--re"),
                "{said}"
            );
            assert!(files() == before, "{what}: {call}");
        }
    }
}

#[test]
fn an_access_list_that_denies_a_pack_is_no_damage_either() {
    if !is_root() {
        return;
    }
    let sandbox = Sandbox::new();
    unprivileged(
        &sandbox,
        &format!("mkdir in && echo a >in/a && taes {UPDATE}"),
    )
    .ok();
    sandbox.sh("chown 0:0 b/data/*/*").ok();
    for folder in sandbox.list("b/data").split(' ') {
        for pack in sandbox.list(&format!("b/data/{folder}")).split(' ') {
            let path = sandbox.path(format!("b/data/{folder}/{pack}"));
            set_list(&path, ACCESS_LIST, 0o6444, &[(65534, 0)], &[]);
        }
    }
    let said = unprivileged(&sandbox, "taes prune b --keep-last 1 --key-file key")
        .ends(1, "`chown -R`")
        .stderr;
    assert!(!said.contains("--re"), "{said}");
}

#[test]
fn a_restore_says_once_that_it_could_not_set_owners() {
    if !is_root() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox
        .sh(&format!(
            "umask 022 && mkdir in && touch in/a in/b && taes {UPDATE}"
        ))
        .ok();
    let said = unprivileged(&sandbox, &format!("taes {RESTORE}"))
        .ends(0, "")
        .stderr;
    assert_eq!(said.matches("only root can set").count(), 1, "{said}");
}
