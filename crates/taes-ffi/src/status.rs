//! Error codes and their messages. The firmware library includes this file too.

use core::ffi::{CStr, c_char, c_int};

use taes::Error;

/// What a call returns. The numbers never change, but new ones may be added.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(non_camel_case_types)]
pub enum Status {
    /// Success.
    TAES_OK = 0,
    /// A pointer is NULL.
    TAES_ERROR_NULL = 1,
    /// The output overlaps an input.
    TAES_ERROR_OVERLAP = 2,
    /// The flags are unknown, or contradict each other.
    TAES_ERROR_FLAGS = 3,
    /// The backend is unknown, or does not run on this CPU.
    TAES_ERROR_BACKEND = 4,
    /// A key has the wrong length.
    TAES_ERROR_KEY_LENGTH = 5,
    /// An IV, counter or tweak has the wrong length.
    TAES_ERROR_IV_LENGTH = 6,
    /// A tag's length is not allowed, or is not the one that the handle was made for.
    TAES_ERROR_TAG_LENGTH = 7,
    /// The output buffer is too small.
    TAES_ERROR_OUTPUT_LENGTH = 8,
    /// A T-AES message or a sector has 1 to 15 bytes, or an HCTR2 message fewer than 16.
    TAES_ERROR_TOO_SHORT = 9,
    /// A length is impossible, or past GCM's limit.
    TAES_ERROR_TOO_LONG = 10,
    /// ECB or CBC data is not whole blocks.
    TAES_ERROR_PARTIAL_BLOCK = 11,
    /// The message has already ended.
    TAES_ERROR_FINISHED = 12,
    /// A sector size is not from 16 bytes to 16 MiB.
    TAES_ERROR_SECTOR_SIZE = 13,
    /// The two XTS keys are equal, or of unsuitable sizes.
    TAES_ERROR_XTS_KEYS = 14,
    /// The padding is wrong.
    TAES_ERROR_PADDING = 15,
    /// The tag does not match.
    TAES_ERROR_TAG = 16,
    /// A mode was used to both encrypt and decrypt.
    TAES_ERROR_DIRECTION = 17,
    /// A bug in the library.
    TAES_ERROR_INTERNAL = 18,
    /// A GCM decryptor was given bytes whose tag it has not verified.
    TAES_ERROR_UNVERIFIED = 19,
    /// The key, password or context does not open this sealed file. A damaged header can look alike.
    TAES_ERROR_WRONG_SECRET = 20,
    /// The sealed file takes another kind of secret: a key, a password or an identity.
    TAES_ERROR_SECRET_KIND = 21,
    /// The sealed file is damaged or cut short, or needs a context that was left out.
    TAES_ERROR_DAMAGED = 22,
    /// The input is not one sealed file, or is only a part of a vault or of a header.
    TAES_ERROR_NOT_SEALED = 23,
    /// The sealed file has a later format than this library reads.
    TAES_ERROR_NEWER_FORMAT = 24,
    /// A callback failed, or returned a count that it cannot have moved.
    TAES_ERROR_CALLBACK = 25,
    /// The reader has no seek callback, or its file is armored.
    TAES_ERROR_NOT_SEEKABLE = 26,
    /// A password is empty, or is not UTF-8 text.
    TAES_ERROR_PASSWORD = 27,
    /// A context starts with bytes that taes keeps for its own files.
    TAES_ERROR_CONTEXT = 28,
    /// There is not enough memory for the password hash.
    TAES_ERROR_MEMORY = 29,
    /// The system's random generator failed.
    TAES_ERROR_RANDOM = 30,
    /// The sealed file's header is past a limit of the format, such as the cost of its password hash.
    TAES_ERROR_LIMIT = 31,
    /// The handle holds an IV, and was made before a fork(). Only the parent may encrypt with it.
    TAES_ERROR_FORKED = 32,
}

use Status::*;

#[rustfmt::skip]
const MESSAGES: [(Status, &CStr); 33] = [
    (TAES_OK, c"success"),
    (TAES_ERROR_NULL, c"a pointer is NULL; only a buffer of length 0 may be"),
    (TAES_ERROR_OVERLAP,
        c"the output overlaps an input; work exactly in place (not in a stream), or apart"),
    (TAES_ERROR_FLAGS, c"the flags are not valid; use those that taes.h lists for this function"),
    (TAES_ERROR_BACKEND, c"that backend is unknown, or does not run on this CPU; pass NULL"),
    (TAES_ERROR_KEY_LENGTH,
        c"the key has the wrong length; give 16, 24 or 32 bytes, and for a sealed file 32"),
    (TAES_ERROR_IV_LENGTH,
        c"the IV, counter or tweak has the wrong length; give 16 bytes, 12 for GCM, 0 for ECB"),
    (TAES_ERROR_TAG_LENGTH,
        c"the tag has the wrong length; make the handle for one that taes.h allows, and keep to it"),
    (TAES_ERROR_OUTPUT_LENGTH,
        c"the output buffer is too small; give the capacity that taes.h names for this function"),
    (TAES_ERROR_TOO_SHORT,
        c"a message or sector is too short; give at least 16 bytes, or use another mode"),
    (TAES_ERROR_TOO_LONG,
        c"a length is impossible, or past GCM's 2^36 - 32 bytes; check it, or split the data"),
    (TAES_ERROR_PARTIAL_BLOCK,
        c"the data is not whole 16-byte blocks; use a stream with TAES_PKCS7"),
    (TAES_ERROR_FINISHED, c"this message has ended; restart the mode, or make a new handle"),
    (TAES_ERROR_SECTOR_SIZE, c"a sector cannot have that size; choose 16 bytes to 16 MiB"),
    (TAES_ERROR_XTS_KEYS,
        c"the keys do not suit XTS; give two different ones, both of 16 or both of 32 bytes"),
    (TAES_ERROR_PADDING,
        c"the padding is wrong; check the key, the IV and the mode, and that the data is whole"),
    (TAES_ERROR_TAG,
        c"the tag does not match; the key, IV or associated data is wrong, or the data changed"),
    (TAES_ERROR_DIRECTION, c"this mode has run the other way; restart it, or make a new one"),
    (TAES_ERROR_INTERNAL,
        c"a bug in taes stopped this call; free the handle, and please report it"),
    (TAES_ERROR_UNVERIFIED,
        c"these bytes have not been verified; authenticate all, verify, then decrypt the same bytes"),
    (TAES_ERROR_WRONG_SECRET,
        c"wrong secret or context, or a damaged header; check the key or password, and the context"),
    (TAES_ERROR_SECRET_KIND,
        c"this file takes another kind of secret; `taes inspect` shows whether a key or a password"),
    (TAES_ERROR_DAMAGED,
        c"the sealed file is damaged or cut short; give its context, if any, or use another binary copy"),
    (TAES_ERROR_NOT_SEALED,
        c"this is not one sealed file; check the name, or see what `taes inspect` says of it"),
    (TAES_ERROR_NEWER_FORMAT, c"the file was sealed by a newer taes; upgrade to open it"),
    (TAES_ERROR_CALLBACK,
        c"a read, write or seek callback failed; mend its cause, and start with a new handle"),
    (TAES_ERROR_NOT_SEEKABLE,
        c"this reader cannot seek; give it a seek callback, and a file that is not armored"),
    (TAES_ERROR_PASSWORD,
        c"the password is empty or is not UTF-8 text; give its length without the closing NUL"),
    (TAES_ERROR_CONTEXT,
        c"a context cannot start with TAESVAULT or TAES\\r\\n; put a prefix of your own before it"),
    (TAES_ERROR_MEMORY, c"not enough memory for the password hash; free some and try again"),
    (TAES_ERROR_RANDOM,
        c"the system's random generator failed; check that this process may use it"),
    (TAES_ERROR_LIMIT,
        c"the sealed file's header is past a limit; `taes inspect` shows which. Use another copy"),
    (TAES_ERROR_FORKED,
        c"this handle was made before a fork, and would repeat an IV; make a new one in the child"),
];

impl From<Error> for Status {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::UnknownBackend | Error::UnavailableBackend(_) | Error::FaultyBackend(_) => {
                TAES_ERROR_BACKEND
            }
            Error::KeyLength(_) => TAES_ERROR_KEY_LENGTH,
            Error::EmptyIv | Error::IvLength(_) => TAES_ERROR_IV_LENGTH,
            Error::TagLength(_) => TAES_ERROR_TAG_LENGTH,
            Error::OutputLength { .. } => TAES_ERROR_OUTPUT_LENGTH,
            Error::TooShort => TAES_ERROR_TOO_SHORT,
            Error::TooLong => TAES_ERROR_TOO_LONG,
            Error::PartialBlock => TAES_ERROR_PARTIAL_BLOCK,
            Error::Finished => TAES_ERROR_FINISHED,
            Error::SectorSize(_) => TAES_ERROR_SECTOR_SIZE,
            Error::XtsKeySizes | Error::EqualKeys => TAES_ERROR_XTS_KEYS,
            Error::Padding => TAES_ERROR_PADDING,
            Error::DirectionChanged => TAES_ERROR_DIRECTION,
            Error::Tag => TAES_ERROR_TAG,
            Error::Unverified => TAES_ERROR_UNVERIFIED,
            // The rest come from calls that this interface does not make.
            _ => TAES_ERROR_INTERNAL,
        }
    }
}

/// The cause of a status and its remedy, as a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn taes_status_message(status: c_int) -> *const c_char {
    // An integer, since C may pass any value, and a Rust enum must hold only its own.
    let known = MESSAGES.iter().find(|(code, _)| *code as c_int == status);
    known
        .map_or(c"not a status of taes", |(_, text)| text)
        .as_ptr()
}
