//! Sealed files of any size, through callbacks.

use std::ffi::c_void;
use std::io::{Read, Seek, SeekFrom, Write};

use taes_file::sealed::{self, Armored, Peekable};

use crate::boundary::{Result, Span, create, destroy, exclusive, guard, shared, store};
use crate::callback::{ReadFn, SeekFn, Sink, Source, WriteFn};
use crate::sealed::Secret;
use crate::status::Status::{self, TAES_ERROR_FINISHED, TAES_ERROR_NOT_SEEKABLE};

/// A sealed file being written. Once its callback has failed, every later call fails too.
pub struct Writer(Option<sealed::Writer<Sink>>);

/// Starts a file, and writes its header. `user` is passed to `write`, and `context` is as for
/// taes_seal().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_writer_new(
    secret: *const Secret,
    context: *const u8,
    context_len: usize,
    write: WriteFn,
    user: *mut c_void,
    writer: *mut *mut Writer,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(writer, || {
            let (sink, context) = (Sink::new(write, user)?, Span::new(context, context_len)?);
            let writer = sealed::Writer::with_context(sink, &shared(secret)?.0, context.read())?;
            Ok(Writer(Some(writer)))
        })
    }
}

/// Seals the next `len` bytes. Up to 16 KiB wait for the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_writer_write(
    writer: *mut Writer,
    input: *const u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let writer = exclusive(writer)?.0.as_mut().ok_or(TAES_ERROR_FINISHED)?;
        Ok(writer.write_all(Span::new(input, len)?.read())?)
    })
}

/// Ends the file. Without this call it reads as cut short, so an aborted job never passes for a
/// shorter one. The writer must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_writer_finish(writer: *mut Writer) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let writer = exclusive(writer)?.0.take().ok_or(TAES_ERROR_FINISHED)?;
        writer.finish()?;
        Ok(())
    })
}

/// Wipes and frees a writer, and writes nothing. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_writer_free(writer: *mut Writer) {
    // SAFETY: the contract.
    unsafe { destroy(writer) }
}

/// A sealed file being read. After damage or a failed callback, every later call fails too.
pub struct Reader(Opened);

enum Opened {
    Seeking(sealed::Reader<Peekable<Source>>),
    Forward(sealed::Reader<Box<dyn Read>>),
}

impl Reader {
    fn seeking(&mut self) -> Result<&mut sealed::Reader<Peekable<Source>>> {
        match &mut self.0 {
            Opened::Seeking(reader) => Ok(reader),
            Opened::Forward(_) => Err(TAES_ERROR_NOT_SEEKABLE),
        }
    }
}

/// Reads the header, and checks the secret and the context against it. The file, binary or
/// armored, runs from where its source stands to the end. `seek` may be NULL. `user` is passed to
/// both callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_reader_new(
    secret: *const Secret,
    context: *const u8,
    context_len: usize,
    read: ReadFn,
    seek: SeekFn,
    user: *mut c_void,
    reader: *mut *mut Reader,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(reader, || {
            let (secret, context) = (&shared(secret)?.0, Span::new(context, context_len)?.read());
            let (source, is_armored) = Peekable::detect_armor(Source::new(read, seek, user)?)?;
            let forward = |file| sealed::Reader::with_context(file, secret, context);
            Ok(Reader(if is_armored {
                Opened::Forward(forward(Box::new(Armored::new(source)) as Box<dyn Read>)?)
            } else if seek.is_none() {
                Opened::Forward(forward(Box::new(source))?)
            } else {
                Opened::Seeking(sealed::Reader::with_context(source, secret, context)?)
            }))
        })
    }
}

/// Reads `capacity` bytes, or fewer at the end, and stores their number in `*written`. Each byte
/// written is authentic, even on failure. Only TAES_OK with a short count proves the file whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_reader_read(
    reader: *mut Reader,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        store(written, 0)?;
        let output = Span::new(output, capacity)?.write(&[])?;
        let reader: &mut dyn Read = match &mut exclusive(reader)?.0 {
            Opened::Seeking(reader) => reader,
            Opened::Forward(reader) => reader,
        };
        let mut done = 0;
        while done < capacity
            && let count @ 1.. = reader.read(&mut output[done..])?
        {
            done += count;
            store(written, done)?;
        }
        Ok(())
    })
}

/// Moves to this byte of the plaintext; past its end there is nothing to read. A reader that seeks
/// authenticates the last chunk and those that it reads, and vouches for no others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_reader_seek(reader: *mut Reader, position: u64) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        exclusive(reader)?
            .seeking()?
            .seek(SeekFrom::Start(position))?;
        Ok(())
    })
}

/// Stores the size of the plaintext, which it proves by seeking to the last chunk and back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_reader_size(reader: *mut Reader, size: *mut u64) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        store(size, 0)?;
        store(size, exclusive(reader)?.seeking()?.size()?)
    })
}

/// Wipes and frees a reader. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_reader_free(reader: *mut Reader) {
    // SAFETY: the contract.
    unsafe { destroy(reader) }
}
