//! Many messages at once, under one key.

use std::mem::replace;
use std::ops::Range;
use std::slice;

use taes::mode::many;
use taes::{Aes, Block, Error, InOut};

use crate::boundary::{Result, Span, guard, shared};
use crate::key::Key;
use crate::status::Status::{self, TAES_ERROR_OVERLAP, TAES_ERROR_TOO_LONG};
use crate::usual;

/// One of many messages.
#[repr(C)]
pub struct Message {
    /// Its own IV, of 16 bytes.
    pub iv: *const u8,
    /// The `len` bytes to read.
    pub input: *const u8,
    /// Its own `input`, or as many bytes that are apart from all else that the call is given.
    pub output: *mut u8,
    /// It may differ from message to message, and may be 0.
    pub len: usize,
}

/// One of many messages that are only read.
#[repr(C)]
pub struct Bytes {
    /// The `len` bytes to read.
    pub input: *const u8,
    /// It may differ from message to message, and may be 0.
    pub len: usize,
}

/// The bytes of an array of `count` items.
fn array<T>(items: *const T, count: usize) -> Result<Span> {
    let len = count.checked_mul(size_of::<T>());
    Span::new(items.cast(), len.ok_or(TAES_ERROR_TOO_LONG)?)
}

/// The contract holds for the pointer, which [`array`] has accepted.
unsafe fn items<'a, T>(items: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        // SAFETY: as the caller promises.
        _ => unsafe { slice::from_raw_parts(items, count) },
    }
}

/// The addresses that a call writes to, in order. Comparing each buffer with each would take
/// quadratic time.
struct Outputs {
    sorted: Vec<Range<usize>>,
    /// From the start of the first to the end of the last.
    extent: Range<usize>,
}

impl Outputs {
    /// Refuses outputs that overlap each other.
    fn of(messages: &[Message]) -> Result<Self> {
        let mut sorted = Vec::with_capacity(messages.len());
        for message in messages.iter().filter(|message| message.len > 0) {
            sorted.push(Span::new(message.output, message.len)?.addresses());
        }
        let are_apart = |all: &[Range<usize>]| all.is_sorted_by(|a, b| a.end <= b.start);
        if !are_apart(&sorted) {
            sorted.sort_unstable_by_key(|output| output.start);
            are_apart(&sorted).then_some(()).ok_or(TAES_ERROR_OVERLAP)?;
        }
        let ends = sorted.first().zip(sorted.last());
        let extent = ends.map_or(0..0, |(first, last)| first.start..last.end);
        Ok(Self { sorted, extent })
    }

    /// Refuses an `input` that any of them overlaps.
    #[inline(always)]
    fn refuse_overlap(&self, input: Span) -> Result {
        let input = input.addresses();
        if input.end <= self.extent.start || self.extent.end <= input.start || input.is_empty() {
            return Ok(());
        }
        let next = self.sorted.partition_point(|each| each.end <= input.start);
        match self.sorted.get(next) {
            Some(output) if output.start < input.end => Err(TAES_ERROR_OVERLAP),
            _ => Ok(()),
        }
    }
}

/// The quick test of [`usual`]. It passes outputs that follow each other in memory, with nothing
/// that is read among them.
fn are_usual(messages: &[Message], list: Span) -> bool {
    let (Some(first), Some(last)) = (messages.first(), messages.last()) else {
        return true;
    };
    let end_of = |message: &Message| message.output.addr().wrapping_add(message.len);
    let mut end = first.output.addr();
    let outputs = (first.output.cast_const(), end_of(last).wrapping_sub(end));
    let list = (messages.as_ptr().cast(), list.addresses().len());
    usual::are_apart(outputs, list)
        && messages.iter().all(|message| {
            let (iv, input) = ((message.iv, 16), (message.input, message.len));
            usual::are_sound([iv, input, (message.output, message.len)])
                && replace(&mut end, end_of(message)) <= message.output.addr()
                && usual::are_apart(outputs, iv)
                && (message.input == message.output || usual::are_apart(outputs, input))
        })
}

/// The contract holds for the pointers.
unsafe fn encrypt(
    key: *const Key,
    messages: *const Message,
    count: usize,
    cipher: fn(&Aes, &mut [many::Message<'_>]) -> std::result::Result<(), Error>,
) -> Status {
    // SAFETY: as the caller promises. No output overlaps another, or anything that is read.
    guard(|| unsafe {
        let (aes, list) = (&shared(key)?.0.own, array(messages, count)?);
        let messages = items(messages, count);
        let mut checked = Vec::new();
        if are_usual(messages, list) {
            checked.extend(messages.iter().map(|message| {
                let data = InOut::from_raw(message.input, message.output, message.len);
                many::Message::new(&*message.iv.cast(), data)
            }));
            return Ok(cipher(aes, &mut checked)?);
        }
        let outputs = Outputs::of(messages)?;
        outputs.refuse_overlap(list)?;
        checked.reserve(count);
        for message in messages {
            let input = Span::new(message.input, message.len)?;
            if message.input != message.output {
                outputs.refuse_overlap(input)?;
            }
            outputs.refuse_overlap(Span::new(message.iv, 16)?)?;
            let data = input.onto(message.output, &[])?;
            checked.push(many::Message::new(&*message.iv.cast(), data));
        }
        Ok(cipher(aes, &mut checked)?)
    })
}

/// Encrypts `count` whole messages in CBC, side by side, which is several times faster than one
/// after another. Each must be whole blocks. On failure no output is touched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_many_encrypt_cbc(
    key: *const Key,
    messages: *const Message,
    count: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe { encrypt(key, messages, count, many::encrypt_cbc) }
}

/// As taes_many_encrypt_cbc(), in CFB128, and for any lengths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_many_encrypt_cfb(
    key: *const Key,
    messages: *const Message,
    count: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        encrypt(key, messages, count, |aes, messages| {
            many::encrypt_cfb(aes, messages);
            Ok(())
        })
    }
}

/// As taes_many_encrypt_cbc(), in OFB, and for any lengths. The same call decrypts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_many_encrypt_ofb(
    key: *const Key,
    messages: *const Message,
    count: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        encrypt(key, messages, count, |aes, messages| {
            many::encrypt_ofb(aes, messages);
            Ok(())
        })
    }
}

/// Computes the CMACs of `count` messages side by side, and writes 16 bytes for each to `tags`,
/// which is apart from every input. To check a tag that you were sent, compare in constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_many_cmac(
    key: *const Key,
    messages: *const Bytes,
    count: usize,
    tags: *mut u8,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (aes, list) = (&shared(key)?.0.own, array(messages, count)?);
        let tags = array(tags.cast::<Block>(), count)?;
        tags.write(&[list])?;
        let mut checked = Vec::with_capacity(count);
        for message in items(messages, count) {
            let input = Span::new(message.input, message.len)?;
            tags.write(&[input])?;
            checked.push(input.read());
        }
        let (tags, _) = tags.write(&[])?.as_chunks_mut();
        Ok(many::cmac(aes, &checked, tags)?)
    })
}
