//! What a caller may get from GCM's context, and set in it.

use taes::Direction::{Decrypt, Encrypt};

use super::{Gcm, Stage, TAG};
use crate::cipher::{Listed, MAX_IV};
use crate::error::Reason::{FailedToGet, FailedToSet};
use crate::error::{Cause, OrQueue, Result, ensure};
use crate::param::Param;
use crate::release::Release;

const GETS: &[Param] = &[
    Param::size(c"ivlen"),
    Param::size(c"keylen"),
    Param::size(c"taglen"),
    Param::octets(c"iv"),
    Param::octets(c"updated-iv"),
    Param::size(c"tlsaadpad"),
    Param::octets(c"tag"),
    Param::octets(c"tlsivgen"),
    Param::uint(c"iv-generated"),
    Param::END,
];
pub const GETTABLE: Listed = Listed {
    served: GETS,
    walk: Release::walk_in_gcm,
    shown: |release| match release.tells_of_drawn_iv() {
        true => GETS,
        false => const { &Param::all_but_last::<9>(GETS) },
    },
};

const SETS: &[Param] = &[
    Param::octets(c"tag"),
    Param::size(c"ivlen"),
    Param::octets(c"tlsaad"),
    Param::octets(c"tlsivfixed"),
    Param::octets(c"tlsivinv"),
    Param::END,
];
pub const SETTABLE: Listed = Listed {
    served: SETS,
    walk: Release::walk_in_gcm,
    shown: |_| SETS,
};

impl Gcm {
    #[inline]
    pub(super) fn give(&mut self, name: &[u8], param: &mut Param) -> Result {
        let size = match name {
            b"ivlen" => self.iv_len,
            b"keylen" => self.spec.key_len(),
            b"taglen" if self.tag_len == 0 => TAG,
            b"taglen" => self.tag_len,
            b"tlsaadpad" => self.record_tag_len,
            b"iv" | b"updated-iv" => return self.give_iv(param),
            b"tag" => return self.give_tag(param),
            b"tlsivgen" => return self.give_end_of_iv(param),
            b"iv-generated" if self.release.tells_of_drawn_iv() => {
                return param.set_int(self.drawn.into());
            }
            _ => return Ok(()),
        };
        param.set_size(size).or_queue(FailedToSet)
    }

    #[inline]
    pub(super) fn take(&mut self, name: &[u8], param: &Param) -> Result {
        match name {
            b"tag" => self.set_tag(param.bytes(TAG).or_queue(FailedToGet)?),
            b"ivlen" => self.set_iv_len(param.size_value().or_queue(FailedToGet)?),
            b"tlsaad" => self.set_header(param),
            b"tlsivfixed" => self.set_fixed_part(param).or_queue(FailedToGet),
            b"tlsivinv" => self.take_end_of_iv(param),
            _ => Ok(()),
        }
    }

    fn give_iv(&mut self, param: &mut Param) -> Result {
        if let Stage::Fresh = self.stage {
            let may_draw = self.release.draws_iv_when_asked() && !self.has_header;
            ensure(may_draw, Cause::NoIv)?;
            self.ensure_iv()?;
        }
        let fits = self.iv_len <= param.stated_size() || self.only_measures(param);
        ensure(fits, Cause::IvLength)?;
        let iv = &mut self.iv[..self.iv_len];
        param.lend_bytes(iv).or_queue(FailedToSet)
    }

    fn give_tag(&self, param: &mut Param) -> Result {
        let fits = (1..=TAG).contains(&param.stated_size()) || self.only_measures(param);
        let has_tag = self.direction == Encrypt && self.tag_len > 0;
        ensure(has_tag && fits, Cause::TagUse)?;
        let result = match param.room() {
            Some(len) => param.set_bytes(&self.tag[..len]),
            None if self.release.measures_tag() => param.set_length(self.tag_len),
            None => param.set_length(param.stated_size()),
        };
        result.or_queue(FailedToSet)
    }

    fn only_measures(&self, param: &Param) -> bool {
        param.room().is_none() && self.release.measures_without_size()
    }

    #[inline]
    fn set_tag(&mut self, tag: &[u8]) -> Result {
        self.tag[..tag.len()].copy_from_slice(tag);
        ensure(self.direction == Decrypt && !tag.is_empty(), Cause::TagUse)?;
        self.tag_len = tag.len();
        Ok(())
    }

    fn set_iv_len(&mut self, len: usize) -> Result {
        ensure((1..=MAX_IV).contains(&len), Cause::IvLength)?;
        if len != self.iv_len && !matches!(self.stage, Stage::Fresh) {
            self.stage = Stage::Spent;
        }
        self.iv_len = len;
        Ok(())
    }
}
