//! The key expansion (FIPS 197, section 5.2).

use crate::field::{SBOX, multiply};
use crate::{Cipher, substitute, xor};
use alloc::vec::Vec;

/// How one word `w[i]` of the schedule is made: a row of the tables in FIPS 197's appendix A.
/// A step that this word does not go through is `None`.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct KeyWord {
    /// `w[i - 1]`, from which the steps start.
    pub temp: [u8; 4],
    /// `temp` after RotWord.
    pub after_rot_word: Option<[u8; 4]>,
    /// `temp` after SubWord.
    pub after_sub_word: Option<[u8; 4]>,
    /// The round constant.
    pub rcon: Option<[u8; 4]>,
    /// `temp` after the XOR with the round constant.
    pub after_rcon: Option<[u8; 4]>,
    /// `w[i - Nk]`, where the key has `Nk` words.
    pub earlier: [u8; 4],
    /// `w[i]`: the XOR of `earlier` and what the steps made of `temp`.
    pub word: [u8; 4],
}

impl Cipher {
    /// As [`Cipher::new`]. `watch` sees each word that follows the key's own, in order.
    pub fn new_traced(key: &[u8], mut watch: impl FnMut(&KeyWord)) -> Option<Cipher> {
        if ![16, 24, 32].contains(&key.len()) {
            return None;
        }
        let mut w: Vec<[u8; 4]> = key.as_chunks().0.to_vec();
        let nk = w.len();
        let rounds = nk + 6;
        let mut rcon = [1, 0, 0, 0];
        for i in nk..4 * (rounds + 1) {
            let mut temp = w[i - 1];
            let mut row = KeyWord {
                temp,
                earlier: w[i - nk],
                ..KeyWord::default()
            };
            if i % nk == 0 {
                temp.rotate_left(1);
                row.after_rot_word = Some(temp);
                temp = substitute(&SBOX, temp);
                row.after_sub_word = Some(temp);
                temp = xor(temp, rcon);
                (row.rcon, row.after_rcon) = (Some(rcon), Some(temp));
                rcon[0] = multiply(rcon[0], 2);
            } else if nk > 6 && i % nk == 4 {
                temp = substitute(&SBOX, temp);
                row.after_sub_word = Some(temp);
            }
            row.word = xor(row.earlier, temp);
            watch(&row);
            w.push(row.word);
        }
        let round_keys = w.as_flattened().as_chunks().0.to_vec();
        Some(Cipher { round_keys })
    }
}
