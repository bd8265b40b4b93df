//! Every setting, declared once.
//!
//! The flags, the keys of the rc file, the completions and the reference page are made from this
//! table.

pub(crate) use super::setting::{Commas, KEY_PREFIX, Repeat, Setting, Takes, key_of};
use super::values::{
    self, Choice, Color, Format, GuardMode, Layer, PathChanges, ShellKind, SiteName, Syntax,
    ValueError, boolean,
};
use crate::expect::{Mode, Tolerance};

const SELECTION: &str = "Selection";
const SESSIONS: &str = "Sessions";
const RUNNING: &str = "Running";
pub(crate) const SANDBOX: &str = "Sandbox and mocks";
const LINKS: &str = "Links";
const WORKFLOW: &str = "Updating and debugging";
const REPORTS: &str = "Reports";

fn set<T>(field: &mut T, value: Result<T, ValueError>) -> Result<(), ValueError> {
    *field = value?;
    Ok(())
}

fn add<T>(list: &mut Vec<T>, value: Result<T, ValueError>) -> Result<(), ValueError> {
    list.push(value?);
    Ok(())
}

pub(crate) static SETTINGS: &[Setting] = &[
    Setting {
        name: "language",
        help: "Run the fences of this language, such as console",
        short: Some('l'),
        alias: Some("run-highlighted-code-fences"),
        takes: Takes::Text("LANG"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, value, _| add(&mut all.languages, values::language(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "run-code-fences",
        help: "Run the fences that have no language",
        apply: |all, value, _| set(&mut all.run_code_fences, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "run-code-blocks",
        help: "Run indented code blocks",
        apply: |all, value, _| set(&mut all.run_code_blocks, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "scripts",
        help: "Run selected blocks that have no prompt, as scripts",
        apply: |all, value, _| set(&mut all.scripts, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "skip-invalid",
        help: "Skip a selected block that does not parse, and run the rest",
        apply: |all, value, _| set(&mut all.skip_invalid, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "skip-command",
        help: "Skip the commands whose whole text matches, such as 'sudo *'",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        apply: |all, value, _| add(&mut all.skip_commands, values::command_glob(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "include",
        help: "In directories, also read the files that match, such as *.rst or *.t",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, value, base| add(&mut all.includes, values::exclude(value, base)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "exclude",
        help: "Leave out the documents that match, as a .gitignore line would",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| add(&mut all.excludes, values::exclude(value, base)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "syntax",
        help: "Read documents as this, whatever their extension; myst leaves reST, AsciiDoc and cram alone",
        takes: Takes::OneOf("MARKUP", Syntax::names),
        apply: |all, value, _| set(&mut all.syntax, Syntax::parse(value).map(Some)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "cram-indent",
        help: "How many spaces start a line of a cram test",
        takes: Takes::Text("N"),
        default: Some("2"),
        apply: |all, value, _| set(&mut all.cram_indent, values::indent(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "cases",
        help: "Run each section with a heading of this level as an independent case",
        takes: Takes::Text("LEVEL"),
        apply: |all, value, _| set(&mut all.cases, values::heading_level(value).map(Some)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "filter",
        help: "Run only the cases, or else the documents, whose name or path has this text",
        short: Some('k'),
        takes: Takes::Text("TEXT"),
        repeat: Repeat::Replaces,
        command_line_only: true,
        is_essential: true,
        apply: |all, value, _| add(&mut all.filters, values::text(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "failed",
        help: "Run only what failed last time in this project",
        command_line_only: true,
        apply: |all, value, _| set(&mut all.failed, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "shard",
        help: "Run only share I of N of the documents",
        takes: Takes::Text("I/N"),
        apply: |all, value, _| set(&mut all.shard, values::shard(value).map(Some)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "allow-empty",
        help: "Exit with 0 instead of 4 when nothing ran",
        apply: |all, value, _| set(&mut all.allow_empty, boolean(value)),
        ..Setting::of(SELECTION)
    },
    Setting {
        name: "prompt",
        help: "What starts a command, instead of $; three dots stand for any text",
        takes: Takes::Text("TEXT"),
        repeat: Repeat::Replaces,
        is_essential: true,
        apply: |all, value, _| add(&mut all.prompts, values::text(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "comment",
        help: "Lines that start so, such as //, are commentary wherever # lines are",
        takes: Takes::Text("TEXT"),
        repeat: Repeat::Replaces,
        apply: |all, value, _| add(&mut all.comments, values::mark(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "output-language",
        help: "A fence of this language is the expected output of the block before it; none is \
               a fence without one",
        takes: Takes::Text("LANG"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, value, _| add(&mut all.output_languages, values::language(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "match",
        help: "How much of the output the expected lines must cover",
        takes: Takes::OneOf("MODE", Mode::names),
        default: Some("head"),
        is_essential: true,
        apply: |all, value, _| set(&mut all.matching, Mode::parse(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "tolerate",
        help: "Accept these kinds of difference in output, with @GLOB only from the commands that match",
        takes: Takes::OneOf("KINDS[@GLOB]", Tolerance::names),
        repeat: Repeat::AddsUp,
        is_essential: true,
        apply: |all, value, _| values::tolerated(value).map(|new| all.tolerances.extend(new)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "replace",
        help: "Swap a page's placeholder or path in commands and expected output; VALUE may have \
               {workdir} and {home}",
        takes: Takes::Text("TEXT=VALUE"),
        repeat: Repeat::AddsUp,
        apply: |all, value, _| add(&mut all.replacements, values::replacement(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "ellipsis",
        help: "Another spelling of ..., such as [snip]",
        takes: Takes::Text("TEXT"),
        apply: |all, value, _| set(&mut all.ellipsis, values::mark(value).map(Some)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "exit",
        help: "The status that commands must have, or any",
        takes: Takes::Text("STATUS"),
        default: Some("0"),
        apply: |all, value, _| set(&mut all.exit, values::exit(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "page-files",
        help: "Write the files that a page shows: title, cat, editor, or LANG=PATH",
        takes: Takes::Text("SOURCE"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        apply: |all, value, _| add(&mut all.page_files, values::page_files(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "strict",
        help: "Fail on every warning, unselected session and invalid block",
        apply: |all, value, _| set(&mut all.strict, boolean(value)),
        ..Setting::of(SESSIONS)
    },
    Setting {
        name: "shell",
        help: "The shell that runs each document",
        takes: Takes::OneOf("SHELL", ShellKind::names),
        default: Some("bash"),
        apply: |all, value, _| {
            all.shell_was_chosen = true;
            set(&mut all.shell, ShellKind::parse(value))
        },
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "workdir",
        help: "Where commands run: here (the default, or temp for a document with regions or \
               cases), doc, temp, copy or a path",
        takes: Takes::Path("WHERE"),
        is_essential: true,
        apply: |all, value, base| set(&mut all.workdir, values::workdir(value, base).map(Some)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "chain",
        help: "Run the documents as chapters, with one shell, directory and set of mocks",
        apply: |all, value, _| set(&mut all.chain, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "tty",
        help: "Run commands on a terminal of 80 by 24",
        apply: |all, value, _| set(&mut all.tty, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "env",
        help: "Set a variable for the commands",
        takes: Takes::Text("NAME=VALUE"),
        repeat: Repeat::AddsUp,
        apply: |all, value, _| add(&mut all.env, values::variable(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "clean-env",
        help: "Keep only PATH, and give commands a fresh HOME and TMPDIR, UTC and C.UTF-8",
        apply: |all, value, _| set(&mut all.clean_env, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "keep-env",
        help: "Let this variable survive --clean-env, or keep one of git's such as GIT_DIR",
        takes: Takes::Text("NAME"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, value, _| add(&mut all.keep_env, values::variable_name(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "bin-dir",
        help: "Put the programs under test on PATH: those in a directory, or those that an npm or Python manifest names",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        is_essential: true,
        apply: |all, value, base| add(&mut all.bin_dirs, values::bin_dir(value, base)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "setup",
        help: "Run this script at the start of every document",
        takes: Takes::Path("FILE"),
        repeat: Repeat::Replaces,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| add(&mut all.setup, values::path(value, base)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "teardown",
        help: "Run this script at the end of every document, whatever happened",
        takes: Takes::Path("FILE"),
        repeat: Repeat::Replaces,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| add(&mut all.teardown, values::path(value, base)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "timeout",
        help: "How long one command may take",
        takes: Takes::Text("DURATION"),
        default: Some("2m"),
        apply: |all, value, _| set(&mut all.timeout, values::duration(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "keep-going",
        help: "Go on with a document after a command failed",
        apply: |all, value, _| set(&mut all.keep_going, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "fail-fast",
        help: "Start no more documents once one has failed",
        apply: |all, value, _| set(&mut all.fail_fast, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "jobs",
        help: "How many documents or cases run at once, instead of one for each core",
        short: Some('j'),
        takes: Takes::Text("N"),
        apply: |all, value, _| set(&mut all.jobs, values::count(value).map(Some)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "parallel",
        help: "Run documents at once even if they share a working directory",
        apply: |all, value, _| set(&mut all.parallel, boolean(value)),
        ..Setting::of(RUNNING)
    },
    Setting {
        name: "sandbox",
        help: "Fail a document that calls a command that is neither mocked nor allowed",
        is_essential: true,
        apply: |all, value, _| set(&mut all.sandbox, boolean(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "sandbox-allow",
        help: "Allow these commands; as a flag it implies --sandbox",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, value, _| add(&mut all.allow, values::command_or_group(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "sandbox-deny",
        help: "Refuse these commands or @network, whatever allows them; as a flag it implies \
               --sandbox",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, value, _| add(&mut all.deny, values::command_or_group(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "sandbox-guard",
        help: "Whether the sandbox also catches calls that bypass PATH, and changes of modes outside, on Linux",
        takes: Takes::OneOf("MODE", GuardMode::names),
        default: Some("auto"),
        apply: |all, value, _| set(&mut all.guard, GuardMode::parse(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "sandbox-audit",
        help: "Run the real commands, and print the ones that the sandbox would have to allow",
        command_line_only: true,
        apply: |all, value, _| set(&mut all.audit, boolean(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "path-changes",
        help: "Whether a document may change PATH under the sandbox, as a virtual environment \
               does",
        takes: Takes::OneOf("MODE", PathChanges::names),
        default: Some("refuse"),
        apply: |all, value, _| set(&mut all.path_changes, PathChanges::parse(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "isolate",
        help: "On Linux, give each document a private network (net) or confine its writes (fs); \
               auto takes what the machine has, and none lifts what --sandbox and a copy imply",
        takes: Takes::OneOf("LAYER", Layer::names),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, value, _| Layer::parse(value).map(|layer| all.isolation.add(layer)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "isolate-write",
        help: "Confine writes, but keep this directory writable",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| {
            all.isolation.names_writable = true;
            add(&mut all.isolate_write, values::path(value, base))
        },
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "mocks",
        help: "Share the executables and .mocks files of this directory among all documents",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| add(&mut all.mocks, values::path(value, base)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "record",
        help: "Run these commands for real, and save their calls as mocks beside each document",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        command_line_only: true,
        apply: |all, value, _| add(&mut all.record, values::command(value)),
        ..Setting::of(SANDBOX)
    },
    Setting {
        name: "links",
        help: "Check links, images and anchors",
        default: Some("true"),
        apply: |all, value, _| set(&mut all.links, boolean(value)),
        ..Setting::of(LINKS)
    },
    Setting {
        name: "online",
        help: "Fetch external links too",
        apply: |all, value, _| set(&mut all.online, boolean(value)),
        ..Setting::of(LINKS)
    },
    Setting {
        name: "site",
        help: "Whose rules links must work by; auto takes those of GitHub and of any site \
               generator that it finds",
        takes: Takes::OneOf("SITE", SiteName::names),
        default: Some("auto"),
        apply: |all, value, _| set(&mut all.site, SiteName::parse(value)),
        ..Setting::of(LINKS)
    },
    Setting {
        name: "ignore-link",
        help: "Skip the links whose target matches",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, value, _| add(&mut all.ignored_links, values::glob(value)),
        ..Setting::of(LINKS)
    },
    Setting {
        name: "update",
        help: "Rewrite the expected output of failing commands",
        command_line_only: true,
        is_essential: true,
        apply: |all, value, _| set(&mut all.update, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "update-status",
        help: "Like --update, and write new exit statuses too",
        command_line_only: true,
        apply: |all, value, _| set(&mut all.update_status, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "review",
        help: "Like --update, but ask about each change",
        command_line_only: true,
        apply: |all, value, _| set(&mut all.review, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "baseline",
        help: "Let the known failures that this file lists fail",
        takes: Takes::Path("FILE"),
        apply: |all, value, base| set(&mut all.baseline, values::path(value, base).map(Some)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "write-baseline",
        help: "Write this run's failures to the --baseline file",
        command_line_only: true,
        apply: |all, value, _| set(&mut all.write_baseline, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "watch",
        help: "Run again whenever a file changes",
        is_essential: true,
        apply: |all, value, _| set(&mut all.watch, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "debug-shell",
        help: "Open the document's live shell at the first failure",
        apply: |all, value, _| set(&mut all.debug_shell, boolean(value)),
        ..Setting::of(WORKFLOW)
    },
    Setting {
        name: "format",
        help: "The report on standard output",
        takes: Takes::OneOf("FORMAT", Format::names),
        default: Some("pretty"),
        apply: |all, value, _| set(&mut all.format, Format::parse(value)),
        ..Setting::of(REPORTS)
    },
    Setting {
        name: "report",
        help: "Write a report to a file as well",
        takes: Takes::Text("FORMAT=FILE"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, value, base| add(&mut all.reports, values::report(value, base)),
        ..Setting::of(REPORTS)
    },
    Setting {
        name: "secret",
        help: "Keep what this matches out of reports, recordings and updates",
        takes: Takes::Text("REGEX"),
        repeat: Repeat::AddsUp,
        apply: |all, value, _| add(&mut all.secrets, values::secret(value)),
        ..Setting::of(REPORTS)
    },
    Setting {
        name: "color",
        help: "When to use colours",
        takes: Takes::OneOf("WHEN", Color::names),
        default: Some("auto"),
        apply: |all, value, _| set(&mut all.color, Color::parse(value)),
        ..Setting::of(REPORTS)
    },
    Setting {
        name: "verbose",
        help: "Show every command with its output",
        short: Some('v'),
        is_essential: true,
        apply: |all, value, _| set(&mut all.verbose, boolean(value)),
        ..Setting::of(REPORTS)
    },
];
