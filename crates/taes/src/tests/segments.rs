//! CFB's odd segment sizes on every backend, against SP 800-38A as it reads.

use fastrand::Rng;

use super::{Key, bytes, pieces};
use crate::Direction::{Decrypt, Encrypt};
use crate::InOut;
use crate::mode::internals::CfbSegments;

#[test]
fn every_size_in_pieces() {
    let rng = &mut Rng::with_seed(8);
    for size in (1..16).cycle().take(90) {
        let (key, iv, len) = (
            Key::any_size(rng),
            rng.u128(..).to_be_bytes(),
            rng.usize(..200),
        );
        let (plain, mut stream) = (bytes(rng, len), iv.to_vec());
        for segment in plain.chunks(size) {
            let keystream = key.reference.encrypt(*stream.last_chunk().unwrap());
            stream.extend(segment.iter().zip(keystream).map(|(a, b)| a ^ b));
        }
        for aes in &key.each {
            let [mut there, mut back] = [(); 2].map(|()| CfbSegments::new(&iv, size).unwrap());
            let mut data = std::vec![0; len];
            for piece in pieces(rng, len) {
                let piece = InOut::new(&plain[piece.clone()], &mut data[piece]).unwrap();
                there.apply(aes, Encrypt, piece);
            }
            assert_eq!(data, stream[16..], "{aes:?}, {size}");
            for piece in pieces(rng, len) {
                back.apply(aes, Decrypt, (&mut data[piece]).into());
            }
            assert_eq!(data, plain, "{aes:?}, {size}");
        }
    }
    assert!(
        [0, 16]
            .iter()
            .all(|&size| CfbSegments::new(&[0; 16], size).is_none())
    );
}
