use crate::document::Markup::Rst;
use crate::document::read::summary::{check, summary};

#[test]
fn code_directives_have_a_language_options_and_a_margin() {
    check(
        Rst,
        &[
            (
                ".. Code-Block:: sh\n   :caption: a\n      b\n\n   c\n\n\n     d  \ne",
                &["1[sh]@5:c\n\n\n  d\n"],
            ),
            (
                ".. code ::\n   sh\n\n   a\n.. sourcecode:: default\n\n  b",
                &["1[sh]@4:a\n", "5[fence]@7:b\n"],
            ),
            (".. code:: sh\n  :name: a\n\n     b", &["1[sh]@4:   b\n"]),
            (
                ".. code:: sh\n  :dedent:\n\n     b\n      c",
                &["1[sh]@4:b\n c\n"],
            ),
            (".. code:: sh\n  :dedent: 2\n\n     b", &["1[sh]@4: b\n"]),
            (
                ".. code:: sh\n\n\ta\tb\n        \tc",
                &["1[sh]@3:a\tb\n\tc\n"],
            ),
            (".. code:: sh\n\n    a\n\tb", &["1[sh]@3:a\n    b\n"]),
        ],
    );
}

#[test]
fn comments_hide_what_is_indented_under_them() {
    for opener in [
        ".. note",
        ".. code-block: sh",
        ".. code-block::sh",
        "..\n   a",
        ".. |a| b::",
        ".. _a",
        ".. raw:: html",
        ".. testsetup::",
    ] {
        check(
            Rst,
            &[(&format!("{opener}\n\n   .. code:: sh\n\n      a"), &[])],
        );
    }
    for opener in ["..", ".. _a:", ".. [#a] b", ".. tab:: a", ":a: b", "a"] {
        check(
            Rst,
            &[(
                &format!("{opener}\n\n   .. code:: sh\n\n      a"),
                &["3[sh]@5:a\n"],
            )],
        );
    }
}

#[test]
fn a_comment_can_be_a_directive() {
    check(
        Rst,
        &[
            (
                ".. shimdoc mock x\n   $ a\n\n    b\nc",
                &["1 mock(x)$ a\n\n b\n"],
            ),
            (
                "- .. shimdoc skip why\n\n  text\n\n..\n  shimdoc setup\n  a",
                &["1 skip(why)", "6 setup()a\n"],
            ),
            ("\u{200b}..\u{a0}shimdoc skip", &["1 skip()"]),
            (".. shimdoc:: skip", &["1!Sphinx"]),
            (
                ".. shimdoc: skip\n.. shimdoc rnu",
                &["1!this comment looks", "2!unknown directive"],
            ),
            (
                "a::\n\n.. shimdoc skip\n\n   b",
                &["3[indented]@3:.. shimdoc skip\n", "3!this directive"],
            ),
        ],
    );
}

#[test]
fn two_colons_announce_a_literal_block() {
    check(
        Rst,
        &[
            ("a\nb::\n\n   c\n  d\ne", &["4[indented]@4: c\nd\n"]),
            (
                "::\n\n a\n\nb\\::\n\n c\n\nterm::\n d",
                &["3[indented]@3:a\n"],
            ),
            ("a\nb::\n  c", &["3[indented]@3:c\n"]),
            ("a::\n\n$ b\n$ c\n\nd", &["3[indented]@3:$ b\n$ c\n"]),
            ("a::\n\n$ b\nc", &["3[indented]?the block after `::`"]),
            ("Title::\n=======\n\n  a", &["1 h1 Title::"]),
            (">>> a::\n\n  b\n\n| c::\n\n  d\n\n::::\n\n  e", &[]),
        ],
    );
}

#[test]
fn a_block_ends_at_the_column_of_its_paragraph() {
    check(
        Rst,
        &[
            ("10. a::\n\n     b\n\n    c", &["3[indented]@3:b\n"]),
            (
                "- (a) .. code:: sh\n\n         b\n\n      c",
                &["1[sh]@3:b\n"],
            ),
            ("- a::\n\n  b", &[]),
            (":a: b::\n\n     c\n\n  d", &["3[indented]@3:c\n"]),
            (".. note:: a::\n\n      b\n\n   c", &["3[indented]@3:b\n"]),
            ("A. b\nc::\n\n  d", &["4[indented]@4:d\n"]),
            ("term\n  .. code:: sh\n\n     a", &["2[sh]@4:a\n"]),
            ("a\n.. code:: sh\n\n   b", &["2[sh]@4:b\n"]),
            ("| a\n.. code:: sh\n\n   b", &["2[sh]@4:b\n"]),
            (
                ".. rst:directive:: .. highlight:: sh\n\n   a::\n\n    b",
                &["5[indented]@5:b\n"],
            ),
            (":ref:`a`::\n\n  b", &["3[indented]@3:b\n"]),
        ],
    );
}

#[test]
fn highlight_holds_until_the_next_one() {
    let source = "- .. highlight:: none\n\n::\n\n a\n\n.. code::\n\n b\n\n.. highlight:: default\n\n::\n\n c";
    check(
        Rst,
        &[(
            source,
            &["5[none]@5:a\n", "7[none]@9:b\n", "15[indented]@15:c\n"],
        )],
    );
}

#[test]
fn what_cannot_be_known_has_a_reason() {
    check(
        Rst,
        &[
            (".. code:: sh\n   $ a", &["1[sh]?`code` needs a blank line"]),
            (
                ".. code:: sh\n   :name: a\n   $ b\n\n   $ c",
                &["1[sh]?`code` needs a blank line"],
            ),
            (
                ".. code::\n   make",
                &["1[fence]?`code` needs a blank line"],
            ),
            (".. code:: sh $ a", &["1[sh]?`code` takes only"]),
            (
                ".. include:: a\n.. parsed-literal::\n\n  |b|",
                &["1?`include` of `a`", "2[indented]?`|` may be markup"],
            ),
            (
                ".. parsed-literal::\n\n  a_b | c && d",
                &["1[indented]@3:a_b | c && d\n"],
            ),
            ("+-----+\n| $ 5 |\n+-----+", &[]),
            (
                ".. literalinclude:: a\n  :language: sh",
                &["1[sh]?it includes a"],
            ),
            (
                "+--------------+\n| .. code:: sh |\n|              |\n|    $ a       |\n+--------------+",
                &["2[sh]?it is in a table"],
            ),
            (
                "= ===\na  b::\n\n   $ c\n= ===\n\n::\n\n d",
                &["4[indented]?it is in a table", "9[indented]@9:d\n"],
            ),
            ("+---+\n| a |\n+---+", &[]),
        ],
    );
}

#[test]
fn titles_take_their_level_from_the_order_of_their_styles() {
    let source = "===\n A\n===\n\n1. Long ``b``\n====\n\nC\n-\n\nLong\n--\n\nD\n=\n\n----\n";
    check(
        Rst,
        &[(source, &["2 h1 A", "5 h2 1. Long b", "8 h3 C", "14 h2 D"])],
    );
}

#[test]
fn deep_nesting_is_refused() {
    assert!(summary(Rst, &("- ".repeat(1000) + "a")).is_empty());
    check(
        Rst,
        &[(&("- ".repeat(1001) + "a"), &["1!the document is nested"])],
    );
}
