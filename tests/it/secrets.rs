//! No secret leaves shimdoc, and masking spoils no result.

use crate::harness::{Project, console, directive};

#[test]
fn a_secret_is_masked_before_a_long_line_is_cut() {
    for padding in (225..245).step_by(3) {
        let line = format!("printf '%0{padding}d%s\\n' 0 \"$API_TOKEN\"");
        let session = console(&format!("$ {line}\nother\n$ {line}; false\n$ {line}"));
        Project::document(&[&session, &directive("lacks\n0000")])
            .env("API_TOKEN", "QZJ-made-up-4711")
            .run("--keep-going -v")
            .fails_with("3 failed")
            .omits("QZ");
    }
}

#[test]
fn a_variable_that_is_not_exported_or_is_gone_counts() {
    let session = "$ token=$(cat ~/t); echo $token >log; unset token\n$ cat log\nother\n\
                   $ DB_PASS=$(cat ~/p) curl $(cat ~/p)";
    Project::session(session)
        .file("../home/t", "made-up-1")
        .file("../home/p", "made-up-2")
        .run("--sandbox --sandbox-guard off")
        .violates("curl")
        .omits("made-up");
}

#[test]
fn an_update_leaves_ordinary_words_and_the_pages_own_values() {
    let command = "$ API_TOKEN=shown-42; echo the latest test, $API_TOKEN";
    let project = Project::session(&format!("{command}\nold")).env("DB_PASSWORD", "test");
    project.run("--update").passes();
    assert_eq!(
        project.read("doc.md"),
        console(&format!("{command}\nthe latest test, shown-42"))
    );
}

#[test]
fn a_replay_puts_back_the_variable_or_something_of_the_secrets_shape() {
    let session = "$ tool login >out; grep -c \"$API_TOKEN\" out conf\nout:1\nconf:1\n\
                   $ t=$(sed -n 's/^access_token=//p' out); echo $t\n[0-9a-f]{12} (re)\n$ tool use $t\nused";
    let action = "[ $1 = use ] && exec echo used; echo $API_TOKEN | tee conf; echo access_token=9f8e7d6c5b4a";
    let project = Project::session(session)
        .fake("tool", action)
        .env("API_TOKEN", "made-up-1");
    project.run("--workdir temp --record tool").passes();
    let recording = project.read("doc.md.mocks");
    assert!(
        !recording.contains("made-up") && !recording.contains("9f8e"),
        "{recording}"
    );
    project
        .env("API_TOKEN", "another-2")
        .run("--workdir temp --sandbox")
        .passes();
}

#[test]
fn a_recording_has_the_placeholder_and_not_its_value() {
    let project = Project::session("$ tool login <you>\nreal login <you>");
    project
        .run("--replace '<you>=made-up-1' --record tool")
        .passes();
    let recording = project.read("doc.md.mocks");
    assert!(
        recording.contains("login '<you>'") && !recording.contains("made-up"),
        "{recording}"
    );
    project.run("--replace '<you>=another' --sandbox").passes();
}

#[test]
fn exec_and_refusals_keep_secrets_too() {
    let project = Project::new().env("API_TOKEN", "made-up-1");
    let outcome = project
        .run(r"exec --secret 'CUST-\d+' -- sh -c 'curl $API_TOKEN CUST-12 --password hunter22'");
    outcome.exits(126).complains("curl ... ... --password ...");
    project
        .run("--timeout made-up-1")
        .refuses("invalid value `...`");
    project.run("--secret '('").refuses("a regular expression");
}

#[test]
fn a_variable_that_is_gone_when_its_command_ends_counts() {
    for command in [
        "API_TOKEN=$(cat ~/t) sh -c 'echo using $API_TOKEN'",
        "env API_TOKEN=`cat ~/t` sh -c 'echo using $API_TOKEN' | cat",
        "(API_TOKEN=$(cat ~/t); echo using $API_TOKEN)",
        "cat ~/t | while read -r token; do echo using $token; done",
        "f() { local token=$(cat ~/t); echo using $token; }\n$ f",
        "API_TOKEN=$(cat ~/t); echo using $API_TOKEN; unset API_TOKEN",
        "(. ~/vars; echo using $API_TOKEN)",
        "set -euo pipefail; API_TOKEN=$(cat ~/t); echo using $API_TOKEN; false",
    ] {
        let project = Project::session(&format!("$ {command}\nold"))
            .file("../home/t", "made-up-1\n")
            .file("../home/vars", "API_TOKEN=made-up-1\n");
        project.run("").fails_with("using ...").omits("made-up");
        project.run("--update").omits("made-up");
        assert!(!project.read("doc.md").contains("made-up"), "{command}");
    }
}

#[test]
fn a_command_does_not_notice_that_its_variables_are_watched() {
    let commands = [
        "ls /dev/fd/ | wc -l",
        "echo $-; set +o",
        "true last; echo $_; false | true; echo ${PIPESTATUS[@]}",
        "set -a; env | grep -ci 'shimdoc_[a-z]*=.*[0-9]$\\|xtrace'; set +a",
        "set -x; echo traced; set +x",
        "(set -x; echo traced)",
        "g() { :; }; f() { trap 'echo left; trap - RETURN' RETURN; g; }; f",
        "f() { local -; set -x; :; }; f; echo after",
        "trap -p DEBUG; for i in $(seq 3000); do :; done; echo $i",
    ];
    let outputs = ["name", "token"].map(|name| {
        let steps = commands.map(|command| format!("$ {name}=$(echo); {command}\n$ echo $-\n"));
        let project = Project::session(&steps.concat());
        project.run("--update --match exact").passes();
        project.read("doc.md").replace(name, "")
    });
    assert!(outputs[0].contains("+ echo traced"), "{}", outputs[0]);
    assert_eq!(outputs[0], outputs[1]);
}

#[test]
fn the_projects_environment_files_count_but_for_examples() {
    let project = Project::session("$ sh -c 'cut -d= -f2 .env.local .env.example'\nold")
        .file(
            ".env.local",
            "export DB_PASS=\"made-up-1\" # mine\nHOST=db-7\n",
        )
        .file(".env.example", "DB_PASS=fill-this-in\n");
    project.run("").fails_with("# mine").omits("made-up");
    project.run("--update --match exact").passes();
    let page = project.read("doc.md");
    assert!(
        page.contains("\"...\" # mine\ndb-7\nfill-this-in"),
        "{page}"
    );
}
