//! HTML's `<pre>` elements as blocks.

use crate::harness::{Project, console};

const MISMATCH: &str = "the output is not as the document says";
const PAIRS: &str = "-l in,console --scripts --output-language out --match exact";

#[test]
fn a_pre_has_the_text_that_a_browser_shows() {
    for (page, line) in [
        (
            "<pre class=\"console x\">\n<b>$ echo '&lt;a&gt;'</b>\n&#60;SHOWN&gt;\n</pre>",
            2,
        ),
        (
            "<pre class=x><code class=\"y language-Console\">$ echo a\nSHOWN</code></pre>",
            1,
        ),
        (
            "<div>\n<PRE lang=console>\n<code>$ echo a\nSHOWN\n</code>\n</PRE></div>",
            3,
        ),
        (
            "> - <pre\n>   class=console>$ echo a\n>   <i>SHOWN</i></pre>",
            2,
        ),
        ("<pre class=console>$ true<br>\n$ echo a<br>SHOWN</pre>", 2),
    ] {
        for ending in ["\n", "\r\n"] {
            let run = |shown| {
                let page = format!("{page}\n").replace('\n', ending);
                Project::document(&[&page.replace("SHOWN", shown)]).run("--match exact")
            };
            run("a").passes();
            run("b")
                .fails_with(MISMATCH)
                .says(&format!("doc.md:{line}"));
        }
    }
}

#[test]
fn an_update_keeps_the_tags_around_the_text() {
    let script = "<pre class=in>echo '<a>&'; echo 2</pre>\n".replace("<a>&", "&lt;a>&amp;");
    for (old, new) in [
        (
            "<pre class=out>\nx\n</pre>",
            "<pre class=out>\nONE\n2\n</pre>",
        ),
        (
            "<pre class=out><code>x</code></pre> y",
            "<pre class=out><code>ONE\n2</code></pre> y",
        ),
        ("<pre class=out></pre>", "<pre class=out>ONE\n2</pre>"),
        ("<pre class=out>\n</pre>", "<pre class=out>\nONE\n2\n</pre>"),
        (
            "<pre class=out>\n<b>x\n&#50;</b>\n</pre>",
            "<pre class=out>\n<b>ONE\n&#50;</b>\n</pre>",
        ),
        (
            "- <pre class=out>2</pre>",
            "- <pre class=out>ONE\n  2</pre>",
        ),
        (
            "<pre class=console>$ echo 1\n$ echo 2</pre>",
            "<pre class=console>$ echo 1\n1\n$ echo 2\n2</pre>",
        ),
        (
            "<pre class=console>$ true\nx</pre>",
            "<pre class=console>$ true\n</pre>",
        ),
    ] {
        let saved = |text: &str| format!("\u{feff}{script}\n{text}\n").replace('\n', "\r\n");
        let project = Project::document(&[&saved(old)]);
        project.run(&format!("{PAIRS} --update")).passes();
        assert_eq!(
            project.read("doc.md"),
            saved(&new.replace("ONE", "&lt;a&gt;&amp;"))
        );
    }
}

#[test]
fn an_update_that_would_spoil_the_html_is_refused() {
    for (page, cause) in [
        (
            "<pre class=console>\n$ echo a\n<b>a\nb</b>\n</pre>\n",
            "HTML tag",
        ),
        ("<pre class=console>$ echo a<br>b</pre>\n", "in one place"),
        (
            "<pre class=in>echo a</pre><pre class=out>b</pre>\n",
            "in one place",
        ),
    ] {
        let project = Project::document(&[page]);
        project.run(&format!("{PAIRS} --update")).fails_with(cause);
        assert_eq!(project.read("doc.md"), page);
    }
}

#[test]
fn a_pre_that_markdown_cuts_in_two_is_invalid() {
    let page = "<div>\n<pre class=console>\n$ echo a\n\n$ false\n</pre>\n</div>\n\n";
    Project::document(&[page, &console("$ true")])
        .run("")
        .refuses("does not end");
}

const ASIDES: [&str; 6] = [
    "<pre>note</pre>",
    "<pre class=python>\nprint(1)\n</pre>",
    "{* a.py *}",
    "{! a.py !}",
    "{! b.md !}",
    "<<< ./a.py",
];

#[test]
fn what_commonmark_takes_for_prose_parts_no_fence_from_its_output() {
    for aside in ASIDES.into_iter().chain(["<pre class=sh>ls</pre>"]) {
        for language in ["text", "output"] {
            let page = format!("```bash\necho a\n```\n\n{aside}\n\n```{language}\nb\n```\n");
            let project = Project::new().file("a.md", page).file("a.py", "x\n");
            project
                .run("-l bash --scripts --output-language text a.md")
                .fails_with(MISMATCH);
        }
    }
}

#[test]
fn a_skip_passes_over_such_prose_but_not_over_commands() {
    let runs_fence = |aside: &str| {
        let fence = console("$ touch ran");
        let page = format!(
            "{}\n<!-- shimdoc skip -->\n\n{aside}\n\n{fence}",
            console("$ true")
        );
        let project = Project::new().file("a.md", page).file("a.py", "x\n");
        project.run("a.md").passes();
        project.exists("ran")
    };
    for aside in ASIDES {
        assert!(!runs_fence(aside), "{aside}");
    }
    assert!(runs_fence("<pre class=console>$ false</pre>"));
    assert!(runs_fence("<pre class=zsh>false</pre>"));
}

#[test]
fn an_update_says_why_it_leaves_commands_that_share_a_line() {
    let page = "<pre class=console>$ echo a<br>old<br>$ echo b<br>b</pre>\n";
    let project = Project::new().file("a.md", page);
    project
        .run("--update")
        .fails_with("edit the document by hand");
    assert_eq!(project.read("a.md"), page);
}
