//! The kinds of Markdown that are read differently.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// With GitHub's tables and footnotes, and MkDocs bodies.
    CommonMark,
    Mdx,
    Myst,
}
