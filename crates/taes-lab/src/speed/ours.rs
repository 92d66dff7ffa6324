//! Our side of the comparison, through the library's public interface.

use super::batch::Batch;
use super::case::{Case, Task, XTS_UNIT};
use std::hint::black_box;
use taes::mode::{Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, Hctr2, Mode, Ofb, Taes, Xts};
use taes::{Aes, Backend, Direction, Error, InOut};

/// Sets the key, and then times the batch.
pub fn time(backend: Backend, case: Case, batch: &mut Batch) -> Result<f64, Error> {
    let (mut key, iv) = (batch.key(), batch.iv());
    let (length, direction) = (case.bits / 8, case.direction);
    let aes = Aes::with_backend(&key[..length], backend)?;
    match case.task {
        Task::Taes => {
            batch.time(|call| Taes::new(&aes, call.tweak).apply(direction, call.data.into()))
        }
        Task::Ecb => stream(Ecb::new(&aes), direction, batch),
        Task::Cbc => stream(Cbc::new(&aes, &iv), direction, batch),
        Task::Cfb => stream(Cfb::new(&aes, &iv), direction, batch),
        Task::Cfb8 => stream(Cfb8::new(&aes, &iv), direction, batch),
        Task::Ofb => stream(Ofb::new(&aes, &iv), direction, batch),
        Task::Ctr => stream(Ctr::new(&aes, &iv), direction, batch),
        Task::Xts => {
            let tweak_key = Aes::with_backend(&key[length..2 * length], backend)?;
            let mut xts = Xts::new(&aes, &tweak_key, case.bytes.min(XTS_UNIT))?;
            batch.time(|call| {
                xts.seek(u128::from_le_bytes(*call.tweak));
                xts.apply(direction, call.data.into())
            })
        }
        Task::Hctr2 => {
            let (hctr2, size) = (Hctr2::new(aes), case.bytes.min(XTS_UNIT));
            batch.time(|call| {
                let sector = u128::from_le_bytes(*call.tweak);
                match direction {
                    Direction::Encrypt => hctr2.encrypt_sectors(size, sector, call.data),
                    Direction::Decrypt => hctr2.decrypt_sectors(size, sector, call.data),
                }
            })
        }
        Task::Gcm => {
            let gcm = Gcm::new(aes);
            match direction {
                Direction::Encrypt => batch.time(|call| {
                    *call.tag = gcm.encrypt(&call.tweak[..12], &[], call.data)?;
                    Ok(())
                }),
                Direction::Decrypt => batch.time(|call| {
                    let message = InOut::new(call.sealed, call.data)?;
                    gcm.decrypt(&call.tweak[..12], &[], message, call.tag)
                }),
            }
        }
        Task::Cmac => {
            let mut cmac = Cmac::new(&aes);
            batch.time(|call| {
                cmac.update(call.data);
                *call.tag = cmac.finish();
                Ok(())
            })
        }
        Task::KeySetup => batch.time(|call| {
            key[..16].copy_from_slice(call.tweak);
            black_box(&Aes::with_backend(&key[..length], backend)?);
            Ok(())
        }),
        Task::TweakSetup => batch.time(|call| {
            black_box(&aes.tweaked(call.tweak));
            Ok(())
        }),
    }
}

/// Each call goes on where the last one stopped, as OpenSSL's do.
fn stream(mut mode: impl Mode, direction: Direction, batch: &mut Batch) -> Result<f64, Error> {
    batch.time(|call| mode.apply(direction, call.data.into()))
}
