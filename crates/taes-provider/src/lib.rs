//! The OpenSSL provider `taes`. docs/provider.md is its manual.
//!
//! [`boundary`] implements provider(7) and provider-cipher(7). It wraps the caller's pointers as
//! [`buffers`] and [`param`], and those three hold all the `unsafe`. The contexts in [`plain`] and
//! [`gcm`] give our modes the behaviour of the default provider in the [`release`] that loads them.
//!
//! That behaviour includes what a failure returns, queues and leaves behind. Where it looks odd,
//! `tests/differential.c` holds it to the original.

#[allow(unsafe_code)]
mod boundary;
#[allow(unsafe_code)]
mod buffers;
mod cipher;
mod error;
mod gcm;
#[allow(unsafe_code)]
mod param;
mod plain;
mod release;
mod stack;
