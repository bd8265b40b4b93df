//! Links on a Docusaurus site.

use super::{Page, repository};
use crate::harness::Project;

fn site(settings: &str, docs_options: &str) -> Project {
    let config = format!(
        "const config = {{ baseUrl: '/', {settings}
           presets: [['classic', /** @type {{Options}} */ ({{ docs: {{ {docs_options} }} }})]] }};
         export default config;"
    );
    repository(&[
        ("docusaurus.config.js", &config),
        ("docs/1-how/2-b.md", "# B\n## Own {#Mine}\n"),
        ("docs/1-how/README.md", "# Title\n## How\n"),
        ("docs/api/api.mdx", ""),
        ("docs/api/c.md", "---\nslug: other\n---\n"),
        ("src/pages/team/index.tsx", ""),
        ("static/files/a.pdf", ""),
    ])
}

fn page(project: &Project) -> Page<'_> {
    Page::new(project, "docs/1-how/a.md").flags("--site docusaurus")
}

#[test]
fn routes_lose_numbers_and_follow_front_matter() {
    page(&site("", ""))
        .passes(&[
            "b#Mine",
            "b/",
            "./#how",
            "/docs/api",
            "../api/other",
            "/team",
            "/files/a.pdf",
        ])
        .passes(&["<Link to=\"/docs/how/b\">a</Link>"])
        .fails(&[
            "2-b",
            "b#mine",
            "b#own",
            "./#title",
            "/docs/api/api",
            "../api/c",
            "/files/b.pdf",
        ])
        .fails(&["<Link to=\"/docs/how/c\">a</Link>"])
        .skips("outside", &["/pricing"])
        .skips("generate that page", &["/docs/category/a", "../tags/a"]);
}

#[test]
fn files_are_looked_for_by_how_their_path_starts() {
    page(&site("", "").file("docs/_part.md", ""))
        .passes(&[
            "./2-b.md",
            "2-b.md",
            "api/c.md",
            "docs/api/c.md",
            "/api/c.md",
            "@site/docs/api/c.md",
        ])
        .fails(&["./api/c.md", "/2-b.md", "<a href=\"2-b.md\">a</a>"])
        .fails_with("leaves docs/_part.md out", "../_part.md");
}

#[test]
fn settings_move_the_routes() {
    page(&site(
        "baseUrl: '/pot/', trailingSlash: true,",
        "routeBasePath: 'guide'",
    ))
    .passes(&[
        "../b",
        "/guide/how/b",
        "/pot/guide/how/b/",
        "![a](/pot/files/a.pdf)",
    ])
    .fails(&["b", "/pot/guide/c", "../index.html"]);
    page(&site("", "routeBasePath: '/'"))
        .passes(&["/how/b", "/team"])
        .fails(&["/pricing"])
        .skips("outside", &["/blog/a", "/search"]);
    page(&site("", "routeBasePath: process.env.BASE"))
        .passes(&["b"])
        .fails(&["c"])
        .skips("setting", &["/docs/how/b"]);
}

#[test]
fn plugins_and_versions_are_roots_of_their_own() {
    let plugin = "plugins: [['@docusaurus/plugin-content-docs', { id: 'x', path: 'more', routeBasePath: 'more' }]],";
    let project = site(plugin, "")
        .file("more/m.md", "")
        .file("versions.json", "[\"1.0\"]")
        .file("versioned_docs/version-1.0/old.md", "");
    page(&project)
        .passes(&["/more/m", "/docs/old", "b"])
        .fails(&["../old", "/docs/how/b"])
        .skips("`versions`", &["../../docs/how/b"])
        .skips("generate that page", &["/docs/1.0/a", "/docs/next/a"]);
    Page::new(&project, "more/a.md")
        .passes(&["m"])
        .fails(&["n"]);
    Page::new(&project, "versioned_docs/version-1.0/a.md")
        .passes(&["old", "/old.md"])
        .fails(&["how/b", "/api/c.md"]);
}

#[test]
fn imported_markdown_joins_the_page_and_a_script_may_add_anything() {
    let project = site("", "")
        .file("docs/_used.mdx", "## Used {/* #kept */}\n")
        .file("docs/_idle.mdx", "## Idle\n")
        .file(
            "docs/whole.mdx",
            "import Used from './_used.mdx';\nimport Idle from '@site/docs/_idle.mdx';\n\
             import Tabs from '@theme/Tabs';\n\n<Used a=\"b\" />\n\n<Tabs />\n",
        )
        .file(
            "docs/own.mdx",
            "import {Table} from '@site/src/Table';\n\n<Table />\n",
        );
    page(&project)
        .passes(&["../whole#kept"])
        .fails(&["../whole#idle", "../whole#used"])
        .skips("generate that anchor", &["../own#any"]);
}

#[test]
fn drafts_and_excluded_files_are_no_targets() {
    let draft = "---\ndraft: true\n---\n";
    let project = site(
        "",
        "include: ['{1-how,api}/**/*.{md,mdx}'], exclude: ['**/old-*']",
    )
    .file("docs/api/soon.md", draft)
    .file("docs/api/old-a.md", "")
    .file("docs/api/_kept.md", "")
    .file("docs/notes.md", "");
    page(&project)
        .passes(&["../api/_kept.md"])
        .fails_with("it is a draft", "../api/soon.md")
        .fails_with("`exclude` names it", "/docs/api/old-a")
        .fails_with("`include` does not", "../notes.md");
    page(&project)
        .starting_with(draft)
        .skips("draft", &["../api/soon"]);
    page(&site("", "exclude: hidden"))
        .skips("`exclude`", &["b"])
        .fails(&["c", "b#c"]);
}

#[test]
fn a_key_that_moves_routes_is_named() {
    page(&site("", "numberPrefixParser: (name) => name"))
        .skips("`numberPrefixParser`", &["b", "2-b"])
        .passes(&["2-b.md"]);
    let plugin = "plugins: [['client-redirects', { redirects: [{ from: '/docs/was', to: '/' }], createRedirects(a) {} }]],";
    page(&site(plugin, ""))
        .passes(&["/docs/was"])
        .skips("`createRedirects`", &["/docs/old/other"])
        .fails(&["/docs/lost"]);
}

#[test]
fn an_import_of_missing_markdown_fails() {
    let text = "import A from './_lost.mdx';\nimport B from 'package/README.md';\n\n```js\nimport C from './c.md';\n```\n";
    site("", "")
        .file("docs/a.mdx", text)
        .run("links")
        .fails_with("broken include")
        .says("0 passed, 1 failed");
}
