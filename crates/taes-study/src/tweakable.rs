//! One interface to T-AES and to the experiments' controls, XTS and HCTR2.

use crate::subject::{Random, difference, reference};
use taes::mode::{Hctr2, Mode, Taes, Xts};
use taes::{Aes, Backend, Block, Direction, Error};
use taes_reference::mode::polyval;

/// A cipher that takes a tweak.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The one under study.
    Taes,
    /// A control, which masks each block before and after AES.
    Xts,
    /// A control, in which each bit of a sector depends on all others.
    Hctr2,
}

impl Kind {
    /// T-AES, and then its controls.
    pub const ALL: [Kind; 3] = [Kind::Taes, Kind::Xts, Kind::Hctr2];

    /// The name in JSON and CSV.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The name for people.
    pub fn label(self) -> &'static str {
        match self {
            Kind::Taes => "T-AES",
            Kind::Xts => "XTS",
            Kind::Hctr2 => "HCTR2",
        }
    }

    /// The label, and its part in the experiment.
    pub fn role(self) -> String {
        match self {
            Kind::Taes => self.label().into(),
            _ => format!("{}, a control", self.label()),
        }
    }
}

/// One of them, under its keys.
pub struct Tweakable {
    /// The key of the AES that the data goes through.
    pub key: Vec<u8>,
    keyed: Keyed,
}

enum Keyed {
    Taes(Box<Aes>),
    Xts(Box<[Aes; 2]>),
    Hctr2(Box<Hctr2>),
}

impl Tweakable {
    /// Takes random keys. XTS has no 192-bit form, so XTS-256 stands in.
    pub fn new(
        kind: Kind,
        bits: usize,
        backend: Backend,
        random: &mut Random,
    ) -> Result<Tweakable, Error> {
        let bits = match kind {
            Kind::Xts => bits.next_power_of_two(),
            _ => bits,
        };
        let key = random.key(bits);
        let aes = Aes::with_backend(&key, backend)?;
        let keyed = match kind {
            Kind::Taes => Keyed::Taes(aes.into()),
            Kind::Xts => Keyed::Xts([aes, Aes::with_backend(&random.key(bits), backend)?].into()),
            Kind::Hctr2 => Keyed::Hctr2(Hctr2::new(aes).into()),
        };
        Ok(Tweakable { key, keyed })
    }

    /// For a control, the tweak is the number of the first sector. T-AES has no sectors.
    pub fn apply(
        &self,
        direction: Direction,
        tweak: &Block,
        blocks_per_sector: usize,
        blocks: &mut [Block],
    ) -> Result<(), Error> {
        let (size, first) = (16 * blocks_per_sector, u128::from_be_bytes(*tweak));
        let data = blocks.as_flattened_mut();
        match &self.keyed {
            Keyed::Taes(aes) => Taes::new(&**aes, tweak).apply(direction, data.into())?,
            Keyed::Xts(keys) => {
                let mut xts = Xts::new(&keys[0], &keys[1], size)?;
                xts.seek(first);
                xts.apply(direction, data.into())?;
            }
            Keyed::Hctr2(hctr2) => match direction {
                Direction::Encrypt => hctr2.encrypt_sectors(size, first, data)?,
                Direction::Decrypt => hctr2.decrypt_sectors(size, first, data)?,
            },
        }
        Ok(())
    }

    /// The same for one sector of `N` blocks.
    pub fn sector<const N: usize>(
        &self,
        direction: Direction,
        tweak: &Block,
        mut blocks: [Block; N],
    ) -> Result<[Block; N], Error> {
        self.apply(direction, tweak, N, &mut blocks)?;
        Ok(blocks)
    }

    /// The output of AES itself, given the ciphertext of a one-block sector. XTS and HCTR2 XOR a
    /// mask onto it, which this removes.
    pub fn unmasked(&self, tweak: &Block, output: Block) -> Block {
        let mut mask = u128::from_be_bytes(*tweak).to_le_bytes();
        match &self.keyed {
            Keyed::Taes(_) => return output,
            Keyed::Xts(keys) => keys[1].encrypt_block(&mut mask),
            Keyed::Hctr2(_) => {
                // HCTR2's hash of a 256-bit tweak and an empty message.
                let hashed = [(2 * 256 + 2_u128).to_le_bytes(), mask, [0; 16]];
                let hash_key = reference(&self.key).encrypt([0; 16]);
                mask = polyval(&hash_key, hashed.as_flattened());
            }
        }
        difference(&output, &mask).to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_masks_a_block_alike_before_and_after_aes() {
        let random = &mut Random::new("1");
        for kind in [Kind::Xts, Kind::Hctr2] {
            let cipher = Tweakable::new(kind, 128, Backend::auto(), random).unwrap();
            let tweak = random.block();
            let [output] = cipher
                .sector(Direction::Encrypt, &tweak, [[0; 16]])
                .unwrap();
            let mask = cipher.unmasked(&tweak, [0; 16]);
            let from_aes = reference(&cipher.key).encrypt(mask);
            assert_eq!(cipher.unmasked(&tweak, output), from_aes, "{kind:?}");
        }
    }
}
