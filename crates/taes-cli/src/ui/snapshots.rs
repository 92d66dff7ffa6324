//! A vault's snapshots, as a table or as JSON.

use serde_json::{Value, json};
use taes_terminal::{HumanBytes, escape};
use taes_vault::{Snapshot, Totals};

use super::listing::{date, put_text};

/// A line for each snapshot, which ends in its remark, under a heading.
pub fn snapshot_table<'a>(snapshots: impl IntoIterator<Item = (&'a Snapshot, &'a str)>) -> String {
    let row = |[id, time, files, size, added, source]: [&str; 6]| {
        format!("{id:16}  {time:20}  {files:>9}  {size:>11}  {added:>11}  {source}")
    };
    let mut table = row(["id", "time", "files", "size", "added", "source"]) + "\n";
    for (each, remark) in snapshots {
        let source = each
            .source
            .as_ref()
            .map_or("not recorded".into(), |source| source.to_string());
        let [size, added] =
            [each.totals.bytes, each.added].map(|bytes| HumanBytes(bytes).to_string());
        let line = row([
            &each.id().to_string(),
            &date(each.time),
            &each.totals.files.to_string(),
            &size,
            &added,
            &source,
        ]);
        table.extend([&escape(line), remark, "\n"]);
    }
    table
}

pub fn snapshot_report(snapshot: &Snapshot) -> Value {
    let mut report = totals_report(snapshot.totals);
    report["id"] = snapshot.id().to_string().into();
    report["time"] = date(snapshot.time).into();
    report["added"] = snapshot.added.into();
    (report["host"], report["source"]) = (Value::Null, Value::Null);
    if let Some(source) = &snapshot.source {
        put_text(&mut report, "host", &source.host);
        put_text(&mut report, "source", &source.path);
    }
    report
}

/// In a report, the links are among the files.
pub fn totals_report(totals: Totals) -> Value {
    let files = totals.files.saturating_add(totals.links);
    json!({ "files": files, "links": totals.links, "size": totals.bytes })
}
