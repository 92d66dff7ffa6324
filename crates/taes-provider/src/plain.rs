//! The ciphers that have no tag: T-AES, ECB, CBC, CFB, CFB8, OFB, CTR and XTS.

use std::sync::Arc;

use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode::internals::{Behind, Register};
use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb, Taes, Xts, pad, unpad};
use taes::{Aes, Block};

use crate::buffers::Buffers;
use crate::cipher::{Cipher, Kind, Spec};
use crate::error::{Reason, Result};
use crate::held::Held;
use crate::param::Param;
use crate::stack::wiping_stack;

/// IEEE 1619's largest data unit. In EVP each call is one data unit of any length, so the mode is
/// set to this size and takes the call as a short last unit.
const XTS_UNIT: usize = 16 << 20;

#[derive(Clone)]
enum Keyed {
    Taes(Taes<Arc<Aes>>),
    Ecb(Ecb<Arc<Aes>>),
    Cbc(Cbc<Arc<Aes>>),
    Cfb(Cfb<Arc<Aes>>),
    Cfb8(Cfb8<Arc<Aes>>),
    Ofb(Ofb<Arc<Aes>>),
    Ctr(Ctr<Arc<Aes>>),
    Xts(Xts<Arc<Aes>>),
}

impl Keyed {
    fn new(kind: Kind, key: &[u8], iv: &Block) -> Result<Self> {
        let aes = |key| Aes::new(key).map(Arc::new);
        Ok(match kind {
            Kind::Taes => Self::Taes(Taes::new(aes(key)?, iv)),
            Kind::Ecb => Self::Ecb(Ecb::new(aes(key)?)),
            Kind::Cbc => Self::Cbc(Cbc::new(aes(key)?, iv)),
            Kind::Cfb => Self::Cfb(Cfb::new(aes(key)?, iv)),
            Kind::Cfb8 => Self::Cfb8(Cfb8::new(aes(key)?, iv)),
            Kind::Ofb => Self::Ofb(Ofb::new(aes(key)?, iv)),
            Kind::Ctr => Self::Ctr(Ctr::new(aes(key)?, iv)),
            Kind::Xts => {
                let (data_key, tweak_key) = key.split_at(key.len() / 2);
                Self::Xts(Xts::new(aes(data_key)?, aes(tweak_key)?, XTS_UNIT)?)
            }
            Kind::Gcm => return Err(Reason::Internal),
        })
    }

    fn mode(&mut self) -> &mut dyn Mode {
        match self {
            Self::Taes(mode) => mode,
            Self::Ecb(mode) => mode,
            Self::Cbc(mode) => mode,
            Self::Cfb(mode) => mode,
            Self::Cfb8(mode) => mode,
            Self::Ofb(mode) => mode,
            Self::Ctr(mode) => mode,
            Self::Xts(mode) => mode,
        }
    }

    fn register(&self) -> Option<(Block, usize)> {
        Some(match self {
            Self::Taes(mode) => mode.register(),
            Self::Cbc(mode) => mode.register(),
            Self::Cfb(mode) => mode.register(),
            Self::Cfb8(mode) => mode.register(),
            Self::Ofb(mode) => mode.register(),
            Self::Ctr(mode) => mode.register(),
            Self::Ecb(_) | Self::Xts(_) => return None,
        })
    }
}

#[derive(Clone)]
pub struct Plain {
    spec: Spec,
    keyed: Option<Keyed>,
    direction: Direction,
    /// The last IV that was given. Until then it is zero, as in the default provider.
    iv: Block,
    has_iv: bool,
    /// The running IV as it was last asked for. The caller may keep its address.
    shown_iv: Block,
    padding: bool,
    held: Held,
}

impl Plain {
    /// OpenSSL's `updated-iv` and `num`: the running IV, and the offset within the current block.
    fn register(&self) -> (Block, usize) {
        let register = self.keyed.as_ref().and_then(Keyed::register);
        register.unwrap_or((self.iv, 0))
    }

    fn pads(&self) -> bool {
        self.padding && matches!(self.spec.kind, Kind::Ecb | Kind::Cbc)
    }

    /// The mode, if it can run, and the bytes that are held for it.
    #[inline]
    fn running(&mut self) -> Result<(&mut dyn Mode, &mut Held)> {
        let keyed = self.keyed.as_mut().ok_or(Reason::NoKey)?;
        if !self.has_iv && matches!(self.spec.kind, Kind::Taes | Kind::Xts) {
            return Err(Reason::NoIv);
        }
        Ok((keyed.mode(), &mut self.held))
    }
}

impl Cipher for Plain {
    const GETTABLE: &[Param] = &[
        Param::size(c"keylen"),
        Param::size(c"ivlen"),
        Param::size(c"taglen"),
        Param::uint(c"padding"),
        Param::uint(c"num"),
        Param::octets(c"iv"),
        Param::octets(c"updated-iv"),
        Param::END,
    ];
    const SETTABLE: &[Param] = &[Param::uint(c"padding"), Param::END];

    fn new(spec: Spec) -> Self {
        Self {
            spec,
            keyed: None,
            direction: Encrypt,
            iv: [0; 16],
            has_iv: false,
            shown_iv: [0; 16],
            padding: true,
            held: Held::default(),
        }
    }

    fn set_key(&mut self, direction: Direction, key: &[u8]) -> Result {
        let iv = self.register().0;
        // A key that is refused must not leave the old one in force.
        self.keyed = None;
        self.spec.check_key(key)?;
        wiping_stack::<{ 8 << 10 }, _>(|| {
            let mut keyed = Keyed::new(self.spec.kind, key, &iv)?;
            // XTS refuses equal halves when it first encrypts, and callers expect that now.
            keyed.mode().apply(direction, (&mut [0; 0]).into())?;
            self.keyed = Some(keyed);
            Ok(())
        })
    }

    fn start(&mut self, direction: Direction, iv: Option<&[u8]>) -> Result {
        let kind = self.spec.kind;
        let from = match iv {
            Some(iv) if kind != Kind::Ecb => {
                self.iv = iv.try_into().map_err(|_| Reason::IvLength)?;
                self.has_iv = true;
                self.iv
            }
            // Going back to the first counter would use its keystream twice.
            None if kind == Kind::Ctr => self.register().0,
            _ => self.iv,
        };
        self.direction = direction;
        self.held = Held::default();
        if let Some(keyed) = &mut self.keyed {
            keyed.mode().restart(&from[..self.spec.iv_len()])?;
        }
        Ok(())
    }

    #[inline]
    fn update(&mut self, mut buffers: Buffers) -> Result<usize> {
        let (direction, len) = (self.direction, buffers.input().len());
        // While T-AES is given whole blocks it holds just one, and has a kernel for that.
        if let Some(Keyed::Taes(mode)) = &mut self.keyed
            && let Some(block) = self.held.one_block()
            && len.is_multiple_of(16)
        {
            mode.apply_behind(direction, block, buffers.whole()?)?;
            return Ok(len);
        }
        // How many bytes must follow a block, to show that it is not the last.
        let lookahead = match self.spec.kind {
            Kind::Taes => 16,
            Kind::Ecb | Kind::Cbc => usize::from(self.pads() && direction == Decrypt),
            _ => return self.raw(buffers),
        };
        let (mode, held) = self.running()?;
        let ready = (held.len() + len).saturating_sub(lookahead) & !15;
        held.pass(&mut buffers, ready, |data| Ok(mode.apply(direction, data)?))?;
        Ok(ready)
    }

    fn finish(&mut self, mut buffers: Buffers) -> Result<usize> {
        let (direction, pads) = (self.direction, self.pads());
        let (mode, held) = self.running()?;
        let mut end = held.take();
        let mut padded;
        if pads && direction == Encrypt {
            padded = pad(end);
            end = &mut padded;
        }
        mode.apply(direction, end.into())?;
        let len = match pads && direction == Decrypt {
            true => unpad(end.last_chunk().ok_or(Reason::PartialBlock)?)?,
            false => end.len(),
        };
        buffers.output(len)?.copy_from_slice(&end[..len]);
        Ok(len)
    }

    #[inline]
    fn raw(&mut self, mut buffers: Buffers) -> Result<usize> {
        let (kind, direction, iv) = (self.spec.kind, self.direction, self.iv);
        let (len, (mode, held)) = (buffers.input().len(), self.running()?);
        match kind {
            Kind::Xts if len < 16 => return Err(Reason::TooShort),
            Kind::Xts if len > XTS_UNIT => return Err(Reason::TooLong),
            Kind::Xts => mode.restart(&iv)?,
            Kind::Taes if held.len() > 0 => return Err(Reason::Mixed),
            _ => {}
        }
        mode.apply(direction, buffers.whole()?)?;
        Ok(len)
    }

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        let iv_len = self.spec.iv_len();
        match name {
            b"keylen" => param.set_number(self.spec.key_len()),
            b"ivlen" => param.set_number(iv_len),
            b"taglen" => param.set_number(0),
            b"padding" => param.set_number(self.padding.into()),
            b"num" => param.set_number(self.register().1),
            b"iv" => param.lend_bytes(&self.iv[..iv_len]),
            b"updated-iv" => {
                self.shown_iv = self.register().0;
                param.lend_bytes(&self.shown_iv[..iv_len])
            }
            _ => Err(Reason::Unserved),
        }
    }

    fn set(&mut self, name: &[u8], param: &Param) -> Result {
        match name {
            b"padding" => param.number().map(|number| self.padding = number != 0),
            b"keylen" => param.confirm(self.spec.key_len(), Reason::KeyLength),
            b"ivlen" => param.confirm(self.spec.iv_len(), Reason::IvLength),
            b"num" => param.confirm(self.register().1, Reason::Unserved),
            b"use-bits" => param.confirm(0, Reason::Unserved),
            b"tls-version" | b"tls-mac-size" => Err(Reason::TlsCbc),
            _ => Err(Reason::Unserved),
        }
    }
}
