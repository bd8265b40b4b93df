//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. Modules are public only for the project's own tests and fuzz targets.

pub mod cli;
pub mod diagnostic;
pub mod document;
pub mod expect;
mod limits;
pub mod load;
pub mod plan;
pub mod settings;
mod suggestion;
pub mod syntax;
mod text_file;
mod wording;
