//! The four modes as SP 800-38A defines them, with a record of each block.

use taes::Direction;
use taes_reference::Block;
use taes_study::trace::Key;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Mode {
    Cbc,
    Cfb,
    Ofb,
    Ctr,
}

impl Mode {
    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

pub struct Chain {
    pub mode: Mode,
    pub key: Key,
    pub iv: Block,
    pub direction: Direction,
    pub links: Vec<Link>,
    /// How many of the plaintext's last bytes are padding.
    pub padding: usize,
}

/// One block, with the four values that the standard's appendix F prints for it.
pub struct Link {
    pub plaintext: Vec<u8>,
    /// What the block cipher is given, and what it returns.
    pub input: Block,
    pub output: Block,
    pub ciphertext: Vec<u8>,
}

impl Chain {
    /// CBC must be given whole blocks.
    pub fn new(mode: Mode, key: Key, iv: Block, direction: Direction, data: &[u8]) -> Chain {
        let mut carried = iv;
        let link = |given: &[u8]| {
            let (input, output, result);
            match (mode, direction) {
                (Mode::Cbc, Direction::Encrypt) => {
                    input = xor(given, carried);
                    output = key.cipher.encrypt(input);
                    result = output;
                }
                (Mode::Cbc, Direction::Decrypt) => {
                    input = filled(given);
                    output = key.cipher.decrypt(input);
                    result = xor(&output, carried);
                }
                (Mode::Cfb | Mode::Ofb | Mode::Ctr, _) => {
                    input = carried;
                    output = key.cipher.encrypt(input);
                    result = xor(given, output);
                }
            }
            let result = &result[..given.len()];
            let (plaintext, ciphertext) = match direction {
                Direction::Encrypt => (given, result),
                Direction::Decrypt => (result, given),
            };
            carried = match mode {
                Mode::Cbc | Mode::Cfb => filled(ciphertext),
                Mode::Ofb => output,
                Mode::Ctr => u128::from_be_bytes(input).wrapping_add(1).to_be_bytes(),
            };
            Link {
                plaintext: plaintext.into(),
                input,
                output,
                ciphertext: ciphertext.into(),
            }
        };
        Chain {
            links: data.chunks(16).map(link).collect(),
            mode,
            key,
            iv,
            direction,
            padding: 0,
        }
    }

    /// The plaintext with its padding.
    pub fn plaintext(&self) -> Vec<u8> {
        Vec::from_iter(self.links.iter().flat_map(|link| link.plaintext.clone()))
    }

    /// The plaintext without its padding.
    pub fn message(&self) -> Vec<u8> {
        let mut message = self.plaintext();
        message.truncate(message.len() - self.padding);
        message
    }

    pub fn ciphertext(&self) -> Vec<u8> {
        Vec::from_iter(self.links.iter().flat_map(|link| link.ciphertext.clone()))
    }
}

/// Fills a short last block with zeros.
fn filled(piece: &[u8]) -> Block {
    xor(piece, [0; 16])
}

fn xor(piece: &[u8], mut block: Block) -> Block {
    for (sum, byte) in block.iter_mut().zip(piece) {
        *sum ^= byte;
    }
    block
}
