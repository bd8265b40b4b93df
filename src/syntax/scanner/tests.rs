use super::{Effects, Quoting, Scanner};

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

fn effects(command: &str) -> Effects {
    Scanner::of(command).effects()
}

#[test]
fn these_read_the_status_of_the_previous_command() {
    for command in [
        "echo \"got $?\"",
        "{\nrc=$?\n}",
        "cat <<E\n\"$?\"\nE",
        "cat <<E; true\n${?}\nE",
        "echo &>log 2>&1 ${?}",
        "echo $(echo $?)",
        "echo `echo $?`",
        "true |\necho $?",
        "if [[ a &&\n$? = 1 ]]; then :; fi",
        "case $? in *) ;; esac",
        "codes=(\n${PIPESTATUS[@]}\n)",
        "diff <(true) - <<<$?",
    ] {
        assert!(effects(command).reads_previous_status, "{command}");
        assert!(!effects(command).reads_own_status, "{command}");
    }
}

#[test]
fn these_read_the_status_of_their_own_parts() {
    for command in [
        "make && echo $?",
        "{\nmake\necho $?\n}",
        "(make); echo $?",
        "make; (echo $?)",
        "[[ -f a ]]; echo $?",
        "((0)) || echo $?",
        "if (make) then echo $?; fi",
        "x=$(make); echo $?",
        ">file; echo $?",
        "make & echo $?",
        "f() { :; }; echo $?",
        "make; cat <<E\n$?\nE",
    ] {
        assert!(!effects(command).reads_previous_status, "{command}");
        assert!(effects(command).reads_own_status, "{command}");
    }
}

#[test]
fn these_read_neither_status() {
    for command in [
        "echo '$?' \\$? $$? $'$?' # $?",
        "echo ${PIPESTATUS_FILE}",
        "make; cat <<'E'\n$?\nE",
        "cat <<\\E\n$?\nE",
        "cat <<E\"nd\"\n$?\nEnd",
        "cat <<E\n\\$? $$? $(true; echo $?)\nE",
        "f() { echo $?; }",
        "make; f()\n(\necho $?\n)",
        "function f { cat <<E; }\n$?\nE",
        "function f() { g() { :; }; echo `echo $?`; }",
        "echo `true; echo $?`",
        "echo `echo '$?'`",
        "make; echo $(true; echo $?)",
        "(true; echo $?)",
        "echo $(date) $?",
        "case a in b) echo $?;; esac",
    ] {
        assert!(!effects(command).reads_previous_status, "{command}");
        assert!(!effects(command).reads_own_status, "{command}");
    }
}

#[test]
fn only_the_operator_starts_a_job() {
    for (command, starts_job, ends_in_job) in [
        ("a &", true, true),
        ("a & # note", true, true),
        ("for n in 1 2; do a & done", true, true),
        ("cat <<E &\ntext\nE", true, true),
        ("a & b", true, false),
        ("(a &)", true, false),
        ("f() { a & }", false, false),
        ("a && b &>c 2>&1 |& d \\& '&' # &", false, false),
    ] {
        let found = effects(command);
        assert_eq!(found.starts_job, starts_job, "{command}");
        assert_eq!(found.ends_in_job, ends_in_job, "{command}");
    }
}

#[test]
fn the_last_argument_is_told_from_other_names() {
    assert!(effects("cd \"$_\"").reads_last_argument);
    assert!(effects("cd ${_%/*}").reads_last_argument);
    assert!(!effects("cd $_dir '$_'").reads_last_argument);
}

#[test]
fn simple_commands_are_found_at_any_depth() {
    let commands = Scanner::simple_commands("if A=$(b 'c'):$D e; then f() { g; }; fi # h");
    assert_eq!(commands, [vec!["b", "'"], vec!["A=':$D", "e"], vec!["g"]]);
}

#[test]
fn plain_commands_have_only_words() {
    assert!(Scanner::of("echo 'a; b' \"$x\" # (").is_plain());
    for command in ["fi", "a; b", "echo $(b)", "in", "echo 'a", "a >"] {
        assert!(!Scanner::of(command).is_plain(), "{command}");
    }
}

#[test]
fn the_quoting_at_a_place_is_that_of_the_innermost_quote() {
    for (start, quoting) in [
        ("cd 'a' \"b\" ", Quoting::None),
        ("echo \"$(cat ", Quoting::None),
        ("echo \"it's\n${x:-", Quoting::Double),
        ("echo \"$(cat '", Quoting::Single),
        ("echo $'", Quoting::Escaped),
        ("cat <<E\n'", Quoting::HereDocument { expands: true }),
        ("cat <<'E'\n", Quoting::HereDocument { expands: false }),
    ] {
        assert_eq!(Scanner::quoting_after(start), quoting, "{start}");
    }
}
