//! Markdown, with MDX, MyST and MkDocs bodies.
//!
//! 1. `front_matter` is cut off.
//! 2. `flatten` and `mkdocs` put the dialects, and misplaced fences, in terms that CommonMark knows.
//! 3. `events` and `html` fill `nodes` from the one pass of the parser, and `unread` adds the
//!    fences that it missed.
//! 4. `outline` and `links` make the model of those nodes.

mod comment;
mod dialect;
mod events;
mod fence;
mod flatten;
mod front_matter;
mod html;
mod links;
mod math;
mod mkdocs;
mod myst;
mod nodes;
mod outline;
mod pre;
mod prose_links;
mod source;
#[cfg(test)]
mod tests;
mod unread;

pub(crate) use dialect::Dialect;
pub(crate) use front_matter::content_start;

use crate::document::model::Document;
use source::Source;

pub(crate) fn read(text: &str, dialect: Dialect, region_marker: &str) -> Document {
    let source = Source::new(text, dialect);
    outline::build(events::read(&source), dialect, region_marker)
}
