//! Room for plaintext.

use zeroize::Zeroize;

/// It grows as needed, and wipes whatever memory it gives back.
#[derive(Default)]
pub struct Buffer(Box<[u8]>);

impl Buffer {
    /// At least this much room, whose contents are not defined.
    pub fn room(&mut self, length: usize) -> &mut [u8] {
        if self.0.len() < length {
            *self = Buffer(vec![0; length.next_power_of_two().min(length + (256 << 10))].into());
        }
        &mut self.0[..length]
    }

    /// What the last room was filled with.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}
