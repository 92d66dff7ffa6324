//! A restore gives nobody access that they did not have: the cases one by one.

use super::*;

#[test]
fn an_access_list_comes_back() {
    for_each_kind(
        "mkdir -p in/sub && echo x >in/f && : >in/empty",
        |sandbox, back_up| {
            for file in ["in/f", "in/empty"] {
                set_list(&sandbox.path(file), ACCESS_LIST, 0o6060, &[(2002, 6)], &[]);
            }
            set_list(
                &sandbox.path("in/sub"),
                ACCESS_LIST,
                0o7170,
                &[(2002, 7)],
                &[],
            );
            assert_eq!(
                (mode(sandbox, "in/f"), mode(sandbox, "in/sub")),
                (0o660, 0o770)
            );
            sandbox.taes(back_up).ok();
            sandbox
                .taes(back_up)
                .ends(0, "0 files")
                .ends(0, "2 already up to date")
                .ok();
            sandbox.taes(RESTORE).ok();
            let found = ["out/f", "out/empty", "out/sub"]
                .map(|path| (mode(sandbox, path), has_list(&sandbox.path(path))));
            assert_eq!(found, [(0o660, true), (0o660, true), (0o770, true)]);
        },
    );
}

#[test]
fn a_default_list_of_the_target_is_not_inherited() {
    for_each_kind(
        "mkdir -p in/sub out && echo x >in/sub/f && chmod 640 in/sub/f",
        |sandbox, back_up| {
            set_list(
                &sandbox.path("out"),
                DEFAULT_LIST,
                0o7777,
                &[(2002, 7)],
                &[],
            );
            sandbox.taes(back_up).ok();
            sandbox.taes(RESTORE).ok();
            assert!(!has_list(&sandbox.path("out/sub")) && !has_list(&sandbox.path("out/sub/f")));
            assert_eq!(mode(sandbox, "out/sub/f"), 0o640);
        },
    );
}

#[test]
fn a_private_tree_stays_so_on_a_new_disk_and_in_a_folder_in_use() {
    for_each_kind(
        "mkdir -p in out/lost+found && echo x >in/f && chmod 700 in",
        |sandbox, back_up| {
            sandbox.taes(back_up).ok();
            sandbox.taes(RESTORE).ok();
            assert_eq!(
                (mode(sandbox, "out"), mode(sandbox, "out/f")),
                (0o700, 0o644)
            );
            sandbox.sh("rm out/f && chmod 755 out && : >out/other").ok();
            sandbox
                .taes(RESTORE)
                .ends(0, "more private than in the backup")
                .ok();
            assert_eq!(
                (mode(sandbox, "out"), mode(sandbox, "out/f")),
                (0o755, 0o600)
            );
        },
    );
}

#[test]
fn only_force_opens_what_has_been_narrowed_since() {
    for_each_kind("mkdir -p in/sub && echo x >in/sub/f", |sandbox, back_up| {
        sandbox.taes(back_up).ok();
        sandbox.taes(RESTORE).ok();
        sandbox.sh("chmod 600 out/sub/f && chmod 700 out/sub").ok();
        for (option, expected) in [
            ("", (0o700, 0o600)),
            ("--update", (0o700, 0o600)),
            ("--force", (0o755, 0o644)),
        ] {
            sandbox
                .taes(&format!("{RESTORE} {option}"))
                .ends(0, "1 already up to date")
                .ok();
            assert_eq!(
                (mode(sandbox, "out/sub"), mode(sandbox, "out/sub/f")),
                expected,
                "{option}"
            );
        }
    });
}

#[test]
fn the_folders_above_what_was_asked_for_are_left_alone() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("umask 022 && mkdir -p in/team out/team && echo x >in/team/plan && chmod 775 out/team")
        .ok();
    if is_root() {
        sandbox
            .sh("chown 2001:3001 in/team && chown 2002:3002 out/team")
            .ok();
    }
    let look = || sandbox.sh("stat -c '%u %g %a' out out/team").text();
    let before = look();
    sandbox.taes("encrypt in -o b --vault --key-file key").ok();
    sandbox
        .taes(&format!("{RESTORE} --only team/plan --force"))
        .ok();
    assert_eq!((look(), mode(&sandbox, "out/team/plan")), (before, 0o644));
}

#[test]
fn a_downloaded_mirror_decrypts_into_a_private_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("umask 022 && mkdir in && echo x >in/f && chmod 600 in/f")
        .ok();
    sandbox.taes("encrypt in -o b --key-file key").ok();
    sandbox.sh("chmod 755 b && chmod 6755 b/f.taes").ok();
    sandbox.taes(RESTORE).ok();
    assert_eq!(
        (mode(&sandbox, "out"), mode(&sandbox, "out/f")),
        (0o700, 0o755)
    );
}

#[test]
fn a_file_with_another_name_is_never_changed_in_place() {
    for_each_kind(
        "mkdir -m 700 in out && echo x >in/f && echo x >outside && chmod 600 outside && ln outside out/f",
        |sandbox, back_up| {
            sandbox.taes(back_up).ok();
            sandbox.taes(&format!("{RESTORE} --force")).ok();
            assert_eq!(
                (mode(sandbox, "outside"), mode(sandbox, "out/f")),
                (0o600, 0o644)
            );
        },
    );
}

#[test]
fn what_is_revoked_in_the_source_is_revoked_in_the_backup() {
    for_each_kind(
        "mkdir -p in/sub && echo x >in/f && echo x >in/sub/g",
        |sandbox, back_up| {
            set_list(
                &sandbox.path("in/f"),
                ACCESS_LIST,
                0o6464,
                &[(2002, 6)],
                &[],
            );
            set_list(
                &sandbox.path("in/sub"),
                ACCESS_LIST,
                0o7575,
                &[(2002, 7)],
                &[],
            );
            sandbox.taes(back_up).ok();
            rustix::fs::removexattr(sandbox.path("in/f"), ACCESS_LIST).unwrap();
            sandbox.sh("chmod 644 in/f && chmod 700 in/sub").ok();
            sandbox.taes(back_up).ok();
            sandbox.taes(RESTORE).ok();
            assert_eq!(
                (
                    mode(sandbox, "out/f"),
                    has_list(&sandbox.path("out/f")),
                    mode(sandbox, "out/sub")
                ),
                (0o644, false, 0o700)
            );
            set_list(
                &sandbox.path("out/f"),
                ACCESS_LIST,
                0o6464,
                &[(2002, 6)],
                &[],
            );
            sandbox.taes(&format!("{RESTORE} --force")).ok();
            assert_eq!(
                (mode(sandbox, "out/f"), has_list(&sandbox.path("out/f"))),
                (0o644, false)
            );
        },
    );
}

#[test]
fn what_a_vault_keeps_does_not_share_in_the_opening_of_its_folder() {
    let sandbox = Sandbox::new();
    let back_up = "taes encrypt in -o b --vault --key-file key";
    sandbox.sh(&format!("umask 022 && mkdir -p in/d/sub && echo x | tee in/d/sub/secret in/d/sub/shared && chmod 700 in/d && {back_up}")).ok();
    sandbox
        .sh(&format!(
            "rm in/d/sub/secret && chmod 755 in/d && {back_up} && taes {RESTORE}"
        ))
        .ok();
    assert_eq!(
        ["d", "d/sub/secret", "d/sub/shared"].map(|path| mode(&sandbox, &format!("out/{path}"))),
        [0o755, 0o600, 0o644]
    );
}

#[test]
fn a_restore_does_not_shut_out_those_who_had_access() {
    if !is_root() {
        return;
    }
    let sandbox = Sandbox::new();
    let script = "mkdir -p in/team out && echo x >in/team/plan && chown -R 2001:3001 in && chmod 750 in && chmod 770 in/team \
                  && chmod 664 in/team/plan && chmod 755 out && taes encrypt in -o b --vault --key-file key";
    sandbox.sh(script).ok();
    sandbox.taes(RESTORE).ok();
    sandbox
        .sh("stat -c '%u %g %a' out && rm out/team/plan && chown 2002 out/team && chmod 755 out")
        .gives("2001 3001 750\n");
    sandbox.taes(&format!("{RESTORE} --only team/plan")).ok();
    sandbox
        .sh("stat -c '%u %g %a' out/team/plan")
        .gives("2001 3001 660\n");
}

#[test]
fn a_file_comes_back_into_a_read_only_folder() {
    let sandbox = Sandbox::new();
    let script = format!(
        "mkdir -p in/ro out/ro && echo x >in/ro/f && chmod 555 out/ro && taes encrypt in -o b --vault --key-file key \
         && taes {RESTORE} --only ro/f && stat -c %a out/ro && cat out/ro/f && chmod 755 out/ro"
    );
    crate::vault::unprivileged(&sandbox, &script).gives("555\nx\n");
}
