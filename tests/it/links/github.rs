//! Links as a reader meets them on GitHub.

use super::{Page, repository};
use crate::harness::{Project, console, needs};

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

#[test]
fn what_lies_on_this_disk_alone_does_not_count() {
    let project = repository(&[
        ("beside.md", ""),
        ("clone/.git/HEAD", ""),
        ("clone/.git/info/exclude", "mine.md\n"),
        ("clone/.gitignore", "out/\n*.log\n!keep.*\n"),
        ("clone/out/keep.md", ""),
        ("clone/logs/a.log", ""),
        ("clone/keep.log", ""),
        ("clone/mine.md", ""),
    ]);
    project
        .bash("cd clone; ln -s ../beside.md away.md; ln -s out built; ln -s keep.log near")
        .passes();
    Page::new(&project, "clone/doc.md")
        .passes(&["keep.log", "/keep.log", "near", "./", "/"])
        .fails_with("out of the repository", "../beside.md")
        .fails(&["../clone/keep.log", "/../beside.md", "away.md", ".."])
        .fails_with("git ignores clone/out/keep.md", "out/keep.md")
        .fails(&["out/", "built/keep.md", "mine.md", "![a](logs/a.log)"])
        .fails_with("holds no file", "logs")
        .fails_with("into .git", ".git/HEAD")
        .fails_with("one machine's disk", "FILE:///home/a.md")
        .fails(&[
            r"C:\docs\a.md",
            "d:/a.md",
            "vscode://file/home/a.md",
            "~/a.md",
        ]);
    Page::new(&project, "clone/out/notes.md").passes(&["keep.md", "../../beside.md"]);
}

#[test]
fn a_tracked_file_counts_whatever_an_ignore_file_says() {
    needs!("git");
    let project = Project::new()
        .file(".gitignore", "out\n")
        .file("out/a.md", "")
        .file("out/b.md", "");
    project.bash("git init -q && git add -f out/a.md").passes();
    Page::new(&project, "doc.md")
        .passes(&["out/a.md", "out"])
        .fails(&["out/b.md"]);
}

#[test]
fn githubs_own_pages_are_two_folders_above_the_root() {
    let project = repository(&[("LICENSE", "")]);
    Page::new(&project, "docs/a.md")
        .skips(
            "on GitHub",
            &["../../../wiki/Home#a", "/../../pulls?q=a", "../../../"],
        )
        .fails(&["../../wiki", "../../../wikki", "../../../../issues"]);
    Page::new(&project, ".github/PULL_REQUEST_TEMPLATE.md")
        .skips("on GitHub", &["../blob/main/LICENSE"])
        .fails(&["../LICENCE"]);
}

#[test]
fn anchors_that_github_or_the_browser_knows_pass() {
    let project = repository(&[("b.md", "# B\n"), ("sub/readme.md", "")]);
    Page::new(&project, "README.md")
        .passes(&[
            "#readme",
            "#readme-ov-file",
            "sub/readme.md#readme",
            "b.md#:~:text=a",
            "b.md#b:~:text=a",
        ])
        .fails(&[
            "b.md#readme",
            "b.md#c:~:text=a",
            "c.md#:~:text=a",
            "lost/README.md#readme",
        ]);
}

#[test]
fn the_pages_of_dot_github_are_checked_and_never_run() {
    let page = format!("{}\n[a](../lost.md)\n", console("$ touch ran"));
    let project = Project::session("$ true")
        .file(".github/SUPPORT.md", page)
        .file(".other/a.md", "[a](lost.md)\n");
    for command in ["links", "", "--failed", "--chain"] {
        project
            .run(command)
            .fails_with(".github/SUPPORT.md:5")
            .says(" 1 failed");
    }
    for command in ["--no-links", "--exclude .github", "doc.md"] {
        project.run(command).passes();
    }
    assert!(!project.exists("ran"));
}

#[test]
fn github_leads_neither_through_a_symlink_nor_into_a_submodule() {
    let project = repository(&[("real/a.md", ""), ("lib/.git", ""), ("lib/src/a.md", "")]);
    project.bash("ln -s real alias").passes();
    Page::new(&project, "doc.md")
        .passes(&["real/a.md", "alias"])
        .fails_with("alias is a symlink", "alias/a.md")
        .fails_with("lib is a submodule", "lib/src/a.md")
        .skips("submodule", &["lib/"]);
    Page::new(&project, "lib/doc.md").passes(&["src/a.md", "./"]);
}

#[test]
fn an_anchor_that_is_not_looked_for_does_not_pass() {
    let project = repository(&[("a.rst", "A\n=\n"), ("a.pdf", ""), ("a.rs", "\n")]);
    Page::new(&project, "doc.md")
        .passes(&["a.pdf#page=2", "a.rs#L1"])
        .skips("not read", &["a.rst#lost", "a.pdf#b", "a.rs#main"])
        .fails(&["b.rst#a"]);
    project.write("doc.md", "[a](a.rst#a) [b](a.rst)\n");
    project.run("links doc.md a.rst").passes().says("1 skipped");
}

#[test]
fn a_cases_link_settings_reach_no_other_case() {
    let session = console("$ touch ran");
    for setting in ["links=false", "ignore-link=*.md"] {
        let project = Project::document(&[
            "<!-- shimdoc set cases=2 workdir=. -->\n\n## One\n\n",
            &format!("<!-- shimdoc set {setting} -->\n\n[a](one.md)\n\n{session}"),
            &format!("\n## Two\n\n[a](two.md)\n\n{session}"),
        ]);
        for command in ["links --strict -l none,console", "-l console"] {
            assert!(!project.exists("ran"));
            project
                .run(command)
                .fails_with("two.md does not exist")
                .says(" 1 failed")
                .omits("one.md does not");
        }
    }
}
