//! Secrets, and sealed files that are whole in memory.

use std::ffi::c_char;
use std::io::{self, BufRead, Read, Write};

use taes_file::sealed::{self, Armored, Chunks, PASSWORD_HEADER, PREAMBLE};

use crate::boundary::{Result, Span, create, destroy, guard, shared, store};
use crate::status::Status::{self, TAES_ERROR_OUTPUT_LENGTH, TAES_ERROR_PASSWORD};

/// A key or a password for sealed files. Keep one for many files: it hashes a password once for
/// all that it seals, and once per salt for those that it opens.
pub struct Secret(pub(crate) sealed::Secret);

/// Makes a secret of 32 uniformly random bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_secret_key(
    bytes: *const u8,
    len: usize,
    secret: *mut *mut Secret,
) -> Status {
    let new = |bytes| Ok(Secret(sealed::Secret::key(bytes)?));
    // SAFETY: the contract.
    unsafe { create(secret, || new(Span::new(bytes, len)?.read())) }
}

/// Makes a secret of a password: `len` bytes of UTF-8, with no NUL among them. It is hashed when
/// first used, by Argon2id with 64 MiB, or with what the file to be opened asks for, up to 2 GiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_secret_password(
    password: *const c_char,
    len: usize,
    secret: *mut *mut Secret,
) -> Status {
    let new = |bytes| match str::from_utf8(bytes) {
        // A NUL comes from `sizeof`, and nobody could type it to open the file.
        Ok(text) if !text.is_empty() && !text.contains('\0') => {
            Ok(Secret(sealed::Secret::password(text)))
        }
        _ => Err(TAES_ERROR_PASSWORD),
    };
    // SAFETY: the contract.
    unsafe { create(secret, || new(Span::new(password.cast(), len)?.read())) }
}

/// Wipes and frees a secret. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_secret_free(secret: *mut Secret) {
    // SAFETY: the contract.
    unsafe { destroy(secret) }
}

/// A capacity that is enough for taes_seal() on `len` bytes, under any secret.
#[unsafe(no_mangle)]
pub extern "C" fn taes_seal_capacity(len: usize) -> usize {
    let tags = (len / Chunks::PLAIN + 1) * (Chunks::SEALED - Chunks::PLAIN);
    len.saturating_add(PASSWORD_HEADER + PREAMBLE + tags)
}

/// Seals `len` bytes as one file, and stores its length in `*written`. `context` is empty, or binds
/// the file to something it does not hold, such as its record's name: opening needs the same bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_seal(
    secret: *const Secret,
    context: *const u8,
    context_len: usize,
    input: *const u8,
    len: usize,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    let seal = |secret: &sealed::Secret, context: &[u8], input: &[u8], room: &mut &mut [u8]| {
        let mut writer = sealed::Writer::with_context(room, secret, context)?;
        writer.write_all(input)?;
        writer.finish().map(drop)
    };
    let (inputs, output) = ([(context, context_len), (input, len)], (output, capacity));
    // SAFETY: the contract.
    guard(|| unsafe { in_memory(secret, inputs, output, written, seal) })
}

/// Opens a whole sealed file, binary or armored, and stores the plaintext's length in `*written`.
/// A `capacity` of `len` is always enough. Only authenticated bytes ever reach `output`, and on
/// failure those are zeroed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_unseal(
    secret: *const Secret,
    context: *const u8,
    context_len: usize,
    input: *const u8,
    len: usize,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    let unseal = |secret: &sealed::Secret, context: &[u8], input: &[u8], room: &mut &mut [u8]| {
        let file: &mut dyn Read = match Armored::is(input) {
            true => &mut Armored::new(input),
            false => &mut { input },
        };
        let mut reader = sealed::Reader::with_context(file, secret, context)?;
        // Not `io::copy`, which would leave plaintext in a buffer of its own.
        while let plain @ [_, ..] = reader.fill_buf()? {
            let count = plain.len();
            room.write_all(plain)?;
            reader.consume(count);
        }
        Ok(())
    };
    let (inputs, output) = ([(context, context_len), (input, len)], (output, capacity));
    // SAFETY: the contract.
    guard(|| unsafe { in_memory(secret, inputs, output, written, unseal) })
}

/// Lets `work` write to the output, and zeroes what it wrote if it fails. The contract holds for the
/// pointers.
unsafe fn in_memory(
    secret: *const Secret,
    [context, input]: [(*const u8, usize); 2],
    (output, capacity): (*mut u8, usize),
    written: *mut usize,
    work: impl FnOnce(&sealed::Secret, &[u8], &[u8], &mut &mut [u8]) -> io::Result<()>,
) -> Result {
    // SAFETY: as the caller promises.
    unsafe {
        store(written, 0)?;
        let context = Span::new(context.0, context.1)?;
        let input = Span::new(input.0, input.1)?;
        let output = Span::new(output, capacity)?.write(&[context, input])?;
        let mut room = &mut *output;
        let result = work(&shared(secret)?.0, context.read(), input.read(), &mut room);
        let used = capacity - room.len();
        let Err(error) = result else {
            return store(written, used);
        };
        output[..used].fill(0);
        Err(sealed::Error::find(&error).map_or(TAES_ERROR_OUTPUT_LENGTH, Status::from))
    }
}
