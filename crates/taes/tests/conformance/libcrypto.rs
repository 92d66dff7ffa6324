//! OpenSSL's libcrypto, loaded at run time so that the tests build without it.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use libloading::Library;
use taes::Block;

use crate::support::{announce, skip};

type Pointer = *mut c_void;

const GCM_SET_IVLEN: c_int = 0x9;
const GCM_GET_TAG: c_int = 0x10;

/// Calls a function of libcrypto. Each argument is followed by its C type.
macro_rules! call {
    ($self:ident.$name:ident($($argument:expr => $type:ty),*) -> $result:ty) => {
        $self.0.get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($name)).unwrap()(
            $($argument),*
        )
    };
}

/// It leaves handlers that run when a thread ends, so it is never unloaded.
pub struct Libcrypto(&'static Library);

impl Libcrypto {
    /// The library that `TAES_LIBCRYPTO` names, or else the system's. `None` skips the test.
    pub fn load(test: &str) -> Option<Self> {
        let loaded = match std::env::var("TAES_LIBCRYPTO") {
            Ok(path) => Self::open(&path),
            Err(_) => Self::open("libcrypto.so.4").or_else(|_| Self::open("libcrypto.so.3")),
        };
        let why = match loaded {
            Ok(libcrypto) => return Some(libcrypto),
            Err(why) => why,
        };
        let what = format!("{test} against OpenSSL");
        // CI emulates the other architectures, and has no libcrypto for them.
        match cfg!(target_arch = "x86_64") {
            true => skip(&what, &why),
            false => announce(&format!("SKIPPED {what}: {why}")),
        }
        None
    }

    fn open(path: &str) -> Result<Self, String> {
        // SAFETY: libcrypto's initialisers ask nothing of the program that loads it.
        let library = unsafe { Library::new(path) }.map_err(|error| format!("{path}: {error}"))?;
        let library = Box::leak(Box::new(library));
        // SAFETY: the symbol is only looked up.
        match unsafe { library.get::<Pointer>("EVP_Q_mac") } {
            Ok(_) => Ok(Self(library)),
            Err(_) => Err(format!("{path} is not of OpenSSL 3 or later")),
        }
    }

    /// Encrypts `plain` in one call of the cipher `name`, padded if `pad` is set.
    pub fn encrypt(&self, name: &str, key: &[u8], iv: &Block, plain: &[u8], pad: bool) -> Vec<u8> {
        let context = Context::new(self, name);
        context.start(key, iv);
        // SAFETY: the context is live, and the prototype is that of evp.h.
        unsafe {
            call!(self.EVP_CIPHER_CTX_set_padding(context.1 => Pointer, pad.into() => c_int) -> c_int);
        }
        context.finish(&[], plain)
    }

    /// The ciphertext and the tag.
    pub fn gcm(&self, key: &[u8], iv: &[u8], aad: &[u8], plain: &[u8]) -> (Vec<u8>, Block) {
        let context = Context::new(self, &format!("aes-{}-gcm", key.len() * 8));
        context.control(GCM_SET_IVLEN, &mut iv.to_vec());
        context.start(key, iv);
        let (cipher, mut tag) = (context.finish(aad, plain), [0; 16]);
        context.control(GCM_GET_TAG, &mut tag);
        (cipher, tag)
    }

    pub fn cmac(&self, key: &[u8], message: &[u8]) -> Block {
        let cipher = CString::new(format!("aes-{}-cbc", key.len() * 8)).unwrap();
        let mut tag = [0; 16];
        // SAFETY: the prototype is that of evp.h, and each buffer goes with its length.
        let result = unsafe {
            call!(self.EVP_Q_mac(
                null_mut() => Pointer, c"CMAC".as_ptr() => *const c_char, null() => *const c_char,
                cipher.as_ptr() => *const c_char, null_mut() => Pointer,
                key.as_ptr() => *const u8, key.len() => usize,
                message.as_ptr() => *const u8, message.len() => usize,
                tag.as_mut_ptr() => *mut u8, tag.len() => usize, null_mut() => *mut usize
            ) -> Pointer)
        };
        assert!(!result.is_null());
        tag
    }
}

/// An `EVP_CIPHER_CTX` that encrypts.
struct Context(&'static Library, Pointer);

impl Context {
    fn new(libcrypto: &Libcrypto, name: &str) -> Self {
        let name = CString::new(name).unwrap();
        // SAFETY: the prototypes are those of evp.h, and the name ends in a zero byte.
        let (cipher, context) = unsafe {
            (
                call!(libcrypto.EVP_get_cipherbyname(name.as_ptr() => *const c_char) -> Pointer),
                call!(libcrypto.EVP_CIPHER_CTX_new() -> Pointer),
            )
        };
        assert!(!cipher.is_null() && !context.is_null(), "{name:?}");
        let context = Self(libcrypto.0, context);
        // SAFETY: a null key and IV are left for later.
        unsafe { context.init(cipher, null(), null()) };
        context
    }

    /// # Safety
    /// `key` and `iv` are null, or as long as the cipher expects.
    unsafe fn init(&self, cipher: Pointer, key: *const u8, iv: *const u8) {
        // SAFETY: the context is live, and the caller vouches for the rest.
        let status = unsafe {
            call!(self.EVP_EncryptInit_ex(
                self.1 => Pointer, cipher => Pointer, null_mut() => Pointer,
                key => *const u8, iv => *const u8
            ) -> c_int)
        };
        assert_eq!(status, 1);
    }

    fn start(&self, key: &[u8], iv: &[u8]) {
        // SAFETY: the context is live, and both lengths are checked before they are relied on.
        unsafe {
            let key_len = call!(self.EVP_CIPHER_CTX_get_key_length(self.1 => Pointer) -> c_int);
            let iv_len = call!(self.EVP_CIPHER_CTX_get_iv_length(self.1 => Pointer) -> c_int);
            assert!(key.len() == key_len as usize && iv.len() >= iv_len as usize);
            self.init(null_mut(), key.as_ptr(), iv.as_ptr());
        }
    }

    fn control(&self, command: c_int, data: &mut [u8]) {
        // SAFETY: both commands in use take the length of the buffer as their number.
        let status = unsafe {
            call!(self.EVP_CIPHER_CTX_ctrl(
                self.1 => Pointer, command => c_int,
                data.len() as c_int => c_int, data.as_mut_ptr() => *mut u8
            ) -> c_int)
        };
        assert_eq!(status, 1);
    }

    fn finish(&self, aad: &[u8], plain: &[u8]) -> Vec<u8> {
        let mut output = vec![0; plain.len() + 16];
        let (mut body, mut end) = (0, 0);
        // A null output marks associated data.
        for (input, output) in [(aad, null_mut()), (plain, output.as_mut_ptr())] {
            body = 0;
            if !input.is_empty() {
                // SAFETY: the output has room for the input and a block of padding.
                let status = unsafe {
                    call!(self.EVP_EncryptUpdate(
                        self.1 => Pointer, output => *mut u8, &mut body => *mut c_int,
                        input.as_ptr() => *const u8, input.len() as c_int => c_int
                    ) -> c_int)
                };
                assert_eq!(status, 1);
            }
        }
        // SAFETY: at most one block is left, and it has room.
        let status = unsafe {
            call!(self.EVP_EncryptFinal_ex(
                self.1 => Pointer, output[body as usize..].as_mut_ptr() => *mut u8,
                &mut end => *mut c_int
            ) -> c_int)
        };
        assert_eq!(status, 1);
        output.truncate((body + end) as usize);
        output
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { call!(self.EVP_CIPHER_CTX_free(self.1 => Pointer) -> ()) }
    }
}
