//! `taes rekey`: the new secret opens, the old one does not, and no failure costs the file.

#![cfg(unix)]

use std::os::unix::fs::MetadataExt;

use crate::common::*;

const CHEAP: &str = "--argon2-memory 1M --argon2-passes 1";

/// Holds `s`, which is sealed under `key`, and another key, `new`.
fn sandbox(length: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("new", "ab".repeat(32));
    sandbox
        .pipe("encrypt -o s --key-file key", data(length))
        .ok();
    sandbox
}

#[test]
fn in_place_from_one_kind_of_secret_to_the_next() {
    for length in [0, 16_384, THREADED + 5] {
        let sandbox = sandbox(length);
        sandbox
            .sh("taes keygen --identity -o me.id >me.pub; chmod 640 s; touch -d 2001-02-03 s")
            .ok();
        let attributes = || {
            sandbox
                .path("s")
                .metadata()
                .map(|file| (file.mode(), file.mtime()))
                .unwrap()
        };
        let before = attributes();
        let mut old = "--key-file key";
        for (new, opens) in [
            (format!("--new-password pw {CHEAP}"), "--password pw"),
            ("-R me.pub --armor".into(), "-i me.id"),
            ("--new-key-file new".into(), "--key-file new"),
        ] {
            sandbox.taes(&format!("rekey s {old} {new}")).gives("");
            sandbox
                .taes(&format!("decrypt s {opens}"))
                .gives(data(length));
            sandbox.taes(&format!("decrypt s {old}")).fails(1, "needs");
            old = opens;
        }
        assert!(sandbox.read("s").starts_with(b"-----BEGIN"), "armor stays");
        assert_eq!(
            (attributes(), sandbox.list(".")),
            (before, "key me.id me.pub new s".into())
        );
    }
}

/// Were the master key kept, the old header would still open the new stream.
#[test]
fn the_master_key_is_new() {
    let sandbox = sandbox(100);
    sandbox
        .taes("rekey s --key-file key --new-key-file key --new-key-file new")
        .ok();
    let master = || master_key(&sandbox.read("s"), b"").unwrap();
    let before = master();
    sandbox
        .taes("rekey s --key-file key --new-key-file key --new-key-file new")
        .ok();
    assert_eq!(before.len(), 32);
    assert_ne!(master(), before);
}

#[test]
fn the_readers_and_the_cost_are_kept_unless_the_call_says_otherwise() {
    let sandbox = sandbox(0);
    sandbox.write("d/sub/f", "text");
    let secrets =
        "--password pw --key-file key --argon2-memory 2M --argon2-passes 2 --argon2-lanes 3";
    for (make, name, inspected) in [
        ("d/sub/f", "file", "file"),
        ("d/sub/f --armor", "text", "text"),
        ("d", "mirror", "mirror/sub/f.taes"),
        ("d --vault", "vault", "vault"),
    ] {
        sandbox
            .taes(&format!("encrypt {make} -o {name} {secrets}"))
            .ok();
        let slots = || sandbox.taes(&format!("inspect {inspected} --json")).json()["slots"].take();
        let cost = || {
            let slots = slots();
            let hash = &slots.as_array().unwrap().last().unwrap()["argon2id"];
            ["memory_kib", "passes", "lanes"].map(|name| hash[name].as_u64().unwrap())
        };
        let rekey = |options: &str| sandbox.taes(&format!("rekey {name} -q {options}"));
        let before = slots();
        for force in ["", "--force"] {
            rekey(&format!("--password pw --new-password two {force}")).fails(2, "--drop-readers");
        }
        assert_eq!(slots(), before);

        rekey("--password pw --new-password two --new-key-file key").ok();
        assert_eq!(cost(), [2048, 2, 3]);
        sandbox.taes(&format!("verify {name} --key-file key")).ok();
        rekey("--password two --new-password three --argon2-passes 1 --drop-readers").ok();
        assert_eq!(cost(), [2048, 1, 3]);
        sandbox
            .taes(&format!("verify {name} --key-file key"))
            .fails(1, "needs a password");
    }
}

#[test]
fn any_failure_leaves_the_old_file() {
    let sandbox = sandbox(THREADED);
    let sound = sandbox.read("s");
    let mut damaged = sound.clone();
    damaged[THREADED - 9] ^= 1;
    for (file, call, status, message) in [
        (
            &sound[..],
            "--key-file new --new-password pw",
            1,
            "wrong secret",
        ),
        (
            &sound,
            "--key-file key --new-password=",
            2,
            "the password is empty",
        ),
        (
            &sound,
            "--key-file key --new-password-env UNSET_VARIABLE",
            2,
            "is not set",
        ),
        (
            &sound,
            "--key-file key --new-password --force",
            2,
            "its value is missing",
        ),
        (&sound, "--key-file key -r age1typo", 2, "mistyped"),
        (
            &sound,
            "--key-file key --new-key-file new -o new -f",
            2,
            "holds the secret",
        ),
        (
            &sound,
            "--password pw --mode ctr --new-key-file new",
            2,
            "name a new one with -o",
        ),
        (
            &sound,
            "--password pw --mode ctr --new-key-file new -o s -f",
            2,
            "is also the input",
        ),
        (&damaged, "--key-file key --new-key-file new", 1, "damaged"),
        (
            &sound[..64 + 16_400],
            "--key-file key --new-key-file new",
            1,
            "cut short",
        ),
    ] {
        sandbox.write("s", file);
        sandbox
            .taes(&format!("rekey s {call}"))
            .fails(status, message);
        assert!(sandbox.read("s") == file, "{call}");
        assert_eq!(sandbox.list("."), "key new s");
    }
    sandbox.write("s", &sound);
    sandbox
        .sh("ulimit -f 100; trap '' XFSZ; taes rekey s --key-file key --new-key-file new")
        .fails(1, "s: ");
    assert!(sandbox.read("s") == sound);
    sandbox
        .taes("rekey --key-file key --new-key-file new")
        .fails(2, "name the file");
}

#[test]
fn a_file_of_openssl_becomes_a_sealed_one() {
    if !have(OPENSSL) {
        return;
    }
    let sandbox = sandbox(0);
    sandbox.write("p", data(100_000));
    sandbox
        .sh("openssl enc -aes-256-cbc -pbkdf2 -pass pass:pw -in p -out old")
        .ok();
    let run = sandbox.taes("rekey old --mode cbc --password pw --new-key-file new -o out");
    let _ = run.ends(0, "before you remove the old file");
    sandbox
        .taes("decrypt out --key-file new")
        .gives(data(100_000));
}

#[test]
fn a_second_run_finishes_a_folder() {
    let sandbox = sandbox(0);
    (0..20).for_each(|number| {
        sandbox.write(format!("d/{}/{number}", number % 3), data(1000 * number))
    });
    sandbox.sh("touch -d 2001-02-03 d/0/0; taes encrypt d -o v --key-file key; taes rekey v/1 --key-file key --new-key-file new").ok();
    let _ = sandbox
        .taes("rekey v --password typo --new-password pw")
        .ends(1, "0 rekeyed, 0 under the new secret already, 20 left");
    // As a kill leaves them where a file cannot be without a name. Only Linux can tell that no other host has them.
    #[cfg(target_os = "linux")]
    for folder in ["v", "v/2"] {
        sandbox.write(format!("{folder}/.taes-{}.tmp", "0".repeat(24)), "TAES");
    }
    let _ = sandbox
        .taes("rekey v --key-file key --new-key-file new")
        .ends(0, "13 rekeyed, 7 under the new secret already, 0 left");
    sandbox
        .sh("taes decrypt v -o back --key-file new && diff -r d back && test ! back/0/0 -nt d/0/0")
        .ok();
    let _ = sandbox
        .taes("encrypt d -o v --key-file new")
        .ends(0, "20 already up to date");

    sandbox.sh("echo note >v/README; ln -s ../s v/link").ok();
    let link_target = sandbox.read("s");
    let _ = sandbox
        .taes("rekey v --key-file new --new-key-file key")
        .ends(1, "20 rekeyed, 0 under the new secret already, 2 left");
    assert_eq!(
        (sandbox.read("v/README"), sandbox.read("s")),
        (b"note\n".into(), link_target)
    );
}
