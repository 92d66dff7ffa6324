//! The parts of a ciphertext on which other keys and settings can be tried.

use taes::Block;

/// The two ends of a ciphertext, and its salt.
#[derive(Debug, Default)]
pub struct Sample {
    pub salt: Vec<u8>,
    /// The first [`START`](Self::START) bytes, or all if there are fewer.
    pub start: Vec<u8>,
    /// Absent unless the ciphertext is whole blocks.
    pub ending: Option<Ending>,
}

impl Sample {
    pub const START: usize = 1024;
}

/// The last two blocks of a ciphertext: all that is needed to try its padding under another key.
#[derive(Debug)]
pub struct Ending {
    pub previous: Option<Block>,
    pub last: Block,
}

impl Ending {
    /// The ending of `data`, which follows the block `previous`, if it is whole blocks.
    pub fn of(data: &[u8], previous: Option<Block>) -> Option<Ending> {
        let (blocks, []) = data.as_chunks() else {
            return None;
        };
        let (last, before) = blocks.split_last()?;
        Some(Ending {
            previous: before.last().copied().or(previous),
            last: *last,
        })
    }
}
