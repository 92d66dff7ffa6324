//! 600 sets of random patterns must leave out of a random tree just what `git check-ignore` does.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use taes_tree::{Filter, Folder, Order, entries, relative};

const NAMES: [&str; 12] = [
    "a", "b", "ab", "a.o", "A", ".a", "{a}", "a b", "b ", "#a", "!a", "[a]",
];
const PIECES: [&str; 33] = [
    "a.o",
    "a b",
    "[a]",
    "a",
    "b",
    "a",
    "b",
    "ab",
    ".o",
    "*",
    "*",
    "**",
    "?",
    "/",
    "/",
    "/",
    "/**/",
    "[ab]",
    "[!a]",
    "[a-",
    "[[:upper:]]",
    "{a}",
    "{a,b}",
    "\\",
    "\\ ",
    " ",
    "\\#",
    "\\!",
    "#",
    "!",
    "\\[",
    "]",
    "\t",
];

fn git(top: &Path, args: &str) -> Vec<u8> {
    let script = format!("git -c core.excludesFile=/dev/null -c core.ignoreCase=false {args}");
    let output = Command::new("sh")
        .args(["-c", &script])
        .current_dir(top)
        .output()
        .unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn files(top: &Folder, filter: &Filter) -> BTreeSet<String> {
    let path = |entry: taes_tree::Entry| {
        relative(top, &entry.folder)
            .join(&entry.name)
            .to_str()
            .unwrap()
            .to_owned()
    };
    entries(top, Order::Listed, filter, |folder| {
        !folder.path().ends_with(".git")
    })
    .map(|entry| path(entry.unwrap()))
    .collect()
}

#[test]
fn random_patterns_leave_out_what_git_ignores() {
    let (scratch, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let root = &scratch.path().join("tree");
    for _ in 0..200 {
        let path = (0..random.usize(1..5)).fold(root.clone(), |path, _| {
            path.join(NAMES[random.usize(..12).min(random.usize(..12))])
        });
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, ""));
    }
    git(root, "init -q");
    let top = &Folder::open(root).unwrap();
    let (all, mut telling) = (files(top, &Filter::default()), 0);
    fs::write(
        scratch.path().join("paths"),
        Vec::from_iter(all.iter().map(String::as_str)).join("\0"),
    )
    .unwrap();
    for _ in 0..600 {
        let mut line =
            || String::from_iter((0..random.usize(1..5)).map(|_| random.choice(PIECES).unwrap()));
        let lines = [line(), line(), format!("!{}", line()), line()];
        let mut filter = Filter::default();
        lines.iter().for_each(|line| filter.add(line));
        fs::write(root.join(".git/info/exclude"), lines.join("\n")).unwrap();
        let ignored = String::from_utf8(git(root, "check-ignore -z --stdin <../paths")).unwrap();
        let ignored = BTreeSet::from_iter(ignored.split_terminator('\0').map(String::from));
        assert_eq!(&all - &files(top, &filter), ignored, "{lines:?}");
        telling += u32::from(!ignored.is_empty() && ignored != all);
    }
    assert!(
        telling > 150,
        "only {telling} sets of patterns told any files apart"
    );
}
