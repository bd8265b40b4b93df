//! Whether links, images and anchors lead anywhere.
//!
//! The driver calls [`check`] once, before any command can change the files. `target` takes a
//! link apart, and `checker` has it judged: a local one by `native`, which asks `site`, `github`
//! and `foreign`, or by `text_runner`, and an external one by `online`. Nothing here runs a program.

mod checker;
mod choice;
mod files;
mod foreign;
mod github;
mod names;
mod native;
mod online;
mod page;
mod repository;
mod site;
mod target;
mod text_runner;
mod url;
mod verdict;

pub(crate) use checker::{LinkOptions, LinkRules, PageReport, check, site_errors};
pub(crate) use choice::SiteChoice;
pub(crate) use page::{Page, Passage};
pub(crate) use site::configured_file;
pub(crate) use text_runner::{
    Publication, TextRunnerRules, add_anchors as add_text_runner_anchors,
};
pub(crate) use verdict::{LinkError, LinkVerdict, SkipReason};
