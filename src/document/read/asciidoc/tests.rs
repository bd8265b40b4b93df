use crate::document::Markup::AsciiDoc;
use crate::document::read::summary::{check, summary};

#[test]
fn a_block_closes_only_at_its_own_delimiter() {
    check(
        AsciiDoc,
        &[
            (
                "some text\n-----\n----\n// a  \n....\n-----\n....\nb",
                &["2[fence]@3:----\n// a\n....\n", "7[fence]@8:b\n"],
            ),
            (
                "====\n----\na\n====\n\n b",
                &["2[fence]@3:a\n", "6[indented]@6:b\n"],
            ),
            (
                "```sh,linenums\n````\n```\n\n````\nb\n````\n\n~~~\nlonger\n~~~",
                &["1[sh]@2:````\n"],
            ),
            (
                "****\n____\n--\n....\na\n....\n--\n____\n****",
                &["4[fence]@5:a\n"],
            ),
            (
                "////\n a\n////\n++++\n b\n++++\n[comment]\n--\n c\n--\n[verse]\n____\n d\n____\n[verse]\n e",
                &[],
            ),
        ],
    );
}

#[test]
fn a_line_over_marks_is_a_heading_outside_blocks_and_lists() {
    check(
        AsciiDoc,
        &[
            (
                "= A\nAn Author\n:b: c\n\n== `{b}` ==\n\nUsage\n----\n\n### D",
                &["1 h1 A", "5 h2 c", "7 h2 Usage", "10 h3 D"],
            ),
            (
                "====\nUsage\n----\na\n----\n== B\n====",
                &["3[fence]@4:a\n"],
            ),
            (
                "* a\n+\nUsage\n----\nb\n----\n\nNext\n~~~~",
                &["4[fence]@5:b\n", "8 h3 Next"],
            ),
            ("a\nUsage\n----\nb\n----", &["3[fence]@4:b\n"]),
        ],
    );
}

#[test]
fn the_language_comes_from_the_attribute_lines() {
    for (above, delimiter, label) in [
        ("[source,sh]", "....", "sh"),
        ("[source#a.b%c, \"sh\",linenums]", "----", "sh"),
        ("[source,language=sh]", "--", "sh"),
        (
            "[source,sh]\n.Title\n[[a]]\n// b\n\n////\n////\n[#c,d=\"e,f\"]",
            "----",
            "sh",
        ),
        (":a: sh\n[source,{a}]", "----", "sh"),
        ("[,sh]", "----", "sh"),
        ("[,sh]", "....", "fence"),
        ("[sh]", "----", "fence"),
        ("[listing]", "--", "fence"),
        ("[source,sh]\nprose\n", "----", "fence"),
        (":source-language: sh", "----", "sh"),
        (":source-language: sh", "```", "sh"),
        (":source-language: sh\n[source]", "....", "sh"),
        (":source-language: sh\n[.role]", "----", "sh"),
        (":source-language: sh", "....", "fence"),
        (":source-language: sh\n[listing]", "----", "fence"),
        (":source-language: sh\n:source-language!:", "----", "fence"),
        ("ifdef::a[]\n[source,sh]\nendif::[]", "----", "fence"),
    ] {
        let found = summary(AsciiDoc, &format!("{above}\n{delimiter}\na\n{delimiter}"));
        assert!(
            found.last().unwrap().contains(&format!("[{label}]@")),
            "{above}: {found:?}"
        );
    }
}

#[test]
fn paragraphs_can_be_code() {
    check(
        AsciiDoc,
        &[
            (
                ":source-language: rb\n\n  a\n   b\n// c\n\n\td\n----\n----",
                &[
                    "3[indented]@3:  a\n   b\n// c\n",
                    "7[indented]@7:d\n",
                    "8[rb]@9:",
                ],
            ),
            (" a\n[normal]\n b\n\n * c\n\n d:: e", &["1[indented]@1:a\n"]),
            (
                "* a\n b\n\n c\n+\n d",
                &["4[indented]@4:c\n", "6[indented]@6:d\n"],
            ),
            (
                "a::\n\n b\n\n c\nd:: e\n f\ng::\n+\n h",
                &["5[indented]@5:c\n", "10[indented]@10:h\n"],
            ),
            (
                "[source,sh]\n a\n[b]\n\n[literal]\n* c",
                &["2[sh]@2: a\n[b]\n", "6[fence]@6:* c\n"],
            ),
            (". a\n+\n[source,sh]\nb\n* c\n. d", &["4[sh]@4:b\n* c\n"]),
            (" abc\n+\n d", &["1[indented]@1:abc\n"]),
            ("image::a.png[]\n b", &["2[indented]@2:b\n"]),
        ],
    );
}

#[test]
fn callouts_are_cut_off() {
    let lines = "a <1>\nb  # <2> <.>\nc //<!--3-->\nd \\<4>\n<5> e\nf \\<6> <7>\n\\include::g[]";
    check(
        AsciiDoc,
        &[(
            &format!("----\n{lines}\n----"),
            &["1[fence]@2:a\nb\nc\nd <4>\n<5> e\nf <6>\ninclude::g[]\n"],
        )],
    );
    for (subs, text) in [
        ("-callouts", "a <1>"),
        ("attributes", "a <1>"),
        ("\"verbatim,attributes\"", "a"),
        ("+attributes", "a"),
        ("none", "a <1>"),
    ] {
        check(
            AsciiDoc,
            &[(
                &format!("[subs={subs}]\n----\na <1>\n----"),
                &[&format!("2[fence]@3:{text}\n")],
            )],
        );
    }
    check(
        AsciiDoc,
        &[(
            "[indent=0]\n----\n  a\n\n   b\n----",
            &["2[fence]@3:a\n\n b\n"],
        )],
    );
}

#[test]
fn references_are_replaced_where_subs_asks_for_it() {
    let block = |text: &str| {
        format!(
            ":a: 1\n:B: {{A}} \\\n  2\n:a: 3\n:c: {{d}}\n[subs=attributes+]\n----\n{text}\n----"
        )
    };
    check(
        AsciiDoc,
        &[
            (
                &block("{a} {b} \\{a} { a}"),
                &["7[fence]@8:3 1 2 {a} { a}\n"],
            ),
            (
                &block("${HOME}"),
                &["7[fence]?the file does not set the attribute `HOME`"],
            ),
            (
                &block("{c}"),
                &["7[fence]?the file does not set the attribute `d`"],
            ),
            (
                ":a: #\n[subs=+a]\n----\nb {a} <1>\n----",
                &["3[fence]@4:b\n"],
            ),
            (":a: 1\n----\n{a}\n----", &["2[fence]@3:{a}\n"]),
            (
                "[subs=\"+quotes\"]\n----\n----",
                &["2[fence]?`subs` has `quotes`"],
            ),
            (
                "text\n:a: 1\n[subs=a]\n {a}",
                &["4[indented]?the file does not set"],
            ),
        ],
    );
}

#[test]
fn conditionals_are_judged_by_the_files_own_entries() {
    for (condition, is_true) in [
        ("ifdef::a", true),
        ("ifdef::x,A", true),
        ("ifdef::a+x", false),
        ("ifndef::x,a", false),
        ("ifndef::a+x", true),
        ("ifdef::b", true),
    ] {
        let expected = if is_true {
            "4[indented]@4:c\n".to_owned()
        } else {
            format!("4[indented]~it is under `{condition}[]`")
        };
        let source = format!(":a:\nifndef::b[:b: 1]\n{condition}[]\n c\nendif::[]\n\n d");
        check(AsciiDoc, &[(&source, &[&expected, "7[indented]@7:d\n"])]);
    }
    check(
        AsciiDoc,
        &[
            (
                "ifdef::x[]\n:a:\n// shimdoc skip\n== B\n====\nendif::[]\nifndef::a[]\n c",
                &["8[indented]@8:c\n"],
            ),
            (
                "ifdef::x[]\nifndef::y[]\nendif::[]\n a\nendif::x[]",
                &["4[indented]~it is under `ifdef::x[]`"],
            ),
            (
                "ifeval::[1 > 0]\n:a: 1\n b\nendif::[]\n[subs=a]\n {a}",
                &[
                    "3[indented]?it is under `ifeval::[1 > 0]`",
                    "6[indented]?the attribute `a`",
                ],
            ),
            (
                "----\nifdef::x[]\n----\n a\nendif::[]",
                &["1[fence]?it holds `ifdef::x[]`", "4[indented]~it is under"],
            ),
            (
                "====\ninclude::a[]\n====\n[source,sh]\ninclude::b[]",
                &["2?`include` of `a`", "5[sh]?it includes include::b[]"],
            ),
        ],
    );
}

#[test]
fn only_cells_of_the_style_a_hold_blocks() {
    check(
        AsciiDoc,
        &[
            (
                "[cols=\"1,2a\"]\n|===\n|a\n|\n[,sh]\n----\nb\n----\n|===",
                &["6[sh]@7:b\n"],
            ),
            (
                "|===\n|a 2+a|[source,sh]\n----\nb \\| c\n----\na|\n d\n| e\n\n f\n|===",
                &["3[sh]@4:b | c\n", "7[indented]@7:d\n"],
            ),
            (
                "|===\n| $ a |b\n|\n[source,sh]\n----\nc\n----\n|===",
                &["2[indented]?it is in a table", "5[sh]?it is in a table"],
            ),
            (
                "|===\nifdef::x[]\na|\n a\nendif::[]\na|\n b\n|===",
                &["4[indented]~it is under", "7[indented]@7:b\n"],
            ),
            (
                "|===\na|\n!===\na!\n a\n!===\n|===\n,===\n$ b,c\n,===",
                &["5[indented]@5:a\n", "9[indented]?it is in a table"],
            ),
        ],
    );
}

#[test]
fn comments_can_be_directives() {
    check(
        AsciiDoc,
        &[
            (
                "text\n// shimdoc skip a\n////\n\nshimdoc mock\n$ b <1>\n\n c\n////",
                &["2 skip(a)", "5 mock()$ b <1>\n\n c\n"],
            ),
            (
                "// shimdco run\n/////\nshimdoc mock\n////",
                &[
                    "1!this comment looks",
                    "3!the directive is never closed; end it with `/////`",
                ],
            ),
        ],
    );
}

#[test]
fn what_an_open_block_swallows_is_unknown() {
    let next = "[source,sh]\n.Title\n----\nb\n----\n\n c";
    let reason = "6[sh]?the block at line 1";
    for (opener, expected) in [
        ("----", &["1[fence]?", reason, "10[indented]@10:c\n"][..]),
        ("-----", &["1[fence]?", reason, "10[indented]?"]),
        ("....", &["1[fence]?", reason, "10[indented]?"]),
        ("////", &[reason, "10[indented]?"]),
    ] {
        check(AsciiDoc, &[(&format!("{opener}\na\n\n{next}"), expected)]);
    }
    check(
        AsciiDoc,
        &[
            ("----\n\u{a0}....\n----", &["1[fence]@2:\u{a0}....\n"]),
            ("```a\nb\n```sh\nc\n```", &["1[a]?", "3[sh]?"]),
            ("----\na\n\n----\n$ b\n----", &["1[fence]?", "4[fence]?"]),
            (
                "....\n[,sh]\n----\n----\n....",
                &["1[fence]@2:[,sh]\n----\n----\n"],
            ),
        ],
    );
}

#[test]
fn a_false_branch_outweighs_one_that_is_not_evaluated() {
    for (outer, inner) in [("ifeval::[1]", "ifdef::a[]"), ("ifdef::a[]", "ifeval::[1]")] {
        let source = format!("{outer}\n{inner}\n[subs=a]\n {{b}}");
        check(AsciiDoc, &[(&source, &["4[indented]~it is under `ifdef"])]);
    }
}

#[test]
fn the_limits_hold() {
    let nested: String = (4..1005).map(|length| "=".repeat(length) + "\n").collect();
    check(AsciiDoc, &[(&nested, &["1001!the document is nested"])]);
    let doubling = format!(":a: {}\n{}", "x".repeat(1 << 16), ":a: {a}{a}\n".repeat(40));
    assert!(summary(AsciiDoc, &doubling)[0].contains("attributes add more than 64 MiB"));
}
