//! How the views write bytes and counts.

use taes_reference::Block;

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    hex_with("", bytes)
}

pub fn spaced_hex(bytes: impl AsRef<[u8]>) -> String {
    hex_with(" ", bytes)
}

fn hex_with(gap: &str, bytes: impl AsRef<[u8]>) -> String {
    Vec::from_iter(bytes.as_ref().iter().map(|byte| format!("{byte:02x}"))).join(gap)
}

/// One row of a state, which its block fills column by column.
pub fn row(state: &Block, r: usize) -> [u8; 4] {
    [0, 4, 8, 12].map(|c| state[r + c])
}

/// Ends a line, without the blanks of its empty columns.
pub fn line(text: impl AsRef<str>) -> String {
    format!("{}\n", text.as_ref().trim_end())
}

/// "1 bit", or "2 bits".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Two lines that show the tweak being added to the middle round key.
pub fn tweak_enters(key: &Block, tweak: &Block) -> String {
    format!(
        "  * The tweak enters here: {}\n{:25}+ {}, little-endian\n",
        hex(key),
        "",
        hex(tweak)
    )
}
