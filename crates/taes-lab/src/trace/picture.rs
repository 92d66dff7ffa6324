//! A trace as a sheet of matrices: a column for each round, a row for each step.

use crate::plot::{Area, Drawn, Panel, text};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use taes_reference::Block;
use taes_study::notation::hex;
use taes_study::trace::Trace;

pub struct States<'a> {
    pub trace: &'a Trace,
    /// Bytes that differ from this trace's are shaded.
    pub other: &'a Trace,
    pub cells: Cells,
}

/// What is written in a matrix.
#[derive(Clone, Copy)]
pub enum Cells {
    /// The trace's own bytes. The other trace is that of plain AES.
    Values,
    /// The XOR of the two traces.
    Differences,
}

const CELL: i32 = 21;
const PITCH: i32 = 4 * CELL + 12;
const LEFT: i32 = 125;
const TOP: i32 = 26;
const SAME: RGBColor = RGBColor(238, 238, 238);
const CHANGED: RGBColor = RGBColor(250, 195, 110);

impl Panel for States<'_> {
    fn size(&self) -> (u32, u32) {
        let width = LEFT + PITCH * self.trace.rounds.len() as i32;
        (width as u32, (TOP + 5 * PITCH + 24) as u32)
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let names = self.trace.columns().map(|step| format!("{step:?}"));
        for (line, name) in (0..).zip(["Round key".into()].into_iter().chain(names)) {
            let place = (LEFT - 10, TOP + line * PITCH + 2 * CELL);
            area.draw(&Text::new(name, place, text(15, HPos::Right)))?;
        }
        for (number, (round, other)) in (0..).zip(self.trace.rounds.iter().zip(&self.other.rounds))
        {
            let x = LEFT + number * PITCH;
            let (heading, place) = (format!("Round {number}"), (x + 2 * CELL, TOP / 2));
            area.draw(&Text::new(heading, place, text(15, HPos::Center)))?;
            self.matrix(area, (x, TOP), round.key, other.key)?;
            for (line, step) in (1..).zip(self.trace.columns()) {
                if let Some((state, other)) = round.state_after(step).zip(other.state_after(step)) {
                    self.matrix(area, (x, TOP + line * PITCH), state, other)?;
                }
            }
        }
        let caption = match self.cells {
            Cells::Values if self.trace.tweak.is_none() => return Ok(()),
            Cells::Values => {
                "Orange bytes differ from those of plain AES on the same key and block."
            }
            Cells::Differences => "Each cell is A xor B. Orange bytes differ.",
        };
        let place = (LEFT, TOP + 5 * PITCH + 6);
        area.draw(&Text::new(caption, place, text(15, HPos::Left)))
    }
}

impl States<'_> {
    fn matrix<B: DrawingBackend>(
        &self,
        area: &Area<B>,
        corner: (i32, i32),
        state: Block,
        other: Block,
    ) -> Drawn<B> {
        for (index, (byte, other)) in (0..).zip(state.into_iter().zip(other)) {
            let (x, y) = (corner.0 + index / 4 * CELL, corner.1 + index % 4 * CELL);
            let ink = if byte == other { SAME } else { CHANGED };
            let shown = match self.cells {
                Cells::Values => byte,
                Cells::Differences => byte ^ other,
            };
            let square = [(x, y), (x + CELL - 1, y + CELL - 1)];
            area.draw(&Rectangle::new(square, ink.filled()))?;
            let middle = (x + CELL / 2, y + CELL / 2);
            area.draw(&Text::new(hex([shown]), middle, text(13, HPos::Center)))?;
        }
        Ok(())
    }
}
