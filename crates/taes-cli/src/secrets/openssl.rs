//! Passwords as `openssl` reads them on Unix: `-pass SOURCE` and `-kfile F`.

use std::fs::File;
use std::io;
use std::path::Path;

use taes_file::folder::Stat;
use taes_file::text::SecretBytes;
use taes_terminal::{Error, Kind, Result, streams};
use zeroize::Zeroizing;

use super::file::open_file;

/// The most of a line that `-pass` and `-kfile` read.
const PASS_LINE: usize = 1023;
const KFILE_LINE: usize = 127;

/// Enough of a file to find its password, and if possible to see whether that is all it holds.
pub struct Start {
    pub bytes: SecretBytes,
    /// Whether reading stopped at the first line's end, so that more lines may follow unseen.
    pub hides_rest: bool,
}

pub fn start_of_file(path: &Path) -> Result<Start> {
    read_start(&open_file(path, "password")?)
        .map_err(|error| Error::about(path.display(), error).of_kind(Kind::Read))
}

/// The first line alone, unless it is a regular file: a pipe's writer may keep it open for ever.
fn read_start(mut file: &File) -> io::Result<Start> {
    if !Stat::of(file)?.is_file() {
        return read_line(file, PASS_LINE);
    }
    let mut start = Zeroizing::new(vec![0; 4 * PASS_LINE]);
    let length = taes_file::fill(&mut file, &mut start)?;
    start.truncate(length);
    Ok(Start {
        bytes: start,
        hides_rest: false,
    })
}

pub fn start_of_descriptor(number: i32) -> Result<Start> {
    let start = match number {
        // The data may follow the line.
        0 => streams::input().and_then(|file| read_line(&file, PASS_LINE)),
        _ => streams::descriptor(number, false).and_then(|file| read_start(&file)),
    };
    start.map_err(|error| {
        Error::about(format_args!("descriptor {number} of --pass"), error).of_kind(Kind::Read)
    })
}

/// A byte at a time, for the data may follow on the same descriptor.
fn read_line(file: &File, limit: usize) -> io::Result<Start> {
    let mut line = Zeroizing::new(vec![0; limit]);
    let mut length = 0;
    while length < limit
        && !line[..length].ends_with(b"\n")
        && streams::read(file, &mut line[length..=length])? == 1
    {
        length += 1;
    }
    line.truncate(length);
    Ok(Start {
        hides_rest: line.ends_with(b"\n"),
        bytes: line,
    })
}

/// What `-pass file:` makes of a file that starts so: a C string without its LF. It refuses a line of nothing.
pub fn pass_password(file: &[u8]) -> Option<SecretBytes> {
    (*file.first()? != 0).then(|| c_line(file, PASS_LINE))
}

/// The same for `-kfile`, which also drops CRs at the end, and refuses an empty password.
pub fn kfile_password(file: &[u8]) -> Option<SecretBytes> {
    let mut line = c_line(file, KFILE_LINE);
    while line.pop_if(|last| *last == b'\r').is_some() {}
    (!line.is_empty()).then_some(line)
}

fn c_line(file: &[u8], limit: usize) -> SecretBytes {
    let length = file
        .iter()
        .take(limit)
        .take_while(|&&byte| byte != 0 && byte != b'\n')
        .count();
    file[..length].to_vec().into()
}
