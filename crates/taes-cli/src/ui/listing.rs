//! A snapshot's entries, as `ls` would show them or as JSON.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};
use taes_terminal::{Result, escape, escape_json, print};
use taes_tree::name_from;
use taes_vault::{Body, Id, Mark, Node, Snapshot, Time, Totals};

use super::tally::files_and_links;

/// How much of a listing is printed at a time.
const PAGE: usize = 64 << 10;

pub fn print_listing(
    snapshot: &Snapshot,
    entries: impl Iterator<Item = (PathBuf, Node)>,
    json: bool,
) -> Result {
    let id = snapshot.id();
    let written = date(snapshot.time);
    let Totals {
        files,
        links,
        bytes: size,
    } = snapshot.totals;
    let mut page = match json {
        true => format!(
            r#"{{"snapshot":"{id}","written":"{written}","files":{},"links":{links},"size":{size},"entries":["#,
            files + links
        ),
        false => String::new(),
    };
    for (number, (path, node)) in entries.enumerate() {
        match json {
            true => page.extend([
                if number > 0 { "," } else { "" },
                &escape_json(report(&path, &node)),
            ]),
            false => page.extend([&escape(line(&path, &node)), "\n"]),
        }
        if page.len() > PAGE {
            print(std::mem::take(&mut page))?;
        }
    }
    page += &match json {
        true => "]}\n".into(),
        false => format!(
            "{}, {size} bytes; {}\n",
            files_and_links(files, links),
            snapshot_of(id, snapshot.time)
        ),
    };
    print(page)
}

/// A snapshot, as a summary names it.
pub fn snapshot_of(id: Id, time: Time) -> String {
    format!("snapshot {id} of {}", date(time))
}

/// In UTC, or as seconds outside the years 1970 to 9999.
pub fn date(time: Time) -> String {
    match Timestamp::from_second(time.seconds) {
        Ok(whole) if time.seconds >= 0 => whole.to_string(),
        _ => format!("@{}", time.seconds),
    }
}

fn mark_of(node: &Node) -> Option<&'static str> {
    node.mark().map(|mark| match mark {
        Mark::Torn => "changed while read",
        Mark::Unread => "kept from before",
        Mark::NeverRead => "never read",
    })
}

fn line(path: &Path, node: &Node) -> String {
    let (kind, after) = match &node.body {
        Body::File(_) => ('-', String::new()),
        Body::Folder(_) => ('d', "/".into()),
        Body::Link(target) => ('l', format!(" -> {}", name_from(target).display())),
    };
    let mark = mark_of(node).map_or(String::new(), |mark| format!(" ({mark})"));
    let mode = permissions(node.attributes.access.mode);
    let size = node.size();
    let modified = date(node.attributes.modified);
    format!(
        "{kind}{mode} {size:>13} {modified:>20} {}{after}{mark}",
        path.display()
    )
}

/// Permissions as `ls` writes them.
fn permissions(mode: u32) -> String {
    let triple = |(shift, special, marks): (u32, u32, &[u8; 4])| {
        let letter = |bit: u32, letter| {
            if mode >> shift & bit != 0 {
                letter
            } else {
                '-'
            }
        };
        let last = usize::from(mode & special != 0) * 2 + usize::from(mode >> shift & 1 != 0);
        [letter(4, 'r'), letter(2, 'w'), marks[last].into()]
    };
    [
        (6, 0o4000, b"-xSs"),
        (3, 0o2000, b"-xSs"),
        (0, 0o1000, b"-xTt"),
    ]
    .into_iter()
    .flat_map(triple)
    .collect()
}

fn report(path: &Path, node: &Node) -> Value {
    let access = node.attributes.access;
    let modified = node.attributes.modified;
    let mut report = json!({
        "kind": node.kind().name(), "size": node.size(), "mode": access.mode, "user": access.user, "group": access.group,
        "modified": modified.seconds, "modified_nanoseconds": modified.nanoseconds,
    });
    put_text(&mut report, "path", path.as_os_str().as_encoded_bytes());
    if let Body::Link(target) = &node.body {
        put_text(&mut report, "target", target);
    } else if let Some(mark) = mark_of(node) {
        report["mark"] = mark.into();
    }
    report
}

/// JSON has only Unicode, so any other text is given in hex as well.
pub fn put_text(report: &mut Value, field: &str, bytes: &[u8]) {
    report[field] = String::from_utf8_lossy(bytes).into();
    if str::from_utf8(bytes).is_err() {
        report[format!("{field}_hex")] = base16ct::lower::encode_string(bytes).into();
    }
}
