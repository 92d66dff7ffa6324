//! Walking the snapshot: making each folder, handing out what is in it, and giving the folders their attributes last.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taes_tree::{
    Attributes, Cursor, FolderState, OutputFolder, Role, Stat, clashes, possible_name, step_from,
};

use super::Run;

use crate::error::{Cause, Result};
use crate::format::{Node, encoded};
use crate::observer::Notice;
use crate::store::Reader;
use crate::tree::{Listing, Walker};

/// A task ends at this many entries or bytes.
const BATCH: (usize, u64) = (256, 4 << 20);

/// A folder that has been made.
pub struct Place {
    /// Below the top.
    pub path: PathBuf,
    pub state: FolderState,
    original: Attributes,
    /// Whether a folder above it on the same file system is finished after it.
    is_flushed_later: bool,
}

/// Where one thread is in the target. There can be more folders than descriptors, so it holds one at a time.
pub struct Position {
    cursor: Cursor,
    held: Option<(Arc<Place>, OutputFolder)>,
}

impl Position {
    pub(super) fn new(run: &Run<'_>) -> Position {
        Position {
            cursor: Cursor::new(&run.top),
            held: None,
        }
    }

    pub(super) fn hold(
        &mut self,
        run: &Run<'_>,
        place: &Arc<Place>,
    ) -> Result<&OutputFolder, taes_tree::Error> {
        let folder = match self.held.take() {
            Some((held, folder)) if Arc::ptr_eq(&held, place) => folder,
            _ => run
                .job
                .target
                .reopen(&mut self.cursor, &place.path, place.state)?,
        };
        Ok(&self.held.insert((place.clone(), folder)).1)
    }
}

/// A hash that is the same for all the names of a file that had several. The inode alone would not do: a file that is
/// kept from an earlier snapshot may have lost its inode to another.
pub fn identity(node: &Node) -> Option<[u8; 32]> {
    node.file()?.device?;
    let nameless = Node {
        name: Vec::new(),
        ..node.clone()
    };
    Some(blake3::hash(&encoded(|out| nameless.encode(out))).into())
}

struct Level {
    place: Arc<Place>,
    is_wanted: bool,
    /// Those of its names that the target would take for earlier ones.
    clashing: BTreeSet<OsString>,
}

/// Gives out the files and links in tasks.
pub(super) struct Plan<'a> {
    run: &'a Run<'a>,
    reader: Reader<'a>,
    walker: Walker,
    position: Position,
    levels: Vec<Level>,
    made: Vec<Arc<Place>>,
    vault: Option<Stat>,
    memory: Option<Stat>,
    linked: HashSet<[u8; 32]>,
    /// The files that have come under another name before.
    pub further_names: Vec<(Arc<Place>, Node)>,
}

impl<'a> Plan<'a> {
    pub fn new(run: &'a Run<'a>, top: OutputFolder, is_wanted: bool) -> Result<Plan<'a>> {
        let root = &run.snapshot.root;
        let mut plan = Plan {
            run,
            reader: run.view.reader(run.snapshot),
            walker: Walker::new(root),
            position: Position::new(run),
            levels: Vec::new(),
            made: Vec::new(),
            vault: run.view.store.stat(),
            memory: run.view.memory_folder(),
            linked: HashSet::new(),
            further_names: Vec::new(),
        };
        plan.enter(root, top, is_wanted)
            .map_err(|cause| cause.at(run.job.into))?;
        Ok(plan)
    }

    /// Readies the folder that the walk is at for its entries.
    fn enter(&mut self, node: &Node, made: OutputFolder, is_wanted: bool) -> Result<(), Cause> {
        self.tell_of_mark(node);
        let path = self.walker.path();
        let reader = &RefCell::new(&mut self.reader);
        let selection = self.run.selection;
        let is_all = is_wanted && self.run.job.filter.is_empty();
        let names = || {
            let mut listing = Listing::of(Some(node));
            let nodes =
                std::iter::from_fn(move || listing.next(&mut reader.borrow_mut()).transpose())
                    .flatten();
            let nodes = nodes.filter(move |node| {
                is_all
                    || selection
                        .role(&path.join(step_from(&node.name)), node, is_wanted)
                        .is_some()
            });
            Ok(nodes.filter_map(|node| Some(Ok(possible_name(&node.name)?.into_owned()))))
        };
        let clashing = clashes(
            self.run.job.target.writer(),
            &made.folder,
            "",
            names,
            |name| Some(name.to_owned()),
        )?;
        let is_flushed_later = self
            .levels
            .last()
            .is_some_and(|above| above.place.state.device == made.state.device);
        let place = Arc::new(Place {
            path: path.to_owned(),
            state: made.state,
            original: node.attributes.clone(),
            is_flushed_later,
        });
        self.made.push(place.clone());
        self.position.held = Some((place.clone(), made));
        self.levels.push(Level {
            place,
            is_wanted,
            clashing,
        });
        Ok(())
    }

    fn tell_of_mark(&self, node: &Node) {
        if let Some(mark) = node.mark() {
            let path = shown(self.run, self.walker.path());
            self.run.observer.notice(&path, &Notice::Marked(mark));
        }
    }

    /// Deals with the entry that the walk is at. Returns it if a worker is to write it.
    fn visit(&mut self, node: Node) -> Result<Option<(Arc<Place>, Node)>, Cause> {
        self.levels.truncate(self.walker.depth());
        let above = self.levels.last().expect("the top has been entered");
        let Some(role) = self
            .run
            .selection
            .role(self.walker.path(), &node, above.is_wanted)
        else {
            return Ok(None);
        };
        if node.is_placeholder() {
            return Err(Cause::NeverRead);
        }
        let name = possible_name(&node.name).ok_or(taes_tree::Error::ForeignName)?;
        if above.clashing.contains(&*name) {
            return Err(taes_tree::Error::Clash.into());
        } else if !node.is_folder() {
            if identity(&node).is_none_or(|identity| self.linked.insert(identity)) {
                return Ok(Some((above.place.clone(), node)));
            }
            self.further_names.push((above.place.clone(), node));
            return Ok(None);
        }
        let parent = self.position.hold(self.run, &above.place)?;
        let found = parent
            .state
            .existed
            .then(|| parent.folder.stat(&name).ok())
            .flatten();
        let is_found = |folder: Stat| found.is_some_and(|found| found.is_same_file(&folder));
        if self.vault.is_some_and(is_found) {
            return Err(Cause::IsTheVault);
        } else if self.memory.is_some_and(is_found) {
            return Ok(None);
        }
        let made = self
            .run
            .job
            .target
            .folder(parent, &name, &node.attributes, role)?;
        self.enter(&node, made, role == Role::Wanted)?;
        self.walker.enter(&node);
        Ok(None)
    }

    /// Innermost first, since the way to a folder needs the permissions of those above it.
    pub fn finish(mut self) {
        for place in self.made.iter().rev() {
            let finish = |folder| {
                self.run
                    .job
                    .target
                    .finish(folder, &place.original, place.is_flushed_later)
            };
            if let Err(error) = self.position.hold(self.run, place).and_then(finish) {
                self.run
                    .observer
                    .problem(&Cause::Tree(error).at(shown(self.run, &place.path)));
            }
        }
    }
}

fn shown(run: &Run<'_>, path: &Path) -> PathBuf {
    run.job.into.components().chain(path.components()).collect()
}

impl Iterator for Plan<'_> {
    type Item = Vec<(Arc<Place>, Node)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut task, mut bytes) = (Vec::new(), 0u64);
        while task.len() < BATCH.0
            && bytes < BATCH.1
            && let Some(node) = self.walker.next(&mut self.reader)
        {
            match node
                .map_err(|error| Cause::Lost(error.into()))
                .and_then(|node| self.visit(node))
            {
                Ok(None) => {}
                Ok(Some((place, node))) => {
                    bytes = bytes.saturating_add(node.size());
                    task.push((place, node));
                }
                Err(cause) => self
                    .run
                    .observer
                    .problem(&cause.at(shown(self.run, self.walker.path()))),
            }
        }
        (!task.is_empty()).then_some(task)
    }
}
