//! Sealed files: authenticated, seekable encryption under a key or a password.
