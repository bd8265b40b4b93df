//! What holds for the sites of every generator.

use super::{Page, repository};
use crate::harness::{Project, console};

fn site(more_config: &str) -> Project {
    repository(&[
        ("mkdocs.yml", &format!("site_name: A\n{more_config}")),
        ("docs/faq.md", "## Q & A\n"),
        ("NOTICE", ""),
    ])
}

#[test]
fn below_a_content_root_only_the_site_counts() {
    let project = site("");
    let on_github = ["faq.md#q--a", "../NOTICE"];
    let on_site = ["faq.md#q-a", "../faq/#q-a"];
    let page = || Page::new(&project, "docs/a.md");
    page()
        .fails_with("it works on GitHub", on_github[0])
        .fails_with("outside the site's content root", on_github[1])
        .passes(&on_site)
        .fails(&["../faq/#q--a", "../faq/#Q-A"]);
    page()
        .flags("--site github")
        .passes(&on_github)
        .fails(&on_site);
    page()
        .flags("--site mkdocs")
        .passes(&on_site)
        .fails(&on_github);
    Page::new(&project, "README.md").fails(&["docs/faq.md#q-a"]);
}

#[test]
fn the_nearest_config_that_holds_the_document_wins() {
    let project = site("");
    project.write("docs/book/book.toml", "");
    project.write("docs/book/src/SUMMARY.md", "[A](a.md)\n[B](b.md)\n");
    project.write("docs/book/src/b.md", "");
    Page::new(&project, "docs/book/src/a.md")
        .passes(&["b.html"])
        .fails(&["b/"]);
    Page::new(&project, "docs/book/notes.md").passes(&["../../faq/"]);
}

#[test]
fn a_config_beyond_the_repository_is_not_read() {
    let project = site("");
    project.write("docs/inner/.git/HEAD", "");
    Page::new(&project, "docs/inner/a.md").fails(&["../../faq/"]);
}

#[test]
fn a_broken_config_warns_once_and_leaves_githubs_rule() {
    let project = site("nav: [\n").file("docs/b.md", "[a](faq.md)\n");
    Page::new(&project, "docs/a.md")
        .fails(&["../faq/"])
        .passes(&["faq.md"]);
    let outcome = project.run("links");
    outcome.passes().says("cannot read mkdocs.yml");
    assert_eq!(outcome.stdout.matches("checked as on GitHub").count(), 1);
    project
        .run("links --strict")
        .fails_with("cannot read mkdocs.yml");
    project
        .run("links --site github")
        .passes()
        .omits("mkdocs.yml");
}

#[test]
fn a_config_as_editors_save_it_is_read() {
    let project = site("").file(
        "mkdocs.yml",
        "\u{feff}docs_dir: docs/\r\nuse_directory_urls: False\r\n",
    );
    Page::new(&project, "docs/a.md")
        .passes(&["faq.html"])
        .fails(&["faq/"]);
}

#[test]
fn a_site_that_was_asked_for_must_be_readable() {
    let with = |config| {
        site(config)
            .file("docs/a.md", "[a](faq.md)\n")
            .file("README.md", "[a](NOTICE)\n")
    };
    with("")
        .run("links --site hugo")
        .refuses("has no config of Hugo");
    with("nav: [\n")
        .run("--site mkdocs")
        .refuses("cannot read mkdocs.yml");
    with("docs_dir: Text")
        .run("links --site mkdocs")
        .refuses("has no folder Text; see `docs_dir`");
    with("docs_dir: Text")
        .run("links")
        .passes()
        .says("see `docs_dir`");
    with("nav: [\n")
        .run("--site mkdocs --no-links --allow-empty")
        .passes();
    with("")
        .file("sample/mkdocs.yml", "[")
        .run("links --site mkdocs")
        .passes();
    with("")
        .run("links --site mkdocs README.md")
        .passes()
        .says("no MkDocs site holds any of the documents");
}

#[test]
fn markdown_above_the_root_must_exist() {
    Page::new(&site("").file("HACKING.md", "# Tests\n"), "docs/index.md")
        .skips("outside", &["../HACKING.md#tests", "../api/index.html"])
        .fails_with("did you mean `HACKING.md`", "../HACKIGN.md")
        .fails(&["../HACKING.md#test"]);
}

#[test]
fn a_file_that_git_ignores_is_skipped_whether_or_not_it_was_built() {
    let project = site("")
        .file(".gitignore", "*.html\n/docs/api/\n")
        .file("docs/.gitignore", "gen-*.md\n!gen-by-hand.md\n")
        .file("docs/gen-b.md", "");
    Page::new(&project, "docs/a.md")
        .skips(
            ".gitignore",
            &[
                "api/x.md#y",
                "../api/x/",
                "gen-a.md",
                "../gen-a/",
                "gen-b.md",
                "../gen-b/",
            ],
        )
        .fails(&["gen-by-hand.md", "../fag.html", "apis.md"]);
    project.write(".gitignore", "docs\n");
    Page::new(&project, "docs/a.md").fails(&["lost.md"]);
}

#[test]
fn a_fragments_own_anchor_may_be_in_the_page_around_it() {
    let project = site("markdown_extensions: [pymdownx.snippets]\n")
        .file("docs/whole.md", "# Whole\n\n--8<-- \"docs/parts/in.md\"\n");
    for fragment in ["docs/_part.md", "docs/_parts/a.md", "docs/parts/in.md"] {
        Page::new(&project, fragment)
            .skips("the page that includes", &["#whole"])
            .fails(&["lost.md", "/faq/#lost"]);
    }
    Page::new(&project, "docs/parts/in.md").passes(&["faq.md#q-a"]);
    Page::new(&project, "docs/parts/out.md").fails(&["#whole", "faq.md"]);
}

#[test]
fn includes_in_a_circle_end() {
    let twice = "--8<-- \"docs/loop.md\"\n\n".repeat(20);
    let project = site("markdown_extensions: [pymdownx.snippets]\n").file("docs/loop.md", twice);
    Page::new(&project, "docs/a.md").skips("cannot be read", &["loop.md#a"]);
}

#[test]
fn a_failure_speaks_in_the_terms_of_its_link() {
    let project = site("site_url: https://example.invalid/pot/\n");
    Page::new(&project, "docs/a.md")
        .fails_with(
            "the MkDocs site has nothing at `/pot/fag/`; did you mean `/pot/faq/`?",
            "../fag/",
        )
        .fails_with(
            "docs/fag.md does not exist; did you mean `docs/faq.md`?",
            "fag.md",
        )
        .fails_with(
            "docs/faq.md has no anchor `#q-b`; did you mean `#q-a`?",
            "faq.md#q-b",
        );
}

#[test]
fn the_summary_counts_skipped_links_by_reason() {
    site("")
        .file(
            "docs/a.md",
            "[a](faq.md) [b](../../b) [c](../../c) [d]({{d}})\n",
        )
        .run("links")
        .passes()
        .says("2 outside the site")
        .says("1 with a template expression");
}

#[test]
fn a_file_included_from_outside_brings_its_links_to_the_site() {
    let readme = "# A & B\n\n[a](docs/faq.md) [b](#a--b) [c](https://a.invalid/)\n";
    let project = site("markdown_extensions: [pymdownx.snippets]\n")
        .file("README.md", readme)
        .file("docs/shown.md", "```\n--8<-- \"README.md\"\n```\n")
        .file("docs/index.md", "[a](faq.md)\n\n--8<-- \"README.md\"\n");
    project
        .run("links")
        .fails_with("(the link is in README.md, which this page includes)")
        .says("docs/index.md:3")
        .says("3 passed, 2 failed");
    project.run("links --ignore-link 'docs/*,#a--b'").passes();
}

#[test]
fn a_symlinked_page_is_judged_where_readers_meet_it_and_runs_once() {
    let readme = format!("[a](docs/faq.md)\n\n{}", console("$ echo ran >>log"));
    let project = site("").file("README.md", readme);
    project
        .bash("mkdir notes; ln -s ../README.md notes/copy.md")
        .passes();
    project.run("links").passes();
    project.bash("ln -s ../README.md docs/index.md").passes();
    for command in ["-l console", "-l console --failed"] {
        project
            .run(command)
            .fails_with("docs/index.md:1")
            .says(" 1 failed");
    }
    assert_eq!(project.read("log"), "ran\n");
}
