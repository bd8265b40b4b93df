//! The GitHub action's scripts, against a release that the project's own script has packed.

use std::path::Path;

use crate::harness::server::Server;
use crate::harness::{Outcome, Project, REPOSITORY, console, needs, output};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NAME: &str = "shimdoc-aarch64-apple-darwin";
const SWITCH: &str = "kernel.apparmor_restrict_unprivileged_userns";

/// Runs a script of `packaging` as a runner would. The job's files are beside the project.
fn script(project: &Project, name: &str, inputs: &[(&str, &str)]) -> Outcome {
    let mut command = project.program(Path::new(REPOSITORY).join("packaging").join(name));
    command
        .env("RUNNER_TEMP", &project.root)
        .env("GITHUB_PATH", project.path("../path"))
        .env("GITHUB_STEP_SUMMARY", project.path("../summary"))
        .envs(inputs.iter().copied());
    output(&mut command)
}

struct Release {
    project: Project,
    server: Server,
}

impl Release {
    /// Its binary is a script that starts the real one, which would be slow to pack.
    fn new() -> Self {
        let project = Project::new()
            .script("small", "exec \"$BINARY\" \"$@\"")
            .fake("uname", "[ $1 = -m ] && echo arm64 || echo Darwin");
        std::fs::remove_file(project.path("../fake/curl")).unwrap();
        let mut pack = project.program(Path::new(REPOSITORY).join("packaging/archive"));
        let directory = format!("releases/download/v{VERSION}");
        output(pack.args(["./small", "aarch64-apple-darwin", &directory])).passes();
        let server = Server::files(project.path(""));
        Self { project, server }
    }

    fn archive(&self) -> String {
        format!("releases/download/v{VERSION}/{NAME}.tar.gz")
    }

    fn install(&self, inputs: &[(&str, &str)]) -> Outcome {
        let releases = self.server.url("/releases");
        let inputs = [&[("INPUT_RELEASES", &*releases)], inputs].concat();
        script(&self.project, "action/install", &inputs)
    }

    #[track_caller]
    fn refuses(&self, inputs: &[(&str, &str)], cause: &str) {
        self.install(inputs).exits(1).says("::error").says(cause);
        assert!(!self.project.exists("../path"));
    }
}

fn run(project: Project, args: &str) -> (Outcome, Project) {
    let project = project.fake("shimdoc", "exec \"$BINARY\" \"$@\"");
    let outcome = script(&project, "action/run", &[("INPUT_ARGS", args)]);
    (outcome, project)
}

#[test]
fn the_release_of_the_action_itself_is_put_on_path() {
    needs!("curl", "shasum");
    let release = Release::new();
    release.install(&[]).passes().says(VERSION);
    let archive = format!("/{}", release.archive());
    let checksum = format!("{archive}.sha256");
    assert_eq!(release.server.requests(), [archive, checksum]);
    let installed = release.project.bash("\"$(cat ../path)/shimdoc\" --version");
    installed.passes().says(VERSION);
}

#[test]
fn an_archive_has_the_manual_page_and_the_completions() {
    needs!("shasum");
    let release = Release::new();
    let unpack = format!("tar -xzf {}", release.archive());
    release.project.bash(&unpack).passes();
    let read = |file: &str| release.project.read(&format!("{NAME}/{file}"));
    assert!(read("shimdoc.1").contains(".TH"));
    assert!(read("completions/shimdoc.bash").contains("--sandbox"));
}

#[test]
fn nothing_is_installed_without_the_right_checksum() {
    needs!("curl", "shasum");
    let release = Release::new();
    let (archive, project) = (release.archive(), &release.project);
    let checksum = format!("{archive}.sha256");
    let right = project.read(&checksum)[..64].to_owned();
    release.refuses(&[("INPUT_SHA256", &"0".repeat(64))], "should be 000");
    release.refuses(&[("INPUT_VERSION", "v0.0.0")], "cannot fetch");
    project.write(&checksum, "");
    release.refuses(&[], "the checksum of");
    std::fs::remove_file(project.path(&checksum)).unwrap();
    release.refuses(&[], "cannot fetch");
    release.install(&[("INPUT_SHA256", &right)]).passes();

    std::fs::remove_file(project.path("../path")).unwrap();
    project.write(&checksum, &right);
    project.write(&archive, "another");
    release.refuses(&[], "the checksum of");
}

#[test]
fn a_run_gives_its_status_annotations_and_a_summary() {
    let (outcome, project) = run(Project::session("$ echo a\na"), "");
    outcome.passes();
    let summary = project.read("../summary");
    assert!(summary.starts_with("### shimdoc passed\n"), "{summary}");
    assert!(summary.contains("\n    ok: 1 passed"), "{summary}");

    let (outcome, project) = run(Project::session("$ curl"), "--sandbox");
    outcome.exits(1).says("::error file=doc.md,line=2");
    assert!(project.read("../summary").contains("\n    FAIL doc.md"));

    let (outcome, project) = run(Project::session("$ true"), "links missing.md");
    outcome.exits(2).complains("missing.md");
    assert!(
        project
            .read("../summary")
            .contains("cannot read missing.md")
    );
}

#[test]
fn arguments_are_split_and_never_expanded() {
    let project = || Project::session("$ false").file("a $(touch ran).md", console("$ true"));
    let (outcome, after) = run(project(), "--strict\n'a $(touch ran).md'\n");
    outcome.passes();
    assert!(!after.exists("ran"));
    run(project(), "'open").0.exits(2).says("close its quotes");
}

/// A runner on which the fake of shimdoc ends with `status` until the fake of sudo has run.
fn restricted(status: u8) -> Project {
    let message = format!("cannot use --isolate net: sysctl {SWITCH} keeps this user from");
    let shimdoc = format!(
        "[ -e sudo.log ] && {{ echo 'ok: 1 passed'; exit; }}\n\
         echo '::error title=shimdoc::{message}'; echo 'error: {message}' >&2; exit {status}"
    );
    Project::new()
        .fake("shimdoc", &shimdoc)
        .fake("sudo", "echo \"$*\" >>sudo.log")
}

#[test]
fn a_restriction_that_refuses_the_run_is_lifted_for_the_step() {
    let project = restricted(2);
    let outcome = script(&project, "action/run", &[]);
    outcome.passes().says("::notice").omits("::error");
    assert_eq!(
        project.read("sudo.log"),
        format!("-n sysctl -q -w {SWITCH}=0\n-n sysctl -q -w {SWITCH}=1\n")
    );
    assert!(project.read("../summary").contains(SWITCH));
}

#[test]
fn a_restriction_stays_unless_it_must_and_may_be_lifted() {
    for (status, may_lift) in [(1, "true"), (2, "false")] {
        let project = restricted(status);
        let inputs = [("INPUT_LIFT_RESTRICTION", may_lift)];
        let outcome = script(&project, "action/run", &inputs);
        outcome.exits(status.into()).says("::error");
        assert!(!project.ran("sudo"));
    }
    let without_sudo = restricted(2).fake("sudo", "exit 1");
    let outcome = script(&without_sudo, "action/run", &[]);
    outcome.exits(2).says("::error").omits("::notice");
}
