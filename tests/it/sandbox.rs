//! The stubs, which must hold without the guard.

mod by_path;
mod path;

use std::os::unix::fs::PermissionsExt;

use crate::harness::{Outcome, Project, console, directive, needs, spawn};

const STUBS: &str = "--sandbox --sandbox-guard off";

#[test]
fn a_violation_names_the_call_the_block_and_both_cures() {
    let project = Project::document(&["# Fetch\n", &console("$ curl -s 'a b'\n$ true")]);
    let outcome = project.run(STUBS);
    outcome
        .violates("curl")
        .says("doc.md:3, under \"Fetch\"")
        .says("call: curl -s 'a b'")
        .says("1 not run");
    outcome
        .says("--sandbox-allow curl")
        .says("\n<!-- shimdoc mock\n$ curl -s 'a b'\n-->\n");
    assert!(!project.ran("curl"));
}

#[test]
fn no_call_can_be_swallowed() {
    for session in [
        "$ tool 2>/dev/null || true",
        "$ tool\n...\n[126]",
        "$ sh -c 'sh -c \"tool 2>/dev/null || true\"'",
        "$ x=$(tool 2>&1) || :",
        "$ tool | cat",
        "$ echo a | xargs tool || :",
        "$ find . -maxdepth 0 -exec tool {} +  || :",
        "$ awk 'BEGIN { system(\"tool\") }'",
        "$ env -i PATH=\"$PATH\" tool || :",
        "$ cd /; command tool || :",
        "$ tool >/dev/null 2>&1 &",
        "$ trap tool EXIT",
        "$ ./script",
    ] {
        let project = Project::session(session).script("script", "tool >/dev/null 2>&1; true");
        project.run(&format!("{STUBS} --exit any")).violates("tool");
        assert!(!project.ran("tool"), "{session}");
    }
}

#[test]
fn hooks_are_sandboxed() {
    for hook in ["setup", "teardown"] {
        Project::document(&[
            &directive(&format!("{hook}\ntool || true")),
            &console("$ true"),
        ])
        .run(STUBS)
        .violates("tool");
    }
}

#[test]
fn missing_commands_fail_alike_on_every_machine() {
    Project::session("$ gsutil ls || true")
        .run(&format!("{STUBS} --shell sh"))
        .violates("gsutil");
    Project::session("$ bash -c 'no-such-tool || true'")
        .run(STUBS)
        .violates("no-such-tool")
        .says("--bin-dir");
}

#[test]
fn the_baseline_and_the_projects_own_programs_run() {
    let project = Project::session(
        "$ seq 3 | sort -r | head -1\n3\n$ ./script\nown\n$ tool\nbuilt\n$ echo $PAGER\ncat",
    );
    project
        .script("script", "echo own")
        .script("bin/tool", "echo built")
        .run("--sandbox --bin-dir bin")
        .passes();
    for name in ["rm", "git", "python3", "perl"] {
        Project::session(&format!("$ {name} --version"))
            .run(STUBS)
            .violates(name);
    }
}

#[test]
fn a_bin_dir_cannot_supply_a_network_tool() {
    Project::session("$ curl")
        .script("bin/curl", "true")
        .run(&format!("{STUBS} --bin-dir bin"))
        .violates("curl");
}

#[test]
fn allow_lists_add_up_and_do_not_pass_on() {
    let project = Project::document(&[&directive("set allow=aws"), &console("$ curl; aws; tool")]);
    let project = project.file(".shimdocrc", "SHIMDOC_SANDBOX_ALLOW=curl");
    project
        .run("--sandbox-allow tool")
        .passes()
        .says("doc.md allows aws");
    Project::session("$ outer")
        .fake("outer", "curl || true")
        .run("--sandbox-allow outer")
        .violates("curl");
    Project::session("$ npm")
        .fake("npm", "node")
        .fake("node", "true")
        .run("--sandbox-allow npm")
        .passes();
}

#[test]
fn deny_always_wins() {
    let project = Project::document(&[&directive("set allow=curl"), &console("$ curl")]);
    project
        .run("--sandbox-allow curl --sandbox-deny @network")
        .fails_with("`curl` is denied");
    assert!(!project.ran("curl"));
    Project::session("$ cat doc.md")
        .run("--sandbox-deny cat")
        .fails_with("`cat` is denied");
}

#[test]
fn a_document_can_turn_the_sandbox_on() {
    let project = Project::document(&[&directive("set sandbox"), &console("$ tool")]);
    project
        .run("--no-sandbox")
        .violates("tool")
        .says("doc.md turns the sandbox on");
}

#[test]
fn relative_entries_of_path_are_dropped() {
    let project = Project::session("$ here")
        .script("here", "touch ran")
        .env("PATH", ".::/usr/bin:/bin");
    project.run(STUBS).violates("here");
    assert!(!project.exists("ran"));
}

#[test]
fn a_program_installed_during_the_run_gets_a_stub() {
    let project = Project::session("$ cp $FAKE/tool $FAKE/fresh\n$ fresh");
    project
        .run(&format!("{STUBS} --isolate none"))
        .violates("fresh");
    assert!(!project.ran("tool"));
}

#[test]
fn damaged_shims_never_expose_the_real_command() {
    for damage in [
        "rm -r $TMPDIR/.shimdoc-*",
        "rm $TMPDIR/.shimdoc-*/stubs",
        "rm $TMPDIR/.shimdoc-*/shimdoc-calls",
        "rm -r ~/.cache",
        "rm $(command -v tool)",
        "echo >$(command -v tool)",
    ] {
        let project = Project::document(&[
            &directive("teardown\ntool"),
            &console(&format!("$ {damage}\n$ tool")),
        ]);
        project
            .run(&format!(
                "{STUBS} --sandbox-allow rm --keep-going --isolate none"
            ))
            .fails_with("a call may have gone unseen");
        project.write("doc.md", console("$ tool"));
        project.run(STUBS).violates("tool");
        assert!(!project.ran("tool"), "{damage}");
    }
}

#[test]
fn the_cache_is_private_and_safe_when_runs_race() {
    let project = Project::session("$ tool");
    let children: Vec<_> = (0..6).map(|_| spawn(&mut project.command(STUBS))).collect();
    for child in children {
        Outcome::of(child).violates("tool");
    }
    assert_eq!(
        project
            .path("../home/.cache/shimdoc")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o700
    );
    let mut names = project.names_in("../home/.cache/shimdoc");
    names.retain(|name| name.starts_with("stubs-"));
    assert_eq!(names.len(), 1);
}

#[test]
fn no_cache_is_needed() {
    Project::session("$ tool")
        .env("HOME", "/nonexistent")
        .run(STUBS)
        .violates("tool");
    Project::session("$ tool")
        .mode("../home", 0o500)
        .unprivileged()
        .run(STUBS)
        .violates("tool");
}

#[test]
fn a_violation_belongs_to_its_own_document() {
    let project = Project::session("$ tool").file("good.md", console("$ true"));
    project
        .run(&format!("{STUBS} --parallel"))
        .violates("tool")
        .says("PASS good.md");
}

#[test]
fn odd_names_stay_text() {
    let project = Project::new()
        .file(
            "it's $(touch ran).md",
            console("$ 'o$dd;name' '$(touch ran)'"),
        )
        .fake("o$dd;name", "");
    let odd = project.path("../t m'p$");
    std::fs::create_dir(&odd).unwrap();
    let project = project.env("TMPDIR", odd.to_str().unwrap());
    project.run(STUBS).violates("o$dd;name");
    assert!(!project.exists("ran"));
}

#[test]
fn an_audit_prints_what_to_allow() {
    let project = Project::session("$ tool a\nreal a\n$ sh -c curl; cat </dev/null");
    project
        .run("--sandbox-audit")
        .passes()
        .says("\nSHIMDOC_SANDBOX_ALLOW=curl,tool\n");
    let project = Project::session("$ curl");
    project
        .run("--sandbox-audit --sandbox-deny curl")
        .fails_with("`curl` is denied");
    assert!(!project.ran("curl"));
}

#[test]
fn a_throwaway_directory_knows_nothing_of_the_real_repository() {
    needs!("git");
    let listed = Project::new().bash("git rev-parse --local-env-vars").stdout;
    let session = format!("$ printenv {}\n[1]", listed.replace('\n', " "));
    let mut project = Project::session(&session);
    for name in listed.lines() {
        project = project.env(name, "/real");
    }
    project.run("--match exact --workdir temp").passes();
    project.run("--match exact --workdir copy").passes();
    project.run("--match exact").passes();
    project
        .run("--match exact --workdir temp --env GIT_DIR=/meant")
        .fails_with("/meant");

    let project = Project::session("$ git status\nfatal: not a git repository...\n[128]");
    project.bash("git init -q ..").passes();
    project.run("--workdir temp").passes();
}

#[test]
fn damage_to_one_of_many_mocks_is_noticed() {
    let rules: String = (0..100).map(|index| format!("\n$ tool{index}")).collect();
    for damage in ["rm", "chmod -x"] {
        let session = console(&format!("$ {damage} $(command -v tool99)"));
        Project::document(&[&directive(&format!("mock{rules}")), &session])
            .run("")
            .fails_with("a mock was removed or changed");
    }
}

#[test]
fn kept_variables_outlive_a_clean_environment() {
    let session = "$ echo \"[$KEPT][$LOST][${UNSET-unset}][$TZ]\"\n[yes][][unset][Asia/Tokyo]\n\
                   $ cat $PYENV_ROOT/version\n3";
    Project::session(session)
        .file("../home/.pyenv/version", "3\n")
        .env("KEPT", "yes")
        .env("LOST", "no")
        .env("TZ", "Asia/Tokyo")
        .run("--clean-env --keep-env KEPT,UNSET,TZ,PYENV_ROOT")
        .passes();
}

#[test]
fn a_script_that_is_sourced_from_path_is_refused_as_one_that_is_run() {
    Project::session("$ (. tool); true")
        .run("--sandbox")
        .violates("tool");
    let outcome = Project::session("$ dash -c '. tool'; true").run("--sandbox");
    outcome.fails_with("is not allowed in the sandbox");
}

/// Where letter case is ignored, the shell finds the stub `HEAD` under the name `head`.
#[test]
fn a_stub_that_is_reached_under_an_allowed_name_gives_way() {
    let session = r#"$ stub=$(command -v HEAD); seq 3 | sh -c "$(cat "$stub")" "${stub%/*}/head" -n 1
1"#;
    let project = Project::session(session).fake("HEAD", "");
    project.run(&format!("{STUBS} --match exact")).passes();
    assert!(!project.ran("HEAD"));
    Project::session("$ HEAD")
        .fake("HEAD", "")
        .run(STUBS)
        .violates("HEAD");
}
