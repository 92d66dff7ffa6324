//! A seeded model. Two machines edit, back up, prune and rekey at random, on two copies of a vault in memory that are
//! copied into each other in any order. Any call to the storage may fail or be the last, and two runs may take turns
//! call by call.
//!
//! Every snapshot that a run has reported must restore exactly, until a rule removes it. The names of a vault's files
//! are random whatever the seed, so a failure may take a few tries to repeat.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};

use fastrand::Rng;
use taes_file::sealed::Secret;
use taes_vault::{Id, Storage, Vault, Verify};

use crate::common::*;

#[derive(Clone, Copy, Debug)]
enum Work {
    BackUp {
        repairs: bool,
    },
    Prune {
        last: u32,
    },
    Rekey {
        new: u8,
        full: bool,
    },
    /// From the other shelf, in any order.
    Copy,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    None,
    Once(usize),
    Stop(usize),
    NoRoom(usize),
}

#[derive(Clone, Copy, Debug)]
struct Run {
    machine: usize,
    shelf: usize,
    work: Work,
    fault: Fault,
    /// The one key that it is given, instead of all.
    only_key: Option<u8>,
    seed: u64,
}

/// Lets one of two runs go on at a time.
struct Turns {
    /// Whose turn it is, which of them have ended, and the chance of a switch.
    state: Mutex<(usize, [bool; 2], Rng)>,
    switched: Condvar,
}

impl Turns {
    fn wait(&self, me: usize) {
        let mut state = self.state.lock().unwrap();
        if state.0 == me && state.2.u8(..12) == 0 {
            state.0 = 1 - me;
            self.switched.notify_all();
        }
        drop(
            self.switched
                .wait_while(state, |(turn, ended, _)| *turn != me && !ended[1 - me]),
        );
    }
}

struct Turn<'a>(&'a Turns, usize);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state.lock().unwrap().1[self.1] = true;
        self.0.switched.notify_all();
    }
}

struct World {
    shelves: [Shelf; 2],
    sources: [Source; 2],
    /// How many keys there have been.
    keys: u8,
    /// Each reported snapshot's shelf and contents.
    reported: BTreeMap<Id, (usize, Tree)>,
}

/// How many backups, prunes and rekeys have ended well, so that the test cannot pass by refusing them all.
static SUCCEEDED: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

impl World {
    fn all_keys(&self) -> Secret {
        (1..=self.keys).map(key).reduce(Secret::or).unwrap()
    }

    fn edit(&mut self, random: &mut Rng) {
        let path = format!(
            "{}/{}",
            ["a", "a/deep", "b"][random.usize(..3)],
            random.u8(..3)
        );
        // Contents come back often, so backups rely on chunks that a prune is about to remove.
        let size =
            [0, 10, 5000, 40_000, 300_000, 900_000][random.usize(..6).min(random.usize(..6))];
        match (&mut self.sources[random.usize(..2)], random.u8(..4)) {
            (source, 0) => source.remove(&path),
            (source, 1) => source.write(&path, noise(random.u64(..2), 100).repeat(size / 100)),
            (source, _) => source.write(&path, noise(random.u64(..2), size)),
        }
    }

    fn draw(&mut self, random: &mut Rng, machine: usize, shelf: usize) -> Run {
        let work = match random.u8(..12) {
            0..5 => Work::BackUp {
                repairs: random.u8(..8) == 0,
            },
            5..8 => Work::Prune {
                last: random.u32(1..3),
            },
            8 => {
                self.keys += 1;
                Work::Rekey {
                    new: self.keys,
                    full: random.bool(),
                }
            }
            _ => Work::Copy,
        };
        let at = random.usize(..[30, 100, 300][random.clone().usize(..3)]);
        let fault = [
            Fault::Once(at),
            Fault::Stop(at),
            Fault::NoRoom(at),
            Fault::None,
        ][random.usize(..6).min(3)];
        let only_key = (random.u8(..8) == 0).then(|| random.u8(1..=self.keys));
        Run {
            machine,
            shelf,
            work,
            fault,
            only_key,
            seed: random.u64(..),
        }
    }

    /// Returns the snapshot that it reports, if any.
    fn run(&self, run: Run, turn: Turn<'_>) -> Option<Id> {
        let calls = AtomicUsize::new(0);
        let storage = self.shelves[run.shelf].way(|call, _| {
            turn.0.wait(turn.1);
            match (run.fault, calls.fetch_add(1, Relaxed)) {
                (Fault::Once(at), now) if now == at => Err(io::Error::other("injected")),
                (Fault::Stop(at), now) if now >= at => Err(io::Error::other("stopped")),
                (Fault::NoRoom(at), now) if now >= at && call == "write" => {
                    Err(ErrorKind::StorageFull.into())
                }
                _ => Ok(()),
            }
        });
        let secret = run.only_key.map_or_else(|| self.all_keys(), key);
        let log = Log::default();
        let open = || Vault::open(&storage, &secret, options());
        let (kind, result) = match run.work {
            Work::Copy => return self.copy(run, &storage).map_or(None, |()| None),
            Work::BackUp { repairs } => {
                let job = taes_vault::Backup {
                    repairs,
                    ..self.sources[run.machine].job()
                };
                (
                    0,
                    open()
                        .and_then(|mut vault| vault.back_up(&job, &log))
                        .map(|done| Some(done.snapshot)),
                )
            }
            Work::Prune { last } => (
                1,
                open()
                    .and_then(|vault| vault.prune(&keep_last(last), &log))
                    .map(|_| None),
            ),
            Work::Rekey { new, full } => (
                2,
                open()
                    .and_then(|vault| vault.rekey(&key(new), full, &log))
                    .map(|_| None),
            ),
        };
        SUCCEEDED[kind].fetch_add(result.is_ok().into(), Relaxed);
        result.ok().flatten()
    }

    /// As a plain copying tool does: it writes in place, and replaces a file only if the size differs.
    fn copy(&self, run: Run, storage: &dyn Storage) -> io::Result<()> {
        let (mut random, target) = (Rng::with_seed(run.seed), &self.shelves[run.shelf]);
        let mut files = Vec::from_iter(self.shelves[1 - run.shelf].contents());
        random.shuffle(&mut files);
        for (name, bytes) in files {
            if target
                .contents()
                .get(&name)
                .is_none_or(|old| old.len() < bytes.len())
            {
                storage.list("")?;
                target.put(&name, &bytes[..random.usize(..=bytes.len())]);
                storage.list("")?;
                target.put(&name, &bytes);
            }
        }
        Ok(())
    }

    /// For each snapshot on a shelf, in order: its id, its source, and what it restores if it is complete.
    fn look(
        &self,
        shelf: usize,
        secret: &Secret,
    ) -> Vec<(Id, Option<taes_vault::Source>, Option<Tree>)> {
        let storage = self.shelves[shelf].plain();
        let vault = Vault::open(&storage, secret, options()).unwrap();
        let view = vault.view().unwrap();
        let each = view.snapshots().iter().zip(view.are_complete());
        each.map(|(each, is_complete)| {
            (
                each.id(),
                each.source.clone(),
                is_complete.then(|| read(&view, each)),
            )
        })
        .collect()
    }

    fn round(&mut self, random: &mut Rng, story: &mut String) {
        (0..random.u8(..5)).for_each(|_| self.edit(random));
        let shelf = random.usize(..2);
        self.shelves[shelf].age([0, 1, 1, 1, 200][random.usize(..5)]);
        let (machine, count) = (random.usize(..2), random.usize(1..=2));
        let runs =
            Vec::from_iter((0..count).map(|number| self.draw(random, machine ^ number, shelf)));
        *story += &format!("{runs:?}\n");

        let before = self.look(shelf, &self.all_keys());
        let turns = &Turns {
            state: Mutex::new((0, [false, count == 1], random.fork())),
            switched: Condvar::new(),
        };
        let world = &*self;
        let reports = std::thread::scope(|scope| {
            let threads =
                Vec::from_iter((0..).zip(&runs).map(|(number, &run)| {
                    scope.spawn(move || world.run(run, Turn(turns, number)))
                }));
            Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
        });
        for (run, id) in runs
            .iter()
            .zip(reports)
            .filter_map(|(run, id)| Some((run, id?)))
        {
            let tree = &self.sources[run.machine].tree;
            assert!(
                self.reported
                    .entry(id)
                    .or_insert_with(|| (shelf, tree.clone()))
                    .1
                    == *tree,
                "{story}"
            );
        }

        let after = self.look(shelf, &self.all_keys());
        let rule = runs
            .iter()
            .filter_map(|run| {
                if let Work::Prune { last } = run.work {
                    Some(last as usize)
                } else {
                    None
                }
            })
            .min();
        for (place, (id, source, _)) in before
            .iter()
            .enumerate()
            .filter(|(_, (id, ..))| after.iter().all(|each| each.0 != *id))
        {
            let is_later = |other: &Id| before[..place].iter().all(|each| each.0 != *other);
            let later = after
                .iter()
                .filter(|(other, its, tree)| is_later(other) && its == source && tree.is_some())
                .count();
            if self.reported.remove(id).is_some() && before[place].2.is_some() {
                assert!(
                    rule.is_some_and(|last| later >= last),
                    "no rule removes {id}\n{story}"
                );
            }
        }
        for (id, (_, tree)) in self.reported.iter().filter(|(_, (home, _))| *home == shelf) {
            let found = after.iter().find(|each| each.0 == *id);
            assert!(
                found.is_some_and(|each| each.2.as_ref() == Some(tree)),
                "{id} does not restore\n{story}"
            );
        }
    }

    /// Once all has been copied, one new key opens every snapshot, and the vault can be brought to a clean state.
    fn settle(&mut self, story: &str) {
        let run = Run {
            machine: 0,
            shelf: 0,
            work: Work::Copy,
            fault: Fault::None,
            only_key: None,
            seed: 0,
        };
        self.copy(run, &self.shelves[0].plain()).unwrap();
        self.shelves[0].age(200);
        let (storage, last, log) = (self.shelves[0].plain(), key(255), Log::default());
        Vault::open(&storage, &self.all_keys(), options())
            .unwrap()
            .rekey(&last, false, &Strict)
            .expect(story);
        let found = self.look(0, &last);
        for (id, (_, tree)) in &self.reported {
            assert!(
                found
                    .iter()
                    .any(|each| each.0 == *id && each.2.as_ref() == Some(tree)),
                "{id} is lost\n{story}"
            );
        }

        // Without a change there would be no new snapshot, and a prune refuses to remove the other source's newer one.
        self.sources[0].write("last", noise(0, 10));
        let mut vault = Vault::open(
            &storage,
            &last,
            taes_vault::Options {
                accepts_loss: true,
                ..options()
            },
        )
        .unwrap();
        let backed_up = vault.back_up(&self.sources[0].job(), &Strict).expect(story);
        assert!(backed_up.is_new, "{story}");
        let newest = backed_up.snapshot;
        let names = self.shelves[0]
            .contents()
            .into_keys()
            .filter_map(|name| Some(name.strip_prefix("snapshots/")?[17..33].to_owned()));
        // A snapshot that was half copied, and then pruned at its origin, can never be read. It must be named too.
        let known = vault
            .view()
            .map(|view| format!("{:?} {:?}", view.snapshots(), view.unavailable()))
            .unwrap();
        let mut job = keep_last(1);
        job.remove = names
            .filter(|id| *id != newest.to_string() && known.contains(id))
            .collect();
        vault
            .prune(&job, &log)
            .and_then(|_| vault.verify(&Verify::default(), &log))
            .expect(story);
        assert!(log.blamed().is_empty(), "{log:?}\n{story}");
        let needed: usize = self.sources[0].tree.values().map(Vec::len).sum();
        assert!(
            self.shelves[0].size() < needed * 9 / 8 + (1 << 20),
            "{story}"
        );
    }
}

fn try_seeds(seeds: std::ops::Range<u64>) {
    for seed in seeds.clone() {
        let (mut random, mut story) = (Rng::with_seed(seed), format!("seed {seed}\n"));
        let (first, sources) = (Shelf::default(), [Source::new(), Source::new()]);
        sources[0].back_up(&first.plain()).unwrap();
        let shelves = [Shelf::with(&first.contents()), first];
        let mut world = World {
            shelves,
            sources,
            keys: 1,
            reported: BTreeMap::new(),
        };
        (0..30).for_each(|_| world.round(&mut random, &mut story));
        world.settle(&story);
    }
    let succeeded = SUCCEEDED
        .each_ref()
        .map(|count| count.load(Relaxed) as u64 / (seeds.end - seeds.start));
    assert!(
        succeeded[0] >= 6 && succeeded[1] >= 3 && succeeded[2] >= 1,
        "{succeeded:?}"
    );
}

#[test]
fn no_reported_snapshot_is_lost() {
    try_seeds(0..12);
}

#[test]
#[ignore = "takes some minutes"]
fn no_reported_snapshot_is_lost_in_many_runs() {
    try_seeds(12..162);
}
