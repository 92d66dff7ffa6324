//! The command, run as a user runs it. The tests are one program, so that they are linked once.

mod calls;
mod classic;
mod common;
mod dispatch;
mod faults;
mod folders;
mod foreign;
mod lab;
mod modes;
mod mount;
mod mounts;
mod openssl;
mod output;
mod recipients;
mod rekey;
mod replacing;
mod reports;
mod salvage;
mod sealed;
mod secrets;
mod snapshot;
mod streams;
mod terminal;
mod travelled;
mod trees;
mod vault;
