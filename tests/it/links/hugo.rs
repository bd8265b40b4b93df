//! Links on a Hugo site.

use super::{Page, repository};
use crate::harness::Project;

fn site(config: &str) -> Project {
    repository(&[
        ("hugo.toml", config),
        (
            "content/how/My Page.md",
            "## --top\n## Own {id=\"mine\"}\n\nWord\n: meaning\n",
        ),
        (
            "content/how/deep/c.md",
            "+++\nslug = 'd'\naliases = ['e', '/f/']\n+++\n",
        ),
        ("content/trip/index.md", "{ \"url\": \"/journey\" }\n"),
        ("content/trip/map.png", ""),
        ("content/trip/part.md", ""),
        ("static/a.txt", ""),
    ])
}

fn page(project: &Project) -> Page<'_> {
    Page::new(project, "content/how/a.md").flags("--site hugo")
}

#[test]
fn routes_follow_paths_front_matter_and_bundles() {
    page(&site("baseURL = 'https://example.invalid/pot/'"))
        .passes(&[
            "../my-page/#mine",
            "../my-page/#top",
            "..",
            "/pot/",
            "../deep/d",
            "../deep/e/",
            "/pot/f",
            "/pot/journey/map.png",
        ])
        .fails(&[
            "My%20Page.md",
            "../my-page/#own",
            "../my-page/#word",
            "../deep/",
            "/pot/trip/",
            "/pot/trip/part/",
            "/pot/b.txt",
        ])
        .skips("outside", &["/how/"])
        .skips(
            "generate that page",
            &["/pot/categories/a/", "../index.xml", "../page/2/"],
        );
}

#[test]
fn a_reference_is_looked_for_nearby_at_the_root_and_by_name() {
    let project = site("")
        .file("content/x/twin.md", "")
        .file("content/y/twin.md", "");
    Page::new(&project, "content/how/a.md")
        .starting_with("`{{</* ref \"lost\" */>}}`\n")
        .passes(&[
            r#"{{< ref "deep/c.md" >}}"#,
            r#"{{< ref "trip" >}}"#,
            r#"{{% relref "c" %}}"#,
            r#"{{< relref "my page.md" >}}#mine"#,
            r#"<a href="{{< ref "/how" >}}">a</a>"#,
            "[a][b]\n\n[b]: {{< ref \"x/twin\" >}}",
        ])
        .fails(&[
            r#"{{< ref "deep/d" >}}"#,
            r##"{{< ref "#lost" >}}"##,
            r#"<b>{{< ref "lost" >}}</b>"#,
        ])
        .fails_with("has 2 pages named `twin`", r#"{{< ref "twin" >}}"#);
}

#[test]
fn a_link_hook_reads_plain_targets_as_references() {
    let embedded =
        site("markup.goldmark.renderHooks.link.useEmbedded = 'always'").file("assets/b.pdf", "");
    page(&embedded)
        .passes(&["deep/C.md", "/how/my-page#mine", "../my-page/", "/b.pdf"])
        .fails(&["lost.md", "g", "<a href='deep/c.md'>a</a>"]);
    let with_hook = |text| {
        site("")
            .file("layouts/_markup/render-link.html", text)
            .file("LICENSE", "")
    };
    page(&with_hook("{{ .Page.GetPage .Destination }}"))
        .passes(&["deep/c.md"])
        .skips("link hook", &["g", "../my-page/#mine"])
        .fails(&["lost.md", "/lost/", "../my-page/#lost", "../../LICENSE"]);
    page(&with_hook("<a href=\"{{ .Destination }}\" target=_blank>")).fails(&["deep/c.md", "g"]);
}

#[test]
fn languages_add_their_prefix() {
    let project = repository(&[
        ("config/_default/config.yaml", "baseURL: /"),
        (
            "config/_default/languages.yaml",
            "en: {contentDir: text/en}\nfr: {contentDir: text/fr}",
        ),
        ("text/en/tea.md", ""),
        ("text/fr/the.md", ""),
    ]);
    Page::new(&project, "text/fr/a.md")
        .passes(&[
            "/tea/",
            "/fr/the/",
            "../the/",
            r#"{{< ref path="tea" lang="en" >}}"#,
        ])
        .fails(&["/fr/tea/", r#"{{< ref "tea" >}}"#]);
    page(&site("[languages.en]\n[languages.de]").file("content/how/b.de.md", ""))
        .passes(&["/de/how/b/"])
        .fails(&["/how/b/"]);
}

#[test]
fn mounts_replace_the_content_folder() {
    let project = repository(&[
        (
            "site/hugo.json",
            r#"{"module": {"mounts": [{"source": "../docs", "target": "content/manual"}]}}"#,
        ),
        ("docs/b.md", ""),
    ]);
    Page::new(&project, "docs/a.md")
        .passes(&["/manual/b/"])
        .fails(&["/b/"]);
}

#[test]
fn another_programs_config_makes_no_site() {
    let project = repository(&[("config.toml", "not toml"), ("content/b.md", "")]);
    Page::new(&project, "content/a.md").fails(&["/b/"]);
    project.run("links").omits("config.toml");
}

#[test]
fn what_templates_make_is_skipped_and_no_more() {
    let config = "theme = 'away'\npermalinks.news = '/:year/:slug/'\ntaxonomies.author = 'authors'\n\
                  markup.goldmark.parser.autoDefinitionTermID = true";
    let project = site(config).file("content/books/_content.gotmpl", "").file(
        "content/own.md",
        "{{< figure src=\"a\" >}} {{</* tabs */>}}\n",
    );
    page(&project)
        .passes(&["../my-page/#word"])
        .skips("`permalinks`", &["/2024/a/", "/news/a/"])
        .skips("generate that page", &["/authors/a/", "/books/a/"])
        .skips("theme", &["/css/a.css"])
        .fails(&["/tags/a/", "/how/lost/", "lost.md", "/own/#a"]);
}

#[test]
fn a_file_that_a_shortcode_names_is_a_fragment() {
    let project = site("").file("content/all.md", "{{% include \"/how/a\" %}}\n");
    page(&project).skips("the page that includes", &["#elsewhere"]);
    Page::new(&project, "content/how/_index.md").fails(&["#elsewhere"]);
}

#[test]
fn highlighted_code_holds_no_links() {
    page(&site(""))
        .starting_with("{{< highlight html >}}\n<a href=\"/lost/\">a</a>\n{{< /highlight >}}\n")
        .fails(&["/also-lost/"]);
}

#[test]
fn an_images_text_is_in_a_slug_and_footnotes_have_anchors() {
    let text = "## Pic ![alt](/a.txt)\n\nText[^a]\n\n[^a]: Note\n";
    page(&site("").file("content/how/b.md", text))
        .passes(&["../b/#pic-alt"])
        .fails(&["../b/#pic"])
        .skips("generate that anchor", &["../b/#fn:1"]);
}

#[test]
fn pages_that_are_not_built_are_no_targets() {
    let with_pages = |config| {
        site(config)
            .file(
                "content/draft/index.md",
                "---\ndraft: true\naliases: [/sketch/]\n---\n",
            )
            .file("content/draft/a.png", "")
            .file(
                "content/later.md",
                "+++\ndate = 2999-01-01T10:00:00Z\n+++\n",
            )
            .file("content/over.md", "---\nexpiryDate: 2001-01-01\n---\n")
            .file(
                "content/out.md",
                "---\ndate: 2999-01-01\npublishDate: 2001-01-01\n---\n",
            )
            .file(
                "content/parts/_index.md",
                "---\ncascade: {build: {render: never}}\n---\n",
            )
            .file("content/parts/a.md", "")
            .file("content/parts/b.md", "---\nbuild: {render: always}\n---\n")
            .file("content/x.tmp.md", "")
    };
    let timed = [
        "/draft/",
        "/sketch/",
        "/draft/a.png",
        "/later/",
        r#"{{< ref "over" >}}"#,
    ];
    page(&with_pages(r"ignoreFiles = ['\.tmp\.md$']"))
        .passes(&["/out/", "/parts/b/"])
        .fails(&timed)
        .fails_with("not to render", "/parts/a/")
        .fails_with("`ignoreFiles`", "/x.tmp/");
    page(&with_pages(
        "buildDrafts = true\nbuildFuture = true\nbuildExpired = true",
    ))
    .passes(&timed);
    let mount =
        "[[module.mounts]]\nsource = 'content'\ntarget = 'content'\nexcludeFiles = 'out.md'";
    page(&with_pages(mount)).fails_with("`module.mounts`", "/out/");
    page(
        &site("disableLanguages = ['de']\n[languages.en]\n[languages.de]")
            .file("content/b.de.md", ""),
    )
    .fails_with("language is disabled", "/de/b/");
}

#[test]
fn a_key_that_moves_routes_is_named() {
    for (config, key, link) in [
        ("uglyURLs.how = true", "`uglyURLs`", "/how/my-page.html"),
        ("removePathAccents = true", "`removePathAccents`", "/creme/"),
        ("disableAliases = true", "`disableAliases`", "/f/"),
        (
            "outputFormats.text.baseName = 'llms'",
            "`outputFormats`",
            "/llms.txt",
        ),
        (
            "[[cascade]]\ndraft = true\ntarget.path = '/how/**'",
            "`cascade`",
            "/how/my-page/",
        ),
    ] {
        page(&site(config).file("content/crème.md", ""))
            .skips(key, &[link])
            .passes(&["/journey/"])
            .fails(&["/lost/"]);
    }
    page(&site("baseURL = '/pot/'\ncanonifyURLs = true"))
        .passes(&["/journey/"])
        .fails(&["/lost/"]);
}

#[test]
fn a_documents_own_settings_reach_its_references() {
    let project = site("").file(
        "content/off.md",
        "<!-- shimdoc set links=false -->\n\n{{< ref \"lost\" >}}\n",
    );
    project.run("--allow-empty").passes();
    page(&project)
        .starting_with("<!-- shimdoc set ignore-link=*lost* -->\n")
        .skips("--ignore-link", &[r#"{{< ref "lost" >}}"#]);
}

#[test]
fn a_leaf_bundles_reference_starts_above_it_unless_it_climbs_to_a_file() {
    let project = site("").file("content/how/b c.md", "");
    Page::new(&project, "content/how/leaf/index.md")
        .passes(&[r#"{{< ref "./b%20c" >}}"#, r#"{{< ref "../b c.md" >}}"#])
        .fails(&[r#"{{< ref "../b c" >}}"#]);
    Page::new(&project, "content/leaf/index.md").fails(&[r#"{{< ref "../how/b c" >}}"#]);
}

#[test]
fn a_page_without_html_is_left_to_its_outputs() {
    let project = site("").file("content/feed.md", "---\noutputs: [rss]\n---\n");
    page(&project).skips("`outputs`", &["/feed/"]);
}
