//! Turns a document and the settings into cases of steps. Pure.
//!
//! Every error in a document arises here or earlier, so nothing runs unless all can. `planner`
//! takes a document through four passes:
//!
//! 1. `split` cuts it into sections by its headings, and settles the settings of each.
//!    `expand` then repeats a section for each of the `rows` of its table.
//! 2. `attach` gives each block its directives, and any output that is shown after it.
//! 3. `section` makes steps of each section, with `blocks`, `directives`, `mocks`, `regions`,
//!    `page_files` and `cram`.
//! 4. `gather` makes cases of the sections.

mod attach;
mod blocks;
mod case;
mod catalog;
mod changes;
mod cram;
mod dialect;
mod directives;
mod error;
mod expand;
mod gather;
mod marks;
mod mocks;
mod notes;
mod options;
pub(crate) mod page_files;
mod planner;
mod regions;
mod rows;
mod scope;
mod section;
pub(crate) mod select;
mod shared;
mod skip;
mod source;
mod split;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use attach::{NO_LANGUAGE, OUTPUT_LANGUAGE};
pub(crate) use case::*;
pub(crate) use catalog::ActionCatalog;
pub(crate) use changes::{BlockPlace, ChangesCheck};
pub(crate) use dialect::{Blocks, Dialect, Regions};
pub(crate) use error::PlanError;
pub(crate) use mocks::{MockTask, Mocked};
pub(crate) use notes::{Invalid, Notes, Selector};
pub(crate) use options::Options;
pub(crate) use planner::{Plan, PlanInput, plan};
pub(crate) use rows::Row;
pub(crate) use shared::Shared;
pub(crate) use source::{SharedFiles, SharedMock, Source};
pub(crate) use step::*;
