//! Links on an MkDocs site.

use super::{Page, repository};
use crate::harness::Project;

fn site(config: &str, page: &str) -> Project {
    repository(&[
        ("mkdocs.yml", config),
        ("docs/README.md", "# Home\n"),
        ("docs/how/b.md", page),
        ("docs/how/pic.png", ""),
    ])
}

fn page(project: &Project) -> Page<'_> {
    Page::new(project, "docs/how/a.md").flags("--site mkdocs")
}

#[test]
fn markdown_links_name_files_and_others_routes() {
    page(&site("", ""))
        .passes(&[
            "b.md",
            "../b/",
            "../b",
            "../../#home",
            "/how/b/",
            "![a](pic.png)",
            "<img src='../pic.png'>",
        ])
        .fails(&[
            "b/",
            "b",
            "../",
            "/how/b.md",
            "<a href='b.md'>a</a>",
            "<img src='pic.png'>",
        ])
        .skips("outside", &["../../../b/"]);
}

#[test]
fn settings_move_the_routes() {
    page(&site(
        "use_directory_urls: false\nsite_url: https://example.invalid/v1",
        "",
    ))
    .passes(&["b.html", "../index.html", "/v1/how/b.html"])
    .fails(&["b/", "/v1/b.html"])
    .skips("outside", &["/how/b.html"]);
    page(&site(
        "validation: {links: {absolute_links: relative_to_docs}}",
        "# B\n",
    ))
    .passes(&["/how/b.md#b"])
    .fails(&["/how/c.md"]);
    let redirects = "plugins:\n- redirects:\n    redirect_maps: {old.md: how/b.md}";
    page(&site(redirects, "# B\n"))
        .passes(&["/old/#b"])
        .fails(&["/old/#c"]);
}

#[test]
fn an_inherited_config_lies_beneath() {
    let project = site(
        "INHERIT: base/shared.yml\nmarkdown_extensions: {toc: {}}",
        "# B {#c}\n",
    )
    .file(
        "base/shared.yml",
        "use_directory_urls: false\nmarkdown_extensions: {attr_list: {}}",
    );
    page(&project).passes(&["b.html#c"]);
    site("INHERIT: mkdocs.yml", "[a](a.md)")
        .run("links")
        .says("leads in a circle");
}

#[test]
fn a_computed_setting_skips_only_what_depends_on_it() {
    page(&site("site_url: !ENV URL", ""))
        .skips("setting", &["/how/b/"])
        .passes(&["../b/"])
        .fails(&["../c/"]);
    page(&site("use_directory_urls: !ENV [FLAT, true]", ""))
        .skips("setting", &["../b/"])
        .fails(&["c.md"]);
    page(&site(
        "markdown_extensions:\n- toc:\n    slugify: !!python/name:a.b",
        "",
    ))
    .skips("setting", &["b.md#any"])
    .fails(&["c.md#any"]);
}

#[test]
fn attribute_lists_need_their_extension() {
    let text = "#Tight\n## Own {: #mine .a }\n\nText\n{#para}\n\n!!! note\n    ## Inside\n";
    page(&site("", text))
        .passes(&["b.md#tight", "b.md#own-mine-a", "b.md#inside"])
        .fails(&["b.md#mine", "b.md#para"]);
    page(&site(
        "markdown_extensions: [markdown.extensions.extra]",
        text,
    ))
    .starting_with("[](){ #here }\n")
    .passes(&["b.md#mine", "b.md#para", "#here"])
    .fails(&["b.md#own", "[a]()"]);
}

#[test]
fn snippets_start_at_their_base_path() {
    let config = "markdown_extensions:\n- pymdownx.snippets:\n    base_path: [docs, parts]\n    auto_append: [end.md]";
    let text = "--8<--\none.md:2\n; off.md\n--8<--\n\n=== \"Tab\"\n    --8<-- \"two.md:kept\"\n";
    let project = site(config, text)
        .file("parts/one.md", "# Cut\n# One\n")
        .file(
            "parts/two.md",
            "<!-- --8<-- [start:kept] -->\n# Two\n<!-- --8<-- [end:kept] -->\n# Cut\n",
        )
        .file("parts/end.md", "# End\n");
    page(&project)
        .passes(&["b.md#one", "b.md#two", "b.md#end"])
        .fails(&["b.md#cut"]);
}

#[test]
fn plugins_excuse_only_what_they_could_make() {
    page(&site(
        "plugins: [blog, mkdocstrings, macros]",
        "```\n::: a\n{% b %}\n```\n",
    ))
    .skips("`plugins.blog`", &["/blog/2024/a/", "../blog/archive.md"])
    .skips("generate that anchor", &["b.md#__tabbed_1_2", "b.md#fn:1"])
    .fails(&["c.md", "/blogs/", "b.md#a"]);
    page(&site("plugins: [gen-files]", "{% include 'a' %}\n"))
        .skips("`plugins.gen-files`", &["c.md"])
        .skips("generate", &["b.md#a"])
        .fails(&["![a](lost.png)"]);
}

#[test]
fn markdown_inside_html_has_links_and_anchors() {
    let page = "<div id=\"box\" markdown>\n## Hi\n[a](#hi) [b](#box)\n![c](lost.png)\n</div>\n";
    repository(&[
        ("mkdocs.yml", "markdown_extensions: [md_in_html]\n"),
        ("docs/a.md", page),
    ])
    .run("links")
    .fails_with("docs/a.md:4")
    .says("2 passed, 1 failed");
}

#[test]
fn drafts_and_excluded_files_are_no_targets() {
    let config = "exclude_docs: |\n  *.py  # Scripts\n  /old/\n  !keep.py\ndraft_docs: soon.md\n\
                  plugins: [blog, {exclude: {glob: ['*.tmp'], regex: ['.*bak']}}]";
    let project = site(config, "").file("docs/blog/posts/p.md", "---\ndraft: true\n---\n");
    let left_out = [
        "a.py",
        "../old/a.md",
        "soon.md",
        "a.tmp",
        "a.bak",
        ".a.md",
        "../templates/a.md",
        "README.md",
    ];
    for name in left_out.iter().chain(&["keep.py", "index.md"]) {
        project.write(&format!("docs/how/{name}"), "");
    }
    page(&project)
        .passes(&["keep.py"])
        .fails(&left_out)
        .fails(&["/old/a/", "../soon/", "../blog/posts/p.md"]);
}

#[test]
fn a_plugin_that_moves_pages_is_named() {
    page(&site("plugins: [i18n]", "").file("docs/how/tea.en.md", ""))
        .skips("`plugins.i18n`", &["tea.md", "/fr/how/b/", "../b/"])
        .passes(&["b.md"])
        .fails(&["tae.md", "/fr/lost/"]);
}

#[test]
fn a_tab_may_have_an_anchor_that_ends_in_its_title() {
    let config = "markdown_extensions:\n- pymdownx.tabbed:\n    slugify: !!python/name:a.b";
    let text = "## Set up\n\n=== \"On macOS\"\n\n    Text\n";
    page(&site(config, text))
        .skips(
            "generate that anchor",
            &["b.md#on-macos", "b.md#set-up-on-macos_1"],
        )
        .fails(&["b.md#on-linux"]);
    page(&site("", text)).fails(&["b.md#on-macos"]);
}

#[test]
fn a_target_may_have_a_space() {
    page(&site("", "").file("docs/how/c d.md", ""))
        .passes(&["c d.md"])
        .fails_with("does not exist", "c e.md");
}

#[test]
fn a_missing_snippet_fails_unless_its_place_is_unknown() {
    let text = "```\n--8<-- \"lost.py\"\n```\n\n--8<-- \"https://example.invalid/a.md\"\n";
    site("markdown_extensions: [pymdownx.snippets]", text)
        .run("links")
        .fails_with("broken include: lost.py does not exist")
        .says("0 passed, 1 failed");
    let computed = "markdown_extensions:\n- pymdownx.snippets:\n    base_path: !relative";
    site(computed, text).run("links --allow-empty").passes();
}

#[test]
fn a_redirect_to_a_missing_page_is_dead() {
    let redirects = "plugins:\n- redirects:\n    redirect_maps: \
        {a.md: lost.md, b.md: 'how/b.md#b', c.md: 'https://a.invalid/c.md'}";
    page(&site(redirects, "# B\n"))
        .passes(&["/b/", "/c/"])
        .fails_with("lost.md does not exist", "/a/");
}
