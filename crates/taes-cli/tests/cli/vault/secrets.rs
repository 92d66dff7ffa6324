//! Who can open a vault, who can update it, and `rekey`.

use taes_file::sealed::{Sealer, Secret};

use super::*;

const CHEAP: &str = "--argon2-memory 1M --argon2-passes 1";

#[test]
fn a_wrong_secret_changes_nothing_even_by_force() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    sandbox
        .taes(&format!("encrypt in -o v --vault --password right {CHEAP}"))
        .ok();
    sandbox.write("in/b", "b");
    let before = snapshot(&sandbox.path("v"));
    for call in [
        "encrypt in -o v --vault --force --delete",
        "decrypt v -o out",
        "list v",
        "verify v",
        "rekey v --new-password p",
        "prune v --keep-last 1",
    ] {
        sandbox
            .taes(&format!("{call} --password typo"))
            .fails(1, "wrong secret");
        sandbox
            .taes(&format!("{call} --key-file key"))
            .fails(1, "needs a password");
    }
    for ignored in ["--key-file key", "--argon2-passes 2"] {
        sandbox
            .taes(&format!(
                "encrypt in -o v --vault --password right {ignored}"
            ))
            .fails(1, "taes rekey");
    }
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");
    assert_eq!(sandbox.list("."), "in key v");
}

#[test]
fn public_keys_read_and_recover_but_do_not_update() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    sandbox
        .sh("taes keygen --identity -o me.id >me.pub && taes keygen -o new")
        .ok();
    for options in ["-R me.pub", "-i me.id"] {
        sandbox
            .taes(&format!("encrypt in -o v --vault {options}"))
            .fails(2, "takes a key or a password");
    }
    sandbox.taes(&format!("{UPDATE} -R me.pub")).ok();
    sandbox.write("in/b", "b");
    sandbox
        .taes(&format!("{UPDATE} -q -R me.pub"))
        .fails(1, "drop -r and -R");
    sandbox
        .taes(&format!(
            "{UPDATE} -R me.pub --allow=unproven-keys --dry-run"
        ))
        .ok();
    sandbox.taes(UPDATE).ok();
    assert_restores(&sandbox, "-i me.id");

    let before = packs(&sandbox);
    let _ = sandbox
        .taes("rekey v -i me.id --new-key-file new --drop-readers")
        .ends(0, "as with --full");
    assert!(
        packs(&sandbox)
            .iter()
            .all(|object| !before.contains(object))
    );
    assert_restores(&sandbox, "--key-file new");
    sandbox
        .taes("encrypt in -o v --vault --key-file new -R me.pub")
        .fails(1, "not sealed for all");
}

#[test]
fn rekey_replaces_the_keys_alone_and_full_everything() {
    let sandbox = small_vault();
    let (before, snapshots) = (stored(&sandbox), ids(&sandbox));
    sandbox
        .sh(&format!(
            "cp -r v/keys leaked && taes rekey v --key-file key --new-password p {CHEAP}"
        ))
        .ok();
    let after = stored(&sandbox);
    assert!(
        before
            .iter()
            .all(|(name, bytes)| name.starts_with("v/keys/") != (after.get(name) == Some(bytes)))
    );
    sandbox.taes(VERIFY).fails(1, "needs a password");
    assert_restores(&sandbox, "--password p");

    sandbox
        .taes(&format!(
            "rekey v --password p --new-password q --full {CHEAP}"
        ))
        .ok();
    assert!(
        stored(&sandbox)
            .keys()
            .all(|name| !after.contains_key(name))
    );
    assert_restores(&sandbox, &format!("--password q --at {}", snapshots[0]));
    assert_eq!(sandbox.taes("verify v --password q").ends(0, "").stderr, "");
    assert_eq!(
        report(sandbox.taes("encrypt in -o v --vault --password q --json"))["new_snapshot"],
        false
    );
    sandbox.sh("cp leaked/* v/keys").ok();
    sandbox
        .taes("decrypt v -o stolen --key-file key")
        .fails(1, "does not reach");
    assert!(!sandbox.path("stolen").exists());
}

#[test]
fn after_a_full_rekey_an_old_secret_cannot_plant_the_newest_snapshot() {
    let sandbox = small_vault();
    let script = "cp -r v theirs && taes keygen -o new && taes rekey v --full --key-file key --new-key-file new && cp -a in true && \
         echo forged >in/a && taes encrypt in -o theirs --vault --key-file key && cp -r theirs/. v && \
         taes prune v --keep-last 1 --key-file new";
    sandbox
        .sh(script)
        .ends(0, "a key that a full rekey has given up")
        .ok();
    restore(&sandbox, "--key-file new").ok();
    assert_same(&sandbox, "true", "out");
    sandbox.taes(VERIFY).fails(1, "wrong secret");
}

/// Storage that knows the plaintext of some file under the user's key, or its master key, tries it as the vault's keys.
#[test]
fn no_other_sealed_file_can_serve_as_the_keys() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    let key = || Secret::key(&hex(KEY)).unwrap();
    let planted = [
        &[2, 0][..],
        &[1; 8],
        &[1],
        &[7; 32],
        &[1],
        &[1; 8],
        &[0],
        &[7; 32],
    ]
    .concat();
    let sealed = |secret: &Secret, label: &[u8]| {
        let (sealer, front) = Sealer::labelled(secret, label).unwrap();
        let mut rest = vec![0; planted.len() + 16];
        sealer.seal(0, &planted, true, &mut rest).unwrap();
        [front, rest].concat()
    };
    let plant = |keys: Vec<u8>| {
        sandbox.write("v/keys/0000000000000000-0101010101010101", keys);
        let run = sandbox.taes(UPDATE);
        sandbox.sh("rm -r v").ok();
        sandbox.forget();
        run
    };
    plant(sealed(&key(), b"TAESVAULT keys")).ok();
    plant(sealed(&key(), b"")).fails(1, "wrong secret");
    plant(sealed(&key(), b"TAESVAULT index")).fails(1, "wrong secret");

    // The slots of a file for two readers, under which the second has sealed the keys of his choice.
    let shared = key().or(Secret::key(&[9; 32]).unwrap());
    let (ordinary, vaults) = (sealed(&shared, b""), sealed(&shared, b"TAESVAULT keys"));
    assert!(
        master_key(&ordinary, b"").is_some() && master_key(&vaults, b"TAESVAULT keys").is_some()
    );
    assert_eq!(master_key(&vaults, b""), None);
    let header = 8 + 2 * (4 + 112);
    plant([&ordinary[..header], &vaults[header..]].concat()).fails(1, "wrong secret");
}
