//! Reading chunks. None is given out unless it is the one that its id names.

use std::collections::VecDeque;

use zstd::bulk::Decompressor;

use super::Store;
use super::buffer::Buffer;
use super::index::{Chunk, Index, Pack};
use super::stream::{Stream, Window};
use crate::error::{Cause, Result};
use crate::format::{ChunkId, Class, List, Name, Part};

/// How many packs stay open. The threads of a backup take turns, so neighbouring files lie in a few.
const OPEN: usize = 3;

/// One thread's way to the chunks of an index.
pub struct Reader<'a> {
    pub store: &'a Store<'a>,
    pub index: &'a Index,
    /// The one that was last used comes first.
    streams: VecDeque<Stream<'a>>,
    window: Window,
    plain: Buffer,
    decompressor: Decompressor<'static>,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store<'a>, index: &'a Index) -> Reader<'a> {
        Reader {
            store,
            index,
            streams: VecDeque::new(),
            window: Window::default(),
            plain: Buffer::default(),
            decompressor: Decompressor::default(),
        }
    }

    /// The bytes of the chunk `id`, of which there must be `size`.
    pub fn chunk(&mut self, id: &ChunkId, size: u32) -> Result<&[u8]> {
        match self.fetch(id, |_| true)? {
            chunk if chunk.size == size => Ok(self.plain(chunk)),
            _ => Err(self.store.error(Cause::Malformed)),
        }
    }

    /// The chunk `id` as a list of the kind that `part` calls for, or of either kind.
    pub fn list(&mut self, id: &ChunkId, part: Option<Part>) -> Result<List> {
        let (store, index) = (self.store, self.index);
        let bytes = match index.lists.get(id) {
            Some(bytes) => bytes,
            None => self.fetch(id, |_| true).map(|chunk| self.plain(chunk))?,
        };
        let is_right = part.is_none_or(|part| bytes.first() == Some(&(part as u8)));
        let list = if is_right {
            List::decode(bytes)
        } else {
            Err(Cause::Malformed)
        };
        list.map_err(|cause| store.error(cause))
    }

    /// Loads the chunk `id` from the first place that is sound and that `is_wanted`, and tells which that is.
    pub fn fetch(&mut self, id: &ChunkId, is_wanted: impl Fn(&Chunk) -> bool) -> Result<&'a Chunk> {
        let (index, mut first) = (self.index, None);
        let places = index.copies(id).iter().filter(|chunk| is_wanted(chunk));
        // What is feared lost is tried too, but last.
        for chunk in places
            .clone()
            .filter(|chunk| !chunk.is_lost)
            .chain(places.filter(|chunk| chunk.is_lost))
        {
            let pack = index.pack_of(chunk);
            for copy in 0..pack.copies() {
                match self.load(chunk, copy) {
                    Ok(()) => return Ok(chunk),
                    Err(cause) => {
                        first = first
                            .or_else(|| Some(self.store.fault(Name::Pack(pack.name), copy, cause)))
                    }
                }
            }
        }
        Err(first.unwrap_or_else(|| self.store.error(Cause::NoChunk)))
    }

    /// Loads a chunk from one copy of its pack.
    pub fn load(&mut self, chunk: &Chunk, copy: usize) -> Result<(), Cause> {
        let pack = self.index.pack_of(chunk);
        self.with_stream(pack, copy, |stream, window| {
            stream.load(chunk.range(), window)
        })?;
        if chunk.stored < chunk.size {
            // The room is that of the stated size, so a frame that expands further fails.
            let expanded = self.decompressor.decompress_to_buffer(
                self.window.get(chunk.range()),
                self.plain.room(chunk.size as usize),
            );
            expanded
                .ok()
                .filter(|&size| size == chunk.size as usize)
                .ok_or(Cause::Malformed)?;
        }
        // The check of its name keeps even a holder of an earlier key from changing what a snapshot holds. Version 1 had
        // no such names.
        let (class, chunker) = (pack.name.class, &self.store.keys.chunker);
        match class == Class::Version1 || chunker.is_named(&chunk.id, class, self.plain(chunk)) {
            true => Ok(()),
            false => Err(Cause::Malformed),
        }
    }

    /// The chunk that was just loaded, as its pack holds it.
    pub fn stored(&self, chunk: &Chunk) -> &[u8] {
        self.window.get(chunk.range())
    }

    fn plain(&self, chunk: &Chunk) -> &[u8] {
        match chunk.stored < chunk.size {
            true => &self.plain.bytes()[..chunk.size as usize],
            false => self.stored(chunk),
        }
    }

    pub fn with_stream(
        &mut self,
        pack: &Pack,
        copy: usize,
        work: impl FnOnce(&Stream<'_>, &mut Window) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let held = self
            .streams
            .iter()
            .position(|stream| stream.is(pack.name, copy));
        let stream = match held.and_then(|place| self.streams.remove(place)) {
            Some(stream) => stream,
            None => {
                self.streams.truncate(OPEN - 1);
                Stream::open(self.store, pack.name, copy, Some(pack.length))?
            }
        };
        self.streams.push_front(stream);
        work(&self.streams[0], &mut self.window)
    }
}
