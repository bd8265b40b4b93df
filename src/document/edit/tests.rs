use std::sync::Arc;

use super::{Edit, EditError, EditLine, Slot, apply};
use crate::document::{Body, Item, Markup, ReadOptions};

fn last_body(markup: Markup, source: &str) -> Body {
    let mut items = markup.read(source, &ReadOptions::default()).items;
    match items.pop() {
        Some(Item::Block(block)) => block.body,
        Some(Item::Directive(directive)) => directive.body,
        Some(Item::Cram(mut block)) => block.commands.remove(0).expected,
        other => panic!("{other:?}"),
    }
}

/// Replaces the whole of the last body. `=N` keeps its line N, and `N=text` replaces that line.
fn edit_of(markup: Markup, source: &str, lines: &[&str]) -> Edit {
    let body = last_body(markup, source);
    let number = |index: &str| body.first_line + index.parse::<usize>().unwrap();
    let line = |written: &&str| match written.split_once('=') {
        Some(("", index)) => EditLine::Kept(number(index)),
        Some((index, text)) => EditLine::New {
            text: text.to_owned(),
            replaces: Some(number(index)),
        },
        None => EditLine::New {
            text: (*written).to_owned(),
            replaces: None,
        },
    };
    Edit {
        slot: Slot {
            lines: body.first_line..body.first_line + body.text.lines().count(),
            frame: Arc::clone(&body.frame),
        },
        lines: lines.iter().map(line).collect(),
    }
}

#[track_caller]
fn check(markup: Markup, source: &str, lines: &[&str], expected: &str) {
    for ending in ["\n", "\r\n"] {
        let source = source.replace('\n', ending);
        let edited = apply(&source, &[&edit_of(markup, &source, lines)]);
        assert_eq!(edited, expected.replace('\n', ending));
    }
}

#[test]
fn new_lines_stay_in_their_list_and_quote() {
    check(
        Markup::Markdown,
        "- > ```\n  >a \n  > b\n  > ```\nend",
        &["c", "", "=0"],
        "- > ```\n  > c\n  >\n  >a \n  > ```\nend",
    );
    check(
        Markup::Mdx,
        "<A>\n      ```\n      a\n      ```\n",
        &[" b"],
        "<A>\n      ```\n       b\n      ```\n",
    );
    check(
        Markup::Markdown,
        "x\n\n    a",
        &["b", "c"],
        "x\n\n    b\n    c",
    );
}

#[test]
fn a_fence_grows_to_hold_another() {
    check(
        Markup::Markdown,
        "```sh\n```\n",
        &[" ````", "~~~~~~"],
        "`````sh\n ````\n~~~~~~\n`````\n",
    );
}

#[test]
fn a_comment_keeps_its_closer() {
    check(
        Markup::Markdown,
        "<!-- shimdoc output\na */}\nb -->\n",
        &["=1", "=0"],
        "<!-- shimdoc output\nb\na */}\n-->\n",
    );
    check(
        Markup::Mdx,
        "{/* shimdoc output\na --> b\n*/}\n",
        &["c"],
        "{/* shimdoc output\nc\n*/}\n",
    );
    check(
        Markup::Mdx,
        "  {/* shimdoc output\n  a */ }\n",
        &["b"],
        "  {/* shimdoc output\n  b\n  */ }\n",
    );
}

#[test]
fn blank_output_keeps_crams_indent() {
    check(Markup::Cram, "a\n  $ b", &["", "c"], "a\n  $ b\n  \n  c\n");
}

#[test]
fn rst_keeps_its_margin() {
    check(
        Markup::Rst,
        "- a::\n\n\tb\n\nc\n",
        &["d", "", " e"],
        "- a::\n\n\td\n\n\t e\n\nc\n",
    );
    let quoted = edit_of(Markup::Rst, "a::\n\n$ b\n", &["=0", "c"]);
    assert_eq!(quoted.check(), Err(EditError::NotQuoted('$')));
}

#[test]
fn asciidoc_keeps_every_callout() {
    let source = "----\na <1>\nb # <2>\nc <3>\n----\n";
    check(
        Markup::AsciiDoc,
        source,
        &["=0", "x", "1=y", "2=z #"],
        "----\na <1>\nx\ny # <2>\nz #  <3>\n----\n",
    );
    check(
        Markup::AsciiDoc,
        source,
        &["x", "=1"],
        "----\nx <1>\nb # <2> <3>\n----\n",
    );
    assert_eq!(
        edit_of(Markup::AsciiDoc, source, &[]).check(),
        Err(EditError::LosesCallout)
    );
}

#[test]
fn asciidoc_keeps_the_references_that_still_hold() {
    let block = |line: &str| format!(":v: 1.2\n[subs=+attributes]\n----\n{line}\n----\n");
    for (new, written) in [
        ("0=new v1.2.", "new v{v}."),
        ("0=1.2.3 11.2 {v}", "1.2.3 11.2 \\{v}"),
    ] {
        check(Markup::AsciiDoc, &block("old {v}"), &[new], &block(written));
    }
}

#[test]
fn asciidoc_has_escapes_of_its_own() {
    let cell = |lines: &str| format!("|===\na|\n----\n{lines}----\n|===\n");
    let written = "a \\| b\nc \\<1> \\<2>\n\\include::d[]\n";
    check(
        Markup::AsciiDoc,
        &cell(""),
        &["a | b", "c <1> <2>", "include::d[]"],
        &cell(written),
    );
    let shared = edit_of(Markup::AsciiDoc, "|===\na|\n a | b\n|===", &["c"]);
    assert_eq!(shared.check(), Err(EditError::SharedLine));
}

#[test]
fn a_slot_knows_what_would_read_as_markup() {
    for (markup, source, fine, markup_lines) in [
        (
            Markup::Myst,
            "````{note}\n```\n```\n````",
            "`a`",
            &[" ```", ":::"][..],
        ),
        (
            Markup::Markdown,
            "<!-- shimdoc output\na\n-->",
            "a > b",
            &["a --> b"],
        ),
        (Markup::Rst, "::\n\n  a", ".. a::", &[" a", "", "a "]),
        (
            Markup::AsciiDoc,
            "====\n----\n----\n====",
            "-----",
            &["----", "====", "\\endif::[]"],
        ),
        (Markup::AsciiDoc, " a", "+ a", &["", " a", "* a"]),
        (Markup::AsciiDoc, "[source]\na", "a", &["+", "----", ".a"]),
    ] {
        let slot = edit_of(markup, source, &[]).slot;
        assert!(slot.can_hold(fine, true), "{fine:?} in {source}");
        for line in markup_lines {
            assert!(!slot.can_hold(line, true), "{line:?} in {source}");
        }
    }
}
