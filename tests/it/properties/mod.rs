//! Seeded property tests of the binary.

mod parsers;
mod scanner;
#[path = "../../../src/fuzz/seeded.rs"]
mod seeded;
mod update;

pub use seeded::{for_all, tricky_bytes};
