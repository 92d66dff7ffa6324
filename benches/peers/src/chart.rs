//! Speed by message size, with a panel for each kind of work.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use crate::contender::{OURS, Side};
use crate::contest::{Contest, LIMIT};
use crate::job::{Mode, Work};
use crate::report::{distinct, size};

/// Okabe and Ito's colours, which colour-blind readers can tell apart. The first is ours.
const COLOURS: [RGBColor; 5] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(130, 130, 130),
];

const PANELS: [(Mode, bool); 6] = [
    (Mode::Gcm, false),
    (Mode::Gcm, true),
    (Mode::Xts, false),
    (Mode::Ctr, false),
    (Mode::Cbc, true),
    (Mode::Taes, true),
];

/// Draws the C interfaces with 128-bit keys, in place.
pub fn draw(path: &Path, contests: &[Contest], cpu: &str) -> Result<(), Box<dyn Error>> {
    let font = dejavu::sans::regular();
    plotters::style::register_font("sans-serif", FontStyle::Normal, font).map_err(|_| "no font")?;
    let shown = contests.iter().filter(|each| {
        let case = each.case;
        case.bits == 128 && case.in_place && !case.work.is_setup()
    });
    let mut points = Vec::new();
    for contest in shown {
        let (case, len) = (contest.case, contest.job.len as f64);
        let in_c = contest.contenders.iter().filter(|c| c.side == Side::C);
        points.extend(in_c.map(|c| (case.work, c.name, (case.size as f64).log2(), len / c.ns)));
    }
    let names = distinct(points.iter().map(|point| point.1));
    let top = points.iter().fold(0.0, |top, point| point.3.max(top));

    let page = SVGBackend::new(path, (1080, 640)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("GB/s by message size: 128-bit keys, in place, one core of {cpu}");
    let panels = page
        .titled(&title, ("sans-serif", 20))?
        .split_evenly((2, 3));
    for (area, (mode, decrypt)) in panels.iter().zip(PANELS) {
        let work = Work { mode, decrypt };
        let mut chart = ChartBuilder::on(area)
            .caption(work.name(), ("sans-serif", 17))
            .margin(10)
            .margin_right(24)
            .x_label_area_size(22)
            .y_label_area_size(28)
            .build_cartesian_2d(4.0..20.0, 0.0..1.05 * top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 14))
            .x_labels(5)
            .x_label_formatter(&|power: &f64| size(power.exp2() as usize))
            .y_labels(7)
            .y_label_formatter(&|speed| format!("{speed}"))
            .draw()?;
        for (&name, colour) in names.iter().zip(COLOURS) {
            let theirs = points.iter().filter(|p| (p.0, p.1) == (work, name));
            let mut line: Vec<_> = theirs.map(|point| (point.2, point.3)).collect();
            if name == LIMIT {
                let best = line.iter().fold(0.0, |best, point| point.1.max(best));
                line.iter_mut().for_each(|point| point.1 = best);
            }
            if !line.is_empty() {
                let style = colour.stroke_width(if name == OURS { 3 } else { 2 });
                let series = chart.draw_series(LineSeries::new(line, style))?;
                let stroke = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style);
                series.label(name).legend(stroke);
            }
        }
        // Two legends are enough: the first panel's has every library, and T-AES's has the limit.
        if (mode, decrypt) == PANELS[0] || mode == Mode::Taes {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::LowerRight)
                .label_font(("sans-serif", 13))
                .draw()?;
        }
    }
    Ok(page.present()?)
}
