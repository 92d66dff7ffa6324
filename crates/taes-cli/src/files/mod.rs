//! The input and the output of a command that works on one file or stream.

mod destination;
mod screen;
mod source;
mod stream;

pub use self::destination::{Content, Destination, InUse};
pub use self::screen::Screen;
pub use self::source::{Original, Source, name_of, named};
pub use self::stream::Stream;
