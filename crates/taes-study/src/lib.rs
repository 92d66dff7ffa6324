//! What the lab's commands and the web page both show: traces of the cipher, its statistics and the Square attack.
//!
//! It only computes, so it runs in a browser too. It may change in any release, so its users pin its exact version.

pub mod distance;
pub mod histogram;
pub mod notation;
pub mod square;
pub mod subject;
pub mod trace;
pub mod tweakable;
