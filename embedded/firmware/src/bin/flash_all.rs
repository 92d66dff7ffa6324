//! Every operation of AES-128, for its size.

#![no_std]
#![no_main]

use core::hint::black_box;

#[cortex_m_rt::entry]
fn main() -> ! {
    {
        let mut aes = taes::compact::Aes128::new(black_box(&[0; 16]));
        let block = &mut [0; 16];
        aes.set_tweak(black_box(block));
        aes.encrypt_block(black_box(block));
        aes.decrypt_block(black_box(block));
        aes.ctr(black_box(block), black_box(&mut []));
    }
    firmware::finish()
}
