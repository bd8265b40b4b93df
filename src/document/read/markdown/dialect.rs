//! The kinds of Markdown that are read differently.

use crate::document::markup::Markup;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// With GitHub's tables and footnotes, and MkDocs bodies.
    CommonMark,
    /// Without MkDocs bodies, and no slip is mended or pointed out.
    Literal,
    Mdx,
    Myst,
}

impl Dialect {
    pub(super) fn markup(self) -> Markup {
        match self {
            Self::CommonMark | Self::Literal => Markup::Markdown,
            Self::Mdx => Markup::Mdx,
            Self::Myst => Markup::Myst,
        }
    }
}
