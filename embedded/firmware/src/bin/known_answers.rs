//! The example firmware: `taes::compact` against known answers, with no heap and no panics.

#![no_std]
#![no_main]

use core::hint::black_box;

use firmware::{AES_128, AES_192, AES_256, PLAINTEXT, TAES_128, TWEAK, block, check, finish, key};
use taes::compact::{Aes128, Aes192, Aes256};

macro_rules! both_ways {
    ($name:literal, $aes:expr, $ciphertext:expr) => {
        let mut data = black_box(PLAINTEXT);
        $aes.encrypt_block(&mut data);
        check(concat!($name, " encryption"), data == $ciphertext);
        $aes.decrypt_block(&mut data);
        check(concat!($name, " decryption"), data == PLAINTEXT);
    };
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // `main` never returns, so only a key that goes out of scope before its end is wiped.
    blocks();
    ctr();
    finish()
}

fn blocks() {
    let mut aes = Aes128::new(key());
    both_ways!("AES-128", aes, AES_128);
    both_ways!("AES-192", Aes192::new(key()), AES_192);
    both_ways!("AES-256", Aes256::new(key()), AES_256);
    aes.set_tweak(black_box(&TWEAK));
    both_ways!("T-AES-128", aes, TAES_128);
}

/// SP 800-38A, F.5.1, in two pieces. The second ends within a block.
fn ctr() {
    let aes = Aes128::new(black_box(&block(0x2b7e151628aed2a6abf7158809cf4f3c)));
    let mut counter = block(0xf0f1f2f3f4f5f6f7f8f9fafbfcfdfeff);
    let mut first = block(0x6bc1bee22e409f96e93d7e117393172a);
    let mut second = [0xae, 0x2d, 0x8a, 0x57, 0x1e];
    aes.ctr(&mut counter, &mut first);
    aes.ctr(&mut counter, &mut second);
    check(
        "CTR, a block",
        first == block(0x874d6191b620e3261bef6864990db6ce),
    );
    check("CTR, five bytes", second == [0x98, 0x06, 0xf6, 0x6b, 0x79]);
}
