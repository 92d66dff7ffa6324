//! An image without a cipher. What the other `flash_` images add to it is their cost.

#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::finish()
}
