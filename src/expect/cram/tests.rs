use crate::expect::tests::rewritten_claim;
use crate::expect::{Actual, Claim, Rules, Verdict};

fn passes(text: &str, output: &str, status: u8) -> bool {
    let actual = Actual::new(output.as_bytes(), status);
    Claim::new(text, &Rules::cram()).judge(&actual).passes()
}

#[test]
fn output_is_rendered_and_matched_exactly() {
    for (text, output, status, verdict) in [
        ("a \n\n", "a \n\n", 0, true),
        ("a\n", "a \n", 0, false),
        ("a\n", "a\n\n", 0, false),
        ("a\n\n", "a\n", 0, false),
        ("", "\n", 0, false),
        ("...\n", "a\n", 0, false),
        ("a\n", "a", 0, false),
        ("a (no-eol)\n", "a", 0, true),
        ("a\\r (no-eol) (esc)\nb\\r (esc)\n", "a\rb\r\n", 0, true),
        ("é\ta\n", "é\ta\n", 0, true),
        ("\\303\\xa9 (esc)\n", "é\n", 0, true),
        ("\\e (esc)\n", "\x1b\n", 0, false),
        ("? (no-eol) (glob)\n", "a", 0, true),
        ("a* (glob)\n", "a\tb", 0, true),
        (". (re) (no-eol)\n", "a", 0, false),
        ("a\\sb (re)\n", "a\tb\n", 0, false),
        ("[2]\n", "", 2, true),
        ("[2]\n", "[2]\n", 0, true),
        ("[*] (glob)\n", "", 2, true),
        ("[0]\n", "", 0, false),
    ] {
        assert_eq!(passes(text, output, status), verdict, "{text:?} {output:?}");
    }
}

#[test]
fn expressions_are_pythons() {
    for (pattern, line, verdict) in [
        (r"(ab)\1", "abab", true),
        (r"(a)\1[0]", "aa0", true),
        (r"(?P<x>a)(b)(?P=x)\2", "abab", true),
        (r"(?!no)\w+ (?<=s )\d", "yes 1", true),
        (r"(a)?(?(1)b|c)", "c", true),
        (r"(?i:A)(?#note)b", "ab", true),
        (r"a{,3}", "aaa", true),
        (r"a{,3}", "aaaa", false),
        (r"{a} \<b\> c{}", "{a} <b> c{}", true),
        (r"[[:alpha:]]", "b", false),
        (r"[[:alpha:]]", "a]", true),
        (r"[]a-c&&~~-]+[^\d\W]", "]b&~-x", true),
        (r"\101\x42\0?", "AB", true),
        (r"^a", "a", false),
        (r"a$", "a", true),
        (r"a|x", "ab", true),
        (r"a|x", "x", false),
        (r"*a", "  a", true),
        (r"a**", "a", false),
        (r"a)(b", "ab", false),
        (r"\p", "p", false),
        (r"\2", "", false),
        (r"[\w-a]", "a", false),
        (r"(a*)*\1b", &"a".repeat(40), false),
    ] {
        let found = passes(&format!("{pattern} (re)\n"), &format!("{line}\n"), 0);
        assert_eq!(found, verdict, "{pattern} {line}");
    }
}

#[test]
fn a_wrong_status_is_told_from_a_wrong_output() {
    let rules = Rules::cram();
    for (text, status, wanted, verdict) in [
        ("a\n", 3, Some(0), Verdict::Whole),
        ("a\n[1]\n", 0, Some(1), Verdict::Whole),
        ("b\n[1]\n", 3, Some(1), Verdict::Mismatch),
        ("b\n[?] (glob)\n", 3, None, Verdict::Mismatch),
        ("* (glob)\n", 3, Some(0), Verdict::Whole),
        ("a\n[0]\n", 0, None, Verdict::Mismatch),
    ] {
        let judgement = Claim::new(text, &rules).judge(&Actual::new(b"a\n", status));
        let found = (judgement.wanted_status, judgement.verdict);
        assert_eq!(found, (wanted, verdict), "{text:?}");
    }
}

#[test]
fn an_update_writes_what_cram_would_and_no_command_or_pattern() {
    let rules = Rules::cram();
    let output = "took 3\n$ a\\\n> \t\n* (glob)\nin /tmp/run?\n...\n\nend";
    let actual = Actual::new(output.as_bytes(), 2);
    let new = rewritten_claim(&Claim::new("took \\d (re)\nold\n", &rules), &actual);
    assert_eq!(
        new,
        r"took \d (re)|\x24 a\\ (esc)|\x3e \t (esc)|* (glob) (esc)|in *\? (glob)|...||end (no-eol)|[2]"
    );
    assert!(passes(&(new.replace('|', "\n") + "\n"), output, 2));
}
