//! Marks at the start of a line.

/// What follows `mark` and a space. Editors strip the space from an empty line.
pub(crate) fn after_mark<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    match line.strip_prefix(mark)? {
        "" => Some(""),
        rest => rest.strip_prefix(' '),
    }
}

/// Whether `line` opens or closes the conflict of a merge.
pub(crate) fn is_conflict_mark(line: &str) -> bool {
    after_mark(line, "<<<<<<<").is_some() || after_mark(line, ">>>>>>>").is_some()
}
