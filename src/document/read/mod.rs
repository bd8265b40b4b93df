//! A reader for each markup: a pure function from text to the one `Document`, in linear time.

pub mod asciidoc;
pub mod cram;
mod head;
pub mod markdown;
pub mod rst;
mod sphinx;
#[cfg(test)]
mod summary;
