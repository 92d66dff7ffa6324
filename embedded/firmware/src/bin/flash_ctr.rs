//! AES-128-CTR alone, for its size.

#![no_std]
#![no_main]

use core::hint::black_box;

#[cortex_m_rt::entry]
fn main() -> ! {
    taes::compact::Aes128::new(black_box(&[0; 16]))
        .ctr(black_box(&mut [0; 16]), black_box(&mut []));
    firmware::finish()
}
