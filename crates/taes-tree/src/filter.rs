//! Patterns that mean what they do in `.gitignore`.

use std::collections::HashMap;
use std::path::Path;

use gix_glob::pattern::{Case, Mode};
use gix_glob::{Pattern, wildmatch};
use taes_file::folder::{EntryKind, Folder};

use crate::cursor::kind_of;

/// Some file systems have this folder at their top from the start.
pub const SYSTEM_FOLDER: &str = "lost+found";

/// What is left out of a tree. As in Git, the last pattern that matches decides.
#[derive(Default)]
pub struct Filter {
    patterns: Vec<Pattern>,
    /// The numbers of the patterns without wildcards, by their text. A long list of paths thus takes no more time
    /// than a short one.
    literal: HashMap<Vec<u8>, Vec<usize>>,
    /// Those of the others, by three bytes that any path which they match must hold. Few are then tried on each path.
    by_clue: HashMap<[u8; 3], Vec<usize>>,
    /// Those that give no such clue.
    wild: Vec<usize>,
}

impl Filter {
    /// Adds a line of a `.gitignore`, which may be blank or a comment.
    pub fn add(&mut self, line: &str) {
        let Some(pattern) = Pattern::from_bytes(without_trailing_spaces(line).as_bytes())
            .filter(|_| !line.starts_with('#'))
        else {
            return;
        };
        let rarest =
            clues(&pattern.text).min_by_key(|clue| self.by_clue.get(clue).map_or(0, Vec::len));
        match pattern.first_wildcard_pos {
            Some(_) => rarest.map_or(&mut self.wild, |clue| self.by_clue.entry(clue).or_default()),
            None => self.literal.entry(pattern.text.to_vec()).or_default(),
        }
        .push(self.patterns.len());
        self.patterns.push(pattern);
    }

    /// Whether it has no patterns.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether the patterns leave out the entry at this path below the top. Its folder has been asked before.
    pub fn excludes(&self, relative: &Path, is_folder: bool) -> bool {
        if self.is_empty() {
            return false;
        }
        let path = Vec::from_iter(relative.iter().map(|name| name.as_encoded_bytes())).join(&b'/');
        let start = path
            .iter()
            .rposition(|&byte| byte == b'/')
            .map(|slash| slash + 1);
        let matches = |number: &&usize| {
            let slashes = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            self.patterns[**number].matches_repo_relative_path(
                path[..].into(),
                start,
                Some(is_folder),
                Case::Sensitive,
                slashes,
            )
        };
        let candidates = [
            self.literal.get(&path[start.unwrap_or(0)..]),
            self.literal.get(&path),
            Some(&self.wild),
        ];
        let clued = path
            .array_windows()
            .filter_map(|clue| self.by_clue.get(clue));
        let last = candidates
            .into_iter()
            .flatten()
            .chain(clued)
            .filter_map(|numbers| numbers.iter().rev().find(matches))
            .max();
        last.is_some_and(|&number| !self.patterns[number].mode.contains(Mode::NEGATIVE))
    }

    /// Whether they leave out this folder or one above it.
    pub fn excludes_all_of(&self, relative: &Path) -> bool {
        relative
            .ancestors()
            .any(|folder| folder != Path::new("") && self.excludes(folder, true))
    }

    /// Whether the `folder` at this path holds nothing but what is excluded, as when its disk is new or not mounted.
    pub fn leaves_nothing(&self, folder: &Folder, relative: &Path) -> bool {
        folder.names().is_ok_and(|mut names| {
            names.all(|entry| {
                entry.is_ok_and(|(name, kind)| {
                    let kind = kind_of(folder, &name, kind);
                    name == SYSTEM_FOLDER
                        || self.excludes(&relative.join(name), kind == Some(EntryKind::Folder))
                })
            })
        })
    }
}

/// Runs of three bytes that a pattern matches only as they stand. A set or an escape lies between the first `[` or `\`
/// and the last `]` or `\`, so that part is passed over.
fn clues(pattern: &[u8]) -> impl Iterator<Item = [u8; 3]> {
    let is_opaque = |byte: &u8| b"[]\\".contains(byte);
    let ends = [
        pattern.split(is_opaque).next(),
        pattern.rsplit(is_opaque).next(),
    ];
    let runs = ends
        .into_iter()
        .flatten()
        .flat_map(|end| end.split(|byte| b"*?/".contains(byte)));
    runs.flat_map(|run| run.array_windows().copied())
}

/// Git drops the spaces at the end of a line, but for one that a backslash protects.
fn without_trailing_spaces(line: &str) -> &str {
    let trimmed = line.trim_end_matches(' ');
    let backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
    &line[..line.len().min(trimmed.len() + backslashes % 2)]
}
