//! Who can open a vault, who can update it, and `rekey`.

use std::io::Write;

use taes_file::sealed::{Secret, Writer};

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

    let before = objects(&sandbox);
    let _ = sandbox
        .taes("rekey v -i me.id --new-key-file new --drop-readers")
        .ends(0, "as with --full");
    assert!(
        objects(&sandbox)
            .iter()
            .all(|object| !before.contains(object))
    );
    assert_restores(&sandbox, "--key-file new");
    sandbox
        .taes("encrypt in -o v --vault --key-file new -R me.pub")
        .fails(1, "not sealed for all");
}

#[test]
fn rekey_rewrites_the_keys_alone_and_full_leaves_old_keys_useless() {
    let sandbox = small_vault();
    sandbox.sh("cp v/keys.taes leaked").ok();
    let before = snapshot(&sandbox.path("v"));
    sandbox
        .taes(&format!("rekey v --key-file key --new-password p {CHEAP}"))
        .ok();
    let changed = snapshot(&sandbox.path("v"))
        .into_iter()
        .filter(|(path, node)| node.bytes != before[path].bytes);
    assert!(
        changed
            .map(|(path, _)| path)
            .eq(["keys.taes", "keys.taes.spare"].map(PathBuf::from))
    );
    sandbox.taes(VERIFY).fails(1, "needs a password");
    assert_restores(&sandbox, "--password p");

    sandbox
        .taes(&format!(
            "rekey v --password p --new-password q --full {CHEAP}"
        ))
        .ok();
    assert_restores(&sandbox, "--password q");
    assert_eq!(sandbox.taes("verify v --password q").ends(0, "").stderr, "");
    assert_eq!(
        report(sandbox.taes("encrypt in -o v --vault --password q --json"))["written"],
        0
    );
    sandbox
        .sh("cp leaked v/keys.taes && cp leaked v/keys.taes.spare")
        .ok();
    sandbox.taes(VERIFY).fails(1, "index.taes: it is damaged");
}

/// Storage that knows the plaintext of some file under the user's key, or its master key, tries it as the vault's keys.
#[test]
fn no_other_sealed_file_can_serve_as_the_keys() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    let (key, planted) = (|| Secret::key(&hex(KEY)).unwrap(), [7; 32]);
    let sealed = |secret: &Secret, label: &[u8], plain: &[u8]| {
        let mut writer = Writer::labelled(Vec::new(), secret, label).unwrap();
        writer.write_all(plain).unwrap();
        writer.finish().unwrap()
    };
    let plant = |keys: Vec<u8>| {
        let empty_index = sealed(
            &Secret::key(&planted).unwrap(),
            b"TAESVAULT index",
            &[1, 1, 0, 0, 0, 0],
        );
        sandbox.write("v/index.taes", empty_index);
        sandbox.write("v/keys.taes", keys);
        let run = sandbox.taes(UPDATE);
        sandbox.sh("rm -r v").ok();
        run
    };
    plant(sealed(&key(), b"TAESVAULT keys", &planted)).ok();
    plant(sealed(&key(), b"", &planted)).fails(1, "wrong secret");
    plant(sealed(&key(), b"TAESVAULT index", &planted)).fails(1, "wrong secret");

    // The slots of a file for two readers, under which the second has sealed the keys of his choice.
    let shared = key().or(Secret::key(&[9; 32]).unwrap());
    let (ordinary, vaults) = (
        sealed(&shared, b"", b""),
        sealed(&shared, b"TAESVAULT keys", &planted),
    );
    assert!(
        master_key(&ordinary, b"").is_some() && master_key(&vaults, b"TAESVAULT keys").is_some()
    );
    assert_eq!(master_key(&vaults, b""), None);
    let header = 8 + 2 * (4 + 112);
    plant([&ordinary[..header], &vaults[header..]].concat()).fails(1, "wrong secret");
}
