//! What a suite for scripts needs.

mod coverage;
mod functions;
mod runners;
mod tables;
mod tags;
