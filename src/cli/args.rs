//! The arguments of the native command. Its flags are made from the table of settings.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use super::{compat, completions};
use crate::settings::table::{Repeat, SETTINGS, Setting, Takes};
use crate::settings::{Assignment, Origin};

const FIRST_STEP: &str = "No code block runs until something selects it, as in `shimdoc --sandbox -l console README.md`.";
const EXIT_STATUSES: &str = "Exit status: 0 passed, 1 failed, 2 bad flag, setting or document, 4 nothing ran, 130 or 143 interrupted.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Job {
    Run,
    List,
    Links,
    Init,
    /// With the name of a shell.
    Completions(String),
    Man,
}

pub(super) struct Invocation {
    pub(super) job: Job,
    pub(super) paths: Vec<PathBuf>,
    pub(super) assignments: Vec<Assignment>,
}

fn negation(setting: &Setting) -> Option<String> {
    let can_be_turned_off = matches!(setting.takes, Takes::Nothing) && !setting.command_line_only;
    can_be_turned_off.then(|| format!("no-{}", setting.name))
}

fn flag(setting: &Setting) -> Arg {
    let action = match (setting.takes, setting.repeat) {
        (Takes::Nothing, _) => ArgAction::SetTrue,
        (_, Repeat::No) => ArgAction::Set,
        _ => ArgAction::Append,
    };
    let hint = match setting.takes {
        Takes::Nothing => ValueHint::Unknown,
        Takes::Path(_) => ValueHint::AnyPath,
        Takes::Commands => ValueHint::CommandName,
        Takes::Text(_) | Takes::OneOf(..) => ValueHint::Other,
    };
    Arg::new(setting.name)
        .long(setting.name)
        .short(setting.short)
        .visible_aliases(setting.alias)
        .value_name(setting.value_name())
        .action(action)
        .value_hint(hint)
        .help(setting.description())
        .help_heading(setting.group)
}

fn with_flags(mut command: Command, settings: impl Iterator<Item = &'static Setting>) -> Command {
    for setting in settings {
        command = command.arg(flag(setting));
        if let Some(name) = negation(setting) {
            command = command.arg(
                Arg::new(name.clone())
                    .long(name)
                    .action(ArgAction::SetTrue)
                    .overrides_with(setting.name)
                    .help(format!("Turn off --{}", setting.name))
                    .help_heading(setting.group)
                    .hide(setting.default.is_none()),
            );
        }
    }
    command.args_override_self(true)
}

fn paths() -> Arg {
    Arg::new("paths")
        .value_name("PATH")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf))
        .help("Documents, directories or globs (default: .); PATH:LINE is the case at that line")
}

fn for_documents(command: Command) -> Command {
    with_flags(command, SETTINGS.iter()).arg(paths())
}

/// Deferred, since at most one of them is used.
fn subcommands() -> [Command; 6] {
    let shell = Arg::new("shell")
        .value_name("SHELL")
        .required(true)
        .value_parser(completions::SHELLS);
    [
        Command::new("run")
            .about("Run documents and check their links (the default)")
            .defer(for_documents),
        Command::new("list")
            .about("Print each block and whether it would run")
            .defer(for_documents),
        Command::new("links")
            .about("Check only links, images and anchors")
            .defer(for_documents),
        Command::new("init").about("Write a .shimdocrc that makes a first run safe"),
        Command::new("completions")
            .about("Print the completions for a shell")
            .arg(shell),
        Command::new("man").about("Print the manual page"),
    ]
}

fn after_help() -> String {
    let flags_only = SETTINGS.iter().filter(|setting| setting.command_line_only);
    let flags_only: Vec<_> = flags_only
        .map(|setting| format!("--{}", setting.name))
        .collect();
    format!(
        "{FIRST_STEP}\n\nA flag --some-name is also SHIMDOC_SOME_NAME, in the environment or in .shimdocrc, and each \
         switch has a --no- form. These are flags only: {}.\n\n{EXIT_STATUSES}",
        flags_only.join(", ")
    )
}

pub(super) fn command() -> Command {
    let compat = Arg::new(compat::FLAG)
        .long(compat::FLAG)
        .value_name("TOOL")
        .value_parser(compat::MODES)
        .help("Take the flags and rules of another tool");
    for_documents(Command::new("shimdoc").arg(compat))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage("shimdoc [COMMAND] [OPTIONS] [PATH]...")
        .after_help(after_help())
        .max_term_width(120)
        .disable_help_subcommand(true)
        .subcommands(subcommands())
}

fn setting_of(arg: &Arg) -> Option<&'static Setting> {
    SETTINGS
        .iter()
        .find(|setting| arg.get_long() == Some(setting.name))
}

/// `change`, applied to the command and to each subcommand with all their flags.
fn everywhere(change: fn(Command) -> Command) -> Command {
    let mut command = command();
    command.build();
    change(command).mut_subcommands(change)
}

/// The command with each setting's choices. Parsing leaves them out, so that all bad values are reported together.
pub(super) fn command_with_choices() -> Command {
    everywhere(|command| {
        command.mut_args(|arg| match setting_of(&arg).map(|setting| setting.takes) {
            Some(Takes::OneOf(_, names)) => arg
                .value_parser(PossibleValuesParser::new(names()))
                .value_hint(ValueHint::Unknown),
            _ => arg,
        })
    })
}

/// What `-h` shows: only the flags that a new user needs.
fn command_for_beginners() -> Command {
    everywhere(|command| {
        // The others have few flags anyway.
        if !command.get_arguments().any(|arg| arg.get_id() == "paths") {
            return command;
        }
        let after_help = format!(
            "{FIRST_STEP}\n`shimdoc init` finds the settings for your documents, and `--help` lists all flags."
        );
        command.after_help(after_help).mut_args(|arg| {
            if setting_of(&arg).is_some_and(|setting| setting.is_essential) {
                arg.help_heading(None)
            } else if arg.get_id() == "help" {
                arg.help("Print help: the main flags with -h, and all with --help")
            } else if arg.is_positional() || arg.get_id() == "version" {
                arg
            } else {
                arg.hide(true)
            }
        })
    })
}

/// The error may be a request for help or for the version.
pub(super) fn parse(arguments: &[OsString]) -> Result<Invocation, clap::Error> {
    let matches = match command().try_get_matches_from(arguments) {
        Err(error)
            if error.kind() == ErrorKind::DisplayHelp && !arguments.contains(&"--help".into()) =>
        {
            command_for_beginners().try_get_matches_from(arguments)?
        }
        parsed => parsed?,
    };
    let mut invocation = Invocation {
        job: Job::Run,
        paths: Vec::new(),
        assignments: Vec::new(),
    };
    invocation.take(&matches);
    if let Some((name, inner)) = matches.subcommand() {
        invocation.job = job(name, inner);
        invocation.take(inner);
    }
    Ok(invocation)
}

fn job(name: &str, matches: &ArgMatches) -> Job {
    match name {
        "list" => Job::List,
        "links" => Job::Links,
        "init" => Job::Init,
        "man" => Job::Man,
        "completions" => Job::Completions(values::<String>(matches, "shell").concat()),
        _ => Job::Run,
    }
}

/// Nothing, if the argument was not given or the command has no such argument.
fn values<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Vec<T> {
    match matches.try_get_many::<T>(id) {
        Ok(Some(values)) => values.cloned().collect(),
        _ => Vec::new(),
    }
}

fn is_set(matches: &ArgMatches, id: &str) -> bool {
    matches!(matches.try_get_one(id), Ok(Some(true)))
}

impl Invocation {
    fn take(&mut self, matches: &ArgMatches) {
        self.paths.extend(values(matches, "paths"));
        for setting in SETTINGS {
            let values = if !matches!(setting.takes, Takes::Nothing) {
                values(matches, setting.name)
            } else if is_set(matches, setting.name) {
                vec!["true".to_owned()]
            } else if negation(setting).is_some_and(|name| is_set(matches, &name)) {
                vec!["false".to_owned()]
            } else {
                continue;
            };
            for value in values {
                let origin = Origin::Flag;
                self.assignments.push(Assignment {
                    setting,
                    value,
                    origin,
                });
            }
        }
    }
}
