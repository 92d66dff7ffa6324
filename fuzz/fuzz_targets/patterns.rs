//! A filter gives the verdict of its last pattern that matches, whatever it does to find that one quickly.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use taes_tree::Filter;

fn excludes(lines: &[&str], path: &Path, is_folder: bool) -> bool {
    let mut filter = Filter::default();
    lines.iter().for_each(|line| filter.add(line));
    filter.excludes(path, is_folder)
}

fuzz_target!(|text: &str| {
    let Some((path, patterns)) = text.split_once('\n').filter(|_| text.len() < 200) else {
        return;
    };
    let names = Vec::from_iter(
        path.split('/')
            .filter(|name| !matches!(*name, "" | "." | "..")),
    );
    let (path, lines) = (names.join("/"), Vec::from_iter(patterns.split('\n')));
    for is_folder in [false, true].into_iter().filter(|_| !names.is_empty()) {
        let of = |lines: &[&str]| excludes(lines, path.as_ref(), is_folder);
        // A line that matches gives the same verdict whatever came before it.
        let verdict = |line: &&str| (of(&[line]) == of(&["*", line])).then(|| of(&[line]));
        assert_eq!(
            of(&lines),
            lines.iter().rev().find_map(verdict).unwrap_or(false)
        );
    }
});
