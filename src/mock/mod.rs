//! Mock rules: how they are read, matched, recorded and kept free of secrets. Pure.

pub mod recording;
pub mod redact;
pub mod rules;
