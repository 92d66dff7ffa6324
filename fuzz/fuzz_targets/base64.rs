//! The streaming base64 decoder agrees with a whole-text model on plain base64, and reads the other spellings
//! of any bytes.

#![no_main]

use std::io::{ErrorKind, Read};

use base64::prelude::*;
use libfuzzer_sys::fuzz_target;
use taes_cli::internals::base64::Decoder;
use taes_cli::internals::look_of;
use taes_file::signature::recognise;
use taes_fuzz::{Trickle, base64_of, text_of};

/// How much text the decoder takes at a time.
const PIECE: usize = 64 << 10;

fn decode(file: &[u8], step: u8) -> Result<Vec<u8>, String> {
    let mut decoded = Vec::new();
    let result = Decoder::new(Trickle::new(file, step)).read_to_end(&mut decoded);
    result.map(|_| decoded).map_err(|error| {
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        error.to_string()
    })
}

fuzz_target!(|input: (u8, u8, &[u8])| {
    let (step, placement, text) = input;
    // Now and then, lay the text across the end of the decoder's first piece.
    let lead: &[u8] = match placement {
        1..8 => b"Zm9v",
        8..16 => b" ",
        16..24 => b"\n",
        _ => b"",
    };
    let mut file = lead.repeat(PIECE / lead.len().max(1));
    file.truncate(PIECE - usize::from(placement % 8));
    file.extend(text);

    let _ = (recognise(text), look_of(text));
    let is_doubt = |problem: &str| problem.contains("is hex") || problem.contains("has spaces");
    match (decode(&file, step), base64_of(&file)) {
        (Ok(decoded), Some(model)) => {
            assert_eq!(decoded, model);
            // The model drops all white space, but the decoder must refuse it within a line.
            let text = text_of(&file).unwrap_or_default();
            let mut lines = text.split(|byte| b"\r\n".contains(byte));
            assert!(!lines.any(|line| line.trim_ascii().iter().any(u8::is_ascii_whitespace)));
        }
        (Err(problem), Some(_)) => assert!(is_doubt(&problem), "{problem}"),
        (Ok(_), None) => {
            let characters = text_of(&file).unwrap_or(file);
            assert!(characters.iter().any(|byte| b"-_%\\\"'`:".contains(byte)));
        }
        (Err(_), None) => {}
    }

    let plain = BASE64_STANDARD.encode(text);
    for spelled in [
        BASE64_URL_SAFE_NO_PAD.encode(text),
        plain
            .replace('+', "%2B")
            .replace('/', "%2f")
            .replace('=', "%3D"),
        format!(
            "\"{}\\n\"",
            plain.replace('/', "\\/").replace('+', "\\u002B")
        ),
        format!("-----BEGIN X-----\r\n{plain}\r\n-----END X-----\r\n"),
    ] {
        match decode(spelled.as_bytes(), step) {
            Ok(decoded) => assert_eq!(decoded, text),
            Err(problem) => assert!(
                is_doubt(&problem) || spelled.starts_with("-----"),
                "{problem}"
            ),
        }
    }
});
