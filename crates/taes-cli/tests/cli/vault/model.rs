//! A tree is edited at random, and after each update the vault must restore what a model says.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::*;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Few, so that edits meet. As bytes, "a.b" and "a-" sort between "a" and "a/b".
const NAMES: [&str; 6] = ["a", "a-", "a.b", "b", "é", "z z"];
const SIZES: [usize; 9] = [0, 1, 100, 16_383, 16_384, 50_000, 131_072, 300_000, LARGE];

fn clear(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

fn edit(root: &Path, random: &mut Random) {
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let entries = Vec::from_iter(entries.map(Result::unwrap));
    let folders = Vec::from_iter(entries.iter().filter(|entry| entry.file_type().is_dir()));
    let place = &random.pick(&folders).path().join(random.pick(&NAMES));
    let old = random.pick(&entries);
    let is_free = !old.path().starts_with(place) && !place.starts_with(old.path());
    match random.below(12) {
        0..5 => {
            clear(place);
            let mut contents = data(*random.pick(&SIZES));
            contents
                .iter_mut()
                .take(8)
                .for_each(|byte| *byte = random.below(256) as u8);
            fs::write(place, contents).unwrap();
        }
        5 | 6 if !place.is_dir() || place.is_symlink() => {
            clear(place);
            fs::create_dir(place).unwrap();
        }
        7 => {
            clear(place);
            symlink(random.pick(&NAMES), place).unwrap();
        }
        8 => clear(place),
        9 if is_free => {
            clear(place);
            fs::rename(old.path(), place).unwrap();
        }
        10 if !old.path_is_symlink() => {
            let mode = 0o700 | random.below(0o100) as u32;
            fs::set_permissions(old.path(), PermissionsExt::from_mode(mode)).unwrap();
        }
        // A change that keeps the size and the modification time.
        _ if old.file_type().is_file() => {
            let (mut contents, before) = (fs::read(old.path()).unwrap(), old.metadata().unwrap());
            contents.iter_mut().for_each(|byte| *byte ^= 1);
            fs::write(old.path(), contents).unwrap();
            let file = fs::File::open(old.path()).unwrap();
            file.set_modified(before.modified().unwrap()).unwrap();
        }
        _ => {}
    }
}

/// What the snapshot after `old` holds without `--delete`. Only an entry that has changed its kind takes anything away.
fn merged(old: &Snapshot, source: &Snapshot) -> Snapshot {
    let is_displaced = |path: &Path| {
        path.ancestors()
            .any(|above| source.get(above).is_some_and(|node| !node.is_folder()))
    };
    let kept = old.iter().filter(|(path, _)| !is_displaced(path));
    kept.chain(source)
        .map(|(path, node)| (path.clone(), node.clone()))
        .collect()
}

fn follow(seed: u64) {
    let (sandbox, mut random, mut models) = (Sandbox::new(), Random(seed), vec![Snapshot::new()]);
    sandbox.write("in/anchor", "so that the source is never empty");
    for round in 0..25 {
        (0..random.below(12)).for_each(|_| edit(&sandbox.path("in"), &mut random));
        sandbox.write("in/anchor", round.to_string());
        // What is kept of a folder that has been opened to more users becomes private, which other tests are about.
        sandbox.sh("find in -type d -exec chmod 755 {} +").ok();
        let (source, deletes) = (snapshot(&sandbox.path("in")), random.below(3) > 0);
        models.push(if deletes {
            source
        } else {
            merged(&models[models.len() - 1], &source)
        });
        let before = sandbox.path("v").exists().then(|| stored(&sandbox));
        let threads = 1 + random.below(3);
        update(
            &sandbox,
            &format!(
                "--threads {threads} {}",
                if deletes { "--delete" } else { "" }
            ),
        )
        .ok();
        let after = stored(&sandbox);
        assert!(
            before
                .iter()
                .flatten()
                .all(|(name, bytes)| after.get(name) == Some(bytes)),
            "a backup only adds files"
        );
        match random.below(10) {
            0 => drop(
                sandbox
                    .taes("rekey v --key-file key --new-key-file key --full")
                    .ok(),
            ),
            1 | 2 => drop(sandbox.taes(&format!("{PRUNE} --keep-last 3")).ok()),
            _ => {}
        }

        let ids = ids(&sandbox);
        for back in [random.below(ids.len()), 0] {
            restore(
                &sandbox,
                &format!("--key-file key --at {}", ids[ids.len() - 1 - back]),
            )
            .ok();
            assert_equal(
                &snapshot(&sandbox.path("out")),
                &models[models.len() - 1 - back],
                &format!("seed {seed}, round {round}"),
            );
        }
        assert_eq!(
            sandbox
                .taes(&format!("{VERIFY} --against out"))
                .ends(0, "")
                .stderr,
            ""
        );
    }
}

#[test]
fn random_edits_are_followed() {
    (1..=3).for_each(follow);
}

/// The same for a mirrored folder, which has no links.
#[test]
fn a_mirror_follows_them_too() {
    let (sandbox, mut random) = (Sandbox::new(), Random(4));
    sandbox.write("in/anchor", "");
    for _ in 0..25 {
        (0..random.below(12)).for_each(|_| edit(&sandbox.path("in"), &mut random));
        // A mirror's folders are never opened to more users than they were.
        sandbox
            .sh("find in -type l -delete -o -type d -exec chmod 700 {} + && touch in/anchor")
            .ok();
        sandbox
            .taes("encrypt in -o v --update --delete --key-file key")
            .ok();
        assert_restores(&sandbox, "--key-file key");
    }
}
