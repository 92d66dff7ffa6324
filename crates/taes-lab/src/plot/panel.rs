//! One panel of a picture, and the look that all of them share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub type Area<B> = DrawingArea<B, Shift>;
pub type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

pub trait Panel {
    /// Width and height in pixels.
    fn size(&self) -> (u32, u32);
    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B>;
}

pub const FONT: &str = "sans-serif";

/// Text that is centred on its point vertically.
pub fn text(size: u32, align: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).pos(Pos::new(align, VPos::Center))
}

/// The label of a tick, without the noise of floating point.
pub fn tick(value: &f64) -> String {
    format!("{}", (value * 1e3).round() / 1e3)
}

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub fn colour(index: usize) -> RGBColor {
    const COLOURS: [RGBColor; 8] = [
        RGBColor(0, 114, 178),
        RGBColor(170, 170, 170),
        RGBColor(213, 94, 0),
        RGBColor(86, 180, 233),
        RGBColor(230, 159, 0),
        RGBColor(0, 158, 115),
        RGBColor(204, 121, 167),
        RGBColor(0, 0, 0),
    ];
    COLOURS[index % COLOURS.len()]
}

pub const GRID: RGBColor = RGBColor(228, 228, 228);
const LEGEND_LINE: u32 = 20;

/// The height of a legend for this many series.
pub fn legend_height(series: usize) -> u32 {
    LEGEND_LINE * series.div_ceil(2) as u32 + 10
}

/// Draws the legend in two columns at the foot of the area, where it can hide no data, and returns
/// the area that is left.
pub fn draw_legend<B: DrawingBackend>(area: &Area<B>, labels: &[&str]) -> Drawn<B, Area<B>> {
    let (width, height) = area.dim_in_pixel();
    let (rest, legend) = area.split_vertically(height - legend_height(labels.len()));
    for (index, &label) in labels.iter().enumerate() {
        let x = 40 + (index % 2) as i32 * (width as i32 - 40) / 2;
        let y = 10 + (index / 2) as i32 * LEGEND_LINE as i32;
        let swatch = [(x, y - 6), (x + 12, y + 6)];
        legend.draw(&Rectangle::new(swatch, colour(index).filled()))?;
        legend.draw(&Text::new(label, (x + 18, y), text(15, HPos::Left)))?;
    }
    Ok(rest)
}
