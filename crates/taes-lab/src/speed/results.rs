//! The measured rows, and how they pair up.

use super::case::Case;
use super::who::{Who, matching_code};
use taes::Backend;

/// Nanoseconds for one call, over all measurements.
#[derive(Clone, Copy, Default)]
pub struct Times {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    pub count: u64,
}

impl Times {
    pub fn add(&mut self, time: f64) {
        let is_first = self.count == 0;
        self.min = if is_first { time } else { self.min.min(time) };
        self.max = self.max.max(time);
        self.count += 1;
        self.mean += (time - self.mean) / self.count as f64;
    }

    pub fn scaled(self, factor: f64) -> Times {
        Times {
            min: self.min * factor,
            mean: self.mean * factor,
            max: self.max * factor,
            ..self
        }
    }
}

pub struct Row {
    pub case: Case,
    pub who: Who,
    pub times: Times,
}

impl Row {
    /// From the best time, as are all ratios: disturbances only ever add time.
    pub fn gb_per_s(&self) -> f64 {
        self.case.bytes as f64 / self.times.min
    }

    /// How many times as fast this row is as the other.
    pub fn against(&self, other: &Row) -> f64 {
        other.times.min / self.times.min
    }
}

pub struct Results {
    pub rows: Vec<Row>,
}

impl Results {
    pub fn find(&self, case: Case, who: Who) -> Option<&Row> {
        self.rows
            .iter()
            .find(|row| row.case == case && row.who == who)
    }

    /// The library's own rows, each with its backend.
    pub fn ours(&self) -> impl Iterator<Item = (&Row, Backend)> {
        self.rows.iter().filter_map(|row| match row.who {
            Who::Taes(backend) => Some((row, backend)),
            _ => None,
        })
    }

    /// OpenSSL's row to set beside one of ours.
    pub fn openssl(&self, case: Case, backend: Backend) -> Option<&Row> {
        let (case, code) = (case.counterpart()?, matching_code(backend));
        let is_match = |who| matches!(who, Who::OpenSsl(library) if library.code() == code);
        self.rows
            .iter()
            .find(|row| row.case == case && is_match(row.who))
    }

    /// The rows that work on a buffer.
    pub fn buffers(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.case.task.is_setup())
    }

    /// The rows that make a key schedule.
    pub fn setups(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.case.task.is_setup())
    }
}
