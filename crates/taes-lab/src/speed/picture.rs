//! Speeds as bars, or as curves over the buffer's size.

use super::case::{Case, Task};
use super::plan::unique;
use super::report::cpu;
use super::results::{Results, Row};
use super::who::Who;
use crate::output::size;
use crate::plot::{Bars, Curves, PlotOptions, Series};
use taes::Direction;
use taes_study::notation::direction;
use taes_terminal::Error;

pub fn save(plot: &PlotOptions, results: &Results) -> Result<(), Error> {
    let ways = unique(results.buffers().map(|row| row.case.direction));
    let cpu = cpu();
    match unique(results.buffers().map(|row| row.case.bytes))[..] {
        // With no buffer among the rows, the set-ups are drawn, in nanoseconds.
        [] => {
            let panel = bars(results, true, Direction::Encrypt);
            plot.save(&format!("Key schedules on {cpu}"), &[panel])
        }
        [bytes] => {
            let panels = Vec::from_iter(ways.iter().map(|&way| bars(results, false, way)));
            plot.save(&format!("{} on one core of {cpu}", size(bytes)), &panels)
        }
        _ => {
            let panels = Vec::from_iter(ways.iter().map(|&way| curves(results, way)));
            let title = format!("Speed by buffer size, on one core of {cpu}");
            plot.save(&title, &panels)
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

fn name(case: Case) -> String {
    format!("{} {}", case.task.name(), case.bits)
}

/// Nanoseconds for the set-ups, or else GB/s for the buffers.
fn bars(results: &Results, setup: bool, way: Direction) -> Bars {
    let (axis, length): (_, fn(&Row) -> f64) = match setup {
        true => ("ns".into(), |row| row.times.min),
        false => (format!("GB/s to {}", direction(way)), Row::gb_per_s),
    };
    let is_drawn = |case: &Case| case.task.is_setup() == setup;
    let drawn = results.rows.iter().filter(|row| is_drawn(&row.case));
    let cases = unique(results.ours().map(|(row, _)| row.case).filter(is_drawn));
    let contenders = unique(results.rows.iter().map(|row| row.who));
    let group = |&case: &Case| {
        let bar = |&who| beside(results, case, who).map(length);
        (name(case), contenders.iter().map(bar).collect())
    };
    let has_taes = cases.iter().any(|case| case.task == Task::Taes);
    let label = |who: &Who| match who {
        Who::OpenSsl(_) if has_taes => format!("{} (XTS for taes)", who.label()),
        _ => who.label(),
    };
    let this_way = cases.iter().filter(|case| case.direction == way);
    Bars {
        axis,
        longest: drawn.map(length).fold(0.0, f64::max),
        series: contenders.iter().map(label).collect(),
        groups: this_way.map(group).collect(),
    }
}

fn curves(results: &Results, way: Direction) -> Curves {
    let rows = || results.buffers().filter(|row| row.case.direction == way);
    let name = |row: &Row| format!("{}, {}", name(row.case), row.who.label());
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
        highest: results.buffers().map(Row::gb_per_s).fold(0.0, f64::max),
        columns: None,
        series: unique(rows().map(name)).into_iter().map(series).collect(),
    }
}
