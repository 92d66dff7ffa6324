//! The published experiment's summaries: round trips, and one contender against another.

use super::case::{Case, Task};
use super::plan::unique;
use super::results::{Results, Row};
use super::who::{Who, is_hardware};
use crate::output::{size, table};
use taes::Direction;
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
    for (row, backend) in results
        .ours()
        .filter(|(row, _)| row.case.task == Task::Taes)
    {
        let (case, name) = (row.case, backend.name());
        let mut compare = |line: String, other: Option<&Row>| {
            entries.extend(other.map(|other| Entry {
                line,
                case,
                figure: row.against(other),
            }));
        };
        let plain = results.find(
            Case {
                task: Task::Ecb,
                ..case
            },
            row.who,
        );
        compare(format!("Tweak against none, {name}"), plain);
        if let Some(xts) = results.openssl(case, backend) {
            compare(
                format!("T-AES against XTS, {name} : {}", xts.who.label()),
                Some(xts),
            );
        }
        for (other, software) in results.ours().filter(|(other, _)| other.case == case) {
            if is_hardware(backend) && !is_hardware(software) {
                compare(
                    format!("Hardware against software, {name} : {}", software.name()),
                    Some(other),
                );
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
            let here = |entry: &&Entry| {
                entry.line == *line
                    && entry.case
                        == Case {
                            bits,
                            direction,
                            bytes,
                            ..entry.case
                        }
            };
            Some(entries.iter().find(here)?.figure)
        };
        let cell = |bits| {
            Some(join(
                figure(bits, Direction::Encrypt)?,
                figure(bits, Direction::Decrypt)?,
            ))
        };
        let figures = KEY_BITS.map(|bits| cell(bits).unwrap_or("-".into()));
        [line.clone(), size(bytes)]
            .into_iter()
            .chain(figures)
            .collect()
    };
    let rows: Vec<_> = lines.iter().map(cells).collect();
    (!rows.is_empty()).then(|| table(&["", "size", "128 bits", "192 bits", "256 bits"], 2, &rows))
}
