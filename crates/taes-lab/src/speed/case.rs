//! What is timed.

use clap::ValueEnum;
use taes::Direction;
use taes_study::subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Task {
    Taes,
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Xts,
    Hctr2,
    Gcm,
    Cmac,
    KeySetup,
    TweakSetup,
}

impl Task {
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no task is hidden");
        value.get_name().into()
    }

    /// Whether it makes a key schedule, and so has no buffer.
    pub fn is_setup(self) -> bool {
        matches!(self, Task::KeySetup | Task::TweakSetup)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Case {
    pub task: Task,
    pub bits: usize,
    pub direction: Direction,
    /// The buffer's size; for a set-up, that of the key or the tweak.
    pub bytes: usize,
}

impl Case {
    /// Why this combination of mode, key and size is invalid, or `None` if it is valid.
    pub fn flaw(self) -> Option<&'static str> {
        let last_unit = (self.bytes - 1) % XTS_UNIT + 1;
        match self.task {
            Task::Xts if self.bits == 192 => {
                Some("XTS has no 192-bit form; choose 128 or 256 bits")
            }
            Task::Taes if self.bytes < 16 => {
                Some("T-AES needs a whole block; give --bytes 16 or more")
            }
            Task::Xts | Task::Hctr2 if last_unit < 16 => Some(
                "each data unit of XTS or HCTR2 needs a whole block; give --bytes a multiple of 16",
            ),
            Task::Ecb | Task::Cbc if !self.bytes.is_multiple_of(16) => {
                Some("ECB and CBC take whole blocks; give --bytes a multiple of 16")
            }
            _ => None,
        }
    }

    /// The case that OpenSSL runs for comparison.
    pub fn counterpart(self) -> Option<Case> {
        let task = match self.task {
            Task::Taes => Task::Xts,
            Task::Hctr2 | Task::TweakSetup => return None,
            same => same,
        };
        let case = Case { task, ..self };
        case.flaw().is_none().then_some(case)
    }

    /// Which way the block cipher runs: most modes decrypt by encrypting.
    pub fn cipher_direction(self) -> Direction {
        match self.task {
            Task::Taes | Task::Ecb | Task::Cbc | Task::Xts => self.direction,
            _ => Direction::Encrypt,
        }
    }

    /// The AES rounds that one call needs, from which the AES unit's limit follows.
    pub fn block_rounds(self) -> u64 {
        let block = if self.task == Task::Cfb8 { 1 } else { 16 };
        self.bytes.div_ceil(block) as u64 * subject::rounds(self.bits) as u64
    }
}

/// IEEE 1619's largest data unit, and HCTR2's largest sector. A longer buffer is timed as several.
pub const XTS_UNIT: usize = 16 << 20;
