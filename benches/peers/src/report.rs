//! The results as Markdown tables, and as CSV.

use std::fmt::Write;

use crate::contender::{OURS, Side};
use crate::contest::{Contest, LIMIT};
use crate::job::Work;

pub fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        _ if bytes == 0 => "No data".into(),
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} B"),
    }
}

/// The items in order of first appearance.
pub fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        if !seen.contains(&item) {
            seen.push(item);
        }
        seen
    })
}

fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |\n", Vec::from_iter(cells).join(" | "))
}

fn heading(first: &str, numbers: Vec<String>) -> String {
    let rule = "--:|".repeat(numbers.len());
    row([first.into()].into_iter().chain(numbers)) + "|---|" + &rule + "\n"
}

/// Our speed as a multiple of the fastest peer's: the worst over key sizes, in place and apart.
pub fn ratios(contests: &[Contest]) -> String {
    let messages = || contests.iter().filter(|each| !each.case.work.is_setup());
    let sizes = distinct(messages().map(|each| each.case.size));
    let mut table = heading("", sizes.iter().copied().map(size).collect());
    for side in [Side::C, Side::Rust] {
        let fought = messages().filter_map(|each| Some((each.case, each.duel(side)?)));
        let duels: Vec<_> = fought.collect();
        for work in distinct(duels.iter().map(|(case, _)| case.work)) {
            let duels = || duels.iter().filter(|(case, _)| case.work == work);
            let worst = |size: &usize| {
                let here = duels().filter(|(case, _)| case.size == *size);
                let ratios = here.map(|(_, [ours, peer])| peer.ns / ours.ns);
                let worst = ratios.reduce(f64::min);
                worst.map_or(String::new(), |ratio| format!("{ratio:.2}"))
            };
            let of_limit = duels().any(|(_, [_, peer])| peer.name == LIMIT);
            let note = if of_limit { ", of the limit" } else { "" };
            let name = format!("{side:?}: {}{note}", work.name());
            table += &row([name].into_iter().chain(sizes.iter().map(worst)));
        }
    }
    table
}

/// Every library's time to set up a key, for each key size.
pub fn setups(contests: &[Contest]) -> String {
    let setups = || contests.iter().filter(|each| each.case.work.is_setup());
    let works = distinct(setups().map(|each| each.case.work));
    let mut table = heading("ns", works.iter().map(|work| work.name()).collect());
    let all = setups().flat_map(|each| &each.contenders);
    for who in distinct(all.map(|each| (each.side, each.name))) {
        let times = |work: &Work| {
            let here = setups().filter(|each| each.case.work == *work);
            let theirs = here.flat_map(|each| &each.contenders);
            let theirs = theirs.filter(|each| (each.side, each.name) == who);
            Vec::from_iter(theirs.map(|each| format!("{:.0}", each.ns))).join(" / ")
        };
        let name = format!("{:?}: {}", who.0, who.1);
        table += &row([name].into_iter().chain(works.iter().map(times)));
    }
    table
}

/// Our instructions for one call, and the fewest that a peer takes.
pub fn instructions(contests: &[Contest]) -> String {
    let count = |contest: &Contest, ours: bool| {
        let all = contest.contenders.iter();
        let side = all.filter(|each| (each.name == OURS) == ours);
        side.filter_map(|each| each.instructions).min()
    };
    let counted = || contests.iter().filter(|each| count(each, true).is_some());
    let sizes = distinct(counted().map(|each| each.case.size));
    let mut table = heading("", sizes.iter().copied().map(size).collect());
    for work in distinct(counted().map(|each| each.case.work)) {
        let cell = |size: &usize| {
            let here = counted().filter(|each| (each.case.work, each.case.size) == (work, *size));
            let counts = here.flat_map(|each| [count(each, true), count(each, false)]);
            Vec::from_iter(counts.flatten().map(|count| count.to_string())).join(" / ")
        };
        table += &row([work.name()].into_iter().chain(sizes.iter().map(cell)));
    }
    table
}

pub fn csv(contests: &[Contest]) -> String {
    let mut text = String::from("work,bits,bytes,in_place,side,library,ns,instructions\n");
    for contest in contests {
        let (case, len) = (contest.case, contest.job.len);
        let (work, bits, in_place) = (case.work.name(), case.bits, case.in_place);
        for each in &contest.contenders {
            let (side, name, ns) = (each.side, each.name, each.ns);
            let count = each.instructions.map_or(String::new(), |n| n.to_string());
            writeln!(
                text,
                "{work},{bits},{len},{in_place},{side:?},{name},{ns:.2},{count}"
            )
            .unwrap();
        }
    }
    text
}
