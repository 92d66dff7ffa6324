//! Every backend and mode, at any length and cut anywhere, agrees with the reference.

#![no_main]

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use libfuzzer_sys::fuzz_target;
use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode::many::{self, Message};
use taes::mode::{
    Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, GcmEncryptor, GcmVerifier, Hctr2, Mode, Ofb, Stealing,
    Stream, Taes, Xts,
};
use taes::{Aes, Backend, Block, Error, InOut};
use taes_fuzz::{message, padded};
use taes_reference::{Cipher, mode as reference};

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Kind {
    Taes { fixed: bool, cs1: bool },
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Xts { sector: u16 },
    Gcm { iv: u8, aad: u16 },
    Cmac,
    Many { count: u8 },
    Hctr2 { tweak: u16, sector: u16 },
}

#[derive(Arbitrary, Debug)]
struct Case {
    kind: Kind,
    length: u16,
    key_size: u8,
    /// How many bits of the IV are set at its low end, but for the last byte, so that it carries.
    ones: u8,
    padding: bool,
    cuts: [u16; 4],
    iv: Block,
    key: [u8; 32],
    tweak: Option<Block>,
}

impl Case {
    fn key(&self) -> &[u8] {
        &self.key[..16 + 8 * usize::from(self.key_size % 3)]
    }

    fn iv(&self) -> u128 {
        u128::from_be_bytes(self.iv) | u128::MAX.unbounded_shr(self.ones.into()) & !0xff
    }

    /// XTS's second key, which must differ from the first.
    fn tweak_key(&self) -> Vec<u8> {
        self.key().iter().map(|byte| !byte).collect()
    }

    fn pieces<'a>(&self, mut data: &'a [u8]) -> Vec<&'a [u8]> {
        let mut cut = |at: u16| {
            data.split_off(..usize::from(at) % (data.len() + 1))
                .unwrap()
        };
        let mut pieces = self.cuts.map(&mut cut).to_vec();
        pieces.push(data);
        pieces
    }

    fn mode<'a>(&self, aes: &'a Aes, second: &'a Aes) -> Box<dyn Mode + 'a> {
        let iv = &self.iv().to_be_bytes();
        match self.kind {
            Kind::Taes { fixed, cs1 } => {
                let mode = if fixed {
                    Taes::fixed(aes, iv)
                } else {
                    Taes::new(aes, iv)
                };
                Box::new(mode.stealing(if cs1 { Stealing::Cs1 } else { Stealing::Cs2 }))
            }
            Kind::Ecb => Box::new(Ecb::new(aes)),
            Kind::Cbc => Box::new(Cbc::new(aes, iv)),
            Kind::Cfb => Box::new(Cfb::new(aes, iv)),
            Kind::Cfb8 => Box::new(Cfb8::new(aes, iv)),
            Kind::Ofb => Box::new(Ofb::new(aes, iv)),
            Kind::Ctr => Box::new(Ctr::new(aes, iv)),
            Kind::Xts { sector } => {
                let mut mode = Xts::new(aes, second, 16 + usize::from(sector)).unwrap();
                mode.seek(self.iv());
                Box::new(mode)
            }
            _ => unreachable!(),
        }
    }

    /// The reference's ciphertext, or `None` for a length that the mode must refuse.
    fn expected(&self, cipher: &Cipher, data: &[u8]) -> Option<Vec<u8>> {
        let iv = &self.iv().to_be_bytes();
        let too_short = |data: &[u8]| (1..16).contains(&data.len());
        Some(match self.kind {
            Kind::Taes { .. } if too_short(data) => return None,
            Kind::Ecb | Kind::Cbc if !data.len().is_multiple_of(16) => return None,
            Kind::Taes { fixed, cs1 } => reference::taes_encrypt(cipher, iv, fixed, cs1, data),
            Kind::Ecb => reference::ecb_encrypt(cipher, data),
            Kind::Cbc => reference::cbc_encrypt(cipher, iv, data),
            Kind::Cfb => reference::cfb_encrypt(cipher, iv, data),
            Kind::Cfb8 => reference::cfb8_encrypt(cipher, iv, data),
            Kind::Ofb => reference::ofb(cipher, iv, data),
            Kind::Ctr => reference::ctr(cipher, iv, data),
            Kind::Xts { sector } => {
                let second = Cipher::new(&self.tweak_key()).unwrap();
                let sectors = (0..)
                    .zip(data.chunks(16 + usize::from(sector)))
                    .map(|(i, unit)| {
                        let number = self.iv().wrapping_add(i);
                        (!too_short(unit))
                            .then(|| reference::xts_encrypt(cipher, &second, number, unit))
                    });
                sectors.collect::<Option<Vec<_>>>()?.concat()
            }
            _ => unreachable!(),
        })
    }

    fn streamed(
        &self,
        mode: impl Mode,
        direction: Direction,
        data: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let mut stream = if self.padding {
            Stream::padded(mode, direction)
        } else {
            Stream::new(mode, direction)
        };
        let mut output = Vec::new();
        for piece in self.pieces(data) {
            let mut part = vec![0; stream.update_len(piece.len())];
            assert_eq!(stream.update(piece, &mut part)?, part.len());
            output.extend(part);
        }
        let mut end = [0; 31];
        let length = stream.finish(&mut end)?;
        Ok([&output, &end[..length]].concat())
    }

    fn check_mode(&self, cipher: &Cipher, keys: &[Aes], plaintext: &[u8]) {
        let pads = self.padding && matches!(self.kind, Kind::Ecb | Kind::Cbc);
        let whole = if pads { &padded(plaintext) } else { plaintext };
        let expected = self.expected(cipher, whole);
        for aes in keys {
            let (name, second) = (
                aes.backend().name(),
                Aes::with_backend(&self.tweak_key(), aes.backend()).unwrap(),
            );
            let mode = || self.mode(aes, &second);
            assert_eq!(
                self.streamed(mode(), Encrypt, plaintext).ok(),
                expected,
                "{name}"
            );
            let mut buffer = whole.to_vec();
            let result = mode().encrypt(&mut buffer);
            assert_eq!(result.is_ok(), expected.is_some(), "{name}");
            assert_eq!(buffer, expected.as_deref().unwrap_or(whole), "{name}");
            if let Some(ciphertext) = &expected {
                assert_eq!(
                    self.streamed(mode(), Decrypt, ciphertext).unwrap(),
                    plaintext,
                    "{name}"
                );
                mode().decrypt(&mut buffer).unwrap();
                assert_eq!(buffer, whole, "{name}");
            }
        }
    }

    /// `tag` with one bit changed.
    fn forged(&self, tag: Block) -> Block {
        (u128::from_le_bytes(tag) ^ 1 << (self.ones % 128)).to_le_bytes()
    }

    fn check_gcm(
        &self,
        cipher: &Cipher,
        keys: &[Aes],
        iv: &[u8],
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<(), Error> {
        let (ciphertext, tag) = reference::gcm_encrypt(cipher, iv, aad, plaintext);
        for aes in keys {
            let (name, gcm) = (aes.backend().name(), Gcm::new(aes.clone()));
            let mut buffer = plaintext.to_vec();
            assert_eq!(
                (gcm.encrypt(iv, aad, &mut buffer)?, &buffer),
                (tag, &ciphertext),
                "{name}"
            );
            assert_eq!(
                gcm.decrypt(iv, aad, &mut buffer, &self.forged(tag)),
                Err(Error::Tag)
            );
            assert_eq!(buffer, ciphertext, "{name}");
            gcm.decrypt(iv, aad, &mut buffer, &tag)?;
            assert_eq!(buffer, plaintext, "{name}");

            let mut encryptor = GcmEncryptor::new(&gcm, iv, aad)?;
            let mut verifier = GcmVerifier::new(&gcm, iv, aad)?;
            let mut parts = Vec::new();
            for piece in self.pieces(plaintext) {
                let mut part = vec![0; piece.len()];
                encryptor.update(InOut::new(piece, &mut part)?)?;
                verifier.update(&part)?;
                parts.push(part);
            }
            assert_eq!(
                (encryptor.finish(), &parts.concat()),
                (tag, &ciphertext),
                "{name}"
            );
            let mut decryptor = verifier.verify(&tag)?;
            parts
                .iter_mut()
                .try_for_each(|part| decryptor.update(part))?;
            assert_eq!(parts.concat(), plaintext, "{name}");
        }
        Ok(())
    }

    fn check_hctr2(&self, cipher: &Cipher, keys: &[Aes], tweak: &[u8], size: usize, data: &[u8]) {
        let encrypt = |tweak: &[u8], message: &[u8]| {
            (message.len() >= 16).then(|| reference::hctr2_encrypt(cipher, tweak, message))
        };
        let sectors = (0..).zip(data.chunks(size)).map(|(i, sector)| {
            let tweak = [self.iv().wrapping_add(i).to_le_bytes(), [0; 16]];
            encrypt(tweak.as_flattened(), sector)
        });
        let in_sectors = sectors.collect::<Option<Vec<_>>>().map(|all| all.concat());
        let whole = encrypt(tweak, data);
        for aes in keys {
            let (name, hctr2) = (aes.backend().name(), Hctr2::new(aes.clone()));
            // What is refused must be left as it was.
            let mut buffer = data.to_vec();
            let result = hctr2.encrypt(tweak, &mut buffer);
            assert_eq!(result.map(|()| &buffer).ok(), whole.as_ref(), "{name}");
            assert_eq!(hctr2.decrypt(tweak, &mut buffer), result, "{name}");
            assert_eq!(buffer, data, "{name}");

            let result = hctr2.encrypt_sectors(size, self.iv(), &mut buffer);
            assert_eq!(result.map(|()| &buffer).ok(), in_sectors.as_ref(), "{name}");
            assert_eq!(hctr2.decrypt_sectors(size, self.iv(), &mut buffer), result);
            assert_eq!(buffer, data, "{name}");
        }
    }

    /// The messages are parts of `data`, at lengths that the key's bytes choose.
    fn check_many(&self, cipher: &Cipher, keys: &[Aes], count: usize, data: &[u8]) {
        let part = |i: usize| &data[..usize::from(self.key[i % 32]) % (data.len() + 1)];
        let texts = Vec::from_iter((0..count).map(part));
        let iv = |i: usize| self.iv().wrapping_add(i as u128).to_be_bytes();
        let ivs = Vec::from_iter((0..count).map(iv));
        let check = |keep: usize,
                     ours: fn(&Aes, &mut [Message<'_>]),
                     theirs: fn(&Cipher, &Block, &[u8]) -> Vec<u8>| {
            let plain = Vec::from_iter(texts.iter().map(|text| text[..text.len() & keep].to_vec()));
            let expected = Vec::from_iter((0..count).map(|i| theirs(cipher, &ivs[i], &plain[i])));
            for aes in keys {
                let mut buffers = plain.clone();
                let pairs = ivs.iter().zip(&mut buffers);
                let mut messages = Vec::from_iter(pairs.map(|(iv, text)| Message::new(iv, text)));
                ours(aes, &mut messages);
                assert_eq!(buffers, expected, "{}", aes.backend().name());
            }
        };
        let cbc = |aes: &Aes, all: &mut [Message<'_>]| many::encrypt_cbc(aes, all).unwrap();
        check(!15, cbc, reference::cbc_encrypt);
        check(!0, many::encrypt_cfb, reference::cfb_encrypt);
        check(!0, many::encrypt_ofb, reference::ofb);
        let expected = Vec::from_iter(texts.iter().map(|text| reference::cmac(cipher, text)));
        for aes in keys {
            let mut tags = vec![[0; 16]; count];
            many::cmac(aes, &texts, &mut tags).unwrap();
            assert_eq!(tags, expected, "{}", aes.backend().name());
        }
    }

    fn check_cmac(&self, cipher: &Cipher, keys: &[Aes], data: &[u8]) {
        let tag = reference::cmac(cipher, data);
        for aes in keys {
            let mut cmac = Cmac::new(aes);
            self.pieces(data)
                .iter()
                .for_each(|piece| cmac.update(piece));
            assert_eq!(cmac.finish(), tag, "{}", aes.backend().name());
            cmac.update(data);
            assert_eq!(cmac.verify(&self.forged(tag)), Err(Error::Tag));
        }
    }
}

fuzz_target!(|case: Case| {
    let mut cipher = Cipher::new(case.key()).unwrap();
    let mut keys: Vec<Aes> = Backend::available()
        .map(|backend| Aes::with_backend(&case.key, backend).unwrap())
        .collect();
    for aes in &mut keys {
        aes.set_key(case.key()).unwrap();
    }
    if let Some(tweak) = &case.tweak {
        cipher = cipher.tweaked(tweak);
        keys = keys.iter().map(|aes| aes.tweaked(tweak)).collect();
    }
    // Mostly a few batches; at times past a whole window of 256 tweaks. CFB8 takes a block a byte.
    let longest = match case.kind {
        Kind::Cfb8 => 80,
        _ if case.length >= 0xf000 => 9000,
        _ => 700,
    };
    let data = message(usize::from(case.length) % longest);
    match case.kind {
        Kind::Gcm { iv, aad } => {
            let iv = &case.iv.repeat(3)[..if (1..=48).contains(&iv) {
                iv.into()
            } else {
                12
            }];
            case.check_gcm(&cipher, &keys, iv, &message(usize::from(aad) % 600), &data)
                .unwrap();
        }
        Kind::Hctr2 { tweak, sector } => {
            let tweak = message(usize::from(tweak) % 600);
            case.check_hctr2(&cipher, &keys, &tweak, 16 + usize::from(sector), &data);
        }
        Kind::Cmac => case.check_cmac(&cipher, &keys, &data),
        Kind::Many { count } => case.check_many(&cipher, &keys, usize::from(count % 40), &data),
        Kind::Xts { .. } if case.key().len() == 24 => {}
        _ => case.check_mode(&cipher, &keys, &data),
    }
});
