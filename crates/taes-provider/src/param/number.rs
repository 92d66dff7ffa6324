//! Numbers, which a caller may hold as integers of any size or as doubles.

use std::slice;

use super::{Param, REAL, SIGNED, UNSIGNED};
use crate::error::{Cause, Result, ensure};

/// Where an integer of `size` bytes keeps its `i`th least significant one.
fn place(i: usize, size: usize) -> usize {
    match cfg!(target_endian = "big") {
        true => size - 1 - i,
        false => i,
    }
}

impl Param {
    pub fn uint_value(&self) -> Result<u32> {
        Ok(self.number(u32::MAX.into())? as u32)
    }

    pub fn size_value(&self) -> Result<usize> {
        Ok(self.number(usize::MAX as u64)? as usize)
    }

    fn number(&self, most: u64) -> Result<u64> {
        ensure(!self.data.is_null(), Cause::NoValue)?;
        ensure(matches!(self.kind, SIGNED | UNSIGNED | REAL), Cause::Type)?;
        // SAFETY: the data has that size.
        let bytes = unsafe { slice::from_raw_parts(self.data, self.size) };
        if self.kind == REAL {
            let real = f64::from_ne_bytes(bytes.try_into().map_err(|_| Cause::Float)?);
            let number = (real as u64).min(most);
            return ensure(number as f64 == real, Cause::Inexact).map(|()| number);
        }
        let from_top = (0..bytes.len()).rev().map(|i| bytes[place(i, bytes.len())]);
        let negative = self.kind == SIGNED && from_top.clone().next() >= Some(0x80);
        ensure(!negative, Cause::Negative)?;
        let append = |sum: u64, byte| Some(sum.checked_mul(256)? | u64::from(byte));
        let number = from_top.clone().try_fold(0, append);
        Ok(number.filter(|&n| n <= most).ok_or(Cause::Range)?)
    }

    #[inline]
    pub fn set_int(&mut self, number: u32) -> Result {
        self.set_number(number, size_of::<u32>())
    }

    #[inline]
    pub fn set_size(&mut self, size: usize) -> Result {
        let size = u32::try_from(size).map_err(|_| Cause::Internal)?;
        self.set_number(size, size_of::<usize>())
    }

    /// `width` is the size to report to a caller that has no buffer, or too small a one.
    #[inline]
    fn set_number(&mut self, number: u32, width: usize) -> Result {
        if (self.kind, self.size) != (UNSIGNED, size_of::<usize>()) || self.data.is_null() {
            return self.set_any_number(number, width);
        }
        // SAFETY: the data has that size.
        unsafe { self.data.cast::<usize>().write_unaligned(number as usize) };
        self.returned = self.size;
        Ok(())
    }

    fn set_any_number(&mut self, number: u32, width: usize) -> Result {
        self.returned = 0;
        ensure(matches!(self.kind, SIGNED | UNSIGNED | REAL), Cause::Type)?;
        if self.data.is_null() {
            self.returned = if self.kind == REAL { 8 } else { width };
            return Ok(());
        }
        let size = self.size;
        if self.kind == REAL {
            ensure(size == 8, Cause::Float)?;
            // SAFETY: the data has that size.
            unsafe { self.data.cast::<f64>().write_unaligned(number.into()) };
        } else {
            self.returned = width;
            let bits = u32::BITS - number.leading_zeros() + u32::from(self.kind == SIGNED);
            ensure(bits.div_ceil(8) as usize <= size, Cause::Range)?;
            let bytes = number.to_le_bytes().into_iter().chain(std::iter::repeat(0));
            for (i, byte) in (0..size).zip(bytes) {
                // SAFETY: the data has that size.
                unsafe { self.data.add(place(i, size)).write(byte) };
            }
        }
        self.returned = size;
        Ok(())
    }
}
