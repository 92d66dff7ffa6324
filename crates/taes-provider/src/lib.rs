//! The OpenSSL provider `taes`. docs/provider.md is its manual.
//!
//! [`boundary`] speaks provider(7) and provider-cipher(7), and has all the `unsafe`. Behind it, the
//! contexts in [`plain`] and [`gcm`] give our modes the behaviour of OpenSSL's default provider.

#[allow(unsafe_code)]
mod boundary;
mod cipher;
mod error;
mod gcm;
mod held;
mod plain;
mod stack;
