//! Curves, perhaps over the columns of a histogram.

use super::panel::{Area, Drawn, FONT, GRID, Panel, colour, draw_legend, legend_height, tick};
use plotters::prelude::*;

pub struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
}

pub struct Curves {
    pub x_axis: String,
    pub x_label: fn(f64) -> String,
    pub y_axis: String,
    pub highest: f64,
    /// Drawn as columns of width one, behind the curves.
    pub columns: Option<Series>,
    pub series: Vec<Series>,
}

impl Curves {
    fn all(&self) -> impl Iterator<Item = &Series> {
        self.columns.iter().chain(&self.series)
    }
}

impl Panel for Curves {
    fn size(&self) -> (u32, u32) {
        (720, 400 + legend_height(self.all().count()))
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let labels = Vec::from_iter(self.all().map(|series| &*series.label));
        let area = draw_legend(area, &labels)?;
        let points = self.all().flat_map(|series| &series.points);
        let widen = |(left, right), &(x, _): &(f64, f64)| (x.min(left), x.max(right));
        let (left, right) = points.fold((f64::MAX, f64::MIN), widen);
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(25)
            .x_label_area_size(50)
            .y_label_area_size(80)
            .build_cartesian_2d(left - 0.5..right + 0.5, 0.0..self.highest * 1.06)?;
        // No more ticks than whole numbers, so that each falls on one.
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .x_labels(((right - left) as usize + 2).min(11))
            .x_label_formatter(&|&x| (self.x_label)(x))
            .y_label_formatter(&tick)
            .x_desc(&self.x_axis)
            .y_desc(&self.y_axis)
            .label_style((FONT, 15))
            .draw()?;

        for (index, series) in self.all().enumerate() {
            let (points, ink) = (series.points.iter().copied(), colour(index));
            if index == 0 && self.columns.is_some() {
                let column = |(x, y)| Rectangle::new([(x - 0.4, 0.0), (x + 0.4, y)], ink.filled());
                chart.draw_series(points.map(column))?;
            } else {
                chart.draw_series(
                    LineSeries::new(points, ink.filled().stroke_width(2)).point_size(3),
                )?;
            }
        }
        Ok(())
    }
}
