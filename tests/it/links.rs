//! Links, images and anchors.

mod docusaurus;
mod foreign;
mod github;
mod hugo;
mod mdbook;
mod mkdocs;
mod online;
mod sites;
mod vitepress;

use crate::harness::{Project, console};

const TARGET: &str = "# Setup\n# Setup\n## Use `foo` *now*!\n## Über 🚀 uns\n<a name=\"Named\"></a> <p id=\"para\">x</p>\n";

fn linking(text: &str) -> Project {
    Project::document(&[text, "\n"])
        .file("sub/Other page.md", TARGET)
        .file("sub/a.png", "")
        .file(".git/HEAD", "")
}

#[test]
fn anchors_follow_github_even_outside_the_run() {
    for anchor in [
        "setup",
        "setup-1",
        "use-foo-now",
        "über--uns",
        "%C3%BCber--uns",
        "Named",
        "para",
    ] {
        linking(&format!("[a](sub/Other%20page.md#{anchor})"))
            .run("links doc.md")
            .passes()
            .says("1 passed");
    }
    for anchor in ["setup-2", "usefoonow", "missing"] {
        linking(&format!("[a](sub/Other%20page.md#{anchor})"))
            .run("links doc.md")
            .fails_with(&format!("has no anchor `#{anchor}`"));
    }
}

#[test]
fn every_kind_of_link_is_checked() {
    for link in [
        "[a](PATH)",
        "![a](PATH?raw=1)",
        "[a][r]\n\n[r]: PATH",
        "<a href='/PATH'>a</a>",
        "<img src=PATH>",
    ] {
        linking(&link.replace("PATH", "sub/a.png"))
            .run("links")
            .passes()
            .says("1 passed");
        linking(&link.replace("PATH", "sub/b.png"))
            .run("links")
            .fails_with("doc.md:1")
            .says("did you mean `sub/a.png`");
    }
    linking("`[a](missing)` <!-- [a](missing) -->")
        .run("links")
        .exits(4);
}

#[test]
fn a_slip_is_explained() {
    linking("[a](Sub/a.png)")
        .run("links")
        .fails_with("in this letter case");
    linking("# Install\n[a](#instal)")
        .run("links")
        .fails_with("did you mean `#install`");
}

#[test]
fn each_of_many_slips_gets_its_suggestion() {
    let section = |n| format!("## Part number {n}\n\n[a](#prat-number-{n})\n\n");
    let outcome = linking(&(0..300).map(section).collect::<String>()).run("links --format json");
    for n in 0..300 {
        outcome.fails_with(&format!(
            "`#prat-number-{n}`; did you mean `#part-number-{n}`?"
        ));
    }
}

#[test]
fn links_and_commands_can_be_checked_apart() {
    let project = Project::document(&[&console("$ touch ran"), "[a](missing)\n"]);
    project.run("links").fails_with("missing does not exist");
    assert!(!project.exists("ran"));
    project.run("").fails_with("missing does not exist");
    project.run("--no-links").passes();
}

#[test]
fn github_finds_an_anchor_in_capitals_but_a_browser_does_not() {
    let project = linking("").file("page.html", "<p id=\"low\">");
    Page::new(&project, "doc.md")
        .passes(&["sub/Other%20page.md#SETUP", "page.html#low"])
        .fails(&["sub/Other%20page.md#SET", "page.html#LOW"]);
}

#[test]
fn a_template_is_skipped_unless_a_file_has_its_name() {
    let project = linking("").file("{{name}}/README.md", "# A\n");
    Page::new(&project, "doc.md")
        .passes(&["{{name}}/README.md#a"])
        .fails(&["{{name}}/README.md#b"])
        .skips(
            "template",
            &["{{base}}/a", "${HOME}/a", "#{{id}}", "https://{{host}}/"],
        );
}

#[test]
fn ignored_targets_match_as_they_are_written() {
    let project = linking("");
    Page::new(&project, "doc.md")
        .flags("--ignore-link 'gen/*' --ignore-link '*%20x.md'")
        .skips("--ignore-link", &["gen/a/b.md#c", "a%20x.md"])
        .fails(&["./gen/a.md", "general.md"]);
}

/// A document that is written anew for each list of links, to check the verdict on each.
struct Page<'a> {
    project: &'a Project,
    path: &'a str,
    flags: &'a str,
    /// What stands before the links.
    start: &'a str,
}

impl<'a> Page<'a> {
    fn new(project: &'a Project, path: &'a str) -> Self {
        Self {
            project,
            path,
            flags: "",
            start: "",
        }
    }

    fn flags(self, flags: &'a str) -> Self {
        Self { flags, ..self }
    }

    fn starting_with(self, start: &'a str) -> Self {
        Self { start, ..self }
    }

    #[track_caller]
    fn passes(self, links: &[&str]) -> Self {
        self.gives("passed", "", links)
    }

    #[track_caller]
    fn fails(self, links: &[&str]) -> Self {
        self.gives("failed", "broken ", links)
    }

    #[track_caller]
    fn fails_with(self, cause: &str, link: &str) -> Self {
        self.gives("failed", cause, &[link])
    }

    #[track_caller]
    fn skips(self, reason: &str, links: &[&str]) -> Self {
        self.gives("skipped", reason, links)
    }

    /// Each of `links` is a target, or whole markup if it starts as that does.
    #[track_caller]
    fn gives(self, status: &str, words: &str, links: &[&str]) -> Self {
        let mut text = format!("{}\n", self.start);
        for link in links {
            if link.starts_with(['[', '!', '<']) {
                text += &format!("See {link}\n\n");
            } else {
                text += &format!("See [a]({link})\n\n");
            }
        }
        self.project.write(self.path, text);
        let outcome = self
            .project
            .run(&format!("links --format json {} {}", self.flags, self.path));
        let report = outcome.json();
        let steps = report["documents"][0]["steps"].as_array().unwrap();
        assert_eq!(steps.len(), links.len(), "{outcome}");
        for (step, link) in steps.iter().zip(links) {
            assert_eq!(step["status"], status, "{link}: {step}");
            assert!(step.to_string().contains(words), "{link}: {step}");
        }
        self
    }
}

/// A repository with these files.
fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::new().file(".git/HEAD", "");
    for (path, content) in files {
        project.write(path, content);
    }
    project
}
