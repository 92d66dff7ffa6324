//! A vault's entries, as `ls` would show them or as JSON.

use std::path::Path;

use serde_json::{Value, json};
use taes_terminal::{Result, escape, escape_json, print};

use crate::vault::index::{Body, Entry, Index, Outline, Time};
use taes_tree::name_from;

/// How much of a listing is printed at a time.
const PAGE: usize = 64 << 10;

pub fn print_listing(index: &Index, json: bool) -> Result {
    let outline = Outline::of(&index.entries);
    let ((files, size), written) = (index.files_and_bytes(), date(index.written));
    let mut page = match json {
        true => format!(r#"{{"written":"{written}","files":{files},"size":{size},"entries":["#),
        false => String::new(),
    };
    for (number, entry) in (0..).zip(&index.entries).skip(1) {
        let path = outline.path(&index.entries, Path::new(""), number);
        match json {
            true => page.extend([
                if number > 1 { "," } else { "" },
                &escape_json(report(&path, entry)),
            ]),
            false => page.extend([&escape(line(&path, entry)), "\n"]),
        }
        if page.len() > PAGE {
            print(std::mem::take(&mut page))?;
        }
    }
    match json {
        true => print(page + "]}\n"),
        false => print(page + &format!("{files} files, {size} bytes; index written {written}\n")),
    }
}

/// In UTC, or as seconds outside the years 1970 to 9999.
fn date(time: Time) -> String {
    match (time.seconds, time.to_system()) {
        (0..253_402_300_800, Some(time)) => humantime::format_rfc3339_seconds(time).to_string(),
        (seconds, _) => format!("@{seconds}"),
    }
}

fn line(path: &Path, entry: &Entry) -> String {
    let (kind, after) = match &entry.body {
        Body::File(_) => ('-', String::new()),
        Body::Folder => ('d', "/".into()),
        Body::Link(target) => ('l', format!(" -> {}", name_from(target).display())),
    };
    let (mode, size, modified) = (
        permissions(entry.attributes.mode),
        entry.size(),
        date(entry.attributes.modified),
    );
    format!(
        "{kind}{mode} {size:>13} {modified:>20} {}{after}",
        path.display()
    )
}

/// As `ls` writes them.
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

fn report(path: &Path, entry: &Entry) -> Value {
    let attributes = entry.attributes;
    let mut report = json!({
        "kind": entry.body.kind(), "size": entry.size(), "mode": attributes.mode, "user": attributes.user, "group": attributes.group,
        "modified": attributes.modified.seconds, "modified_nanoseconds": attributes.modified.nanoseconds,
    });
    // JSON has only Unicode, so any other name is given in hex as well.
    let mut put = |field: &str, bytes: &[u8]| {
        report[field] = String::from_utf8_lossy(bytes).into();
        if str::from_utf8(bytes).is_err() {
            report[format!("{field}_hex")] = base16ct::lower::encode_string(bytes).into();
        }
    };
    put("path", path.as_os_str().as_encoded_bytes());
    if let Body::Link(target) = &entry.body {
        put("target", target);
    }
    report
}
