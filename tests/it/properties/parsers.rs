//! The invariants that the fuzz targets check, on seeded input and on what the fuzzer has found.

use proptest::prelude::*;
use shimdoc::mock::{OutputLine, Rule, Stream, parse};
use shimdoc::syntax::words::Word;

use super::{for_all, invariants, tricky_bytes, tricky_text};

#[test]
fn any_text_is_a_document_a_directive_a_session_or_an_error() {
    for_all(1000, tricky_text(), |text| {
        invariants::document(&text);
        invariants::directive(&text);
        invariants::session(&format!("$ {text}"));
        invariants::mock_rules(&format!("$ a {text}"));
    });
}

#[test]
fn what_the_fuzzer_found() {
    for name in ["\rif ", "'done' a", "\\...x"] {
        invariants::mock_rules(&format!("$ {name}"));
    }
}

#[test]
fn any_mismatch_has_a_diff_and_a_rewrite() {
    for_all(
        2000,
        (tricky_text(), tricky_bytes()),
        |(expected, output)| invariants::pattern(&expected, &output),
    );
}

#[test]
fn a_recorded_call_reads_back_byte_for_byte() {
    let argument = tricky_bytes().prop_map(|bytes| Word::Pieces(vec![bytes]));
    let line =
        (any::<bool>(), tricky_bytes(), any::<bool>()).prop_map(|(to_stderr, bytes, newline)| {
            OutputLine {
                stream: if to_stderr {
                    Stream::Stderr
                } else {
                    Stream::Stdout
                },
                pieces: vec![bytes],
                newline,
            }
        });
    let parts = (
        prop::collection::vec(argument, 0..3),
        prop::collection::vec(line, 0..4),
        0..3u8,
    );
    for_all(2000, parts, |(arguments, output, status)| {
        let rule = Rule {
            name: "tool".into(),
            arguments,
            output,
            status,
        };
        let read: Vec<_> = parse::rules(&parse::render(&rule).repeat(2))
            .unwrap()
            .into_iter()
            .map(|(_, it)| it)
            .collect();
        assert_eq!(read, [rule.clone(), rule]);
    });
}
