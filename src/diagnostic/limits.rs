//! The limits that the manual states.

pub(crate) const DOCUMENT_BYTES: u64 = 64 << 20;
pub(crate) const OUTPUT_BYTES: usize = 64 << 20;
pub(crate) const NESTING: usize = 1000;
