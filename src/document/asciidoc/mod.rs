//! What single lines mean in AsciiDoc, as Asciidoctor has it.
//!
//! Its reader needs that to read them, and `edit` to write lines that mean nothing but their text.

pub(crate) mod line;
pub(crate) mod spelling;
