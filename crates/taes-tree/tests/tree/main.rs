//! What the command does not show of this crate.
//!
//! The rest is in `taes-cli/tests/cli/trees`. There, random trees are restored into random existing ones, and the kernel
//! says who can use them. Other tests there swap a folder with a link all through a backup, a restore and a rekey.

#![cfg(target_os = "linux")]

mod entries;
mod patterns;
