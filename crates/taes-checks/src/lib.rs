//! The operations that must run in constant time, for the `memcheck` and `timing` programs.
//!
//! Each has the same lengths, and the same checks pass or fail, whatever its key and data are. So
//! any difference that either program sees comes from a secret.

use std::hint::black_box;

use taes::mode::bare;
use taes::mode::internals::{
    Behind, CcmOnePass, CfbSegments, GcmOnePass, LazyGcm, Ocb, OcbOnePass,
};
use taes::mode::many::{self, Message};
use taes::mode::{
    Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, GcmEncryptor, GcmVerifier, Hctr2, Mode, Ofb, Stealing,
    Stream, Taes, Xts,
};
use taes::{Aes, Block, CtrDrbg, Direction, Error, InOut};

/// Works under a secret key on at least 64 bytes of secret data, and leaves a result in them.
pub type Operation = fn(&Aes, &mut [u8]) -> Result<(), Error>;

/// Public. As a counter or a tweak, it carries after a few blocks.
const IV: &Block = b"a public value\xff\xfa";

/// Every operation, with its name.
pub const OPERATIONS: &[(&str, Operation)] = &[
    ("key expansion", key_expansion),
    ("one block", one_block),
    ("T-AES", |aes, data| both_ways(|| Taes::new(aes, IV), data)),
    ("T-AES, fixed, cs1", |aes, data| {
        both_ways(|| Taes::fixed(aes, IV).stealing(Stealing::Cs1), data)
    }),
    ("T-AES and CTR, short", short_calls),
    ("T-AES, held back", taes_behind),
    ("ECB", |aes, data| both_ways(|| Ecb::new(aes), blocks(data))),
    ("CBC", |aes, data| {
        both_ways(|| Cbc::new(aes, IV), blocks(data))
    }),
    ("CFB128", |aes, data| both_ways(|| Cfb::new(aes, IV), data)),
    ("CFB8", |aes, data| both_ways(|| Cfb8::new(aes, IV), data)),
    ("CFB40", cfb40),
    ("OFB", |aes, data| both_ways(|| Ofb::new(aes, IV), data)),
    ("CTR", |aes, data| both_ways(|| Ctr::new(aes, IV), data)),
    ("XTS", xts),
    ("modes without state", bare_modes),
    ("HCTR2", hctr2),
    ("GCM", gcm),
    ("GCM in two passes", gcm_in_two_passes),
    ("GCM in one pass", gcm_in_one_pass),
    ("CCM", ccm),
    ("OCB", ocb),
    ("CMAC", cmac),
    ("many messages", many_messages),
    ("padding", padding),
    ("CTR_DRBG", drbg),
];

fn blocks(data: &mut [u8]) -> &mut [u8] {
    data.as_chunks_mut::<16>().0.as_flattened_mut()
}

fn first_block(data: &mut [u8]) -> &mut Block {
    data.first_chunk_mut().expect("there are 64 bytes")
}

/// A tag that is always wrong. The secret data decide which of its bytes is the first wrong one.
fn forge(tag: &Block, data: &mut [u8]) -> Block {
    let difference = u128::from_be_bytes(*first_block(data)) | 1;
    (u128::from_be_bytes(*tag) ^ difference).to_be_bytes()
}

fn both_ways<M: Mode>(new: impl Fn() -> M, data: &mut [u8]) -> Result<(), Error> {
    let mut copy = vec![0; data.len()];
    new().encrypt(InOut::new(data, &mut copy)?)?;
    black_box(copy);
    new().encrypt(&mut *data)?;
    new().decrypt(data)
}

fn key_expansion(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let mut expanded = Aes::with_backend(&data[..aes.bits() / 8], aes.backend())?;
    black_box(&mut expanded).set_key(&data[1..][..aes.bits() / 8])?;
    let tweaked = black_box(expanded.tweaked(IV));
    *first_block(data) = tweaked.round_keys()[10];
    Ok(())
}

fn one_block(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    aes.encrypt_block(first_block(data));
    aes.decrypt_block(first_block(data));
    Ok(())
}

/// These have kernels of their own, unless the count carries.
fn short_calls(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (len, count) = (data.len().min(16 + data.len() % 113), &[1; 16]);
    both_ways(|| Taes::new(aes, count), blocks(&mut data[..len]))?;
    both_ways(|| Ctr::new(aes, count), &mut data[..len])
}

/// As the OpenSSL provider runs it.
fn taes_behind(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let mut held = *first_block(data);
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        Taes::new(aes, IV).apply_behind(direction, &mut held, blocks(data).into())?;
    }
    Ok(())
}

/// As the OpenSSL provider runs them. One block has kernels of its own.
fn bare_modes(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    // With a bit of difference, the halves are never equal.
    let mut key = [*first_block(data); 2];
    key[1][0] ^= 1;
    assert!(!bare::has_equal_halves(key.as_flattened()));
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        let [iv, block] = &mut key;
        bare::cbc(aes, direction, iv, block.into());
        bare::cfb(aes, direction, iv, block.into());
        bare::xts(aes, direction, block, data.into());
    }
    Ok(())
}

fn xts(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    if aes.bits() == 192 {
        return one_block(aes, data);
    }
    let mut key = aes.round_keys().as_flattened()[..aes.bits() / 8].to_vec();
    key[0] ^= 1;
    let tweak_key = Aes::with_backend(&key, aes.backend())?;
    // Two sectors, so that ciphertext stealing runs both in a full one and in a short last one.
    let size = data.len() - 19;
    both_ways(|| Xts::new(aes, &tweak_key, size).unwrap(), data)
}

fn hctr2(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    // Here even the tweak is secret.
    let (hctr2, tweak) = (Hctr2::new(aes.clone()), data[..21].to_vec());
    hctr2.encrypt(&tweak, &mut *data)?;
    hctr2.decrypt_sectors(data.len() - 19, 7, data)
}

fn gcm(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (gcm, aad) = (Gcm::new(aes.clone()), data.to_vec());
    // An IV of any length but 12 goes through GHASH, which makes the counter a secret.
    for iv in [&IV[..12], IV] {
        let tag = gcm.encrypt(iv, &aad, &mut *data)?;
        gcm.decrypt(iv, &aad, &mut *data, &tag)?;
        // Short messages have a kernel of their own, with a path for each number of registers and of runs.
        for len in [11, data.len() / 4, data.len() / 2, data.len()] {
            let (aad, short) = (&aad[..13], &mut data[..len]);
            let tag = gcm.encrypt(iv, aad, &mut *short)?;
            gcm.decrypt(iv, aad, short, &tag)?;
        }
    }
    let tag = gcm.encrypt(IV, &[], &mut [0; 0])?;
    let verdict = gcm.decrypt(IV, &[], &mut [0; 0], &forge(&tag, data));
    assert_eq!(verdict, Err(Error::Tag));
    Ok(())
}

fn gcm_in_two_passes(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let gcm = Gcm::new(aes.clone());
    let (head, rest) = data.split_at_mut(21);
    let mut encryptor = GcmEncryptor::new(&gcm, IV, &[])?;
    encryptor.update(&mut *head)?;
    encryptor.update(&mut *rest)?;
    let mut verifier = GcmVerifier::new(&gcm, IV, &[])?;
    verifier.update(head)?;
    verifier.update(rest)?;
    let mut decryptor = verifier.verify(&encryptor.finish())?;
    decryptor.update(head)?;
    decryptor.update(rest)
}

/// As the OpenSSL provider runs it.
fn gcm_in_one_pass(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (mut gcm, aad) = (Gcm::new(aes.clone()), data[..21].to_vec());
    gcm.set_key(&data[..aes.bits() / 8])?;
    let mut lazy = LazyGcm::new(gcm);
    lazy.set_key(&data[1..][..aes.bits() / 8])?;
    let gcm = lazy.covering(data.len() + 48);
    let tag = gcm.encrypt(IV, &aad, &mut *data)?;
    let (head, rest) = data.split_at_mut(21);
    let mut message = GcmOnePass::new(gcm, IV)?;
    message.associate(gcm, &aad)?;
    message.apply(gcm, Direction::Decrypt, head.into())?;
    message.apply(gcm, Direction::Decrypt, rest.into())?;
    message.verify(gcm, &tag[..12])
}

fn cfb40(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        let mut cfb = CfbSegments::new(IV, 5).expect("it is a segment size");
        cfb.apply(aes, direction, data.into());
    }
    Ok(())
}

fn ccm(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (aad, len) = (data[..41].to_vec(), data.len() as u64);
    let start = || CcmOnePass::new(aes, &IV[..12], 16, &aad, len);
    let (mut there, mut back) = (start()?, start()?);
    there.apply(aes, Direction::Encrypt, data.into())?;
    let (head, rest) = data.split_at_mut(21);
    back.apply(aes, Direction::Decrypt, head.into())?;
    back.apply(aes, Direction::Decrypt, rest.into())?;
    back.verify(aes, &there.tag(aes)?)
}

fn ocb(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (key, aad) = (&Ocb::new(aes.clone()), data[..41].to_vec());
    let mut run = |direction| {
        let mut message = OcbOnePass::new(key, &IV[..12], 16)?;
        message.associate(key, &aad)?;
        message.apply(key, direction, data.into())?;
        Ok(message)
    };
    let tag = run(Direction::Encrypt)?.tag(key);
    run(Direction::Decrypt)?.verify(key, &tag)
}

fn cmac(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let mut cmac = Cmac::new(aes);
    // A whole last block and a partial one take different subkeys.
    cmac.update(blocks(data));
    let tag = cmac.finish();
    cmac.update(blocks(data));
    cmac.verify(&tag)?;
    cmac.update(&data[..21]);
    let tag = cmac.finish();
    cmac.update(&data[..21]);
    assert_eq!(cmac.verify(&forge(&tag, data)), Err(Error::Tag));
    *first_block(data) = tag;
    Ok(())
}

fn many_messages(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    // Three lengths, so that messages end at different times and the last one runs alone.
    fn cut(data: &mut [u8], [first, second]: [usize; 2]) -> [Message<'_>; 3] {
        let (first, rest) = data.split_at_mut(first);
        let (second, third) = rest.split_at_mut(second);
        [first, second, third].map(|text| Message::new(IV, text))
    }
    many::encrypt_cbc(aes, &mut cut(blocks(data), [16, 32]))?;
    many::encrypt_cfb(aes, &mut cut(data, [21, 33]));
    many::encrypt_ofb(aes, &mut cut(data, [21, 33]));
    let mut tags = [[0; 16]; 3];
    many::cmac(aes, &[data, &data[..48], &data[..21]], &mut tags)?;
    data[..48].copy_from_slice(tags.as_flattened());
    Ok(())
}

fn padding(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    for (last, verdict) in [([3, 3, 3], Ok(13)), ([2, 3, 3], Err(Error::Padding))] {
        let mut block = *first_block(data);
        block[13..].copy_from_slice(&last);
        // Passing through the cipher makes the padding as secret as the rest.
        aes.encrypt_block(&mut block);
        let mut stream = Stream::padded(Ecb::new(aes), Direction::Decrypt);
        stream.update(&block, data)?;
        assert_eq!(stream.finish(data), verdict);
    }
    Ok(())
}

fn drbg(aes: &Aes, data: &mut [u8]) -> Result<(), Error> {
    let (bits, backend) = (aes.bits(), aes.backend());
    let seed = data[..bits / 8 + 16].to_vec();
    for mut drbg in [
        CtrDrbg::instantiate(bits, &seed, &seed, &seed, backend)?,
        CtrDrbg::instantiate_without_df(bits, &seed, &seed, backend)?,
    ] {
        drbg.generate(data, &seed)?;
        drbg.reseed(&seed, &seed)?;
        drbg.fill(data);
    }
    Ok(())
}
