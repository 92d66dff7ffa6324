//! What the command does not show of this crate. The command's own tests have the rest.

#![cfg(target_os = "linux")]

mod entries;
mod patterns;
