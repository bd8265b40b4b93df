//! Links on a VitePress site.

use super::{Page, repository};
use crate::harness::Project;

fn site(settings: &str, page: &str) -> Project {
    repository(&[
        (
            "site/.vitepress/config/index.ts",
            &format!("export default defineConfig({{ {settings} }})"),
        ),
        ("site/how/b.md", page),
        ("site/how/README.md", ""),
        ("site/how/pic.png", ""),
        ("site/api/index.md", ""),
        ("site/public/demo/index.html", ""),
    ])
}

fn page(project: &Project) -> Page<'_> {
    Page::new(project, "site/how/a.md").flags("--site vitepress")
}

#[test]
fn a_page_has_three_spellings_and_a_folder_needs_its_index() {
    page(&site("", ""))
        .passes(&[
            "b",
            "b.md",
            "/how/b.html",
            "/api/",
            "/api/index",
            "/demo/",
            "![a](pic.png)",
        ])
        .fails(&[
            "b/",
            "./",
            "/api",
            "/public/demo/",
            "<a href='b.md'>a</a>",
            "![a](lost.png)",
        ])
        .skips("outside", &["../../b"]);
}

#[test]
fn the_base_is_added_to_markdown_links_only() {
    page(&site(
        "base: '/pot/', themeConfig: { sidebar: { base: '/x/' } }",
        "",
    ))
    .passes(&["/how/b", "<a href='/pot/how/b'>a</a>"])
    .fails_with("write `/how/b`", "/pot/how/b")
    .skips("outside", &["<a href='/how/b'>a</a>"]);
}

#[test]
fn links_follow_rewritten_routes() {
    page(&site("rewrites: { 'how/:page': 'guide/to/:page' }", ""))
        .passes(&["b", "/guide/to/b", "../../api/"])
        .fails(&["/how/b", "../api/"]);
    page(&site("rewrites(id) { return id }", ""))
        .skips("`rewrites`", &["b", "/api/", "/b", "../b"])
        .fails(&["c"]);
}

#[test]
fn anchors_come_from_headings_and_includes() {
    let text = "# A_b :tada:\n# A b\n# Own {#Mine}\n<!--@include: @/part.md#kept-->\n\n<!-- @include: ../part.md{5,} -->\n";
    let part = "# Cut\n<!-- #region kept -->\n# Kept\n<!-- #endregion kept -->\n# Last\n";
    page(&site("", text).file("site/part.md", part))
        .passes(&["b#a-b", "b#a-b-1", "b#Mine", "b#kept", "b#last"])
        .fails(&["b#a-b-2", "b#A_b", "b#own", "b#cut"]);
    page(&site("", "<script setup>\n</script>\n")).skips("generate that anchor", &["b#a"]);
    page(&site(
        "markdown: { anchor: { slugify(a) { return a } } }",
        "",
    ))
    .skips("setting", &["b#a"]);
}

#[test]
fn a_dynamic_page_covers_only_its_own_routes() {
    page(&site("", "").file("site/api/v-[n].md", ""))
        .skips("generate that page", &["/api/v-2#a"])
        .fails(&["/api/w-2", "/how/v-2"]);
}

#[test]
fn an_excluded_file_is_no_target() {
    page(&site("srcExclude: ['**/README.md']", ""))
        .passes(&["b"])
        .fails_with("`srcExclude` names it", "README.md");
}

#[test]
fn a_missing_include_or_snippet_fails() {
    let text = "<!--@include: ./lost.md-->\n\n<<< @/lost.js#a{2 ts} [Title]\n\n<<< ./pic.png [Title]\n\n```\n<<< @/shown.js\n```\n";
    site("", text)
        .run("links")
        .fails_with("site/lost.js does not exist")
        .says("0 passed, 2 failed");
}

#[test]
fn only_version_2_mends_an_anchor() {
    let with = |version: &str| {
        let manifest = format!(r#"{{"devDependencies": {{"vitepress": "{version}"}}}}"#);
        site("", "## 2 ways\n").file("package.json", manifest)
    };
    page(&with("^1.6.4")).fails(&["b#2-ways"]);
    page(&with("next"))
        .passes(&["b#_2-ways"])
        .skips("some versions", &["b#2-ways"])
        .fails(&["b#3-ways"]);
}

#[test]
fn dots_alone_need_clean_urls() {
    let with = |settings| site(settings, "").file("site/index.md", "");
    page(&with("")).passes(&["../"]).fails(&[".."]);
    page(&with("cleanUrls: true")).passes(&[".."]);
}
