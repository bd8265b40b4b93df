//! The `columns` tolerance: a grid of words on the page, against output with one word a line.

use super::align::{Alignment, Edit};
use super::lines::Lines;
use super::meaning::has_suffix;
use super::pattern::Pattern;
use super::screen::{OutputLine, split_lines};
use super::unordered::{self, Pairing};
use super::{Expected, Rules, Tolerance, Verdict};

/// The verdict on the page's words, in any order.
pub(crate) fn check(expected: &Expected, output: &[u8]) -> Verdict {
    let rules = &without_blank_lines(expected.rules);
    let expected = Expected { rules, ..*expected };
    let Some(words) = words(&expected.patterns(), rules).filter(|words| is_grid(words)) else {
        return Verdict::Mismatch;
    };
    let commentary = expected.commentary_patterns();
    let lines = Lines::to_compare(&words, &commentary, output, rules);
    match unordered::check(words, commentary, &lines, rules) {
        Verdict::Mismatch => Verdict::Mismatch,
        verdict if has_one_word_a_line(output) => verdict,
        _ => Verdict::Mismatch,
    }
}

/// If the page shows a grid of this output: keeps the rows whose words are all still there, and
/// adds the words that are left.
pub(crate) fn align<'a>(expected: &Expected<'a>, output: &'a [u8]) -> Option<Alignment<'a>> {
    let rules = expected.rules;
    let rows = expected.patterns();
    let words = words(&rows, rules)?;
    if !is_grid(&words) || words.iter().any(Pattern::is_gap) || !has_one_word_a_line(output) {
        return None;
    }
    let lines = Lines::new(output, &without_blank_lines(rules));
    let wanted: Vec<_> = words.iter().collect();
    let mut pairing = Pairing::new(&wanted, &lines, vec![true; lines.len()], rules);
    pairing.pair_most();
    let partners = pairing.partners;
    partners.iter().flatten().next()?;

    let mut edits = Vec::new();
    let mut is_shown = vec![false; lines.len()];
    let mut next = 0;
    for (index, row) in rows.iter().enumerate() {
        let count = words[next..]
            .iter()
            .take_while(|word| word.number == row.number)
            .count();
        let found = &partners[next..next + count];
        next += count;
        if found.contains(&None) {
            edits.push(Edit::Remove(index));
            continue;
        }
        edits.push(Edit::keep(index, 0..0));
        for &line in found.iter().flatten() {
            is_shown[line] = true;
        }
    }
    let mut alignment = Alignment::new(rows, lines, rules);
    alignment.edits = edits;
    for line in (0..is_shown.len()).filter(|&line| !is_shown[line]) {
        alignment.add(line..line + 1);
    }
    Some(alignment)
}

/// A page that shows one word a line shows an order.
fn is_grid(words: &[Pattern]) -> bool {
    let mut pairs = words.windows(2);
    pairs.any(|pair| pair[0].number == pair[1].number)
}

/// `ls` sets directories apart with blank lines, which are no words.
fn without_blank_lines(rules: &Rules) -> Rules {
    let mut rules = rules.clone();
    rules.tolerances.insert(Tolerance::Space);
    rules
}

/// Each word as a pattern of its own. Dots between words have no meaning in another order.
fn words<'a>(rows: &[Pattern<'a>], rules: &'a Rules) -> Option<Vec<Pattern<'a>>> {
    let mut words = Vec::new();
    for row in rows {
        if row.is_gap() || has_suffix(row.written) {
            words.push(Pattern::new(row.written, row.number, rules));
            continue;
        }
        for word in row.written.split_ascii_whitespace() {
            let word = Pattern::new(word, row.number, rules);
            if word.is_gap() {
                return None;
            }
            words.push(word);
        }
    }
    Some(words)
}

fn has_one_word_a_line(output: &[u8]) -> bool {
    split_lines(output).all(|line| !OutputLine(line).shown().contains(&b' '))
}
