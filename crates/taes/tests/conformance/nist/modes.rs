//! The modes of SP 800-38A: known answers, multi-block messages and Monte Carlo chains.

use taes::{Aes, Backend, Direction, InOut};

use super::{Case, cases, files};
use crate::support::{assert_maps, backends, hex, mode, on_every_backend};

/// What a Monte Carlo case starts from.
#[derive(Debug, PartialEq)]
struct Start {
    key: Vec<u8>,
    iv: Vec<u8>,
    input: Vec<u8>,
}

fn iv(case: &Case) -> Vec<u8> {
    case.values("IV").flat_map(hex).collect()
}

/// Runs the 1000 steps of one case. Returns the last output, and where the next case starts.
fn chain(name: &str, backend: Backend, direction: Direction, start: &Start) -> (Vec<u8>, Start) {
    let aes = Aes::with_backend(&start.key, backend).unwrap();
    let mut mode = mode(name, &aes, &start.iv);
    let unit = start.input.len();

    // The inputs are the given one, then the IV, then the outputs as they come.
    let mut tape = [&start.input[..], &start.iv].concat();
    let lead = tape.len();
    tape.resize(lead + 1000 * unit, 0);
    for at in (0..1000 * unit).step_by(unit) {
        let (past, future) = tape.split_at_mut(lead + at);
        let step = InOut::new(&past[at..at + unit], &mut future[..unit]).unwrap();
        mode.apply(direction, step).unwrap();
    }

    let last = |len| &tape[tape.len() - len..];
    let key = start.key.iter().zip(last(start.key.len()));
    let next = Start {
        key: key.map(|(a, b)| a ^ b).collect(),
        iv: last(start.iv.len()).to_vec(),
        input: tape[1000 * unit..][..unit].to_vec(),
    };
    (last(unit).to_vec(), next)
}

/// One section of a Monte Carlo file. Each case must also lead to the one after it.
fn monte_carlo(name: &str, section: &[Case]) {
    let (direction, input, output) = match section[0].section.as_str() {
        "ENCRYPT" => (Direction::Encrypt, "PLAINTEXT", "CIPHERTEXT"),
        _ => (Direction::Decrypt, "CIPHERTEXT", "PLAINTEXT"),
    };
    let start = |case: &Case| Start {
        key: case.bytes("KEY"),
        iv: iv(case),
        input: case.bytes(input),
    };
    for backend in backends() {
        let mut state = start(&section[0]);
        for case in section {
            assert_eq!(state, start(case), "{} on {backend:?}", case.place);
            let (last, next) = chain(name, backend, direction, &state);
            assert_eq!(last, case.bytes(output), "{} on {backend:?}", case.place);
            state = next;
        }
    }
}

fn known_answer(name: &str, case: &Case, [key, plain, cipher]: [&str; 3]) {
    let (iv, plain, cipher) = (iv(case), case.bytes(plain), case.bytes(cipher));
    for aes in on_every_backend(&case.bytes(key)) {
        let what = format!("{} on {aes:?}", case.place);
        assert_maps(|| mode(name, &aes, &iv), &plain, &cipher, &what);
    }
}

fn cavp(name: &str) {
    let Some(files) = files(name) else { return };
    let (mut known_answers, mut chains) = (0, 0);
    for cases in files {
        if cases[0].place.contains(&format!("{name}MCT")) {
            for section in cases.chunk_by(|a, b| a.section == b.section) {
                monte_carlo(name, section);
                chains += section.len();
            }
        } else {
            for case in &cases {
                known_answer(name, case, ["KEY", "PLAINTEXT", "CIPHERTEXT"]);
                known_answers += 1;
            }
        }
    }
    assert_eq!((known_answers, chains), (2078 + 60, 600));
}

/// Runs the cases in OpenSSL's layout whose cipher is this mode, and counts them.
fn transcribed(name: &str, cases: impl Iterator<Item = Case>) -> usize {
    cases
        .filter(|case| case.text("Cipher").to_uppercase().ends_with(name))
        .inspect(|case| known_answer(name, case, ["Key", "Plaintext", "Ciphertext"]))
        .count()
}

#[test]
fn ecb() {
    cavp("ECB");
}

#[test]
fn cbc() {
    cavp("CBC");
}

#[test]
fn cfb128() {
    cavp("CFB128");
}

#[test]
fn cfb8() {
    cavp("CFB8");
}

#[test]
fn ofb() {
    cavp("OFB");
}

#[test]
fn ctr_of_rfc_3686() {
    let Some(cases) = cases("CTR") else { return };
    assert_eq!(transcribed("CTR", cases), 9);
}

/// The file's other cases are CBC with stealing, which the library does not offer.
#[test]
fn plain_cbc_of_rfc_3962() {
    let Some(cases) = cases("CTS") else { return };
    assert_eq!(transcribed("CBC", cases), 4);
}
