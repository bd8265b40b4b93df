//! Links as a reader meets them on GitHub.

use super::{Page, repository};

#[test]
fn the_files_of_pictures_and_videos_are_checked() {
    let project = repository(&[("a,b.png", ""), ("c.png", "")]);
    Page::new(&project, "doc.md")
        .passes(&[
            "<source srcset='a,b.png 2x'>",
            "<video src='c.png#t=3'></video>",
        ])
        .fails(&[
            "<video src='lost.mp4'></video>",
            "<video poster='lost.png'></video>",
            "<audio><source src='lost.ogg'></audio>",
            "<track src='lost.vtt'>",
        ]);
    project.write(
        "doc.md",
        "<img src=c.png srcset='c.png, a,b.png 2x,\n lost.png 3x'>\n",
    );
    project
        .run("links")
        .fails_with("3 passed, 1 failed")
        .says("lost.png does not exist");
}

#[test]
fn a_bare_url_is_a_link_in_prose_alone() {
    let text = "At https://a.invalid/x_(y)/__init__.py, (www.b.invalid/c) or **http://c.invalid**.\n\n\
                `http://no.invalid` <code>http://no.invalid</code> <a href=doc.md>http://no.invalid</a>\n\
                [http://no.invalid](doc.md) nohttp://no.invalid http:// and nowww.no.invalid\n\n\
                <div>http://no.invalid</div>\n\n<!-- shimdoc skip-links -->\nhttp://d.invalid\n";
    let report = repository(&[("doc.md", text)])
        .run("links --format json")
        .json();
    let steps = report["documents"][0]["steps"].as_array().unwrap();
    let found = Vec::from_iter(steps.iter().map(|step| step["command"].as_str().unwrap()));
    let expected = [
        "https://a.invalid/x_(y)/__init__.py",
        "http://www.b.invalid/c",
        "http://c.invalid",
        "doc.md",
        "doc.md",
        "http://d.invalid",
    ];
    assert_eq!(found, expected);
    assert_eq!(report["skipped_links"]["by skip-links"], 1);
}

#[test]
fn a_target_with_a_bare_space_fails_and_prose_is_left_alone() {
    let project = repository(&[("my page.md", "")]);
    let prose =
        r"f[i](a, b.c) \[a](b c.md) `[a](b c.md)` $[a](b c.d)$ [sic](as it says) a](b c.md)";
    Page::new(&project, "doc.md")
        .starting_with(prose)
        .passes(&["[a](<my page.md>)"])
        .fails(&[
            "my page.md",
            "#two words",
            "[*a*](my page.md#b \"c\")",
            "https://a.invalid/b c",
        ])
        .fails_with("broken image: a space", "![a](shot (1).png)")
        .skips("template", &["{{ site.base }}/a"]);
}
