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
            Direction::Encrypt => write_iv(output, self.length)?,
            Direction::Decrypt => read_iv(&mut input, self.length)?,
        };
        (self.with_iv)(&iv).run(direction, input, output, pipeline)
    }
}

fn write_iv(output: Output<'_>, length: usize) -> Result<Vec<u8>, Failure> {
    let iv = random(length)?;
    output.write_all(&iv).map_err(Failure::Write)?;
    Ok(iv)
}

fn read_iv(input: &mut Input, length: usize) -> Result<Vec<u8>, Failure> {
    let iv = input.peek(length).map_err(Failure::reading)?;
    if iv.len() < length {
        let message = format!("the input is shorter than its {length}-byte IV: it is cut short");
        return Err(Failure::Explained(Kind::Damaged, message));
    }
    input.skip(length).map_err(Failure::reading)?;
    Ok(iv)
}
