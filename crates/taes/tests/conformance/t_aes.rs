//! The T-AES known answers of `tests/data/t-aes.json`.

use serde_json::Value;
use taes::mode::{Stealing, Taes};

use crate::support::{assert_maps, block, hex, on_every_backend};

#[test]
fn known_answers_by_key() {
    let file: Value = serde_json::from_str(include_str!("../data/t-aes.json")).unwrap();
    let cases = file["by_key"].as_array().unwrap();
    assert_eq!(cases.len(), 18);
    for case in cases {
        let field = |name: &str| hex(case[name].as_str().unwrap());
        let (tweak, plain) = (block(&field("tweak")), field("plaintext"));
        for aes in on_every_backend(&field("key")) {
            let what = format!("{} on {aes:?}", case["why"]);
            for (name, stealing) in [("cs1", Stealing::Cs1), ("cs2", Stealing::Cs2)] {
                let start = || Taes::new(&aes, &tweak).stealing(stealing);
                assert_maps(start, &plain, &field(name), &what);
            }
            // Stealing leaves the first block alone only if another whole one follows it.
            if plain.len() == 16 || plain.len() >= 32 {
                let mut first = block(&plain[..16]);
                aes.tweaked(&tweak).encrypt_block(&mut first);
                assert_eq!(first, field("cs2")[..16], "{what}");
            }
        }
    }
}
