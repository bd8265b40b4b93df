//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. Modules are public only for the project's own tests and fuzz targets.

pub mod cli;
pub mod diagnostic;
pub mod document;
pub mod driver;
pub mod expect;
#[doc(hidden)]
pub mod fuzz;
pub mod link;
pub mod mock;
pub mod os;
pub mod plan;
pub mod report;
pub mod run;
pub mod sandbox;
pub mod settings;
pub mod shell;
pub mod syntax;
pub mod update;
