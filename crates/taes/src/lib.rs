//! AES, T-AES and the standard modes.

#![no_std]
