//! The generator's conveniences and limits, which NIST's files do not reach.

use taes::{Backend, CtrDrbg, Error};

use crate::support::hex;

fn draw(drbg: &mut CtrDrbg, len: usize) -> Vec<u8> {
    let mut output = vec![0; len];
    drbg.fill(&mut output);
    output
}

/// The first case of NIST's `CTR_DRBG.rsp` (no reseed) for AES-256 with the derivation function.
#[test]
fn a_seed_is_the_entropy_input_and_the_nonce() {
    let mut drbg = CtrDrbg::from_seed(&hex(concat!(
        "36401940fa8b1fba91a1661f211d78a0b9389a74e5bccfece8d766af1a6d3b14",
        "496f25b0f1301b4f501be30380a137eb"
    )));
    draw(&mut drbg, 64);
    let expected = hex(concat!(
        "5862eb38bd558dd978a696e6df164782ddd887e7e9a6c9f3f1fbafb78941b535",
        "a64912dfd224c6dc7454e5250b3d97165e16260c2faf1cc7735cb75fb4f07e1d"
    ));
    assert_eq!(draw(&mut drbg, 64), expected);
}

#[test]
fn short_seeds_of_zeros_all_differ() {
    let outputs: std::collections::HashSet<_> = (0..64)
        .map(|len| draw(&mut CtrDrbg::from_seed(&vec![0; len]), 16))
        .collect();
    assert_eq!(outputs.len(), 64);
}

#[test]
fn fill_is_a_series_of_full_requests() {
    let seed = [7; 48];
    let mut expected = vec![0; 2 * CtrDrbg::MAX_REQUEST + 21];
    let mut drbg = CtrDrbg::instantiate(256, &seed, &[], &[], Backend::auto()).unwrap();
    for request in expected.chunks_mut(CtrDrbg::MAX_REQUEST) {
        drbg.generate(request, &[]).unwrap();
    }
    assert!(draw(&mut CtrDrbg::from_seed(&seed), expected.len()) == expected);
}

#[test]
fn bad_seeds_are_refused() {
    let auto = Backend::auto();
    let with = |bits, len| CtrDrbg::instantiate(bits, &[0; 64][..len], &[], &[], auto).err();
    assert_eq!(with(129, 32), Some(Error::KeyBits(129)));
    assert_eq!(with(512, 64), Some(Error::KeyBits(512)));
    assert_eq!(with(192, 23), Some(Error::DrbgEntropy));
    assert_eq!(with(192, 24), None);

    let without = |len, extra| {
        CtrDrbg::instantiate_without_df(192, &[0; 64][..len], &[0; 64][..extra], auto).err()
    };
    assert_eq!(without(39, 0), Some(Error::DrbgEntropy));
    assert_eq!(without(41, 0), Some(Error::DrbgEntropy));
    assert_eq!(without(40, 41), Some(Error::DrbgLimit));
    assert_eq!(without(40, 40), None);
}

#[test]
fn a_refused_call_leaves_the_state_alone() {
    let start = || CtrDrbg::instantiate_without_df(128, &[1; 32], &[], Backend::auto()).unwrap();
    let mut drbg = start();
    let mut too_long = vec![0; CtrDrbg::MAX_REQUEST + 1];
    assert_eq!(drbg.generate(&mut too_long, &[]), Err(Error::DrbgLimit));
    assert_eq!(drbg.generate(&mut [0], &[0; 33]), Err(Error::DrbgLimit));
    assert_eq!(drbg.reseed(&[0; 31], &[]), Err(Error::DrbgEntropy));
    assert_eq!(drbg.reseed(&[0; 32], &[0; 33]), Err(Error::DrbgLimit));
    assert_eq!(draw(&mut drbg, 32), draw(&mut start(), 32));
}

#[test]
fn the_system_seeds_each_generator_differently() {
    let [a, b] = [(); 2].map(|()| draw(&mut CtrDrbg::from_system().unwrap(), 32));
    assert_ne!(a, b);
}
