//! The T-AES mode, on a message that arrives in pieces.

use taes::mode::{Stealing, Stream, Taes};
use taes::{Aes, Block, Direction};
use taes_file::classic::hash_password;
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

use crate::verdict::{Result, usage};

pub fn direction(decrypt: bool) -> Direction {
    match decrypt {
        true => Direction::Decrypt,
        false => Direction::Encrypt,
    }
}

#[wasm_bindgen]
pub struct TaesMessage(Stream<Taes<Aes>>);

#[wasm_bindgen]
impl TaesMessage {
    /// Without a tweak, this is ECB with stealing.
    #[wasm_bindgen(constructor)]
    pub fn new(
        key: Vec<u8>,
        tweak: Option<Vec<u8>>,
        fixed: bool,
        cs1: bool,
        decrypt: bool,
    ) -> Result<TaesMessage> {
        let (key, tweak) = (Zeroizing::new(key), Zeroizing::new(tweak));
        let aes = Aes::new(&key)?;
        let mode = match tweak.as_deref().map(<&Block>::try_from) {
            None => Taes::fixed(aes, &[0; 16]),
            Some(Ok(tweak)) if fixed => Taes::fixed(aes, tweak),
            Some(Ok(tweak)) => Taes::new(aes, tweak),
            Some(Err(_)) => return Err(usage("The tweak has the wrong length. Give 16 bytes.")),
        };
        let mode = mode.stealing(if cs1 { Stealing::Cs1 } else { Stealing::Cs2 });
        Ok(TaesMessage(Stream::new(mode, direction(decrypt))))
    }

    /// Takes the next piece, and gives all that is ready.
    pub fn update(&mut self, piece: &[u8]) -> Result<Vec<u8>> {
        let mut output = vec![0; self.0.update_len(piece.len())];
        self.0.update(piece, &mut output)?;
        Ok(output)
    }

    /// Gives the rest.
    pub fn finish(&self) -> Result<Vec<u8>> {
        let mut output = [0; 31];
        let length = self.0.clone().finish(&mut output)?;
        Ok(output[..length].into())
    }
}

/// The hash of a password, whose first bytes the classic programs take as their key or tweak.
#[wasm_bindgen(js_name = classicHash)]
pub fn classic_hash(password: Vec<u8>) -> Vec<u8> {
    hash_password(&Zeroizing::new(password)).to_vec()
}
