//! CFB with segments of 2 to 15 bytes, which only PyCryptodome and pyaes have.

use taes::{Aes, Block, Direction};
use zeroize::Zeroizing;

pub struct Segments {
    size: usize,
    /// The last 16 bytes of ciphertext.
    register: u128,
    keystream: Zeroizing<Block>,
    /// The bytes of the current segment that are done.
    used: usize,
}

impl Segments {
    pub fn new(iv: &Block, size: usize) -> Self {
        Segments {
            size,
            register: u128::from_be_bytes(*iv),
            keystream: Zeroizing::default(),
            used: size,
        }
    }

    /// Takes a piece of any length.
    pub fn apply(&mut self, aes: &Aes, way: Direction, data: &mut [u8]) {
        let (head, mut rest) = data.split_at_mut(data.len().min(self.size - self.used));
        self.by_bytes(aes, way, head);
        // A segment is worked on at the top of a whole block, as long as there is one to read.
        let bits = 8 * self.size;
        while let Some(&input) = rest.first_chunk() {
            *self.keystream = self.register.to_be_bytes();
            aes.encrypt_block(&mut self.keystream);
            let input = u128::from_be_bytes(input);
            let output = input ^ u128::from_be_bytes(*self.keystream);
            self.register = self.register << bits | ciphertext(way, input, output) >> (128 - bits);
            let segment;
            (segment, rest) = rest.split_at_mut(self.size);
            segment.copy_from_slice(&output.to_be_bytes()[..self.size]);
        }
        self.by_bytes(aes, way, rest);
    }

    fn by_bytes(&mut self, aes: &Aes, way: Direction, data: &mut [u8]) {
        let (mut register, mut used) = (self.register, self.used);
        for byte in data {
            if used == self.size {
                (*self.keystream, used) = (register.to_be_bytes(), 0);
                aes.encrypt_block(&mut self.keystream);
            }
            let output = *byte ^ self.keystream[used];
            let fed_back = ciphertext(way, *byte, output);
            (*byte, register, used) = (output, register << 8 | u128::from(fed_back), used + 1);
        }
        (self.register, self.used) = (register, used);
    }
}

fn ciphertext<T>(way: Direction, input: T, output: T) -> T {
    match way {
        Direction::Encrypt => output,
        Direction::Decrypt => input,
    }
}
