//! A restore never puts a database and a journal of different states together.

use super::*;

const SOURCE: &str = r"mkdir in && printf 'SQLite format 3\0old' >in/db && echo a >in/travel && touch -d 2020-01-01 in/db";
const NEW: &[u8] = b"SQLite format 3\0new";
const LOG: &[u8] = b"\x37\x7f\x06\x82pages";

#[test]
fn a_database_is_not_restored_beside_a_journal_that_the_backup_lacks() {
    for_each_kind(SOURCE, |sandbox, back_up| {
        sandbox
            .sh(&format!("taes {back_up} && taes {RESTORE}"))
            .ok();
        sandbox.write("out/travel-journal", "no database's");
        let force = format!("{RESTORE} --force");
        for (name, journal) in [
            ("out/db-wal", LOG),
            ("out/db-journal", b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"),
        ] {
            sandbox.write(name, journal);
            for database in [&sandbox.read("in/db"), NEW] {
                sandbox.write("out/db", database);
                sandbox
                    .taes(&force)
                    .ends(1, &format!("{name} is a journal"))
                    .fails(1, "move the journal away");
                assert_eq!(
                    [sandbox.read("out/db"), sandbox.read(name)],
                    [database, journal]
                );
            }
            sandbox
                .taes(&format!("{RESTORE} --update"))
                .fails(0, "so it stays");
            sandbox
                .sh(&format!("rm out/db && taes {RESTORE}"))
                .fails(1, "move the journal away");
            // An empty one holds no pages.
            sandbox.write(name, "");
            sandbox.taes(&force).ok();
            assert_eq!(sandbox.read("out/db"), sandbox.read("in/db"));
        }
    });
}

#[test]
fn a_stored_journal_comes_back_only_with_its_database() {
    for_each_kind(SOURCE, |sandbox, back_up| {
        sandbox.write("in/db-wal", LOG);
        sandbox.write("in/db-shm", "index");
        sandbox
            .sh(&format!(
                "taes {back_up} && taes {RESTORE} && taes {RESTORE} && rm out/db-wal"
            ))
            .ok();
        sandbox.write("out/db", NEW);
        sandbox
            .taes(&format!("{RESTORE} --update"))
            .fails(1, "out/db is a database of another state");
        assert_eq!(sandbox.list("out"), "db db-shm travel");
        sandbox.sh("rm out/db-shm").ok();

        sandbox.write("out/db-wal", [LOG, b"later"].concat());
        // To replace both is not safe either, since one of the two could fail.
        for options in ["--exclude db-wal", ""] {
            sandbox
                .taes(&format!("{RESTORE} --force {options}"))
                .fails(1, "move the journal away");
            assert_eq!(sandbox.list("out"), "db db-wal travel");
            assert_eq!(sandbox.read("out/db"), NEW);
            assert_eq!(sandbox.read("out/db-wal"), [LOG, b"later"].concat());
        }
        let script = format!("rm out/* && taes {RESTORE} && taes {RESTORE} && diff -r in out");
        sandbox.sh(&script).ok();
    });
}

#[test]
fn a_single_file_is_not_decrypted_beside_a_journal_or_a_database() {
    let sandbox = Sandbox::new();
    let script = format!("{SOURCE} && taes encrypt in/db -o db.taes --key-file key");
    sandbox.sh(&script).ok();
    sandbox.write("out/db", NEW);
    sandbox.write("out/db-wal", LOG);
    let decrypt = |to| sandbox.taes(&format!("decrypt db.taes -o {to} --force --key-file key"));
    sandbox.sh("ln -s out/db link").ok();
    decrypt("out/db").fails(1, "move the journal away");
    decrypt("link").fails(1, "move the journal away");
    decrypt("out/db-wal").fails(1, "Move the database away");
    assert_eq!(
        [sandbox.read("out/db"), sandbox.read("out/db-wal")],
        [NEW, LOG]
    );
    sandbox.sh("rm out/db-wal").ok();
    decrypt("out/db").ok();
    assert_eq!(sandbox.read("out/db"), sandbox.read("in/db"));
}
