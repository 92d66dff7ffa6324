//! The library, on storage in memory.
//!
//! A vault of each version is kept as a fixture in `taes-cli/tests`. The command restores both, and so does
//! `python/tests/vault_reader.py`, which shares no code with `taes`.

mod common;
mod damage;
mod model;
mod pruning;
mod races;
mod shelf;
