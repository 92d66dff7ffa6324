//! Constant-time CTR alone, for its size.

#![no_std]
#![no_main]

use core::hint::black_box;

use taes::Aes;
use taes::mode::{Ctr, Mode};

#[cortex_m_rt::entry]
fn main() -> ! {
    let (key, counter, data): (&[u8], _, &mut [u8]) = black_box((&[0; 16], &[0; 16], &mut []));
    if let Ok(aes) = &Aes::new(key) {
        black_box(Ctr::new(aes, counter).encrypt(data).is_ok());
    }
    firmware::finish()
}
