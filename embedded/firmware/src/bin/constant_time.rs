//! The full library on a 32-bit CPU, where the automatic backend is `bitsliced`.

#![no_std]
#![no_main]

use firmware::{AES_128, AES_256, PLAINTEXT, TAES_128, TWEAK, block, check, finish, key};
use taes::mode::{Ctr, Mode, Taes};
use taes::{Aes, Block};

#[cortex_m_rt::entry]
fn main() -> ! {
    run().expect("every length here is valid");
    finish()
}

fn run() -> Result<(), taes::Error> {
    let mut data = PLAINTEXT;
    Aes::new(key::<32>())?.encrypt_block(&mut data);
    check("bitsliced AES-256", data == AES_256);

    let aes = Aes::new(key::<16>())?;
    check(
        "the backend is bitsliced",
        aes.backend().name() == "bitsliced",
    );
    data = PLAINTEXT;
    measure_bitsliced_block(&aes, &mut data);
    check("bitsliced AES-128", data == AES_128);

    let mut blocks = [PLAINTEXT; 3];
    let second = block(0xb8537de496c3f954f9ff38eb9052205c);
    let third = block(0x4818e178280dfd0daa3ffb123f77a399);
    Taes::new(&aes, &TWEAK).encrypt(blocks.as_flattened_mut())?;
    check(
        "bitsliced T-AES mode, encryption",
        blocks == [TAES_128, second, third],
    );
    Taes::new(&aes, &TWEAK).decrypt(blocks.as_flattened_mut())?;
    check("bitsliced T-AES mode, decryption", blocks == [PLAINTEXT; 3]);
    measure_bitsliced_16_blocks(&aes, &mut [0; 256])?;

    measure_bitsliced_16_decrypted(&aes, &mut [0; 256])?;

    let mut keystream = [0; 256];
    measure_bitsliced_ctr(&aes, core::hint::black_box(&mut keystream))?;
    check("bitsliced CTR", keystream[..16] == AES_128);
    Ok(())
}

#[inline(never)]
fn measure_bitsliced_ctr(aes: &Aes, data: &mut [u8]) -> Result<(), taes::Error> {
    Ctr::new(aes, &PLAINTEXT).encrypt(data)
}

#[inline(never)]
fn measure_bitsliced_block(aes: &Aes, block: &mut Block) {
    aes.encrypt_block(block);
}

#[inline(never)]
fn measure_bitsliced_16_blocks(aes: &Aes, data: &mut [u8; 256]) -> Result<(), taes::Error> {
    Taes::new(aes, &TWEAK).encrypt(data)
}

#[inline(never)]
fn measure_bitsliced_16_decrypted(aes: &Aes, data: &mut [u8; 256]) -> Result<(), taes::Error> {
    Taes::new(aes, &TWEAK).decrypt(data)
}
