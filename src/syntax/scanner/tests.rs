use super::{Scanner, StatusRead};

#[test]
fn a_command_ends_on_its_last_line_and_no_sooner() {
    for command in [
        "echo a \\\nb",
        "a |\n\nb",
        "echo 'a\nb' \"c\n$(d\n)\"",
        "cat <<-'A' <<B\n\tA\nx\nB",
        "x=$(cat <<E\n)\nE\n)",
        "case $x in\n(a|esac) fi=1;;\n*) if a; then b; fi\nesac",
        "f()\n{\necho }\n}",
        "function f {\n:\n}",
        "for ((i = 0; i << 1; i++)) do\n:\ndone",
        "for do in a; do\n:\ndone",
        "a=(\nif # it's\n)",
        "[[ a =~ (b|c) &&\nd ]]",
        "echo $'a\\'\nb' ${x:-\n}",
        "echo $((1 << 2)) <<< if a#'b\n' # it's",
        "ls !(a|b) >| x 2>&1 &",
    ] {
        let mut scanner = Scanner::default();
        let lines: Vec<_> = command.split('\n').collect();
        for (index, line) in lines.iter().enumerate() {
            scanner.feed(line);
            assert_eq!(
                scanner.is_complete(),
                index + 1 == lines.len(),
                "{command:?} at line {index}"
            );
        }
        assert!(!scanner.has_stray_closer(), "{command:?}");
    }
}

#[test]
fn only_an_expansion_reads_the_status() {
    for (command, read) in [
        ("echo \"got $?\"", Some(StatusRead::Previous)),
        ("{\nrc=$?; echo $?\n}", Some(StatusRead::Previous)),
        ("cat <<E\n$?\nE", Some(StatusRead::Previous)),
        ("echo &>log 2>&1 ${?}", Some(StatusRead::Previous)),
        ("make && echo $?", Some(StatusRead::Own)),
        ("{\nmake\necho $?\n}", Some(StatusRead::Own)),
        ("echo '$?' \\$? $$? # $?", None),
    ] {
        assert_eq!(Scanner::of(command).status_read(), read, "{command}");
    }
}

#[test]
fn plain_commands_have_only_words() {
    assert!(Scanner::of("echo 'a; b' \"$x\" # (").is_plain());
    for command in ["fi", "a; b", "echo $(b)", "in", "echo 'a", "a >"] {
        assert!(!Scanner::of(command).is_plain(), "{command}");
    }
}
