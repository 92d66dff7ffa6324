//! The known answers of HCTR2's designers, from the folder `hctr2` beside that of NIST's.
//!
//! XCTR and POLYVAL have no interface of their own. Their answers check the reference, with which
//! the unit tests compare every kernel.

use serde_json::Value;
use taes::InOut;
use taes::mode::Hctr2;
use taes_reference::{Cipher, mode as reference};

use crate::support::{block, hex, on_every_backend, vectors};

/// The cases of a file, which must have `count` of them.
fn cases(name: &str, count: usize) -> Vec<Value> {
    let Some(nist) = vectors(name) else {
        return Vec::new();
    };
    let path = nist.join(format!("../hctr2/{name}.json"));
    let text = std::fs::read(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let cases: Vec<Value> = serde_json::from_slice(&text).unwrap();
    assert_eq!(cases.len(), count, "{name}");
    cases
}

fn fields<const N: usize>(case: &Value, names: [&str; N]) -> [Vec<u8>; N] {
    names.map(|name| {
        let name = format!("{name}_hex");
        let value = case.get(&name).unwrap_or(&case["input"][&name]);
        hex(value.as_str().unwrap())
    })
}

#[test]
fn messages() {
    for case in [cases("HCTR2_AES128", 200), cases("HCTR2_AES256", 350)].concat() {
        let [key, tweak, plain, cipher] =
            fields(&case, ["key", "tweak", "plaintext", "ciphertext"]);
        let oracle = Cipher::new(&key).unwrap();
        assert_eq!(reference::hctr2_encrypt(&oracle, &tweak, &plain), cipher);
        for aes in on_every_backend(&key) {
            let (hctr2, mut data) = (Hctr2::new(aes.clone()), plain.clone());
            hctr2.encrypt(&tweak, &mut data).unwrap();
            assert_eq!(data, cipher, "{aes:?}: {case}");
            data.fill(0xa5);
            let copying = InOut::new(&cipher, &mut data).unwrap();
            hctr2.decrypt(&tweak, copying).unwrap();
            assert_eq!(data, plain, "{aes:?}: {case}");
        }
    }
}

#[test]
fn xctr() {
    for case in cases("XCTR_AES256", 90) {
        let [key, seed, plain, cipher] = fields(&case, ["key", "nonce", "plaintext", "ciphertext"]);
        let oracle = Cipher::new(&key).unwrap();
        assert_eq!(reference::xctr(&oracle, &block(&seed), &plain), cipher);
    }
}

#[test]
fn polyval() {
    for case in cases("Polyval", 45) {
        let [key, message, hash] = fields(&case, ["key", "message", "hash"]);
        assert_eq!(reference::polyval(&block(&key), &message), block(&hash));
    }
}
