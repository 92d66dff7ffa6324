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
use std::str::FromStr;
use taes_file::atomic::AtomicFile;
use taes_terminal::Error;

// The options of every command that draws.
#[derive(clap::Args, Debug)]
pub struct PlotOptions {
    /// Draw the result into FILE.svg or FILE.png
    #[arg(long, value_name = "FILE")]
    plot: Option<PlotFile>,

    /// Replace an existing picture
    #[arg(short, long, requires = "plot")]
    force: bool,
}

impl PlotOptions {
    /// The file to draw into, if any. Ask before the work, so that a refusal comes at once.
    pub fn file(&self) -> Result<Option<PlotFile>, Error> {
        match self.plot.clone() {
            Some(file) if !self.force && file.path.symlink_metadata().is_ok() => {
                let path = file.path.display();
                Err(Error::failed(format!(
                    "{path} exists; pass --force to replace it"
                )))
            }
            file => Ok(file.map(|file| PlotFile {
                replace: self.force,
                ..file
            })),
        }
    }
}

/// The value of `--plot`. It is checked when parsed, so that a typo does not waste a long run.
#[derive(Clone, Debug)]
pub struct PlotFile {
    path: PathBuf,
    is_png: bool,
    replace: bool,
}

impl FromStr for PlotFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PlotFile, Self::Err> {
        let path = PathBuf::from(text);
        let is_png = match path
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
        {
            Some(extension) if extension == "png" => true,
            Some(extension) if extension == "svg" => false,
            _ => return Err("the name must end in .svg or .png"),
        };
        let is_missing = |folder: &Path| folder != Path::new("") && !folder.is_dir();
        if path.parent().is_some_and(is_missing) {
            return Err("its folder does not exist; create it first");
        }
        Ok(PlotFile {
            path,
            is_png,
            replace: false,
        })
    }
}

const TITLE_HEIGHT: u32 = 44;

impl PlotFile {
    /// Draws the picture, and writes the file whole or not at all.
    pub fn save(&self, title: &str, panels: &[impl Panel]) -> Result<(), Error> {
        let saved = self
            .render(title, panels)
            .and_then(|bytes| Ok(self.write(&bytes)?));
        saved.map_err(|error| {
            let path = self.path.display();
            Error::failed(format!(
                "cannot write {path}: {error}; give --plot another place"
            ))
        })
    }

    fn render(
        &self,
        title: &str,
        panels: &[impl Panel],
    ) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| "the built-in font is damaged")?;
        let width = panels.iter().map(|panel| panel.size().0).sum();
        let height = panels.iter().map(|panel| panel.size().1).max().unwrap_or(0) + TITLE_HEIGHT;
        if !self.is_png {
            let mut svg = String::new();
            draw(
                SVGBackend::with_string(&mut svg, (width, height)),
                title,
                panels,
            )?;
            return Ok(svg.into());
        }
        let mut pixels = vec![0; 3 * width as usize * height as usize];
        draw(
            BitMapBackend::with_buffer(&mut pixels, (width, height)),
            title,
            panels,
        )?;
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(&pixels)?;
        Ok(png)
    }

    fn write(&self, bytes: &[u8]) -> std::io::Result<()> {
        let file = AtomicFile::create(&self.path, 0o666, self.replace)?;
        file.file().write_all(bytes)?;
        file.commit()
    }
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
