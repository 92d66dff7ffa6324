//! Public keys, several secrets and armor, beside the stock `age` and `ssh-keygen`.

#![cfg(unix)]

use crate::common::*;

const AGE: &str = "age-keygen -pq";
const CHEAP: &str = "--argon2-memory 1M --argon2-passes 1";
const TOY: &str = "age1toy1qqqqqqqqw54saa";
const TOY_IDENTITY: &str = "AGE-PLUGIN-TOY-1QQQQQQQQVU3TN7";

/// Holds the plaintext `p`, and the identities `me.id` and `other.id` with their `.pub` files.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p", data(40_000));
    for name in ["me", "other"] {
        let recipient = sandbox
            .taes(&format!("keygen --identity -o {name}.id"))
            .ok();
        sandbox.write(format!("{name}.pub"), recipient);
    }
    sandbox
}

/// The body of the first slot.
fn first_slot(file: &[u8]) -> &[u8] {
    &file[12..][..u32::from_be_bytes(file[8..12].try_into().unwrap()) as usize]
}

#[test]
fn each_reader_opens_the_file_alone() {
    let (sandbox, plain) = (sandbox(), data(40_000));
    sandbox.write("key2", "ab".repeat(32));
    let secrets = "-R me.pub --key-file key --key-file key2 --password pw";
    sandbox
        .taes(&format!("encrypt p -o s {secrets} {CHEAP}"))
        .ok();
    for secret in [
        "-i me.id",
        "-i other.id -i me.id",
        "--key-file key",
        "--key-file key2",
        "--password pw",
        "--password no -i me.id",
    ] {
        sandbox.taes(&format!("decrypt s {secret}")).gives(&plain);
        sandbox
            .pipe(&format!("decrypt {secret}"), sandbox.read("s"))
            .gives(&plain);
        sandbox
            .taes(&format!("decrypt s {secret} --offset 20000 --length 9"))
            .gives(&plain[20_000..20_009]);
        sandbox
            .taes(&format!("verify s {secret}"))
            .gives("s: OK, 40000 bytes\n");
    }
    sandbox
        .taes("decrypt s -i other.id")
        .fails(1, "no identity matches");
    sandbox
        .taes("decrypt s --password no")
        .fails(1, "wrong secret");

    let report = sandbox.taes("inspect s --json").json();
    let kinds = report["slots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|slot| slot["secret"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(kinds),
        ["identity", "key", "key", "password"]
    );
    assert_eq!(
        (&report["version"], &report["size"]),
        (&2.into(), &40_000.into())
    );
    assert_eq!(
        report["slots"][0]["recipients"],
        serde_json::json!([{ "type": "mlkem768x25519", "fingerprint": null }])
    );
    assert_eq!(report["slots"][3]["argon2id"]["memory_kib"], 1024);
}

#[test]
fn one_key_or_one_password_is_still_version_1() {
    let sandbox = sandbox();
    assert!(
        sandbox
            .taes("encrypt p --key-file key")
            .ok()
            .starts_with(b"TAES\r\n\x01\x00")
    );
    let file = sandbox
        .taes("encrypt p --password pw --argon2-memory 2M --argon2-passes 5 --argon2-lanes 2")
        .ok();
    assert!(file.starts_with(b"TAES\r\n\x01\x01\0\0\x08\0\0\0\0\x05\0\0\0\x02"));
}

#[test]
fn stock_age_and_taes_share_their_keys() {
    if !have(AGE) || !have("command -v ssh-keygen") {
        return;
    }
    let sandbox = sandbox();
    sandbox
        .sh("age-keygen -y me.id")
        .gives(sandbox.read("me.pub"));
    let make = "age-keygen -o x.id && age-keygen -y x.id >x.id.pub && age-keygen -pq -o pq.id && age-keygen -y pq.id >pq.id.pub \
                && ssh-keygen -q -N '' -t ed25519 -f ed && ssh-keygen -q -N '' -t rsa -b 2048 -f rsa";
    sandbox.sh(make).ok();
    let run =
        sandbox.taes("encrypt p -o s -R x.id.pub -R pq.id.pub -R ed.pub -R rsa.pub -R me.pub");
    let _ = run.ends(0, "only some of these public keys are post-quantum");
    sandbox.write("slot", first_slot(&sandbox.read("s")));

    let master = sandbox.sh("age -d -i me.id slot").ok();
    assert_eq!(master.len(), 32);
    for identity in ["x.id", "pq.id", "ed", "rsa"] {
        sandbox
            .taes(&format!("decrypt s -i {identity}"))
            .gives(data(40_000));
        sandbox
            .sh(&format!("age -d -i {identity} slot"))
            .gives(&master);
    }
    let (shown, fingerprint) = (
        sandbox.taes("inspect s").text(),
        sandbox.sh("ssh-keygen -l -f ed.pub | cut -d' ' -f2").text(),
    );
    assert!(
        shown.contains(&format!("ssh-ed25519, {}…", &fingerprint[..12])),
        "{shown}"
    );

    sandbox
        .sh("ssh-keygen -q -N '' -t ecdsa -f ec && ssh-keygen -q -N secret -t ed25519 -f locked")
        .ok();
    sandbox
        .taes("encrypt p -R ec.pub")
        .fails(2, "can only sign");
    let run = sandbox
        .sh("taes encrypt p -r \"$(cat ed)\"")
        .ends(2, "this is a private key");
    assert!(!run.stderr.contains("b3Bl"), "{}", run.stderr);
    for second in ["rsa.pub", "x.id.pub"] {
        let joined = format!(
            "printf %s \"$(cat ed.pub)\" | cat - {second} >joined; taes encrypt p -R joined"
        );
        sandbox.sh(&joined).fails(2, "a second key");
    }
    sandbox
        .sh("age -R me.pub p | taes decrypt -i me.id")
        .fails(1, "`age -d`");
    sandbox.taes("decrypt s -i ec").fails(2, "can only sign");
    sandbox
        .taes("encrypt p -R ed")
        .fails(2, "this is a private key");
    // A key that is locked is left alone while another fits.
    sandbox
        .taes("decrypt s -i locked -i ed")
        .gives(data(40_000));
    sandbox
        .sh("sed 's/$/\\r/' ed >windows && taes decrypt s -i windows")
        .gives(data(40_000));
}

#[test]
fn a_plugin_is_run_once_for_a_folder() {
    let sandbox = sandbox();
    (0..5).for_each(|number| sandbox.write(format!("d/{number}"), data(number)));
    sandbox.write("toy.id", TOY_IDENTITY);
    let with_plugin = |call: &str| {
        sandbox.sh(&format!(
            "TOY_LOG=\"$PWD/plugin.log\" PATH=\"$PATH:{}/tests\" {call}",
            env!("CARGO_MANIFEST_DIR")
        ))
    };

    sandbox
        .taes(&format!("encrypt d -o v -r {TOY}"))
        .fails(1, "needs the program age-plugin-toy");
    assert!(!sandbox.path("v").exists());
    with_plugin(&format!("taes encrypt d -o v -r {TOY} -R me.pub")).ok();
    let _ = with_plugin("taes decrypt v -o back -i toy.id").ends(0, "touch the toy");
    sandbox.sh("diff -r d back").ok();
    assert_eq!(
        sandbox.read("plugin.log"),
        b"--age-plugin=recipient-v1\n--age-plugin=identity-v1\n"
    );

    let run = with_plugin("TOY_BROKEN=1 taes decrypt v -o again -i toy.id").ends(1, "unplugged");
    assert!(!run.stderr.contains('\x1b'));
    assert_eq!(
        sandbox.sh("wc -l <plugin.log").text().trim(),
        "3",
        "a failure was tried again"
    );
    sandbox
        .taes("decrypt v/1.taes -i toy.id")
        .fails(1, "age-plugin-toy");
    sandbox
        .taes("decrypt v/1.taes -i toy.id -i me.id")
        .gives(data(1));
    sandbox
        .taes("encrypt p -r age1tag1qqqqqqqq3az9m7")
        .fails(1, "age-plugin-tag");
}

#[test]
fn recipients_and_identities_as_people_save_them() {
    let sandbox = sandbox();
    let text = |name| String::from_utf8(sandbox.read(name)).unwrap();
    let recipients = format!(
        "# Zoë's team\n\n  {}\t\n{}",
        text("other.pub").trim(),
        text("me.pub").trim()
    );
    let utf16 = |text: &str| {
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    };
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form<'_>; 4] = [
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| utf16(&text.replace('\n', "\r\n")),
    ];
    for form in forms {
        sandbox.write("team", form(&recipients));
        sandbox.write("saved.id", form(&text("me.id")));
        sandbox.taes("encrypt p -o s -f -R team").ok();
        sandbox.taes("decrypt s -i saved.id").gives(data(40_000));
    }
}

#[test]
fn mistakes_are_named_and_private_keys_never_shown() {
    let sandbox = sandbox();
    let recipient = String::from_utf8(sandbox.read("me.pub")).unwrap();
    let identity = String::from_utf8(sandbox.read("me.id")).unwrap();
    let private = identity.lines().last().unwrap();
    let mistyped = recipient.replacen(&recipient[20..24], "qqqq", 1);
    sandbox.write("second", format!("{recipient}{mistyped}"));
    sandbox.write("none", "# nobody\n");
    sandbox.write("cut.id", &private[..private.len() - 1]);
    sandbox.taes("encrypt p -o s -R me.pub").ok();
    sandbox.taes("encrypt p -o v1 --key-file key").ok();
    let five_passwords = String::from_iter((0..5).map(|number| {
        sandbox.write(format!("pw{number}"), format!("sesame {number}"));
        format!("--password-file pw{number} ")
    }));
    for (call, status, message) in [
        (
            format!("encrypt p -o out -r {mistyped}"),
            2,
            "recipient 1: this age public key is mistyped",
        ),
        (
            format!("encrypt p -o out -r {private}"),
            2,
            "this is a private key",
        ),
        (
            format!("encrypt p -o out -R {private}"),
            2,
            "this is a private key",
        ),
        (
            format!("decrypt s -o out -i {private}"),
            2,
            "this is a private key",
        ),
        (
            format!("encrypt p -o out {five_passwords}"),
            1,
            "at most 4 passwords",
        ),
        (
            "encrypt p -o out -R me.id".into(),
            2,
            "me.id: this is a private key",
        ),
        ("encrypt p -o out -R second".into(), 2, "second: line 2"),
        (
            "encrypt p -o out -R none".into(),
            2,
            "there is no public key",
        ),
        ("encrypt p -o out -R /dev/zero".into(), 2, "limit of 2 MiB"),
        ("encrypt p -o out -r me.pub".into(), 2, "use -R"),
        (
            "encrypt p -o out -R me.pub --mode ctr".into(),
            2,
            "-R would be ignored",
        ),
        (
            "encrypt p -o out -R me.pub --bare --key-file key".into(),
            2,
            "-R would be ignored",
        ),
        (
            "encrypt p -o out -R me.pub --argon2-passes 9".into(),
            2,
            "only a password is hashed",
        ),
        (
            "encrypt p -o out --password pw --argon2-memory 65536".into(),
            2,
            "give its unit",
        ),
        (
            "encrypt p -o out --password pw --argon2-memory 3G".into(),
            2,
            "2 GiB",
        ),
        (
            "encrypt p -o me.pub -f -R me.pub".into(),
            2,
            "holds the secret",
        ),
        (
            "decrypt s -o me.id -f -i me.id".into(),
            2,
            "holds the secret",
        ),
        (
            "decrypt s -o out -i me.pub".into(),
            2,
            "this is a public key",
        ),
        (
            "decrypt s -o out -i cut.id".into(),
            2,
            "mistyped or cut short",
        ),
        ("decrypt s -o out".into(), 1, "needs an identity; pass -i"),
        ("decrypt v1 -o out -i me.id".into(), 1, "pass --key-file"),
    ] {
        let run = sandbox.taes(&call).ends(status, message);
        assert!(!run.stderr.contains(&private[20..50]), "{message}");
        assert!(!sandbox.path("out").exists(), "{message}");
    }
}

#[test]
fn armor_survives_mail() {
    let (sandbox, plain) = (sandbox(), data(40_000));
    let text = sandbox.taes("encrypt p --armor -R me.pub").text();
    assert!(
        text.starts_with("-----BEGIN TAES SEALED FILE-----\n")
            && text.ends_with("\n-----END TAES SEALED FILE-----\n")
    );
    sandbox.write("a", &text);
    sandbox
        .sh("sed '1d;$d' a | base64 -d | taes decrypt -i me.id")
        .gives(&plain);

    let quoted = format!(
        "Hello,\r\n\r\n> {}-- \r\nZoë\r\n",
        text.replace('\n', " \r\n> ")
    );
    let utf16 = Vec::from_iter(
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    for form in [
        text.replace('\n', "\n\t").into_bytes(),
        text.replace('\n', " ").into(),
        utf16,
        quoted.into(),
    ] {
        sandbox.write("a", &form);
        sandbox.pipe("decrypt -i me.id", form).gives(&plain);
        sandbox
            .taes("decrypt a -i me.id --offset 39990")
            .gives(&plain[39_990..]);
        sandbox
            .taes("verify a -i me.id")
            .gives("a: OK, 40000 bytes\n");
        let report = sandbox.taes("inspect a --json").json();
        assert_eq!(
            (&report["armored"], &report["size"]),
            (&true.into(), &40_000.into())
        );
    }
    sandbox
        .taes("decrypt a -i me.id -o a -f")
        .fails(1, "other text stands around");
    sandbox
        .taes("decrypt a -i me.id --offset 40001")
        .fails(1, "past the end");
    sandbox.write("note", format!("Важно\n{text}"));
    sandbox
        .taes("rekey note -i me.id -R other.pub")
        .fails(1, "other text stands around");
    for (form, message) in [
        (text[..text.len() - 33].to_owned(), "cut short"),
        (text.repeat(2), "more than one sealed file"),
        (text.replacen(&text[30_000..30_130], "", 1), "damaged"),
    ] {
        sandbox
            .pipe("decrypt -i me.id -o out", form)
            .fails(1, message);
    }
}

#[test]
fn a_folder_keeps_the_same_readers() {
    let sandbox = sandbox();
    sandbox.write("d/a", "first");
    sandbox.write("d/sub/b", "second");
    let counts = |call: &str, status| {
        let run = sandbox
            .taes(&format!("encrypt d --json --allow=unproven-keys {call}"))
            .ends(status, "");
        let report: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
        ["written", "up_to_date", "problems"].map(|name| report[name].as_u64().unwrap())
    };
    // The writer cannot read its files, and goes by their sizes and times.
    assert_eq!(counts("-o blind -R me.pub", 0), [2, 0, 0]);
    for options in [
        "-R other.pub",
        "-R other.pub --update",
        "-R me.pub --delete",
    ] {
        sandbox
            .taes(&format!("encrypt d -q -o blind {options}"))
            .fails(1, "--allow=unproven-keys");
    }
    sandbox.write("d/c", "third");
    assert_eq!(counts("-o blind -R me.pub", 0), [1, 2, 0]);
    sandbox.sh("echo change >d/a; touch -d 2001-01-01 d/c").ok();
    assert_eq!(counts("-o blind -R me.pub", 1), [0, 1, 2]);
    assert_eq!(counts("-o blind -R me.pub -f --armor", 0), [3, 0, 0]);
    assert_eq!(counts("-o blind -R me.pub --armor", 0), [0, 3, 0]);
    sandbox
        .sh("taes decrypt blind -o back -i me.id && diff -r d back")
        .ok();

    assert_eq!(counts("-o blind -R me.pub", 1), [0, 0, 3]);

    // One age key looks like another.
    assert_eq!(counts("-o both --key-file key -R me.pub", 0), [3, 0, 0]);
    let run = sandbox.taes("encrypt d -o both --key-file key -R other.pub");
    run.fails(1, "do not show which age keys");
    assert_eq!(
        counts("-o both --key-file key -R other.pub -f", 0),
        [3, 0, 0]
    );
    sandbox
        .taes("decrypt both/c.taes -i other.id")
        .gives("third");
    sandbox.write("new", "ab".repeat(32));
    for reader in ["other", "me"] {
        let call = format!("rekey both --key-file key --new-key-file new -R {reader}.pub");
        let _ = sandbox.taes(&call).ends(0, "3 rekeyed");
        sandbox
            .taes(&format!("decrypt both/c.taes -i {reader}.id"))
            .gives("third");
    }

    // Neither a new reader nor a mistyped second secret passes for what is there.
    assert_eq!(counts("-o v --key-file key", 0), [3, 0, 0]);
    assert_eq!(counts("-o v --key-file key -R me.pub", 1), [0, 0, 3]);
    assert_eq!(
        counts(&format!("-o v -f --key-file key --password pw {CHEAP}"), 0),
        [3, 0, 0]
    );
    sandbox.write("d/new", "fourth");
    assert_eq!(
        counts(&format!("-o v --key-file key --password typo {CHEAP}"), 1),
        [0, 0, 4]
    );
    assert_eq!(
        counts(&format!("-o v --key-file key --password pw {CHEAP}"), 0),
        [1, 3, 0]
    );
}

#[test]
fn a_slot_on_its_own_gives_nothing_away() {
    let sandbox = sandbox();
    let file = sandbox
        .taes(&format!("encrypt p --key-file key --password pw {CHEAP}"))
        .ok();
    sandbox.write("slot", first_slot(&file));
    for call in [
        "decrypt slot",
        "decrypt slot --salvage",
        "decrypt slot --length 9",
        "verify slot",
        "rekey slot -o new --new-password pw",
    ] {
        sandbox
            .taes(&format!("{call} --key-file key"))
            .fails(1, "key slot");
    }
}

#[test]
fn a_public_key_of_low_order_is_refused() {
    use base64::prelude::*;
    let sandbox = sandbox();
    // The points of order 1, 2, 4 and 8 on the Edwards curve, each with both signs.
    for y in [
        format!("01{}", "00".repeat(31)),
        format!("ec{}7f", "ff".repeat(30)),
        "00".repeat(32),
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05".into(),
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a".into(),
    ] {
        for sign in [0, 0x80] {
            let mut point = hex(&y);
            point[31] |= sign;
            let blob = [&b"\0\0\0\x0bssh-ed25519\0\0\0\x20"[..], &point].concat();
            sandbox.write(
                "weak.pub",
                format!("ssh-ed25519 {}", BASE64_STANDARD.encode(blob)),
            );
            sandbox
                .taes("encrypt p -R me.pub -R weak.pub")
                .fails(2, "weak.pub");
        }
    }
    // X25519's zero.
    sandbox
        .taes("encrypt p -r age1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq5cu47z")
        .fails(2, "is weak");
}

#[test]
fn rekey_counts_each_reader_once() {
    let sandbox = sandbox();
    sandbox.write("pw", "gr\u{fc}n");
    sandbox.write("same", "gru\u{308}n\r\n");
    sandbox.write("key2", KEY.to_uppercase());
    sandbox.sh("cat me.pub me.pub >twice.pub").ok();
    let taes = |call: &str| {
        let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
        sandbox.sh(&format!(
            "TOY_TWICE=1 TOY_LOG=/dev/null PATH=\"$PATH:{tests}\" taes {call}"
        ))
    };
    taes(&format!(
        "encrypt p -o s --key-file key --password pw {CHEAP}"
    ))
    .ok();
    let before = sandbox.read("s");
    for new in [
        "-R me.pub -R me.pub",
        "-R twice.pub",
        "--new-key-file key --new-key-file key2",
        "--new-password-file pw --new-password-file same",
        &format!("-r {TOY}"),
    ] {
        taes(&format!("rekey s --key-file key {new}")).fails(2, "--drop-readers");
        assert_eq!(sandbox.read("s"), before);
    }
    taes("rekey s --key-file key -R twice.pub --new-key-file key").ok();
    let slots = &taes("inspect s --json").json()["slots"];
    assert_eq!(slots[0]["recipients"].as_array().unwrap().len(), 1);

    // The plugin writes two stanzas for its one key.
    let both = format!("rekey s --key-file key -r {TOY} --new-key-file key");
    taes(&both).ok();
    taes(&both).ok();
    taes(&format!("rekey s --key-file key -r {TOY}")).fails(2, "--drop-readers");
}

#[test]
fn every_key_in_an_identity_file_counts() {
    if !have("command -v ssh-keygen") || !have(OPENSSL) {
        return;
    }
    let sandbox = sandbox();
    let make = "for key in a b; do ssh-keygen -q -N '' -t ed25519 -f $key; done; ssh-keygen -q -N '' -t ecdsa -f ec; \
                openssl genpkey -algorithm ed25519 -aes-128-cbc -pass pass:word -out locked; \
                openssl genpkey -algorithm ed25519 -outform DER -out der; cat me.id a a.pub b other.id >all";
    sandbox.sh(make).ok();
    for name in ["me", "a", "b", "other"] {
        sandbox
            .sh(&format!(
                "taes encrypt key -o s -f -R {name}.pub && taes decrypt s -i all"
            ))
            .gives(KEY);
    }
    for (file, why) in [
        ("cat a ec", "can only sign"),
        ("printf %s \"$(cat a)\" | cat - b", "shares a line"),
        ("printf %s \"$(cat a)\"; tail -1 me.id", "shares a line"),
        ("printf %s \"$(cat me.id)\" | cat - b", "shares a line"),
        (
            "echo '-----BEGIN AGE ENCRYPTED FILE-----'; cat a",
            "a file of its own",
        ),
        ("cat a locked", "`openssl pkey -in FILE`"),
        ("cat der", "`openssl pkey -inform DER -in FILE`"),
    ] {
        sandbox
            .sh(&format!("({file}) >id; taes decrypt s -i id"))
            .fails(2, why);
    }
    for remedy in ["-inform DER -in der", "-in locked -passin pass:word"] {
        sandbox
            .sh(&format!(
                "openssl pkey {remedy} | taes decrypt s -i - -i other.id"
            ))
            .gives(KEY);
    }
}
