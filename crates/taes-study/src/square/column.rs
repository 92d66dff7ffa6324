//! The search for the keys of one column in the last two rounds.
//!
//! Four bytes of the last round key undo the last round for one column. InvMixColumns is linear, so
//! it can be applied before the previous round's key, if it is applied to that key too. One byte of
//! that equivalent key, the *inner* byte, then leads to a state byte that must sum to zero. That
//! makes five bytes to guess.

use super::algebra::{MIX, UNMIX, mix, shifted, undo};
use super::sums::{Bytes, Sums, key_byte};
use std::array::from_fn;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use taes::Block;
use taes_reference::field::multiply;

/// A wrong guess passes a set with a chance of 1/256, so about one of the 2^40 survives five sets.
/// The column's other three rows then rule it out.
pub const SETS: usize = 5;

/// The row whose key byte is guessed in the inner loop. It is never known beforehand.
const FAST: usize = 1;
const SLOW: [usize; 3] = [0, 2, 3];

/// What the right guess reveals.
pub struct Found {
    /// The block at which the first set begins.
    pub start: usize,
    /// The four bytes of the last round key that are XORed onto this column's bytes.
    pub last: [u8; 4],
    /// The column of the round key before.
    pub previous: [u8; 4],
}

/// How far a search went. It is counted as one thread would go, so that a seed reproduces it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// The guesses up to the right one, or all of them.
    pub tried: u64,
    /// The guesses that there are.
    pub of: u64,
}

pub struct Search<'a> {
    sums: &'a Sums,
    /// The ciphertext bytes that come from the column.
    cells: Vec<[u8; 4]>,
    /// `terms[row][key][block]`: that row's share in the first byte of InvMixColumns.
    terms: [Vec<Vec<u8>>; 4],
    starts: Range<usize>,
    known: [Option<u8>; 4],
}

impl<'a> Search<'a> {
    /// `last` is what is known of the last round key, and the sets begin at one of `starts`.
    pub fn new(
        sums: &'a Sums,
        ciphertext: &[Block],
        starts: Range<usize>,
        column: usize,
        last: &[Option<u8>; 16],
    ) -> Search<'a> {
        let places: [usize; 4] = from_fn(|row| shifted(row, column));
        let cells = Vec::from_iter(ciphertext.iter().map(|block| places.map(|at| block[at])));
        let terms = from_fn(|row| {
            let term: Bytes = from_fn(|byte| multiply(UNMIX[row], undo(byte as u8, 0)));
            let under = |key: u8| {
                Vec::from_iter(cells.iter().map(|cell| term[usize::from(cell[row] ^ key)]))
            };
            (0..=255).map(under).collect()
        });
        Search {
            sums,
            cells,
            terms,
            starts,
            known: places.map(|at| last[at]),
        }
    }

    /// Tries the guesses in order, on all cores, up to the first that passes. The calling thread tells `watch` how
    /// many of how many jobs are done.
    pub fn run(&self, watch: &mut dyn FnMut(u64, u64)) -> (Option<Found>, Cost) {
        let unknown = SLOW.iter().filter(|&&row| self.known[row].is_none());
        let jobs = (self.starts.len() as u64) << (8 * unknown.count());
        let next = AtomicU64::new(0);
        let work = |begin: &mut dyn FnMut(u64)| loop {
            let job = next.fetch_add(1, Relaxed);
            if job >= jobs {
                return None;
            }
            begin(job);
            if let Some(found) = self.job(job) {
                next.store(jobs, Relaxed);
                return Some((job, found));
            }
        };
        let first = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            // If the system refuses a thread, the others do its share.
            let spawn = |_| {
                thread::Builder::new()
                    .spawn_scoped(scope, || work(&mut |_| {}))
                    .ok()
            };
            let others = Vec::from_iter((1..cores).filter_map(spawn));
            let join = |other: thread::ScopedJoinHandle<_>| other.join().expect("no job panics");
            let found = work(&mut |job| watch(job, jobs))
                .into_iter()
                .chain(others.into_iter().filter_map(join));
            found.min_by_key(|&(job, _)| job)
        });
        watch(jobs, jobs);
        let of = jobs << 16;
        let tried = first.as_ref().map_or(of, |(job, found)| {
            (job << 16) + ((u64::from(found.last[FAST]) + 1) << 8)
        });
        (first.map(|(_, found)| found), Cost { tried, of })
    }

    /// Tries every value of the [`FAST`] row's key byte and of the inner byte. `number`, read in
    /// base 256, gives the other unknown key bytes and then the start.
    fn job(&self, mut number: u64) -> Option<Found> {
        let mut last = self.known.map(Option::unwrap_or_default);
        for row in SLOW.into_iter().filter(|&row| self.known[row].is_none()) {
            (last[row], number) = (number as u8, number >> 8);
        }
        let start = self.starts.start + number as usize;
        let terms = |row: usize, key: u8| self.terms[row][usize::from(key)][start..].as_chunks().0;
        let slow: [Bytes; SETS] = from_fn(|set| {
            let add = |sum, row| xor(&sum, &terms(row, last[row])[set]);
            SLOW.into_iter().fold([0; 256], add)
        });
        (0..=255).find_map(|key| {
            let fast = terms(FAST, key);
            let set = |set: usize| xor(&slow[set], &fast[set]);
            let passes_the_rest = |inner| (1..SETS).all(|i| self.sums.is_zero(&set(i), inner));
            last[FAST] = key;
            (self.sums.any_zero(&set(0), passes_the_rest)).then(|| self.confirm(start, last))?
        })
    }

    /// Confirms a guess by finding an inner byte for each of the four rows, without the tables.
    fn confirm(&self, start: usize, last: [u8; 4]) -> Option<Found> {
        let back = |cell: &[u8; 4]| mix(UNMIX, from_fn(|row| undo(cell[row], last[row])));
        let columns = Vec::from_iter(self.cells[start..][..256 * SETS].iter().map(back));
        let mut inner = [0; 4];
        for (row, byte) in inner.iter_mut().enumerate() {
            let sets: [Bytes; SETS] = from_fn(|set| from_fn(|i| columns[256 * set + i][row]));
            *byte = key_byte(&sets)?;
        }
        Some(Found {
            start,
            last,
            previous: mix(MIX, inner),
        })
    }
}

fn xor(a: &Bytes, b: &Bytes) -> Bytes {
    from_fn(|i| a[i] ^ b[i])
}
