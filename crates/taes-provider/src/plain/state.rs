//! The key, the IV and the settings of a cipher that has no tag.

use taes::mode::internals::Blank;
use taes::{Aes, Backend, Block, Direction};

use super::record::Records;
use crate::cipher::{Kind, Listed, Spec};
use crate::error::{Cause, OrQueue, Reason, Result, ensure};
use crate::param::Param;
use crate::release::Release;
use crate::stack::Rekeying;

#[derive(Clone)]
pub struct State {
    pub spec: Spec,
    release: Release,
    pub rekeying: Rekeying,
    pub aes: Aes,
    pub has_key: bool,
    pub direction: Direction,
    /// The last IV that was given. Until then it is zero.
    first_iv: Block,
    pub has_iv: bool,
    /// The running IV. Programs keep its address, and some write to it.
    pub iv: Block,
    /// OpenSSL's `num`: how much of the current block's keystream is spent. It is below 16.
    pub offset: usize,
    pub padding: bool,
    pub records: Records,
}

impl State {
    const fn gets(mac: Param) -> [Param; 8] {
        [
            Param::size(c"ivlen"),
            Param::uint(c"padding"),
            Param::octets(c"iv"),
            Param::octets(c"updated-iv"),
            Param::uint(c"num"),
            Param::size(c"keylen"),
            mac,
            Param::END,
        ]
    }
    const GETS: &[Param] = &Self::gets(Param::address(c"tls-mac"));
    pub const GETTABLE: Listed = Listed {
        served: Self::GETS,
        walk: Release::walk,
        shown: |release| match release.has_new_lists() {
            true => const { &Self::gets(Param::octets(c"tls-mac")) },
            false => Self::GETS,
        },
    };

    const SETS: &[Param] = &[
        Param::uint(c"padding"),
        Param::uint(c"use-bits"),
        Param::uint(c"tls-version"),
        Param::size(c"tls-mac-size"),
        Param::uint(c"num"),
        Param::END,
    ];
    pub const SETTABLE: Listed = Listed {
        served: Self::SETS,
        walk: Release::walk,
        shown: |_| Self::SETS,
    };

    pub fn new(spec: Spec, release: Release) -> Self {
        let backend = Backend::auto();
        Self {
            spec,
            release,
            rekeying: Rekeying::on(backend),
            aes: Aes::blank(backend),
            has_key: false,
            direction: Direction::Encrypt,
            first_iv: [0; 16],
            has_iv: false,
            iv: [0; 16],
            offset: 0,
            padding: true,
            records: Records::default(),
        }
    }

    /// Starts a message.
    #[inline(always)]
    pub fn start(&mut self, direction: Direction, iv: Option<&[u8]>) -> Result {
        (self.direction, self.offset) = (direction, 0);
        match (iv, self.spec.kind) {
            (_, Kind::Ecb) => {}
            (Some(iv), _) => {
                self.first_iv = *iv.as_array().ok_or(Cause::IvLength)?;
                (self.iv, self.has_iv) = (self.first_iv, true);
            }
            // Going back to the first counter would use its keystream twice.
            (None, Kind::Ctr | Kind::Xts) => {}
            (None, _) if self.has_iv => self.iv = self.first_iv,
            (None, _) => {}
        }
        Ok(())
    }

    #[inline(never)]
    pub fn set_key(&mut self, key: &[u8]) -> Result {
        self.rekeying.wiped(|| self.aes.set_key(key))?;
        self.has_key = true;
        Ok(())
    }

    pub fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        let iv_len = self.spec.iv_len();
        let result = match name {
            b"ivlen" => param.set_size(iv_len),
            b"padding" => param.set_int(self.padding.into()),
            b"iv" => param.lend_bytes(&mut self.first_iv[..iv_len]),
            b"updated-iv" => param.lend_bytes(&mut self.iv[..iv_len]),
            b"num" => param.set_int(self.offset as u32),
            b"keylen" => param.set_size(self.spec.key_len()),
            b"tls-mac" => param.set_address(self.records.mac(), self.records.mac_len),
            _ => Ok(()),
        };
        result.or_queue(Reason::FailedToSet)
    }

    pub fn set(&mut self, name: &[u8], param: &Param) -> Result {
        let records = &mut self.records;
        let result = match name {
            b"padding" => param.uint_value().map(|on| self.padding = on != 0),
            // Only CFB1 counts in bits.
            b"use-bits" => param.uint_value().map(drop),
            b"tls-version" => param.uint_value().map(|number| records.version = number),
            b"tls-mac-size" => param.size_value().map(|len| records.mac_len = len),
            b"num" => param.uint_value().and_then(|n| self.set_offset(n as usize)),
            _ => Ok(()),
        };
        result.or_queue(Reason::FailedToGet)
    }

    fn set_offset(&mut self, offset: usize) -> Result {
        let limit = match self.release.limits_offset() {
            true => self.spec.block_size().min(16),
            false => 16,
        };
        ensure(offset < limit, Cause::Offset).map(|()| self.offset = offset)
    }
}
