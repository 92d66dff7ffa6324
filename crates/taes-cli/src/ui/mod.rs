pub mod report;
pub mod tally;
