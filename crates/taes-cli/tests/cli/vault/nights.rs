//! Bad nights. After each, yesterday is still there.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

const MOUNTS: &str = "unshare -Urm mount -t tmpfs none /proc";

/// Runs `work` while another thread calls `change` again and again.
fn meanwhile<T>(mut change: impl FnMut(u64) + Send, work: impl FnOnce() -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let is_done = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for count in (0..).take_while(|_| !is_done.load(Relaxed)) {
                change(count);
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        let _stop = Stop(is_done);
        work()
    })
}

#[test]
fn a_ruined_source_or_a_change_of_kind_leaves_yesterday_whole() {
    for (script, said) in [
        (": >in/large && echo junk >in/a", "2 files stored"),
        (
            "rm -r in/sub && echo >in/sub",
            "in/sub: it was a folder and is now a file",
        ),
        (
            "mv in/sub moved && ln -s ../moved in/sub",
            "in/sub: it was a folder and is now a link",
        ),
        (
            "rm in/a && mkdir in/a && echo >in/a/new",
            "in/a: it was a file and is now a folder",
        ),
    ] {
        for options in ["", "--delete"] {
            let sandbox = small_vault();
            sandbox.sh(&format!("cp -a in yesterday && {script}")).ok();
            update(&sandbox, options).ends(0, said).ok();
            assert_restores(&sandbox, "--key-file key");
            restore(
                &sandbox,
                &format!("--key-file key --at {}", ids(&sandbox)[0]),
            )
            .ok();
            assert_same(&sandbox, "yesterday", "out");
        }
    }
}

/// A write through a memory map sets a file's times only when it first makes a page dirty, so later ones are like rot.
#[test]
fn a_repair_names_a_file_that_has_rotted_and_keeps_the_sound_copy() {
    let sandbox = small_vault();
    // Another test's flush can clean the page in between, so this tries until the times have stayed.
    let script = format!(
        "import mmap, os; f = open('in/a', 'r+b'); m = mmap.mmap(f.fileno(), 0); seen = None\n\
         while seen != os.stat('in/a').st_ctime_ns: \
         m.flush(); m[0] = 1; os.system('taes {UPDATE}'); seen = os.stat('in/a').st_ctime_ns; m[0] = 2"
    );
    run(sandbox.command("python3").args(["-c", &script]), b"").ok();
    let said = sandbox
        .taes(&format!("{UPDATE} --repair -q"))
        .ends(0, "in/a: its contents have changed and its times have not");
    assert_eq!(said.stderr.lines().count(), 1);
    assert_eq!(
        Vec::from_iter(
            ids(&sandbox)
                .iter()
                .rev()
                .take(2)
                .map(|id| file_at(&sandbox, id, "a").ok()[0])
        ),
        [2, 1]
    );
}

#[test]
fn the_files_of_a_disk_that_is_absent_stay() {
    if !have(MOUNTS) {
        return;
    }
    for (accident, blame) in [
        (":", "in/media/disk"),
        ("echo stray >in/media/disk/stray", "in/media/disk"),
        ("rm -r in/media", "in/media/disk"),
        (
            "rmdir in/media/disk && ln -s / in/media/disk",
            "in/media/disk",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh("mkdir -p in/media/disk in/spool disk/photos && echo photo >disk/photos/one && echo >in/spool/job && echo >in/f").ok();
        let mounted = |options: &str| {
            sandbox.sh(&format!(
                "unshare -Urm sh -c 'mount --bind disk in/media/disk && taes {UPDATE} {options}'"
            ))
        };
        mounted("").ok();
        sandbox.sh(&format!("rm in/spool/job && {accident}")).ok();
        for options in ["--delete", "--delete", ""] {
            assert_eq!(
                blamed(update(&sandbox, options).ends(1, "its disk is not mounted")),
                [blame]
            );
            restore(&sandbox, "--key-file key").ok();
            assert_eq!(
                (
                    sandbox.read("out/media/disk/photos/one"),
                    sandbox.list("out/spool")
                ),
                (b"photo\n".into(), "".into())
            );
        }
        update(&sandbox, "--delete --allow=empty-input").ok();
        update(&sandbox, "--delete").ok();
        assert_restores(&sandbox, "--key-file key");
    }
}

#[test]
fn one_file_system_leaves_mounts_out() {
    if !have(MOUNTS) {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox
        .sh("mkdir -p in/disk disk && echo >disk/photo && echo >in/f")
        .ok();
    sandbox
        .sh(&format!(
            "unshare -Urm sh -c 'mount --bind disk in/disk && taes {UPDATE} --one-file-system'"
        ))
        .ok();
    update(&sandbox, "--one-file-system --delete").ok();
    restore(&sandbox, "--key-file key").ok();
    assert_eq!(
        [sandbox.list("out"), sandbox.list("out/disk")],
        ["disk f", ""]
    );
}

#[test]
fn a_log_that_only_grows_is_stored_to_the_length_that_it_had() {
    for size in [1000, 6 << 20] {
        let sandbox = Sandbox::new();
        sandbox.write("in/log", data(size));
        let mut log = File::options()
            .append(true)
            .open(sandbox.path("in/log"))
            .unwrap();
        meanwhile(
            |count| writeln!(log, "line {count}").unwrap(),
            || (0..3).for_each(|_| drop(update(&sandbox, "").ok())),
        );
        let stored = restore(&sandbox, "--key-file key -q").ends(0, "");
        let (copy, log) = (sandbox.read("out/log"), sandbox.read("in/log"));
        assert!(stored.stderr.is_empty() && copy.len() > size && log.starts_with(&copy));
    }
}

#[test]
fn a_busy_database_is_stored_marked_and_named_and_never_gets_an_old_journal() {
    let sandbox = Sandbox::new();
    sandbox.write("in/db", [&b"SQLite format 3\0"[..], &data(LARGE)].concat());
    for name in ["in/db-wal", "in/travel", "in/travel-journal"] {
        sandbox.write(name, "last night");
    }
    sandbox
        .sh(&format!(
            "taes {UPDATE} && cp -a in sound && rm in/db-wal in/travel-journal"
        ))
        .ok();
    let database = File::options()
        .write(true)
        .open(sandbox.path("in/db"))
        .unwrap();
    // Pages change in place while the file grows. A run that the writer happens to miss is right to succeed.
    let write = |count: u64| {
        [100, LARGE as u64 + count]
            .into_iter()
            .for_each(|offset| database.write_all_at(&count.to_le_bytes(), offset).unwrap())
    };
    let run = meanwhile(write, || {
        std::iter::repeat_with(|| update(&sandbox, ""))
            .take(200)
            .find(|run| run.status != Some(0))
    });
    assert_eq!(
        blamed(run.unwrap().ends(1, "it changed while it was being read")),
        ["in/db"]
    );
    assert!(
        sandbox
            .taes("list v --key-file key")
            .text()
            .contains(" db (changed while read)\n")
    );
    restore(&sandbox, "--key-file key -q")
        .ends(0, "out/db: it changed while the backup read it")
        .ok();
    assert_eq!(sandbox.list("out"), "db travel travel-journal");
    restore(
        &sandbox,
        &format!("--key-file key --at {}", ids(&sandbox)[0]),
    )
    .ok();
    assert_same(&sandbox, "sound", "out");
    update(&sandbox, "").ok();
    assert!(
        !sandbox
            .taes("list v --key-file key")
            .text()
            .contains("changed while")
    );
}

#[test]
fn two_machines_that_update_and_rekey_their_copies_lose_nothing() {
    let sandbox = small_vault();
    let script = format!(
        "cp -r v w && taes keygen -o new && echo 1 >in/one && taes {UPDATE} && taes rekey v --full --key-file key --new-key-file new && \
         echo 2 >in/two && taes encrypt in -o w --vault --key-file key && cp -r v/. w && cp -r w/. v && mv new key"
    );
    sandbox.sh(&script).ok();
    let [_, one, two] = &ids(&sandbox)[..] else {
        panic!()
    };
    sandbox.taes(&format!("{PRUNE} --keep-last 2")).ok();
    file_at(&sandbox, one, "one").gives("1\n");
    restore(&sandbox, &format!("--key-file key --at {two}")).ok();
    assert_same(&sandbox, "in", "out");
}

#[test]
fn an_update_that_meets_a_half_done_copy_loses_nothing() {
    for early in ["data", "snapshots", "index"] {
        let sandbox = small_vault();
        sandbox.sh(&format!("cp -r v w && echo 1 >in/one && taes encrypt in -o w --vault --key-file key && cp -r w/{early} v && mv in/one in/two && echo 2 >>in/two")).ok();
        update(&sandbox, "").ok();
        assert_restores(&sandbox, "--key-file key");
        sandbox.sh(&format!("cp -r w/. v && taes {VERIFY}")).ok();
        file_at(&sandbox, &ids(&sandbox)[1], "one").gives("1\n");
    }
}

#[test]
fn salvage_gives_all_but_the_chunks_that_were_hit() {
    let (sandbox, original) = (Sandbox::new(), data(20 << 20));
    sandbox.write("in/large", &original);
    sandbox.taes(UPDATE).ok();
    let pack = packs(&sandbox).pop().unwrap();

    // Its header costs nothing.
    [20, 1 << 20, (1 << 20) + 1]
        .into_iter()
        .for_each(|offset| flip(&sandbox, &pack, offset));
    restore(&sandbox, "--key-file key").fails(1, &pack);
    assert_eq!(sandbox.list("out"), "");

    let said = restore(&sandbox, "--key-file key --salvage")
        .ends(1, "out/large: restored with zeros for bytes ")
        .stderr;
    let mut numbers = said
        .split_once("for bytes ")
        .unwrap()
        .1
        .split([' ', ','])
        .filter_map(|word| word.parse::<usize>().ok());
    let lost = numbers.next().unwrap()..numbers.next().unwrap() + 1;
    let mut expected = original.clone();
    expected[lost.clone()].fill(0);
    assert!(lost.len() <= 4 << 20 && sandbox.read("out/large") == expected);
    assert!(
        sandbox
            .taes("decrypt v --key-file key --only large -o - --salvage")
            .ends(1, "zeros")
            .stdout
            == expected
    );
    assert!(
        sandbox
            .taes("decrypt v --key-file key --only large -o -")
            .ends(1, &pack)
            .stdout
            == original[..lost.start]
    );

    // It replaces nothing, and nothing takes it for the newer one.
    sandbox.write("mine/large", "mine");
    sandbox
        .taes("decrypt v -o mine --key-file key --salvage --force")
        .fails(1, &pack);
    assert_eq!(sandbox.read("mine/large"), b"mine");
    sandbox
        .sh(&format!(
            "taes {UPDATE} --repair && taes decrypt v -o out --key-file key --update"
        ))
        .ok();
    assert_same(&sandbox, "in", "out");
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_stopped_first_backup_stored_is_used() {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("in/large", data(24 << 20));
    // The first links name the keys and what the machine remembers, and each further one a pack of 4 MiB.
    let killed = sandbox.sh(&format!(
        "strace -f -o /dev/null --inject=linkat:signal=KILL:when=8 taes {UPDATE} --threads 1"
    ));
    assert!(killed.status != Some(0) && packs(&sandbox).len() == 4);
    let before = stored_size(&sandbox);
    update(&sandbox, "").ok();
    assert!(before > 10 << 20 && stored_size(&sandbox) < 25 << 20);
    assert_restores(&sandbox, "--key-file key");
}

#[test]
#[cfg(target_os = "linux")]
fn lists_extended_attributes_capabilities_and_hard_links_come_back() {
    use std::fs;
    use std::os::unix::fs::MetadataExt;

    use rustix::fs::{XattrFlags, getxattr, setxattr};
    let sandbox = Sandbox::new();
    sandbox
        .sh("mkdir -p in/d && echo x >in/d/f && ln in/d/f in/g")
        .ok();
    let entries = [
        [1, 7, !0],
        [2, 5, 2002],
        [4, 5, !0],
        [16, 5, !0],
        [32, 0, !0],
    ];
    let entries = entries.map(|[tag, rights, id]: [u32; 3]| {
        [(tag | rights << 16).to_le_bytes(), id.to_le_bytes()].concat()
    });
    let list = [&[2, 0, 0, 0][..], &entries.concat()].concat();
    let may_open_raw_sockets = [0x0200_0001u32, 1 << 13, 0, 0, 0]
        .map(u32::to_le_bytes)
        .concat();
    let mut attributes = vec![
        ("d/f", "user.note", data(1000)),
        ("d/f", "system.posix_acl_access", list.clone()),
        ("d", "system.posix_acl_default", list),
        ("", "user.empty", Vec::new()),
    ];
    attributes.extend(rustix::process::geteuid().is_root().then_some((
        "g",
        "security.capability",
        may_open_raw_sockets,
    )));
    for (path, name, value) in &attributes {
        setxattr(
            sandbox.path("in").join(path),
            *name,
            value,
            XattrFlags::empty(),
        )
        .unwrap();
        // Each is a change by itself.
        assert_eq!(report(update(&sandbox, ""))["new_snapshot"], true);
    }
    assert_restores(&sandbox, "--key-file key");
    rustix::fs::removexattr(sandbox.path("out/g"), "user.note").unwrap();
    for _ in 0..2 {
        sandbox.taes("decrypt v -o out --key-file key --force").ok();
    }
    for (path, name, value) in &attributes {
        let mut found = [0; 1000];
        let length = getxattr(sandbox.path("out").join(path), *name, &mut found[..]).unwrap();
        assert_eq!(found[..length], *value, "{name}");
    }
    let [one, other] = ["out/d/f", "out/g"].map(|path| fs::metadata(sandbox.path(path)).unwrap());
    assert_eq!((one.ino(), one.nlink()), (other.ino(), 2));
}

#[test]
fn links_are_counted_apart() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir in && ln -s /etc /usr in").ok();
    assert_eq!(
        report(update(&sandbox, "").ends(0, "0 files and 2 links stored"))["links"],
        2
    );
    restore(&sandbox, "--key-file key")
        .ends(0, "0 files and 2 links restored")
        .ok();
    sandbox
        .taes(VERIFY)
        .gives("v: OK, 1 snapshot; the newest has 0 files and 2 links, 0 bytes\n");
}

#[test]
fn nothing_that_is_written_after_a_rekey_opens_with_the_old_secret_and_keys() {
    let sandbox = small_vault();
    let script = "cp -r v/keys old && taes keygen -o new && taes rekey v --key-file key --new-key-file new && \
        echo later >in/later && taes encrypt in -o v --vault --key-file new";
    sandbox.sh(script).ok();
    sandbox.taes(VERIFY).fails(1, "wrong secret");
    sandbox
        .sh("cp -r v thief && cp old/* v/keys && rm thief/keys/* && cp old/* thief/keys")
        .ok();
    for vault in ["v", "thief"] {
        sandbox
            .taes(&format!("decrypt {vault} -o {vault}.out --key-file key"))
            .fails(1, "does not reach");
        assert_eq!(
            sandbox.list(&format!("{vault}.out")),
            "a empty large link sub"
        );
    }
    // A copy never loses the old keys, and even a machine that has seen nothing must not add to it under them.
    sandbox.forget();
    sandbox.taes(UPDATE).fails(1, "the vault has been rekeyed");
    sandbox.taes("prune v --keep-last 9 --key-file new").ok();
    sandbox.taes(VERIFY).fails(1, "wrong secret");
}

#[test]
fn an_update_is_refused_once_the_storage_brings_back_a_removed_reader() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", "a");
    let script = format!(
        "taes keygen --identity -o fired.id >fired.pub && taes {UPDATE} -R fired.pub && cp -r v older && \
         taes rekey v --key-file key --new-key-file key --drop-readers && rm -r v && mv older v && echo >in/later"
    );
    sandbox.sh(&script).ok();
    let before = stored(&sandbox);
    for call in [UPDATE, UPDATE, &format!("{PRUNE} --keep-last 1"), VERIFY] {
        sandbox
            .taes(call)
            .fails(1, "a removed reader could open what is added");
    }
    assert!(stored(&sandbox) == before);
    sandbox
        .taes("rekey v --key-file key --new-key-file key --drop-readers --allow=lost-history")
        .ok();
    update(&sandbox, "").ok();
    sandbox.taes("list v -i fired.id").fails(1, "needs a key");
}
