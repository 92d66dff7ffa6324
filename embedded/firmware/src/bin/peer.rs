//! The `aes` and `ctr` crates of RustCrypto, counted as `constant_time` counts ours.

#![no_std]
#![no_main]

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, InnerIvInit, KeyInit, StreamCipher};
use ctr::{Ctr128BE, CtrCore};
use firmware::{AES_128, PLAINTEXT, check, finish, key};
use taes::Block;

#[cortex_m_rt::entry]
fn main() -> ! {
    let (aes, mut block, mut keystream) = (Aes128::new(key::<16>().into()), PLAINTEXT, [0; 256]);
    measure_peer_block(&aes, &mut block);
    measure_peer_ctr(&aes, core::hint::black_box(&mut keystream));
    check("aes", block == AES_128 && keystream[..16] == AES_128);
    finish()
}

#[inline(never)]
fn measure_peer_block(aes: &Aes128, block: &mut Block) {
    aes.encrypt_block(block.into());
}

#[inline(never)]
fn measure_peer_ctr(aes: &Aes128, data: &mut [u8]) {
    Ctr128BE::from_core(CtrCore::inner_iv_init(aes, &PLAINTEXT.into())).apply_keystream(data);
}
