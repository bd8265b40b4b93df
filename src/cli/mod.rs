//! The command line.

pub mod compat;
pub mod completions;
pub mod init;
pub mod reference;
pub mod run;
pub mod watch;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use crate::settings::table::{Repeat, SETTINGS, Setting, Takes};
use crate::settings::{Assignment, Origin};

pub const COMPAT_FLAG: &str = "compat";
pub const COMPAT_MODES: [&str; 2] = ["docshtest", "text-runner"];

const AFTER_HELP: &str = "\
No code block runs until something selects it, as in `shimdoc --sandbox -l console README.md`.

A flag --some-name is also SHIMDOC_SOME_NAME, in the environment or in .shimdocrc, and each switch has a --no- form. \
--update, --update-status, --review, --record and --sandbox-audit are flags only.

Exit status: 0 passed, 1 failed, 2 bad flag, setting or document, 4 nothing ran, 130 or 143 interrupted.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Job {
    Run,
    List,
    Links,
    Init,
    Completions(String),
    Man,
}

pub struct Invocation {
    pub job: Job,
    pub paths: Vec<PathBuf>,
    pub assignments: Vec<Assignment>,
}

fn negation(setting: &Setting) -> Option<String> {
    (matches!(setting.takes, Takes::Nothing) && !setting.command_line_only)
        .then(|| format!("no-{}", setting.name))
}

fn with_settings(mut command: Command) -> Command {
    for setting in SETTINGS {
        let arg = Arg::new(setting.name)
            .long(setting.name)
            .short(setting.short)
            .help(setting.description());
        let arg = arg
            .help_heading(setting.group)
            .visible_aliases(setting.alias)
            .value_name(setting.value_name());
        let arg = arg.action(match (setting.takes, setting.repeat) {
            (Takes::Nothing, _) => ArgAction::SetTrue,
            (_, Repeat::No) => ArgAction::Set,
            _ => ArgAction::Append,
        });
        command = command.arg(arg.value_hint(match setting.takes {
            Takes::Nothing => ValueHint::Unknown,
            Takes::Path(_) => ValueHint::AnyPath,
            Takes::Commands => ValueHint::CommandName,
            Takes::Text(_) | Takes::OneOf(..) => ValueHint::Other,
        }));
        if let Some(name) = negation(setting) {
            let arg = Arg::new(name.clone())
                .long(name)
                .action(ArgAction::SetTrue)
                .overrides_with(setting.name);
            let arg = arg
                .help(format!("Turn off --{}", setting.name))
                .help_heading(setting.group);
            command = command.arg(arg.hide(setting.default.is_none()));
        }
    }
    let paths = Arg::new("paths")
        .value_name("PATH")
        .action(ArgAction::Append)
        .value_parser(value_parser!(PathBuf));
    command
        .args_override_self(true)
        .arg(paths.help("Markdown files, directories or globs (default: .)"))
}

pub fn command() -> Command {
    let shell = Arg::new("shell")
        .value_name("SHELL")
        .required(true)
        .value_parser(completions::SHELLS);
    let compat = Arg::new(COMPAT_FLAG)
        .long(COMPAT_FLAG)
        .value_name("TOOL")
        .value_parser(COMPAT_MODES);
    with_settings(
        Command::new("shimdoc").arg(compat.help("Take the flags and rules of another tool")),
    )
    .version(env!("CARGO_PKG_VERSION"))
    .about(env!("CARGO_PKG_DESCRIPTION"))
    .override_usage("shimdoc [COMMAND] [OPTIONS] [PATH]...")
    .after_help(AFTER_HELP)
    .max_term_width(120)
    .disable_help_subcommand(true)
    .subcommand(
        Command::new("run")
            .about("Run documents and check their links (the default)")
            .defer(with_settings),
    )
    .subcommand(
        Command::new("list")
            .about("Print each block and whether it would run")
            .defer(with_settings),
    )
    .subcommand(
        Command::new("links")
            .about("Check only links, images and anchors")
            .defer(with_settings),
    )
    .subcommand(Command::new("init").about("Write a .shimdocrc that makes a first run safe"))
    .subcommand(
        Command::new("completions")
            .about("Print the completions for a shell")
            .arg(shell),
    )
    .subcommand(Command::new("man").about("Print the manual page"))
}

/// The command with each setting's choices. Parsing leaves them out, so that all bad values are reported together.
fn command_with_choices() -> Command {
    let add_choices = |command: Command| {
        command.mut_args(|arg| {
            match SETTINGS
                .iter()
                .find(|setting| arg.get_long() == Some(setting.name))
                .map(|it| it.takes)
            {
                Some(Takes::OneOf(_, names)) => arg
                    .value_parser(PossibleValuesParser::new(names()))
                    .value_hint(ValueHint::Unknown),
                _ => arg,
            }
        })
    };
    let mut command = command();
    command.build();
    add_choices(command).mut_subcommands(add_choices)
}

pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Invocation, clap::Error> {
    let matches = command().try_get_matches_from(arguments)?;
    let mut invocation = Invocation {
        job: Job::Run,
        paths: Vec::new(),
        assignments: Vec::new(),
    };
    invocation.take(&matches);
    if let Some((name, inner)) = matches.subcommand() {
        invocation.job = match name {
            "list" => Job::List,
            "links" => Job::Links,
            "init" => Job::Init,
            "man" => Job::Man,
            "completions" => Job::Completions(
                inner
                    .get_one::<String>("shell")
                    .cloned()
                    .unwrap_or_default(),
            ),
            _ => Job::Run,
        };
        if matches!(invocation.job, Job::Run | Job::List | Job::Links) {
            invocation.take(inner);
        }
    }
    Ok(invocation)
}

impl Invocation {
    fn take(&mut self, matches: &ArgMatches) {
        self.paths.extend(
            matches
                .get_many::<PathBuf>("paths")
                .into_iter()
                .flatten()
                .cloned(),
        );
        for setting in SETTINGS {
            let values = match setting.takes {
                Takes::Nothing if matches.get_flag(setting.name) => vec!["true".to_owned()],
                Takes::Nothing if negation(setting).is_some_and(|name| matches.get_flag(&name)) => {
                    vec!["false".to_owned()]
                }
                Takes::Nothing => Vec::new(),
                _ => matches
                    .get_many::<String>(setting.name)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .collect(),
            };
            self.assignments
                .extend(values.into_iter().map(|value| Assignment {
                    setting,
                    value,
                    origin: Origin::Flag,
                }));
        }
    }
}
