//! The published experiment: the Hamming distance between outputs under consecutive tweaks.

use super::common::{Common, Engine, Report, count, verdict};
use crate::output::csv;
use crate::plot::{Curves, Series};
use std::io::{IsTerminal, stderr};
use std::ops::RangeInclusive;
use taes_study::distance::measure;
use taes_study::histogram::{Histogram, IDEAL_DEVIATION};
use taes_terminal::Error;

#[derive(clap::Args, Debug)]
pub struct Options {
    /// Random keys, each with a random block and a random first tweak
    #[arg(long, value_name = "N", default_value = "10000", value_parser = count)]
    keys: u32,

    /// Consecutive tweaks for each key; N tweaks give N - 1 distances
    #[arg(long, value_name = "N", default_value = "256")]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    tweaks: u32,

    #[command(flatten)]
    engine: Engine,

    #[command(flatten)]
    common: Common,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let common = &options.common;
    let subject = options.engine.subject(common.bits)?;
    let mut random = common.begin()?;
    let mut histogram = Histogram::EMPTY;
    measure(
        subject,
        options.keys,
        options.tweaks,
        &mut random,
        &mut histogram,
    )?;
    let row = |(distance, count)| format!("{distance},{count}");
    let (name, rows) = (subject.name(), histogram.counts.iter().enumerate().map(row));
    let report = Report {
        title: format!("{name}: distance between outputs under consecutive tweaks"),
        csv: csv("hamming_distance,count", rows),
        summary: summary(&histogram),
        json: histogram.json(),
        panels: vec![picture(&histogram)],
    };
    common.publish(report, &random)
}

fn summary(histogram: &Histogram) -> String {
    let chart = stderr().is_terminal().then(|| text_chart(histogram));
    let (samples, mean, deviation) = (histogram.samples(), histogram.mean(), histogram.deviation());
    let mut text = chart.unwrap_or_default();
    text += &format!("Samples:    {samples}\nMean:       {mean:.4} (ideal 64)\n");
    text += &format!("Deviation:  {deviation:.4} (ideal {IDEAL_DEVIATION:.4})\nChi-square: ");
    if let Some(test) = histogram.chi_square() {
        text += &format!(
            "{:.1} on {} degrees of freedom, ",
            test.statistic, test.degrees
        );
    }
    text + &verdict(histogram.p())
}

/// The distances to chart: all that are common enough to show, measured or ideal.
fn visible(histogram: &Histogram) -> RangeInclusive<usize> {
    let shows = |count: &u64| count.saturating_mul(2000) > histogram.samples();
    let first = histogram.counts.iter().position(shows).unwrap_or(64);
    let last = histogram.counts.iter().rposition(shows).unwrap_or(64);
    first.min(46)..=last.max(82)
}

/// Bars of `#`, with a `|` where the ideal count falls.
fn text_chart(histogram: &Histogram) -> String {
    const WIDTH: usize = 60;
    let expected = histogram.expected();
    let counts = histogram.counts.map(|count| count as f64);
    let longest = counts.into_iter().fold(expected[64], f64::max);
    let place = |count: f64| (count / longest * WIDTH as f64).round() as usize;
    let line = |distance: usize| {
        let count = histogram.counts[distance];
        let mut bar = [' '; WIDTH + 1];
        bar[..place(count as f64)].fill('#');
        bar[place(expected[distance])] = '|';
        format!("{distance:3} {} {count}\n", String::from_iter(bar))
    };
    visible(histogram).map(line).collect::<String>() + "    (| marks the ideal count)\n"
}

fn picture(histogram: &Histogram) -> Curves {
    let samples = histogram.samples();
    let series = |label: String, counts: [f64; 129]| {
        let point = |distance| (distance as f64, 100.0 * counts[distance] / samples as f64);
        let points = visible(histogram).map(point).collect();
        Series { label, points }
    };
    let counts = histogram.counts.map(|count| count as f64);
    let seen = series(format!("{samples} samples"), counts);
    let ideal = series("Binomial(128, 1/2)".into(), histogram.expected());
    let points = seen.points.iter().chain(&ideal.points);
    Curves {
        x_axis: "output bits that differ".into(),
        x_label: |bits| format!("{bits:.0}"),
        y_axis: "% of samples".into(),
        highest: points.map(|point| point.1).fold(0.0, f64::max),
        columns: Some(seen),
        series: vec![ideal],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use taes::Backend;
    use taes_study::subject::{Random, Subject};

    #[test]
    fn the_histogram_shows_where_a_weak_cipher_lies() {
        let subject = Subject::new(128, Backend::auto(), Some(4)).unwrap();
        let mut histogram = Histogram::EMPTY;
        measure(subject, 1, 101, &mut Random::new("1"), &mut histogram).unwrap();
        let text = text_chart(&histogram);
        assert_eq!(
            text.lines().next().unwrap(),
            format!("  0 |{}  100", "#".repeat(59))
        );
    }
}
