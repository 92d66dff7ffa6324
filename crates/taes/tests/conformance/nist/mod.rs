//! NIST's CAVP files and the RFCs' cases, from the folder that `TAES_VECTORS` names.
//!
//! Every test asserts how many cases it ran, so that a fault in the parser cannot hide any.

mod authenticated;
mod drbg;
mod modes;
mod xts;

use std::fs;
use std::path::Path;

use crate::support::{hex, vectors};

/// One paragraph of a vector file.
pub struct Case {
    /// The file and line, for messages.
    pub place: String,
    /// The last heading that is a bare name, such as `ENCRYPT`.
    pub section: String,
    fields: Vec<(String, String)>,
}

impl Case {
    /// Every value of a field, in order. A bare word such as `FAIL` has an empty one.
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.fields.iter().filter(move |(key, _)| key == name);
        named.map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    pub fn text(&self, name: &str) -> &str {
        let value = self.values(name).next();
        value.unwrap_or_else(|| panic!("{} has no {name}", self.place))
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        hex(self.text(name))
    }

    pub fn number(&self, name: &str) -> usize {
        self.text(name).parse().unwrap()
    }
}

/// The cases of each file in `folder`, or `None` after saying that the test is skipped.
pub fn files(folder: &str) -> Option<impl Iterator<Item = Vec<Case>>> {
    let folder = vectors(folder)?.join(folder);
    let entries = fs::read_dir(&folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
    Some(entries.map(|entry| parse(&entry.unwrap().path())))
}

/// The cases of all the files in `folder`.
pub fn cases(folder: &str) -> Option<impl Iterator<Item = Case>> {
    files(folder).map(Iterator::flatten)
}

fn parse(path: &Path) -> Vec<Case> {
    let text = fs::read_to_string(path).unwrap();
    let (mut cases, mut fields, mut section) = (Vec::new(), Vec::new(), "");
    for (number, line) in text.lines().map(str::trim).chain([""]).enumerate() {
        if let Some(heading) = line.strip_prefix('[') {
            if !heading.contains('=') {
                section = heading.trim_end_matches(']');
            }
        } else if line.is_empty() && !fields.is_empty() {
            cases.push(Case {
                place: format!("{}:{number}", path.display()),
                section: section.into(),
                fields: std::mem::take(&mut fields),
            });
        } else if !(line.is_empty() || line.starts_with('#') || line.starts_with("Title")) {
            let (name, value) = line.split_once('=').unwrap_or((line, ""));
            fields.push((name.trim().into(), value.trim().into()));
        }
    }
    cases
}
