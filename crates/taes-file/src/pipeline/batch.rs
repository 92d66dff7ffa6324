//! The pieces that an input is cut into.

use taes::Block;

/// Large enough to hide the system calls, small enough to stay in a core's level-2 cache.
pub const BATCH: usize = 128 << 10;

/// How a transform wants its input cut.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The length of every batch but the last.
    pub batch: usize,
    /// An ending shorter than this joins the batch before it, as stealing, padding and tags need.
    pub lookahead: usize,
    /// Spare bytes after the longest batch, for a result that is longer or not made in place.
    pub room: usize,
    /// Whether batches may be transformed out of order.
    pub parallel: bool,
}

impl Shape {
    /// Batches in order, with room for a block of padding.
    pub const SERIAL: Shape = Shape {
        batch: BATCH,
        lookahead: 16,
        room: 16,
        parallel: false,
    };
}

/// Where a batch lies in its input.
pub struct Batch {
    /// Where it starts.
    pub offset: u64,
    /// How many bytes it has.
    pub length: usize,
    /// The 16 bytes of input before it.
    pub previous: Option<Block>,
    /// Whether the input ends with it.
    pub last: bool,
}
