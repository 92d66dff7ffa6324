//! What a machine remembers of a path, and the folder that it does so in.

use super::*;

#[test]
fn a_new_vault_is_announced_and_takes_the_place_of_none_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    let quietly = |options: &str| sandbox.taes(&format!("{UPDATE} -q {options}"));
    let said = quietly("").ends(0, "v: made a new vault").stderr;
    assert!(said.contains("away from this machine") && !said.contains("inside"));
    sandbox.sh("mv v other").ok();
    for options in ["", "--dry-run"] {
        quietly(options)
            .ends(1, "may not be mounted")
            .fails(1, "takes turns at this path, pass --allow=lost-history");
        assert_eq!(sandbox.list("."), "in key other");
    }
    quietly("--allow=lost-history").fails(0, "made a new vault");
    for night in 0..3 {
        sandbox
            .sh(&format!(
                "mv v away && mv other v && mv away other && echo {night} >in/a"
            ))
            .ok();
        assert_eq!(quietly("").ends(0, "").stderr, "");
    }
    sandbox
        .sh("cp key in && taes encrypt in -o w --vault --key-file in/key -q")
        .fails(0, "a copy in the backup cannot help");
}

#[test]
fn a_home_is_backed_up_and_restored_without_the_state_folder() {
    let sandbox = Sandbox::new();
    let at_home =
        |call: &str| sandbox.sh(&format!("unset XDG_STATE_HOME; HOME=$PWD/in taes {call}"));
    sandbox
        .sh("mkdir -p in && mkdir -m 751 in/.local && echo a >in/a")
        .ok();
    for is_new in [true, false, false] {
        assert_eq!(
            at_home(&format!("{UPDATE} --json")).json()["new_snapshot"],
            is_new
        );
        at_home(&format!("{VERIFY} --against in")).ok();
    }
    assert!(
        !at_home("list v --key-file key")
            .text()
            .contains("state/taes")
    );

    let without_state = || {
        let mut all = snapshot(&sandbox.path("in"));
        all.retain(|path, _| !path.starts_with(".local/state/taes"));
        all
    };
    let before = without_state();
    sandbox.sh("mv in old && mkdir in").ok();
    at_home("decrypt v -o in --key-file key").ok();
    assert_equal(&without_state(), &before, "the home");
    assert_eq!(sandbox.list("in/.local/state/taes"), "vaults");
}
