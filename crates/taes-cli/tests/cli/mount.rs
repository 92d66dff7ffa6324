//! A file system of the tests' own, in memory, with the habits of cloud mounts: no nameless files, no hard links, no
//! flags to `rename`, and writes that are stored only by `fsync` or `close`.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use fuser::*;

/// Further habits, which a test may change while the file system is mounted.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub full_at_fsync: bool,
    pub full_at_close: bool,
    pub ignores_case: bool,
    pub refuses_times: bool,
    /// A rename over a file removes that file, and then fails.
    pub fails_halfway_at_rename: bool,
    /// A file that nobody holds open has a new number at each look, as when the kernel has forgotten it.
    pub renumbers: bool,
}

pub struct Mount {
    state: Arc<Mutex<State>>,
    _session: BackgroundSession,
}

impl Mount {
    /// Mounts at the new folder `path`. Many containers do not allow that, so a failure only skips the test, unless
    /// `TAES_FUSE_WORKS` says that this machine can mount. CI finds that out by other means.
    pub fn at(path: &Path, habits: Habits) -> Option<Mount> {
        std::fs::create_dir(path).unwrap();
        let mut state = State {
            habits,
            nodes: Vec::new(),
        };
        state.add(FileType::Directory, 0o755);
        let state = Arc::new(Mutex::new(state));
        match spawn_mount(Server(state.clone()), path, &Config::default()) {
            Ok(_session) => Some(Mount { state, _session }),
            Err(error) => {
                assert!(
                    std::env::var_os("TAES_FUSE_WORKS").is_none(),
                    "FUSE works here, but this mount failed: {error}"
                );
                let test = std::thread::current().name().unwrap_or("").to_owned();
                let _ = writeln!(
                    std::io::stderr(),
                    "SKIPPED {test}: FUSE cannot mount here: {error}"
                );
                None
            }
        }
    }

    pub fn change(&self, habits: Habits) {
        self.state.lock().unwrap().habits = habits;
    }
}

struct State {
    habits: Habits,
    nodes: Vec<Node>,
}

struct Node {
    attributes: FileAttr,
    stored: Vec<u8>,
    /// The contents, while they have changes that are not stored.
    cached: Option<Vec<u8>>,
    entries: BTreeMap<OsString, INodeNo>,
    handles: usize,
    renumberings: u64,
}

impl Node {
    fn contents(&self) -> &[u8] {
        self.cached.as_ref().unwrap_or(&self.stored)
    }

    fn edit(&mut self) -> &mut Vec<u8> {
        (self.attributes.mtime, self.attributes.ctime) = (SystemTime::now(), SystemTime::now());
        self.cached.get_or_insert_with(|| self.stored.clone())
    }

    fn attributes(&self) -> FileAttr {
        FileAttr {
            size: self.contents().len() as u64,
            ..self.attributes
        }
    }
}

impl State {
    fn node(&mut self, number: INodeNo) -> &mut Node {
        &mut self.nodes[number.0 as usize - 1]
    }

    fn add(&mut self, kind: FileType, mode: u32) -> FileAttr {
        let now = SystemTime::now();
        let attributes = FileAttr {
            ino: INodeNo(self.nodes.len() as u64 + 1),
            size: 0,
            blocks: 0,
            atime: now,
            mtime: now,
            ctime: now,
            crtime: now,
            kind,
            perm: mode as u16 & 0o7777,
            nlink: 1,
            uid: rustix::process::geteuid().as_raw(),
            gid: rustix::process::getegid().as_raw(),
            rdev: 0,
            blksize: 4096,
            flags: 0,
        };
        self.nodes.push(Node {
            attributes,
            stored: Vec::new(),
            cached: None,
            entries: BTreeMap::new(),
            handles: 0,
            renumberings: 0,
        });
        attributes
    }

    fn make(&mut self, parent: INodeNo, name: &OsStr, kind: FileType, mode: u32) -> FileAttr {
        let attributes = self.add(kind, mode);
        self.node(parent)
            .entries
            .insert(name.into(), attributes.ino);
        attributes
    }

    fn find(&mut self, parent: INodeNo, name: &OsStr) -> Option<(OsString, INodeNo)> {
        let ignores_case = self.habits.ignores_case;
        let is_it =
            |known: &OsString| known == name || ignores_case && known.eq_ignore_ascii_case(name);
        let found = self
            .node(parent)
            .entries
            .iter()
            .find(|(known, _)| is_it(known));
        found.map(|(known, &number)| (known.clone(), number))
    }

    fn take(&mut self, parent: INodeNo, name: &OsStr) -> Result<INodeNo, Errno> {
        let (known, _) = self.find(parent, name).ok_or(Errno::ENOENT)?;
        Ok(self.node(parent).entries.remove(&known).unwrap())
    }

    /// A full disk loses the changes, and says so once.
    fn store(&mut self, number: INodeNo, is_full: bool) -> Result<(), Errno> {
        let node = self.node(number);
        match node.cached.take() {
            Some(_) if is_full => return Err(Errno::ENOSPC),
            Some(contents) => node.stored = contents,
            None => {}
        }
        Ok(())
    }
}

struct Server(Arc<Mutex<State>>);

impl Server {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

const UNCACHED: &Duration = &Duration::ZERO;

fn answer<T>(reply: ReplyEmpty, result: Result<T, Errno>) {
    match result {
        Ok(_) => reply.ok(),
        Err(error) => reply.error(error),
    }
}

// The protocol fixes these long lists of parameters.
#[rustfmt::skip]
impl Filesystem for Server {
    fn lookup(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        let mut state = self.state();
        match state.find(parent, name) {
            Some((_, number)) => reply.entry(UNCACHED, &state.node(number).attributes(), Generation(0)),
            None => reply.error(Errno::ENOENT),
        }
    }

    fn getattr(&self, _: &Request, number: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        let mut state = self.state();
        let (renumbers, node) = (state.habits.renumbers, state.node(number));
        node.renumberings += u64::from(renumbers && node.attributes.kind == FileType::RegularFile && node.handles == 0);
        reply.attr(UNCACHED, &FileAttr { ino: INodeNo(number.0 + (node.renumberings << 16)), ..node.attributes() });
    }

    fn open(&self, _: &Request, number: INodeNo, _: OpenFlags, _: bool, reply: ReplyOpen) {
        self.state().node(number).handles += 1;
        reply.opened(FileHandle(0), FopenFlags::empty());
    }

    fn release(
        &self, _: &Request, number: INodeNo, _: FileHandle, _: OpenFlags, _: Option<LockOwner>, _: bool, reply: ReplyEmpty,
    ) {
        self.state().node(number).handles -= 1;
        reply.ok();
    }

    fn setattr(
        &self, _: &Request, number: INodeNo, mode: Option<u32>, _: Option<u32>, _: Option<u32>, size: Option<u64>,
        _: Option<TimeOrNow>, modified: Option<TimeOrNow>, _: Option<SystemTime>, _: Option<FileHandle>,
        _: Option<SystemTime>, _: Option<SystemTime>, _: Option<SystemTime>, _: Option<BsdFileFlags>, _: bool,
        reply: ReplyAttr,
    ) {
        let mut state = self.state();
        if let Some(TimeOrNow::SpecificTime(time)) = modified {
            if state.habits.refuses_times {
                return reply.error(Errno::EPERM);
            }
            state.node(number).attributes.mtime = time;
        }
        let node = state.node(number);
        if let Some(size) = size {
            node.edit().resize(size as usize, 0);
        }
        node.attributes.perm = mode.map_or(node.attributes.perm, |mode| mode as u16 & 0o7777);
        reply.attr(UNCACHED, &node.attributes());
    }

    fn mkdir(&self, _: &Request, parent: INodeNo, name: &OsStr, mode: u32, _: u32, _: Owner, reply: ReplyEntry) {
        reply.entry(UNCACHED, &self.state().make(parent, name, FileType::Directory, mode), Generation(0));
    }

    fn create(
        &self, _: &Request, parent: INodeNo, name: &OsStr, mode: u32, _: u32, _: i32, _: bool, _: Owner,
        reply: ReplyCreate,
    ) {
        let attributes = self.state().make(parent, name, FileType::RegularFile, mode);
        self.state().node(attributes.ino).handles += 1;
        reply.created(UNCACHED, &attributes, Generation(0), FileHandle(0), FopenFlags::empty());
    }

    fn unlink(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        answer(reply, self.state().take(parent, name));
    }

    fn rmdir(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        answer(reply, self.state().take(parent, name));
    }

    fn rename(
        &self, _: &Request, parent: INodeNo, name: &OsStr, new_parent: INodeNo, new_name: &OsStr, flags: RenameFlags,
        _: Option<Owner>, reply: ReplyEmpty,
    ) {
        if !flags.is_empty() {
            return reply.error(Errno::EINVAL);
        }
        let mut state = self.state();
        if state.habits.fails_halfway_at_rename && state.take(new_parent, new_name).is_ok() {
            return reply.error(Errno::EIO);
        }
        answer(reply, state.take(parent, name).map(|number| {
            let _replaced = state.take(new_parent, new_name);
            state.node(new_parent).entries.insert(new_name.into(), number)
        }));
    }

    fn link(&self, _: &Request, _: INodeNo, _: INodeNo, _: &OsStr, reply: ReplyEntry) {
        reply.error(Errno::EPERM);
    }

    fn read(
        &self, _: &Request, number: INodeNo, _: FileHandle, offset: u64, size: u32, _: OpenFlags, _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        let mut state = self.state();
        let rest = state.node(number).contents().get(offset as usize..).unwrap_or_default();
        reply.data(&rest[..rest.len().min(size as usize)]);
    }

    fn write(
        &self, _: &Request, number: INodeNo, _: FileHandle, offset: u64, data: &[u8], _: WriteFlags, _: OpenFlags,
        _: Option<LockOwner>, reply: ReplyWrite,
    ) {
        let mut state = self.state();
        let (contents, end) = (state.node(number).edit(), offset as usize + data.len());
        contents.resize(contents.len().max(end), 0);
        contents[offset as usize..end].copy_from_slice(data);
        reply.written(data.len() as u32);
    }

    fn fsync(&self, _: &Request, number: INodeNo, _: FileHandle, _: bool, reply: ReplyEmpty) {
        let mut state = self.state();
        match state.habits {
            // Some mounts upload only at the close.
            Habits { full_at_fsync: false, full_at_close: true, .. } => reply.ok(),
            Habits { full_at_fsync, .. } => answer(reply, state.store(number, full_at_fsync)),
        }
    }

    fn flush(&self, _: &Request, number: INodeNo, _: FileHandle, _: LockOwner, reply: ReplyEmpty) {
        let mut state = self.state();
        match state.habits {
            // Others have no answer yet at the close.
            Habits { full_at_fsync: true, full_at_close: false, .. } => reply.ok(),
            Habits { full_at_close, .. } => answer(reply, state.store(number, full_at_close)),
        }
    }

    /// An entry's place is its number, which removing others does not disturb.
    fn readdir(&self, _: &Request, number: INodeNo, _: FileHandle, offset: u64, mut reply: ReplyDirectory) {
        let mut state = self.state();
        let entries = state.node(number).entries.clone().into_iter();
        for (place, name) in BTreeMap::from_iter(entries.map(|(name, entry)| (entry.0, name))).split_off(&(offset + 1)) {
            if reply.add(INodeNo(place), place, state.node(INodeNo(place)).attributes.kind, name) {
                break;
            }
        }
        reply.ok();
    }
}
