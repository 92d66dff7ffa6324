//! `taes._native`, which the Python package in `python/taes` wraps.

#[allow(unsafe_code)]
mod aead;
mod aes;
#[allow(unsafe_code)]
mod atomic;
#[allow(unsafe_code)]
mod block;
#[allow(unsafe_code)]
mod buffer;
mod cryptodome;
mod error;
mod file;
mod fork;
mod gcm;
#[allow(unsafe_code)]
mod gil;
mod hctr2;
#[allow(unsafe_code)]
mod ige;
#[allow(unsafe_code)]
mod in_memory;
mod keywrap;
#[allow(unsafe_code)]
mod memory;
mod mode;
#[allow(unsafe_code)]
mod output;
mod pyaes;
mod readers;
mod sealed;
mod secret;
mod stream;
mod write;

use pyo3::prelude::*;

#[pymodule(gil_used = false)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        aead::{AesCcm, AesGcm, AesGcmSiv, AesOcb3, AesSiv},
        aes::{Aes, Cmac, backends},
        atomic::AtomicFile,
        cryptodome::{Message, gcm_siv},
        fork::leak,
        hctr2::Hctr2,
        ige::{decrypt_ige, encrypt_ige},
        in_memory::{seal, unseal},
        keywrap::{
            aes_key_unwrap, aes_key_unwrap_with_padding, aes_key_wrap, aes_key_wrap_with_padding,
        },
        mode::Mode,
        pyaes::xor,
        readers::has_readers_of,
        sealed::{Reader, Writer, chunks_size, plaintext_size},
        secret::{Secret, decode_text, read_key_file},
        stream::Stream,
        write::Write,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The `taes` command. An `OsString` gets back the bytes of an argument that is not UTF-8.
    #[pyfunction]
    fn run(py: Python<'_>, args: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| taes_cli::run(args))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::error::import_all(module.py())?;
        crate::atomic::discard_at_exit();
        // A value made on first use is made under a lock, which a fork could leave locked for good.
        taes_file::Origin::here();
        crate::block::shared_ints(module.py());
        // This class is named `AES` too, so the module holds it under another name.
        module.add("PyaesAES", module.py().get_type::<crate::pyaes::PyaesAes>())
    }
}
