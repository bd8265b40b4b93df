//! Files, paths, executables, signals and process trees: what the operating system is asked for.
//!
//! Any module that is not pure may use it, and it knows nothing of documents.

pub(crate) mod birth;
pub(crate) mod executable;
pub(crate) mod forward;
pub(crate) mod git_index;
pub(crate) mod handover;
#[cfg(target_os = "linux")]
pub(crate) mod inherited;
pub(crate) mod interrupt;
pub(crate) mod path;
pub(crate) mod processes;
pub(crate) mod project;
#[cfg(target_os = "linux")]
pub(crate) mod resources;
pub(crate) mod session;
pub(crate) mod stamp;
pub(crate) mod supervise;
pub(crate) mod temp;
pub(crate) mod terminal;
pub(crate) mod text_file;
pub(crate) mod view;
pub(crate) mod wait;
mod watchdog;
