//! Any markup to one model, and edits back into that markup. Pure.
//!
//! `Markup::read` picks a reader from `read`, and each reader fills the `Document` of `model`.
//! Nothing later asks which markup it was: a body's `Frame` tells `edit` how to write into it.

mod asciidoc;
mod directive;
mod edit;
mod error;
mod frame;
mod markup;
mod model;
mod node;
mod read;
mod region;
pub mod slug;

pub use directive::{Directive, Verb};
pub use edit::{Edit, EditError, EditLine, Slot, apply};
pub use error::{DocumentError, DocumentWarning};
pub use frame::{Body, Frame, FrameKind};
pub use markup::{Flavour, Markup, ReadOptions};
pub use model::{Block, CramBlock, CramCommand, Document, Heading, Include, Item, Link, Stray};
pub use node::{Edge, Node, Origin, heading_text};
pub use read::markdown::content_start;
pub use region::{PartError, Region, action_name};
