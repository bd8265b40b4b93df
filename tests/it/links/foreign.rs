//! Links on the sites of generators that are not modelled.

use super::{Page, repository};

#[test]
fn a_route_is_skipped_with_the_generators_name() {
    for (generator, config, content) in [
        ("Jekyll", "site/_config.yml", ""),
        ("Sphinx", "site/conf.py", ""),
        ("Astro", "site/astro.config.mts", ""),
        ("Zola", "site/config.toml", "base_url = '/'"),
        ("Eleventy", "site/.eleventy.js", ""),
        ("Next", "site/next.config.mjs", ""),
    ] {
        let project = repository(&[(config, content)]);
        for document in ["site/text/a.md", "docs/a.md"] {
            Page::new(&project, document)
                .skips(
                    generator,
                    &[
                        "/b/",
                        "../b#c",
                        "b.html",
                        "v1.2",
                        "../../../../b/",
                        "/feed.xml",
                    ],
                )
                .fails(&["b.md", "![a](/b.png)", "b.pdf", "LICENCE"]);
        }
        project.run("links docs").says("LICENCE");
        Page::new(&project, "README.md").fails(&["/b/"]);
        Page::new(&project, "site/a.md")
            .flags("--site github")
            .fails(&["/b/"]);
    }
    Page::new(&repository(&[("config.toml", "port = 1")]), "a.md").fails(&["/b/"]);
}

#[test]
fn a_file_that_may_be_served_from_another_folder_is_skipped() {
    let project = repository(&[
        ("zola.toml", ""),
        ("static/img/a.png", ""),
        ("content/how/b.md", ""),
    ]);
    Page::new(&project, "content/a.md")
        .passes(&["how/b.md"])
        .skips(
            "Zola",
            &[
                "![a](/img/a.png)",
                "![a](/base/img/a.png)",
                "![a](../img/a.png)",
                "@/how/b.md",
            ],
        )
        .fails(&["![a](/img/b.png)", "@/how/c.md", "b.md", "![a](pics/a.png)"]);
}

#[test]
fn an_anchor_fails_only_if_the_page_has_nothing_like_it() {
    let project = repository(&[
        ("_config.yml", ""),
        ("b.md", "## 1. Q & A\n\nText\n{: #own}\n"),
    ]);
    Page::new(&project, "a.md")
        .skips("Jekyll", &["b.md#q-a", "b.md#own"])
        .fails(&["b.md#faq", "#lost"]);
}

#[test]
fn this_disk_vouches_for_no_route() {
    let project = repository(&[("_config.yml", ""), ("how/b.md", ""), ("img/a.png", "")]);
    Page::new(&project, "how/a.md").skips("Jekyll", &["/img/", "../img/"]);
    Page::new(&project, "README.md").passes(&["img/"]);
    let on_disk = project.bash("pwd").stdout.trim().to_owned() + "/img/a.png";
    Page::new(&project, "how/a.md").fails(&[&on_disk]);
}
