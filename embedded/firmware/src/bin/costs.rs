//! `report.py` counts the instructions and the stack of every `measure_` function here.

#![no_std]
#![no_main]

use core::hint::black_box;

use firmware::{AES_128, PLAINTEXT, TAES_128, TWEAK, check, finish, key};
use taes::Block;
use taes::compact::Aes128;

macro_rules! layout {
    ($aes:ty, $run:ident, $expand:ident, $encrypt:ident, $decrypt:ident) => {
        fn $run() {
            let (aes, mut block) = ($expand(key()), black_box(PLAINTEXT));
            $encrypt(&aes, &mut block);
            check(stringify!($encrypt), block == AES_128);
            $decrypt(&aes, &mut block);
            check(stringify!($decrypt), block == PLAINTEXT);
        }

        #[inline(never)]
        fn $expand(key: &Block) -> $aes {
            <$aes>::new(key)
        }

        #[inline(never)]
        fn $encrypt(aes: &$aes, block: &mut Block) {
            aes.encrypt_block(block);
        }

        #[inline(never)]
        fn $decrypt(aes: &$aes, block: &mut Block) {
            aes.decrypt_block(block);
        }
    };
}

layout!(
    Aes128,
    rows,
    measure_rows_key,
    measure_rows_encrypt,
    measure_rows_decrypt
);
layout!(
    columns::Aes128,
    columns,
    measure_columns_key,
    measure_columns_encrypt,
    measure_columns_decrypt
);

/// Every operation, with the key on this function's stack: its depth is all the RAM they need.
#[inline(never)]
fn measure_everything([key, tweak, block, counter, data]: &mut [Block; 5]) {
    let mut aes = Aes128::new(key);
    aes.set_tweak(tweak);
    aes.encrypt_block(block);
    aes.ctr(counter, data);
    aes.decrypt_block(block);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    rows();
    columns();
    let mut blocks = [*key(), TWEAK, PLAINTEXT, PLAINTEXT, [0; 16]];
    measure_everything(black_box(&mut blocks));
    check(
        "measure_everything",
        blocks[2] == PLAINTEXT && blocks[4] == TAES_128,
    );
    // A second call, of unknown length, keeps the compiler from specialising `ctr` for one block.
    Aes128::new(key()).ctr(&mut [0; 16], black_box(&mut []));
    finish()
}
