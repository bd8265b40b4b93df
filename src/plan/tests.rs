//! Text to steps. A step is shown as `LINE KIND LABEL`, with what it expects after an arrow.

use super::Mocked;
use std::path::Path;
use std::sync::Arc;

use super::{ActionCatalog, Dialect, Plan, PlanInput, Source, Step, Task};
use crate::document::{Markup, ReadOptions};
use crate::settings::Settings;

/// The plan of a Markdown document under `<!-- shimdoc set OPTIONS -->`, or its errors.
fn try_plan(options: &str, text: &str) -> Result<Plan, Vec<String>> {
    // The directive goes last, so that lines are counted as in `text`, and in no case.
    let text = format!("{text}\n# Settings\n<!-- shimdoc set language=sh {options} -->\n");
    let mut errors = Vec::new();
    let input = PlanInput {
        document: Markup::Markdown.read(&text, &ReadOptions::default()),
        source: Source {
            path: Path::new("doc.md").into(),
            text: Arc::new(text),
        },
        absolute_path: "/doc.md".into(),
        markup: Markup::Markdown,
        recording: None,
        settings: Arc::new(Settings::defaults()),
        dialect: &Dialect::default(),
        shared: &|_| Arc::default(),
        actions: &ActionCatalog::default(),
        mocked_earlier: &Mocked::new(),
    };
    let plan = super::plan(input, &mut errors);
    errors.extend(plan.notes.invalid.iter().flat_map(|one| one.errors.clone()));
    if errors.is_empty() {
        Ok(plan)
    } else {
        Err(errors.into_iter().map(|error| error.message).collect())
    }
}

fn plan(options: &str, text: &str) -> Plan {
    try_plan(options, text).unwrap_or_else(|errors| panic!("{errors:?}"))
}

fn error(options: &str, text: &str) -> String {
    try_plan(options, text).err().unwrap().join("\n")
}

fn shown(step: &Step) -> String {
    let detail = match &step.task {
        Task::Run(run) if run.joins_next => " -> next".to_owned(),
        Task::Run(run) => match (&run.shows_file, &run.expectation) {
            (Some(file), _) => format!(" -> shows {:?}", file.content),
            (None, Some(expected)) if !expected.is_empty() => format!(" -> {:?}", expected.output),
            _ => String::new(),
        },
        Task::Skip(_) => " -> skipped".to_owned(),
        Task::PageFile { path, content } => format!(" -> {} {content:?}", path.display()),
        _ => String::new(),
    };
    format!("{} {} {}{detail}", step.line, step.kind.name(), step.label)
}

fn steps(options: &str, text: &str) -> Vec<String> {
    plan(options, text).cases[0].steps().map(shown).collect()
}

fn warnings(options: &str, text: &str) -> Vec<String> {
    let warnings = plan(options, text).notes.warnings.into_iter();
    warnings
        .map(|(line, text)| format!("{line} {text}"))
        .collect()
}

/// Each case as `NAME: LABELS`, teardown included.
fn cases(level: u8, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for case in plan(&format!("cases={level}"), text).cases {
        let all = case.steps().chain(&case.parts[0].teardown);
        let labels: Vec<_> = all
            .map(|step| format!("{}@{}", step.label, step.line))
            .collect();
        found.push(format!(
            "{}: {}",
            case.name.as_deref().unwrap_or_default(),
            labels.join(" ")
        ));
    }
    found
}

#[test]
fn each_command_of_a_selected_session_is_a_step() {
    let text = "```sh\n$ a\nx\n$\n$ b\n```\n```other\n$ c\n```\n```sh\nno prompt\n```";
    let expected = [
        r#"2 command a -> "x\n""#,
        "5 command b",
        "10 block no prompt -> skipped",
    ];
    assert_eq!(steps("", text), expected);
    assert_eq!(plan("", text).notes.passed_over[0].line, 7);
}

#[test]
fn an_output_directive_belongs_to_the_last_commands() {
    let text = "```sh\n$ a\n$ b\n```\n```json\n{}\n```\n<!-- shimdoc output\nx\n-->";
    assert_eq!(steps("", text), ["2 command a", r#"3 command b -> "x\n""#]);
    let twice = "```sh\n$ a\nx\n```\n<!-- shimdoc output\nx\n-->";
    assert!(error("", twice).contains("has expected output already"));
    assert!(error("", "<!-- shimdoc output\nx\n-->").contains("needs a command"));
}

#[test]
fn an_output_fence_is_for_all_commands_of_the_block_before_it() {
    let text = "```sh\n$ a\n$ b\n```\nIt prints:\n```out\nx\n```";
    let expected = ["2 command a -> next", r#"3 command b -> "x\n""#];
    assert_eq!(steps("output-language=out", text), expected);
    assert_eq!(
        steps("output-language=none", &text.replace("out\n", "\n")),
        expected
    );
}

#[test]
fn a_fence_is_no_output_after_a_heading_other_code_or_output() {
    for between in ["# Next\n", "```json\n{}\n```\n"] {
        let text = format!("```sh\n$ a\n```\n{between}```out\nx\n```");
        assert_eq!(steps("output-language=out", &text), ["2 command a"]);
    }
    let text = "```sh\n$ a\nown\n```\n```out\nx\n```";
    assert_eq!(
        steps("output-language=out", text),
        [r#"2 command a -> "own\n""#]
    );
}

#[test]
fn a_session_in_an_output_language_still_runs_but_an_output_fence_never_does() {
    let text = "```sh\n$ a\n```\n```sh\n$ b\n```\n```sh\nx\n```";
    let expected = ["2 command a", r#"5 command b -> "x\n""#];
    assert_eq!(steps("output-language=sh", text), expected);
    let alone = "```output\n$ a\n```";
    assert_eq!(
        steps("language=output output-language=output", alone),
        [""; 0]
    );
}

#[test]
fn a_fence_named_output_is_compared_or_invalid() {
    let is_compared = |text: &str| {
        let plan = plan("", text);
        let last = plan.cases[0].steps().last().and_then(Step::expectation);
        last.is_some_and(|shown| shown.output == "x\n")
    };
    for before in [
        "$ a\n```",
        "$ a\nown\n$ b\n```",
        "$ a\n```\n```json\n{}\n```",
    ] {
        assert!(
            is_compared(&format!("```sh\n{before}\n```output\nx\n```")),
            "{before}"
        );
    }
    for before in ["$ a\nown\n```", "$ a\n```\n```output\ny\n```"] {
        let errors = try_plan("", &format!("```sh\n{before}\n```output\nx\n```")).err();
        assert!(errors.unwrap()[0].contains("has its output already"));
    }
    let anothers = "```sh\n$ a\nown\n```\n```python\nf()\n```\n```output\nx\n```";
    assert!(warnings("", anothers)[0].starts_with("8 this output is not compared"));
    let other_section = "```sh\n$ a\n```\n# B\n```output\nx\n```";
    assert_eq!(warnings("", other_section), [""; 0]);
}

#[test]
fn a_skipped_command_takes_its_output_along() {
    let options = "'skip-command=sudo *' output-language=out";
    let own = "```sh\n$ sudo a/b\nx\n$ sudoku\n```";
    assert_eq!(
        steps(options, own),
        ["2 command sudo a/b -> skipped", "4 command sudoku"]
    );
    let shared = "```sh\n$ sudo a\n$ b\n```\n```out\nx\n```";
    let expected = [
        "2 command sudo a -> skipped",
        "3 command b",
        "5 block x -> skipped",
    ];
    assert_eq!(steps(options, shared), expected);
    let script = "<!-- shimdoc run -->\n```sh\na\nsudo b\n```";
    assert_eq!(
        steps(options, script),
        ["4 command sudo b -> skipped", "3 script a"]
    );
}

#[test]
fn fences_are_files_by_their_title_or_language() {
    let text = "```toml title=a/b.toml\nx\n```\n```just\ny\n```\n```txt title='a b'\nz\n```\n\
                ```txt title=/etc/x\nz\n```\n```sh title=c.sh\n$ a\n```";
    let expected = [
        r#"1 file file a/b.toml -> a/b.toml "x\n""#,
        r#"4 file file justfile -> justfile "y\n""#,
        "14 command a",
    ];
    assert_eq!(
        steps("workdir=temp page-files=title,just=justfile", text),
        expected
    );
    assert!(error("page-files=title", text).contains("--workdir temp"));
}

#[test]
fn only_a_plain_cat_shows_a_file() {
    let options = "workdir=temp page-files=cat";
    let text = "```sh\n$ cat 'a b'\n\\$ x\n# end\n\n# Next:\n$ true\n```";
    assert_eq!(
        steps(options, text)[0],
        r#"2 command cat 'a b' -> shows "$ x\n# end\n""#
    );
    for command in ["cat a b", "cat -n a", "cat a | b", "cat $a", "cat *.a"] {
        let text = format!("```sh\n$ {command}\nx\n```");
        assert!(!steps(options, &text)[0].contains("shows"), "{command}");
    }
    let missing = "```sh\n$ cat a\ncat: a: No such file or directory\n```";
    assert!(!steps(options, missing)[0].contains("shows"));
}

#[test]
fn an_editor_takes_the_text_that_is_shown_for_it_or_for_the_next_cat() {
    let options = "workdir=temp page-files=editor output-language=out";
    for text in [
        "```sh\n$ nano a\nx\n```",
        "```sh\n$ nano a\n$ cat a\nx\n```",
        "```sh\n$ nano a\n```\n```out\nx\n```",
        "```sh\n$ nano a\n$ cat a\n```\n```out\nx\n```",
        "```sh\n$ nano a\n```\n```sh\n$ cat a\nx\n```",
    ] {
        let found = steps(options, text);
        assert_eq!(found[0], r#"2 file nano a -> a "x\n""#, "{text}");
        assert!(
            found[1..].iter().all(|step| step.ends_with("cat a")),
            "{found:?}"
        );
    }
    let unknown = "```sh\n$ $EDITOR a\n$ cat b\nx\n$ vim --version\n```";
    let expected = [
        "2 command $EDITOR a -> skipped",
        r#"3 command cat b -> "x\n""#,
        "5 command vim --version",
    ];
    assert_eq!(steps(options, unknown), expected);
}

#[test]
fn a_case_runs_what_its_enclosing_sections_hold() {
    let text = "# T\n```sh\n$ t\n```\n<!-- shimdoc teardown\nx\n-->\n\
                ## A\n```sh\n$ a\n```\n<!-- shimdoc teardown\ny\n-->\n### Deep\n```sh\n$ d\n```\n\
                ## Prose\n## A\n```sh\n$ b\n```\n# U\n```sh\n$ u\n```";
    let expected = [
        "T > A: t@3 a@10 d@17 teardown@12 teardown@5",
        "T > A (2): t@3 b@22 teardown@5",
        "U: u@26",
    ];
    assert_eq!(cases(2, text), expected);
    assert_eq!(cases(2, "```sh\n$ a\n```"), ["doc.md: a@2"]);
}

#[test]
fn nothing_carries_over_from_the_case_before() {
    let mock = "## A\n<!-- shimdoc mock\n$ git\n-->\n```sh\n$ git\n```\n";
    let calls = format!("{mock}## B\n<!-- shimdoc calls git -->");
    assert!(error("cases=2", &calls).contains("not mocked"));

    let status = "## A\n```sh\n$ false\n```\n## B\n```sh\n$ echo $?\n0\n```";
    let plan = plan("cases=2", status);
    let Task::Run(run) = &plan.cases[0].parts[0].steps[0].task else {
        panic!("no command");
    };
    assert_eq!(run.exit, crate::settings::values::ExitPolicy::Code(0));
}

#[test]
fn scaffolding_that_no_case_runs_is_a_warning() {
    let text = "## Setup\n<!-- shimdoc setup\nx\n-->\n## A\n```sh\n$ a\n```";
    assert!(warnings("cases=2", text)[0].starts_with("2 this never runs"));
}

#[test]
fn an_option_is_refused_with_its_cause() {
    for (directive, cause) in [
        ("run cases=2", "applies to a whole document"),
        ("run mach=exact", "did you mean `match`"),
        ("set cases=7", "from 1 to 6"),
        ("set sandbox=off", "only tighten"),
        ("set 'prompt=a", "never closed"),
    ] {
        let text = format!("<!-- shimdoc {directive} -->\n```sh\n$ a\n```");
        assert!(error("", &text).contains(cause), "{directive}");
    }
}
