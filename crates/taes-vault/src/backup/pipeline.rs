//! The threads of a backup.
//!
//! All run the same loop. Under one lock, a thread goes on with the scan until it has a task: some small files, or the
//! next part of a large one. It hashes, compresses and seals that on its own. The results wait in a queue until all
//! before them are there, and then go into the listings in order.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use taes_file::pipeline::{lock, run_on_threads};

use super::read::{Checker, Cuts, Reading, ToRead};
use super::scan::{Scan, Step};
use crate::error::{Cause, Error, Result};
use crate::format::{Class, Node, Pieces, Totals};
use crate::observer::Observer;
use crate::store::{Added, Buffer, Chunker, Packer};
use crate::tree::Builder;
use crate::view::View;

/// A task of small files ends at this many files or bytes. It also ends with its folder, so it holds only one open.
const BATCH: (usize, u64) = (128, 2 << 20);

/// How many results may wait for an earlier one.
const QUEUE: usize = 8192;

/// How many of them may be large files, each of which is still open.
const OPEN_FILES: usize = 4;

/// A result, on its way to the listings.
enum Item {
    Enter,
    Leave(Option<Node>),
    Add(Option<Node>),
    /// A part of a large file.
    Part(Pieces),
    /// The end of that file.
    End(Box<ToRead>, Result<Reading, Cause>),
}

/// Each has the ticket of its place in the queue.
enum Task {
    Files(Vec<(usize, Box<ToRead>)>),
    Part(usize, Cuts),
}

/// What the lock guards.
struct Shared<'a> {
    scan: Scan<'a>,
    /// The step that the scan has given, and that is not in the queue yet.
    ahead: Option<Step>,
    large: Option<(Box<ToRead>, Reading)>,
    queue: VecDeque<Option<Item>>,
    /// The ticket of the queue's first place.
    first: usize,
    open_files: usize,
    /// The pieces so far of the large file whose parts are at the front of the queue.
    pieces: Pieces,
    builder: Builder,
    lists: Packer<'a>,
    checker: Checker<'a>,
    failure: Option<Error>,
}

struct Pipeline<'a> {
    view: &'a View<'a>,
    added: &'a Added,
    observer: &'a dyn Observer,
    device: u64,
    shared: Mutex<Shared<'a>>,
    has_room: Condvar,
}

/// Stores all that the scan gives, and returns the top folder.
pub fn run<'a>(
    scan: Scan<'a>,
    view: &'a View<'a>,
    added: &'a Added,
    observer: &'a dyn Observer,
) -> Result<(Node, Totals)> {
    let device = scan.device;
    let lists = Packer::new(view.store, &view.index, added, Class::Lists);
    let shared = Shared {
        scan,
        ahead: None,
        large: None,
        queue: VecDeque::new(),
        first: 0,
        open_files: 0,
        pieces: Vec::new(),
        builder: Builder::default(),
        lists,
        checker: Checker::new(view),
        failure: None,
    };
    let pipeline = Pipeline {
        view,
        added,
        observer,
        device,
        shared: Mutex::new(shared),
        has_room: Condvar::new(),
    };
    run_on_threads(view.store.budget.workers, || {
        let _ending = Ending(&pipeline);
        if let Err(error) = pipeline.work() {
            lock(&pipeline.shared).failure.get_or_insert(error);
        }
    });
    let Shared {
        failure,
        mut lists,
        builder,
        ..
    } = pipeline
        .shared
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    failure.map_or_else(|| lists.flush(), Err)?;
    Ok((
        builder.root.expect("the scan ends by leaving the top"),
        builder.totals,
    ))
}

/// Wakes the threads that wait when one ends, so that none waits for a result that will never come.
struct Ending<'p, 'a>(&'p Pipeline<'a>);

impl Drop for Ending<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.shared)
                .failure
                .get_or_insert(self.0.view.store.error(Cause::Overtaken));
        }
        self.0.has_room.notify_all();
    }
}

impl Pipeline<'_> {
    fn chunker(&self) -> &Chunker {
        &self.view.store.keys.chunker
    }

    fn work(&self) -> Result {
        let mut packer = Packer::new(self.view.store, &self.view.index, self.added, Class::Data);
        let mut buffer = Buffer::default();
        let mut checker = Checker::new(self.view);
        let mut results = Vec::new();
        while let Some(task) = self.exchange(&mut results, &mut buffer)? {
            match task {
                Task::Part(ticket, cuts) => {
                    let mut pieces = Vec::new();
                    cuts.store(&buffer, &mut packer, &mut pieces, self.observer)?;
                    results.push((ticket, Item::Part(pieces)));
                }
                Task::Files(files) => {
                    for (ticket, file) in files {
                        let node =
                            self.read_whole(*file, &mut buffer, &mut packer, &mut checker)?;
                        results.push((ticket, Item::Add(node)));
                    }
                }
            }
        }
        packer.flush()
    }

    fn read_whole(
        &self,
        task: ToRead,
        buffer: &mut Buffer,
        packer: &mut Packer<'_>,
        checker: &mut Checker<'_>,
    ) -> Result<Option<Node>> {
        let mut reading = match Reading::open(&task.entry) {
            Ok(reading) => reading,
            Err(cause) => return Ok(task.give_up(cause, self.observer)),
        };
        let mut pieces = Vec::new();
        loop {
            match reading.next(self.chunker(), buffer) {
                Ok(Some(cuts)) => cuts.store(buffer, packer, &mut pieces, self.observer)?,
                Ok(None) => break,
                Err(cause) => return Ok(task.give_up(cause, self.observer)),
            }
        }
        let node = reading.finish(&task, pieces, self.device, checker, self.observer);
        Ok(Some(node))
    }

    /// Hands in a thread's results, and gets its next task. A part of a large file comes in `buffer`.
    fn exchange(
        &self,
        results: &mut Vec<(usize, Item)>,
        buffer: &mut Buffer,
    ) -> Result<Option<Task>> {
        let mut shared = lock(&self.shared);
        let (first, was_full) = (shared.first, shared.is_full());
        for (ticket, item) in results.drain(..) {
            shared.queue[ticket - first] = Some(item);
        }
        self.drain(&mut shared)?;
        if was_full {
            self.has_room.notify_all();
        }
        let (mut files, mut bytes) = (Vec::new(), 0);
        while shared.failure.is_none() {
            if shared.is_full() && files.is_empty() {
                shared = self
                    .has_room
                    .wait(shared)
                    .unwrap_or_else(PoisonError::into_inner);
                continue;
            } else if shared.is_full() || files.len() == BATCH.0 || bytes >= BATCH.1 {
                break;
            } else if let Some(part) = self.next_part(&mut shared, buffer) {
                return Ok(Some(part));
            }
            match shared.ahead.take().or_else(|| shared.scan.next()) {
                Some(Step::Read(file)) if file.size <= Chunker::WINDOW as u64 => {
                    bytes += file.size;
                    files.push((shared.reserve(), file));
                }
                Some(step @ (Step::Enter | Step::Leave(_) | Step::Read(_)))
                    if !files.is_empty() =>
                {
                    shared.ahead = Some(step);
                    break;
                }
                Some(Step::Read(file)) => match Reading::open(&file.entry) {
                    Ok(reading) => shared.large = Some((file, reading)),
                    Err(cause) => shared
                        .queue
                        .push_back(Some(Item::Add(file.give_up(cause, self.observer)))),
                },
                Some(Step::Enter) => shared.queue.push_back(Some(Item::Enter)),
                Some(Step::Leave(node)) => shared.queue.push_back(Some(Item::Leave(node))),
                Some(Step::Add(node)) => shared.queue.push_back(Some(Item::Add(Some(node)))),
                None => {
                    self.drain(&mut shared)?;
                    return Ok((!files.is_empty()).then_some(Task::Files(files)));
                }
            }
            self.drain(&mut shared)?;
        }
        Ok(shared.failure.is_none().then_some(Task::Files(files)))
    }

    /// Reads on in the large file, if there is one.
    fn next_part(&self, shared: &mut Shared<'_>, buffer: &mut Buffer) -> Option<Task> {
        let (file, mut reading) = shared.large.take()?;
        let end = match reading.next(self.chunker(), buffer) {
            Ok(Some(cuts)) => {
                shared.large = Some((file, reading));
                return Some(Task::Part(shared.reserve(), cuts));
            }
            Ok(None) => Ok(reading),
            Err(cause) => Err(cause),
        };
        shared.queue.push_back(Some(Item::End(file, end)));
        shared.open_files += 1;
        None
    }

    /// Puts the results at the front of the queue into the listings.
    fn drain(&self, shared: &mut Shared<'_>) -> Result {
        let Shared {
            queue,
            first,
            open_files,
            pieces,
            builder,
            lists,
            checker,
            ..
        } = shared;
        let put = &mut |bytes: &[u8]| lists.put(bytes);
        while let Some(Some(item)) = queue.pop_front_if(|item| item.is_some()) {
            *first += 1;
            let node = match item {
                Item::Enter => {
                    builder.enter();
                    None
                }
                Item::Leave(node) => builder.leave(node, put).map(|()| None)?,
                Item::Add(node) => node,
                Item::Part(more) => {
                    pieces.extend(more);
                    None
                }
                Item::End(file, reading) => {
                    *open_files -= 1;
                    match (reading, std::mem::take(pieces)) {
                        (Ok(reading), pieces) => {
                            Some(reading.finish(&file, pieces, self.device, checker, self.observer))
                        }
                        (Err(cause), _) => file.give_up(cause, self.observer),
                    }
                }
            };
            if let Some(node) = node {
                builder.add(node, put)?;
            }
        }
        Ok(())
    }
}

impl Shared<'_> {
    fn is_full(&self) -> bool {
        self.queue.len() >= QUEUE || self.open_files >= OPEN_FILES
    }

    /// Keeps a place in the queue for a task's result, and returns its ticket.
    fn reserve(&mut self) -> usize {
        self.queue.push_back(None);
        self.first + self.queue.len() - 1
    }
}
