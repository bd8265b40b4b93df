//! What must hold for each reader: all that it finds has a place in the text, and can be written
//! back.

use crate::plan::Mocked;
use std::path::Path;
use std::sync::Arc;

use crate::document::{
    Body, Document, Edit, EditLine, Item, Markup, ReadOptions, Slot, Verb, apply,
};
use crate::plan::{self, ActionCatalog, Dialect, PlanInput, Source};
use crate::settings::Settings;

pub fn markdown(text: &str) {
    check(Markup::Markdown, text);
}

pub fn mdx(text: &str) {
    check(Markup::Mdx, text);
}

pub fn myst(text: &str) {
    check(Markup::Myst, text);
}

pub fn cram(text: &str) {
    check(Markup::Cram, text);
}

pub fn rst(text: &str) {
    check(Markup::Rst, text);
    check_line_endings(Markup::Rst, text);
}

pub fn asciidoc(text: &str) {
    check(Markup::AsciiDoc, text);
    check_line_endings(Markup::AsciiDoc, text);
}

/// The text as the words and body of a directive between two blocks.
pub fn directive(text: &str) {
    let verb = Verb::names()
        .nth(text.len() % Verb::names().count())
        .unwrap_or_default();
    let block = "```console\n$ a\n```\n";
    markdown(&format!("{block}<!-- shimdoc {verb} {text} -->\n{block}"));
}

fn read(markup: Markup, text: &str) -> Document {
    markup.read(text, &ReadOptions::default())
}

/// Those that can be used.
fn bodies(document: &Document) -> Vec<&Body> {
    let mut bodies = Vec::new();
    for item in &document.items {
        match item {
            Item::Block(block) if block.unknown.is_none() => bodies.push(&block.body),
            Item::Directive(directive) => bodies.push(&directive.body),
            Item::Cram(block) => {
                bodies.extend(block.commands.iter().map(|command| &command.expected))
            }
            _ => {}
        }
    }
    bodies
}

fn texts(document: &Document) -> Vec<&str> {
    bodies(document)
        .into_iter()
        .map(|body| body.text.as_str())
        .collect()
}

fn check(markup: Markup, text: &str) {
    let document = read(markup, text);
    check_places(&document, text);
    // A CR alone ends a line for Markdown's parser, but not for editors.
    if !text.contains('\r') && document.errors.is_empty() {
        check_kept_lines(markup, &document, text);
    }
    check_plan(markup, document, text);
}

fn check_places(document: &Document, text: &str) {
    let mut lines = Vec::new();
    for item in &document.items {
        lines.push(match item {
            Item::Heading(heading) => heading.line,
            Item::Block(block) => block.line,
            Item::Directive(directive) => directive.line,
            Item::Region(region) => region.tag().line,
            Item::Include(include) => include.line,
            Item::Cram(block) => block.line,
            Item::Stray(stray) => stray.line,
        });
    }
    for body in bodies(document)
        .into_iter()
        .filter(|body| !body.text.is_empty())
    {
        lines.push(body.origin(body.text.lines().count() - 1).page_line);
    }
    lines.extend(document.links.iter().map(|link| link.line));
    lines.extend(document.errors.iter().map(|(line, _)| line));
    assert_within(&lines, text);
}

/// Every step and every error has a place too.
fn check_plan(markup: Markup, document: Document, text: &str) {
    let mut settings = Settings::defaults();
    settings.page.languages = vec!["console".into(), "sh".into()];
    settings.page.run_code_blocks = true;
    let mut errors = Vec::new();
    let input = PlanInput {
        source: Source {
            path: Path::new("doc").into(),
            text: Arc::new(text.to_owned()),
        },
        absolute_path: "/doc".into(),
        markup,
        document,
        recording: None,
        settings: Arc::new(settings),
        dialect: &Dialect::default(),
        shared: &|_| Arc::default(),
        actions: &ActionCatalog {
            builtins: crate::run::builtin_actions(),
            ..ActionCatalog::default()
        },
        mocked_earlier: &Mocked::new(),
    };
    let plan = plan::plan(input, &mut errors);
    errors.extend(plan.notes.invalid.iter().flat_map(|one| one.errors.clone()));
    let mut lines = Vec::new();
    for part in plan.cases.iter().flat_map(|case| &case.parts) {
        lines.extend(
            part.steps
                .iter()
                .chain(&part.teardown)
                .map(|step| step.line),
        );
    }
    for error in &errors {
        lines.push(error.place.as_ref().map_or(0, |(_, line)| *line));
    }
    assert_within(&lines, text);
}

#[track_caller]
fn assert_within(lines: &[usize], text: &str) {
    let last = text.split(['\n', '\r']).count();
    assert!(
        lines.iter().all(|line| (1..=last).contains(line)),
        "{lines:?}"
    );
}

/// An edit that keeps every line of every body changes none of them.
fn check_kept_lines(markup: Markup, document: &Document, text: &str) {
    let mut edits = Vec::new();
    for body in bodies(document) {
        let lines = body.first_line..body.first_line + body.text.trim_end().lines().count();
        let edit = Edit {
            lines: lines.clone().map(EditLine::Kept).collect(),
            slot: Slot {
                lines,
                frame: Arc::clone(&body.frame),
            },
        };
        if !edit.lines.is_empty() && edit.check().is_ok() {
            edits.push(edit);
        }
    }
    let edited = apply(text, &edits.iter().collect::<Vec<_>>());
    assert_eq!(texts(&read(markup, &edited)), texts(document), "{edited:?}");
}

fn check_line_endings(markup: Markup, text: &str) {
    let resaved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(texts(&read(markup, &resaved)), texts(&read(markup, text)));
}
