use crate::document::Markup::{self, AsciiDoc, Markdown, Mdx, Myst, Rst};
use crate::document::read::summary::summary;

const MARKUPS: [Markup; 5] = [Markdown, Mdx, Myst, Rst, AsciiDoc];

/// The directives and errors of a page that has `text` between a paragraph and a block. It is the
/// same with CRLF.
fn found(markup: Markup, text: &str) -> Vec<String> {
    let block = match markup {
        Rst => ".. code:: sh\n\n   $ last\n",
        _ => "```sh\n$ last\n```\n",
    };
    let page = format!("Before.\n\n{text}\n\n{block}");
    let mut found = summary(markup, &page);
    assert_eq!(
        found,
        summary(markup, &page.replace('\n', "\r\n")),
        "{text:?}"
    );
    found.retain(|entry| {
        let kind = entry.trim_start_matches(|digit: char| digit.is_ascii_digit());
        kind.starts_with([' ', '!']) && !kind.starts_with(" h")
    });
    found
}

#[test]
fn any_comment_of_any_markup_is_obeyed_or_refused() {
    let comments = [
        "<!-- @ -->",
        "<!--@-->",
        "<!--\n@\n-->",
        "<!--- @ --->",
        "<!---\n@\n--->",
        "<!- @ ->",
        "<! @ >",
        "<-- @ -->",
        "< !-- @ -->",
        "<!– @ –>",
        "<!— @ —>",
        "<!-- @ —>",
        "<!-- @ ->",
        "<!-- @ -- >",
        "<!-- @",
        "<?@?>",
        "<@ />",
        "{/* @ */}",
        "{ /* @ */ }",
        "{/*\n@\n*/}",
        "{/**\n * @\n */}",
        "{/* @ */",
        "{/* <!-- @ --> */}",
        "{{/* @ */}}",
        "{# @ #}",
        "{% comment %} @ {% endcomment %}",
        "/* @ */",
        "% @",
        "%% @ %%",
        "// @",
        "//@",
        "/// @",
        "////\n@\n////",
        ".. @",
        "..@",
        "..\n   @",
        "[//]: # (@)",
        "[//]: # (first)\n[//]: # (@)",
        "[comment]: <> (@)",
        "Run this: <!-- @ -->",
        "Run this: {/* @ */}",
        "Some text\n% @",
        "Some text\n.. @",
        "- <!– @ –>",
        "> {/* @ */}",
        "<div>\n{/* @ */}\n</div>",
        "<div>\n<!— @ —>\n</div>",
        "<!-- left open\n\n<!-- @ -->",
        "\u{200b}<!-- @ -->",
        "<!\u{200b}-- @ -->",
        "<!-- @ --\u{200b}>",
        "\u{feff}.. @",
        "..\u{a0}@",
        "\u{a0}// @",
    ];
    let heads = [
        "shimdoc skip",
        "ShimDoc SKIP too slow",
        "shimdoc\u{a0}skip",
        "\u{200b}shim\u{ad}doc \u{feff}skip\u{200b}",
        "SHIMDOC:skip",
        "shimdoc: skip",
        "shimdoc skpi",
    ];
    let mut lost = Vec::new();
    for markup in MARKUPS {
        for text in comments
            .map(|comment| heads.map(|head| comment.replace('@', head)))
            .concat()
        {
            let found = found(markup, &text);
            let is_noticed = |entry: &String| entry.contains('!') || entry.contains(" skip(");
            if !found.iter().any(is_noticed) {
                lost.push((markup, text));
            }
        }
    }
    assert_eq!(lost, []);
}

#[test]
fn an_invisible_character_in_a_directive_changes_nothing() {
    let words = "\u{200b}Set\u{200b} a=1\u{a0}b=\u{feff}'2\u{a0}'";
    for markup in MARKUPS {
        let text = markup.directive(words, "c=3\u{200b}").unwrap();
        let found = found(markup, &text.replace("shimdoc ", "\u{feff}shimdoc\u{a0}"));
        assert!(
            found[0].ends_with(" set(a=1 b='2\u{a0}')c=3\n"),
            "{found:?}"
        );
    }
}

#[test]
fn a_refusal_names_the_line_the_cause_and_the_right_spelling() {
    for (markup, text, line, message) in [
        (
            Markdown,
            "{/* shimdoc skip */}",
            3,
            "starts with `{/*`; write `<!-- shimdoc skip -->`",
        ),
        (
            Markdown,
            "<!--- shimdoc skip --->",
            3,
            "has `-` before `shimdoc`; write `<!-- shimdoc skip",
        ),
        (
            Markdown,
            "<!-- shimdoc skip —>\n\na -->",
            3,
            "never closed; end it with `-->`",
        ),
        (
            Markdown,
            "<!-- shimdoc lacks\nerror --->",
            3,
            "end it with `-->`",
        ),
        (
            Markdown,
            "<!-- slow\nshimdoc skip -->",
            4,
            "inside another comment",
        ),
        (
            Markdown,
            "<!-- a\n\n<!-- shimdoc run -->",
            5,
            "inside another comment",
        ),
        (
            Markdown,
            "<p>\na\n% shimdoc skip\n</p>",
            5,
            "starts with `%`",
        ),
        (
            Markdown,
            "    <!-- shimdoc skip -->\n```\n```",
            3,
            "indented as code",
        ),
        (
            Markdown,
            "```sh <!-- shimdoc skip -->\na\n```",
            3,
            "part of other text",
        ),
        (
            Mdx,
            "// shimdoc set a=1",
            3,
            "write `{/* shimdoc set ... */}`",
        ),
        (Mdx, "{/* shimdoc skip */", 3, "end it with `*/}`"),
        (
            Mdx,
            "{/* shimdoc setup\na\n\n{/* note */}",
            3,
            "holds another `{/*`",
        ),
        (
            Myst,
            "% shimdoc skip",
            3,
            "starts with `%`; write `<!-- shimdoc skip -->`",
        ),
        (
            Myst,
            "```{shimdoc} skip\n```",
            3,
            "write `<!-- shimdoc skip -->`",
        ),
        (
            Myst,
            "```{eval-rst}\n.. shimdoc skip\n```",
            4,
            "inside `eval-rst`",
        ),
        (Rst, "<!-- shimdoc skip -->", 3, "write `.. shimdoc skip`"),
        (Rst, "# shimdoc skip", 3, "starts with `#`"),
        (Rst, "Text\n.. shimdoc skip", 4, "after a blank line"),
        (Rst, ".\u{200b}. shimdoc skip", 3, "U+200B"),
        (
            Rst,
            ".. slow\n\n   shimdoc skip",
            5,
            "inside another comment",
        ),
        (
            Rst,
            ".. raw:: html\n\n   <!-- shimdoc skip -->",
            5,
            "starts with `<!--`",
        ),
        (
            AsciiDoc,
            "\u{200b}// shimdoc skip",
            3,
            "U+200B; type `// shimdoc skip` anew",
        ),
        (
            AsciiDoc,
            " // shimdoc skip\n[source]\n----\n----",
            3,
            "indented as code",
        ),
        (
            AsciiDoc,
            "[comment]\nshimdoc skip",
            4,
            "write `// shimdoc skip`",
        ),
        (
            AsciiDoc,
            "++++\n<!-- shimdoc skip -->\n++++",
            4,
            "starts with `<!--`",
        ),
        (
            AsciiDoc,
            "|===\n// shimdoc skip\na| b\n|===",
            4,
            "part of other text",
        ),
        (
            AsciiDoc,
            "ifeval::[1 < 2]\n// shimdoc skip\nendif::[]",
            4,
            "which is not evaluated",
        ),
    ] {
        let found = found(markup, text);
        let is_it = |entry: &str| entry.starts_with(&format!("{line}!")) && entry.contains(message);
        let is_right = matches!(&found[..], [only] if is_it(only));
        assert!(is_right, "{text:?}: {found:?}");
    }
}

#[test]
fn prose_about_shimdoc_is_harmless() {
    for markup in MARKUPS {
        for text in [
            "shimdoc skip",
            "- shimdoc run starts it\n- `shimdoc skip` does not",
            "Write // shimdoc skip or % shimdoc skip",
            "Write {# shimdoc skip #} there.",
            "``<!-- shimdoc skip -->`` and ``% shimdoc skip``",
            "Write ``{/* shimdoc skip */}``",
            "Write ``{/* shimdoc skip\n*/}``",
            "&lt;!-- shimdoc skip --&gt;",
            "\\<!-- shimdoc skip -->",
            "% shimdoc runs this page",
            "[run]: #shimdoc-run",
            ".. _shimdoc-run:",
            "./shimdoc run",
            "Try <shimdoc.file@example.com>",
        ] {
            assert_eq!(found(markup, text), [""; 0], "{markup:?}: {text:?}");
        }
    }
}

#[test]
fn a_directive_that_is_shown_or_switched_off_is_harmless() {
    let shown = "<!--- shimdoc skip --->\n% shimdoc skip\n{/* shimdoc skip */}\n\
                 .. shimdoc skip\n// shimdoc skip";
    let markdown = &[Markdown, Mdx, Myst][..];
    let places = [
        (markdown, "```\n@\n```", ""),
        (markdown, "> ~~~md\n> @\n> ~~~", "> "),
        (&[Markdown, Myst], "    @", "    "),
        (markdown, "## shimdoc run", ""),
        (markdown, "`a\n% shimdoc skip\n`", ""),
        (markdown, "<pre>\n% shimdoc skip\n</pre>", ""),
        (markdown, "<p>\n&lt;!-- shimdoc skip --&gt;\n</p>", ""),
        (markdown, "<code>{# shimdoc skip #}</code>", ""),
        (markdown, "<!-- `shimdoc skip` would do -->", ""),
        (
            markdown,
            "<!-- This is what\nshimdoc output looks like, and the\nshimdoc input\n-->",
            "",
        ),
        (&[Mdx], "<Code text={`\n@\n`} />", ""),
        (&[Mdx], "{/* old\n<!-- shimdoc skip -->\n*/}", ""),
        (&[Rst], "Say::\n\n   @", "   "),
        (&[Rst], ".. code-block:: rst\n\n   @", "   "),
        (&[Rst], ">>> print(page)\n@", ""),
        (&[Rst], "..\n   .. shimdoc skip\n\n   Old text", ""),
        (&[AsciiDoc], "----\n@\n----", ""),
        (&[AsciiDoc], " @", " "),
        (&[AsciiDoc], "[verse]\n____\n@\n____", ""),
        (&[AsciiDoc], "|===\na|\n----\n@\n----\n|===", ""),
        (&[AsciiDoc], "// // shimdoc skip", ""),
        (&[AsciiDoc], "////\n// shimdoc skip\nOld text\n////", ""),
        (
            &[AsciiDoc],
            "////\nOld text\n////\nshimdoc run starts it",
            "",
        ),
    ];
    for (markups, place, margin) in places {
        let text = place.replace('@', &shown.replace('\n', &format!("\n{margin}")));
        for markup in markups {
            assert_eq!(found(*markup, &text), [""; 0], "{markup:?}: {text:?}");
        }
    }
}
