//! How the views write bytes.

use taes_reference::Block;
use taes_study::notation::hex;

pub fn spaced_hex(bytes: impl AsRef<[u8]>) -> String {
    Vec::from_iter(bytes.as_ref().chunks(1).map(hex)).join(" ")
}

/// One row of a state, which its block fills column by column.
pub fn row(state: &Block, r: usize) -> [u8; 4] {
    [0, 4, 8, 12].map(|c| state[r + c])
}

/// Two lines that show the tweak being added to the middle round key.
pub fn tweak_enters(key: &Block, tweak: &Block) -> String {
    let (key, tweak, indent) = (hex(key), hex(tweak), "");
    format!("  * The tweak enters here: {key}\n{indent:25}+ {tweak}, little-endian\n")
}
