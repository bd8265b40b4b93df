//! The limits that the manual states.

pub(crate) const DOCUMENT_BYTES: u64 = 64 << 20;
pub(crate) const OUTPUT_BYTES: usize = 64 << 20;
pub(crate) const MACHINE_BYTES: u64 = 512 << 20;
pub(crate) const MACHINE_FILES: usize = 100_000;
pub(crate) const NESTING: usize = 1000;
/// The sections of one document, once its tables have made one of each row.
pub(crate) const TABLE_SECTIONS: usize = 10_000;
