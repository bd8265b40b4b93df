//! Any markup to one model, and edits back into that markup. Pure.
//!
//! `Markup::read` picks a reader from `read`, and each reader fills the `Document` of `model`.
//! Nothing later asks which markup it was: a body's `Frame` tells `edit` how to write into it.

mod asciidoc;
mod directive;
mod edit;
mod error;
mod frame;
pub(crate) mod include;
mod markup;
mod model;
mod node;
mod origin;
mod read;
mod region;
pub(crate) mod slug;
mod table;

pub(crate) use directive::{Directive, Verb};
pub(crate) use edit::{Edit, EditError, EditLine, Slot, apply};
pub(crate) use error::DocumentError;
pub(crate) use frame::Body;
pub(crate) use markup::{Markup, ReadOptions};
pub(crate) use model::{Block, CramBlock, Document, Heading, Include, Item, Link, Stray};
pub(crate) use node::{Edge, Node};
pub(crate) use origin::Origin;
pub(crate) use read::markdown::content_start;
pub(crate) use region::{PartError, Region, action_name};
pub(crate) use table::Table;
