//! Everything around a process: its directory, variables, shims, call log, guard and isolation.
//!
//! A [`Sandbox`] needs no document and no shell. `run` starts a shell in one and checks it after
//! every command; `shimdoc exec` starts any program in one and checks it at the end.
//!
//! | Module | Its job |
//! |---|---|
//! | `workdir`, `environment`, `search_path` | Where the process starts, with which variables and which PATH |
//! | `policy` | Which commands may be called |
//! | `shim`, `shims`, `calls` | The scripts in front of PATH, one sandbox's set of them, and what their log means |
//! | `guard`, `isolation`, `layers` | What Linux adds, and which of that is in force |
//! | `confinement` | Where a process may write |
//! | `machine` | A throwaway view of the whole system |
//! | `files`, `changes` | The runner's own way to a case's files, and what has happened to them |

pub(crate) mod calls;
mod changes;
mod config;
mod confinement;
mod environment;
mod error;
mod files;
mod guard;
mod instance;
mod isolation;
mod layers;
mod locale;
pub(crate) mod machine;
pub(crate) mod manifest;
pub(crate) mod path_changes;
mod policy;
mod preflight;
pub(crate) mod runners;
pub(crate) mod script;
mod search_path;
pub(crate) mod shim;
mod shims;
#[cfg(test)]
mod tests;
pub(crate) mod workdir;

pub(crate) use changes::{Change, ChangeKind};
pub(crate) use config::{Layout, Profile, SandboxConfig};
pub(crate) use confinement::may_have_refused;
pub(crate) use environment::{test_variables, toolchain_variables};
pub(crate) use error::SandboxError;
pub(crate) use files::{FileEdit, Files};
pub(crate) use guard::RACE_NOTE;
pub(crate) use instance::{Finding, Sandbox, SandboxCache, SandboxReport};
pub(crate) use layers::{Layers, require_isolation};
pub(crate) use policy::{Enforcement, Policy, brought_by, is_baseline, is_denied};
pub(crate) use preflight::preflight;
pub(crate) use script::interpreter_on_path;
pub(crate) use search_path::find_program;
pub(crate) use shim::store::{cache_directory, cache_path};
