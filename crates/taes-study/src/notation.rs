//! How reports write bytes and directions.

use taes::Direction;

/// Two small digits for each byte.
pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    String::from_iter(bytes.as_ref().iter().map(|byte| format!("{byte:02x}")))
}

/// The verb.
pub fn direction(direction: Direction) -> &'static str {
    match direction {
        Direction::Encrypt => "encrypt",
        Direction::Decrypt => "decrypt",
    }
}
