//! What a suite for scripts needs.

mod functions;
mod tables;
mod tags;
