//! Armor, taken off text that arrives in pieces.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::rc::Rc;

use taes_file::sealed::{Armored, Error};
use wasm_bindgen::prelude::*;

use crate::verdict::{Result, failure};

#[derive(Default)]
struct Arrived {
    text: VecDeque<u8>,
    is_all: bool,
}

/// Until the text ends, a read gets all that it asks for or nothing. So [`Armored`] can always take it up again.
#[derive(Clone, Default)]
struct Queue(Rc<RefCell<Arrived>>);

impl Read for Queue {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let arrived = &mut *self.0.borrow_mut();
        match arrived.is_all || arrived.text.len() >= buffer.len() {
            true => arrived.text.read(buffer),
            false => Err(ErrorKind::WouldBlock.into()),
        }
    }
}

#[wasm_bindgen]
pub struct Armor {
    queue: Queue,
    reader: Armored<Queue>,
}

#[wasm_bindgen]
impl Armor {
    /// How much of a file [`Armor::on`] needs to see.
    pub fn head() -> usize {
        Armored::HEAD
    }

    /// The armor of a file that starts with `head`, if it has any.
    pub fn on(head: &[u8]) -> Option<Armor> {
        let queue = Queue::default();
        let reader = Armored::new(queue.clone());
        Armored::is(head).then_some(Armor { queue, reader })
    }

    /// Takes the next piece of the text, and gives the bytes that are then known.
    pub fn decode(&mut self, text: &[u8], last: bool) -> Result<Vec<u8>> {
        {
            let arrived = &mut *self.queue.0.borrow_mut();
            arrived.text.extend(text);
            arrived.is_all = last;
        }
        let mut bytes = Vec::new();
        match self.reader.read_to_end(&mut bytes) {
            Err(error) if Error::find(&error) == Some(Error::CutShort) => Err(failure(
                Error::CutShort.kind(),
                "The text ends before its END line. Copy all of it.",
            )),
            Err(error) if error.kind() != ErrorKind::WouldBlock => Err(error.into()),
            _ => Ok(bytes),
        }
    }
}
