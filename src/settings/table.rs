//! Every setting, declared once. The flags, rc keys, completions and reference page are made from this table.

use std::path::Path;

use super::Settings;
use super::values::{
    self, Choice, Color, Format, GuardMode, Isolation, ShellKind, ValueError, boolean,
};
use crate::expect::Mode;

pub const KEY_PREFIX: &str = "SHIMDOC_";

type Apply = fn(&mut Settings, &str, &Path) -> Result<(), ValueError>;

/// What the value looks like, for completions.
#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    Text(&'static str),
    Path(&'static str),
    Commands,
    OneOf(&'static str, fn() -> Vec<&'static str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    No,
    /// A list. The source with the highest precedence gives all of it.
    Replaces,
    /// A list to which every source adds.
    AddsUp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    Never,
    Always,
    /// A flag can be repeated, so that its value may hold a comma.
    OutsideFlags,
}

pub struct Setting {
    pub group: &'static str,
    pub name: &'static str,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    pub takes: Takes,
    pub repeat: Repeat,
    pub commas: Commas,
    pub default: Option<&'static str>,
    pub command_line_only: bool,
    pub help: &'static str,
    pub apply: Apply,
}

pub fn key_of(name: &str) -> String {
    format!("{KEY_PREFIX}{}", name.replace('-', "_").to_uppercase())
}

impl Setting {
    pub fn key(&self) -> String {
        key_of(self.name)
    }

    pub fn value_name(&self) -> Option<&'static str> {
        match self.takes {
            Takes::Nothing => None,
            Takes::Commands => Some("CMD"),
            Takes::Text(name) | Takes::Path(name) | Takes::OneOf(name, _) => Some(name),
        }
    }

    /// The help, with the choices and the default.
    pub fn description(&self) -> String {
        let mut text = self.help.to_owned();
        if let Takes::OneOf(_, names) = self.takes {
            text += &format!(": {}", names().join(", "));
        }
        self.default
            .iter()
            .fold(text, |text, default| format!("{text} (default: {default})"))
    }

    pub fn items<'a>(&self, value: &'a str, is_flag: bool) -> Vec<&'a str> {
        if self.commas == Commas::Never || self.commas == Commas::OutsideFlags && is_flag {
            return vec![value];
        }
        let mut braces = 0;
        let separates = |character| {
            braces += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && braces == 0
        };
        let items: Vec<_> = value
            .split(separates)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect();
        if items.is_empty() { vec![value] } else { items }
    }

    const fn short(self, short: char) -> Self {
        Self {
            short: Some(short),
            ..self
        }
    }

    const fn alias(self, alias: &'static str) -> Self {
        Self {
            alias: Some(alias),
            ..self
        }
    }

    const fn list(self, repeat: Repeat, commas: Commas) -> Self {
        Self {
            repeat,
            commas,
            ..self
        }
    }

    const fn default(self, default: &'static str) -> Self {
        Self {
            default: Some(default),
            ..self
        }
    }

    const fn command_line_only(self) -> Self {
        Self {
            command_line_only: true,
            ..self
        }
    }
}

const fn setting(
    group: &'static str,
    name: &'static str,
    takes: Takes,
    help: &'static str,
    apply: Apply,
) -> Setting {
    let (repeat, commas) = (Repeat::No, Commas::Never);
    Setting {
        group,
        name,
        short: None,
        alias: None,
        takes,
        repeat,
        commas,
        default: None,
        command_line_only: false,
        help,
        apply,
    }
}

fn set<T>(field: &mut T, value: Result<T, ValueError>) -> Result<(), ValueError> {
    value.map(|value| *field = value)
}

fn add<T>(list: &mut Vec<T>, value: Result<T, ValueError>) -> Result<(), ValueError> {
    value.map(|value| list.push(value))
}

macro_rules! switch {
    ($group:ident, $name:literal, $field:ident, $help:literal) => {
        setting($group, $name, Takes::Nothing, $help, |all, value, _| {
            set(&mut all.$field, boolean(value))
        })
    };
}

const SELECTION: &str = "Selection";
const SESSIONS: &str = "Sessions";
const RUNNING: &str = "Running";
pub const SANDBOX: &str = "Sandbox and mocks";
const LINKS: &str = "Links";
const WORKFLOW: &str = "Updating and debugging";
const REPORTS: &str = "Reports";

#[rustfmt::skip]
pub static SETTINGS: &[Setting] = &[
    setting(SELECTION, "language", Takes::Text("LANG"), "Run the fences of this language, such as console",
        |all, value, _| add(&mut all.languages, values::text(&value.to_lowercase())))
        .short('l').alias("run-highlighted-code-fences").list(Repeat::Replaces, Commas::Always),
    switch!(SELECTION, "run-code-fences", run_code_fences, "Run the fences that have no language"),
    switch!(SELECTION, "run-code-blocks", run_code_blocks, "Run indented code blocks"),
    switch!(SELECTION, "scripts", scripts, "Run selected blocks that have no prompt, as scripts"),
    switch!(SELECTION, "skip-invalid", skip_invalid, "Skip a selected block that does not parse, and run the rest"),
    setting(SELECTION, "exclude", Takes::Text("GLOB"), "Leave out the documents that match, as a .gitignore line would",
        |all, value, base| add(&mut all.excludes, values::exclude(value, base)))
        .list(Repeat::AddsUp, Commas::OutsideFlags),
    setting(SELECTION, "shard", Takes::Text("I/N"), "Run only share I of N of the documents",
        |all, value, _| set(&mut all.shard, values::shard(value).map(Some))),
    switch!(SELECTION, "allow-empty", allow_empty, "Exit with 0 instead of 4 when nothing ran"),

    setting(SESSIONS, "prompt", Takes::Text("TEXT"), "What starts a command, instead of $; three dots stand for any text",
        |all, value, _| add(&mut all.prompts, values::text(value)))
        .list(Repeat::Replaces, Commas::Never),
    setting(SESSIONS, "match", Takes::OneOf("MODE", Mode::names), "How much of the output the expected lines must cover",
        |all, value, _| set(&mut all.matching, Mode::parse(value))).default("head"),
    setting(SESSIONS, "exit", Takes::Text("STATUS"), "The status that commands must have, or any",
        |all, value, _| set(&mut all.exit, values::exit(value))).default("0"),

    setting(RUNNING, "shell", Takes::OneOf("SHELL", ShellKind::names), "The shell that runs each document",
        |all, value, _| set(&mut all.shell, ShellKind::parse(value))).default("bash"),
    setting(RUNNING, "workdir", Takes::Path("WHERE"),
        "Where commands run: here (the default, or temp for a document with regions), doc, temp, copy or a path",
        |all, value, base| set(&mut all.workdir, values::workdir(value, base).map(Some))),
    setting(RUNNING, "env", Takes::Text("NAME=VALUE"), "Set a variable for the commands",
        |all, value, _| add(&mut all.env, values::variable(value))).list(Repeat::AddsUp, Commas::Never),
    switch!(RUNNING, "clean-env", clean_env, "Keep only PATH, and give commands a fresh HOME and TMPDIR, UTC and C.UTF-8"),
    setting(RUNNING, "bin-dir", Takes::Path("DIR"), "Put the programs under test on PATH",
        |all, value, base| add(&mut all.bin_dirs, values::bin_dir(value, base)))
        .list(Repeat::AddsUp, Commas::OutsideFlags),
    setting(RUNNING, "setup", Takes::Path("FILE"), "Run this script at the start of every document",
        |all, value, base| add(&mut all.setup, values::path(value, base))).list(Repeat::Replaces, Commas::OutsideFlags),
    setting(RUNNING, "teardown", Takes::Path("FILE"), "Run this script at the end of every document, whatever happened",
        |all, value, base| add(&mut all.teardown, values::path(value, base))).list(Repeat::Replaces, Commas::OutsideFlags),
    setting(RUNNING, "timeout", Takes::Text("DURATION"), "How long one command may take",
        |all, value, _| set(&mut all.timeout, values::duration(value))).default("2m"),
    switch!(RUNNING, "keep-going", keep_going, "Go on with a document after a command failed"),
    switch!(RUNNING, "fail-fast", fail_fast, "Start no more documents once one has failed"),
    setting(RUNNING, "jobs", Takes::Text("N"), "How many documents run at once, instead of one for each core",
        |all, value, _| set(&mut all.jobs, values::count(value).map(Some))).short('j'),
    switch!(RUNNING, "parallel", parallel, "Run documents at once even if they share a working directory"),

    switch!(SANDBOX, "sandbox", sandbox, "Fail a document that calls a command that is neither mocked nor allowed"),
    setting(SANDBOX, "sandbox-allow", Takes::Commands, "Allow these commands; as a flag it implies --sandbox",
        |all, value, _| add(&mut all.allow, values::command_or_group(value))).list(Repeat::AddsUp, Commas::Always),
    setting(SANDBOX, "sandbox-deny", Takes::Commands, "Refuse these commands or @network, whatever allows them; as a flag it implies --sandbox",
        |all, value, _| add(&mut all.deny, values::command_or_group(value))).list(Repeat::AddsUp, Commas::Always),
    setting(SANDBOX, "sandbox-guard", Takes::OneOf("MODE", GuardMode::names), "Whether the sandbox also catches calls that bypass PATH, on Linux",
        |all, value, _| set(&mut all.guard, GuardMode::parse(value))).default("auto"),
    switch!(SANDBOX, "sandbox-audit", audit, "Run the real commands, and print the ones that the sandbox would have to allow")
        .command_line_only(),
    setting(SANDBOX, "isolate", Takes::OneOf("LAYER", Isolation::names), "Give each document a private network, or confine its writes, on Linux",
        |all, value, _| Isolation::parse(value).map(|layer| match layer {
            Isolation::Net => all.isolate_net = true,
            Isolation::Fs => all.isolate_fs = true,
        })).list(Repeat::AddsUp, Commas::Always),
    setting(SANDBOX, "isolate-write", Takes::Path("DIR"), "Keep this directory writable; it implies --isolate fs",
        |all, value, base| add(&mut all.isolate_write, values::path(value, base)).map(|()| all.isolate_fs = true))
        .list(Repeat::AddsUp, Commas::OutsideFlags),
    setting(SANDBOX, "mocks", Takes::Path("DIR"), "Share the executables and .mocks files of this directory among all documents",
        |all, value, base| add(&mut all.mocks, values::path(value, base))).list(Repeat::AddsUp, Commas::OutsideFlags),
    setting(SANDBOX, "record", Takes::Commands, "Run these commands for real, and save their calls as mocks beside each document",
        |all, value, _| add(&mut all.record, values::command(value))).list(Repeat::AddsUp, Commas::Always).command_line_only(),

    switch!(LINKS, "links", links, "Check links, images and anchors").default("true"),
    switch!(LINKS, "online", online, "Fetch external links too"),

    switch!(WORKFLOW, "update", update, "Rewrite the expected output of failing commands").command_line_only(),
    switch!(WORKFLOW, "update-status", update_status, "Like --update, and write new exit statuses too").command_line_only(),
    switch!(WORKFLOW, "review", review, "Like --update, but ask about each change").command_line_only(),
    switch!(WORKFLOW, "watch", watch, "Run again whenever a file changes"),
    switch!(WORKFLOW, "debug-shell", debug_shell, "Open the document's live shell at the first failure"),

    setting(REPORTS, "format", Takes::OneOf("FORMAT", Format::names), "The report on standard output",
        |all, value, _| set(&mut all.format, Format::parse(value))).default("pretty"),
    setting(REPORTS, "report", Takes::Text("FORMAT=FILE"), "Write a report to a file as well",
        |all, value, base| add(&mut all.reports, values::report(value, base))).list(Repeat::AddsUp, Commas::OutsideFlags),
    setting(REPORTS, "color", Takes::OneOf("WHEN", Color::names), "When to use colours",
        |all, value, _| set(&mut all.color, Color::parse(value))).default("auto"),
    switch!(REPORTS, "verbose", verbose, "Show every command with its output").short('v'),
];
