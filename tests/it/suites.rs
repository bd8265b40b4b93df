//! What a suite for scripts needs.

mod tables;
mod tags;
