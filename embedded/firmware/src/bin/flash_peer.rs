//! RustCrypto's AES-128-CTR alone, for its size.

#![no_std]
#![no_main]

use core::hint::black_box;

use aes::cipher::{KeyIvInit, StreamCipher};

#[cortex_m_rt::entry]
fn main() -> ! {
    let (key, counter) = black_box((&[0; 16], &[0; 16]));
    ctr::Ctr128BE::<aes::Aes128Enc>::new(key.into(), counter.into())
        .apply_keystream(black_box(&mut []));
    firmware::finish()
}
