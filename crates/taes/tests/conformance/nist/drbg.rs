//! CTR_DRBG: without reseeding, with it, and with prediction resistance.

use taes::{Backend, CtrDrbg, Error};

use super::{Case, cases};
use crate::support::hex;

/// The second of the case's two requests.
fn returned_bits(case: &Case, backend: Backend) -> Result<[u8; 64], Error> {
    let bits = case.section["AES-".len()..][..3].parse().unwrap();
    let [entropy, nonce, personal] =
        ["EntropyInput", "Nonce", "PersonalizationString"].map(|name| case.bytes(name));
    let mut drbg = match case.section.ends_with("use df") {
        true => CtrDrbg::instantiate(bits, &entropy, &nonce, &personal, backend)?,
        false => CtrDrbg::instantiate_without_df(bits, &entropy, &personal, backend)?,
    };
    if case.has("EntropyInputReseed") {
        let entropy = case.bytes("EntropyInputReseed");
        drbg.reseed(&entropy, &case.bytes("AdditionalInputReseed"))?;
    }
    let mut output = [0; 64];
    let mut fresh_entropy = case.values("EntropyInputPR").map(hex);
    for mut additional in case.values("AdditionalInput").map(hex) {
        if let Some(entropy) = fresh_entropy.next() {
            drbg.reseed(&entropy, &additional)?;
            additional.clear();
        }
        drbg.generate(&mut output, &additional)?;
    }
    Ok(output)
}

#[test]
fn ctr_drbg() {
    let Some(cases) = cases("CTR_DRBG") else {
        return;
    };
    let mut total = 0;
    for case in cases {
        let expected = case.bytes("ReturnedBits");
        for backend in Backend::available() {
            let output = returned_bits(&case, backend).unwrap();
            assert_eq!(output[..], expected, "{} on {backend:?}", case.place);
        }
        total += 1;
    }
    assert_eq!(total, 4320);
}
