//! Reading a vault: `decrypt`, `list`, `inspect` and `verify --against`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::*;

#[test]
fn everything_comes_back() {
    let sandbox = Sandbox::new();
    for size in [
        0,
        1,
        16_384,
        BATCH - 1,
        BATCH,
        LARGE - 1,
        LARGE,
        THREADED + 3,
        4 * LARGE + 1,
        20 * LARGE,
    ] {
        sandbox.write(format!("in/sizes/{size}"), data(size));
    }
    for name in [
        "line\nend",
        "-",
        "..x",
        "ro/f",
        &"n".repeat(255),
        &format!("{}f", "d/".repeat(256)),
    ] {
        sandbox.write(format!("in/{name}"), name);
    }
    if cfg!(target_os = "linux") {
        sandbox.write(OsStr::from_bytes(b"in/\xff/\xfe"), "not UTF-8");
    }
    let script = "cd in && mkdir void && ln -s /etc/passwd absolute && ln -s ../../up ro/up && ln -s ro/ to-folder && \
        { chown -h 12:34 ./- absolute void || true; } && chmod 6751 ./- && chmod 1770 void && chmod 500 ro && \
        touch -h -t 196907202017 absolute ..x && touch -t 210001010000 void";
    sandbox.sh(script).ok();
    sandbox.sh(&format!("ulimit -n 40; taes {UPDATE} --threads 3 && taes decrypt v -o out --key-file key --threads 3")).ok();
    assert_same(&sandbox, "in", "out");
    sandbox.sh("chmod -R u+w .").ok();
}

#[test]
fn a_program_keeps_its_set_id_bits_only_with_its_owner() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("mkdir in && echo >in/program && chmod 6755 in/program && taes {UPDATE} && chmod -R a+rX v")).ok();
    unprivileged(&sandbox, "taes decrypt v -o out --key-file key").ok();
    let [was, is] =
        ["in/program", "out/program"].map(|path| sandbox.path(path).metadata().unwrap());
    assert_eq!(
        is.mode() & 0o7777,
        if is.uid() == was.uid() { 0o6755 } else { 0o755 }
    );
}

#[cfg(target_os = "linux")]
#[test]
fn long_runs_of_zeros_become_holes() {
    let sandbox = Sandbox::new();
    let zeros = |length| vec![0; length];
    sandbox.write(
        "in/large",
        [zeros(LARGE), data(10), zeros(2 * LARGE - 10)].concat(),
    );
    sandbox.write("in/small", [data(10), zeros(LARGE / 2), data(10)].concat());
    sandbox.taes(UPDATE).ok();
    assert_restores(&sandbox, "--key-file key");
    for name in ["out/large", "out/small"] {
        assert!(
            sandbox.path(name).metadata().unwrap().blocks() * 512 < LARGE as u64 / 8,
            "{name}"
        );
    }
}

#[test]
fn further_names_come_back_as_links_or_else_as_copies() {
    let sandbox = Sandbox::new();
    let script = format!(
        "mkdir -p in/a in/b && echo one >in/a/f && ln in/a/f in/b/g && ln in/a/f in/b/h && cp -p in/a/f in/twin && taes {UPDATE}"
    );
    sandbox.sh(&script).ok();
    let links = |paths: &str| {
        sandbox.sh(&format!(
            "cd out && echo $(stat -c %h {paths}) && cat {paths} | uniq"
        ))
    };
    restore(&sandbox, "--key-file key --only b --only twin").ok();
    links("b/g b/h twin").gives("2 2 1\none\n");
    // A restore that was stopped goes on where it was, and one by force joins what has been split.
    sandbox.sh("rm -r out && taes decrypt v -o out --key-file key --only a && taes decrypt v -o out --key-file key").ok();
    links("a/f b/g b/h").gives("3 3 3\none\n");
    sandbox.sh("rm out/b/g && echo mine >out/b/g").ok();
    sandbox
        .taes("decrypt v -o out --key-file key")
        .fails(1, "out/b/g exists");
    sandbox.taes("decrypt v -o out --key-file key --force").ok();
    links("a/f b/g b/h").gives("3 3 3\none\n");
}

#[test]
fn a_part_can_be_restored() {
    let sandbox = small_vault();
    restore(
        &sandbox,
        "--key-file key --only ./sub/ --only link --exclude c",
    )
    .ok();
    assert_eq!(
        [sandbox.list("out"), sandbox.list("out/sub")],
        ["link sub", "b"]
    );
    assert_eq!(sandbox.read("out/link"), data(30_000));
    for path in ["su", "sub/b/c", "../a"] {
        restore(&sandbox, &format!("--key-file key --only a --only {path}")).fails(1, "holds no");
    }
    restore(&sandbox, "--key-file key --only sub --dry-run")
        .gives("write  out/sub/b\nwrite  out/sub/c\n");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn what_is_in_the_way_is_compared_and_never_followed() {
    let sandbox = small_vault();
    sandbox.write("in/key", "impostor");
    sandbox.taes(UPDATE).ok();
    sandbox.write("outside/b", "precious");
    restore(&sandbox, "--key-file key").ok();
    let script = "cd out && rm -r sub empty link && ln -s ../outside sub && ln -s ../outside/b empty && echo mine >link && \
        echo mine >>a && chmod 600 large && cp ../key key";
    sandbox.sh(script).ok();
    let again = |options| {
        sandbox.taes(&format!(
            "decrypt v -o out --key-file out/key --json {options}"
        ))
    };
    assert_eq!(
        blamed(again("").ends(1, "--force")),
        ["out/a", "out/empty", "out/key", "out/link", "out/sub"]
    );
    assert_eq!(
        blamed(again("--force").ends(1, "holds the secret")),
        ["out/key", "out/sub"]
    );
    assert_eq!(
        (sandbox.list("outside"), sandbox.read("outside/b")),
        ("b".into(), b"precious".to_vec())
    );
    sandbox
        .sh("rm out/sub && taes decrypt v -o out --key-file key --force")
        .ok();
    assert_same(&sandbox, "in", "out");
}

#[test]
fn a_top_folder_in_use_is_not_taken_over() {
    let sandbox = small_vault();
    let script = format!(
        "chmod 777 in in/sub && {{ chown 1234 in || true; }} && taes {UPDATE} && mkdir -m 777 out && \
         mkdir -m 1777 out/sub && taes decrypt v -o out --key-file key"
    );
    sandbox.sh(&script).ok();
    let [ours, top, sub] =
        [".", "out", "out/sub"].map(|path| sandbox.path(path).metadata().unwrap());
    assert_eq!((top.uid(), sub.mode() & 0o7777), (ours.uid(), 0o1777));
}

#[test]
fn a_restore_around_the_vault_spares_it() {
    let sandbox = small_vault();
    sandbox.write("in/v/index.taes", "impostor");
    sandbox.taes(UPDATE).ok();
    let _ = sandbox
        .taes("decrypt v -o . --key-file key --force")
        .ends(1, "the vault itself");
    sandbox.taes(VERIFY).ok();
}

#[test]
fn list_and_inspect() {
    let sandbox = Sandbox::new();
    sandbox.write("in/d/e\u{1b}[2J", "12345");
    let script = "cd in && ln -s d l && chmod 2750 d && chmod 4644 d/* && TZ=UTC0 touch -h -t 200109090146.40 d d/* l";
    sandbox.sh(script).ok();
    sandbox.taes(UPDATE).ok();
    let text = sandbox.taes("list v --key-file key").text();
    let lines = Vec::from_iter(text.lines());
    assert_eq!(
        lines[..2],
        [
            "drwxr-s---             0 2001-09-09T01:46:40Z d/",
            "-rwSr--r--             5 2001-09-09T01:46:40Z d/e\\u{1b}[2J",
        ]
    );
    assert!(
        lines[2].ends_with(" l -> d")
            && lines[3].starts_with("1 file and 1 link, 5 bytes; snapshot "),
        "{text}"
    );

    let listing = sandbox.taes("list v --key-file key --json").json();
    let fields = ["path", "kind", "size", "mode", "modified"]
        .map(|field| listing["entries"][1][field].clone());
    assert_eq!(
        json!(fields),
        json!(["d/e\u{1b}[2J", "file", 5, 0o4644, 1_000_000_000])
    );
    assert_eq!(listing["entries"][2]["target"], "d");

    let spare = stored(&sandbox)
        .into_keys()
        .rfind(|name| name.starts_with("v/keys/"))
        .unwrap();
    sandbox.sh(&format!("rm {spare}")).ok();
    let seen = sandbox.taes("inspect v --json").json();
    let fields = [
        "format",
        "version",
        "slots",
        "snapshots",
        "objects",
        "stored_size",
        "missing",
    ]
    .map(|field| seen[field].clone());
    assert_eq!(
        json!(fields),
        json!(["vault", 2, [{ "secret": "key" }], 1, 3, 3 * 16_480, [&spare[2..]]])
    );
}

#[test]
fn against_names_each_difference() {
    let sandbox = small_vault();
    let against = || sandbox.taes(&format!("{VERIFY} --against in --json"));
    assert_eq!(against().ends(0, "").stderr, "");
    sandbox.sh("touch in/a").ok();
    let _ = against().ends(0, "the time or owner of 1 of its files");

    flip(&sandbox, "in/large", LARGE);
    sandbox.sh("cd in && rm sub/b link empty && ln -s a link && mkdir empty && echo >new && echo >>sub/c && chmod 700 a").ok();
    let expected = [
        "in/a", "in/empty", "in/large", "in/link", "in/new", "in/sub/b", "in/sub/c",
    ];
    assert_eq!(
        blamed(against().ends(1, "1 snapshot can be restored whole")),
        expected
    );
}
