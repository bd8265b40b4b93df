//! Every setting, declared once.
//!
//! The flags, the keys of the rc file, the completions and the reference page are made from this
//! table.

use std::path::Path;

use super::cue::Cue;
use super::setting::Subcommand::{Exec, Links, List};
pub(crate) use super::setting::{
    Commas, Given, KEY_PREFIX, Repeat, Scope, Setting, Subcommand, Takes, key_of,
};
use super::values::{
    self, Choice, Color, Format, GuardMode, Layer, PathChanges, ShellKind, Stream, System,
    ValueError, boolean,
};
use crate::document::Markup;
use crate::expect::{Mode, Tolerance};
use crate::link::SiteChoice;

const DOCUMENTS: Setting = Setting::of("Documents", Scope::Run, &[List, Links]);
const BLOCKS: Setting = Setting::of("Blocks", Scope::Document, &[List]);
const SESSIONS: Setting = Setting::of("Sessions", Scope::Block, &[List]);
const RUNNING: Setting = Setting::of("Running", Scope::Document, &[]);
pub(crate) const SANDBOX: Setting = Setting::of("Sandbox and mocks", Scope::Document, &[Exec]);
const LINKS: Setting = Setting::of("Links", Scope::Document, &[Links]);
const WORKFLOW: Setting = Setting::of("Updating and debugging", Scope::Run, &[]);
const REPORTS: Setting = Setting::of("Reports", Scope::Run, &[Links]);

type Stored = Result<(), ValueError>;

fn set<T>(field: &mut T, value: Result<T, ValueError>) -> Stored {
    *field = value?;
    Ok(())
}

fn add<T>(list: &mut Vec<T>, new: Given, parse: fn(&str) -> Result<T, ValueError>) -> Stored {
    add_path(list, new, |text, _| parse(text))
}

fn add_path<T>(
    list: &mut Vec<T>,
    new: Given,
    parse: impl Fn(&str, &Path) -> Result<T, ValueError>,
) -> Stored {
    if new.starts_list {
        list.clear();
    }
    list.push(parse(new.text, new.base)?);
    Ok(())
}

fn is_off(text: &str) -> bool {
    boolean(text) == Ok(false)
}

pub(crate) static SETTINGS: &[Setting] = &[
    Setting {
        name: "include",
        help: "In directories, also read the files that match, such as *.rst or *.t",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, new| add_path(&mut all.selection.includes, new, values::exclude),
        ..DOCUMENTS
    },
    Setting {
        name: "exclude",
        help: "Leave out the documents that match, as a .gitignore line would",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, new| add_path(&mut all.selection.excludes, new, values::exclude),
        ..DOCUMENTS
    },
    Setting {
        name: "syntax",
        help: "Read documents as this, whatever their extension; myst leaves reST, AsciiDoc and cram alone",
        takes: Takes::OneOf("MARKUP", Markup::names),
        scope: Scope::Document,
        apply: |all, new| set(&mut all.page.syntax, Markup::parse(new.text).map(Some)),
        ..DOCUMENTS
    },
    Setting {
        name: "cram-indent",
        help: "How many spaces start a line of a cram test",
        takes: Takes::Text("N"),
        default: Some("2"),
        scope: Scope::Document,
        apply: |all, new| set(&mut all.page.cram_indent, values::indent(new.text)),
        ..DOCUMENTS
    },
    Setting {
        name: "filter",
        help: "Run only the cases, or else the documents, whose name or path has this text",
        short: Some('k'),
        takes: Takes::Text("TEXT"),
        repeat: Repeat::Replaces,
        command_line_only: true,
        is_essential: true,
        apply: |all, new| add(&mut all.selection.filters, new, values::text),
        ..DOCUMENTS
    },
    Setting {
        name: "tag",
        help: "Run only the cases and documents that have one of these tags, and none that is \
               given as !NAME",
        takes: Takes::Text("NAME"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        used_by: &[List],
        apply: |all, new| add(&mut all.selection.tags, new, values::tag_filter),
        ..DOCUMENTS
    },
    Setting {
        name: "failed",
        help: "Run only what failed last time in this project",
        command_line_only: true,
        apply: |all, new| set(&mut all.selection.failed, boolean(new.text)),
        ..DOCUMENTS
    },
    Setting {
        name: "shard",
        help: "Run only share I of N of the documents",
        takes: Takes::Text("I/N"),
        apply: |all, new| set(&mut all.selection.shard, values::shard(new.text).map(Some)),
        ..DOCUMENTS
    },
    Setting {
        name: "allow-empty",
        help: "Exit with 0 instead of 4 when nothing ran",
        apply: |all, new| set(&mut all.selection.allow_empty, boolean(new.text)),
        ..DOCUMENTS
    },
    Setting {
        name: "language",
        help: "Run the fences of this language, such as console; none is a fence without one",
        short: Some('l'),
        alias: Some("run-highlighted-code-fences"),
        takes: Takes::Text("LANG"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, new| add(&mut all.page.languages, new, values::language),
        ..BLOCKS
    },
    Setting {
        name: "run-code-fences",
        help: "Run the fences that have no language",
        apply: |all, new| set(&mut all.page.run_code_fences, boolean(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "run-code-blocks",
        help: "Run indented code blocks",
        apply: |all, new| set(&mut all.page.run_code_blocks, boolean(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "scripts",
        help: "Run selected blocks that have no prompt, as scripts",
        apply: |all, new| set(&mut all.page.scripts, boolean(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "skip-invalid",
        help: "Skip a selected block that does not parse, and run the rest",
        apply: |all, new| set(&mut all.page.skip_invalid, boolean(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "cases",
        help: "Run each section with a heading of this level as an independent case",
        takes: Takes::Text("LEVEL"),
        apply: |all, new| {
            set(
                &mut all.page.cases,
                values::heading_level(new.text).map(Some),
            )
        },
        ..BLOCKS
    },
    Setting {
        name: "tags",
        help: "Give a case or document these tags, for --tag to pick",
        takes: Takes::Text("NAME"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, new| match new.text {
            "" => Ok(()),
            _ => add(&mut all.page.tags, new, values::tag),
        },
        ..BLOCKS
    },
    Setting {
        name: "skip",
        help: "Skip a whole case or document, for this reason",
        takes: Takes::Text("REASON"),
        apply: |all, new| set(&mut all.page.skip, values::reason(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "page-files",
        help: "Write the files that a page shows: title, cat, editor, include=PATH or LANG=PATH",
        takes: Takes::Text("SOURCE"),
        repeat: Repeat::ReplacesOutsideDocuments,
        commas: Commas::Always,
        apply: |all, new| add(&mut all.page.page_files, new, values::page_files),
        ..BLOCKS
    },
    Setting {
        name: "cue",
        help: "A block after these words is a page file or output, as in 'file=save this as \
               {path}' and 'output=you should see'",
        takes: Takes::Text("KIND=WORDS"),
        repeat: Repeat::AddsUp,
        apply: |all, new| add(&mut all.page.cues, new, Cue::parse),
        ..BLOCKS
    },
    Setting {
        name: "strict",
        help: "Fail on every warning, unselected session and invalid block",
        used_by: &[Links],
        apply: |all, new| set(&mut all.page.strict, boolean(new.text)),
        ..BLOCKS
    },
    Setting {
        name: "prompt",
        help: "What starts a command, instead of $; three dots stand for any text",
        takes: Takes::Text("TEXT"),
        repeat: Repeat::Replaces,
        is_essential: true,
        apply: |all, new| add(&mut all.block.prompts, new, values::text),
        ..SESSIONS
    },
    Setting {
        name: "comment",
        help: "Lines that start so, such as //, are remarks anywhere in a session",
        takes: Takes::Text("TEXT"),
        repeat: Repeat::ReplacesOutsideDocuments,
        apply: |all, new| add(&mut all.block.comments, new, values::mark),
        ..SESSIONS
    },
    Setting {
        name: "output-language",
        help: "A fence of this language is the expected output of the block before it; none is \
               a fence without one",
        takes: Takes::Text("LANG"),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, new| add(&mut all.block.output_languages, new, values::language),
        ..SESSIONS
    },
    Setting {
        name: "skip-command",
        help: "Skip the commands whose whole text matches, such as 'sudo *'",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        apply: |all, new| add(&mut all.block.skip_commands, new, values::command_glob),
        ..SESSIONS
    },
    Setting {
        name: "match",
        help: "How much of the output the expected lines must cover",
        takes: Takes::OneOf("MODE", Mode::names),
        default: Some("head"),
        is_essential: true,
        apply: |all, new| set(&mut all.block.matching, Mode::parse(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "unordered",
        help: "Accept the expected lines in any order",
        apply: |all, new| set(&mut all.block.unordered, boolean(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "raw",
        help: "Compare output only as it was printed, and not as a terminal shows it",
        apply: |all, new| set(&mut all.block.raw, boolean(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "stream",
        help: "Which output is compared",
        takes: Takes::OneOf("STREAM", Stream::names),
        default: Some("merged"),
        apply: |all, new| set(&mut all.block.stream, Stream::parse(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "tolerate",
        help: "Accept these kinds of difference in output, with @GLOB only from the commands that match",
        takes: Takes::OneOf("KINDS[@GLOB]", Tolerance::names),
        repeat: Repeat::AddsUp,
        is_essential: true,
        apply: |all, new| values::tolerated(new.text).map(|new| all.block.tolerances.extend(new)),
        ..SESSIONS
    },
    Setting {
        name: "replace",
        help: "Swap a page's placeholder or path in commands and expected output; VALUE may have \
               {workdir} and {home}",
        takes: Takes::Text("TEXT=VALUE"),
        repeat: Repeat::AddsUp,
        apply: |all, new| add(&mut all.block.replacements, new, values::replacement),
        ..SESSIONS
    },
    Setting {
        name: "ellipsis",
        help: "Another spelling of ..., such as [snip]",
        takes: Takes::Text("TEXT"),
        apply: |all, new| set(&mut all.block.ellipsis, values::mark(new.text).map(Some)),
        ..SESSIONS
    },
    Setting {
        name: "exit",
        help: "The status that commands must have, or any",
        takes: Takes::Text("STATUS"),
        default: Some("0"),
        apply: |all, new| set(&mut all.block.exit, values::exit(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "tty",
        help: "Run commands on a terminal of 80 by 24",
        apply: |all, new| set(&mut all.block.tty, boolean(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "timeout",
        help: "How long one command may take",
        takes: Takes::Text("DURATION"),
        default: Some("2m"),
        used_by: &[Links],
        apply: |all, new| set(&mut all.block.timeout, values::duration(new.text)),
        ..SESSIONS
    },
    Setting {
        name: "retry",
        help: "Repeat each command until it passes, for this long",
        takes: Takes::Text("DURATION"),
        apply: |all, new| set(&mut all.block.retry, values::duration(new.text).map(Some)),
        ..SESSIONS
    },
    Setting {
        name: "requires",
        help: "Skip unless these commands are installed or mocked",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, new| add(&mut all.block.requires, new, values::command),
        ..SESSIONS
    },
    Setting {
        name: "os",
        help: "Skip on any other system",
        takes: Takes::OneOf("SYSTEM", System::names),
        repeat: Repeat::Replaces,
        commas: Commas::Always,
        apply: |all, new| add(&mut all.block.systems, new, System::parse),
        ..SESSIONS
    },
    Setting {
        name: "shell",
        help: "The shell that runs each document, instead of bash, or of /bin/sh for a cram test",
        takes: Takes::OneOf("SHELL", ShellKind::names),
        apply: |all, new| set(&mut all.sandbox.shell, ShellKind::parse(new.text).map(Some)),
        ..RUNNING
    },
    Setting {
        name: "workdir",
        help: "Where commands run: here (the default, or temp for a document with regions or \
               cases), doc, temp, copy, copy-doc, copy:DIR or a path",
        takes: Takes::Path("WHERE"),
        is_essential: true,
        apply: |all, new| {
            set(
                &mut all.sandbox.workdir,
                values::workdir(new.text, new.base).map(Some),
            )
        },
        ..RUNNING
    },
    Setting {
        name: "chain",
        help: "Run the documents as chapters, with one shell, directory and set of mocks; a section of the rc file has a chain of its own",
        apply: |all, new| set(&mut all.chain, boolean(new.text)),
        ..RUNNING
    },
    Setting {
        name: "env",
        help: "Set a variable for the commands",
        takes: Takes::Text("NAME=VALUE"),
        repeat: Repeat::AddsUp,
        used_by: &[Exec],
        apply: |all, new| add(&mut all.sandbox.env, new, values::variable),
        ..RUNNING
    },
    Setting {
        name: "clean-env",
        help: "Keep only PATH, and give commands a fresh HOME and TMPDIR, UTC and C.UTF-8",
        loosens: is_off,
        used_by: &[Exec],
        apply: |all, new| set(&mut all.sandbox.clean_env, boolean(new.text)),
        ..RUNNING
    },
    Setting {
        name: "keep-env",
        help: "Let this variable survive --clean-env, or keep one of git's such as GIT_DIR",
        takes: Takes::Text("NAME"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        used_by: &[Exec],
        apply: |all, new| add(&mut all.sandbox.keep_env, new, values::variable_name),
        ..RUNNING
    },
    Setting {
        name: "bin-dir",
        help: "Put the programs under test on PATH: those in a directory, or those that an npm or Python manifest names",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        is_essential: true,
        used_by: &[Exec],
        apply: |all, new| add_path(&mut all.sandbox.bin_dirs, new, values::bin_dir),
        ..RUNNING
    },
    Setting {
        name: "setup",
        help: "Run this script at the start of every document",
        takes: Takes::Path("FILE"),
        repeat: Repeat::Replaces,
        commas: Commas::OutsideFlags,
        used_by: &[List],
        acts: true,
        apply: |all, new| add_path(&mut all.page.setup, new, values::path),
        ..RUNNING
    },
    Setting {
        name: "teardown",
        help: "Run this script at the end of every document, whatever happened",
        takes: Takes::Path("FILE"),
        repeat: Repeat::Replaces,
        commas: Commas::OutsideFlags,
        used_by: &[List],
        acts: true,
        apply: |all, new| add_path(&mut all.page.teardown, new, values::path),
        ..RUNNING
    },
    Setting {
        name: "keep-going",
        help: "Go on with a document after a command failed",
        apply: |all, new| set(&mut all.page.keep_going, boolean(new.text)),
        ..RUNNING
    },
    Setting {
        name: "fail-fast",
        help: "Start no more documents once one has failed",
        scope: Scope::Run,
        apply: |all, new| set(&mut all.fail_fast, boolean(new.text)),
        ..RUNNING
    },
    Setting {
        name: "jobs",
        help: "How many documents or cases run at once, instead of one for each core",
        short: Some('j'),
        takes: Takes::Text("N"),
        scope: Scope::Run,
        apply: |all, new| set(&mut all.jobs, values::count(new.text).map(Some)),
        ..RUNNING
    },
    Setting {
        name: "parallel",
        help: "Run documents at once even if they share a working directory",
        scope: Scope::Run,
        apply: |all, new| set(&mut all.parallel, boolean(new.text)),
        ..RUNNING
    },
    Setting {
        name: "sandbox",
        help: "Fail a document that calls a command that is neither mocked nor allowed",
        is_essential: true,
        used_by: &[],
        loosens: is_off,
        apply: |all, new| set(&mut all.sandbox.is_on, boolean(new.text)),
        ..SANDBOX
    },
    Setting {
        name: "sandbox-allow",
        help: "Allow these commands; as a flag it implies --sandbox",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        is_essential: true,
        apply: |all, new| add(&mut all.sandbox.allow, new, values::command_or_group),
        ..SANDBOX
    },
    Setting {
        name: "sandbox-deny",
        help: "Refuse these commands or @network, whatever allows them; as a flag it implies \
               --sandbox",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, new| add(&mut all.sandbox.deny, new, values::command_or_group),
        ..SANDBOX
    },
    Setting {
        name: "sandbox-guard",
        help: "Whether the sandbox also catches calls that bypass PATH, and changes of modes outside, on Linux",
        takes: Takes::OneOf("MODE", GuardMode::names),
        default: Some("auto"),
        loosens: |mode| GuardMode::parse(mode) != Ok(GuardMode::On),
        apply: |all, new| set(&mut all.sandbox.guard, GuardMode::parse(new.text)),
        ..SANDBOX
    },
    Setting {
        name: "sandbox-audit",
        help: "Run the real commands, and print the ones that the sandbox would have to allow",
        command_line_only: true,
        scope: Scope::Run,
        acts: true,
        apply: |all, new| set(&mut all.sandbox.audit, boolean(new.text)),
        ..SANDBOX
    },
    Setting {
        name: "path-changes",
        help: "Whether a document may change PATH under the sandbox, as a virtual environment \
               does",
        takes: Takes::OneOf("MODE", PathChanges::names),
        default: Some("refuse"),
        used_by: &[],
        apply: |all, new| set(&mut all.sandbox.path_changes, PathChanges::parse(new.text)),
        ..SANDBOX
    },
    Setting {
        name: "isolate",
        help: "On Linux, give each document a private network (net), confined writes (fs) or a \
               throwaway machine; auto takes the first two where it can, and none lifts what --sandbox and a copy imply",
        takes: Takes::OneOf("LAYER", Layer::names),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        loosens: |layer| Layer::parse(layer) == Ok(Layer::None),
        apply: |all, new| Layer::parse(new.text).map(|layer| all.sandbox.isolation.add(layer)),
        ..SANDBOX
    },
    Setting {
        name: "isolate-write",
        help: "Confine writes, but keep this directory writable",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        loosens: |_| true,
        apply: |all, new| {
            all.sandbox.isolation.names_writable = true;
            add_path(&mut all.sandbox.isolate_write, new, values::path)
        },
        ..SANDBOX
    },
    Setting {
        name: "user",
        help: "Who commands are in a machine; me, the default, needs sudo for the system's files",
        takes: Takes::OneOf("USER", values::User::names),
        apply: |all, new| {
            set(
                &mut all.sandbox.user,
                values::User::parse(new.text).map(Some),
            )
        },
        ..SANDBOX
    },
    Setting {
        name: "mocks",
        help: "Share the executables and .mocks files of this directory among all documents",
        takes: Takes::Path("DIR"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        apply: |all, new| add_path(&mut all.sandbox.mocks, new, values::path),
        ..SANDBOX
    },
    Setting {
        name: "record",
        help: "Run these commands for real, and save their calls as mocks beside each document",
        takes: Takes::Commands,
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        command_line_only: true,
        scope: Scope::Run,
        acts: true,
        apply: |all, new| add(&mut all.sandbox.record, new, values::command),
        ..SANDBOX
    },
    Setting {
        name: "links",
        help: "Check links, images and anchors",
        default: Some("true"),
        apply: |all, new| set(&mut all.links.is_on, boolean(new.text)),
        ..LINKS
    },
    Setting {
        name: "online",
        help: "Fetch external links too",
        scope: Scope::Run,
        apply: |all, new| set(&mut all.links.online, boolean(new.text)),
        ..LINKS
    },
    Setting {
        name: "site",
        help: "Whose rules links must work by; auto takes those of a document's site, or else \
               GitHub's",
        takes: Takes::OneOf("SITE", SiteChoice::names),
        default: Some("auto"),
        scope: Scope::Run,
        apply: |all, new| set(&mut all.links.site, SiteChoice::parse(new.text)),
        ..LINKS
    },
    Setting {
        name: "ignore-link",
        help: "Skip the links whose target matches",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        apply: |all, new| add(&mut all.links.ignored_links, new, values::glob),
        ..LINKS
    },
    Setting {
        name: "update",
        help: "Rewrite the expected output of failing commands",
        command_line_only: true,
        is_essential: true,
        acts: true,
        apply: |all, new| set(&mut all.update, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "update-status",
        help: "Like --update, and write new exit statuses too",
        command_line_only: true,
        acts: true,
        apply: |all, new| set(&mut all.update_status, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "review",
        help: "Like --update, but ask about each change",
        command_line_only: true,
        acts: true,
        apply: |all, new| set(&mut all.review, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "baseline",
        help: "Let the known failures that this file lists fail",
        takes: Takes::Path("FILE"),
        used_by: &[List, Links],
        apply: |all, new| {
            set(
                &mut all.baseline,
                values::path(new.text, new.base).map(Some),
            )
        },
        ..WORKFLOW
    },
    Setting {
        name: "write-baseline",
        help: "Write this run's failures to the --baseline file",
        command_line_only: true,
        used_by: &[Links],
        acts: true,
        apply: |all, new| set(&mut all.write_baseline, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "watch",
        help: "Run again whenever a file changes",
        is_essential: true,
        used_by: &[Links],
        apply: |all, new| set(&mut all.watch, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "debug-shell",
        help: "Open the document's live shell at the first failure",
        acts: true,
        apply: |all, new| set(&mut all.debug_shell, boolean(new.text)),
        ..WORKFLOW
    },
    Setting {
        name: "format",
        help: "The report on standard output",
        takes: Takes::OneOf("FORMAT", Format::names),
        default: Some("pretty"),
        apply: |all, new| set(&mut all.output.format, Format::parse(new.text)),
        ..REPORTS
    },
    Setting {
        name: "report",
        help: "Write a report to a file as well",
        takes: Takes::Text("FORMAT=FILE"),
        repeat: Repeat::AddsUp,
        commas: Commas::OutsideFlags,
        acts: true,
        used_by: &[Links, Exec],
        apply: |all, new| add_path(&mut all.output.reports, new, values::report),
        ..REPORTS
    },
    Setting {
        name: "coverage",
        help: "Count which lines run of the bash scripts that match, such as 'bin,*.sh'",
        takes: Takes::Text("GLOB"),
        repeat: Repeat::AddsUp,
        commas: Commas::Always,
        used_by: &[Exec],
        apply: |all, new| add_path(&mut all.output.coverage, new, values::exclude),
        ..REPORTS
    },
    Setting {
        name: "secret",
        help: "Keep what this matches out of reports, recordings and updates",
        takes: Takes::Text("REGEX"),
        repeat: Repeat::AddsUp,
        used_by: &[List, Links, Exec],
        apply: |all, new| add(&mut all.sandbox.secrets, new, values::secret),
        ..REPORTS
    },
    Setting {
        name: "color",
        help: "When to use colours",
        takes: Takes::OneOf("WHEN", Color::names),
        default: Some("auto"),
        used_by: &[List, Links, Exec],
        apply: |all, new| set(&mut all.output.color, Color::parse(new.text)),
        ..REPORTS
    },
    Setting {
        name: "verbose",
        help: "Show every command with its output",
        short: Some('v'),
        is_essential: true,
        apply: |all, new| set(&mut all.output.verbose, boolean(new.text)),
        ..REPORTS
    },
];
