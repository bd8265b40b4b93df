//! Front matter, MkDocs bodies and MDX comments, put in terms that CommonMark knows.
//!
//! Every rewrite keeps the length, so offsets hold, and code is still read from the untouched source.

use std::borrow::Cow;

/// Where the content starts, after a byte order mark and front matter.
pub fn content_start(source: &str) -> usize {
    let text = source.trim_start_matches('\u{feff}');
    let start = source.len() - text.len();
    let mut lines = text.split_inclusive('\n');
    let Some(opener) = lines
        .next()
        .filter(|line| matches!(line.trim_end(), "---" | "+++"))
    else {
        return start;
    };
    let mut end = start + opener.len();
    for (index, line) in lines.enumerate() {
        end += line.len();
        if line.trim_end() == opener.trim_end()
            || line.trim_end() == "..." && opener.starts_with('-')
        {
            return end;
        }
        // What follows a thematic break is content, however many more breaks there are.
        if index == 0 && line.trim().is_empty() || line.starts_with("```") {
            break;
        }
    }
    start
}

pub fn to_commonmark(source: &str, mdx: bool) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(source);
    let starts_line = |at: usize| {
        source[..at]
            .bytes()
            .rev()
            .find(|byte| !b" \t>".contains(byte))
            .is_none_or(|it| it == b'\n')
    };
    for marker in ["!!!", "???", "==="] {
        for at in memchr::memmem::find_iter(source.as_bytes(), marker).filter(|at| starts_line(*at))
        {
            let rest = &source[at + marker.len()..];
            let flags = rest
                .bytes()
                .take(2)
                .take_while(|byte| b"+!".contains(byte))
                .count();
            let Some(title) = rest[flags..].strip_prefix(' ') else {
                continue;
            };
            let title = title.trim_start_matches(' ');
            if title
                .starts_with(|first: char| first == '"' || marker != "===" && first.is_alphabetic())
            {
                // A list item whose content starts in column 4 holds the same indented body.
                let length = source.len() - title.len() - at;
                text.to_mut()
                    .replace_range(at..at + length, &format!("-   {}", "x".repeat(length - 4)));
            }
        }
    }
    let mut from = 0;
    while let Some(at) = source[from..]
        .find("{/*")
        .filter(|_| mdx)
        .map(|at| from + at)
    {
        from = at + 3;
        if starts_line(at) {
            // A processing instruction is an HTML block that, like the comment, runs to its own end mark.
            text.to_mut().replace_range(at..from, "<? ");
            let Some(end) = source[from..].find("*/}").map(|end| from + end) else {
                break;
            };
            text.to_mut()
                .replace_range(from..end, &source[from..end].replace("?>", "? "));
            text.to_mut().replace_range(end..end + 3, " ?>");
            from = end + 3;
        }
    }
    text
}
