//! The constructs that a command can leave open.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Open {
    SingleQuote,
    /// `$'`
    EscapedQuote,
    DoubleQuote,
    /// The body of a here-document, which is like a double quote that never closes.
    HereText,
    Backtick,
    /// `${`
    Parameter,
    /// Arithmetic or a glob group: only quotes and parentheses count inside.
    Balanced,
    /// `((`, after which a reserved word may follow.
    ArithmeticCommand,
    Array,
    /// `$(`
    Substitution,
    /// `<(` or `>(`
    ProcessSubstitution,
    Subshell,
    Group,
    /// `[[`
    Test,
    If,
    LoopHead,
    LoopBody,
    CaseSubject,
    CaseIn,
    CasePatternStart,
    CasePattern,
    CaseBody,
}

impl Open {
    /// Whether blanks and line breaks inside it belong to a word.
    pub(crate) fn is_quote(self) -> bool {
        matches!(
            self,
            Self::SingleQuote
                | Self::EscapedQuote
                | Self::DoubleQuote
                | Self::HereText
                | Self::Backtick
                | Self::Parameter
                | Self::Balanced
                | Self::ArithmeticCommand
        )
    }

    pub(crate) fn missing(self) -> String {
        let closer = match self {
            Self::Backtick => return "a backtick is never closed".to_owned(),
            Self::SingleQuote | Self::EscapedQuote => "'",
            Self::DoubleQuote | Self::HereText => "\"",
            Self::Parameter | Self::Group => "}",
            Self::Balanced
            | Self::ArithmeticCommand
            | Self::Array
            | Self::Substitution
            | Self::ProcessSubstitution
            | Self::Subshell => ")",
            Self::Test => "]]",
            Self::If => "fi",
            Self::LoopHead | Self::LoopBody => "done",
            Self::CaseSubject
            | Self::CaseIn
            | Self::CasePatternStart
            | Self::CasePattern
            | Self::CaseBody => "esac",
        };
        format!("a closing `{closer}` is missing")
    }
}
