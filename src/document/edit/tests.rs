use std::sync::Arc;

use super::{Edit, EditLine, Slot, apply};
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
    assert!(
        !last_body(Markup::Myst, "````{note}\n```\n```\n````")
            .frame
            .can_hold("```", false)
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
