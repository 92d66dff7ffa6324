//! The rows as tables, JSON and CSV.

use super::case::Task;
use super::plan::{Plan, unique};
use super::ratios;
use super::results::{Results, Row};
use super::who::Who;
use crate::output::{self, size, table};
use serde_json::{Value, json};
use taes_study::notation::direction;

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
    let (cpu, backends) = (cpu(), backends.join(", "));
    format!("CPU:     {cpu}\nBackend: {backends}\nOpenSSL: {openssl}")
}

pub fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|(key, _)| key.trim() == name)?.1.trim())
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
    let line = |row| values(row).map(cell).join(",");
    output::csv(&FIELDS.join(","), results.rows.iter().map(line))
}

pub fn tables(results: &Results) -> String {
    let mut text = String::new();
    if let Some(table) = buffers(results) {
        text += &format!("\nOne call (GB/s and ratios are from the minimum)\n{table}");
    }
    if let Some(table) = setups(results) {
        text += "\nMaking a key schedule (ours serves both directions, OpenSSL's one)\n";
        text += &table;
    }
    if let Some(table) = ratios::round_trips(results) {
        text += &format!("\nBest encryption plus best decryption, ns\n{table}");
    }
    if let Some(table) = ratios::comparisons(results) {
        text += &format!("\nRatios of speed, encrypting and decrypting\n{table}");
    }
    text
}

fn buffers(results: &Results) -> Option<String> {
    // The limit differs little between modes, so its rows are shown for the first mode only.
    let first = results.buffers().next()?.case.task;
    let shown = |row: &&Row| !matches!(row.who, Who::Limit(_)) || row.case.task == first;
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
        let case = row.case;
        let mut cells = vec![case.task.name(), case.bits.to_string(), size(case.bytes)];
        cells.extend([direction(case.direction).into(), row.who.label()]);
        cells.extend(times(row));
        cells.push(format!("{:.3}", row.gb_per_s()));
        cells.extend([limit, openssl].map(ratio));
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
    let lines = Vec::from_iter(results.buffers().filter(shown).map(line));
    Some(table(&header, 5, &lines))
}

fn setups(results: &Results) -> Option<String> {
    let line = |row: &Row| {
        let from = match row.case.task {
            Task::KeySetup => "a key",
            _ => "a tweak",
        };
        let mut cells = vec![from.into(), row.case.bits.to_string(), row.who.label()];
        cells.extend(times(row));
        cells
    };
    let lines = Vec::from_iter(results.setups().map(line));
    let header = ["from", "bits", "code", "min ns", "mean ns", "max ns"];
    (!lines.is_empty()).then(|| table(&header, 3, &lines))
}

fn times(row: &Row) -> [String; 3] {
    [row.times.min, row.times.mean, row.times.max].map(|time| format!("{time:.1}"))
}
