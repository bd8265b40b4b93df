//! Sessions that a slip in their spelling would hide.

use crate::harness::{Project, console};

/// The session fails, and an update changes nothing but `stale`.
#[track_caller]
fn runs_and_updates(name: &str, flags: &str, text: &str) {
    let project = Project::new().file(name, text);
    let run = |more: &str| project.run(&format!("--match exact {flags} {more} {name}"));
    run("").fails_with("the output is not");
    run("--update").passes();
    assert_eq!(project.read(name), text.replace("stale", "fresh"));
    run("").passes();
}

#[test]
fn an_invisible_character_at_a_prompt_is_absent_or_a_space() {
    for session in [
        "\u{feff}$ echo fresh\nstale",
        "$ true\n\u{200e}$\u{ad} \u{2060}echo fresh\nstale",
        "$\u{202f}\u{a0}echo fresh\nstale",
        "\u{200b}\n\u{200b}# Greet:\n$ echo \\\n\u{200b}>\u{a0}fresh\nstale",
        "\u{a0}\u{a0}$ echo fresh\n  stale",
        "\u{3000}$ echo fresh\nstale",
    ] {
        runs_and_updates("doc.md", "", &console(session));
    }
    let text = console("(env)\u{a0}% echo fresh\nstale");
    runs_and_updates("doc.md", "--prompt '(env) %'", &text);
    Project::session("$ printf '\u{200b}a' | wc -c | tr -d ' '\n4")
        .run("")
        .passes();
}

#[test]
fn an_indented_session_runs() {
    for session in [
        "  $ echo fresh\n  stale",
        "\t$ echo fresh\n\tstale",
        " $ echo fresh\nstale\n$ echo b\nb",
        "# First:\n  $ echo fresh\n  stale\n\n# Then:\n$ echo ' b'\n b",
        "  $ cat <<E\n  fresh\n\n   $ b\n  E\n  stale\n\n   $ b\n  $ false\n  [1]",
    ] {
        runs_and_updates("doc.md", "", &console(session));
    }
    let text = "[,console]\n----\n $ echo fresh\n stale\n----\n";
    runs_and_updates("doc.adoc", "", text);
}

#[test]
fn update_indents_new_lines_and_leaves_blank_ones_empty() {
    let command = "  $ printf 'a\\n\\n$ b\\n'";
    let project = Project::session(command);
    project.run("--match exact --update").passes();
    let expected = console(&format!("{command}\n  a\n\n  \\$ b"));
    assert_eq!(project.read("doc.md"), expected);
}

#[test]
fn a_prompt_that_is_indented_past_the_first_is_compared_and_never_run() {
    for first in ["$ true", "$ echo a\na\n\n# Next:", "$", " $ true"] {
        for last in ["", "\n$ true"] {
            let project = Project::session(&format!("{first}\n  $ touch ran{last}"));
            for mode in ["head", "exact", "shown", "prefix"] {
                project.run(&format!("--match {mode}")).exits(1);
            }
            assert!(!project.exists("ran"));
        }
    }
}

#[test]
fn text_before_an_indented_prompt_is_invalid() {
    Project::session("Type this:\n  $ true")
        .run("")
        .refuses("doc.md:2: text before the first prompt");
}

#[test]
fn a_misplaced_fence_runs() {
    for text in [
        "<details>\n```console\n# Greet:\n\n$ echo fresh\nstale\n```\n</details>\n",
        "> <div>\n>     ~~~console\n>     $ echo fresh\n>     stale\n>     ~~~\n",
        "Type:\r\n    ```console\r\n    $ echo fresh\r\n    stale\r\n    ```\r\n",
        "Type:\n\n\u{feff}```con\u{ad}sole\u{200b}\n$ echo fresh\nstale\n\u{200f}```\n",
        "1. Type:\n\n\u{a0}\u{a0} ```console\n   $ echo fresh\n   stale\n   ```\n",
    ] {
        runs_and_updates("doc.md", "", text);
        runs_and_updates("doc.md", "--syntax myst", text);
        runs_and_updates("doc.mdx", "", text);
    }
}

#[test]
fn an_invisible_character_hides_no_block_of_another_markup() {
    let text = "\u{200b}:::{code}\u{a0}console\n$ echo fresh\nstale\n:::\n";
    runs_and_updates("doc.md", "--syntax myst", text);
    let text = "A\n\n\u{feff}..\u{a0}code::\u{a0}console\n\n\u{200b} \u{a0}$ echo fresh\n  stale\n";
    runs_and_updates("doc.rst", "", text);
    let text =
        "A\n\n\u{200b}[source,\u{a0}console]\n\u{200e}----\n$ echo fresh\nstale\n----\u{a0}\n";
    runs_and_updates("doc.adoc", "", text);
}

#[test]
fn a_fence_that_was_left_open_is_named_and_nothing_in_it_runs() {
    let text = "```console\n$ echo a\nb\n\nThen:\n\n```console\n$ tool\n```\n";
    let project = Project::new().file("doc.md", text);
    project.run("--update doc.md").refuses("doc.md:8");
    project
        .run("--skip-invalid --update doc.md")
        .says("the fence at line 1 seems to be left open");
    assert_eq!(project.read("doc.md"), text);
    assert!(!project.ran("tool"));
}

#[test]
fn docshtest_has_only_the_blocks_of_commonmark() {
    let text = "<details>\n```\n$ false\n```\n</details>\n\n\u{200b}~~~\n$ false\n\n\
                ```\n$ echo '{{#include a}}'\n{{#include a}}\n```\n";
    Project::document(&[text])
        .run("--compat docshtest --run-code-fences doc.md")
        .passes()
        .omits("skipped");
}

#[test]
fn recorded_output_with_an_invisible_character_is_no_rule() {
    let recording = "# shimdoc mocks, format 3\n\n$ tool\n\u{feff}$ a\n$\u{202f}5\n\n@ end\n";
    Project::session("$ tool | grep -c .\n2")
        .file("doc.md.mocks", recording)
        .run("")
        .passes();
}
