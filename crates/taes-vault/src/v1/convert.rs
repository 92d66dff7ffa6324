//! Turning the state of a version 1 vault into a snapshot. This only adds files, so a kill at any step loses nothing.

use std::collections::BTreeMap;
use std::sync::Mutex;

use taes_file::pipeline::lock;

use crate::error::{Error, Result};
use crate::format::{Body, Class, History, Node, Piece, Pieces, RecordName, Snapshot};
use crate::observer::Observer;
use crate::store::{Added, Buffer, Chunker, Index, Packer, Reader, Store};
use crate::tree::{Builder, Unfolding, Walker};

/// A state of version 1, with all that could be read of it in packs.
pub struct Converted {
    pub snapshot: Snapshot,
    /// Why some of it could not be read, once for each object. If there is anything, the snapshot has not been written.
    /// So the state stays as it is, and is whole again if its objects come back.
    pub faults: Vec<Error>,
}

/// Stores the snapshot `old`, whose chunks `source` has, in packs that add to `index`.
pub fn convert(
    store: &Store<'_>,
    index: &Index,
    (old, source): (&Snapshot, &Index),
    observer: &dyn Observer,
) -> Result<Converted> {
    let nodes = || {
        let (mut reader, mut walker) = (Reader::new(store, source), Walker::new(&old.root));
        std::iter::from_fn(move || {
            let node = walker.next(&mut reader)?;
            let depth = walker.depth();
            Some(
                node.inspect(|node| walker.enter(node))
                    .map(|node| (depth, node)),
            )
        })
    };
    observer.start(Some(old.totals.bytes));
    let added = Added::default();
    let contents = Mutex::new(BTreeMap::new());
    let failure = Mutex::new(None);
    let faults = Mutex::new(BTreeMap::new());
    let note = |error: Error| _ = lock(&faults).insert(error.path.clone(), error);
    store.budget.share(
        nodes().enumerate().take_while(|_| lock(&failure).is_none()),
        |mut nodes| {
            let mut packer = Packer::new(store, index, &added, Class::Data);
            let (mut reader, mut buffer) = (Reader::new(store, source), Buffer::default());
            let stored = (&mut nodes).try_for_each(|(number, entry)| {
                let (_, node) = entry?;
                if node.size() > 0 {
                    let pieces = copy(&node, &mut reader, &mut packer, &mut buffer, note)?;
                    lock(&contents).insert(number, pieces);
                    observer.advance(node.size());
                }
                Ok(())
            });
            if let Err(error) = stored.and_then(|()| packer.flush()) {
                lock(&failure).get_or_insert(error);
            }
        },
    );
    lock(&failure).take().map_or(Ok(()), Err)?;

    let mut builder = Builder::default();
    let mut lists = Packer::new(store, index, &added, Class::Lists);
    let put = &mut |bytes: &[u8]| lists.put(bytes);
    builder.add_at(0, old.root.clone(), put)?;
    for (number, entry) in nodes().enumerate() {
        let (depth, mut node) = entry?;
        if let Body::File(file) = &mut node.body {
            file.pieces = lock(&contents).remove(&number).unwrap_or_default();
        }
        builder.add_at(depth, node, put)?;
    }
    builder.leave_to(0, put)?;
    lists.flush()?;
    drop(lists);

    let name = RecordName {
        key: store.keys.current(),
        ..old.name
    };
    let root = builder.root.expect("the top has been left");
    let snapshot = Snapshot {
        name,
        added: added.bytes(),
        root,
        ..old.clone()
    };
    let faults = Vec::from_iter(std::mem::take(&mut *lock(&faults)).into_values());
    let mut history = History::default();
    if faults.is_empty() {
        store.write_snapshot(&snapshot)?;
        history.present.insert(name.id);
    }
    store.write_index(
        name.order.saturating_add(1),
        &history,
        added.into_packs().into_iter(),
    )?;
    Ok(Converted { snapshot, faults })
}

/// Cuts one file anew. A part that cannot be read keeps its old id, which no pack has, and `lost` hears why.
fn copy(
    node: &Node,
    reader: &mut Reader<'_>,
    packer: &mut Packer<'_>,
    buffer: &mut Buffer,
    lost: impl Fn(Error),
) -> Result<Pieces> {
    let window = buffer.room(node.size().min(Chunker::WINDOW as u64) as usize);
    let mut old = Unfolding::of(node.pieces());
    let mut new = Vec::new();
    let mut filled = 0;
    let mut rest = node.size();
    while let Some(piece @ Piece::Chunk(_, id, size)) = old.next(reader)? {
        let read = reader
            .chunk(&id, size)
            .map(|bytes| window[filled..][..bytes.len()].copy_from_slice(bytes));
        if read.is_ok() {
            filled += size as usize;
        }
        rest -= u64::from(size);
        let ends = rest == 0 || read.is_err();
        if ends || filled > Chunker::WINDOW * 3 / 4 {
            let lengths = reader.store.keys.chunker.cut(&window[..filled], ends);
            packer.put_all(window, &lengths, &mut new)?;
            let cut = lengths.iter().sum();
            window.copy_within(cut..filled, 0);
            filled -= cut;
        }
        if let Err(error) = read {
            lost(error);
            new.push(piece);
        }
    }
    Ok(new)
}
