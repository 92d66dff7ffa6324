//! The library, on storage in memory.

mod common;
mod damage;
mod model;
mod pruning;
mod races;
mod shelf;
