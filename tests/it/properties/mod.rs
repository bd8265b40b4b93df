//! Seeded property tests of the binary.

mod recording;
mod secrets;
#[path = "../../../src/fuzz/seeded.rs"]
mod seeded;
mod update;

pub(crate) use seeded::{for_all, tricky_bytes};
