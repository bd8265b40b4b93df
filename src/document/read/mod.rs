//! A reader for each markup: a pure function from text to the one `Document`, in linear time.

pub(crate) mod asciidoc;
pub(crate) mod cram;
mod head;
mod lead;
mod line_counter;
pub(crate) mod markdown;
mod near_miss;
pub(crate) mod rst;
mod sphinx;
#[cfg(test)]
mod summary;
