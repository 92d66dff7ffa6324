//! GCM as EVP drives it: in pieces, or a TLS 1.2 record at a time.

mod parameters;
mod tls;

use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode;
use taes::mode::internals::{Blank, GcmOnePass, LazyGcm};
use taes::{Backend, Block, InOut};

use crate::buffers::Buffers;
use crate::cipher::{Cipher, Listed, MAX_IV, Spec};
use crate::error::{Cause, OrQueue, Reason, Result, ensure};
use crate::param::Param;
use crate::release::Release;
use crate::stack::Rekeying;

const TAG: usize = 16;

/// Under a new key, the first `ALLOWANCE` bytes of text are hashed a `PIECE` at a time. With wide
/// registers that needs few of the powers of H, and the others would take longer to make than they would save.
const PIECE: usize = 256;
const ALLOWANCE: usize = 2048;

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
    release: Release,
    rekeying: Rekeying,
    key: LazyGcm,
    has_key: bool,
    /// What is left of the [`ALLOWANCE`].
    allowance: usize,
    direction: Direction,
    stage: Stage,
    iv: [u8; MAX_IV],
    iv_len: usize,
    /// Whether the provider generated the IV.
    drawn: bool,
    /// Whether the IV is a fixed part and a counter.
    counted: bool,
    /// The last tag that was set or made, or else the header of a TLS record.
    tag: Block,
    /// Zero until there is a tag. It outlasts `EVP_CipherInit`, since a tag may be set before that.
    tag_len: usize,
    /// Whether the next call is a whole TLS record.
    has_header: bool,
    /// What a record adds to its text. It is zero until there has been a header.
    record_tag_len: usize,
}

impl Gcm {
    /// Fills the IV with random bytes, from byte `from` on.
    #[cold]
    fn draw_iv(&mut self, from: usize) -> Result {
        getrandom::fill(&mut self.iv[from..self.iv_len]).map_err(|_| Cause::Random)?;
        (self.stage, self.drawn) = (Stage::Ready, true);
        Ok(())
    }

    /// Encryption that was given no IV takes a random one, if that is long enough not to repeat.
    #[inline]
    fn ensure_iv(&mut self) -> Result {
        match self.stage {
            Stage::Fresh if self.direction == Encrypt && self.iv_len >= 12 => self.draw_iv(0),
            Stage::Fresh => Err(Cause::NoIv.into()),
            _ => Ok(()),
        }
    }

    #[inline]
    fn begin(&mut self) -> Result {
        let (key, iv) = (self.key.covering(self.iv_len), &self.iv[..self.iv_len]);
        self.stage = Stage::Running(GcmOnePass::new(key, iv)?);
        Ok(())
    }

    /// The message, and the key for `len` more bytes of it.
    #[inline(always)]
    fn message(&mut self, len: usize) -> Result<(&mode::Gcm, &mut GcmOnePass)> {
        ensure(self.has_key, Cause::NoKey)?;
        self.ensure_iv()?;
        if let Stage::Ready = self.stage {
            self.begin()?;
        }
        match &mut self.stage {
            Stage::Running(message) => Ok((self.key.covering(len), message)),
            _ => Err(Cause::NoIv.into()),
        }
    }

    fn end(&mut self) -> Result {
        let (direction, expected, len) = (self.direction, self.tag, self.tag_len);
        let (key, message) = self.message(0)?;
        let result = match direction {
            Encrypt => {
                (self.tag, self.tag_len) = (message.tag(key), TAG);
                Ok(())
            }
            Decrypt if len == 0 => return Err(Cause::NoTag.into()),
            Decrypt => message.verify(key, &expected[..len]),
        };
        self.stage = Stage::Spent;
        Ok(result?)
    }

    fn text_in_pieces(&mut self, mut buffers: Buffers) -> Result {
        let (direction, len) = (self.direction, buffers.len());
        self.allowance -= len;
        self.message(PIECE)?;
        let piece = if self.key.covers(len) { len } else { PIECE };
        let (key, message) = self.message(piece)?;
        buffers.untangle()?;
        for at in (0..len).step_by(piece) {
            message.apply(key, direction, buffers.part(at, at, piece.min(len - at))?)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn takes_pieces(&self, len: usize) -> bool {
        len > PIECE && len <= self.allowance && !self.key.covers(len)
    }

    /// A call with no output gives associated data, and one with no input ends the message.
    #[inline(always)]
    fn step(&mut self, mut buffers: Buffers) -> Result<usize> {
        if self.has_header {
            return self.tls_record(buffers);
        }
        if !buffers.has_input() {
            return self.end().map(|()| 0);
        }
        let len = buffers.len();
        if buffers.has_output() && self.takes_pieces(len) {
            return self.text_in_pieces(buffers).map(|()| len);
        }
        let (direction, (key, message)) = (self.direction, self.message(len)?);
        match buffers.has_output() {
            true => message.apply(key, direction, buffers.whole()?)?,
            false => message.associate(key, buffers.input()?)?,
        }
        Ok(len)
    }
}

impl Cipher for Gcm {
    const GETTABLE: Listed = parameters::GETTABLE;
    const SETTABLE: Listed = parameters::SETTABLE;

    fn new(spec: Spec, release: Release) -> Self {
        let backend = Backend::auto();
        Self {
            spec,
            release,
            rekeying: Rekeying::on(backend),
            key: LazyGcm::new(mode::Gcm::blank(backend)),
            has_key: false,
            allowance: 0,
            direction: Encrypt,
            stage: Stage::Fresh,
            iv: [0; MAX_IV],
            iv_len: spec.iv_len(),
            drawn: false,
            counted: false,
            tag: [0; TAG],
            tag_len: 0,
            has_header: false,
            record_tag_len: 0,
        }
    }

    #[inline]
    fn init(&mut self, direction: Direction, key: Option<&[u8]>, iv: Option<&[u8]>) -> Result {
        self.direction = direction;
        if let Some(iv) = iv {
            ensure((1..=MAX_IV).contains(&iv.len()), Cause::IvLength)?;
            match iv.len() {
                // A fixed length avoids `memcpy`, whose overlapping stores would stall the next load.
                12 => self.iv[..12].copy_from_slice(&iv[..12]),
                len => self.iv[..len].copy_from_slice(iv),
            }
            (self.iv_len, self.stage, self.drawn) = (iv.len(), Stage::Ready, false);
        }
        if let Some(key) = key {
            self.spec.check_key(key)?;
            // Starting again could be the IV's second use with this key. The default provider goes
            // on from a counter of zero, whose keystream is the hash key.
            if let Stage::Running(_) = self.stage {
                self.stage = Stage::Spent;
            }
            self.rekeying.wiped(|| self.key.set_key(key))?;
            (self.has_key, self.allowance) = (true, ALLOWANCE);
        }
        Ok(())
    }

    #[inline(always)]
    fn is_direct(&self, len: usize) -> bool {
        !self.has_header && !self.takes_pieces(len)
    }

    #[inline(always)]
    fn direct(&mut self, data: InOut<'_>, len: usize) -> Result {
        let direction = self.direction;
        let (key, message) = self.message(len).or_queue(Reason::OperationFailed)?;
        message
            .apply(key, direction, data)
            .or_queue(Reason::OperationFailed)
    }

    #[inline(always)]
    fn update(&mut self, buffers: Buffers) -> Result<usize> {
        match buffers.len() {
            0 => Ok(0),
            _ => self.step(buffers).or_queue(Reason::OperationFailed),
        }
    }

    #[inline(always)]
    fn finish(&mut self, buffers: Buffers) -> Result<usize> {
        self.step(buffers)
    }

    #[inline(always)]
    fn raw(&mut self, buffers: Buffers) -> Result<usize> {
        let len = buffers.len();
        self.step(buffers).map(|_| len)
    }

    #[inline(always)]
    fn get(&mut self, name: &[u8], param: &mut Param) -> Result {
        self.give(name, param)
    }

    #[inline(always)]
    fn set(&mut self, name: &[u8], param: &Param) -> Result {
        self.take(name, param)
    }
}
