//! Mock rules, written out and read back.

use proptest::prelude::*;

use super::{OutputLine, Rule, Stream, parse};
use crate::fuzz::seeded::{for_all, tricky_bytes};
use crate::syntax::words::Word;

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
            ..Rule::default()
        };
        let read: Vec<_> = parse::rules(&parse::render(&rule, parse::Format::One).repeat(2))
            .unwrap()
            .into_iter()
            .map(|entry| entry.rule)
            .collect();
        assert_eq!(read, [rule.clone(), rule]);
    });
}
