//! Where a command ends, against `bash -n`.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;

use super::Scanner;
use crate::fuzz::seeded::for_all;
use crate::os::executable;

#[rustfmt::skip]
const WORDS: [&str; 22] = [
    "a", "if", "done", "esac", "{", "}", "a#b", "\\'", "\\\n b", "'a\n\"b'", "\"a\n'b\"", "\"\\\"\n\"", "$'a\\'\n'",
    "${a:-\n}", "${#a}", "\"${a:-\"\n\"}\"", "`a\nb`", "$((1 <<\n2))", "$#", ">f", "2>&1", "<<<a",
];

#[rustfmt::skip]
const SIMPLE: [&str; 9] = [
    "a=(\nb # it's\n)", "[[ a &&\nb ]]", "[[ a =~ (b|c) ]]", "((1 <<\n2))", "{ cat <<E\nit's\nE\n}",
    "{ cat <<-'E' |\n\t$(\n\tE\na; }", "{ a <<A <<\"B\"\nB\nA\n\nB\n}", "{ a # it's \\\n}", "{ a &\n}",
];

/// Each `@` is a command.
#[rustfmt::skip]
const COMPOUNDS: [&str; 20] = [
    "@ | @", "@ |\n@", "@ &&\n\n@", "@ || # it's\n@", "{ @; @\n}", "( @\n)", "echo $( @\n)", "echo \"$( @\n)\"",
    "cat <( @\n)", "if @; then @; fi", "if @\nthen @\nelse\n@\nfi", "while @\ndo @\ndone", "until @; do\n@; done",
    "for a in do b\ndo @; done", "for ((;;)); do\n@\ndone", "case a in\n(a) @;;\n(b|c) @\nesac", "f() {\n@\n}",
    "f ()\n{ @; }", "function f {\n@\n}", "{ ! @\n}",
];

fn command() -> impl Strategy<Value = String> {
    let call = prop::collection::vec(select(&WORDS[..]), 0..3)
        .prop_map(|words| format!("echo {}", words.join(" ")));
    prop_oneof![2 => call, 1 => select(&SIMPLE[..]).prop_map(str::to_owned)].prop_recursive(
        3,
        8,
        2,
        |inner| {
            (select(&COMPOUNDS[..]), inner.clone(), inner).prop_map(|(form, first, others)| {
                form.replacen('@', &first, 1).replace('@', &others)
            })
        },
    )
}

#[test]
fn a_command_is_complete_just_when_bash_can_parse_it() {
    // An open here-document is only a warning.
    let parses = |text: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-n", "-c", text]).env_remove("BASH_ENV");
        let output = executable::starting(|| bash.output()).unwrap();
        output.status.success() && output.stderr.is_empty()
    };
    let compared = std::cell::Cell::new(0);
    for_all(200, command(), |command| {
        if !parses(&command) {
            return;
        }
        let (mut scanner, mut so_far) = (Scanner::default(), String::new());
        for line in command.split('\n') {
            scanner.feed(line);
            so_far += line;
            // At the end of its input, bash takes a last backslash for text.
            assert_eq!(
                scanner.is_complete(),
                parses(&so_far) && !line.ends_with('\\'),
                "{so_far:?}"
            );
            assert!(!scanner.has_stray_closer(), "{so_far:?}");
            so_far.push('\n');
            compared.set(compared.get() + 1);
        }
    });
    assert!(
        compared.get() > 500,
        "only {} lines were compared",
        compared.get()
    );
}
