//! A reader for each markup: a pure function from text to the one `Document`, in linear time.

pub mod cram;
mod head;
pub mod markdown;
mod sphinx;
