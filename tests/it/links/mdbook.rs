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
        .fails_with("it is not in SUMMARY.md", "unlisted.html")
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
        .fails(&["lost.md", "b.md/", "b.md#a", "/src/b.md"])
        .skips("draft", &["[Later]()"]);
}

#[test]
fn a_slug_keeps_every_number_and_footnotes_have_anchors() {
    first_chapter(&book("", "# x²\n\nText[^a]\n\n[^a]: Note\n"))
        .passes(&["b.md#x²"])
        .fails(&["b.md#x", "part/#footnote-a"])
        .skips("generate that anchor", &["b.md#footnote-a"]);
}

#[test]
fn an_include_of_a_missing_file_fails_and_excuses_no_anchor() {
    let chapter = "{{#include lost.md}}\n```\n{{#rustdoc_include lost.rs:2}}\n```\n\\{{#include shown.md}}\n\n{{#include ../x.md}}\n";
    let project = book("", chapter).file("x.md", "{{#include deep.md}}\n");
    first_chapter(&project).fails(&["b.md#a"]);
    project
        .run("links src/b.md")
        .fails_with("broken include: src/lost.md does not exist")
        .says("src/b.md:3")
        .says("deep.md does not exist")
        .says("0 passed, 3 failed");
    project
        .run("links --allow-empty --ignore-link '*.md,*.rs' src/b.md")
        .passes();
    project.write(".gitignore", "lost.*\ndeep.md\n");
    first_chapter(&project).skips("cannot be read", &["b.md#a"]);
    project
        .run("links --allow-empty src/b.md")
        .passes()
        .says("3 to a file that git ignores");
}

#[test]
fn an_included_files_links_must_work_from_the_chapter() {
    let project = book("", "{{#include part/in.md}}\n").file("src/part/pic.png", "");
    Page::new(&project, "src/part/in.md")
        .passes(&["![a](part/pic.png)"])
        .fails_with("starts at src/b.md", "![a](pic.png)");
}

#[test]
fn a_file_that_is_no_part_of_the_book_is_read_on_github() {
    let project = book("", "");
    Page::new(&project, "src/NOTES.md")
        .passes(&["unlisted.md", "../book.toml"])
        .fails(&["lost.md"]);
    Page::new(&project, "src/404.md").fails(&["unlisted.md"]);
}

#[test]
fn a_redirect_to_a_missing_page_is_dead() {
    let config = r#"
        [output.html.redirect]
        "/old.html" = "lost.html"
        "/older.html" = "via.html"
        "/via.html" = "b.html#b"
        "/away.html" = "../other/b.html"
    "#;
    first_chapter(&book(config, "# B\n"))
        .passes(&["older.html", "via.html", "away.html"])
        .fails_with("lost.html does not exist", "old.html");
}
