//! GCM as EVP drives it: in pieces, or a TLS 1.2 record at a time.

mod tls;

use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode;
use taes::mode::internals::GcmOnePass;
use taes::{Aes, Backend, Block, Error};

use self::tls::TlsHeader;
use crate::buffers::Buffers;
use crate::cipher::{Cipher, MAX_IV, Spec};
use crate::error::{Reason, Result};
use crate::param::Param;
use crate::stack::wiping_stack;

const TAG: usize = 16;

#[derive(Clone)]
enum Stage {
    /// No IV was ever given. Encryption then takes a random one.
    Fresh,
    /// The IV is unused.
    Ready,
    Running(GcmOnePass),
    /// The IV must not be used again.
    Spent,
}

#[derive(Clone)]
pub struct Gcm {
    spec: Spec,
    /// Not boxed: many programs set the key anew for each message.
    key: Option<mode::Gcm>,
    bitsliced: bool,
    direction: Direction,
    stage: Stage,
    iv: [u8; MAX_IV],
    iv_len: usize,
    /// Whether the provider generated the IV.
    drawn: bool,
    /// Whether the IV is a fixed part and a counter.
    counted: bool,
    /// The tag that decryption expects, or that encryption gave. There is none if `tag_len` is 0.
    tag: Block,
    tag_len: usize,
    /// If there is one, the next call is a whole record.
    tls_header: Option<TlsHeader>,
}

impl Gcm {
    /// Fills the IV with random bytes, from byte `from` on.
    fn draw_iv(&mut self, from: usize) -> Result {
        getrandom::fill(&mut self.iv[from..self.iv_len]).map_err(|_| Reason::Random)?;
        (self.stage, self.drawn) = (Stage::Ready, true);
        Ok(())
    }

    /// Encryption that was given no IV takes a random one, if that is long enough not to repeat.
    #[inline]
    fn ensure_iv(&mut self) -> Result {
        match self.stage {
            Stage::Fresh if self.direction == Encrypt && self.iv_len >= 12 => self.draw_iv(0),
            Stage::Fresh => Err(Reason::NoIv),
            _ => Ok(()),
        }
    }

    #[inline]
    fn begin(&mut self) -> Result {
        let key = self.key.as_ref().ok_or(Reason::NoKey)?;
        self.stage = Stage::Running(GcmOnePass::new(key, &self.iv[..self.iv_len])?);
        if self.direction == Encrypt {
            self.tag_len = 0;
        }
        Ok(())
    }

    #[inline]
    fn message(&mut self) -> Result<(&mode::Gcm, &mut GcmOnePass)> {
        self.ensure_iv()?;
        if let Stage::Ready = self.stage {
            self.begin()?;
        }
        match (self.key.as_ref(), &mut self.stage) {
            (Some(key), Stage::Running(message)) => Ok((key, message)),
            (Some(_), _) => Err(Reason::NoIv),
            (None, _) => Err(Reason::NoKey),
        }
    }

    fn end(&mut self) -> Result {
        let (direction, expected, len) = (self.direction, self.tag, self.tag_len);
        let (key, message) = self.message()?;
        let result = match direction {
            Encrypt => {
                (self.tag, self.tag_len) = (message.tag(key), TAG);
                Ok(())
            }
            Decrypt if len == 0 => return Err(Reason::NoTag),
            Decrypt => message.verify(key, &expected[..len]),
        };
        self.stage = Stage::Spent;
        Ok(result?)
    }

    fn set_tag(&mut self, tag: &[u8]) -> Result {
        self.decrypting()?;
        if !(1..=TAG).contains(&tag.len()) {
            return Err(Reason::TagLength);
        }
        self.tag[..tag.len()].copy_from_slice(tag);
        self.tag_len = tag.len();
        Ok(())
    }

    fn set_iv_len(&mut self, len: usize) -> Result {
        if !(1..=MAX_IV).contains(&len) {
            return Err(Reason::IvLength);
        }
        if len != self.iv_len && !matches!(self.stage, Stage::Fresh) {
            self.stage = Stage::Spent;
        }
        self.iv_len = len;
        Ok(())
    }

    fn decrypting(&self) -> Result {
        (self.direction == Decrypt)
            .then_some(())
            .ok_or(Reason::Direction)
    }
}

impl Cipher for Gcm {
    const GETTABLE: &[Param] = &[
        Param::size(c"keylen"),
        Param::size(c"ivlen"),
        Param::size(c"taglen"),
        Param::octets(c"iv"),
        Param::octets(c"updated-iv"),
        Param::uint(c"iv-generated"),
        Param::octets(c"tag"),
        Param::size(c"tlsaadpad"),
        Param::octets(c"tlsivgen"),
        Param::END,
    ];
    const SETTABLE: &[Param] = &[
        Param::size(c"ivlen"),
        Param::octets(c"tag"),
        Param::octets(c"tlsaad"),
        Param::octets(c"tlsivfixed"),
        Param::octets(c"tlsivinv"),
        Param::END,
    ];

    fn new(spec: Spec) -> Self {
        Self {
            spec,
            key: None,
            bitsliced: Backend::auto().name() == "bitsliced",
            direction: Encrypt,
            stage: Stage::Fresh,
            iv: [0; MAX_IV],
            iv_len: spec.iv_len(),
            drawn: false,
            counted: false,
            tag: [0; TAG],
            tag_len: 0,
            tls_header: None,
        }
    }

    fn set_key(&mut self, _: Direction, key: &[u8]) -> Result {
        // Starting again under the same IV could be its second use with this key.
        if let Stage::Running(_) = self.stage {
            self.stage = Stage::Spent;
        }
        // A key that is refused must not leave the old one in force.
        self.spec.check_key(key).inspect_err(|_| self.key = None)?;
        match &mut self.key {
            // Rekeying takes over 4 KiB of stack without AES instructions, and under 2 with them.
            Some(old) if self.bitsliced => wiping_stack::<{ 8 << 10 }, _>(|| Ok(old.set_key(key)?)),
            Some(old) => wiping_stack::<{ 3 << 10 }, _>(|| Ok(old.set_key(key)?)),
            none => wiping_stack::<{ 12 << 10 }, _>(|| {
                *none = Some(mode::Gcm::new(Aes::new(key)?));
                Ok(())
            }),
        }
    }

    #[inline]
    fn start(&mut self, direction: Direction, iv: Option<&[u8]>) -> Result {
        // The expected tag is kept, since it may be set before the key and the IV. After a switch to
        // encryption, though, it must not be handed out as the result.
        if std::mem::replace(&mut self.direction, direction) == Decrypt && direction == Encrypt {
            self.tag_len = 0;
        }
        if let Some(iv) = iv {
            self.set_iv_len(iv.len())?;
            self.iv[..iv.len()].copy_from_slice(iv);
            (self.stage, self.drawn) = (Stage::Ready, false);
        }
        Ok(())
    }

    #[inline]
    fn update(&mut self, buffers: Buffers) -> Result<usize> {
        match buffers.input() {
            [] => Ok(0),
            _ => self.raw(buffers),
        }
    }

    #[inline]
    fn finish(&mut self, buffers: Buffers) -> Result<usize> {
        self.raw(buffers)
    }

    /// A call with no output gives associated data, and one with no input ends the message.
    #[inline]
    fn raw(&mut self, mut buffers: Buffers) -> Result<usize> {
        if let Some(header) = self.tls_header.take() {
            return self.tls_record(&header, buffers);
        }
        if !buffers.has_input() {
            return self.end().map(|()| 0);
        }
        let (direction, (key, message)) = (self.direction, self.message()?);
        match buffers.has_output() {
            true => message.apply(key, direction, buffers.whole()?)?,
            false => match message.associate(key, buffers.input()) {
                Err(Error::Finished) => return Err(Reason::LateAad),
                result => result?,
            },
        }
        Ok(buffers.input().len())
    }

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        match name {
            b"keylen" => param.set_number(self.spec.key_len()),
            b"ivlen" => param.set_number(self.iv_len),
            b"taglen" => param.set_number(if self.tag_len == 0 { TAG } else { self.tag_len }),
            b"iv" | b"updated-iv" => {
                self.ensure_iv()?;
                param.lend_bytes(&self.iv[..self.iv_len])
            }
            b"iv-generated" => param.set_number(self.drawn.into()),
            b"tag" if self.direction == Decrypt || self.tag_len == 0 => Err(Reason::NoTag),
            b"tag" => match param.room().unwrap_or(TAG) {
                len @ 1..=TAG => param.set_bytes(&self.tag[..len]),
                _ => Err(Reason::TagLength),
            },
            b"tlsaadpad" => param.set_number(TAG),
            b"tlsivgen" => self.give_end_of_iv(param),
            // libssl asks this of every cipher. An AEAD suite has no MAC.
            b"tls-mac" => param.lend_bytes(&[]),
            _ => Err(Reason::Unserved),
        }
    }

    fn set(&mut self, name: &[u8], param: &Param) -> Result {
        match name {
            b"keylen" => param.confirm(self.spec.key_len(), Reason::KeyLength),
            b"ivlen" => self.set_iv_len(param.number()?),
            b"tag" => self.set_tag(param.bytes()?),
            b"tlsaad" => self.set_tls_header(param.bytes()?),
            b"tlsivfixed" => self.set_fixed_part(param),
            b"tlsivinv" => self.take_end_of_iv(param),
            // EVP and libssl set these on every cipher. GCM is the same whatever their values.
            b"padding" | b"tls-version" => param.number().map(drop),
            b"tls-mac-size" | b"use-bits" => param.confirm(0, Reason::Unserved),
            _ => Err(Reason::Unserved),
        }
    }
}
