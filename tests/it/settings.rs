//! Flags, the environment and the rc file.

use crate::harness::{Project, console, directive, fence, output};

fn partly_checked() -> Project {
    Project::session("$ seq 2\n1")
}

#[test]
fn a_flag_wins_over_the_environment_which_wins_over_the_rc_file() {
    let project = partly_checked().file(".shimdocrc", "SHIMDOC_MATCH=exact\n");
    project.run("").fails_with("the output is not");
    let project = project.env("SHIMDOC_MATCH", "head");
    project.run("").passes();
    project.run("--match exact").fails_with("the output is not");
}

#[test]
fn a_switch_can_be_turned_off() {
    let project = Project::session("$ tool").file(".shimdocrc", "SHIMDOC_SANDBOX=true");
    project.run("").violates("tool");
    project.run("--no-sandbox").passes();
}

#[test]
fn the_rc_file_is_found_above_and_its_paths_start_there() {
    let project = Project::new()
        .file(".git/HEAD", "")
        .file(".shimdocrc", "SHIMDOC_BIN_DIR=bin")
        .script("bin/app", "echo hi");
    let project = project.file(
        "docs/a.md",
        console("$ app\nhi\n$ echo ${SHIMDOC_BIN_DIR-private}\nprivate"),
    );
    output(project.command("").current_dir(project.path("docs"))).passes();
}

#[test]
fn the_search_ends_at_the_repository() {
    partly_checked()
        .file(".git/HEAD", "")
        .file("../.shimdocrc", "SHIMDOC_MATCH=exact")
        .run("")
        .passes();
}

#[test]
fn the_rc_file_is_never_executed() {
    let project = Project::session("$ echo \"$A\"\n$(touch ran)")
        .file(".shimdocrc", "SHIMDOC_ENV=A=$(touch ran)");
    project.run("").passes();
    assert!(!project.exists("ran"));
}

#[test]
fn the_rc_file_reads_as_people_save_it() {
    for text in [
        "\u{feff}SHIMDOC_MATCH=exact\r\n",
        "\n# note\nexport SHIMDOC_MATCH = \"Exact\"  # why\n\n",
    ] {
        partly_checked()
            .file(".shimdocrc", text)
            .run("")
            .fails_with("the output is not");
    }
}

#[test]
fn all_errors_come_at_once() {
    let project = Project::session("$ echo 'open")
        .file(".shimdocrc", "SHIMDOC_SANDBX=true\nSHIMDOC_JOBS=0\nwords\n");
    let outcome = project.run("--match exakt --timeout soon");
    outcome
        .refuses(".shimdocrc:1")
        .complains("SHIMDOC_SANDBOX")
        .complains(".shimdocrc:2")
        .complains(".shimdocrc:3");
    outcome
        .complains("`exact`")
        .complains("`soon`")
        .complains("doc.md:2");
}

#[test]
fn a_misspelled_flag_or_variable_is_refused() {
    partly_checked().run("--sandbx").refuses("--sandbox");
    partly_checked()
        .env("SHIMDOC_SANDBX", "true")
        .run("")
        .refuses("SHIMDOC_SANDBOX");
}

#[test]
fn what_acts_on_the_world_is_only_a_flag() {
    for line in [
        "SHIMDOC_UPDATE=true",
        "SHIMDOC_RECORD=curl",
        "SHIMDOC_SANDBOX_AUDIT=true",
    ] {
        partly_checked()
            .file(".shimdocrc", line)
            .run("")
            .refuses("command line");
    }
}

#[test]
fn a_tilde_is_the_home_directory_wherever_a_path_is_set() {
    let project = || Project::new().script("../home/bin/app", "echo hi");
    let session = console("$ app\nhi");
    let from_rc = project().file(".shimdocrc", "SHIMDOC_BIN_DIR=~/bin");
    from_rc
        .file("doc.md", &session)
        .run("--workdir temp")
        .passes();
    project()
        .file("doc.md", &session)
        .run("--bin-dir=~/bin")
        .passes();
    let set = format!("<!-- shimdoc set bin-dir=~/bin workdir=~ -->\n{session}");
    project().file("doc.md", set).run("").passes();
}

#[test]
fn what_was_pasted_into_a_value_is_named() {
    for (name, value, cause) in [
        ("skip-command", "‘tool *’", "curly quote"),
        ("skip-command", "tool –all", "long dash"),
        ("skip-command", "[\"tool *\"]", "brackets"),
        ("sandbox-deny", "(cp mv)", "brackets"),
        ("sandbox-deny", "cp;mv", "semicolon"),
        ("sandbox-deny", "cp，mv", "U+FF0C"),
        ("sandbox-deny", "cp,\"mv\"", "quotes"),
        ("sandbox-deny", "git*", "names in full"),
        ("language", "console sh", "commas"),
        ("language", "{console,sh}", "commas"),
        ("exclude", "[drafts]", "brackets"),
        ("exclude", "a.md ; old", "semicolon"),
        ("strict", "true;", "semicolon"),
        ("secret", "“key-[0-9]+”", "curly quote"),
        ("env", "A=“b c”", "curly quote"),
        ("prompt", "[\"$\", \"%\"]", "brackets"),
    ] {
        let key = format!("SHIMDOC_{}", name.replace('-', "_").to_uppercase());
        let in_file = partly_checked().file(".shimdocrc", format!("\n{key}={value}"));
        in_file.run("").refuses(".shimdocrc:2: ").complains(cause);
        let in_variable = partly_checked().env(&key, value);
        in_variable.run("").refuses(&key).complains(cause);
        if name != "strict" {
            let flag = format!("--{name} '{value}'");
            partly_checked().run(&flag).refuses(name).complains(cause);
        }
    }
    partly_checked().run("—strict").refuses("long dash");
}

#[test]
fn what_was_pasted_into_the_rc_file_is_named_once() {
    for (text, cause) in [
        ("SHIMDOC_SKIP_COMMAND=tool *;aws *", "semicolon"),
        ("SHIMDOC_SKIP_COMMAND=tool *, aws *", "comma"),
        ("SHIMDOC_SKIP_COMMAND='tool\u{a0}*'", "U+00A0"),
        ("SHIMDOC_SKIP_COMMAND=\"tool *”", "curly quote"),
        ("SHIMDOC_SANDBOX_DENY='cp','mv'", "closing quote"),
        ("SHIMDOC_PROMPT='%';", "semicolon"),
        ("SHIMDOC_PROMPT=%;", "semicolon"),
        ("; a remark", "semicolon"),
        ("SHIMDOC_STRICT＝true", "U+FF1D"),
        (
            "<<<<<<< a\nSHIMDOC_JOBS=1\n||||||| b\n=======\n>>>>>>> c",
            "merge conflict",
        ),
    ] {
        let outcome = partly_checked().file(".shimdocrc", text).run("");
        outcome.refuses(".shimdocrc:1: ").complains(cause);
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
    }
}

#[test]
fn the_rc_file_is_read_as_it_is_seen() {
    let text = "\u{200b}# a\n\u{feff}SHIMDOC_SKIP\u{ad}_COMMAND=tool\u{a0}*\u{200b}\u{a0}# why";
    let project = Project::session("$ tool a\n$ true").file(".shimdocrc", text);
    project.run("").passes().says("1 skipped");
}

#[test]
fn a_character_that_is_meant_stays() {
    let rc = "SHIMDOC_ENV='A=“b”'\nSHIMDOC_ENV=B=c;d\nSHIMDOC_COMMENT=;;\nSHIMDOC_ELLIPSIS=[…]\n\
              SHIMDOC_SKIP_COMMAND='tool; aws'\nSHIMDOC_SANDBOX_ALLOW=[,g++\n\
              SHIMDOC_EXCLUDE=/Jo’s – old/*.md,[Dd]raft[s]\nSHIMDOC_SECRET=[xyz]";
    Project::session("$ echo $A $B\n“b” c;d\n$ tool; aws")
        .file("Jo’s – old/a.md", console("$ false"))
        .file(".shimdocrc", rc)
        .run("-l 'console,sh[title]'")
        .passes()
        .says("1 passed, 1 skipped");
}

#[test]
fn a_section_holds_for_its_documents_between_the_lines_above_and_the_flags() {
    let rc = "SHIMDOC_ENV=WHO=top\nSHIMDOC_PROMPT=%\n[guide] # chapters\nSHIMDOC_ENV=WHO=guide\n\
              SHIMDOC_PROMPT=>\nSHIMDOC_SETUP=prepare\n[/b.md]\nSHIMDOC_LINKS=false\n";
    let project = Project::new()
        .file(".shimdocrc", rc)
        .file("prepare", "made=yes")
        .file("guide/deep/a.md", console("> echo $WHO $made\nguide yes"))
        .file(
            "b.md",
            console("% echo $WHO $made.\ntop .") + "[a](gone.md)",
        );
    project.run("").passes().says("2 commands compared");
    project.bash("cd guide; $BINARY -l console").passes();
    project.run("--env WHO=flag guide").fails_with("+ flag yes");
    project.run("--links").fails_with("gone.md");
    project
        .bash("SHIMDOC_PROMPT=% $BINARY -l console guide")
        .refuses("another prompt");
    for (text, error) in [
        (
            "[*.md]\nSHIMDOC_JOBS=1",
            ".shimdocrc:2: `jobs` holds for the whole run",
        ),
        (
            "[none.md]\nSHIMDOC_TIMEOUT=soon",
            ".shimdocrc:2: invalid value",
        ),
        (
            "[*.md\nSHIMDOC_TTY=true",
            ".shimdocrc:1: expected a section",
        ),
    ] {
        project.write(".shimdocrc", text);
        project.run("").refuses(error);
    }
}

#[test]
fn set_and_run_take_the_flags_of_their_scope() {
    let set = directive("set no-links scripts no-tty deny=cp syntax=myst");
    let script = fence("{code-block} console", "[ ! -t 1 ]\ncp doc.md copy");
    Project::document(&[&set, &script, "[a](gone.md)"])
        .run("--tty")
        .fails_with("`cp` is denied")
        .omits("gone.md");
    for (option, error) in [
        ("run scripts", "applies to a whole document"),
        ("set jobs=1", "holds for the whole run"),
        ("set --tty", "without the dashes"),
        ("set isolate=net,none", "only tighten"),
        ("set isolate-write=/", "only tighten"),
        ("set sandbox-guard=off", "only tighten"),
        ("set no-clean-env", "only tighten"),
    ] {
        Project::document(&[&directive(option), &console("$ true")])
            .run("")
            .refuses(error);
    }
    Project::session("$ seq 2; seq 3 >&2\n2\n1")
        .run("--unordered --stream stdout --match exact")
        .passes();
}

#[test]
fn under_a_case_set_holds_for_that_case_alone() {
    let page = [
        "# Title\n",
        &directive("set env=ALL=all"),
        "## first\n",
        &directive("set env=OWN=own allow=tool strict ignore-link=gone.md"),
        &console("$ echo $ALL $OWN; tool >/dev/null\nall own"),
        "[a](gone.md)\n\n## second\n",
        &console("$ echo $ALL $OWN.\nall ."),
        &fence("sh", "$ not selected"),
    ];
    let project = Project::document(&page).fake("tool", "true");
    project
        .run("--cases 2 --sandbox")
        .passes()
        .says("allows tool");
    project.write(
        "doc.md",
        page.concat() + &console("$ tool") + "[a](gone.md)",
    );
    project
        .run("--cases 2 --sandbox")
        .violates("tool")
        .says("2 failed");
}

#[test]
fn chapters_that_need_different_shells_are_refused() {
    for option in ["clean-env", "isolate=auto", "setup=1.md"] {
        let second = directive(&format!("set {option}")) + &console("$ true");
        let project = Project::new()
            .file("1.md", "true\n".to_owned() + &console("$ true"))
            .file("2.md", second);
        project.run("--chain").refuses("share one shell");
    }
}

#[test]
fn a_subcommand_shows_its_own_flags_and_refuses_those_that_would_act() {
    let project = Project::session("$ true").file("doc.md", "[a](doc.md)");
    project
        .run("links --help")
        .passes()
        .says("--online")
        .omits("--sandbox");
    project
        .run("list --help")
        .passes()
        .says("--prompt")
        .omits("--update");
    project.run("links --sandbox --tty").passes();
    for line in [
        "links --update",
        "--record git links",
        "list --report json=r",
        "--review init",
    ] {
        project.run(line).refuses("does not take");
    }
}

#[test]
fn a_set_reaches_no_neighbouring_section() {
    let (lenient, failing) = (directive("set exit=any"), console("$ false"));
    let project = Project::document(&[
        "# Lenient\n",
        &lenient,
        "## a\n",
        &failing,
        "## b\n",
        &directive("set exit=1"),
        &console("$ true"),
        "# Other\n## c\n",
        &failing,
    ]);
    project.run("--cases 2 -k '> a'").passes();
    project.run("--cases 2 -k '> b'").exits(1);
    project.run("--cases 2 -k '> c'").exits(1);
    Project::document(&["## Prose\n", &lenient, "## a\n", &failing])
        .run("--cases 2")
        .refuses("doc.md:2: `exit` would hold only for this section");
    for option in ["links=false", "ignore-link=*.md"] {
        let set = directive(&format!("set {option}"));
        let page = [
            "## Prose\n",
            &set,
            "[a](one.md)\n\n## b\n[b](two.md)\n\n",
            &console("$ true"),
        ];
        for command in ["--cases 2", "links --cases 2"] {
            let outcome = Project::document(&page).run(command);
            outcome
                .fails_with("two.md does not")
                .omits("one.md does not");
        }
    }
}

#[test]
fn what_protects_holds_for_every_case_unless_a_case_sets_it() {
    for set in ["set sandbox", "set deny=tool", "set cases=2 env=A=1"] {
        let session = console("$ [ -z \"$A\" ] && tool >/dev/null");
        Project::document(&["## a\n", &session, "## Settings\n", &directive(set)])
            .fake("tool", "true")
            .run("--cases 2")
            .exits(1);
    }
}

#[test]
fn the_lists_of_several_sets_add_up() {
    let sets = directive("set language=sh") + &directive("set language=console");
    Project::document(&[&sets, &fence("sh", "$ false"), &console("$ true")])
        .run("")
        .exits(1);
}

#[test]
fn links_takes_the_options_that_bear_on_links_and_no_others() {
    let run = |set: &str, text: &str| {
        Project::document(&[&directive(set), text, " [top](doc.md)"]).run("links")
    };
    run("set strict", "[a][b]").fails_with("not defined");
    run("set syntax=myst", "(label)=\n# Head\n[a](#label)").passes();
    run("set IGNORE-LINK='a b*' setup=gone.sh", "[a](<a b.md>)").passes();
}

#[test]
fn a_document_cannot_work_where_the_run_protects() {
    let project = Project::new()
        .file(".git/HEAD", "")
        .file("sub/keep", "")
        .file("../outside/keep", "");
    let run = |option: &str, flags: &str| {
        let set = directive(&format!("set {option}"));
        project.write("doc.md", set + &console("$ touch made"));
        project.run(flags)
    };
    for (option, flags) in [
        ("workdir=../outside", "--sandbox"),
        ("workdir=~", "--isolate auto"),
        ("workdir=here", "--workdir copy"),
        ("workdir=sub", "--workdir copy"),
        ("workdir=doc", "--sandbox --workdir temp"),
        ("keep-env=TOKEN", "--clean-env"),
    ] {
        run(option, flags).refuses("only tighten");
    }
    assert!(!project.exists("made") && !project.exists("../outside/made"));
    for (option, flags) in [
        ("workdir=sub", "--sandbox"),
        ("workdir=temp", "--workdir copy"),
        ("workdir=here", "--workdir temp"),
        ("sandbox workdir=../outside", ""),
        ("clean-env keep-env=TOKEN", ""),
        ("keep-env=TOKEN", "--clean-env --keep-env TOKEN"),
    ] {
        run(option, flags).passes();
    }
}

#[test]
fn a_section_that_matches_nothing_is_named() {
    let project = Project::session("$ true").file(".hidden/a.md", "");
    let run = |glob: &str, flags: &str| {
        project.write(
            ".shimdocrc",
            format!("\n[{glob}]\nSHIMDOC_EXIT=1\nSHIMDOC_RAW=true"),
        );
        project.run(flags)
    };
    for glob in [
        "a.md, doc.md",
        "a.md,doc.md",
        "a.md doc.md",
        "!a.md",
        "../*.md",
        "a\\*.md",
        "[doc]",
        "“doc.md”",
    ] {
        run(glob, "").refuses(".shimdocrc:2: expected a section");
    }
    for glob in [".", "./", "/", "{a.md,doc.md}", "[d]oc.m[d]"] {
        run(glob, "").exits(1);
    }
    run("gide/*.md", "")
        .passes()
        .says(".shimdocrc:2: this section matches no file");
    run("gide/*.md", "--strict").exits(1);
    run(".hidden", "--strict").passes();
}

#[test]
fn a_section_knows_its_documents_past_symlinks() {
    let project = Project::new()
        .file(".shimdocrc", "[guide/*.md]\nSHIMDOC_SANDBOX=true")
        .file("guide/a.md", console("$ tool"))
        .fake("tool", "true");
    project
        .bash("ln -s guide/a.md README.md; ln -s guide book; ln -s \"$PWD\" ../alias")
        .passes();
    for path in ["", "README.md", "book/a.md", "../alias/guide/a.md"] {
        project.run(path).violates("tool");
    }
}

#[test]
fn a_chain_that_its_chapters_ask_for_stays_whole() {
    let chain = directive("set chain");
    let first = chain.clone() + "<!-- shimdoc mock\n$ tool\n-->\n" + &console("$ A=kept");
    let second = |shown: &str| {
        chain.clone()
            + &console(&format!("$ tool; echo $A\n{shown}"))
            + "<!-- shimdoc calls tool\ntool\n-->\n"
    };
    let project = Project::new()
        .file("1.md", first)
        .file("2.md", second("wrong"));
    project.run("").fails_with("+ kept");
    project.write("2.md", second("kept"));
    project.run("--failed").passes().says("1.md");
    project.run("--shard 1/2").passes().says("2.md");
}
