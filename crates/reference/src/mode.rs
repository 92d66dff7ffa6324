//! The modes, each as its standard reads. They only encrypt: to check a decryption, give it their
//! output. A length that a mode does not define is a fault of the calling test, so they panic on it.

use crate::{Block, Cipher, xor};
use alloc::vec::Vec;

/// The T-AES mode: block `i` under `tweak + i`, counted big-endian, or under `tweak` alone if
/// `fixed`. A last partial block takes ciphertext stealing. The short piece of ciphertext goes
/// last, or with `cs1` before the last whole block.
///
/// # Panics
/// On 1 to 15 bytes.
pub fn taes_encrypt(
    cipher: &Cipher,
    tweak: &Block,
    fixed: bool,
    cs1: bool,
    data: &[u8],
) -> Vec<u8> {
    with_stealing(data, cs1, |i, block| {
        let tweak = add(tweak, if fixed { 0 } else { i });
        cipher.tweaked(&tweak).encrypt(block)
    })
}

/// ECB (SP 800-38A, section 6.1), without padding.
///
/// # Panics
/// On a partial block.
pub fn ecb_encrypt(cipher: &Cipher, data: &[u8]) -> Vec<u8> {
    whole_blocks(data)
        .flat_map(|block| cipher.encrypt(block))
        .collect()
}

/// CBC (SP 800-38A, section 6.2), without padding.
///
/// # Panics
/// On a partial block.
pub fn cbc_encrypt(cipher: &Cipher, iv: &Block, data: &[u8]) -> Vec<u8> {
    let mut previous = *iv;
    let chain = |block| {
        previous = cipher.encrypt(xor(block, previous));
        previous
    };
    whole_blocks(data).flat_map(chain).collect()
}

/// CFB with 128-bit segments (SP 800-38A, section 6.3).
pub fn cfb_encrypt(cipher: &Cipher, iv: &Block, data: &[u8]) -> Vec<u8> {
    cfb(cipher, iv, data, 16)
}

/// CFB with 8-bit segments (SP 800-38A, section 6.3).
pub fn cfb8_encrypt(cipher: &Cipher, iv: &Block, data: &[u8]) -> Vec<u8> {
    cfb(cipher, iv, data, 1)
}

/// OFB (SP 800-38A, section 6.4), which is its own inverse.
pub fn ofb(cipher: &Cipher, iv: &Block, data: &[u8]) -> Vec<u8> {
    let mut output = *iv;
    with_keystream(data, |_| {
        output = cipher.encrypt(output);
        output
    })
}

/// CTR (SP 800-38A, section 6.5) with a 128-bit big-endian counter, which is its own inverse.
pub fn ctr(cipher: &Cipher, counter: &Block, data: &[u8]) -> Vec<u8> {
    with_keystream(data, |i| cipher.encrypt(add(counter, i)))
}

/// XTS (IEEE 1619) on one data unit.
///
/// # Panics
/// On 1 to 15 bytes.
pub fn xts_encrypt(data_key: &Cipher, tweak_key: &Cipher, sector: u128, unit: &[u8]) -> Vec<u8> {
    let mut mask = tweak_key.encrypt(sector.to_le_bytes());
    with_stealing(unit, false, |_, block| {
        let output = xor(data_key.encrypt(xor(block, mask)), mask);
        mask = double(u128::from_le_bytes(mask)).to_le_bytes();
        output
    })
}

/// GCM (SP 800-38D, section 7.1). Returns the ciphertext and the tag.
pub fn gcm_encrypt(cipher: &Cipher, iv: &[u8], aad: &[u8], data: &[u8]) -> (Vec<u8>, Block) {
    let h = u128::from_be_bytes(cipher.encrypt([0; 16]));
    let j0 = match iv.len() {
        12 => u128::from_be_bytes(zero_padded(iv)) | 1,
        _ => ghash(h, &[], iv),
    };
    // Only the last 32 bits count.
    let keystream = |i: u128| {
        let low = u128::from(u32::MAX);
        cipher.encrypt(((j0 & !low) | (j0.wrapping_add(i) & low)).to_be_bytes())
    };
    let ciphertext = with_keystream(data, |i| keystream(i + 1));
    let tag = xor(ghash(h, aad, &ciphertext).to_be_bytes(), keystream(0));
    (ciphertext, tag)
}

/// CMAC (SP 800-38B, section 6).
pub fn cmac(cipher: &Cipher, message: &[u8]) -> Block {
    let k1 = double(u128::from_be_bytes(cipher.encrypt([0; 16])));
    let k2 = double(k1);
    let (body, tail) = message.split_at(message.len().saturating_sub(1) / 16 * 16);
    let mut last = zero_padded(tail);
    let subkey = if tail.len() == 16 {
        k1
    } else {
        last[tail.len()] = 0x80;
        k2
    };
    whole_blocks(body)
        .chain([xor(last, subkey.to_be_bytes())])
        .fold([0; 16], |chain, block| cipher.encrypt(xor(chain, block)))
}

/// HCTR2 (ePrint 2021/1441) on one message.
///
/// # Panics
/// On fewer than 16 bytes.
pub fn hctr2_encrypt(cipher: &Cipher, tweak: &[u8], message: &[u8]) -> Vec<u8> {
    let [h, l] = [0_u128, 1].map(|number| cipher.encrypt(number.to_le_bytes()));
    let (m, n) = message.split_first_chunk().expect("a whole block");
    let mm = xor(*m, hctr2_hash(&h, tweak, n));
    let uu = cipher.encrypt(mm);
    let v = xctr(cipher, &xor(xor(mm, uu), l), n);
    let u = xor(uu, hctr2_hash(&h, tweak, &v));
    [&u[..], &v].concat()
}

/// HCTR2's XCTR, which XORs a little-endian count from 1 into its seed. It is its own inverse.
pub fn xctr(cipher: &Cipher, seed: &Block, data: &[u8]) -> Vec<u8> {
    with_keystream(data, |i| cipher.encrypt(xor(*seed, (i + 1).to_le_bytes())))
}

/// POLYVAL (RFC 8452, section 3).
///
/// # Panics
/// On a partial block.
pub fn polyval(h: &Block, data: &[u8]) -> Block {
    let h = u128::from_le_bytes(*h);
    whole_blocks(data)
        .fold(0, |s, x| polyval_dot(s ^ u128::from_le_bytes(x), h))
        .to_le_bytes()
}

/// Calls `encrypt(i, block)` for i = 0, 1, ..., and fills a last partial block from the ciphertext
/// before it.
fn with_stealing(data: &[u8], cs1: bool, mut encrypt: impl FnMut(u128, Block) -> Block) -> Vec<u8> {
    let (blocks, tail) = data.as_chunks();
    let mut output: Vec<u8> = (0..)
        .zip(blocks)
        .flat_map(|(i, &block)| encrypt(i, block))
        .collect();
    if !tail.is_empty() {
        assert!(!blocks.is_empty(), "no block to steal from");
        let donor = output.split_off(output.len() - 16);
        let (kept, stolen) = donor.split_at(tail.len());
        let last = encrypt(blocks.len() as u128, zero_padded(&[tail, stolen].concat()));
        output.extend(if cs1 { [kept, &last] } else { [&last, kept] }.concat());
    }
    output
}

/// XORs the data with `block(0)`, `block(1)`, ...
fn with_keystream(data: &[u8], block: impl FnMut(u128) -> Block) -> Vec<u8> {
    data.iter()
        .zip((0..).flat_map(block))
        .map(|(byte, key)| byte ^ key)
        .collect()
}

fn cfb(cipher: &Cipher, iv: &Block, data: &[u8], segment: usize) -> Vec<u8> {
    // The cipher's input is always the last sixteen bytes of the IV and the ciphertext so far.
    let mut history = iv.to_vec();
    for piece in data.chunks(segment) {
        let input = zero_padded(&history[history.len() - 16..]);
        history.extend(with_keystream(piece, |_| cipher.encrypt(input)));
    }
    history.split_off(16)
}

/// GHASH of two strings, each padded with zeros, and then of their lengths in bits.
fn ghash(h: u128, a: &[u8], c: &[u8]) -> u128 {
    let lengths = ((8 * a.len() as u128) << 64) | (8 * c.len() as u128);
    (a.chunks(16).chain(c.chunks(16)))
        .map(|piece| u128::from_be_bytes(zero_padded(piece)))
        .chain([lengths])
        .fold(0, |y, x| ghash_multiply(y ^ x, h))
}

/// SP 800-38D, algorithm 1. The leftmost bit is the constant term.
fn ghash_multiply(x: u128, mut v: u128) -> u128 {
    let mut z = 0;
    for bit in (0..128).rev() {
        z ^= v * ((x >> bit) & 1);
        v = (v >> 1) ^ ((0xe1 << 120) * (v & 1));
    }
    z
}

/// POLYVAL of the tweak's length, the tweak and the message, each padded to whole blocks.
fn hctr2_hash(h: &Block, tweak: &[u8], message: &[u8]) -> Block {
    let bits = 8 * tweak.len() as u128;
    let (first, message) = match message.len() % 16 {
        0 => (2 * bits + 2, message.to_vec()),
        _ => (2 * bits + 3, [message, &[1]].concat()),
    };
    let blocks = tweak.chunks(16).chain(message.chunks(16)).map(zero_padded);
    let input = [first.to_le_bytes()].into_iter().chain(blocks);
    polyval(h, &Vec::from_iter(input.flatten()))
}

/// `a * b / x^128` modulo x^128 + x^127 + x^126 + x^121 + 1. The lowest bit is the constant term.
fn polyval_dot(a: u128, b: u128) -> u128 {
    let mut z = 0;
    for bit in 0..128 {
        z ^= b * ((a >> bit) & 1);
        z = (z >> 1) ^ ((0xe1 << 120) * (z & 1));
    }
    z
}

/// Multiplies by x modulo x^128 + x^7 + x^2 + x + 1.
fn double(a: u128) -> u128 {
    (a << 1) ^ (0x87 * (a >> 127))
}

fn add(counter: &Block, n: u128) -> Block {
    u128::from_be_bytes(*counter).wrapping_add(n).to_be_bytes()
}

fn whole_blocks(data: &[u8]) -> impl Iterator<Item = Block> {
    let (blocks, tail) = data.as_chunks();
    assert!(tail.is_empty(), "a partial block");
    blocks.iter().copied()
}

fn zero_padded(piece: &[u8]) -> Block {
    let mut block = [0; 16];
    block[..piece.len()].copy_from_slice(piece);
    block
}
