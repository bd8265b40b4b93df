//! Actions that run in Node.

use crate::harness::{Project, fence, has, needs, output};
use crate::regions::{command, region};

fn with_action(file: &str, code: &str) -> Project {
    Project::document(&[&region("check-it a=1", "some _text_")])
        .file(&format!("text-runner/{file}"), code)
}

#[test]
fn every_style_of_action_passes_and_can_fail() {
    needs!("node");
    for (file, code) in [
        ("checkIt.js", "export default function (action) { BODY }"),
        ("check_it.js", "module.exports = function () { BODY }"),
        (
            "all.js",
            "export async function checkIt(action) { await null; BODY }",
        ),
        (
            "all.js",
            "exports.CheckIt = (action, done) => setTimeout(() => { BODY; done() }, 1)",
        ),
    ] {
        with_action(file, &code.replace("BODY", "console.log('was here')"))
            .run("")
            .passes()
            .says("was here");
        with_action(file, &code.replace("BODY", "throw new Error('boom')"))
            .run("")
            .fails_with("boom");
    }
}

fn strips_types() -> bool {
    let code = "process.exit(process.features.typescript ? 0 : 1)";
    output(Project::new().program("node").args(["-e", code])).status == 0
}

#[test]
fn typescript_runs_where_node_can_strip_it() {
    needs!("node");
    if !has("Node 22.18 or later", strips_types()) {
        return;
    }
    let code = "export default (action: any): void => action.log('typed')";
    let project = with_action("check-it.ts", code);
    project.run("").passes().says("typed");
    project
        .env("NODE_OPTIONS", "--no-experimental-strip-types")
        .run("")
        .fails_with("use Node 22.18 or later");
}

#[test]
fn only_nothing_is_a_pass() {
    needs!("node");
    for (code, cause) in [
        ("(a) => 1", "the action returned 1"),
        ("(a, done) => done(new Error('boom'))", "boom"),
        ("(a, done) => {}", "the action never finished"),
        ("(a) => process.exit(0)", "Node ended before the action did"),
    ] {
        with_action("check-it.js", &format!("export default {code}"))
            .run("--timeout 5s")
            .fails_with(cause);
    }
    with_action("check-it.js", "export default (a) => a.SKIPPING")
        .run("")
        .exits(4)
        .says("1 skipped");
    with_action("check-it.js", "export default (")
        .run("")
        .fails_with("SyntaxError");
}

#[test]
fn an_action_sees_its_region() {
    needs!("node");
    let code = "export default (a) => a.log(a.region.text(), a.region.textInNodeOfType('em'), a.region[0].attributes.a, a.location.line)";
    with_action("check-it.js", code)
        .run("")
        .passes()
        .says("some text text 1 1");
}

#[test]
fn a_plugin_is_an_npm_package() {
    needs!("node");
    let project = Project::document(&[&region("greet/sayHello", "")]);
    let project = project.file(
        "node_modules/textrun-greet/package.json",
        r#"{"type": "module", "exports": "./a.js"}"#,
    );
    let project = project.file(
        "node_modules/textrun-greet/a.js",
        "export const textrunActions = { sayHello: (a) => a.log('hello!') }",
    );
    project.run("").passes().says("hello!");
}

#[test]
fn snippets_run_with_shared_variables() {
    needs!("node");
    let snippet =
        |kind: &str, code: &str| region(&format!("javascript/{kind}"), &fence("js", code));
    let good = [
        snippet("runnable", "const a = 1"),
        snippet(
            "runnable",
            "if (a !== 1) throw 0; setTimeout(<CALLBACK>, 1)",
        ),
    ];
    Project::document(&[&good.concat(), &snippet("non-runnable", "missing()")])
        .run("")
        .passes()
        .says("3 passed");
    Project::document(&[&snippet("runnable", "missing()")])
        .run("")
        .fails_with("missing");
    Project::document(&[&snippet("non-runnable", "if (")])
        .run("")
        .fails_with("SyntaxError");
}

#[test]
fn what_javascript_runs_is_sandboxed_and_node_is_not_allowed_by_it() {
    needs!("node");
    let code = "module.exports = (a) => { require('child_process').spawnSync('curl') }";
    with_action("check-it.js", code)
        .run("--sandbox")
        .violates("curl");
    let project = Project::document(&[&region("javascript/runnable", "1"), &command("node -v")]);
    project.run("--sandbox").violates("node").says("1 passed");
}

#[test]
fn without_node_the_region_is_named() {
    let project = Project::document(&[&region("javascript/runnable", "1")]);
    project
        .bash("ln -s $(command -v bash) $FAKE; PATH=$FAKE $BINARY")
        .refuses("doc.md:1: the region `javascript/runnable` needs Node");
}

#[test]
fn nested_documents_run_and_can_fail() {
    let nested = |inner: &str| {
        Project::document(&[&region(
            "extension/runnable-region",
            &format!("````\n{}````", command(inner)),
        )])
    };
    nested("true").run("--sandbox").passes();
    nested("false").run("").fails_with("failed with status 1");
    nested("tool || true").run("--sandbox").violates("tool");
}

#[test]
fn an_exception_after_the_last_action_has_ended_fails() {
    needs!("node");
    let project = with_action(
        "check-it.js",
        "export default () => void setTimeout(() => { throw new Error('late') })",
    );
    project.run("").fails_with("late");
    with_action(
        "check-it.js",
        "export default () => void setInterval(() => {}, 10)",
    )
    .run("")
    .passes();
}
