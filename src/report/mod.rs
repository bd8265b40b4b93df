//! Results to text. Nothing else prints.
//!
//! The driver hands each finished document to a `Reporter`, and at the end the `Summary`. A format
//! is one module that implements the trait, and one arm of `reporter`.

pub(crate) mod adoption;
mod causes;
pub(crate) mod console;
pub(crate) mod coverage;
mod document;
pub(crate) mod ending;
pub(crate) mod exec;
pub(crate) mod exec_tests;
pub(crate) mod failure;
mod github;
pub(crate) mod grouping;
mod json;
mod junit;
pub(crate) mod listing;
pub(crate) mod pretty;
pub(crate) mod progress;
pub(crate) mod review;
pub(crate) mod style;
mod summary;
mod tap;

pub(crate) use document::{CaseReport, DocumentReport};
pub(crate) use summary::{Counts, Outcome, Request, Summary, WrittenBaseline};

use crate::settings::values::Format;

/// Each method returns the text to add to the report. Documents come in order, however they were
/// scheduled.
pub(crate) trait Reporter {
    fn document(&mut self, document: &DocumentReport) -> String;

    /// For a file, this is asked again if another report could not be written.
    fn finish(&mut self, summary: &Summary) -> String;

    /// Shows text that the other methods returned, unless the report goes to a file.
    fn print(&self, text: &str) {
        console::out(text);
    }
}

pub(crate) fn reporter(format: Format, is_verbose: bool) -> Box<dyn Reporter> {
    match format {
        Format::Pretty => Box::new(pretty::Pretty::new(is_verbose)),
        Format::Dot => Box::new(pretty::Dot::new(is_verbose)),
        Format::Github => Box::new(github::Github::new(is_verbose)),
        Format::Json => Box::<json::Json>::default(),
        Format::Lcov => Box::new(coverage::Lcov),
        Format::Tap => Box::<tap::Tap>::default(),
        Format::Junit => Box::<junit::Junit>::default(),
    }
}
