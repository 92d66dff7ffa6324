//! What the host needs for the chunks of one sealed file.

use taes_file::sealed::Chunks;
use wasm_bindgen::prelude::*;

use crate::verdict::TaesError;

#[wasm_bindgen]
pub struct FileKey {
    chunks: Chunks,
    front: Vec<u8>,
}

impl FileKey {
    pub fn new(chunks: Chunks, front: Vec<u8>) -> FileKey {
        FileKey { chunks, front }
    }
}

#[wasm_bindgen]
impl FileKey {
    /// The bytes of the file before chunk 0.
    pub fn front(&self) -> Vec<u8> {
        self.front.clone()
    }

    /// The address of the 32 bytes of the key. Returning the bytes would leave a copy that nobody wipes.
    #[wasm_bindgen(js_name = keyAddress)]
    pub fn key_address(&self) -> *const u8 {
        self.chunks.key_and_nonce().0.as_ptr()
    }

    /// The nonce of chunk 0.
    pub fn nonce(&self) -> Vec<u8> {
        self.chunks.key_and_nonce().1.into()
    }
}

/// The verdict on a chunk of `length` bytes that does not authenticate, in a file whose chunk 0 is at `start`.
#[wasm_bindgen(js_name = badChunk)]
pub fn bad_chunk(start: u64, number: u64, length: usize) -> TaesError {
    Chunks::why_bad(start, number, length).into()
}
