//! Links on a site that a generator builds.
//!
//! `discover` finds a document's site, and `check` judges a link on it, with the anchors that
//! `built` finds in a page. Each generator has a module that reads its config, and implements the
//! `Site` of `model`.

mod built;
mod check;
mod config;
mod discover;
mod docusaurus;
mod exclusion;
mod hugo;
mod include;
mod mdbook;
mod mkdocs;
mod model;
mod outline;
mod pattern;
mod routes;
mod vitepress;

pub(super) use built::IncludeFault;
pub(super) use discover::Sites;
pub(crate) use include::configured_file;
