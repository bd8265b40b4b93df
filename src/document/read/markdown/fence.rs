//! The line that opens or closes a fence, for the places where the parser cannot be asked.

const SHELL_LANGUAGES: [&str; 5] = ["sh", "bash", "zsh", "shell", "console"];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fence<'a> {
    /// The run of backticks, tildes or, in MyST, colons.
    pub marks: &'a str,
    pub info: &'a str,
}

impl<'a> Fence<'a> {
    /// Reads a line without its indentation.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let mark = line.chars().next().filter(|first| "`~:".contains(*first))?;
        let info = line.trim_start_matches(mark);
        let marks = &line[..line.len() - info.len()];
        let is_inline_code = mark == '`' && info.contains('`');
        (marks.len() >= 3 && !is_inline_code).then_some(Self {
            marks,
            info: info.trim(),
        })
    }

    pub(crate) fn has_colons(self) -> bool {
        self.marks.starts_with(':')
    }

    pub(crate) fn closes(self, opener: Fence) -> bool {
        self.info.is_empty() && self.marks.starts_with(opener.marks)
    }
}

/// The index of each line of `text` that would open a fence of shell commands, were it Markdown.
pub(crate) fn shell_fences(text: &str) -> Vec<usize> {
    let mut found = Vec::new();
    let mut lines = text.lines().map(str::trim_start).enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        let Some(fence) = Fence::parse(line).filter(|fence| !fence.has_colons()) else {
            continue;
        };
        let language = fence.info.split(' ').next().unwrap_or_default();
        let has_prompt = lines.peek().is_some_and(|(_, next)| next.starts_with("$ "));
        if has_prompt || SHELL_LANGUAGES.contains(&language) {
            found.push(index);
        }
    }
    found
}
