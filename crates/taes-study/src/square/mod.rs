//! The Square (integral) attack, on random keys that are generated for it.
//!
//! If one byte of the state takes all 256 values while the others stay, then three rounds later the
//! 256 states XOR to zero. A guess at the keys of the rounds after those is right only if undoing
//! them shows that sum. T-AES makes such sets of any run of equal blocks, halfway through the cipher.

mod algebra;
mod attack;
mod column;
mod sums;
mod trial;

pub use attack::{BLOCKS, MOST_GIVEN, Outcome, Step};
pub use column::Cost;
pub use trial::{Terms, Trial, textbook, zeros};
