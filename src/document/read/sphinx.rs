//! What the directives of docutils and Sphinx hold. reStructuredText and MyST share them.

pub(crate) const PARSED_LITERAL: &str =
    "`parsed-literal` may hold markup, so its text is not known";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Code,
    ParsedLiteral,
    LiteralInclude,
    Include,
    /// Nothing, but it sets the default language.
    Highlight,
    /// Text for another tool, in which nothing counts.
    Opaque,
    /// reStructuredText inside MyST.
    Rst,
    /// More of the document. Unknown directives, such as tabs, are taken to hold that.
    Markup,
}

impl Content {
    pub(crate) fn of(directive: &str) -> Self {
        match directive.to_ascii_lowercase().as_str() {
            "code" | "code-block" | "sourcecode" => Self::Code,
            "parsed-literal" => Self::ParsedLiteral,
            "literalinclude" => Self::LiteralInclude,
            "include" => Self::Include,
            "highlight" => Self::Highlight,
            "raw" | "math" | "csv-table" | "toctree" | "graphviz" | "mermaid" | "doctest" => {
                Self::Opaque
            }
            "code-cell" | "raw-cell" => Self::Opaque,
            "eval-rst" => Self::Rst,
            name if name.starts_with("test") => Self::Opaque,
            _ => Self::Markup,
        }
    }
}

pub(crate) fn not_followed(directive: &str, path: &str) -> String {
    format!("`{directive}` of `{path}` is not followed")
}
