//! Links in an mdBook.

use super::{Page, repository};
use crate::harness::Project;

fn book(config: &str, chapter: &str) -> Project {
    repository(&[
        ("book.toml", config),
        (
            "src/SUMMARY.md",
            "[First](a.md)\n\n- [B](./b.md)\n- [Part](part/README.md)\n",
        ),
        ("src/b.md", chapter),
        ("src/part/README.md", "# Part\n"),
        ("src/unlisted.md", ""),
        ("src/data.csv", ""),
    ])
}

fn first_chapter(project: &Project) -> Page<'_> {
    Page::new(project, "src/a.md")
        .flags("--site mdbook")
        .starting_with("# First\n")
}

#[test]
fn listed_chapters_and_copied_files_have_routes() {
    first_chapter(&book("", ""))
        .passes(&[
            "b.md",
            "b.html",
            "part/",
            "part/index.md#part",
            "./#first",
            "data.csv",
        ])
        .fails(&["b", "part/README.md", "B.html", "data.tsv"])
        .fails_with("src/unlisted.md is not in SUMMARY.md", "unlisted.html")
        .skips("outside", &["../api/", "/b.html"])
        .skips("generate that anchor", &["print.html#a"]);
}

#[test]
fn redirects_and_the_site_url_count() {
    let config = r#"
        [output.html]
        site-url = "/book/"
        [output.html.redirect]
        "/old.html" = "b.html"
        "/b.html#gone" = "part/"
    "#;
    first_chapter(&book(config, "# B\n"))
        .passes(&["old.html#b", "b.html#gone", "/book/b.html"])
        .fails(&["old.html#c", "/book/c.html"])
        .skips("outside", &["/b.html"]);
}

#[test]
fn anchors_follow_smart_punctuation_attributes_and_terms() {
    let chapter =
        "# A --- `b--c`\n# Own {#mine .wide}\n# Term\n\nTerm\n  : meaning\n\n<h2>Raw</h2>\n";
    first_chapter(&book("", chapter))
        .passes(&["b.md#a--b--c", "b.md#mine", "b.md#term-1"])
        .fails(&["b.md#a-----b--c", "b.md#own", "b.md#raw"]);
    let plain = "output.html.smart-punctuation = false";
    first_chapter(&book(plain, chapter)).passes(&["b.md#a-----b--c"]);
}

#[test]
fn includes_nest_and_take_parts() {
    let chapter = "{{#include ../x/one.md:2:3}}\n\n```\n{{#include lost.rs}}\n```\n\\{{#other}}\n";
    let project = book("", chapter)
        .file(
            "x/one.md",
            "# Before\n# One\n{{#include two.md:kept}}\n# After\n",
        )
        .file(
            "x/two.md",
            "<!-- ANCHOR: kept -->\n# Two\n<!-- ANCHOR_END: kept -->\n# Cut\n",
        );
    first_chapter(&project)
        .passes(&["b.md#one", "b.md#two"])
        .fails(&["b.md#before", "b.md#after", "b.md#cut"]);
    first_chapter(&book("", "{{#include lost.md}}\n")).skips("cannot be read", &["b.md#a"]);
    first_chapter(&book("", "{{#quiz a.toml}}\n")).skips("generate that anchor", &["b.md#a"]);
}

#[test]
fn an_include_may_define_a_reference() {
    book("", "[a][shared] [b][lost]\n\n{{#include links.txt}}\n")
        .file("src/links.txt", "[shared]: data.csv\n")
        .run("links --allow-empty src/b.md")
        .says("`[lost]` is not defined")
        .omits("`[shared]`");
}

#[test]
fn the_summary_links_to_files_and_may_have_drafts() {
    Page::new(&book("", ""), "src/SUMMARY.md")
        .flags("--site mdbook")
        .passes(&["part/README.md"])
        .fails(&["lost.md"])
        .skips("draft", &["[Later]()"]);
}

#[test]
fn a_slug_keeps_every_number_and_footnotes_have_anchors() {
    first_chapter(&book("", "# x²\n\nText[^a]\n\n[^a]: Note\n"))
        .passes(&["b.md#x²"])
        .fails(&["b.md#x", "part/#footnote-a"])
        .skips("generate that anchor", &["b.md#footnote-a"]);
}
