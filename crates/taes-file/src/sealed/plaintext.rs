//! The one chunk of plaintext that a reader or a writer holds.

use super::layout::PLAIN;

/// Room for a chunk, which never moves and is wiped on drop. `Zeroizing<Vec<u8>>` wipes byte by byte, which takes
/// longer than sealing.
#[derive(Default)]
pub struct Plaintext {
    room: Box<[u8]>,
    /// How much of the room is in use.
    pub length: usize,
}

impl Plaintext {
    /// All of the room, which is allocated on first use.
    pub fn room(&mut self) -> &mut [u8] {
        if self.room.is_empty() {
            self.room = vec![0; PLAIN].into();
        }
        &mut self.room
    }

    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.length]
    }
}

impl Drop for Plaintext {
    fn drop(&mut self) {
        self.room.fill(0);
        zeroize::optimization_barrier(&*self.room);
    }
}
