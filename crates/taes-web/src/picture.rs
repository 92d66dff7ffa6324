//! The bytes of a picture in each of the modes that the page compares.

use taes::Aes;
use taes::mode::{Ctr, Ecb, Hctr2, Mode, Taes, Xts};
use taes_study::subject::Random;
use wasm_bindgen::prelude::*;

use crate::verdict::{Result, usage};

/// The sector size of most disks.
const SECTOR: usize = 4096;

/// Encrypts whole sectors, under 128-bit keys and a tweak or counter that are drawn from `seed`. They protect nothing.
#[wasm_bindgen(js_name = encryptPicture)]
pub fn encrypt_picture(mode: &str, seed: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let (mut random, data) = (Random::new(seed), &mut bytes[..]);
    let mut key = || Aes::new(&random.key(128));
    let (aes, second, start) = (key()?, key()?, random.block());
    match mode {
        "ecb" => Ecb::new(aes).encrypt(data),
        "fixed" => Taes::fixed(aes, &start).encrypt(data),
        "counting" => Taes::new(aes, &start).encrypt(data),
        "ctr" => Ctr::new(aes, &start).encrypt(data),
        "xts" => Xts::new(aes, second, SECTOR)?.encrypt(data),
        "hctr2" => Hctr2::new(aes).encrypt_sectors(SECTOR, 0, data),
        _ => return Err(usage("The page has no such mode.")),
    }?;
    Ok(bytes)
}
