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
        sandbox
            .sh(&format!(
                "taes {back_up} && taes {RESTORE} && taes {RESTORE} && rm out/db-wal"
            ))
            .ok();
        sandbox.write("out/db", NEW);
        sandbox
            .taes(&format!("{RESTORE} --update"))
            .fails(1, "out/db is a database of another state");
        assert_eq!(sandbox.list("out"), "db travel");

        sandbox.write("out/db-wal", [LOG, b"later"].concat());
        sandbox
            .taes(&format!("{RESTORE} --force --exclude db-wal"))
            .fails(1, "move the journal away");
        sandbox
            .sh(&format!("taes {RESTORE} --force && diff -r in out"))
            .ok();
    });
}
