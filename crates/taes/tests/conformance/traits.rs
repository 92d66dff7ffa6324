//! Third-party mode crates on our cipher, against our own modes and the published answers.

use fastrand::Rng;
use taes::mode::{Cbc, Ctr, Gcm, Mode};
use taes::traits::aead::{Aead, AeadInOut, Payload};
use taes::traits::cipher::consts::{U8, U16};
use taes::traits::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InOutBuf,
    InnerIvInit, KeyInit, KeyIvInit, StreamCipher,
};
use taes::traits::rand_core::{Rng as _, SeedableRng};
use taes::traits::{Aes128, Aes128Gcm, Aes192, Aes256, Aes256Gcm, AesGcm, AesRng};
use taes::{Aes, CtrDrbg, Error};

use crate::support::{block, bytes, hex, on_every_backend};

/// Two parallel batches and a tail.
const LEN: usize = 16 * 150;

#[test]
fn the_ctr_crate_agrees_with_our_mode() {
    let random = &mut Rng::with_seed(1);
    let (key, iv, plain) = (bytes(random, 24), bytes(random, 16), bytes(random, LEN + 5));
    let (mut theirs, mut ours) = (plain.clone(), plain);
    let mut ctr = ctr::Ctr128BE::<Aes192>::new_from_slices(&key, &iv).unwrap();
    ctr.apply_keystream(&mut theirs);
    let mut ctr = Ctr::new(Aes::new(&key).unwrap(), &block(&iv));
    ctr.encrypt(&mut ours[..]).unwrap();
    assert_eq!(theirs, ours);
}

#[test]
fn the_cbc_crate_agrees_on_every_backend_and_with_a_tweak() {
    let random = &mut Rng::with_seed(2);
    let (iv, plain) = (block(&bytes(random, 16)), bytes(random, LEN));
    for aes in on_every_backend(&bytes(random, 32)) {
        let aes = aes.tweaked(&[9; 16]);
        let (mut theirs, mut ours) = (plain.clone(), plain.clone());
        Cbc::new(&aes, &iv).encrypt(&mut ours[..]).unwrap();

        let cipher = Aes256::try_from(aes).unwrap();
        cbc::Encryptor::inner_iv_init(&cipher, &iv.into())
            .encrypt_blocks(Array::slice_as_chunks_mut(&mut theirs).0);
        assert_eq!(theirs, ours);
        cbc::Decryptor::inner_iv_init(&cipher, &iv.into())
            .decrypt_blocks(Array::slice_as_chunks_mut(&mut theirs).0);
        assert_eq!(theirs, plain);
    }
}

/// A lone block has a path of its own.
#[test]
fn single_blocks_agree_for_every_size_on_every_backend() {
    let random = &mut Rng::with_seed(5);
    for size in [16, 24, 32] {
        for aes in on_every_backend(&bytes(random, size)) {
            let plain = block(&bytes(random, 16));
            let (mut theirs, mut ours) = (Array(plain), plain);
            aes.encrypt_block(&mut ours);
            BlockCipherEncrypt::encrypt_block(&aes, &mut theirs);
            assert_eq!(theirs, ours);
            BlockCipherDecrypt::decrypt_block(&aes, &mut theirs);
            assert_eq!(theirs, plain);
        }
    }
}

/// CCM is a mode that the library lacks. This is example 2 of SP 800-38C.
#[test]
fn the_ccm_crate_gives_nists_answer() {
    use taes::traits::cipher::consts::U6;
    let counting = |from: u8, len: u8| (from..from + len).collect::<Vec<_>>();
    let ccm = ccm::Ccm::<Aes128, U6, U8>::new_from_slice(&counting(0x40, 16)).unwrap();
    let payload = Payload {
        msg: &counting(0x20, 16),
        aad: &counting(0, 16),
    };
    let sealed = ccm.encrypt(counting(0x10, 8)[..].try_into().unwrap(), payload);
    let expected = hex("d2a1f0e051ea5f62081a7792073d593d1fc64fbfaccd");
    assert_eq!(sealed, Ok(expected));
}

#[test]
fn blocks_go_from_buffer_to_buffer() {
    let random = &mut Rng::with_seed(3);
    let (key, plain) = (bytes(random, 16), bytes(random, LEN));
    let (cipher, aes) = (
        Aes128::new_from_slice(&key).unwrap(),
        Aes::new(&key).unwrap(),
    );
    let plain = Array::slice_as_chunks(&plain).0;
    let mut encrypted = vec![Array::default(); plain.len()];
    cipher.encrypt_blocks_b2b(plain, &mut encrypted).unwrap();
    for (plain, encrypted) in plain.iter().zip(&encrypted) {
        let mut single = plain.0;
        aes.encrypt_block(&mut single);
        assert_eq!(single, encrypted.0);
        let mut back = Array::default();
        cipher.decrypt_block_b2b(encrypted, &mut back);
        assert_eq!(back, *plain);
    }
}

#[test]
fn a_key_of_another_size_does_not_convert() {
    let aes = Aes::new(&[0; 32]).unwrap();
    assert_eq!(Aes128::try_from(aes).err(), Some(Error::KeyBits(256)));
}

/// Test case 2 of McGrew and Viega's GCM specification.
#[test]
fn gcm_gives_the_published_answer() {
    let sealed = Aes128Gcm::new(&[0; 16].into()).encrypt(&[0; 12].into(), &[0; 16][..]);
    let expected = hex("0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
    assert_eq!(sealed, Ok(expected));
}

#[test]
fn gcm_takes_other_nonce_sizes_and_two_buffers() {
    let random = &mut Rng::with_seed(4);
    let (key, nonce, plain) = (bytes(random, 32), [5; 16], bytes(random, LEN + 3));
    let mut expected = plain.clone();
    let gcm = Gcm::new(Aes::new(&key).unwrap());
    let expected_tag = gcm.encrypt(&nonce, b"header", &mut expected[..]).unwrap();

    let cipher = AesGcm::<Aes256, U16>::new_from_slice(&key).unwrap();
    let mut output = vec![0; plain.len()];
    let buffers = InOutBuf::new(&plain, &mut output).unwrap();
    let tag = cipher.encrypt_inout_detached(&nonce.into(), b"header", buffers);
    assert_eq!((tag, output), (Ok(expected_tag.into()), expected));
}

#[test]
fn gcm_refuses_any_changed_byte() {
    let (cipher, nonce) = (Aes256Gcm::new(&[1; 32].into()), [2; 12].into());
    let sealed = cipher.encrypt(&nonce, &b"message"[..]).unwrap();
    assert_eq!(cipher.decrypt(&nonce, &sealed[..]).unwrap(), b"message");
    for at in 0..sealed.len() {
        let mut forged = sealed.clone();
        forged[at] ^= 1;
        assert!(cipher.decrypt(&nonce, &forged[..]).is_err());
    }
}

#[test]
fn the_generator_hands_out_the_drbgs_bytes() {
    let (mut rng, mut drbg) = (AesRng::from_seed([3; 32]), CtrDrbg::from_seed(&[3; 32]));
    let mut expected = [0; 1024];
    for _ in 0..2 {
        drbg.fill(&mut expected);
        let drawn = (0..128).flat_map(|_| rng.next_u64().to_le_bytes());
        assert_eq!(drawn.collect::<Vec<_>>(), expected);
    }
    let mut bytes = [0; 1024];
    rng.fill_bytes(&mut bytes);
    drbg.fill(&mut expected);
    assert_eq!(bytes, expected);
}
