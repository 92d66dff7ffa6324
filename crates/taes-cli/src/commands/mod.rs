//! Runs each kind of job: reads its secrets, sets the work going, and has `ui` show the result.

pub mod classic;
mod convert;
mod folder;
mod format;
mod guess;
mod inspect;
mod rekey;
mod tools;
mod vault;
mod verify;

use std::path::Path;

use taes_terminal::{Error, Result, print};

use crate::diagnose;
use crate::job::Job;

pub fn run(job: Job) -> Result {
    match job {
        Job::Convert(job) => convert::run(job),
        Job::Mirror(job) => folder::mirror(&job),
        Job::Backup(job) => vault::back_up(&job),
        Job::Restore(job) => vault::restore(&job),
        Job::WriteOut(job) => vault::write_out(&job),
        Job::Prune(job) => vault::prune(&job),
        Job::Rekey(job) => rekey::run(&job),
        Job::Verify(job) => verify::run(&job),
        Job::List(job) => vault::list(&job),
        Job::Inspect { file, json } => inspect::run(&file, json),
        Job::Guess {
            file,
            password,
            json,
        } => guess::run(&file, &password, json),
        Job::Key { output, length } => tools::key(&output, length),
        Job::Identity { output } => tools::identity(&output),
        Job::Mac(job) => tools::mac(&job),
        Job::Rand(job) => tools::rand(&job),
        Job::Schedule(job) => tools::schedule(&job),
        Job::Speed(args) => taes_lab::speed::run(args),
        Job::Stat(args) => taes_lab::stat::run(args),
        Job::Trace(args) => taes_lab::trace::run(args),
        Job::Backends { json } => tools::backends(json),
        Job::Print(text) => print(text),
    }
}

/// What to say of options that do not go together. The file that was taken for a sealed one may show what was meant.
pub fn explain_mistake(mistake: Error, sealed_input: Option<&Path>) -> Error {
    sealed_input
        .and_then(diagnose::advice_for_wrong_call)
        .unwrap_or(mistake)
}
