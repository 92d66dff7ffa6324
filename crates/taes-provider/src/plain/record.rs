//! The padding and the MAC of TLS's CBC records (RFC 5246, section 6.2.3.2).
//!
//! libssl leaves both to the cipher. Unless the MAC is outside the encryption (RFC 7366), nothing has
//! vouched for a record when it is decrypted, and any sign of its padding would let an attacker read
//! it. So no branch or address here depends on the plaintext, which `tests/records.c` checks.

use std::ptr;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, ConstantTimeGreater};

use crate::error::{Cause, Result, ensure};
use crate::stack::wiping_stack;

const SSL_3: u32 = 0x300;
const TLS_1_0: u32 = 0x301;
/// TLS 1.1 and 1.2, DTLS 1.0 and 1.2, and the DTLS of OpenSSL 0.9.8, whose records begin with an IV.
const WITH_IV: [u32; 5] = [0x302, 0x303, 0xfeff, 0xfefd, 0x100];

/// `EVP_MAX_MD_SIZE`.
const LONGEST_MAC: usize = 64;
/// The bytes before a record's last in which its MAC may lie.
const WINDOW: usize = LONGEST_MAC + 255;

/// Where the last record's MAC is.
#[derive(Clone, Default)]
enum Mac {
    #[default]
    None,
    Copied([u8; LONGEST_MAC]),
    InRecord(*const u8),
}

#[derive(Clone, Default)]
pub struct Records {
    /// The protocol's version, or 0 if updates are not records.
    pub version: u32,
    /// Zero if the MAC is outside the encryption.
    pub mac_len: usize,
    mac: Mac,
}

impl Records {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.version != 0
    }

    pub fn mac(&self) -> *const u8 {
        match &self.mac {
            Mac::None => ptr::null(),
            Mac::Copied(mac) => mac.as_ptr(),
            Mac::InRecord(mac) => *mac,
        }
    }

    pub fn forget_mac(&mut self) {
        self.mac = Mac::None;
    }

    /// Fills in 1 to 16 bytes of padding. Its last byte counts the others.
    pub fn pad(&self, padding: &mut [u8]) {
        let count = padding.len() - 1;
        padding.fill(count as u8);
        if self.version == SSL_3 {
            padding[..count].fill(0);
        }
    }

    /// Returns the length of a decrypted record's text, which is a secret, and keeps its MAC. If the
    /// padding is wrong the MAC is random, so that libssl fails as it would for any other forgery.
    pub fn unpad(&mut self, record: &[u8]) -> Result<usize> {
        let record = match self.version {
            SSL_3 | TLS_1_0 => Some(record),
            version if WITH_IV.contains(&version) => record.get(16..),
            _ => None,
        };
        let (count, body) = record.and_then(<[u8]>::split_last).ok_or(Cause::Record)?;
        let mac_len = self.mac_len;
        ensure(mac_len <= body.len().min(LONGEST_MAC), Cause::Record)?;

        let mut mac = [0; LONGEST_MAC];
        getrandom::fill(&mut mac[..mac_len]).map_err(|_| Cause::Random)?;
        let (sound, len) = wiping_stack::<{ 2 << 10 }, _>(|| {
            let sound = take_mac(self.version, body, *count, &mut mac[..mac_len]);
            let padding = u64::conditional_select(&0, &(u64::from(*count) + 1), sound);
            (
                sound,
                (body.len() + 1 - mac_len).wrapping_sub(padding as usize),
            )
        });
        match mac_len {
            // libssl has checked the MAC already, so the verdict is no secret.
            0 => ensure(sound.into(), Cause::RecordPadding)?,
            _ => self.mac = Mac::Copied(mac),
        }
        Ok(len)
    }

    /// Without padding, the MAC is simply the end of the record.
    pub fn split_off_mac(&mut self, record: &[u8]) -> Result<usize> {
        let len = record.len().checked_sub(self.mac_len);
        let len = len.ok_or(Cause::Record)?;
        if self.mac_len > 0 {
            self.mac = Mac::InRecord(record[len..].as_ptr());
        }
        Ok(len)
    }
}

/// Whether `body` ends in a MAC and then `count` bytes of padding. If so, that MAC replaces `mac`.
///
/// The padding is shifted out of a window in eight steps, one for each bit of `count`. Each step
/// checks the bytes that it drops, and touches the same memory whether it is taken or not.
fn take_mac(version: u32, body: &[u8], count: u8, mac: &mut [u8]) -> Choice {
    let end = &body[body.len().saturating_sub(WINDOW)..];
    let mut window = [0; WINDOW];
    window[WINDOW - end.len()..].copy_from_slice(end);

    // SSL 3 allows any bytes as padding, but less than a block of them.
    let any_bytes = Choice::from(u8::from(version == SSL_3));
    let most = (end.len() - mac.len()).min(if version == SSL_3 { 15 } else { 255 });
    let mut sound = !count.ct_gt(&(most as u8));
    for bit in 0..8 {
        let (step, taken) = (1 << bit, Choice::from(count >> bit & 1));
        let dropped = window[WINDOW - step..].iter();
        let difference = dropped.fold(0, |sum, byte| sum | (byte ^ count));
        sound &= !taken | any_bytes | difference.ct_eq(&0);
        let before = window;
        replace_if(taken, &mut window[step..], &before);
    }
    replace_if(sound, mac, &window[WINDOW - mac.len()..]);
    sound
}

#[inline(always)]
fn replace_if(condition: Choice, old: &mut [u8], new: &[u8]) {
    for (old, new) in old.iter_mut().zip(new) {
        old.conditional_assign(new, condition);
    }
}
