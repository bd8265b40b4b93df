//! A document in few words, for the readers' tests.

use crate::document::{Item, Markup, ReadOptions};

/// One string for each item, link and error, which starts with its line.
///
/// A block is `[label]@first line:text`, `[label]?reason` if it is unknown or has includes, or `[label]~reason` if
/// it is left out.
pub(crate) fn summary(markup: Markup, source: &str) -> Vec<String> {
    let document = markup.read(source, &ReadOptions::default());
    let mut found = Vec::new();
    for item in document.items {
        found.push(match item {
            Item::Block(block) => {
                let unnamed = if block.info.is_some() {
                    "fence"
                } else {
                    "indented"
                };
                let label = block.language().unwrap_or(unnamed.to_owned());
                let includes = block
                    .is_included
                    .then(|| format!("it includes {}", block.body.text));
                match (block.unknown.or(includes), block.left_out) {
                    (Some(reason), _) => format!("{}[{label}]?{reason}", block.line),
                    (_, Some(reason)) => format!("{}[{label}]~{reason}", block.line),
                    _ => format!(
                        "{}[{label}]@{}:{}",
                        block.line, block.body.first_line, block.body.text
                    ),
                }
            }
            Item::Directive(directive) => {
                format!(
                    "{} {}({}){}",
                    directive.line,
                    directive.verb.name(),
                    directive.words,
                    directive.body.text
                )
            }
            Item::Heading(heading) => {
                format!("{} h{} {}", heading.line, heading.level, heading.text)
            }
            Item::Include(include) => format!("{}?{}", include.line, include.reason),
            other => format!("{other:?}"),
        });
    }
    for (line, error) in document.errors {
        found.push(format!("{line}!{error}"));
    }
    found
}

/// Checks each source, also as saved with CRLF and a BOM. A reason or message need only start as
/// expected.
#[track_caller]
pub(crate) fn check(markup: Markup, cases: &[(&str, &[&str])]) {
    for (source, expected) in cases {
        let found = summary(markup, source);
        let agrees = |(found, expected): (&String, &&str)| {
            found == expected || expected.contains(['?', '!', '~']) && found.starts_with(expected)
        };
        let is_right = found.len() == expected.len() && found.iter().zip(*expected).all(agrees);
        assert!(
            is_right,
            "{source}\nfound:    {found:?}\nexpected: {expected:?}"
        );
        let resaved = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        assert_eq!(summary(markup, &resaved), found, "{resaved:?}");
    }
}
