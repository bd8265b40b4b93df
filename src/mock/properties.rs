//! Mock rules, written out and read back.

use proptest::prelude::*;

use super::effects::{Action, Change, FileContent, Input, digest};
use super::text::{Gap, Text};
use super::{Format, MockError, Rule, Stream, parse};
use crate::fuzz::seeded::{for_all, tricky_bytes};
use crate::syntax::words::Word;

fn text(gaps: &'static [Gap]) -> impl Strategy<Value = Text> {
    let starts = [
        "", "", "@ ", "| ", "2>", "\\{1}", "<<<<<<< ", "\n", "@ end\n",
    ];
    let piece = (
        prop::sample::select(starts.to_vec()),
        tricky_bytes(),
        0..2 * gaps.len(),
    );
    prop::collection::vec(piece, 1..3).prop_map(|pieces| {
        let mut text = Text::default();
        for (start, bytes, gap) in pieces {
            text.push_bytes(&[start.as_bytes(), &bytes].concat());
            gaps.get(gap)
                .cloned()
                .into_iter()
                .for_each(|gap| text.push_gap(gap));
        }
        text.push_bytes(b"x");
        text
    })
}

fn template() -> impl Strategy<Value = Text> {
    let gaps = vec![
        Gap::Workdir,
        Gap::Argument(12),
        Gap::Variable("A_KEY".into()),
        Gap::Placeholder("<a} b\\{>".into()),
        Gap::StandIn("00\n0".into()),
    ];
    text(gaps.leak())
}

fn change() -> impl Strategy<Value = Change> {
    (template(), template(), 0..10usize, 0..3usize).prop_map(|(path, other, kind, states)| {
        let (mode, content) = (0o640, FileContent::Inline(other.clone()));
        let action = match kind {
            0 => Action::Directory { mode },
            1 => Action::File { mode, content },
            2 => Action::File {
                mode,
                content: FileContent::Stored(digest(b"")),
            },
            3 => Action::Append { offset: 7, content },
            4 => Action::Link { target: other },
            5 => Action::Mode { mode, old: 0o600 },
            6 => Action::Rename { from: other },
            7 => Action::Copy { from: other, mode },
            8 => Action::Read {
                text: (states == 1).then(|| Text::from(&other.filled(|_| Vec::new())[..])),
            },
            _ => Action::Remove,
        };
        let was = vec![digest(b"old"); states];
        Change { path, action, was }
    })
}

fn file(body: &str) -> Result<Vec<Rule>, (usize, MockError)> {
    let entries = parse::rules(&format!("# shimdoc mocks, format 3\n{body}@ end\n"))?;
    Ok(entries.into_iter().map(|entry| entry.rule).collect())
}

#[test]
fn a_recorded_call_reads_back_byte_for_byte() {
    let argument = tricky_bytes().prop_map(|bytes| Word::Pieces(vec![bytes]));
    let parts = (
        prop::collection::vec(argument, 0..3),
        prop::collection::vec((template(), 0..3usize), 0..3),
        prop::option::of(text(&[Gap::Any])),
        prop::collection::vec(change(), 0..3),
        0..3u8,
    );
    for_all(
        2000,
        parts,
        |(arguments, output, input, changes, status)| {
            let mut rule = Rule {
                name: "tool".into(),
                arguments,
                status,
                ..Rule::default()
            };
            let streams = [Stream::Stdout, Stream::Stderr].into_iter().cycle();
            for (stream, (mut text, breaks)) in streams.zip(output) {
                text.push_bytes(&vec![b'\n'; breaks]);
                rule.output.push((stream, text));
            }
            rule.effects.input = input.map(|text| Input {
                text,
                is_whole: status > 0,
            });
            rule.effects.changes = changes;
            let mut written = String::new();
            parse::write(&rule, &mut written);
            assert_eq!(
                file(&written.repeat(2)),
                Ok(vec![rule.clone(), rule]),
                "{written}"
            );
        },
    );
}

fn output_of(text: &str) -> Vec<(Stream, String)> {
    let rule = parse::rules(text).unwrap().remove(0).rule;
    let shown = |text: &Text| String::from_utf8(text.filled(|_| b"GAP".to_vec())).unwrap();
    rule.output
        .iter()
        .map(|(stream, text)| (*stream, shown(text)))
        .collect()
}

#[test]
fn a_typed_rule_has_streams_and_protected_lines_but_no_effects() {
    let text = "$ a\n\\$ x\n@ input\n\\{1}\\{workdir} (esc)\n4 (no-eol) \n2> oops\n[3]";
    let stdout = (Stream::Stdout, "$ x\n@ input\n\\{1}GAP\n4".to_owned());
    assert_eq!(
        output_of(text),
        [stdout, (Stream::Stderr, "oops\n".to_owned())]
    );
}

#[test]
fn a_script_starts_at_the_first_unquoted_and() {
    let rule = parse::rules("$ a '&&' && b &&\n> c\nout")
        .unwrap()
        .remove(0)
        .rule;
    assert_eq!(
        (rule.arguments.len(), rule.script.as_deref()),
        (1, Some("b &&\nc"))
    );
    let mut written = String::new();
    parse::write(&rule, &mut written);
    assert_eq!(
        parse::section(&written, Format::Three).unwrap()[0].rule,
        rule
    );
}

#[test]
fn damage_is_refused_at_its_line() {
    for (body, line, error) in [
        ("$ a\n@ what\n", 2, MockError::UnknownEffect),
        ("$ a\nout\n@ wait\n", 3, MockError::StrayEffect),
        ("$ a\n@ file x 999\n", 2, MockError::NotAMode("999".into())),
        (
            "$ a\n<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n",
            2,
            MockError::Conflict,
        ),
        ("$ ... b\n", 1, MockError::RuleWithoutName),
    ] {
        assert_eq!(file(body), Err((line, error)));
    }
    for (text, error) in [
        ("# shimdoc mocks, format 3\n$ a", MockError::CutOff),
        (
            "# shimdoc mocks, format 4",
            MockError::NewerFormat("4".into()),
        ),
        (
            "# shimdoc mocks, format 2\n$ a\n@ file ../x 644\n@ end",
            MockError::PathOutside("../x".into()),
        ),
        (
            "$ a\n<<<<<<< ours\n$ b\n=======\n$ c\n>>>>>>> theirs",
            MockError::Conflict,
        ),
    ] {
        assert_eq!(parse::rules(text).map_err(|(_, error)| error), Err(error));
    }
    assert!(parse::rules("$ a | b").is_err());
}

#[test]
fn an_older_format_may_have_the_marks_of_a_conflict_as_output() {
    let output = "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n";
    let text = format!("# shimdoc mocks, format 1\n$ git show\n{output}\n$ git log");
    assert_eq!(output_of(&text), [(Stream::Stdout, output.to_owned())]);
}
