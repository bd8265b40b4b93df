//! The remarks of `--comment`, which may stand anywhere among expected lines.
//!
//! A remark looks like any other comment, and a program may print those too. So it takes the output
//! to tell: a line is left out only where the output has no line of its kind.

use super::lines::Lines;
use super::pattern::{self, Pattern};
use super::rewrite::{LineOrigin, NewLine};
use super::screen::OutputLine;
use super::{Expected, Rules, Verdict, matcher};

/// Expected lines without their remarks.
pub(super) struct Sifted {
    pub(super) text: String,
    /// The number that each line of `text` had.
    numbers: Vec<usize>,
    /// Each with its number.
    remarks: Vec<(usize, String)>,
}

/// Nothing, if all of `text` is to be compared.
pub(super) fn sift(text: &str, output: &[u8], rules: &Rules) -> Option<Sifted> {
    let is_remark = |line| rules.prompts.is_remark(line);
    if !rules.has_tolerances()
        || !text.lines().any(is_remark)
        || Expected::new(text, rules).check(output) != Verdict::Mismatch
    {
        return None;
    }
    let written = Vec::from_iter(text.lines());
    let is_loose = |line: &&str| rules.prompts.is_remark(line) || line.trim().is_empty();
    let mut is_left_out = Vec::new();
    for run in written.chunk_by(|one, next| is_loose(one) && is_loose(next)) {
        let has_remark = run.iter().any(|line| rules.prompts.is_remark(line));
        is_left_out.extend(run.iter().map(|_| has_remark));
    }
    for number in printed(text, &is_left_out, &Lines::new(output, rules), rules) {
        is_left_out[number] = false;
    }
    let mut sifted = Sifted {
        text: String::new(),
        numbers: Vec::new(),
        remarks: Vec::new(),
    };
    for (number, line) in written.into_iter().enumerate() {
        if is_left_out[number] {
            sifted.remarks.push((number, line.to_owned()));
        } else {
            sifted.text.extend([line, "\n"]);
            sifted.numbers.push(number);
        }
    }
    Some(sifted)
}

/// The numbers of the `loose` lines that stand for a line of the output.
fn printed(text: &str, loose: &[bool], lines: &Lines, rules: &Rules) -> Vec<usize> {
    let patterns = pattern::read_all(text, 0, rules);
    let is_loose = |pattern: &Pattern| loose[pattern.number];
    let mut printed = Vec::new();
    // The line of output that is next, for as long as the two sides agree.
    let mut place = (!rules.unordered).then_some(0);
    let mut unplaced = Vec::new();
    let mut follows_gap = false;
    for run in patterns.chunk_by(|one, next| is_loose(one) == is_loose(next)) {
        if !is_loose(&run[0]) {
            place = place.and_then(|at| matcher::match_from(run, lines, at, follows_gap));
            follows_gap = run.last().is_some_and(Pattern::is_gap);
        } else if let Some(at) = &mut place {
            // After a gap, the gap takes whatever was printed.
            if !follows_gap {
                let own = in_place(run, lines, *at, rules);
                *at += own.len();
                printed.extend(own);
            }
        } else {
            unplaced.extend(run.iter().filter(|pattern| !pattern.is_blank()));
        }
    }
    let firm = patterns.iter().filter(|pattern| !is_loose(pattern));
    let firm = Vec::from_iter(firm.filter(|pattern| !pattern.is_gap()));
    printed.extend(anywhere(&unplaced, &firm, lines, rules));
    printed
}

/// Those of a run of remarks and blank lines that meet a line of their kind, from the line `at` on.
fn in_place(run: &[Pattern], lines: &Lines, at: usize, rules: &Rules) -> Vec<usize> {
    let mut printed = Vec::new();
    let mut rest = run;
    for line in lines.from(at) {
        let is_of_kind = |pattern: &Pattern| match pattern.comment_mark() {
            Some(_) => has_mark_of(line, pattern, rules),
            None => line.is_blank(),
        };
        let same = (rest.iter()).position(|pattern| is_of_kind(pattern) && pattern.matches(line));
        let Some(index) = same.or_else(|| rest.iter().position(is_of_kind)) else {
            break;
        };
        printed.push(rest[index].number);
        rest = &rest[index + 1..];
    }
    printed
}

/// Where places tell nothing, a remark is output if it was printed, or if a line with its mark was
/// that no other line accounts for.
fn anywhere(remarks: &[&Pattern], firm: &[&Pattern], lines: &Lines, rules: &Rules) -> Vec<usize> {
    if remarks.is_empty() {
        return Vec::new();
    }
    let is_marked = |line: &OutputLine| rules.comment_mark(&line.shown()).is_some();
    let mut spare = Vec::from_iter(lines.from(0).filter(is_marked));
    let mut take = |fits: &dyn Fn(OutputLine) -> bool| {
        let found = spare.iter().position(|line| fits(*line));
        found.map(|index| spare.swap_remove(index)).is_some()
    };
    for pattern in firm {
        take(&|line| pattern.matches(line));
    }
    let (mut printed, others): (Vec<&Pattern>, Vec<_>) =
        (remarks.iter()).partition(|remark| take(&|line| remark.matches(line)));
    printed.extend((others.iter()).filter(|remark| take(&|line| has_mark_of(line, remark, rules))));
    printed.iter().map(|remark| remark.number).collect()
}

fn has_mark_of(line: OutputLine, remark: &Pattern, rules: &Rules) -> bool {
    rules.comment_mark(&line.shown()) == remark.comment_mark()
}

impl Sifted {
    /// Puts the remarks back among `lines`, which are a rewrite of the sifted text.
    pub(super) fn restore(&self, lines: Vec<NewLine>) -> Vec<NewLine> {
        let old_number = |number: usize| {
            let below = number + self.remarks.len();
            self.numbers.get(number).copied().unwrap_or(below)
        };
        let kept = |(number, text): &(usize, String)| NewLine::kept(text, *number);
        let mut remarks = self.remarks.iter().peekable();
        let mut all = Vec::new();
        let mut reached = old_number(0);
        for mut line in lines {
            if let LineOrigin::Kept(number) | LineOrigin::Replaces(number) = &mut line.origin {
                *number = old_number(*number);
                reached = *number;
            }
            while let Some(remark) = remarks.next_if(|(number, _)| *number < reached) {
                all.push(kept(remark));
            }
            all.push(line);
        }
        all.extend(remarks.map(kept));
        all
    }
}
