//! Storage in memory, which can fail, stop or wait at any call.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use taes_vault::{Listed, NewFile, Storage, StoredFile};

pub type Contents = BTreeMap<String, Arc<[u8]>>;

/// Its bytes, and when it came.
type File = (Arc<[u8]>, SystemTime);

#[derive(Default)]
pub struct Shelf {
    files: Mutex<BTreeMap<String, File>>,
    /// The most bytes that it holds.
    pub capacity: Mutex<Option<usize>>,
}

impl Shelf {
    pub fn with(contents: &Contents) -> Shelf {
        let shelf = Shelf::default();
        contents
            .iter()
            .for_each(|(name, bytes)| shelf.put(name, bytes));
        shelf
    }

    pub fn contents(&self) -> Contents {
        self.files
            .lock()
            .unwrap()
            .iter()
            .map(|(name, (bytes, _))| (name.clone(), bytes.clone()))
            .collect()
    }

    pub fn size(&self) -> usize {
        self.contents().values().map(|bytes| bytes.len()).sum()
    }

    pub fn put(&self, name: &str, bytes: &[u8]) {
        self.files
            .lock()
            .unwrap()
            .insert(name.into(), (bytes.into(), SystemTime::now()));
    }

    pub fn take(&self, name: &str) {
        self.files.lock().unwrap().remove(name);
    }

    /// Makes it seem that all its files came so many hours earlier.
    pub fn age(&self, hours: u64) {
        self.files
            .lock()
            .unwrap()
            .values_mut()
            .for_each(|(_, time)| *time -= Duration::from_secs(hours * 3600));
    }

    /// A way to it on which nothing goes wrong.
    pub fn plain(&self) -> Way<'_> {
        self.way(|_, _| Ok(()))
    }

    /// `before` hears of each call and its file, and may fail it.
    pub fn way<'a>(&'a self, before: impl Fn(&str, &str) -> io::Result<()> + Sync + 'a) -> Way<'a> {
        Way {
            shelf: self,
            before: Box::new(before),
        }
    }
}

type Hook<'a> = Box<dyn Fn(&str, &str) -> io::Result<()> + Sync + 'a>;

pub struct Way<'a> {
    shelf: &'a Shelf,
    before: Hook<'a>,
}

struct Open<'a>(&'a Way<'a>, String, Arc<[u8]>);

struct New<'a>(&'a Way<'a>, String, Vec<u8>);

impl Storage for Way<'_> {
    fn list(&self, folder: &str) -> io::Result<Vec<Listed>> {
        (self.before)("list", folder)?;
        let files = self.shelf.files.lock().unwrap();
        let within = files
            .iter()
            .filter(|(name, _)| name.starts_with(&format!("{folder}/")));
        Ok(within
            .map(|(name, (bytes, arrived))| Listed {
                name: name.clone(),
                size: bytes.len() as u64,
                arrived: *arrived,
                is_forbidden: false,
            })
            .collect())
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile + '_>> {
        (self.before)("open", name)?;
        let (bytes, _) = self
            .shelf
            .files
            .lock()
            .unwrap()
            .get(name)
            .cloned()
            .ok_or(ErrorKind::NotFound)?;
        Ok(Box::new(Open(self, name.into(), bytes)))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile + '_>> {
        (self.before)("create", name)?;
        Ok(Box::new(New(self, name.into(), Vec::new())))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        (self.before)("remove", name)?;
        self.shelf.take(name);
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        name.into()
    }
}

impl StoredFile for Open<'_> {
    fn size(&self) -> u64 {
        self.2.len() as u64
    }

    fn fill_at(&self, offset: u64, mut buffer: &mut [u8]) -> io::Result<usize> {
        (self.0.before)("read", &self.1)?;
        buffer.write(self.2.get(offset as usize..).unwrap_or_default())
    }
}

impl Write for New<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.before)("write", &self.1)?;
        self.2.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for New<'_> {
    fn commit(self: Box<Self>) -> io::Result<()> {
        let (New(way, name, bytes), shelf) = (&*self, self.0.shelf);
        (way.before)("commit", name)?;
        if !bytes.is_empty()
            && shelf
                .capacity
                .lock()
                .unwrap()
                .is_some_and(|capacity| shelf.size() + bytes.len() > capacity)
        {
            return Err(ErrorKind::StorageFull.into());
        }
        shelf.put(name, bytes);
        // A server may have stored a file and still report a failure.
        (way.before)("confirm", name)
    }
}
