//! The input and the output of a command that works on one file or stream.

mod destination;
mod in_use;
mod replaced;
mod screen;
mod source;
mod stream;

pub use self::destination::{Content, Destination, Place};
pub use self::in_use::InUse;
pub use self::source::{
    HEAD, STANDARD_INPUT, Source, is_folder, is_standard_stream, name_of, named, stat_of,
};
pub use self::stream::Stream;
