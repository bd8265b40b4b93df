//! shimdoc runs the shell sessions in Markdown as tests.
//!
//! The binary is the interface. `docs/architecture.md` says what each module does.
#![deny(unreachable_pub)]

mod cli;
mod coverage;
mod diagnostic;
mod document;
mod driver;
mod expect;
#[doc(hidden)]
pub mod fuzz;
mod link;
mod mock;
mod os;
mod plan;
mod report;
mod run;
mod sandbox;
mod secret;
mod settings;
mod shell;
mod syntax;
mod update;

pub use cli::main;
