use crate::document::read::summary;
use crate::document::{
    Block, Directive, Document, DocumentError, Item, Markup, ReadOptions, Region, action_name,
};

fn read(markup: Markup, source: &str) -> Document {
    markup.read(source, &ReadOptions::default())
}

fn parse(source: &str) -> Document {
    read(Markup::Mdx, source)
}

/// Each block as `line:language:text`, each directive as `line:verb:body`, and each link as
/// `line:destination`.
fn found(markup: Markup, source: &str) -> Vec<String> {
    let document = read(markup, source);
    assert_eq!(document.errors, [], "{source}");
    let mut found = Vec::new();
    for item in document.items {
        match item {
            Item::Block(block) => {
                let language = block.language().unwrap_or_default();
                let text = block.unknown.unwrap_or(block.body.text);
                found.push(format!("{}:{language}:{text}", block.line));
            }
            Item::Directive(Directive {
                line, verb, body, ..
            }) => {
                found.push(format!("{line}:{}:{}", verb.name(), body.text));
            }
            Item::Include(include) => found.push(format!("{}:{}", include.line, include.reason)),
            _ => {}
        }
    }
    for link in document.links {
        let mark = if link.is_excused { "?" } else { "" };
        found.push(format!("{}:{}{mark}", link.line, link.destination));
    }
    found
}

#[track_caller]
fn check(markup: Markup, cases: &[(&str, &[&str])]) {
    for (source, expected) in cases {
        assert_eq!(found(markup, source), *expected, "{source}");
        assert_eq!(
            found(markup, &source.replace('\n', "\r\n")),
            *expected,
            "with CRLF: {source}"
        );
    }
}

fn bodies(markup: Markup, source: &str) -> Vec<(usize, String, String)> {
    let body = |item| match item {
        Item::Block(Block { body, .. }) | Item::Directive(Directive { body, .. }) => Some(body),
        _ => None,
    };
    read(markup, source)
        .items
        .into_iter()
        .filter_map(body)
        .map(|body| (body.first_line, body.frame.prefix.clone(), body.text))
        .collect()
}

fn regions(source: &str) -> Vec<Region> {
    let region = |item| {
        if let Item::Region(region) = item {
            Some(region)
        } else {
            None
        }
    };
    parse(source).items.into_iter().filter_map(region).collect()
}

#[test]
fn bodies_know_their_line_and_prefix() {
    for (source, line, prefix, text) in [
        ("\u{feff}```\r\na\r\n\r\nb\r\n```", 2, "", "a\n\nb\n"),
        ("1. >```\n   >a", 2, "   > ", "a\n"),
        ("---\nx: |\n\n    no\n---\n\n\ta\n", 7, "\t", "a\n"),
        (
            "!!! note\n    ```\n    !!! note\n    ```\n",
            3,
            "    ",
            "!!! note\n",
        ),
        (
            "???+ tip \"T\"\n\n    === \"Tab\"\n\n        ```\n        a\n        ```\n",
            6,
            "        ",
            "a\n",
        ),
        (
            "- x\n\n   <!-- shimdoc setup\n   a\n\n    b\n   -->\n",
            4,
            "   ",
            "a\n\n b\n",
        ),
        ("<details>\n  <!-- shimdoc setup\n  a -->\n", 3, "  ", "a\n"),
        (
            "> <!-- shimdoc setup\n> a\n>\n> b\n> -->\n",
            2,
            "> ",
            "a\n\nb\n",
        ),
        (
            "a\n\n:   b\n\n    ```\n    :   c\n    ```\n",
            6,
            "    ",
            ":   c\n",
        ),
        ("!!!note\n    ```\n    a\n    ```\n", 3, "    ", "a\n"),
    ] {
        for markup in [Markup::Markdown, Markup::Mdx, Markup::Myst] {
            let expected = [(line, prefix.to_owned(), text.to_owned())];
            assert_eq!(bodies(markup, source), expected, "{markup:?} {source:?}");
        }
    }
    let nested = "<A>\n\t<B>\n      1. > ```\n         >  a\n";
    assert_eq!(
        bodies(Markup::Mdx, nested),
        [(4, "         > ".to_owned(), " a\n".to_owned())]
    );
}

#[test]
fn a_directive_with_a_slip_is_an_error() {
    for source in [
        "<!-- shimdoc rnu -->",
        "<!-- shimdco run -->",
        "<!-- shimdoc:skip -->",
        "<!-- shimdoc mock\n$ a\n",
    ] {
        assert_eq!(parse(source).errors.len(), 1, "{source}");
    }
    assert!(
        parse("<!-- run shimdoc here -->\n`<!-- shimdoc x -->`")
            .errors
            .is_empty()
    );
}

#[test]
fn anchors_are_githubs() {
    let source = "# Use `foo` *now*!\n# Über & more\n# A\n# A\n# A-1\n# 🎉 हिन्दी\n# ![x](y) Z {#own}\n<p id=i><h2>H</h2>";
    let expected = [
        "use-foo-now",
        "über--more",
        "a",
        "a-1",
        "a-1-1",
        "-हिन्दी",
        "-z-own",
        "own",
        "i",
        "h",
    ];
    assert_eq!(parse(source).anchors, expected);
}

#[test]
fn regions_read_their_parts() {
    let found = regions(
        "<a type=x>a **b**c [l](d) <a href=e>f</a> ` g`</a> <ol type=a><pre type=y>\n1 &lt; 2\n</pre>",
    );
    assert_eq!(
        found.iter().map(Region::text).collect::<Vec<_>>(),
        ["a b c l f  g", "1 < 2"]
    );
    assert_eq!(
        (found[0].emphasized(), found[0].code()),
        (Ok("b".into()), Ok(" g".into()))
    );
    assert!(found[0].link_target().is_err());
}

#[test]
fn action_names_have_one_spelling() {
    assert_eq!(
        ["HelloWorld", "hello_world", "hello world"].map(action_name),
        ["hello-world"; 3]
    );
    assert_eq!(
        ["printCWD", "myPlugin/HTMLFile"].map(action_name),
        ["print-cwd", "myPlugin/html-file"]
    );
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(
        parse(&(">".repeat(1001) + " a")).errors,
        [(1, DocumentError::TooDeep)]
    );
}

#[test]
fn mdx_elements_hold_markdown_at_any_indentation() {
    check(
        Markup::Mdx,
        &[
            (
                "<A>\n  <B>\n\n    ```sh\n    a\n\n      b\n    ```\n\n    [c](d)\n  </B>\n</A>",
                &["4:sh:a\n\n  b\n", "10:d"],
            ),
            (
                "<div>\n```sh\na\n\nb\n```\n[c](d)\n</div>\n```sh\ne\n```",
                &["2:sh:a\n\nb\n", "9:sh:e\n", "7:d"],
            ),
            ("<A>\n\t\t~~~sh\n\t\t\ta\n~~~\n</A>", &["2:sh:\ta\n"]),
            (
                "<A>\n    1. a\n       ```sh\n       b\n       ```\n    2. [c](d)\n</A>",
                &["3:sh:b\n", "6:d"],
            ),
            (
                "- <A>\n          ```sh\n          a\n          ```\n  </A>",
                &["2:sh:a\n"],
            ),
            (
                "<>\n    text\n    ```sh\n    a\n    ```\n    [b][c]\n</>\n\n[c]: <d>",
                &["3:sh:a\n", "6:d"],
            ),
            (
                "<p>[a](b)</p> <!-- c --> [d](e)\n{/* f */} [g](h)",
                &["1:b", "1:e", "2:h"],
            ),
            (
                "<A b={[\n  {c: '}>', d: <i>it's</i>},\n\n]} {...e}>[f](g)\n    ```sh\n    h\n    ```",
                &["5:sh:h\n", "4:g"],
            ),
            (
                "````mdx-code-block\n<A>\n\n```sh\na\n```\n</A>\n````\n[b](c)",
                &["4:sh:a\n", "9:c"],
            ),
            (
                "<A>\n\n    $ prose\n\n</A>\n\n    $ code\n\n    ```sh\n    a\n    ```",
                &["7::$ code\n", "9:sh:a\n"],
            ),
            (
                "<Title>\n<!-- shimdoc skip -->\n[a](b)",
                &["2:skip:", "3:b"],
            ),
        ],
    );
}

#[test]
fn mdx_comments_are_read_wherever_they_stand() {
    check(
        Markup::Mdx,
        &[
            (
                "{/* shimdoc setup\n?>\n\n```\nls */ a\n*/}\n",
                &["1:setup:?>\n\n```\nls */ a\n"],
            ),
            (
                "<A>{/* shimdoc skip */} { /* shimdoc run */ }\ntext {/* shimdoc skip */}",
                &["1:skip:", "1:run:", "2:skip:"],
            ),
            (
                "<A>\n      <!-- shimdoc setup\n      a\n\n        b\n      -->\n</A>",
                &["2:setup:a\n\n  b\n"],
            ),
            (
                "```\n{/* open\n```\n\n[a](b) `{/* shimdoc x */}` */}",
                &["1::{/* open\n", "5:b"],
            ),
            (
                "{/*\n```sh\na\n```\n\n[b](c)\n*/}\n<A>{`\n\n  d[0](e)`}</A>",
                &[],
            ),
        ],
    );
}

#[test]
fn a_components_href_is_a_link() {
    let source = "<A>\n  <B\n    href='a&amp;b'\n  />\n  <Link to=\"c\">d</Link> <CTA href={e.f} /> `<G href=\"h\">` <https://i>\n</A>";
    check(
        Markup::Mdx,
        &[(source, &["2:a&b", "5:c", "5:{e.f}", "5:https://i"])],
    );
    let expressions: Vec<_> = parse(source)
        .links
        .iter()
        .map(|link| link.is_expression)
        .collect();
    assert_eq!(expressions, [false, false, true, false]);
    check(Markup::Markdown, &[("<B href=\"a\" />", &[])]);
}

#[test]
fn mdx_that_never_closes_its_tags_is_refused_quickly() {
    let errors = parse(&"<a b={\n".repeat(2000)).errors;
    assert!(matches!(errors[..], [(_, DocumentError::TooManyUnclosed)]));
}

#[test]
fn myst_directives_are_code_or_hold_markdown() {
    check(
        Markup::Myst,
        &[
            (
                "```{code-block} Console\n:caption: a\n\n$ b\n```",
                &["1:console:$ b\n"],
            ),
            (
                ":::{code} sh\n---\ncaption: a\n---\nb\n:::\n```{sourcecode}\nc\n```",
                &["1:sh:b\n", "7::c\n"],
            ),
            (
                "- `````{tab-set}\n  ````{tab-item} A\n  :sync: a\n  ```sh\n  b\n  ```\n  [c][d]\n  ````\n  `````\n\n[d]: e",
                &["4:sh:b\n", "7:e"],
            ),
            (
                "a\n```{eval-rst}\n.. code:: sh\n\n   b\n```",
                &["3:sh:it is inside `eval-rst`; write it as a MyST directive"],
            ),
            ("```{note}\n~~~sh\na\n```\n[b](c)", &["2:sh:a\n", "5:c"]),
            (
                "````{note}\n<!-- shimdoc setup\n```{a}\n-->\n````",
                &["2:setup:```{a}\n"],
            ),
            (
                "````{math}\n```sh\n```\n````\n````md\n```{note}\n````",
                &["1:math:```sh\n```\n", "5:md:```{note}\n"],
            ),
            (
                "```{include} a.md\n```\n```{literalinclude} b\n:language: sh\n```",
                &["1:`include` of `a.md` is not followed", "3:sh:b\n"],
            ),
        ],
    );
    assert_eq!(
        bodies(Markup::Myst, "```{code} sh\n:a: b\n\nc\n```")[0].0,
        4
    );
}

#[test]
fn a_misplaced_fence_is_read() {
    let cases: &[(&str, &[&str])] = &[
        (
            "<details>\n```sh\n<a>\n\nb\n```\n</details>\n\n```\nc\n```",
            &["2[sh]@3:<a>\n\nb\n", "9[fence]@10:c\n"],
        ),
        (
            "> <div>\n> <!-- a\n> b -->\n>      ~~~sh\n>      c\n>      ~~~",
            &["4[sh]@5:c\n"],
        ),
        (
            "<code-group>\n<code>a</code>\n```sh\nb\n```",
            &["3[sh]@4:b\n"],
        ),
        (
            "Type:\n    ```sh\n    a\n\n     b\n    ```\nc",
            &["2[sh]@3:a\n\n b\n"],
        ),
        (
            "!!! note\n    ```\n    ```\n\n    <p>\n    ```sh\n    a\n    ```",
            &["2[fence]@3:", "6[sh]@7:a\n"],
        ),
        (
            "a\n\u{feff}```\u{200e}s\u{ad}h\u{a0}b\nc\n\u{200b}```\u{2060}\nd",
            &["2[sh]@3:c\n"],
        ),
        ("- a\n\n\u{a0} ```sh\n  b\n  ```", &["3[sh]@4:b\n"]),
        (
            "```text\n\u{200b}```sh\n\u{200b}```\n```",
            &["1[text]@2:\u{200b}```sh\n\u{200b}```\n"],
        ),
        (
            "<pre>\n```sh\n</pre>\n<!--\n```sh\n-->",
            &["1[fence]@2:```sh\n"],
        ),
    ];
    for markup in [Markup::Markdown, Markup::Mdx, Markup::Myst] {
        summary::check(markup, cases);
    }
    summary::check(
        Markup::Markdown,
        &[
            (
                "<td><pre>\n```sh\n```\n</pre><!--\n```sh\n```\n-->",
                &["1[fence]@2:```sh\n```\n"],
            ),
            ("a\n    ```\n\nb", &[]),
            ("<div>\n~~~~~~\n\na\n    ~~~^^^", &[]),
        ],
    );
}

#[test]
fn a_fence_in_indented_code_is_unknown_unless_a_directive_names_that() {
    let shown = "3[indented]@3:```sh\n```\n";
    for (above, expected) in [
        ("a", &[shown, "3[sh]?the fence is indented too far"][..]),
        ("<!-- shimdoc spy a -->", &["1 spy(a)", shown, "3[sh]?"]),
        ("<!-- shimdoc file a -->", &["1 file(a)", shown]),
    ] {
        let source = format!("{above}\n\n    ```sh\n    ```");
        summary::check(Markup::Markdown, &[(&source, expected)]);
    }
}

#[test]
fn what_an_open_fence_swallows_is_unknown() {
    let both = &["1[a]?the fence at line 1", "3[sh]?the fence at line 1"][..];
    let cases: &[(&str, &[&str])] = &[
        ("```a\nb\n```sh\nc\n```\n", both),
        ("~~~a\nb\n```sh\nc\n```\n", both),
        (
            "````a\n```\n- ```sh\n  c\n  ```\n",
            &["1[a]?", "2[fence]?", "3[sh]?"],
        ),
        ("> ```a\n> ``\n> ````sh\n> c\n> ````", both),
        ("~~~a\nb\n```sh\n```\n\n~~~\nc", both),
        ("```a\nb\n\n```\n$ c", &["1[a]?", "4[fence]?"]),
        (
            "```a\n\n<!-- shimdoc lacks\nb\n-->",
            &["1[a]@2:\n<!-- shimdoc lacks\nb\n-->\n", "3!"],
        ),
        ("````a\n```sh\n````", &["1[a]@2:```sh\n"]),
        ("~~~a\n~~~^^^\n\n~~~\nb", &["1[a]@2:~~~^^^\n\n"]),
        ("```a\n- ```sh\n  $ c\n  ```", &["1[a]?", "2[sh]?"]),
        (
            "```a\n- ```sh\n> ```sh\n```",
            &["1[a]@2:- ```sh\n> ```sh\n"],
        ),
        ("```sh\n$ a", &["1[sh]@2:$ a\n"]),
    ];
    for markup in [Markup::Markdown, Markup::Mdx, Markup::Myst] {
        summary::check(markup, cases);
    }
    summary::check(
        Markup::Myst,
        &[(":::{code} a\nb\n:::{code} sh\nc\n:::", both)],
    );
    let comment = ("<!-- a\n\n```sh\n```", &["3[sh]?the comment at line 1"][..]);
    summary::check(Markup::Markdown, &[comment]);
}

#[test]
fn an_include_has_its_line_to_itself() {
    for (line, is_include) in [
        ("{{#include a.txt:2}}", true),
        ("  {{ #rustdoc_include a }}", true),
        ("--8<-- \"a\"", true),
        ("--8<--", true),
        ("{!> a !}", true),
        ("\\{{#include a}}", false),
        (";--8<-- \"a\"", false),
        ("------8<------", false),
        ("$ echo '{{#include a}}'", false),
    ] {
        let found = summary::summary(Markup::Markdown, &format!("```sh\n$ b\n{line}\n```"));
        assert_eq!(found[0].contains("]?"), is_include, "{line}");
    }
}

#[test]
fn a_directive_that_never_ends_is_an_error() {
    for markup in [Markup::Markdown, Markup::Mdx] {
        let errors = read(
            markup,
            "Text <!-- shimdoc setup\n\na\n\n\\<!-- shimdoc skip",
        )
        .errors;
        assert_eq!(errors, [(1, DocumentError::UnclosedDirective("-->"))]);
    }
    assert_eq!(parse("{/* shimdoc setup\na\n").errors.len(), 1);
}

#[test]
fn only_a_closing_tag_that_stands_alone_can_be_stray() {
    let source = "a </code> </my-tag>\n\n<pre>\n</code></pre>\n\n</div>\n\n</p></p>\n\n<b>\n\n</b>";
    let expected = [(1, "code".to_owned()), (6, "div".to_owned())];
    assert_eq!(read(Markup::Markdown, source).stray_closers, expected);
}

#[test]
fn math_holds_no_links() {
    check(
        Markup::Markdown,
        &[
            ("$E[f](x) + [u][v]$, [a](b) and $$ [g](t) $$", &["1:b"]),
            ("$$\n[a](b)\n\n- [c](d)\n$$\n[e](f)", &["6:f"]),
            (
                "$5 at [a](b) and $8, [$1](c)/[$2](d), $HOME/[e](f):$PATH",
                &["1:b", "1:c", "1:d", "1:f"],
            ),
            (
                "$$ is a PID\n\n[a](b) $$ \\$[c](d)$\n\n$[e](f)\n\ng$",
                &["3:b", "3:d", "5:f"],
            ),
        ],
    );
    assert_eq!(
        parse("$a + [u][v]$ [w][x]").undefined_references,
        [(1, "x".to_owned())]
    );
}

#[test]
fn skip_links_covers_the_next_paragraph_list_or_table() {
    for (passage, covered) in [
        ("[a](a)\n[b](b)", 2),
        ("## [h](h)\n\n- [a](a)\n\n  - [b](b)\n- c", 2),
        ("|a|\n|-|\n|[a](a)|", 1),
        ("<div>\n<a href=\"a\"><img src=\"b\"></a>\n</div>", 2),
        ("<p><a href=\"a\">a</a>", 1),
    ] {
        let source = format!("[x](x)\n\n<!-- shimdoc skip-links -->\n{passage}\n\n[y](y)");
        let links = read(Markup::Markdown, &source).links;
        let excused = links.iter().filter(|link| link.is_excused);
        let destinations: Vec<_> = excused.map(|link| link.destination.as_str()).collect();
        assert_eq!(destinations, ["a", "b"][..covered], "{passage}");
    }
    check(
        Markup::Markdown,
        &[(
            "- <!-- shimdoc skip-links -->\n  [a](a)\n- [b](b)",
            &["1:skip-links:", "2:a?", "3:b"],
        )],
    );
    let references = parse("{/* shimdoc skip-links */}\n[a][b]\n\n[c][d]").undefined_references;
    assert_eq!(references, [(4, "d".to_owned())]);
}

#[test]
fn the_line_above_a_heading_can_name_it() {
    let source = "{#one}\n# A\n\n{#no}\n\n# B\ntext\n{#two .c}\n# C\n\n(three)=\n# D";
    assert_eq!(
        read(Markup::Markdown, source).anchors,
        ["a", "one", "b", "c", "two", "d"]
    );
    assert!(
        read(Markup::Myst, source)
            .anchors
            .contains(&"three".to_owned())
    );
}
