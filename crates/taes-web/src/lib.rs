//! The WebAssembly module under the TypeScript in `web/`. docs/web.md is the manual of both.
//!
//! For sealed files it does all but the chunks, which the host takes: a browser or Node has the CPU's AES instructions, and
//! WebAssembly has not.
#![cfg(target_family = "wasm")]

mod armor;
mod file_key;
mod picture;
mod secret;
mod study;
mod t_aes;
mod verdict;
