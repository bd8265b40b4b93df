//! Other test runners under `shimdoc exec`.

use crate::harness::{Project, needs};

const BATS: &str = "@test \"harmless\" { true; }\n\
    @test \"first, and guilty\" { curl a || curl b || true; }\n\
    @test \"second\" { env -i PATH=\"$PATH\" curl a || true; }\n";

/// A runner that does as bashunit does: it names its test, and removes its temporary files.
fn with_runner(test: &str) -> Project {
    let runner = format!(
        "export BASHUNIT_ROOT_DIR=.; d=$(mktemp -d); touch \"$d/out\"\n\
         (export BASHUNIT_CURRENT_TEST_ID=test_it_$$ _BASHUNIT_TEST_LOCATION=a_test.sh:3; {test})\n\
         rm -f \"$d/out\" \"$d/never\" && rm -rf -- \"$d\""
    );
    Project::new().script("lib/run-tests", &runner)
}

#[test]
fn each_guilty_bats_test_is_named_on_the_screen_and_in_the_reports() {
    needs!("bats");
    let project = Project::new().file("t.bats", BATS);
    let outcome = project.run("exec --report junit=r.xml --report json=r.json -- bats t.bats");
    outcome
        .exits(1)
        .complains("in \"first, and guilty\" (t.bats): curl a")
        .complains("and 1 other call");
    assert!(!outcome.stderr.contains("harmless"), "{outcome}");
    if cfg!(target_os = "linux") {
        outcome.complains("in \"second\" (t.bats): curl a");
    }
    let junit = project.read("r.xml");
    let guilty = junit
        .lines()
        .find(|line| line.contains("name=\"first, and guilty\""));
    assert!(guilty.unwrap().contains("<failure"), "{junit}");
    assert!(project.read("r.json").contains("\"ok\":false"));
}

#[test]
fn a_report_fails_with_the_command_and_keeps_its_secrets_out() {
    let project = Project::new();
    project.run("exec --report junit=r.xml -- true").passes();
    assert!(project.read("r.xml").contains("tests=\"1\" failures=\"0\""));
    project
        .run("exec --env API_TOKEN=hunter2hunter2 --report junit=r.xml -- false hunter2hunter2")
        .exits(1);
    let report = project.read("r.xml");
    assert!(
        report.contains("failures=\"1\"") && !report.contains("hunter2"),
        "{report}"
    );
    project
        .run("exec --mocks nowhere --report junit=r.xml -- true")
        .exits(2);
    assert!(project.read("r.xml").contains("nowhere"));
    project.run("exec --report junit=. -- tool").exits(2);
    assert!(!project.ran("tool"));
}

#[test]
fn the_environment_follows_flags_and_not_the_rc_file_of_the_documents() {
    let project = Project::new().env("OUTER", "kept").file(
        ".shimdocrc",
        "SHIMDOC_CLEAN_ENV=true\nSHIMDOC_ENV=GIVEN=rc\nSHIMDOC_REPORT=json=docs.json",
    );
    let show = "-- sh -c 'echo \"$OUTER/$GIVEN/\"'";
    project.run(&format!("exec {show}")).passes().says("kept//");
    assert!(!project.exists("docs.json"));
    let outcome = project.run(&format!("exec --clean-env --env GIVEN=flag {show}"));
    assert_eq!(outcome.passes().stdout, "/flag/\n");
}

#[test]
fn a_runner_removes_its_temporary_files_and_nothing_else() {
    with_runner("true").run("exec -- lib/run-tests").passes();
    with_runner("rm=$(command -v rm); PATH=/nowhere \"$rm\" $d/out && echo removed")
        .run("exec -- lib/run-tests")
        .passes()
        .says("removed");
    with_runner("true")
        .run("exec --sandbox-guard off -- sh lib/run-tests")
        .passes();
    for (test, file) in [
        ("rm kept", "kept"),
        ("touch new; rm new", "new"),
        ("ln -s \"$PWD\" $d/link; rm -r $d/link/kept", "kept"),
        ("ln -s \"$PWD\" $d/link; rm -r $d/link/", "kept"),
        ("rm $d/out ../older", "../older"),
    ] {
        let project = with_runner(test).file("kept", "").file("../older", "");
        project
            .run("exec -- lib/run-tests")
            .exits(1)
            .complains("in \"test_it\" (a_test.sh:3): rm ");
        assert!(project.exists(file), "{test}");
    }
}

#[test]
fn only_a_runner_may_and_only_unless_rm_is_denied() {
    let project = with_runner("true");
    for command in [
        "-- sh -c 'rm -f $TMPDIR/x'",
        "--sandbox-deny rm --env TMPDIR=$FAKE -- sh -c 'BATS_RUN_TMPDIR=. rm -f $TMPDIR/x'",
    ] {
        let outcome = project.bash(&format!("$BINARY exec {command}"));
        outcome.exits(126).complains("`rm` is");
    }
}

#[test]
fn shellspec_is_made_to_export_its_example() {
    let runner = "SHELLSPEC_DESCRIPTION='it works' SHELLSPEC_SPECFILE=a_spec.sh\ncurl; true";
    Project::new()
        .script("shellspec", runner)
        .run("exec -- ./shellspec")
        .exits(1)
        .complains("in \"it works\" (a_spec.sh): curl");
}

#[test]
fn a_test_that_runs_shimdoc_is_not_blamed_for_the_command() {
    Project::new()
        .env("PYTEST_CURRENT_TEST", "outer.py::test_outer (call)")
        .run("exec -- sh -c 'curl; true'")
        .exits(1)
        .omits("test_outer");
}

#[cfg(target_os = "linux")]
#[test]
fn a_call_around_path_is_one_error_and_gets_no_mock_that_could_not_answer() {
    crate::harness::needs_layer!("--sandbox --sandbox-guard on");
    Project::new()
        .run("exec -- sh -c 'PATH=$FAKE:$FAKE/.; curl; true'")
        .exits(1)
        .complains("failed: 1 error")
        .omits("mock it");
}

#[test]
fn a_bats_test_removes_what_it_has_made_and_nothing_older() {
    needs!("bats");
    let with_test = |body: &str| {
        let suite = format!("@test it {{ {body}; }}\n");
        Project::new().file("t.bats", suite).file("src/kept", "")
    };
    let project = with_test("mkdir new; touch new/x; ln src/kept new; rm -r new");
    project.run("exec -- bats t.bats").passes();
    project.run("exec -- bats --tempdir ../run t.bats").passes();
    for (body, file) in [
        ("rm -rf src", "src/kept"),
        ("rm src/kept || true", "src/kept"),
        ("mkdir new; mv src new; rm -rf new", "new/src/kept"),
        ("BATS_RUN_TMPDIR=$PWD rm -r src", "src/kept"),
    ] {
        let project = with_test(body);
        let outcome = project.run("exec -- bats t.bats");
        outcome.exits(1).complains("`rm` is not allowed");
        assert!(project.exists(file), "{body}");
    }
}
