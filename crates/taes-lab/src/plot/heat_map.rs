//! A matrix as colours: blue below the middle value, red above.

use super::panel::{Area, Drawn, FONT, Panel, text};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub struct HeatMap {
    pub x_axis: String,
    pub y_axis: String,
    pub rows: Vec<Vec<f64>>,
    pub middle: f64,
    /// The distance from the middle at which the colours saturate.
    pub reach: f64,
}

const CELL: u32 = 4;
const AXES: u32 = 70;
const SCALE: u32 = 130;

/// The colour of a value from -1 to 1.
fn shade(value: f64) -> RGBColor {
    let (blue, red) = ([33, 102, 172], [178, 24, 43]);
    let full = if value < 0.0 { blue } else { red };
    let [r, g, b] = full.map(|level| (255.0 - f64::from(255 - level) * value.abs().min(1.0)) as u8);
    RGBColor(r, g, b)
}

impl Panel for HeatMap {
    fn size(&self) -> (u32, u32) {
        // The margins leave room for a title wider than the map.
        let width = CELL * self.rows[0].len() as u32 + AXES + SCALE + 61;
        (width, CELL * self.rows.len() as u32 + AXES + 11)
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let (map, scale) = area.split_horizontally(area.dim_in_pixel().0 - SCALE);
        let (width, height) = (self.rows[0].len(), self.rows.len());
        let mut chart = ChartBuilder::on(&map)
            .margin_left(60)
            .margin_top(10)
            .x_label_area_size(AXES)
            .y_label_area_size(AXES)
            .build_cartesian_2d(0..width, 0..height)?;
        for (y, row) in self.rows.iter().enumerate() {
            chart.draw_series(row.iter().enumerate().map(|(x, value)| {
                let ink = shade((value - self.middle) / self.reach);
                Rectangle::new([(x, y), (x + 1, y + 1)], ink.filled())
            }))?;
        }
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style((FONT, 15))
            .x_desc(&self.x_axis)
            .y_desc(&self.y_axis)
            .draw()?;

        for step in -20..=20 {
            let (value, y) = (f64::from(step) / 20.0, 266 - 8 * step);
            let band = [(25, y - 4), (45, y + 4)];
            scale.draw(&Rectangle::new(band, shade(value).filled()))?;
            if step % 10 == 0 {
                let label = format!("{:.3}", self.middle + value * self.reach);
                scale.draw(&Text::new(label, (52, y), text(15, HPos::Left)))?;
            }
        }
        Ok(())
    }
}
