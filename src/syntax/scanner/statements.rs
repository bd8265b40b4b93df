//! The commands of a script before each of which bash runs a DEBUG trap.
//!
//! What stands in a substitution is a part of the command around it.

use std::ops::Range;

use super::Scanner;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Simple,
    /// `[[ ]]` or `(( ))`.
    Test,
    /// The start of a `for`, `select` or `case`.
    Head,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Statement {
    pub form: Form,
    /// Its bytes in the script, without here-documents.
    pub span: Range<usize>,
}

/// The scanner reports what it meets, and this notes where that was.
#[derive(Debug, Default)]
pub(super) struct Statements {
    /// Where the scanner is, and where its word starts.
    offset: usize,
    word_start: usize,
    /// Where the last comment starts.
    comment: usize,
    open: Option<(Form, usize)>,
    /// Whether only redirections can follow, as after `done`.
    follows_compound: bool,
    done: Vec<Statement>,
}

impl Statements {
    /// For a word in the place of a command.
    pub(super) fn command_word(&mut self, word: &[u8]) {
        match word {
            b"for" | b"select" | b"case" => self.begin(Form::Head, self.word_start),
            b"[[" => self.begin(Form::Test, self.word_start),
            b"in" => {}
            b"if" | b"then" | b"elif" | b"else" | b"fi" | b"while" | b"until" | b"do" | b"done"
            | b"esac" | b"{" | b"}" | b"function" | b"coproc" | b"!" | b"time" => {
                self.end_at(self.word_start);
            }
            _ => self.begin(Form::Simple, self.word_start),
        }
    }

    pub(super) fn begin_at_operator(&mut self, form: Form) {
        self.begin(form, self.offset);
    }

    fn begin(&mut self, form: Form, start: usize) {
        if !self.follows_compound {
            self.open.get_or_insert((form, start));
        }
    }

    /// A word that names a function has begun nothing.
    pub(super) fn cancel(&mut self) {
        self.open = None;
    }

    pub(super) fn close_compound(&mut self) {
        self.follows_compound = true;
    }

    pub(super) fn begin_comment(&mut self) {
        self.comment = self.offset;
    }

    pub(super) fn end_after_comment(&mut self) {
        self.end_at(self.comment);
    }

    pub(super) fn end(&mut self) {
        self.end_at(self.offset);
    }

    fn end_at(&mut self, end: usize) {
        self.follows_compound = false;
        if let Some((form, start)) = self.open.take() {
            let span = start..end.max(start);
            self.done.push(Statement { form, span });
        }
    }
}

impl Scanner {
    /// Nothing, if `script` leaves something open or closes what is not.
    pub(crate) fn statements(script: &[u8]) -> Option<Vec<Statement>> {
        let mut scanner = Self {
            statements: Some(Box::default()),
            ..Self::default()
        };
        scanner.feed_lines(script);
        let is_whole = !scanner.stray && !scanner.too_deep && !scanner.needs_more();
        is_whole.then_some(scanner.statements?.done)
    }

    /// Tells the statements, if they are wanted and this is not inside a word.
    pub(super) fn note(&mut self, tell: impl FnOnce(&mut Statements)) {
        if let Some(statements) = &mut self.statements
            && self.suspended.is_empty()
        {
            (statements.offset, statements.word_start) = (self.offset, self.word_start);
            tell(statements);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scanner;

    #[test]
    fn finds_each_command_and_nothing_else() {
        for (script, expected) in [
            ("a 1 # note\n\n! b &&\n  c | d &", "a 1;b;c;d"),
            ("f() {\n a\n} 2>&1\nfunction g { b; }\nh ()\n( c )", "a;b;c"),
            (
                "if [[ a &&\n b ]] then c; else ((d)); fi",
                "[[ a &&\n b ]];c;((d))",
            ),
            ("for x in 1 2\ndo a; done 2>log <in", "for x in 1 2;a"),
            (
                "for x do a; done\nfor ((;;)); do b; done",
                "for x;a;for ((;;));b",
            ),
            ("case $x in\n a|b) c ;;\n *) ;;\nesac", "case $x in;c"),
            ("cat <<E\nbody\nE\n>out", "cat <<E;>out"),
            (
                "x=$(\n a; b\n) y=(1\n2) \\\n c 'd\ne'",
                "x=$(\n a; b\n) y=(1\n2) \\\n c 'd\ne'",
            ),
            ("while a; do :; done < <(b)\n\"$c\" d", "a;:;\"$c\" d"),
        ] {
            let all = Scanner::statements(script.as_bytes()).unwrap();
            let texts = Vec::from_iter(all.into_iter().map(|one| script[one.span].trim()));
            assert_eq!(texts.join(";"), expected, "{script}");
        }
        assert_eq!(Scanner::statements(b"if a; then"), None);
    }
}
