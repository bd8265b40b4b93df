//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. The pure modules are public only for the property tests and fuzz targets.

pub mod diagnostic;
pub mod expect;
mod limits;
pub mod suggestion;
pub mod syntax;
