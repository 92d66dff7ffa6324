//! IVs that are a fixed part and a counter, as in TLS 1.2 and SSH, and TLS 1.2's records.

use taes::Direction::{Decrypt, Encrypt};

use super::{Gcm, Stage, TAG};
use crate::buffers::Buffers;
use crate::error::{Cause, OrQueue, Reason, Result, ensure};
use crate::param::Param;

/// The bytes of the counter, which TLS 1.2 sends with each record as its explicit nonce (RFC 5288).
const COUNTER: usize = 8;

/// The bytes of a record's associated data: its number, type, version and length.
const HEADER: usize = 13;

impl Gcm {
    pub(super) fn set_fixed_part(&mut self, param: &Param) -> Result {
        ensure(param.has_bytes(), Cause::NotBytes)?;
        if let Some(iv) = param.whole_iv(self.iv_len) {
            self.iv[..iv.len()].copy_from_slice(iv);
            self.drawn = false;
        } else {
            let (len, most) = (param.stated_size(), self.iv_len.saturating_sub(COUNTER));
            ensure((4..=most).contains(&len), Cause::CountedIv)?;
            self.iv[..len].copy_from_slice(param.bytes(len)?);
            if self.direction == Encrypt {
                self.draw_iv(len)?;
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
        ensure(param.has_bytes(), Cause::NotBytes)?;
        ensure(self.direction == Decrypt, Cause::CountedIv)?;
        let end = self.end_of_iv(param.stated_size())?;
        end.copy_from_slice(param.bytes(end.len())?);
        self.begin()
    }

    /// The IV's last `len` bytes. It fails unless a key and a fixed part were set.
    fn end_of_iv(&mut self, len: usize) -> Result<&mut [u8]> {
        ensure(self.has_key, Cause::NoKey)?;
        let start = self.iv_len.checked_sub(len).filter(|_| self.counted);
        Ok(&mut self.iv[start.ok_or(Cause::CountedIv)?..self.iv_len])
    }

    fn count(&mut self) -> Result {
        let counter = self.end_of_iv(COUNTER)?.first_chunk_mut();
        let counter = counter.ok_or(Cause::Internal)?;
        *counter = u64::from_be_bytes(*counter).wrapping_add(1).to_be_bytes();
        Ok(())
    }

    /// The caller's header gives the length of the record. What is authenticated is the plaintext's
    /// length, so the counter and any tag are subtracted.
    pub(super) fn set_header(&mut self, param: &Param) -> Result {
        ensure(param.has_bytes(), Cause::NotBytes).or_queue(Reason::FailedToGet)?;
        let invalid = Cause::Header.under(Reason::InvalidAad);
        let header = param.bytes(HEADER).ok().filter(|h| h.len() == HEADER);
        self.tag[..HEADER].copy_from_slice(header.ok_or(invalid)?);
        self.has_header = true;

        let [.., high, low, _, _, _] = &mut self.tag;
        let extra = COUNTER + if self.direction == Decrypt { TAG } else { 0 };
        let len = u16::from_be_bytes([*high, *low]).checked_sub(extra as u16);
        [*high, *low] = len.ok_or(invalid)?.to_be_bytes();
        self.record_tag_len = TAG;
        Ok(())
    }

    /// A record is the counter, the text and the tag, in place. One that fails has its text wiped.
    #[inline(never)]
    pub(super) fn tls_record(&mut self, mut buffers: Buffers) -> Result<usize> {
        (self.stage, self.has_header) = (Stage::Spent, false);
        let len = buffers.len();
        ensure(buffers.in_place(len) && len >= COUNTER + TAG, Cause::Record)?;
        let (counter, rest) = buffers.output(len)?.split_at_mut(COUNTER);
        let (text, tag) = rest.split_at_mut(rest.len() - TAG);
        match self.direction {
            Encrypt => counter.copy_from_slice(self.end_of_iv(COUNTER)?),
            Decrypt => self.end_of_iv(COUNTER)?.copy_from_slice(counter),
        }
        self.tag_len = TAG;
        let (iv, header) = (&self.iv[..self.iv_len], &self.tag[..HEADER]);
        // The header and the lengths take a block each.
        let key = self.key.covering(iv.len().max(text.len() + 32));
        if self.direction == Decrypt {
            let verdict = key.decrypt(iv, header, &mut *text, tag);
            verdict.inspect_err(|_| text.fill(0))?;
            return Ok(text.len());
        }
        tag.copy_from_slice(&key.encrypt(iv, header, text)?);
        self.count()?;
        Ok(len)
    }
}
