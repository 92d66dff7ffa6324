//! The streaming base64 decoder accepts exactly what a whole-text model does, with the same bytes.

#![no_main]

use std::io::{ErrorKind, Read};

use libfuzzer_sys::fuzz_target;
use taes_cli::internals::base64::Decoder;
use taes_fuzz::{Trickle, base64_of};

/// How much text the decoder takes at a time.
const PIECE: usize = 64 << 10;

fuzz_target!(|input: (u8, u8, &[u8])| {
    let (step, placement, text) = input;
    // Now and then, lay the text across the end of the decoder's first piece.
    let lead: &[u8] = match placement {
        1..8 => b"Zm9v",
        8..16 => b" ",
        16..24 => b"Q\0",
        _ => b"",
    };
    let mut file = lead.repeat(PIECE / lead.len().max(1));
    file.truncate(PIECE - usize::from(placement % 8));
    file.extend(text);

    let mut decoded = Vec::new();
    match Decoder::new(Trickle::new(&file, step)).read_to_end(&mut decoded) {
        Ok(_) => assert_eq!(Some(decoded), base64_of(&file)),
        Err(error) => assert_eq!(
            (error.kind(), base64_of(&file)),
            (ErrorKind::InvalidData, None)
        ),
    }
});
