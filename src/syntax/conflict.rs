//! The marks that a merge leaves in a file.

/// Whether `line` opens or closes a conflict.
pub(crate) fn is_conflict_mark(line: &str) -> bool {
    ["<<<<<<<", ">>>>>>>"].iter().any(|mark| {
        let rest = line.strip_prefix(mark);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    })
}
