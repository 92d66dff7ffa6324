//! AES-128 in both directions, for its size.

#![no_std]
#![no_main]

use core::hint::black_box;

#[cortex_m_rt::entry]
fn main() -> ! {
    {
        let aes = taes::compact::Aes128::new(black_box(&[0; 16]));
        let block = &mut [0; 16];
        aes.encrypt_block(black_box(block));
        aes.decrypt_block(black_box(block));
    }
    firmware::finish()
}
