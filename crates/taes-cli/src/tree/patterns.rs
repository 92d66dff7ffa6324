//! What `--exclude` and `--exclude-from` leave out.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use taes_file::text;
use taes_terminal::{Error, Result};
use taes_tree::Filter;

use crate::failure::Failure;

/// The most that a file of patterns may hold. The name could be `/dev/zero`.
const MAX_FILE: usize = 1 << 20;

/// Patterns as in `.gitignore`.
pub struct Patterns {
    /// Files with one on each line.
    pub files: Vec<PathBuf>,
    pub given: Vec<String>,
}

impl Patterns {
    /// For the tree at `root`. As in Git the last match decides, and the options come after the files.
    pub fn filter(&self, root: &Path) -> Result<Filter> {
        self.filter_for(root, |path| root.join(path).exists())
    }

    /// The same for a tree that is not on the disk as it stands, and `has` these paths below its top.
    pub fn filter_for(&self, root: &Path, has: impl Fn(&Path) -> bool) -> Result<Filter> {
        // A folder may hold another of its own name.
        let ways_in = Vec::from_iter(ways_to(root).filter(|way| !has(way)));
        let mut filter = Filter::default();
        let mut add = |origin: &dyn std::fmt::Display, pattern: &str| {
            if is_given_from_outside(pattern, &ways_in) {
                return Err(Error::usage(format_args!(
                    "{origin}: {pattern} would match nothing, since patterns are taken from within {}. Write the path below \
                     that folder, with a / in front, as in /private",
                    root.display()
                )));
            }
            filter.add(pattern);
            Ok(())
        };
        for path in &self.files {
            for (number, line) in (1..).zip(read(path)?.replace("\r\n", "\n").split(['\r', '\n'])) {
                add(&format_args!("{}, line {number}", path.display()), line)?;
            }
        }
        for pattern in &self.given {
            // Only a file has comments.
            let escape = if pattern.starts_with('#') { "\\" } else { "" };
            add(&"--exclude", &[escape, pattern].concat())?;
        }
        Ok(filter)
    }
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::Read(error).about(path.display()))?;
    let refuse = |why: &str| Error::about(path.display(), why);
    if bytes.len() > MAX_FILE {
        return Err(refuse(
            "it is past the limit of 1 MiB for a file of patterns; check the name",
        ));
    }
    let decoded = text::decode(&bytes).map_err(|why| refuse(&why.to_string()))?;
    let text =
        str::from_utf8(&decoded).map_err(|_| refuse("it is not Unicode text; save it as UTF-8"));
    text.map(str::to_owned)
}

/// The paths that lead to `root` from each folder above it, by its given name and by its real one.
fn ways_to(root: &Path) -> impl Iterator<Item = PathBuf> {
    [std::path::absolute(root), root.canonicalize()]
        .into_iter()
        .flatten()
        .flat_map(|full| {
            let ways = full
                .ancestors()
                .skip(1)
                .filter_map(|above| full.strip_prefix(above).ok());
            Vec::from_iter(ways.map(Path::to_owned))
        })
}

/// Whether a pattern looks like a path as the shell would complete it, which would silently exclude nothing.
fn is_given_from_outside(pattern: &str, ways_in: &[PathBuf]) -> bool {
    let path = Path::new(pattern.trim_start_matches('/'));
    ["./", "../", "~/"]
        .iter()
        .any(|start| pattern.starts_with(start))
        || ways_in
            .iter()
            .any(|way| path.starts_with(way) && path != way)
}
