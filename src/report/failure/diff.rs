//! A difference between the page and the output, with the part of a line that differs marked.

use anstyle::Style;
use unicode_normalization::UnicodeNormalization;

use super::sheet::Sheet;
use crate::diagnostic::wording::counted;
use crate::expect::{Diff, DiffLine, Side, excerpt};
use crate::report::style::{ACTUAL, EXPECTED, FAINT, headline, paint, visible};

const MOST_PROPOSALS: usize = 5;
const END_LINES: usize = 10;

pub(super) fn write(sheet: &mut Sheet, diff: &Diff) {
    for (index, line) in diff.lines.iter().enumerate() {
        let row = match line {
            DiffLine::Text(side, text) => text_row(*side, text, twin(&diff.lines, index)),
            DiffLine::Omitted(side, count) => {
                let lines = counted(*count, "more line");
                paint(FAINT, format_args!("{} … {lines}", mark(*side)))
            }
        };
        sheet.row(&row);
    }
    sheet.row("");
    let minus = paint(EXPECTED, "-");
    let plus = paint(ACTUAL, "+");
    sheet.note(
        "note",
        &format!("{minus} is in the document, {plus} is what came"),
    );
    if let Some(note) = lookalikes(&diff.lines) {
        sheet.note("note", &note);
    }
    for defect in &diff.defects {
        sheet.note("note", &headline(defect));
    }
    if diff.moved > 0 {
        let lines = counted(diff.moved, "line");
        sheet.note(
            "note",
            &format!("{lines} only moved; the option `unordered` accepts any order"),
        );
    }
    for proposal in diff.proposals.iter().take(MOST_PROPOSALS) {
        sheet.help(&format!(
            "this part changes from run to run; write: {}",
            visible(proposal)
        ));
    }
}

/// A command that fails says why at the end of its output, which a diff may leave out.
pub(super) fn write_missing_end(sheet: &mut Sheet, diff: &Diff, output: &[u8]) {
    let mut lines = Vec::new();
    for line in excerpt(output) {
        if let DiffLine::Text(_, text) = line {
            lines.push(text);
        }
    }
    let end = &lines[lines.len().saturating_sub(END_LINES)..];
    let is_in_diff = |text: &Vec<u8>| {
        diff.lines.iter().any(|line| {
            matches!(line, DiffLine::Text(Side::Actual | Side::Both, shown) if shown == text)
        })
    };
    if end.iter().all(is_in_diff) {
        return;
    }
    sheet.row(&paint(FAINT, "the output ends with:"));
    for text in end {
        sheet.row(&visible(text));
    }
}

/// Spells out the first two lines that differ only in characters that a reader may take for the same.
fn lookalikes(lines: &[DiffLine]) -> Option<String> {
    let on = |side| (0..lines.len()).filter_map(move |index| text_on(lines, Some(index), side));
    let printed = Vec::from_iter(on(Side::Actual).map(visible));
    on(Side::Expected).map(visible).find_map(|page| {
        let real = printed.iter().find(|real| look_alike(&page, real))?;
        let [_, in_page, _] = split_at_difference(&page, real);
        let [_, in_output, _] = split_at_difference(real, &page);
        Some(format!(
            "characters that may look alike differ: the document has `{}`, and `{}` came",
            headline(&in_page.escape_default().to_string()),
            headline(&in_output.escape_default().to_string())
        ))
    })
}

/// Accents may be composed otherwise, and a letter, quote or dash of ASCII may have a twin outside it.
fn look_alike(one: &str, other: &str) -> bool {
    let signs = |text: &str| {
        let is_variation_selector = |sign: &char| matches!(sign, '\u{fe00}'..='\u{fe0f}');
        Vec::from_iter(text.nfkc().filter(|sign| !is_variation_selector(sign)))
    };
    let are_twins = |(left, right): (&char, &char)| {
        left == right
            || left.is_ascii() != right.is_ascii() && left.is_alphabetic() == right.is_alphabetic()
    };
    let (left, right) = (signs(one), signs(other));
    let shares_some = left.len() == 1 || left.iter().zip(&right).any(|(left, right)| left == right);
    one != other
        && left.len() == right.len()
        && shares_some
        && left.iter().zip(&right).all(are_twins)
}

fn mark(side: Side) -> char {
    match side {
        Side::Both => ' ',
        Side::Expected => '-',
        Side::Actual => '+',
    }
}

fn colour(side: Side) -> Style {
    match side {
        Side::Both => FAINT,
        Side::Expected => EXPECTED,
        Side::Actual => ACTUAL,
    }
}

fn text_on(lines: &[DiffLine], index: Option<usize>, side: Side) -> Option<&[u8]> {
    match lines.get(index?)? {
        DiffLine::Text(found, text) if *found == side => Some(text),
        _ => None,
    }
}

/// The line that takes the place of the one at `index`, or whose place it takes, if it stands alone
/// on its side.
fn twin(lines: &[DiffLine], index: usize) -> Option<&[u8]> {
    let above = index.checked_sub(1);
    let below = Some(index + 1);
    match lines[index] {
        DiffLine::Text(Side::Expected, _) if text_on(lines, above, Side::Expected).is_none() => {
            text_on(lines, below, Side::Actual)
        }
        DiffLine::Text(Side::Actual, _) if text_on(lines, below, Side::Actual).is_none() => {
            text_on(lines, above, Side::Expected)
        }
        _ => None,
    }
}

fn text_row(side: Side, text: &[u8], twin: Option<&[u8]>) -> String {
    let text = shown(text);
    let [start, middle, end] = match twin {
        Some(twin) => split_at_difference(&text, &shown(twin)),
        None => [text.as_str(), "", ""],
    };
    let colour = colour(side);
    paint(colour, format_args!("{} {start}", mark(side)))
        + &paint(colour.bold().underline(), middle)
        + &paint(colour, end)
}

/// Spaces at the end of a line would not show.
fn shown(line: &[u8]) -> String {
    let text = visible(line);
    let trimmed = text.trim_end_matches(' ');
    format!("{trimmed}{}", "·".repeat(text.len() - trimmed.len()))
}

/// `text` cut into the start that `twin` has too, what differs, and the end that both have.
fn split_at_difference<'a>(text: &'a str, twin: &str) -> [&'a str; 3] {
    let start = shared_bytes(text.chars(), twin.chars());
    let end = text.len() - shared_bytes(text[start..].chars().rev(), twin[start..].chars().rev());
    [&text[..start], &text[start..end], &text[end..]]
}

fn shared_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    let shared = left.zip(right).take_while(|(left, right)| left == right);
    shared.map(|(character, _)| character.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::split_at_difference;

    #[test]
    fn only_the_part_that_differs_is_marked() {
        assert_eq!(
            split_at_difference("é 12 ms", "é 7 ms"),
            ["é ", "12", " ms"]
        );
        assert_eq!(split_at_difference("aa", "aaa"), ["aa", "", ""]);
    }
}
