//! What can be guessed about a bare ciphertext.

use taes::Direction;
use taes_file::pipeline::Input;
use taes_file::signature::{self, Family};
use taes_terminal::Kind;
use zeroize::Zeroizing;

use super::evidence;
use super::hints::{Diagnosis, objection_to};
use crate::failure::Failure;
use crate::formats::gcm::RawGcm;
use crate::formats::prefixed::Prefixed;
use crate::formats::raw::{Disk, Raw, Sectors, Setting};

impl Diagnosis for RawGcm {}

impl<F: Diagnosis, M: Fn(&[u8]) -> F + Sync> Diagnosis for Prefixed<M> {
    fn explain(&self, failure: Failure, head: &[u8]) -> Failure {
        match head.split_at_checked(self.length) {
            Some((iv, rest)) => (self.with_iv)(iv).explain(failure, rest),
            None => failure,
        }
    }
}

impl Diagnosis for Raw {
    fn objection(&self, head: &[u8], input: &mut Input) -> Option<String> {
        let Setting::Disk { mode, sectors } = &self.setting else {
            return objection_to(head);
        };
        // A volume's data starts with sector 0, so numbers that wrap round within its header are meant for all of it.
        if sectors.first >= 1 << 63
            && signature::recognise(head).is_some_and(|found| found.is(Family::Luks))
        {
            return None;
        }
        objection_to(head)
            .or_else(|| wrong_numbering(self, mode, *sectors, input).map(String::from))
    }

    fn explain(&self, failure: Failure, _: &[u8]) -> Failure {
        let Failure::Padding(sample) = &failure else {
            return failure;
        };
        let Some(ending) = &sample.ending else {
            return failure;
        };
        // Under a wrong key `--no-padding` would only hide the mistake, so it is advised only where the key looks right.
        let looks_plain = self
            .last_block(ending)
            .is_some_and(|block| evidence::of_plaintext(&*block) >= 12.);
        let cause = match (looks_plain, ending.previous) {
            (true, _) => {
                ", though the last block looks like plaintext. If it was padded with zeros or not at all, pass \
                          --no-padding; otherwise it is cut short"
            }
            (false, Some(_)) => ": the key or --mode is wrong, or the input is damaged",
            (false, None) => ": the key, IV or --mode is wrong, or the input is damaged",
        };
        Failure::Explained(Kind::Mismatch, format!("{failure}{cause}"))
    }
}

/// The two ways to number large sectors agree on the first alone, so the next few show which is right.
fn wrong_numbering(
    raw: &Raw,
    mode: &Disk,
    sectors: Sectors,
    ciphertext: &mut Input,
) -> Option<&'static str> {
    if !matches!(sectors.size, 1024 | 2048 | 4096) {
        return None;
    }
    let start = ciphertext.peek(5 * sectors.size).ok()?;
    let looks_plain = |plain64| {
        let (sectors, offset) = (Sectors { plain64, ..sectors }, sectors.size);
        let mut rest = Zeroizing::new(start.get(offset..).unwrap_or_default().to_vec());
        let decrypted = mode.apply(
            &raw.key,
            sectors,
            offset as u64,
            Direction::Decrypt,
            &mut rest,
        );
        decrypted.is_ok() && evidence::of_plaintext(&rest) >= 40.
    };
    (looks_plain(!sectors.plain64) && !looks_plain(sectors.plain64)).then_some(match sectors.plain64 {
        true => "after its first sector the result would be garbage; drop --plain64",
        false => "after its first sector the result would be garbage; pass --plain64, which numbers sectors as LUKS2 does",
    })
}
