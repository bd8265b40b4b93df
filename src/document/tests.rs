use super::*;

fn parse(source: &str) -> Document {
    Document::parse(
        source,
        Flavour {
            mdx: true,
            region_marker: "type",
        },
    )
}

fn bodies(source: &str) -> Vec<(usize, String, String)> {
    let body = |item| match item {
        Item::Block(Block { body, .. }) | Item::Directive(Directive { body, .. }) => Some(body),
        _ => None,
    };
    parse(source)
        .items
        .into_iter()
        .filter_map(body)
        .map(|it| (it.first_line, it.frame.prefix.clone(), it.text))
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
            "{/* shimdoc setup\r\n?>\r\n\r\n```\r\n*/}\r\n",
            2,
            "",
            "?>\n\n```\n",
        ),
    ] {
        assert_eq!(
            bodies(source),
            [(line, prefix.to_owned(), text.to_owned())],
            "{source:?}"
        );
    }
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
