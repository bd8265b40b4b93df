//! The arguments of the native command. Its flags are made from the table of settings.

use std::ffi::OsString;
use std::path::PathBuf;

use bstr::ByteSlice;
use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use super::{adopt, compat, completions};
use crate::settings::table::{Repeat, SETTINGS, Setting, Subcommand, Takes};
use crate::settings::{Assignment, Origin};

const FIRST_STEP: &str = "No code block runs until something selects it, as in `shimdoc --sandbox -l console README.md`.";
const EXIT_STATUSES: &str = "Exit status: 0 passed, 1 failed, 2 bad flag, setting or document, 4 nothing ran, 130 or 143 interrupted.";
const EXEC_STATUS: &str = "The sandbox is on, and COMMAND itself is allowed. \
The exit status is COMMAND's, or 1 if that was 0 and a call was refused or matched no rule.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Job {
    Run,
    List,
    Links,
    /// With the command and its arguments.
    Exec(Vec<OsString>),
    Init,
    Adopt,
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

/// The other flags are hidden, and accepted unless they act, so that one line of flags serves all.
fn for_subcommand(command: Command, subcommand: Subcommand) -> Command {
    showing_only(command, |setting| setting.used_by.contains(&subcommand))
}

fn showing_only(command: Command, is_own: impl Fn(&Setting) -> bool) -> Command {
    for_documents(command).mut_args(|arg| {
        let name = arg.get_id().as_str();
        let name = name.strip_prefix("no-").unwrap_or(name);
        let is_foreign = |setting: &Setting| setting.name == name && !is_own(setting);
        let is_hidden = arg.is_hide_set() || SETTINGS.iter().any(is_foreign);
        arg.hide(is_hidden)
    })
}

fn for_exec(command: Command) -> Command {
    let program = Arg::new("command")
        .value_name("COMMAND")
        .required(true)
        .num_args(1..)
        .trailing_var_arg(true)
        .value_parser(value_parser!(OsString))
        .value_hint(ValueHint::CommandWithArguments)
        .help("The command to run, with its arguments");
    let settings = SETTINGS
        .iter()
        .filter(|setting| setting.used_by.contains(&Subcommand::Exec));
    with_flags(command, settings)
        .arg(program)
        .override_usage("shimdoc exec [OPTIONS] -- COMMAND...")
        .after_help(EXEC_STATUS)
}

/// Deferred, since at most one of them is used.
fn subcommands() -> [Command; 8] {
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
            .defer(|command| for_subcommand(command, Subcommand::List)),
        Command::new("links")
            .about("Check only links, images and anchors")
            .defer(|command| for_subcommand(command, Subcommand::Links)),
        Command::new("exec")
            .about("Run any command, such as a test suite, in the sandbox")
            .defer(for_exec),
        Command::new("adopt")
            .about("Try settings on the pages as they are, and write a .shimdocrc and a baseline for CI")
            .defer(|command| showing_only(command, adopt::takes)),
        Command::new("init").about("Guess a safe .shimdocrc, without running anything"),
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
    command_with(SETTINGS.iter()).after_help(after_help())
}

fn command_with(settings: impl Iterator<Item = &'static Setting>) -> Command {
    let compat = Arg::new(compat::FLAG)
        .long(compat::FLAG)
        .value_name("TOOL")
        .value_parser(compat::MODES)
        .help("Take the flags and rules of another tool");
    with_flags(Command::new("shimdoc").arg(compat), settings)
        .arg(paths())
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage("shimdoc [COMMAND] [OPTIONS] [PATH]...")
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

/// The command with each setting's choices. Parsing leaves them out, so that all bad values are
/// reported together.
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
            "{FIRST_STEP}\n`shimdoc adopt` finds the settings for your documents, and `--help` lists all flags."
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

/// Whether some argument could be the setting's flag, in any of its spellings.
fn may_be_given(setting: &Setting, arguments: &[OsString]) -> bool {
    arguments
        .iter()
        .filter_map(|word| word.as_encoded_bytes().strip_prefix(b"-"))
        .any(|flag| {
            flag.contains_str(setting.name)
                || setting.alias.is_some_and(|alias| flag.contains_str(alias))
                || (setting.short.is_some() && !flag.starts_with(b"-"))
        })
}

fn matches(arguments: &[OsString]) -> Result<ArgMatches, clap::Error> {
    // Building every flag costs more than all other parsing, and only help and errors need them
    // all.
    let given = SETTINGS
        .iter()
        .filter(|setting| may_be_given(setting, arguments));
    if let Ok(matches) = command_with(given).try_get_matches_from(arguments) {
        return Ok(matches);
    }
    match command().try_get_matches_from(arguments) {
        Err(error)
            if error.kind() == ErrorKind::DisplayHelp && !arguments.contains(&"--help".into()) =>
        {
            command_for_beginners().try_get_matches_from(arguments)
        }
        parsed => parsed,
    }
}

/// The error may be a request for help or for the version.
pub(super) fn parse(arguments: &[OsString]) -> Result<Invocation, clap::Error> {
    let matches = matches(arguments)?;
    let mut invocation = Invocation {
        job: Job::Run,
        paths: Vec::new(),
        assignments: Vec::new(),
    };
    invocation.take(&matches);
    if let Some((name, inner)) = matches.subcommand() {
        invocation.job = job(name, inner);
        invocation.take(inner);
        check_flags(name, &invocation)?;
    }
    Ok(invocation)
}

fn job(name: &str, matches: &ArgMatches) -> Job {
    match name {
        "list" => Job::List,
        "links" => Job::Links,
        "exec" => Job::Exec(values(matches, "command")),
        "init" => Job::Init,
        "adopt" => Job::Adopt,
        "man" => Job::Man,
        "completions" => Job::Completions(values::<String>(matches, "shell").concat()),
        _ => Job::Run,
    }
}

/// Flags may also stand before the subcommand, where all of them parse.
fn check_flags(name: &str, invocation: &Invocation) -> Result<(), clap::Error> {
    for Assignment { setting, value, .. } in &invocation.assignments {
        let is_unused = |subcommand| !setting.used_by.contains(&subcommand);
        let is_refused = match invocation.job {
            Job::Run => false,
            // The sandbox is always on here.
            Job::Exec(_) if setting.name == "sandbox" => value == "false",
            Job::Exec(_) => is_unused(Subcommand::Exec),
            Job::List => setting.acts && is_unused(Subcommand::List),
            Job::Links => setting.acts && is_unused(Subcommand::Links),
            Job::Adopt => !adopt::takes(setting),
            Job::Init | Job::Completions(_) | Job::Man => setting.acts,
        };
        if is_refused {
            let negation = if value == "false" { "no-" } else { "" };
            let message = format!("`{name}` does not take --{negation}{}", setting.name);
            return Err(command().error(ErrorKind::ArgumentConflict, message));
        }
    }
    Ok(())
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
