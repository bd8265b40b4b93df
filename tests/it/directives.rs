//! The directives and their options. Mocks have a file of their own.

use crate::harness::{Project, console, directive, fence};

#[test]
fn set_applies_to_the_whole_document() {
    let set = directive("set language=sh match=exact env=A=1 workdir=temp");
    let project = Project::document(&[&fence("sh", "$ touch made; echo $A\n1\n$ seq 2\n1"), &set])
        .without_selection();
    project.run("").fails_with("1 passed, 1 failed");
    assert!(!project.exists("made"));
}

#[test]
fn a_block_wins_over_the_document_which_wins_over_a_flag() {
    let partial = console("$ seq 2\n1");
    Project::document(&[&directive("set match=head"), &partial])
        .run("--match exact")
        .passes();
    let parts = [
        directive("set match=exact"),
        directive("run match=head"),
        partial.clone(),
        partial,
    ];
    Project::document(&[&parts.concat()])
        .run("")
        .fails_with("1 passed, 1 failed");
}

#[test]
fn run_selects_a_script_and_output_checks_it() {
    let script = [directive("run"), fence("text", "echo a\necho b")].concat();
    Project::document(&[&script, &directive("output\na\nb")])
        .run("")
        .passes();
    Project::document(&[&script, &directive("output"), &fence("", "a\nc")])
        .run("")
        .fails_with("- c");
}

#[test]
fn skip_gives_its_reason() {
    let project = Project::document(&[
        &directive("skip needs a GPU"),
        &console("$ false"),
        &console("$ true"),
    ]);
    project
        .run("")
        .passes()
        .says("needs a GPU")
        .says("1 passed, 1 skipped");
}

#[test]
fn files_are_relative_to_the_shell() {
    let write = [
        console("$ mkdir d && cd d"),
        directive("file 'a b/c'"),
        console("$ not run\n`x` $HOME"),
    ]
    .concat();
    let project = Project::document(&[
        &write,
        &directive("check-file 'a b/c'"),
        &fence("", "\\$ not run\n`x` ..."),
    ]);
    project.run("").passes();
    assert_eq!(project.read("d/a b/c"), "$ not run\n`x` $HOME\n");
}

#[test]
fn check_file_is_exact_and_needs_the_file() {
    let parts = [directive("check-file f"), fence("", "a")].concat();
    Project::document(&[&parts])
        .file("f", "a\nb\n")
        .run("")
        .fails_with("+ b");
    Project::document(&[&parts])
        .run("")
        .fails_with("cannot read f");
    Project::document(&[&console("$ mkfifo f"), &parts])
        .run("")
        .fails_with("not a regular file");
}

#[test]
fn hooks_run_in_order_and_in_the_same_shell() {
    let hooks = [
        directive("teardown\necho own-down $v >>log"),
        directive("setup\nv=$v-own"),
    ]
    .concat();
    let project = Project::document(&[&hooks, &console("$ echo $v >>log; false")]);
    let project = project
        .file("up.sh", "v=shared")
        .file("down.sh", "echo shared-down >>log");
    project
        .run("--setup up.sh --teardown down.sh")
        .fails_with("status 1");
    assert_eq!(
        project.read("log"),
        "shared-own\nown-down shared-own\nshared-down\n"
    );
}

#[test]
fn a_failing_hook_fails_the_document() {
    Project::document(&[&directive("setup\nfalse\ntrue"), &console("$ true")])
        .run("")
        .fails_with("1 not run");
    Project::document(&[&directive("teardown\nfalse"), &console("$ true")])
        .run("")
        .fails_with("status 1");
    Project::document(&[&directive("setup\ntrue")])
        .run("")
        .exits(4);
}

#[test]
fn requires_and_os_skip_a_block() {
    let other = if cfg!(target_os = "linux") {
        "macos"
    } else {
        "linux"
    };
    for option in ["requires=sh,no-such-tool".to_owned(), format!("os={other}")] {
        let project = Project::document(&[
            &directive(&format!("run {option}")),
            &console("$ false"),
            &console("$ true"),
        ]);
        project
            .run("--sandbox")
            .passes()
            .says("1 passed, 1 skipped");
    }
    Project::document(&[&directive("run requires=tool"), &console("$ false")])
        .run("--sandbox")
        .fails_with("status 1");
}

#[test]
fn retry_repeats_until_the_command_passes() {
    let session = console("$ echo >>count; wc -l <count | tr -d ' '\n3");
    Project::document(&[&directive("run retry=100s"), &session])
        .run("")
        .passes();
    Project::document(&[&directive("run retry=50ms"), &console("$ false")])
        .run("")
        .fails_with("status 1");
    Project::document(&[&directive("run retry=1h"), &console("$ curl")])
        .run("--sandbox")
        .violates("curl");
}

#[test]
fn tty_gives_a_terminal_in_the_same_shell() {
    let on_terminal = [
        directive("run tty"),
        console("$ test -t 0 -a -t 1 && stty size; w=$v\n24 80"),
    ]
    .concat();
    Project::document(&[
        &console("$ v=1"),
        &on_terminal,
        &console("$ test -t 1 || echo $w\n1"),
    ])
    .run("")
    .passes();
}

#[test]
fn input_answers_prompts_and_passwords() {
    let input = directive("input\nName? => Ada\nPassword: => s3cret");
    let ask = r#"printf 'Name? '; read n; stty -echo; printf 'Password: ' >/dev/tty; read p </dev/tty; stty echo; echo; echo "$n ${#p}""#;
    let project = Project::document(&[&input, &console("$ ./ask\nName? Ada\nPassword:\nAda 6")])
        .script("ask", ask);
    project.run("--match exact --sandbox").passes();
}

#[test]
fn a_prompt_that_never_comes_is_named() {
    let input = directive("input\nName? => Ada");
    Project::document(&[&input, &console("$ echo bye")])
        .run("")
        .fails_with("`Name?` never came")
        .says("bye");
    let project = Project::document(&[&input, &console("$ read -p 'A''ge? ' age")]);
    project
        .run("--timeout 2s")
        .fails_with("`Name?` never came")
        .says("Age?");
}

#[test]
fn mdx_has_its_own_comments() {
    let text = [
        "{/* shimdoc skip */}\n\n",
        &console("$ false"),
        &console("$ true"),
    ]
    .concat();
    Project::new()
        .file("doc.mdx", text)
        .run("")
        .passes()
        .says("1 skipped");
}

#[test]
fn a_bad_directive_is_refused_with_its_line() {
    for (text, message) in [
        ("<!-- shimdoc skp -->", "did you mean `skip`"),
        ("<!-- shimdco skip -->", "did you mean `shimdoc`"),
        ("<!-- shimdoc set timeot=1s -->", "did you mean `timeout`"),
        ("<!-- shimdoc set timeout=soon -->", "`soon`"),
        ("<!-- shimdoc set sandbox=false -->", "only tighten"),
        ("<!-- shimdoc run sandbox -->", "whole document"),
        ("<!-- shimdoc skip -->", "needs a code block"),
        ("<!-- shimdoc setup -->", "needs a body"),
        ("<!-- shimdoc setup\ntrue", "never closed"),
        (
            "<!-- shimdoc output\nerror\n  --> main.rs:1\n-->",
            "ends at a `-->`",
        ),
        (
            "<!-- shimdoc mock\n$ curl\n<p><!-- note -->\n</p>\n-->",
            "another `<!--`",
        ),
        (
            "<!-- shimdoc mock\n$ curl\n->\n\n<!-- shimdoc setup\ntrue\n-->",
            "another `<!--`",
        ),
        ("<!-- shimdoc calls git -->", "not mocked"),
        ("<!-- shimdoc unmock git -->", "not mocked"),
        ("<!-- shimdoc mock cd\necho\n-->", "built into the shell"),
    ] {
        let project = Project::document(&[&console("$ touch ran"), text, "\n"]);
        project.run("").refuses(message).complains("doc.md:4");
        assert!(!project.exists("ran"));
    }
}

#[test]
fn a_block_does_not_run_below_what_is_nearly_a_skip() {
    let markdown = console("$ touch ran");
    let rst = ".. code:: console\n\n   $ touch ran\n";
    for (flags, name, text, block, spelling) in [
        (
            "",
            "a.md",
            "<!– shimdoc skip –>",
            &markdown[..],
            "<!-- shimdoc skip -->",
        ),
        (
            "",
            "a.mdx",
            "[//]: # (shimdoc skip)",
            &markdown,
            "{/* shimdoc skip */}",
        ),
        (
            "--syntax myst",
            "a.md",
            "%Shimdoc Skip",
            &markdown,
            "<!-- shimdoc skip -->",
        ),
        ("", "a.rst", "// shimdoc skip", rst, ".. shimdoc skip"),
        (
            "",
            "a.adoc",
            ".. shimdoc skip",
            &markdown,
            "// shimdoc skip",
        ),
    ] {
        let project = Project::new().file(name, format!("{text}\n\n{block}"));
        project
            .run(&format!("--skip-invalid {flags} {name}"))
            .refuses(&format!("write `{spelling}`"))
            .complains(&format!("{name}:1"));
        assert!(!project.exists("ran"));
    }
}

#[test]
fn what_looks_like_a_check_but_is_none_does_not_pass() {
    let (first, output) = (console("$ true"), directive("output\nwrong"));
    let project = Project::document(&[&first, &fence("sh", "echo a"), &output]);
    project
        .run("")
        .fails_with("this `output` is not checked")
        .says("doc.md:7");
    let project = Project::document(&[&first, &directive("skip"), &fence("sh", "echo a"), &output]);
    project.run("").passes().omits("warning");
    let calls = [
        &directive("mock\n$ aws ...")[..],
        &first,
        &directive("calls aws"),
        &fence("text", "aws s3 ls"),
    ];
    Project::document(&calls)
        .run("")
        .refuses("means that `aws` was never called");
}

#[test]
fn a_file_is_never_written_into_the_users_own_home() {
    let project = Project::document(&[
        &directive("file ~/.toolrc"),
        &fence("", "a"),
        &console("$ cat ~/.toolrc\na"),
    ]);
    project
        .run("--sandbox --workdir temp")
        .fails_with("--clean-env");
    assert!(!project.bash("ls -A ~").stdout.contains(".toolrc"));
    project.run("--clean-env").passes();
}

#[test]
fn a_comment_among_options_ends_with_its_line() {
    let set = directive("set # for CI\ntimeout=10s # it's enough\n# and\nsandbox");
    let project = Project::document(&[&set, &console("$ tool")]);
    project.run("").violates("tool");
    assert!(!project.ran("tool"));

    let run = directive("run timeout=10s # enough\nmatch=exact");
    Project::document(&[&run, &console("$ seq 2\n1")])
        .run("")
        .fails_with("the output");
}

#[test]
fn a_status_is_not_excused_by_a_reader_that_may_be_skipped() {
    let skipped = directive("run requires=no-such-tool");
    Project::document(&[&console("$ false"), &skipped, &console("$ echo $?\n1")])
        .run("")
        .fails_with("status");
}

#[test]
fn no_check_of_output_looks_past_a_session_that_nothing_selects() {
    let older = "Run <code type=\"shell/command\">echo ready</code>.\n\n";
    let unselected = fence("sh", "$ status");
    let region = "It prints <code type=\"shell/command-output\">ready</code>.\n";
    Project::document(&[older, &unselected, region])
        .run("")
        .fails_with("this `shell/command-output` is not checked");
    Project::document(&[older, &unselected, &directive("lacks\nsecret")])
        .run("")
        .fails_with("this `lacks` is not checked");
    Project::document(&[&console("no prompt"), &directive("lacks\nsecret")])
        .run("")
        .fails_with("this `lacks` is not checked");
}
