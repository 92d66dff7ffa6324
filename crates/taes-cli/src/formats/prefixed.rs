//! A ciphertext with its IV in front, as most programs that call a crypto library write it.

use taes::Direction;
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_terminal::Kind;

use super::{Format, random};
use crate::failure::Failure;

/// The format that `with_iv` makes, after an IV of `length` bytes that is drawn for each message.
pub struct Prefixed<M> {
    pub length: usize,
    pub with_iv: M,
}

impl<F: Format, M: Fn(&[u8]) -> F + Sync> Format for Prefixed<M> {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        let iv = match direction {
            Direction::Encrypt => random(self.length)?,
            Direction::Decrypt => input.peek(self.length).map_err(Failure::reading)?,
        };
        match direction {
            Direction::Encrypt => output.write_all(&iv).map_err(Failure::Write)?,
            Direction::Decrypt if iv.len() == self.length => {
                input.skip(self.length).map_err(Failure::reading)?
            }
            Direction::Decrypt => {
                let message = format!(
                    "the input is shorter than its {}-byte IV: it is cut short",
                    self.length
                );
                return Err(Failure::Explained(Kind::Damaged, message));
            }
        }
        (self.with_iv)(&iv).run(direction, input, output, pipeline)
    }
}
