//! Groups of horizontal bars, each with its figure.

use super::panel::{
    Area, Drawn, FONT, GRID, Panel, colour, draw_legend, legend_height, text, tick,
};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub struct Bars {
    pub axis: String,
    pub longest: f64,
    pub series: Vec<String>,
    /// Each group's name, and its value in each series that has one.
    pub groups: Vec<(String, Vec<Option<f64>>)>,
}

impl Bars {
    fn names_width(&self) -> u32 {
        let longest = self.groups.iter().map(|(name, _)| name.len()).max();
        25 + 8 * longest.unwrap_or(0) as u32
    }

    /// One line for each bar, and one between groups.
    fn lines(&self) -> usize {
        let bars = self.groups.iter().flat_map(|(_, values)| values).flatten();
        bars.count() + self.groups.len()
    }
}

impl Panel for Bars {
    fn size(&self) -> (u32, u32) {
        let height = 13 * self.lines() as u32 + 70 + legend_height(self.series.len());
        (520 + self.names_width(), height)
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let labels = Vec::from_iter(self.series.iter().map(String::as_str));
        let area = draw_legend(area, &labels)?;
        let top = self.lines() as f64;
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_left(self.names_width())
            .x_label_area_size(50)
            .build_cartesian_2d(0.0..self.longest * 1.12, 0.0..top)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .x_labels(8)
            .x_label_formatter(&tick)
            .x_desc(&self.axis)
            .label_style((FONT, 15))
            .draw()?;

        let canvas = chart.plotting_area();
        let write = |words: String, at, shift, style: TextStyle<'static>| {
            canvas.draw(&(EmptyElement::at(at) + Text::new(words, (shift, 0), style)))
        };
        let mut y = top - 0.5;
        for (name, values) in &self.groups {
            let start = y;
            for (series, value) in values.iter().enumerate() {
                let Some(value) = *value else { continue };
                let bar = [(0.0, y), (value, y - 0.9)];
                canvas.draw(&Rectangle::new(bar, colour(series).filled()))?;
                let decimals = if value < 10.0 { 2 } else { 1 };
                let figure = format!("{value:.decimals$}");
                write(figure, (value, y - 0.5), 4, text(13, HPos::Left))?;
                y -= 1.0;
            }
            let middle = (0.0, (start + y) / 2.0);
            write(name.clone(), middle, -8, text(15, HPos::Right))?;
            y -= 1.0;
        }
        Ok(())
    }
}
