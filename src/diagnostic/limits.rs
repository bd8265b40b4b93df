//! The limits that the manual states.

pub const DOCUMENT_BYTES: u64 = 64 << 20;
pub const OUTPUT_BYTES: usize = 64 << 20;
pub const NESTING: usize = 1000;
