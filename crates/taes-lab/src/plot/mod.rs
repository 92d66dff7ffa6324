//! Pictures, as SVG or PNG: a title over one or more panels side by side.

mod bars;
mod curves;
mod heat_map;
mod panel;

pub use bars::Bars;
pub use curves::{Curves, Series};
pub use heat_map::HeatMap;
use panel::FONT;
pub use panel::{Area, Drawn, Panel, text};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use std::io::Write;
use std::path::{Path, PathBuf};
use taes_file::atomic::AtomicFile;
use taes_terminal::Error;

// The options of every command that draws.
#[derive(clap::Args, Debug)]
pub struct PlotOptions {
    /// Draw the result into FILE.svg or FILE.png
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    plot: Option<PathBuf>,

    /// Replace an existing picture
    #[arg(short, long, requires = "plot")]
    force: bool,
}

impl PlotOptions {
    /// Refuses to replace a picture. Ask before the work, so that a refusal comes at once.
    pub fn check(&self) -> Result<(), Error> {
        match &self.plot {
            Some(path) if !self.force && path.symlink_metadata().is_ok() => Err(Error::failed(
                format!("{} exists; pass --force to replace it", path.display()),
            )),
            _ => Ok(()),
        }
    }

    /// Draws the picture, if one was asked for, and writes the file whole or not at all.
    pub fn save(&self, title: &str, panels: &[impl Panel]) -> Result<(), Error> {
        let Some(path) = &self.plot else {
            return Ok(());
        };
        let saved = render(has_extension(path, "png"), title, panels).and_then(|bytes| {
            let file = AtomicFile::create(path, 0o666, self.force)?;
            file.file().write_all(&bytes)?;
            Ok(file.commit()?)
        });
        saved.map_err(|error| {
            let path = path.display();
            Error::failed(format!(
                "cannot write {path}: {error}; give --plot another place"
            ))
        })
    }
}

/// The value of `--plot`. It is checked when parsed, so that a typo does not waste a long run.
fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(text);
    if !has_extension(path, "png") && !has_extension(path, "svg") {
        return Err("the name must end in .svg or .png");
    }
    let is_missing = |folder: &Path| folder != Path::new("") && !folder.is_dir();
    if path.parent().is_some_and(is_missing) {
        return Err("its folder does not exist; create it first");
    }
    Ok(path.into())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

const TITLE_HEIGHT: u32 = 44;

fn render(
    is_png: bool,
    title: &str,
    panels: &[impl Panel],
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| "the built-in font is damaged")?;
    let width = panels.iter().map(|panel| panel.size().0).sum();
    let height = panels.iter().map(|panel| panel.size().1).max().unwrap_or(0) + TITLE_HEIGHT;
    let size = (width, height);
    if !is_png {
        let mut svg = String::new();
        draw(SVGBackend::with_string(&mut svg, size), title, panels)?;
        return Ok(svg.into());
    }
    let mut pixels = vec![0; 3 * width as usize * height as usize];
    draw(BitMapBackend::with_buffer(&mut pixels, size), title, panels)?;
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(png)
}

fn draw<B: DrawingBackend>(backend: B, title: &str, panels: &[impl Panel]) -> Drawn<B> {
    let root = backend.into_drawing_area();
    root.fill(&WHITE)?;
    let middle = (root.dim_in_pixel().0 as i32 / 2, TITLE_HEIGHT as i32 / 2);
    root.draw(&Text::new(title, middle, text(20, HPos::Center)))?;
    let body = root.margin(TITLE_HEIGHT, 0, 0, 0);
    for (panel, area) in panels.iter().zip(body.split_evenly((1, panels.len()))) {
        panel.draw(&area)?;
    }
    root.present()
}
