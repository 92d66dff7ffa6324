//! The calls of Windows that the standard library does not offer.

#![allow(unsafe_code)]

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO, FILE_ID_INFO,
    FILE_INFO_BY_HANDLE_CLASS, FILE_STANDARD_INFO, FILE_TYPE_CHAR, FILE_TYPE_PIPE, FileBasicInfo,
    FileIdInfo, FileNameInfo, FileStandardInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx, GetFileType, MoveFileExW,
};
use windows_sys::core::BOOL;

use crate::folder::{EntryKind, Stat, Time};

/// Windows counts time in such parts of a second, from so many seconds before 1970.
const TICKS: i64 = 10_000_000;
const EPOCH: i64 = 11_644_473_600;

/// The most UTF-16 units in a path.
const LONGEST_PATH: usize = 1 << 15;

fn checked(result: BOOL) -> io::Result<()> {
    match result {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// The attributes of a pipe, a console or another device, of which Windows tells nothing more.
pub fn stream() -> Stat {
    Stat {
        kind: EntryKind::Other,
        is_block_device: false,
        size: 0,
        mode: 0o600,
        user: 0,
        group: 0,
        links: 1,
        id: Stat::NO_ID,
        modified: Time::default(),
        changed: Time::default(),
    }
}

pub fn stat(file: &File) -> io::Result<Stat> {
    // SAFETY: the call only looks at the handle.
    if let FILE_TYPE_PIPE | FILE_TYPE_CHAR = unsafe { GetFileType(file.as_raw_handle()) } {
        return Ok(stream());
    }
    let (mut times, mut sizes) = (FILE_BASIC_INFO::default(), FILE_STANDARD_INFO::default());
    // SAFETY: each is the structure of its class.
    unsafe {
        query(file, FileBasicInfo, &mut times)?;
        query(file, FileStandardInfo, &mut sizes)?;
    }
    let may_be_link = times.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT != 0;
    let kind = match sizes.Directory {
        _ if may_be_link && file.metadata()?.is_symlink() => EntryKind::Link,
        true => EntryKind::Folder,
        false => EntryKind::File,
    };
    Ok(Stat {
        kind,
        size: sizes.EndOfFile as u64,
        mode: if sizes.Directory { 0o700 } else { 0o600 },
        links: sizes.NumberOfLinks.into(),
        id: id(file).unwrap_or(Stat::NO_ID),
        modified: time(times.LastWriteTime),
        // FAT has no time of change, and a copy may carry its original's. Both have their own time of creation.
        changed: time(times.ChangeTime.max(times.CreationTime)),
        ..stream()
    })
}

fn time(ticks: i64) -> Time {
    Time {
        seconds: ticks.div_euclid(TICKS) - EPOCH,
        nanoseconds: ticks.rem_euclid(TICKS) as u32 * 100,
    }
}

/// The numbers of a file's volume, and of the file there.
fn id(file: &File) -> io::Result<(u64, u64)> {
    // ReFS needs the long form, and FAT has only the short one.
    let (volume, number) = long_id(file).or_else(|_| short_id(file))?;
    if number != 0 && number != u64::MAX {
        return Ok((volume, number));
    }
    // By these two values a network or cloud drive says that it has no numbers. It has no hard links either, so there
    // the path tells files apart.
    let mut name = vec![0_u32; 1 + LONGEST_PATH / 2];
    // SAFETY: the structure is a length in bytes, and then the units of the path, for which this has room.
    unsafe { query(file, FileNameInfo, &mut *name)? };
    let units = name[1..]
        .iter()
        .flat_map(|&two| [two as u16, (two >> 16) as u16]);
    let path = String::from_utf16_lossy(&Vec::from_iter(units.take(name[0] as usize / 2)));
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(path.to_uppercase());
    Ok((volume, hash))
}

fn long_id(file: &File) -> io::Result<(u64, u64)> {
    let mut found = FILE_ID_INFO::default();
    // SAFETY: it is the structure of its class.
    unsafe { query(file, FileIdInfo, &mut found)? };
    // Only ReFS fills the upper half, and both of its halves count up from small numbers.
    let number = u128::from_le_bytes(found.FileId.Identifier);
    let folded = number as u64 ^ ((number >> 64) as u64).rotate_left(32);
    Ok((found.VolumeSerialNumber, folded))
}

fn short_id(file: &File) -> io::Result<(u64, u64)> {
    let mut found = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the call fills in that structure.
    checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) })?;
    let number = u64::from(found.nFileIndexHigh) << 32 | u64::from(found.nFileIndexLow);
    Ok((found.dwVolumeSerialNumber.into(), number))
}

/// # Safety
/// `answer` must have the layout of the structure that Windows gives for `class`.
unsafe fn query<T: ?Sized>(
    file: &File,
    class: FILE_INFO_BY_HANDLE_CLASS,
    answer: &mut T,
) -> io::Result<()> {
    let (size, answer) = (size_of_val(answer) as u32, std::ptr::from_mut(answer));
    // SAFETY: the call writes no more than `size` bytes, and the caller vouches for their meaning.
    checked(unsafe {
        GetFileInformationByHandleEx(file.as_raw_handle(), class, answer.cast(), size)
    })
}

pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    let wide = |path: &Path| match path.as_os_str().as_encoded_bytes().contains(&0) {
        true => Err(io::ErrorKind::InvalidFilename),
        false => Ok(Vec::from_iter(path.as_os_str().encode_wide().chain([0]))),
    };
    let (from, to) = (wide(from)?, wide(to)?);
    // SAFETY: both end in a NUL, and the call only reads them.
    checked(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) })
}
