//! What the directives of docutils and Sphinx hold. reStructuredText and MyST share them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DirectiveContent {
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

impl DirectiveContent {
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

/// Why the text of a `parsed-literal` is not known, if it may have inline markup of either kind.
pub(crate) fn markup_in(text: &str) -> Option<String> {
    let is_markup = |(at, mark): &(usize, char)| {
        let after = &text[at + mark.len_utf8()..];
        let is_before_word = after.starts_with(char::is_alphanumeric);
        match mark {
            '\\' | '`' | '*' | '[' | '<' | '{' => true,
            '|' | '&' => !after.starts_with([' ', '\n', *mark]),
            '_' => !is_before_word || !text[..*at].ends_with(char::is_alphanumeric),
            _ => false,
        }
    };
    let (_, mark) = text.char_indices().find(is_markup)?;
    Some(format!(
        "`{mark}` may be markup in `parsed-literal`, so its text is not known"
    ))
}
