//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. Modules are public only for the project's own tests and fuzz targets.

pub mod cli;
pub mod diagnostic;
pub mod document;
pub mod event;
mod executable;
pub mod expect;
pub mod interrupt;
mod limits;
pub mod load;
pub mod plan;
pub mod sandbox;
pub mod settings;
pub mod shell;
pub mod shim;
mod suggestion;
pub mod syntax;
mod text_file;
mod wording;
