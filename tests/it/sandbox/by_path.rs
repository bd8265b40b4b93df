//! Without the guard, a program that a command names by an absolute path.

use super::STUBS;
use crate::harness::{Project, console, directive, needs};

/// `@` stands for the directory of the fakes, spelled out.
fn session(text: &str) -> Project {
    let project = Project::new();
    let text = text.replace('@', project.root.join("fake").to_str().unwrap());
    project.file("doc.md", console(&text))
}

#[test]
fn a_forbidden_program_does_not_run() {
    needs!("dash", "zsh");
    for command in [
        "@/tool 'a b' 2>/dev/null || true",
        "echo | A=1 \"$FAKE/tool\" 'a b' | cat",
        "echo \"$(env @/tool 'a b')\"",
        "echo `@/tool 'a b'`",
        "f() { ${FAKE}/tool \"$1\"; }\n$ f 'a b' || true",
        "(exec ~/../fake/tool 'a b') & wait",
    ] {
        for shell in ["bash", "dash", "zsh"] {
            let project = session(&format!("$ {command}"));
            project
                .run(&format!("{STUBS} --shell {shell}"))
                .violates("tool")
                .says("call: tool 'a b'");
            assert!(!project.ran("tool"), "{shell}: {command}");
        }
    }
}

#[test]
fn what_is_allowed_or_never_called_passes() {
    let text = "$ if false; then @/curl; fi; command -v @/curl >/dev/null; test -x @/curl\n\
                $ @/tool a; /bin/sh -c 'echo b'; \"$PWD/own\"\nreal a\nb\nc\n\
                $ program=@/curl\n$ program=/bin/echo; $program d\nd";
    session(text)
        .script("own", "echo c")
        .run(&format!("{STUBS} --sandbox-allow tool --match exact"))
        .passes();
}

#[test]
fn mocks_spies_absences_and_audits_hold_as_under_the_guard() {
    let after = |text: &str, session: &str, rest: &str| {
        let project = Project::document(&[&directive(text), &console(session), rest]);
        project.run(&format!("{STUBS} --sandbox-allow tool"))
    };
    after("mock\n$ tool", "$ tool\n$ $FAKE/tool", "").fails_with("went around the mock");
    after(
        "spy tool",
        "$ $FAKE/tool a\nreal a",
        &directive("calls tool\ntool a"),
    )
    .passes();
    after("absent tool", "$ $FAKE/tool\n...No such file...\n[127]", "").passes();
    session("$ @/tool a\nreal a")
        .run("--sandbox-audit --sandbox-guard off")
        .passes()
        .says("ALLOW=tool\n");
}
