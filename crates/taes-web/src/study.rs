//! `taes trace compare`, `taes stat` and `taes stat square`, each with the JSON of its command.

use taes::{Backend, Block};
use taes_file::text::hex;
use taes_study::distance;
use taes_study::histogram::Histogram;
use taes_study::square::{self, MOST_GIVEN, Terms};
use taes_study::subject::{Random, Subject};
use taes_study::trace::{Comparison, Key, Trace};
use taes_study::tweakable::Kind;
use wasm_bindgen::prelude::*;

use crate::t_aes::direction;
use crate::verdict::{Result, usage};

/// Reads hex as people paste it. A message calls it by its `owner` and `name`, as in "The" and "key".
#[wasm_bindgen(js_name = readHex)]
pub fn read_hex(text: &str, owner: &str, name: &str, length: usize) -> Result<Vec<u8>> {
    let remedy = format!(
        "Give {} of the digits 0 to 9 and letters a to f.",
        2 * length
    );
    match hex(text.as_bytes(), name) {
        Ok(bytes) if bytes.len() == length => Ok(bytes.to_vec()),
        Ok(bytes) => Err(usage(format!(
            "{owner} {name} has {} digits. {remedy}",
            2 * bytes.len()
        ))),
        Err(cause) => Err(usage(format!(
            "{owner} {name} cannot be read: {cause}. {remedy}"
        ))),
    }
}

/// One call of the block cipher.
#[wasm_bindgen]
pub struct Call(Trace);

#[wasm_bindgen]
impl Call {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &[u8], block: &[u8], tweak: &[u8], decrypt: bool) -> Result<Call> {
        let (Some(key), Ok(block), Ok(tweak)) = (
            Key::new(key),
            Block::try_from(block),
            Block::try_from(tweak),
        ) else {
            return Err(usage(
                "A key has 16, 24 or 32 bytes, and a block or a tweak 16.",
            ));
        };
        Ok(Call(Trace::new(
            key,
            Some(tweak),
            direction(decrypt),
            block,
        )))
    }

    /// The middle round key before the tweak was added.
    #[wasm_bindgen(js_name = untweakedKey)]
    pub fn untweaked_key(&self) -> Option<Vec<u8>> {
        self.0
            .rounds
            .iter()
            .find_map(|round| round.untweaked_key)
            .map(Vec::from)
    }

    /// Both traces, and their difference.
    pub fn compare(self, other: Call) -> String {
        Comparison {
            a: self.0,
            b: other.0,
        }
        .json()
        .to_string()
    }
}

/// A histogram that grows. With the same seed and number of keys, it is that of the command.
#[wasm_bindgen]
pub struct Distances {
    subject: Subject,
    random: Random,
    histogram: Histogram,
}

#[wasm_bindgen]
impl Distances {
    #[wasm_bindgen(constructor)]
    pub fn new(bits: usize, stop: Option<usize>, seed: &str) -> Result<Distances> {
        let subject =
            Subject::new(bits, Backend::auto(), stop).filter(|_| matches!(bits, 128 | 192 | 256));
        Ok(Distances {
            subject: subject.ok_or_else(|| usage("AES has no such size or round."))?,
            random: Random::new(seed),
            histogram: Histogram::EMPTY,
        })
    }

    /// Measures 256 tweaks under each of `keys` more keys.
    pub fn add(&mut self, keys: u32) -> Result<String> {
        distance::measure(
            self.subject,
            keys,
            256,
            &mut self.random,
            &mut self.histogram,
        )?;
        let mut json = self.histogram.json();
        json["expected"] = self.histogram.expected()[..].into();
        Ok(json.to_string())
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ step(search: number, done: number, of: number): void }")]
    pub type Watcher;

    #[wasm_bindgen(method)]
    fn step(this: &Watcher, search: usize, done: f64, of: f64);
}

/// The Square attack on the `cipher` of that name, which is told `given` bytes of the last round key.
#[wasm_bindgen]
pub fn attack(cipher: &str, given: usize, seed: &str, watcher: &Watcher) -> Result<String> {
    let kind = Kind::ALL
        .into_iter()
        .find(|kind| kind.name() == cipher && given <= MOST_GIVEN);
    let kind = kind.ok_or_else(|| usage("The page has no such attack."))?;
    let terms = Terms {
        given,
        secret_tweak: false,
        backend: Backend::auto(),
    };
    let watch =
        &mut |step: square::Step| watcher.step(step.search, step.done as f64, step.of as f64);
    Ok(square::zeros(kind, terms, &mut Random::new(seed), watch)?
        .json()
        .to_string())
}
