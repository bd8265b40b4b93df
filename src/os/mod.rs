//! Files, paths, executables, signals and process trees: what the operating system is asked for.
//!
//! Any module that is not pure may use it, and it knows nothing of documents.

pub mod executable;
pub mod git_index;
pub mod interrupt;
pub mod path;
pub mod processes;
pub mod project;
pub mod session;
pub mod supervise;
pub mod temp;
pub mod terminal;
pub mod text_file;
pub mod wait;
mod watchdog;
