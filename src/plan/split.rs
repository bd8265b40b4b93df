//! The second pass: cuts a document's entries into sections, by their headings.
//!
//! Without `--cases`, a document is one section.

use std::ops::Range;

use super::attach::Entry;

/// A heading, and what stands under it before its first subsection.
pub(crate) struct Section {
    /// The index of the enclosing section. The first, which has no heading, encloses all others.
    pub parent: Option<usize>,
    pub title: Option<String>,
    /// Up to the next section, whether that is inside this one or not.
    pub lines: Range<usize>,
    pub entries: Vec<Entry>,
    level: u8,
}

/// The sections in the order of the document. A case keeps the deeper headings that it has.
pub(crate) fn split(entries: Vec<Entry>, case_level: Option<u8>) -> Vec<Section> {
    let mut sections = vec![Section {
        parent: None,
        title: None,
        lines: 1..usize::MAX,
        entries: Vec::new(),
        level: 0,
    }];
    let Some(case_level) = case_level else {
        sections[0].entries = entries;
        return sections;
    };
    for entry in entries {
        let mut current = sections.len() - 1;
        if let Entry::Heading(heading) = &entry
            && (sections[current].level != case_level || heading.level <= case_level)
        {
            sections[current].lines.end = heading.line;
            while sections[current].level >= heading.level
                && let Some(parent) = sections[current].parent
            {
                current = parent;
            }
            let words: Vec<_> = heading.text.split_whitespace().collect();
            sections.push(Section {
                parent: Some(current),
                title: Some(words.join(" ")),
                lines: heading.line..usize::MAX,
                entries: Vec::new(),
                level: heading.level,
            });
            current = sections.len() - 1;
        }
        sections[current].entries.push(entry);
    }
    sections
}
