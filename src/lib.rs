//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. Modules are public only for the project's own tests and fuzz targets.

pub mod action;
pub mod app;
pub mod cli;
mod compat;
pub mod diagnostic;
pub mod document;
pub mod event;
mod executable;
pub mod expect;
pub mod interrupt;
mod limits;
pub mod link;
pub mod load;
pub mod plan;
pub mod report;
pub mod run;
pub mod sandbox;
pub mod settings;
pub mod shell;
pub mod shim;
mod suggestion;
pub mod syntax;
mod text_file;
pub mod update;
mod wording;
