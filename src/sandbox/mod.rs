//! Everything around a process: its directory, variables, shims, call log, guard and isolation.
//!
//! A [`Sandbox`] needs no document and no shell. `run` starts a shell in one and checks it after every
//! command; `shimdoc exec` starts any program in one and checks it at the end.
//!
//! | Module | Its job |
//! |---|---|
//! | `workdir`, `environment`, `search_path` | Where the process starts, with which variables and which PATH |
//! | `policy` | Which commands may be called |
//! | `shim`, `shims`, `calls` | The scripts in front of PATH, one sandbox's set of them, and what their log means |
//! | `guard`, `isolation`, `layers` | What Linux adds, and which of that is in force |

pub mod calls;
mod config;
mod environment;
mod error;
mod guard;
mod instance;
mod isolation;
mod layers;
mod path_changes;
mod policy;
mod preflight;
mod script;
mod search_path;
pub mod shim;
mod shims;
#[cfg(test)]
mod tests;
pub mod workdir;

pub use config::{Profile, SandboxConfig};
pub use environment::{test_variables, toolchain_variables};
pub use error::SandboxError;
pub use guard::RACE_NOTE;
pub use instance::{Check, Finding, Sandbox, SandboxCache, SandboxReport};
pub use layers::Layers;
pub use policy::{Enforcement, Policy, brought_by, is_baseline, is_denied};
pub use preflight::{can_confine_writes, preflight};
pub use script::interpreter_on_path;
pub use search_path::find_program;
pub use shim::store::{cache_directory, cache_path};
