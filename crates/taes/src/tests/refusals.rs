//! Bad input is refused by name, and left as it was.

use std::vec;

use crate::Direction::{Decrypt, Encrypt};
use crate::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Gcm, Mode, Ofb, Stream, Taes, Xts, unpad};
use crate::{Aes, Backend, Error, InOut};

fn key(byte: u8, len: usize) -> Aes {
    Aes::new(&vec![byte; len]).unwrap()
}

fn assert_refuses(mode: &(impl Mode + Clone), len: usize, error: Error) {
    for direction in [Encrypt, Decrypt] {
        let mut data = vec![7; len];
        assert_eq!(
            mode.clone().apply(direction, (&mut data).into()),
            Err(error),
            "{len}"
        );
        assert_eq!(data, vec![7; len]);

        let mut stream = Stream::new(mode.clone(), direction);
        stream.update(&data, &mut vec![0; len]).unwrap();
        assert_eq!(stream.finish(&mut [0; 32]), Err(error), "{len}");
    }
}

#[test]
fn keys_ivs_and_names() {
    for len in (0..70).filter(|len| ![16, 24, 32].contains(len)) {
        assert_eq!(Aes::new(&vec![0; len]).err(), Some(Error::KeyLength(len)));
    }
    assert_eq!(
        Gcm::new(key(1, 16)).encrypt(&[], &[], &mut [0]),
        Err(Error::EmptyIv)
    );
    assert_eq!(Backend::by_name("fast"), Err(Error::UnknownBackend));
    let foreign = if cfg!(target_arch = "aarch64") {
        "aesni"
    } else {
        "armv8"
    };
    assert_eq!(
        Backend::by_name(foreign),
        Err(Error::UnavailableBackend(foreign))
    );
}

#[test]
fn lengths_that_a_mode_cannot_take() {
    let (aes, other) = (key(1, 16), key(2, 16));
    let xts = Xts::new(&aes, &other, 512).unwrap();
    for len in 1..16 {
        assert_refuses(&Taes::new(&aes, &[0; 16]), len, Error::TooShort);
        assert_refuses(&xts, len, Error::TooShort);
        assert_refuses(&xts, 1024 + len, Error::TooShort);
        assert_refuses(&Ecb::new(&aes), 32 + len, Error::PartialBlock);
        assert_refuses(&Cbc::new(&aes, &[0; 16]), len, Error::PartialBlock);
    }
}

#[test]
fn nothing_follows_a_stolen_block() {
    let (aes, other) = (key(1, 16), key(2, 16));
    let mut taes = Taes::new(&aes, &[0; 16]);
    let mut xts = Xts::new(&aes, &other, 512).unwrap();
    for mode in [&mut taes as &mut dyn Mode, &mut xts] {
        assert_eq!(mode.apply(Encrypt, (&mut [0; 17]).into()), Ok(()));
        assert_eq!(mode.apply(Encrypt, (&mut [0; 0]).into()), Ok(()));
        assert_eq!(
            mode.apply(Encrypt, (&mut [0; 16]).into()),
            Err(Error::Finished)
        );
    }
}

#[test]
fn a_message_keeps_its_direction() {
    let (aes, other, iv) = (key(1, 16), key(2, 16), &[0; 16]);
    let modes: [&mut dyn Mode; _] = [
        &mut Taes::new(&aes, iv),
        &mut Xts::new(&aes, &other, 16).unwrap(),
        &mut Cbc::new(&aes, iv),
        &mut Cfb::new(&aes, iv),
        &mut Cfb8::new(&aes, iv),
        &mut Ofb::new(&aes, iv),
        &mut Ctr::new(&aes, iv),
    ];
    for mode in modes {
        let mut data = [7; 32];
        mode.apply(Encrypt, (&mut data).into()).unwrap();
        let ciphertext = data;
        assert_eq!(
            mode.apply(Decrypt, (&mut data).into()),
            Err(Error::DirectionChanged)
        );
        assert_eq!(data, ciphertext);
    }
}

#[test]
fn xts_keys_and_sector_sizes() {
    let new = |a, b, size| Xts::new(key(1, a), key(2, b), size).err();
    assert_eq!(new(24, 24, 512), Some(Error::XtsKeySizes));
    assert_eq!(new(16, 32, 512), Some(Error::XtsKeySizes));
    for size in [0, 15, (16 << 20) + 1] {
        assert_eq!(new(16, 16, size), Some(Error::SectorSize(size)));
    }
    assert_eq!(new(32, 32, 16 << 20), None);

    for len in [16, 32] {
        let mut equal = Xts::new(key(1, len), key(1, len), 512).unwrap();
        assert_eq!(equal.encrypt(&mut [0; 16]), Err(Error::EqualKeys));
        assert_eq!(equal.decrypt(&mut [0; 16]), Ok(()));

        let mut nearly = vec![1; len];
        nearly[len - 1] = 0;
        let mut unequal = Xts::new(key(1, len), Aes::new(&nearly).unwrap(), 512).unwrap();
        assert_eq!(unequal.encrypt(&mut [0; 16]), Ok(()));
    }
}

#[test]
fn every_byte_of_padding_is_checked() {
    for count in 0..=255 {
        let kept = 16_usize.checked_sub(count.into()).filter(|_| count > 0);
        assert_eq!(unpad(&[count; 16]), kept.ok_or(Error::Padding));
        for (place, bit) in (0..15).flat_map(|place| (0..8).map(move |bit| (place, bit))) {
            let mut block = [count; 16];
            block[place] ^= 1 << bit;
            assert_eq!(
                unpad(&block),
                kept.filter(|&kept| place < kept).ok_or(Error::Padding)
            );
        }
    }
}

#[test]
fn a_padded_message_has_a_whole_last_block() {
    let aes = key(1, 16);
    for (len, error) in [
        (0, Error::Padding),
        (16, Error::Padding),
        (17, Error::PartialBlock),
    ] {
        let mut stream = Stream::padded(Ecb::new(&aes), Decrypt);
        stream.update(&vec![0; len], &mut [0; 16]).unwrap();
        assert_eq!(stream.finish(&mut [0; 32]), Err(error));
    }
    assert_eq!(
        Stream::padded(Ctr::new(&aes, &[0; 16]), Encrypt).finish(&mut []),
        Ok(0)
    );
}

#[test]
fn a_short_output_buffer_loses_nothing() {
    let error = Error::OutputLength {
        needed: 16,
        given: 15,
    };
    assert_eq!(InOut::new(&[0; 16], &mut [0; 15]).err(), Some(error));

    let aes = key(1, 16);
    let (mut expected, mut output) = ([7; 16], [0; 16]);
    aes.encrypt_block(&mut expected);
    let mut stream = Stream::new(Ecb::new(&aes), Encrypt);
    assert_eq!(stream.update(&[7; 5], &mut []), Ok(0));
    assert_eq!(stream.update(&[7; 11], &mut output[..15]), Err(error));
    assert_eq!(stream.update(&[7; 11], &mut output), Ok(16));
    assert_eq!(output, expected);
}
