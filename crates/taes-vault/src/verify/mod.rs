//! Checking every byte of a vault.

mod against;
mod files;
mod losses;

use taes_tree::{Filter, Folder, Time};

use self::files::check_packs;
use self::losses::Losses;
use crate::error::{Cause, Error, Result};
use crate::format::{Source, Totals};
use crate::id::Id;
use crate::observer::Observer;
use crate::tree::{State, Survey};
use crate::vault::Vault;
use crate::view::At;

/// What to check.
#[derive(Default)]
pub struct Verify<'a> {
    /// The one snapshot that is checked, with the files that it needs. Without it, all of the vault is.
    pub at: Option<At>,
    /// A folder to compare with that snapshot or the newest, and what is left out of it. If it is one of the vault's
    /// sources, only the snapshots of that count as the newest or the last by a time.
    pub against: Option<(&'a Folder, &'a Filter)>,
}

/// What a check has found, besides its [problems](Observer::problem).
#[derive(Clone, Copy, Debug)]
pub struct Verified {
    /// How many snapshots were checked.
    pub snapshots: usize,
    /// How many of them cannot be restored whole.
    pub incomplete: usize,
    /// The snapshot that was asked for, or the newest.
    pub snapshot: Id,
    /// Its time.
    pub time: Time,
    /// What is in that.
    pub totals: Totals,
    /// How many of its files and links cannot be restored.
    pub lost: u64,
    /// How many of its entries have a [mark](crate::Mark).
    pub marked: usize,
}

/// Takes no notice of a snapshot that is passed over, since the check tells of it anyway.
struct Deaf;

impl Observer for Deaf {
    fn problem(&self, _: &Error) {}
}

impl Vault<'_> {
    /// Authenticates, decompresses and hashes everything. Each file that is changed, swapped or missing is a problem,
    /// and so is each entry that this costs.
    pub fn verify(&self, job: &Verify<'_>, observer: &dyn Observer) -> Result<Verified> {
        let (store, mut view) = (&self.store, self.view()?);
        let source = job
            .against
            .map(|(folder, _)| Source::at(folder.path()))
            .transpose()?;
        let source = source.and_then(|source| source.known_to(&view));
        let subject = match &job.at {
            Some(at) => view.choose_of(source, at, observer)?.clone(),
            None => {
                view.check_records(observer);
                view.choose_of(source, &At::Newest, &Deaf)?.clone()
            }
        };
        let checked = Vec::from_iter(
            view.snapshots
                .iter()
                .filter(|each| job.at.is_none() || each.id() == subject.id())
                .cloned(),
        );
        let (of_version_1, others): (Vec<_>, Vec<_>) =
            checked.iter().partition(|each| each.is_version_1());
        if job.at.is_some() && of_version_1.is_empty() {
            view.check_record(subject.name, observer);
        }
        check_packs(store, &mut view.index, &others, job.at.is_none(), observer)?;
        if let Some(index) = view.legacy.index_mut().filter(|_| !of_version_1.is_empty()) {
            check_packs(store, index, &of_version_1, true, observer)?;
        }

        let (mut losses, mut incomplete, mut lost) = (Losses::default(), 0, 0);
        let mut surveys = [Some(&view.index), view.legacy.index()]
            .map(|index| index.map(|index| Survey::new(store, index)));
        // The subject goes first, since a loss that several snapshots share is told only once.
        for each in checked
            .iter()
            .filter(|each| **each == subject)
            .chain(checked.iter().rev().filter(|each| **each != subject))
        {
            let survey = surveys[usize::from(each.is_version_1())]
                .as_mut()
                .expect("it has an index");
            if survey.of(each.root.pieces()) != State::Whole {
                let sound = losses.tell(survey, each, *each == subject, observer);
                if *each == subject {
                    lost += (each.totals.files + each.totals.links).saturating_sub(sound);
                }
                observer.problem(&store.error(Cause::Incomplete(each.id())));
                incomplete += 1;
            }
        }
        if let Some((folder, filter)) = job.against {
            against::compare(&view, &subject, folder, filter, observer)?;
        }
        let entries = view.entries(&subject).flatten();
        Ok(Verified {
            marked: entries.filter(|(_, node)| node.mark().is_some()).count(),
            snapshots: checked.len(),
            incomplete,
            snapshot: subject.id(),
            time: subject.time,
            totals: subject.totals,
            lost,
        })
    }
}
