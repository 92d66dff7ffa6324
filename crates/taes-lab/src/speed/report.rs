//! The rows as tables, JSON and CSV.

use super::case::Task;
use super::plan::{Plan, unique};
use super::ratios;
use super::results::{Results, Row};
use super::who::Who;
use crate::output::{direction, size, table};
use serde_json::{Value, json};

/// What the figures were measured on.
pub fn setting(plan: &Plan) -> String {
    let mut backends = Vec::new();
    let mut openssl = "not compared".to_string();
    for who in unique(plan.rows.iter().map(|&(_, who)| who)) {
        match who {
            Who::Taes(backend) => backends.push(backend.name()),
            Who::OpenSsl(library) => openssl = library.version(),
            Who::Limit(_) => {}
        }
    }
    format!(
        "CPU:     {}\nBackend: {}\nOpenSSL: {openssl}",
        cpu(),
        backends.join(", ")
    )
}

pub fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
    };
    // A virtual machine often gives only a brand, and then the numbers tell the generation.
    match ["model name", "cpu family", "model"].map(field) {
        [Some(name), Some(family), Some(model)] => {
            format!("{name} (family {family}, model {model})")
        }
        _ => std::env::consts::ARCH.into(),
    }
}

const FIELDS: [&str; 11] = [
    "implementation",
    "mode",
    "backend",
    "bits",
    "direction",
    "bytes",
    "min_ns",
    "mean_ns",
    "max_ns",
    "gb_per_s",
    "measurements",
];

fn values(row: &Row) -> [Value; 11] {
    let (implementation, backend) = row.who.names();
    let figure = |value: f64| json!((value * 1e4).round() / 1e4);
    [
        json!(implementation),
        json!(row.case.task.name()),
        json!(backend),
        json!(row.case.bits),
        json!(direction(row.case.direction)),
        json!(row.case.bytes),
        figure(row.times.min),
        figure(row.times.mean),
        figure(row.times.max),
        figure(row.gb_per_s()),
        json!(row.times.count),
    ]
}

pub fn json(results: &Results) -> String {
    let object = |row| FIELDS.into_iter().zip(values(row)).collect::<Value>();
    format!("{:#}\n", results.rows.iter().map(object).collect::<Value>())
}

pub fn csv(results: &Results) -> String {
    let cell = |value: Value| value.as_str().map_or(value.to_string(), String::from);
    let lines = results
        .rows
        .iter()
        .map(|row| values(row).map(cell).join(","));
    [FIELDS.join(",")]
        .into_iter()
        .chain(lines)
        .map(|line| line + "\n")
        .collect()
}

pub fn tables(results: &Results) -> String {
    let sections = [
        (
            "One call (GB/s and ratios are from the minimum)",
            buffers(results),
        ),
        (
            "Making a key schedule (ours serves both directions, OpenSSL's one)",
            setups(results),
        ),
        (
            "Best encryption plus best decryption, ns",
            ratios::round_trips(results),
        ),
        (
            "Ratios of speed, encrypting and decrypting",
            ratios::comparisons(results),
        ),
    ];
    let section = |(title, table): (&str, Option<String>)| Some(format!("\n{title}\n{}", table?));
    sections.into_iter().filter_map(section).collect()
}

fn buffers(results: &Results) -> Option<String> {
    let first = results
        .ours()
        .map(|(row, _)| row.case.task)
        .find(|task| !task.is_setup())?;
    // The limit differs little between modes, so its rows are shown for the first mode only.
    let shown = |row: &&Row| match row.who {
        Who::Limit(_) => row.case.task == first,
        _ => !row.case.task.is_setup(),
    };
    let line = |row: &Row| {
        let (limit, openssl) = match row.who {
            Who::Taes(backend) => (
                results.find(row.case, Who::Limit(backend)),
                results.openssl(row.case, backend),
            ),
            _ => (None, None),
        };
        let ratio = |other: Option<&Row>| {
            other.map_or(String::new(), |other| format!("{:.3}", row.against(other)))
        };
        let mut cells = vec![
            row.case.task.name(),
            row.case.bits.to_string(),
            size(row.case.bytes),
        ];
        cells.extend([direction(row.case.direction).into(), row.who.label()]);
        cells.extend(times(row));
        cells.extend([
            format!("{:.3}", row.gb_per_s()),
            ratio(limit),
            ratio(openssl),
        ]);
        cells
    };
    let header = [
        "mode",
        "bits",
        "size",
        "direction",
        "code",
        "min ns",
        "mean ns",
        "max ns",
        "GB/s",
        "/limit",
        "/OpenSSL",
    ];
    Some(table(
        &header,
        5,
        &results
            .rows
            .iter()
            .filter(shown)
            .map(line)
            .collect::<Vec<_>>(),
    ))
}

fn setups(results: &Results) -> Option<String> {
    let line = |row: &Row| {
        let from = if row.case.task == Task::KeySetup {
            "a key"
        } else {
            "a tweak"
        };
        let mut cells = vec![from.into(), row.case.bits.to_string(), row.who.label()];
        cells.extend(times(row));
        cells
    };
    let lines: Vec<_> = results
        .rows
        .iter()
        .filter(|row| row.case.task.is_setup())
        .map(line)
        .collect();
    let header = ["from", "bits", "code", "min ns", "mean ns", "max ns"];
    (!lines.is_empty()).then(|| table(&header, 3, &lines))
}

fn times(row: &Row) -> [String; 3] {
    [row.times.min, row.times.mean, row.times.max].map(|time| format!("{time:.1}"))
}
