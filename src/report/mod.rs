//! Events to text. Nothing else prints.

pub mod console;
pub mod failure;
mod json;
mod junit;
pub mod notes;
pub mod pretty;
pub mod progress;
pub mod review;
pub mod style;
pub mod summary;
mod tap;

use crate::plan::Plan;
use crate::run::event::{DocumentResult, Summary};
use crate::settings::values::Format;

/// Each method returns the text to add to the report. Documents come in order, however they were scheduled.
pub trait Reporter {
    fn document(&mut self, document: &DocumentResult) -> String;

    fn finish(&mut self, summary: &Summary) -> String;

    fn print(&self, text: &str) {
        console::out(text);
    }
}

pub fn reporter(format: Format, is_verbose: bool) -> Box<dyn Reporter> {
    let pretty = pretty::Pretty {
        is_verbose,
        needs_gap: false,
    };
    match format {
        Format::Pretty => Box::new(pretty),
        Format::Dot => Box::<pretty::Dot>::default(),
        Format::Github => Box::new(pretty::Github(pretty)),
        Format::Json => Box::<json::Json>::default(),
        Format::Tap => Box::<tap::Tap>::default(),
        Format::Junit => Box::<junit::Junit>::default(),
    }
}

/// What `shimdoc list` prints for a document.
pub fn listing(plan: &Plan) -> String {
    let line = |listed: &crate::plan::Listed| {
        let verdict = if listed.runs {
            style::paint(style::SUCCESS, "runs: ")
        } else {
            String::new()
        };
        let (path, what, detail) = (
            style::path(&plan.source.path),
            style::headline(&listed.what),
            style::headline(&listed.detail),
        );
        format!("{path}:{}: [{what}] {verdict}{detail}\n", listed.line)
    };
    plan.listing.iter().map(line).collect()
}
