//! Speeds as bars, or as curves over the buffer's size.

use super::case::{Case, Task};
use super::plan::unique;
use super::report::cpu;
use super::results::{Results, Row};
use super::who::Who;
use crate::output::{direction, size};
use crate::plot::{Bars, Curves, PlotFile, Series};
use taes::Direction;
use taes_terminal::Error;

pub fn save(file: &PlotFile, results: &Results) -> Result<(), Error> {
    let sizes = results.sizes();
    // With no buffer among the rows, the set-ups are drawn, in nanoseconds.
    let ours = results.ours().map(|(row, _)| row.case);
    let cases = unique(ours.filter(|case| case.task.is_setup() == sizes.is_empty()));
    let directions = unique(cases.iter().map(|case| case.direction));
    let panels = directions.into_iter();
    match sizes[..] {
        [] => file.save(
            &format!("Key schedules on {}", cpu()),
            &[bars(results, &cases, Direction::Encrypt)],
        ),
        [bytes] => {
            let panels: Vec<_> = panels.map(|way| bars(results, &cases, way)).collect();
            file.save(
                &format!("{} on one core of {}", size(bytes), cpu()),
                &panels,
            )
        }
        _ => {
            let panels: Vec<_> = panels.map(|way| curves(results, &cases, way)).collect();
            file.save(
                &format!("Speed by buffer size, on one core of {}", cpu()),
                &panels,
            )
        }
    }
}

/// The row of `who` that is compared with one of our cases.
fn beside(results: &Results, case: Case, who: Who) -> Option<&Row> {
    match who {
        Who::OpenSsl(_) => results.find(case.counterpart()?, who),
        _ => results.find(case, who),
    }
}

/// The value that is plotted: nanoseconds for a set-up, and otherwise GB/s.
fn height(row: &Row) -> f64 {
    if row.case.task.is_setup() {
        row.times.min
    } else {
        row.gb_per_s()
    }
}

fn highest(results: &Results, setup: bool) -> f64 {
    let rows = results
        .rows
        .iter()
        .filter(|row| row.case.task.is_setup() == setup);
    rows.map(height).fold(0.0, f64::max)
}

fn bars(results: &Results, cases: &[Case], way: Direction) -> Bars {
    let setup = cases[0].task.is_setup();
    let contenders = unique(results.rows.iter().map(|row| row.who));
    let group = |case: &Case| {
        let bar = |&who| beside(results, *case, who).map(height);
        (
            format!("{} {}", case.task.name(), case.bits),
            contenders.iter().map(bar).collect(),
        )
    };
    let has_taes = cases.iter().any(|case| case.task == Task::Taes);
    let name = |who: &Who| match who {
        Who::OpenSsl(_) if has_taes => format!("{} (XTS for taes)", who.label()),
        _ => who.label(),
    };
    Bars {
        axis: if setup {
            "ns".into()
        } else {
            format!("GB/s to {}", direction(way))
        },
        longest: highest(results, setup),
        series: contenders.iter().map(name).collect(),
        groups: cases
            .iter()
            .filter(|case| case.direction == way)
            .map(group)
            .collect(),
    }
}

fn curves(results: &Results, cases: &[Case], way: Direction) -> Curves {
    let rows = || {
        results
            .rows
            .iter()
            .filter(|row| row.case.direction == way && !row.case.task.is_setup())
    };
    let name = |row: &Row| {
        format!(
            "{} {}, {}",
            row.case.task.name(),
            row.case.bits,
            row.who.label()
        )
    };
    let series = |label: String| {
        let point = |row: &Row| ((row.case.bytes as f64).log2(), row.gb_per_s());
        let mut points: Vec<_> = rows().filter(|row| name(row) == label).map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Series { label, points }
    };
    Curves {
        x_axis: "buffer size".into(),
        x_label: |power| size(power.exp2().round() as usize),
        y_axis: format!("GB/s to {}", direction(way)),
        highest: highest(results, cases[0].task.is_setup()),
        columns: None,
        series: unique(rows().map(name)).into_iter().map(series).collect(),
    }
}
