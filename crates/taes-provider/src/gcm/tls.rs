//! IVs that are a fixed part and a counter, as in TLS 1.2 and SSH, and TLS 1.2's records.

use taes::Direction::{Decrypt, Encrypt};

use super::{Gcm, Stage, TAG};
use crate::buffers::Buffers;
use crate::error::{Reason, Result};
use crate::param::Param;

/// The bytes of the counter, which TLS 1.2 sends with each record as its explicit nonce (RFC 5288).
const COUNTER: usize = 8;

/// A TLS 1.2 record's associated data: its number, type, version and length.
pub(super) type TlsHeader = [u8; 13];

impl Gcm {
    pub(super) fn set_fixed_part(&mut self, param: &Param) -> Result {
        if let Some(iv) = param.whole_iv(self.iv_len)? {
            self.iv[..iv.len()].copy_from_slice(iv);
        } else {
            let fixed = param.bytes()?;
            if fixed.len() < 4 || fixed.len() + COUNTER > self.iv_len {
                return Err(Reason::TlsIv);
            }
            self.iv[..fixed.len()].copy_from_slice(fixed);
            if self.direction == Encrypt {
                self.draw_iv(fixed.len())?;
            }
        }
        (self.stage, self.counted) = (Stage::Ready, true);
        Ok(())
    }

    /// Starts a message under the IV, gives the caller the IV's last bytes, and increments the counter.
    pub(super) fn give_end_of_iv(&mut self, param: &mut Param) -> Result {
        self.end_of_iv(COUNTER)?;
        param.set_end_of_iv(&self.iv[..self.iv_len])?;
        self.begin()?;
        self.count()
    }

    /// Starts to decrypt a message, with the IV's last bytes as its sender gave them.
    pub(super) fn take_end_of_iv(&mut self, param: &Param) -> Result {
        self.decrypting()?;
        let end = param.bytes()?;
        self.end_of_iv(end.len())?.copy_from_slice(end);
        self.begin()
    }

    /// The IV's last `len` bytes. It fails unless a fixed part was set.
    fn end_of_iv(&mut self, len: usize) -> Result<&mut [u8]> {
        let start = self.iv_len.checked_sub(len).filter(|_| self.counted);
        Ok(&mut self.iv[start.ok_or(Reason::TlsIv)?..self.iv_len])
    }

    fn count(&mut self) -> Result {
        let counter = self.end_of_iv(COUNTER)?.first_chunk_mut();
        let counter = counter.ok_or(Reason::Internal)?;
        *counter = u64::from_be_bytes(*counter).wrapping_add(1).to_be_bytes();
        Ok(())
    }

    /// The caller's header gives the length of the record. What is authenticated is the plaintext's
    /// length, so the counter and any tag are subtracted.
    pub(super) fn set_tls_header(&mut self, header: &[u8]) -> Result {
        let mut header = TlsHeader::try_from(header).map_err(|_| Reason::TlsRecord)?;
        let [.., high, low] = &mut header;
        let extra = COUNTER + if self.direction == Decrypt { TAG } else { 0 };
        let len = u16::from_be_bytes([*high, *low]).checked_sub(extra as u16);
        [*high, *low] = len.ok_or(Reason::TlsRecord)?.to_be_bytes();
        self.tls_header = Some(header);
        Ok(())
    }

    /// A record is the counter, the text and the tag, in place. One that fails stays encrypted.
    pub(super) fn tls_record(&mut self, header: &TlsHeader, mut buffers: Buffers) -> Result<usize> {
        self.stage = Stage::Spent;
        let len = buffers.input().len();
        if !buffers.in_place() || len < COUNTER + TAG {
            return Err(Reason::TlsRecord);
        }
        let (counter, rest) = buffers.output(len)?.split_at_mut(COUNTER);
        let (text, tag) = rest.split_at_mut(rest.len() - TAG);
        match self.direction {
            Encrypt => counter.copy_from_slice(self.end_of_iv(COUNTER)?),
            Decrypt => self.end_of_iv(COUNTER)?.copy_from_slice(counter),
        }
        let key = self.key.as_ref().ok_or(Reason::NoKey)?;
        let iv = &self.iv[..self.iv_len];
        if self.direction == Decrypt {
            key.decrypt(iv, header, &mut *text, tag)?;
            return Ok(text.len());
        }
        tag.copy_from_slice(&key.encrypt(iv, header, text)?);
        self.count()?;
        Ok(len)
    }
}
