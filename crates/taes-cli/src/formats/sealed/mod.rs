//! Sealed files as a format.

mod chunks;
mod counting;
mod range;
mod readers;
mod rerun;
mod salvage;

use std::sync::OnceLock;

use taes::Direction;
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_file::sealed::{Armored, Chunks, MAGIC, Sealer, Secret, Slots, Writer};

use self::chunks::{open_chunks, seal_chunks};
use self::counting::Counting;
pub use self::range::open_range;
pub use self::readers::{Coverage, Protection, coverage};
use super::{Format, armor};
use crate::failure::Failure;

pub struct Sealed {
    pub secret: Secret,
    /// Whether it writes text.
    pub armor: bool,
    /// Whether it has public keys alone, and so cannot open what it seals.
    pub is_blind: bool,
    /// The header that it writes, once that has been drawn.
    slots: OnceLock<Slots>,
}

impl Sealed {
    pub fn new(secret: Secret, armor: bool, is_blind: bool) -> Sealed {
        Sealed {
            secret,
            armor,
            is_blind,
            slots: OnceLock::new(),
        }
    }

    /// Takes off any armor, and consumes all before the first chunk.
    fn open(&self, input: &mut Input) -> Result<Chunks, Failure> {
        let opened = input
            .take_off_armor(false)
            .and_then(|_| self.secret.open(input));
        opened.map_err(Failure::reading)
    }

    /// Finds whatever would make every sealing fail, such as a missing plugin.
    pub fn prepare(&self) -> Result<(), Failure> {
        Sealer::new(&self.secret)
            .map(drop)
            .map_err(Failure::writing)
    }

    /// Seals what `old` decrypts, a piece at a time in memory. Returns whether that was anything at all.
    pub fn reseal(
        &self,
        old: &dyn Format,
        armor: bool,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<bool, Failure> {
        let mut has_data = false;
        armor::put_on(armor || self.armor, output, |output| {
            let mut writer = Writer::new(output, &self.secret).map_err(Failure::writing)?;
            let mut plaintext = Counting::new(&mut writer);
            old.run(Direction::Decrypt, input, &mut plaintext, pipeline)?;
            has_data = plaintext.bytes > 0;
            writer.finish().map(drop).map_err(Failure::writing)
        })?;
        Ok(has_data)
    }
}

/// Whether a file that starts with `head` is a sealed one, armored or not.
pub fn is_sealed(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || Armored::is(head)
}

impl Format for Sealed {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        if direction == Direction::Decrypt {
            let chunks = self.open(&mut input)?;
            return open_chunks(&chunks, input, output, pipeline);
        }
        let (sealer, front) = Sealer::new(&self.secret).map_err(Failure::writing)?;
        armor::put_on(self.armor, output, |output| {
            output.write_all(&front).map_err(Failure::Write)?;
            seal_chunks(&sealer, input, output, pipeline)
        })
    }
}
