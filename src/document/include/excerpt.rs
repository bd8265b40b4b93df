//! The part of a file that an include takes.

use crate::document::content_start;

/// A line, after its number.
pub(super) type Numbered<'a> = (usize, &'a str);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Excerpt {
    Whole,
    /// Counted from 1, and with both ends.
    Lines {
        first: usize,
        last: usize,
    },
    /// One after the other.
    Several(Vec<Excerpt>),
    Region {
        name: String,
        markers: Markers,
    },
    /// AsciiDoc's regions, each of which may come many times.
    Tags(Vec<String>),
    /// From the first line that has the text.
    From {
        text: String,
        keeps_it: bool,
    },
    /// Up to the first line that has the text.
    Until {
        text: String,
        keeps_it: bool,
    },
}

/// What stands before a region's name, on the lines that open and close it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Markers {
    start: &'static str,
    end: &'static str,
    /// Whether a name that no line has may still stand for a part, such as a heading's section.
    has_other_names: bool,
}

impl Markers {
    pub(super) const MDBOOK: Self = Self::new("ANCHOR:", "ANCHOR_END:", false);
    pub(super) const SNIPPET: Self = Self::new("[start:", "[end:", false);
    pub(crate) const VITEPRESS: Self = Self::new("#region", "#endregion", true);
    const ASCIIDOC: Self = Self::new("tag::", "end::", false);

    const fn new(start: &'static str, end: &'static str, has_other_names: bool) -> Self {
        Self {
            start,
            end,
            has_other_names,
        }
    }

    pub(super) fn is_on(&self, line: &str) -> bool {
        line.contains(self.start) || line.contains(self.end)
    }
}

impl Excerpt {
    /// Reads two line numbers, of which either may be left out.
    pub(crate) fn lines(first: &str, last: &str) -> Option<Self> {
        if first.is_empty() && last.is_empty() {
            return Some(Self::Whole);
        }
        let number = |text: &str, default| match text.trim() {
            "" => Some(default),
            digits => digits.parse().ok(),
        };
        Some(Self::Lines {
            first: number(first, 1)?,
            last: number(last, usize::MAX)?,
        })
    }

    /// Reads a list of single lines and of ranges, whose ends have `through` between them.
    pub(super) fn ranges(list: &str, through: &str) -> Option<Self> {
        let range = |text: &str| {
            let (first, last) = text.split_once(through).unwrap_or((text, text));
            Self::lines(first, if last == "-1" { "" } else { last })
        };
        let items = list.split([',', ';', ' ']).filter(|item| !item.is_empty());
        items.map(range).collect::<Option<_>>().map(Self::Several)
    }

    pub(crate) fn region(name: &str, markers: Markers) -> Self {
        let name = name.trim().to_owned();
        Self::Region { name, markers }
    }

    /// The part of a file of Markdown. Nothing, if it cannot be known.
    pub(crate) fn select(&self, text: &str) -> Option<String> {
        if *self == Self::Whole {
            return Some(text[content_start(text)..].to_owned());
        }
        let lines = Vec::from_iter((1..).zip(text.split_inclusive('\n')));
        match (self.pick(&lines), self) {
            (Ok(picked), _) => Some(picked.into_iter().map(|(_, line)| line).collect()),
            (Err(_), Self::Region { markers, .. }) if markers.has_other_names => None,
            (Err(_), _) => Some(String::new()),
        }
    }

    /// Fails with what the lines lack.
    pub(super) fn pick<'a>(&self, lines: &[Numbered<'a>]) -> Result<Vec<Numbered<'a>>, String> {
        let position = |text: &str, from: usize| {
            let found = (lines.iter().skip(from)).position(|(_, line)| line.contains(text));
            found
                .map(|at| from + at)
                .ok_or_else(|| format!("line with `{text}`"))
        };
        Ok(match self {
            Self::Whole => lines.to_vec(),
            Self::Lines { first, last } => {
                let part = lines.get(first.saturating_sub(1)..lines.len().min(*last));
                let part = part.filter(|part| !part.is_empty());
                part.ok_or_else(|| format!("lines from {first} on in that range"))?
                    .to_vec()
            }
            Self::Several(parts) => {
                let parts = parts.iter().map(|part| part.pick(lines));
                parts.collect::<Result<Vec<_>, _>>()?.concat()
            }
            Self::Region { name, markers } => region(lines, name, markers)?,
            Self::Tags(names) => tagged(lines, names)?,
            Self::From { text, keeps_it } => {
                lines[position(text, 0)? + usize::from(!keeps_it)..].to_vec()
            }
            // Sphinx does not look for an end that it would leave out in the first line.
            Self::Until { text, keeps_it } => {
                lines[..position(text, usize::from(!keeps_it))? + usize::from(*keeps_it)].to_vec()
            }
        })
    }

    pub(super) fn last_counted_line(&self) -> usize {
        match self {
            Self::Lines { first, last } if *last == usize::MAX => first.saturating_sub(1),
            Self::Lines { last, .. } => *last,
            Self::Several(parts) => parts.iter().map(Self::last_counted_line).max().unwrap_or(0),
            _ => 0,
        }
    }
}

fn region<'a>(
    lines: &[Numbered<'a>],
    name: &str,
    markers: &Markers,
) -> Result<Vec<Numbered<'a>>, String> {
    let is_start = |line| name_after(markers.start, line) == Some(name);
    let is_end =
        |line| name_after(markers.end, line).is_some_and(|end| end == name || end.is_empty());
    let mut rest = lines
        .iter()
        .copied()
        .skip_while(|(_, line)| !is_start(line));
    rest.next().ok_or_else(|| format!("part named `{name}`"))?;
    let inside = rest.take_while(|(_, line)| !is_end(line));
    Ok(inside.filter(|(_, line)| !markers.is_on(line)).collect())
}

fn tagged<'a>(lines: &[Numbered<'a>], names: &[String]) -> Result<Vec<Numbered<'a>>, String> {
    let name_on = |marker, line: &'a str| name_after(marker, line).filter(|_| line.contains("[]"));
    let is_wanted = |name: &str| names.iter().any(|wanted| wanted == name);
    let mut missing = Vec::from_iter(names);
    let mut depth = 0_usize;
    let mut picked = Vec::new();
    for &(number, line) in lines {
        if let Some(name) = name_on(Markers::ASCIIDOC.start, line) {
            depth += usize::from(is_wanted(name));
            missing.retain(|wanted| *wanted != name);
        } else if let Some(name) = name_on(Markers::ASCIIDOC.end, line) {
            depth = depth.saturating_sub(usize::from(is_wanted(name)));
        } else if depth > 0 {
            picked.push((number, line));
        }
    }
    match missing.first() {
        Some(name) => Err(format!("part named `{name}`")),
        None => Ok(picked),
    }
}

fn name_after<'a>(marker: &str, line: &'a str) -> Option<&'a str> {
    let (_, rest) = line.split_once(marker)?;
    let word = rest.split_whitespace().next().unwrap_or_default();
    word.trim_end_matches("-->").split(['[', ']', '*']).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_cut_out_by_lines_or_by_name() {
        let markers = Markers::new("BEGIN:", "END:", true);
        let text = "<!-- BEGIN: ab -->\none\n<!-- BEGIN: a-->\ntwo\n<!-- END: a -->\n";
        let region = |name| Excerpt::region(name, markers).select(text);
        assert_eq!(region("a").unwrap(), "two\n");
        assert_eq!(region("ab").unwrap(), "one\ntwo\n");
        assert_eq!(region("b"), None);
        let lines = |list| {
            Excerpt::ranges(list, "..")
                .unwrap()
                .select("1\n2\n3\n")
                .unwrap()
        };
        assert_eq!(lines("2"), "2\n");
        assert_eq!(lines("2..-1"), "2\n3\n");
        assert_eq!(lines("3;..2"), "3\n1\n2\n");
    }
}
