//! The published experiment's summaries: round trips, and one contender against another.

use super::case::{Case, Task};
use super::plan::unique;
use super::results::{Results, Row};
use super::who::{Who, is_hardware};
use crate::output::{size, table};
use taes::Direction::{Decrypt, Encrypt};
use taes_terminal::values::KEY_BITS;

/// One figure, with the label of its table row and the case that it was measured on.
struct Entry {
    line: String,
    case: Case,
    figure: f64,
}

pub fn round_trips(results: &Results) -> Option<String> {
    let published = |row: &&Row| {
        [Task::Taes, Task::Ecb, Task::Xts].contains(&row.case.task)
            && !matches!(row.who, Who::Limit(_))
    };
    let entry = |row: &Row| Entry {
        line: format!("{}, {}", row.case.task.name(), row.who.label()),
        case: row.case,
        figure: row.times.min,
    };
    let entries: Vec<_> = results.rows.iter().filter(published).map(entry).collect();
    by_key_size(&entries, |encrypt, decrypt| {
        format!("{:.1}", encrypt + decrypt)
    })
}

pub fn comparisons(results: &Results) -> Option<String> {
    let mut entries = Vec::new();
    let is_taes = |(row, _): &(&Row, _)| row.case.task == Task::Taes;
    for (row, backend) in results.ours().filter(is_taes) {
        let (case, name) = (row.case, backend.name());
        let mut compare = |line: String, other: &Row| {
            let figure = row.against(other);
            entries.push(Entry { line, case, figure });
        };
        let task = Task::Ecb;
        if let Some(plain) = results.find(Case { task, ..case }, row.who) {
            compare(format!("Tweak against none, {name}"), plain);
        }
        if let Some(xts) = results.openssl(case, backend) {
            let rival = xts.who.label();
            compare(format!("T-AES against XTS, {name} : {rival}"), xts);
        }
        for (other, software) in results.ours().filter(|(other, _)| other.case == case) {
            if is_hardware(backend) && !is_hardware(software) {
                let line = format!("Hardware against software, {name} : {}", software.name());
                compare(line, other);
            }
        }
    }
    entries.sort_by(|a, b| b.line.cmp(&a.line));
    by_key_size(&entries, |encrypt, decrypt| {
        format!("{encrypt:.2} {decrypt:6.2}")
    })
}

/// A table with a column for each key size, whose cells join the figures of the two directions.
fn by_key_size(entries: &[Entry], join: fn(f64, f64) -> String) -> Option<String> {
    let lines = unique(entries.iter().map(|entry| (&entry.line, entry.case.bytes)));
    let cells = |&(line, bytes): &(&String, usize)| {
        let figure = |bits, direction| {
            let is_here =
                |case: Case| (case.bits, case.direction, case.bytes) == (bits, direction, bytes);
            let mut in_line = entries.iter().filter(|entry| entry.line == *line);
            Some(in_line.find(|entry| is_here(entry.case))?.figure)
        };
        let cell = |bits| Some(join(figure(bits, Encrypt)?, figure(bits, Decrypt)?));
        let mut cells = vec![line.clone(), size(bytes)];
        cells.extend(KEY_BITS.map(|bits| cell(bits).unwrap_or("-".into())));
        cells
    };
    let rows: Vec<_> = lines.iter().map(cells).collect();
    (!rows.is_empty()).then(|| table(&["", "size", "128 bits", "192 bits", "256 bits"], 2, &rows))
}
