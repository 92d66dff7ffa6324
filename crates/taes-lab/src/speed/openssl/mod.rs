//! OpenSSL's libcrypto, opened with `dlopen`: `taes` must not need it to link or to start.

mod calls;

use libloading::Library;
use std::error::Error as _;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, ptr};
use taes_terminal::Error;

/// Which of its AES implementations OpenSSL may use.
#[derive(Clone, Copy, PartialEq)]
pub enum Code {
    Default,
    /// Its constant-time SSSE3 code.
    NoAesNi,
    Table,
}

const CAPABILITIES: &str = "OPENSSL_ia32cap";

impl Code {
    /// True only on x86-64, in a process with one thread, and if the user has not set the mask.
    pub fn can_be_chosen() -> bool {
        static ANSWER: LazyLock<bool> = LazyLock::new(|| {
            cfg!(target_arch = "x86_64") && env::var_os(CAPABILITIES).is_none() && is_alone()
        });
        *ANSWER
    }

    pub fn name(self) -> &'static str {
        match self {
            Code::Default => "default",
            Code::NoAesNi => "no-aesni",
            Code::Table => "table",
        }
    }

    /// The CPUID bits to hide: AES-NI and PCLMULQDQ, and then SSSE3 too.
    fn mask(self) -> Option<&'static str> {
        match self {
            Code::Default => None,
            Code::NoAesNi => Some("~0x200000200000000"),
            Code::Table => Some("~0x200020200000000"),
        }
    }
}

fn is_alone() -> bool {
    num_threads::is_single_threaded() == Some(true)
}

/// Sets or removes the mask, which OpenSSL takes only from the environment.
fn set_mask(mask: Option<&str>) -> Result<(), Error> {
    if !is_alone() {
        return Err(Error::failed(
            "other threads may be reading the environment",
        ));
    }
    // SAFETY: this is the process's only thread, so no other reads the environment, or can start one that does.
    unsafe {
        match mask {
            Some(mask) => env::set_var(CAPABILITIES, mask),
            None => env::remove_var(CAPABILITIES),
        }
    }
    Ok(())
}

type Pointer = *mut c_void;

/// Declares the functions that we call, with the prototypes that OpenSSL has had since 1.1.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find(library: &'static Library) -> Result<Functions, libloading::Error> {
                // SAFETY: the types are those of OpenSSL's headers, and the library stays loaded.
                unsafe { Ok(Functions { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}

functions! {
    OpenSSL_version(c_int) -> *const c_char;
    EVP_get_cipherbyname(*const c_char) -> Pointer;
    EVP_CIPHER_CTX_new() -> Pointer;
    EVP_CIPHER_CTX_free(Pointer);
    EVP_CIPHER_CTX_ctrl(Pointer, c_int, c_int, *mut u8) -> c_int;
    EVP_CipherInit_ex(Pointer, Pointer, Pointer, *const u8, *const u8, c_int) -> c_int;
    EVP_Cipher(Pointer, *mut u8, *const u8, c_uint) -> c_int;
    EVP_CipherFinal_ex(Pointer, *mut u8, *mut c_int) -> c_int;
    CMAC_CTX_new() -> Pointer;
    CMAC_CTX_free(Pointer);
    CMAC_Init(Pointer, *const u8, usize, Pointer, Pointer) -> c_int;
    CMAC_Update(Pointer, *const u8, usize) -> c_int;
    CMAC_Final(Pointer, *mut u8, *mut usize) -> c_int;
}

pub struct OpenSsl {
    functions: Functions,
    code: Code,
}

impl PartialEq for OpenSsl {
    fn eq(&self, other: &OpenSsl) -> bool {
        ptr::eq(self, other)
    }
}

const USUAL_NAMES: [&str; 7] = [
    "libcrypto.so.4",
    "libcrypto.so.3",
    "libcrypto.so.1.1",
    "libcrypto.so",
    "libcrypto.4.dylib",
    "libcrypto.3.dylib",
    "libcrypto-3-x64.dll",
];

impl OpenSsl {
    /// Loads the library at `path`, or the system's. It is never unloaded, because it registers
    /// handlers to run at exit.
    pub fn load(path: Option<&Path>, code: Code) -> Result<&'static OpenSsl, Error> {
        let original = match path {
            Some(path) => open(path, Code::Default)?,
            None => USUAL_NAMES
                .iter()
                .find_map(|name| open(name.as_ref(), Code::Default).ok())
                .ok_or_else(|| Error::failed("the system has none"))?,
        };
        let Some(mask) = code.mask() else {
            return Ok(original);
        };

        // OpenSSL reads its mask once, as it is loaded, and a file is loaded only once. A copy of
        // the file is a second library, which can take turns with the first in one process.
        let folder = tempfile::tempdir().map_err(Error::failed)?;
        let copy = folder.path().join("libcrypto");
        let file = original
            .file()
            .ok_or_else(|| Error::failed("its file was not found"))?;
        fs::copy(file, &copy).map_err(|error| Error::failed(format!("cannot copy it: {error}")))?;
        set_mask(Some(mask))?;
        let masked = open(&copy, code);
        set_mask(None)?;
        masked
    }

    pub fn code(&self) -> Code {
        self.code
    }

    pub fn version(&self) -> String {
        // SAFETY: selector 0 is OPENSSL_VERSION, for which it returns a static C string.
        let version = unsafe { CStr::from_ptr((self.functions.OpenSSL_version)(0)) };
        version.to_string_lossy().into()
    }

    /// The file that the loader chose.
    #[cfg(unix)]
    fn file(&self) -> Option<PathBuf> {
        use std::os::unix::ffi::OsStrExt;
        // SAFETY: `Dl_info` is four pointers, for which zero is valid. When `dladdr` succeeds, the
        // name is a C string that lives as long as the library.
        let name = unsafe {
            let mut info = std::mem::zeroed();
            let found = libc::dladdr(self.functions.OpenSSL_version as *const c_void, &mut info);
            (found != 0).then(|| CStr::from_ptr(info.dli_fname))?
        };
        Some(std::ffi::OsStr::from_bytes(name.to_bytes()).into())
    }

    #[cfg(not(unix))]
    fn file(&self) -> Option<PathBuf> {
        None
    }
}

fn open(path: &Path, code: Code) -> Result<&'static OpenSsl, Error> {
    let explain = |error: libloading::Error| Error::failed(error.source().unwrap_or(&error));
    // SAFETY: this runs the start-up code of a library that the user named as OpenSSL's, or that
    // the system keeps under OpenSSL's name.
    let library = unsafe { Library::new(path) }.map_err(explain)?;
    let functions = Functions::find(Box::leak(Box::new(library))).map_err(explain)?;
    Ok(Box::leak(Box::new(OpenSsl { functions, code })))
}
