//! The fuzz targets on seeded input, and on what the fuzzer has found.

use proptest::prelude::*;
use proptest::sample::select;

use super::seeded::{for_all, tricky_bytes};

#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "\n", "\n", "\n", "\n", "\n", " ", "  ", "    ", "\t", "a", "é", "- ", "1. ", "> ", "# ", "$", "$$", "`",
    "```", "~~~", ":::", "````{note}", "```{code} sh", "```mdx-code-block", ":a: b", "---", "!!! note",
    "<A>", "</A>", "<A b={", "/>", "{", "}", "'", "<pre>", "</pre>", "<a type=x>", "</a>", "[a](", ")", "\\",
    "<!-- shimdoc setup", "<!-- shimdoc skip-links -->", "-->", "{/* shimdoc setup", "*/}",
    "\u{200b}", "\u{a0}", "\n```sh\n", "<div>\n",
];
#[rustfmt::skip]
const RST: &[&str] = &[
    "\n", "\n", "\n\n", "\n\n", " ", "  ", "   ", "\t", "a", "é", "$ ", "::", "- ", "1. ", ":a: ", ":dedent:", "| ",
    ".. ", ".. code:: sh", ".. note:: ", ".. shimdoc setup", ".. [1] ", "====", "= =", "+--+", "\u{200b}", "\u{a0}",
];
#[rustfmt::skip]
const ASCIIDOC: &[&str] = &[
    "\n", "\n", "\n", "\n", " ", "\t", "a", "é", "$ ", "\n----\n", "\n====\n", "\n--\n", "```", "\n////\n", "\n+\n",
    "\n|===\n", "\n!===\n", "a|", "a!", "|", "\\", "* ", "a:: ", "[source]\n", "[subs=+a,indent=0]\n", ":v: ", "{v}",
    " <1>", "#", "shimdoc setup", "\nifdef::v[]\n", "\nifndef::v[]\n", "\nendif::[]\n", "include::a[]",
    "\u{200b}", "\u{a0}",
];
const CRAM: &[&str] = &["\n", "\n  ", "\n  $ ", "\n  > ", " ", "a", "é", "\r"];

fn tricky_text() -> impl Strategy<Value = String> {
    tricky_bytes().prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

#[test]
fn any_text_is_a_document_a_directive_a_session_or_an_error() {
    for_all(400, tricky_text(), |text| {
        for reader in [
            super::markdown,
            super::mdx,
            super::myst,
            super::cram,
            super::rst,
            super::asciidoc,
        ] {
            reader(&text);
        }
        super::directive(&text);
        super::session(&format!("$ {text}"));
        super::mock_rules(&format!("$ a {text}"));
    });
}

#[test]
fn any_mix_of_markdowns_marks_is_read() {
    for_all(700, text_of(MARKDOWN), |text| {
        super::markdown(&text);
        super::mdx(&text);
        super::myst(&text);
    });
}

#[test]
fn any_mix_of_another_markups_marks_is_read() {
    for_all(700, text_of(RST), |text| super::rst(&text));
    for_all(700, text_of(ASCIIDOC), |text| super::asciidoc(&text));
    for_all(500, text_of(CRAM), |text| super::cram(&text));
}

#[test]
fn any_mismatch_has_a_diff_and_a_rewrite() {
    for_all(
        2000,
        (tricky_text(), tricky_bytes()),
        |(expected, output)| super::pattern(&expected, &output),
    );
}

#[test]
fn what_the_fuzzer_found() {
    for name in ["\rif ", "'done' a", "\\...x"] {
        super::mock_rules(&format!("$ {name}"));
    }
}
