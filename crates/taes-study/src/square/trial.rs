//! The side that knows the key: it draws one, shows an attack what it may see, and checks the answer.

use super::attack::{self, BLOCKS, Outcome, Step};
use super::column::SETS;
use crate::notation::hex;
use crate::subject::{Random, reference};
use crate::tweakable::{Kind, Tweakable};
use serde_json::{Value, json};
use std::array::from_fn;
use taes::Direction::Encrypt;
use taes::mode::{Mode, Taes};
use taes::{Aes, Backend, Block, Error};
use taes_reference::Cipher;
use taes_reference::Step::ShiftRows;

/// What an attack on a tweakable cipher is told, and how it is run.
#[derive(Clone, Copy)]
pub struct Terms {
    /// How many bytes of the last round key it is given.
    pub given: usize,
    /// Whether the tweak is kept from it.
    pub secret_tweak: bool,
    /// What makes the ciphertext.
    pub backend: Backend,
}

/// An attack, and what only its judge knows.
pub struct Trial {
    /// How much ciphertext it saw.
    pub blocks: usize,
    /// How many bytes of the last round key it was given.
    pub given: usize,
    /// The true key.
    pub drawn: Block,
    /// Its answer.
    pub outcome: Outcome,
    /// Whether the key that was found also works on a message that the attack has not seen.
    works: bool,
}

impl Trial {
    /// Whether it found the key.
    pub fn is_broken(&self) -> bool {
        self.works && self.outcome.key == Some(self.drawn)
    }

    /// How many it tried, in all its searches.
    pub fn guesses(&self) -> u64 {
        self.outcome.searches.iter().map(|cost| cost.tried).sum()
    }

    /// What was seen, tried and found.
    pub fn json(&self) -> Value {
        let searches = self.outcome.searches.iter();
        json!({
            "blocks": self.blocks,
            "given_bytes": self.given,
            "guesses": self.guesses(),
            "searches": Value::from_iter(searches.map(|cost| json!({ "tried": cost.tried, "of": cost.of }))),
            "drawn_key": hex(self.drawn),
            "found_key": self.outcome.key.map(hex),
            "broken": self.is_broken(),
        })
    }
}

/// AES-128 cut to four rounds, of which the last has no MixColumns.
fn four_round_aes(cipher: &Cipher, block: &Block) -> Block {
    let mut output = cipher.round_keys()[4];
    cipher.encrypt_traced(*block, |round, step, state| {
        if (round, step) == (4, ShiftRows) {
            output = from_fn(|i| output[i] ^ state[i]);
        }
    });
    output
}

/// Attacks AES cut to four rounds, with chosen plaintexts.
pub fn textbook(random: &mut Random) -> Trial {
    let drawn = random.block();
    let cipher = reference(&drawn);
    let set = |_| {
        let mut block = random.block();
        from_fn(|byte| {
            block[0] = byte as u8;
            four_round_aes(&cipher, &block)
        })
    };
    let outcome = attack::four_rounds(&Vec::from_iter((0..SETS).map(set)));
    let unseen = random.block();
    let expected = four_round_aes(&cipher, &unseen);
    Trial {
        blocks: 256 * SETS,
        given: 0,
        works: (outcome.key)
            .is_some_and(|key| four_round_aes(&reference(&key), &unseen) == expected),
        drawn,
        outcome,
    }
}

/// Attacks the ciphertext of zeros. XTS and HCTR2 get sectors of one block, so that each block has
/// the next tweak, as in T-AES.
pub fn zeros(
    kind: Kind,
    terms: Terms,
    random: &mut Random,
    watch: &mut dyn FnMut(Step),
) -> Result<Trial, Error> {
    let cipher = Tweakable::new(kind, 128, terms.backend, random)?;
    let tweak = random.block();
    let mut message = vec![[0; 16]; BLOCKS];
    message.extend([random.block(), random.block()]);
    let mut ciphertext = message.clone();
    cipher.apply(Encrypt, &tweak, 1, &mut ciphertext)?;

    let public = (!terms.secret_tweak).then_some(tweak);
    let schedule = reference(&cipher.key);
    let given = attack::give_away(&schedule.round_keys()[10], terms.given);
    let seen = &ciphertext[..BLOCKS];
    let outcome = attack::five_rounds(seen, public.as_ref(), given, watch);

    if let Some(key) = &outcome.key {
        let tweak = public.unwrap_or_else(|| attack::tweak(key, ciphertext[0]));
        let aes = Aes::with_backend(key, terms.backend)?;
        Taes::new(&aes, &tweak).decrypt(ciphertext.as_flattened_mut())?;
    }
    Ok(Trial {
        blocks: BLOCKS,
        given: terms.given,
        drawn: schedule.round_keys()[0],
        outcome,
        works: ciphertext == message,
    })
}

#[cfg(test)]
mod tests {
    use super::attack::MOST_GIVEN;
    use super::*;

    fn attack(kind: Kind, given: usize, secret_tweak: bool, seed: &str) -> Trial {
        let terms = Terms {
            given,
            secret_tweak,
            backend: Backend::auto(),
        };
        zeros(kind, terms, &mut Random::new(seed), &mut |_| {}).unwrap()
    }

    fn spaces(trial: &Trial) -> Vec<u64> {
        trial.outcome.searches.iter().map(|cost| cost.of).collect()
    }

    #[test]
    fn four_rounds_fall_with_nothing_given() {
        for seed in ["1", "2", "3"] {
            assert!(textbook(&mut Random::new(seed)).is_broken(), "{seed}");
        }
    }

    #[test]
    fn zeros_give_away_the_key_of_taes() {
        for seed in ["1", "2", "3", "4", "5"] {
            let trial = attack(Kind::Taes, MOST_GIVEN, false, seed);
            assert!(trial.is_broken(), "{seed}");
            assert_eq!(spaces(&trial), [1 << 16; 3]);
        }
        let trial = attack(Kind::Taes, 3, false, "1");
        assert!(trial.is_broken());
        assert_eq!(spaces(&trial), [1 << 24, 1 << 24, 1 << 16]);
    }

    #[test]
    fn a_secret_tweak_adds_eight_bits_to_the_first_search_and_is_found_too() {
        let trial = attack(Kind::Taes, MOST_GIVEN, true, "1");
        assert!(trial.is_broken());
        assert_eq!(spaces(&trial), [1 << 24, 1 << 16, 1 << 16]);
    }

    #[test]
    fn no_guess_passes_in_a_control() {
        for kind in [Kind::Xts, Kind::Hctr2] {
            let trial = attack(kind, MOST_GIVEN, false, "1");
            assert_eq!((trial.outcome.key, trial.works), (None, false));
            assert_eq!((spaces(&trial), trial.guesses()), (vec![1 << 16], 1 << 16));
        }
    }

    #[test]
    fn a_wrong_given_byte_finds_nothing_and_only_the_declared_bytes_are_given() {
        let mut random = Random::new("1");
        let cipher = Tweakable::new(Kind::Taes, 128, Backend::auto(), &mut random).unwrap();
        let last = reference(&cipher.key).round_keys()[10];
        for count in 0..=MOST_GIVEN {
            let given = attack::give_away(&last, count);
            assert_eq!(given.iter().flatten().count(), count);
        }
        // The sets begin at the first block, at the last that can be, and the tweak wraps around.
        for tweak in [[0; 16], [1; 16], [255; 16]] {
            let mut zeros = vec![[0; 16]; BLOCKS];
            cipher.apply(Encrypt, &tweak, 1, &mut zeros).unwrap();
            let found = |last: &Block| {
                let given = attack::give_away(last, MOST_GIVEN);
                attack::five_rounds(&zeros, Some(&tweak), given, &mut |_| {}).key
            };
            assert_eq!(found(&last).unwrap()[..], cipher.key);
            assert_eq!(found(&last.map(|byte| byte ^ 1)), None);
        }
    }
}
