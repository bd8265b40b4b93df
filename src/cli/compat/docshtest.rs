//! docshtest's flags, its one-line sessions and its report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::flags;
use crate::cli::run;
use crate::diagnostic::Diagnostic;
use crate::document::{Block, Flavour};
use crate::driver::batch::Batch;
use crate::driver::documents;
use crate::driver::load::Project;
use crate::expect::Mode;
use crate::plan::{Conventions, Dialect, Planner, Regions};
use crate::report::{Reporter, console, notes, pretty};
use crate::run::event::{DocumentResult, Summary};
use crate::settings::{Assignment, Settings};
use crate::syntax::prompt::Prompts;
use crate::syntax::script::{Command, Shape};
use crate::syntax::session::{Exchange, Transcript};
use crate::syntax::{Located, SyntaxError};

const FAILURE: u8 = 1;
const USAGE: &str = "\
Usage: docshtest [flags] FILE...

  -run-highlighted-code-fences LANG   Run the fences whose whole info string is LANG; repeatable
  -run-code-fences                    Run the fences that have no info string
  -run-code-blocks                    Run indented blocks
";

#[derive(Default)]
struct Arguments {
    languages: Vec<String>,
    bare_fences: bool,
    indented_blocks: bool,
    wants_help: bool,
    own: Vec<Assignment>,
    files: Vec<PathBuf>,
}

fn go_boolean(name: &str, value: Option<&str>) -> Result<bool, Diagnostic> {
    match value.unwrap_or("true") {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        other => Err(Diagnostic::new(format_args!(
            "invalid value `{other}` for -{name}: expected true or false"
        ))),
    }
}

/// By Go's rules: one dash equals two, and the first file ends the flags.
fn parse(arguments: Vec<String>) -> Result<Arguments, Diagnostic> {
    let (mut parsed, mut rest) = (Arguments::default(), arguments.into_iter().peekable());
    while let Some(word) = rest
        .next_if(|word| word.starts_with('-') && word != "-")
        .filter(|word| word != "--")
    {
        let flag = word.strip_prefix("--").unwrap_or(&word[1..]);
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        match name {
            "h" | "help" => {
                return Ok(Arguments {
                    wants_help: true,
                    ..parsed
                });
            }
            "run-code-fences" => parsed.bare_fences = go_boolean(name, value)?,
            "run-code-blocks" => parsed.indented_blocks = go_boolean(name, value)?,
            "run-highlighted-code-fences" => {
                let missing = || Diagnostic::new(format_args!("-{name} needs a value"));
                parsed.languages.push(
                    value
                        .map(str::to_owned)
                        .or_else(|| rest.next())
                        .ok_or_else(missing)?,
                );
            }
            _ => {
                let hint = flags::similar(name)
                    .map(|it| format!("; did you mean `--{it}`?"))
                    .unwrap_or_default();
                let unknown = || Err(Diagnostic::new(format_args!("unknown flag `{word}`{hint}")));
                parsed
                    .own
                    .push(flags::assignment(name, value, &mut rest).unwrap_or_else(unknown)?);
            }
        }
    }
    Ok(Arguments {
        files: rest.map(Into::into).collect(),
        ..parsed
    })
}

fn command(line: &str) -> Command {
    let command = Command::new(line.to_owned());
    let start = line.rfind([';', '&', '|']).map_or(0, |at| at + 1);
    match line[start..].split_whitespace().collect::<Vec<_>>()[..] {
        // Bash would only warn of a here-document that never ends.
        _ if command.shape == Shape::Invalid && line.contains("<<") => {
            Command::new(format!("{{ {line}"))
        }
        // There, `exit` ends its line and not the run.
        ["exit"] | ["exit", "0"]
            if command.shape != Shape::Invalid && !line[..start].contains('#') =>
        {
            Command::new(format!("{}({})", &line[..start], line[start..].trim()))
        }
        _ => command,
    }
}

fn read_session(text: &str, _: &Prompts) -> Option<Result<Vec<Exchange>, Located>> {
    let mut exchanges: Vec<Exchange> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match (line.strip_prefix("$ "), exchanges.last_mut()) {
            (Some(text), _) => {
                let transcript = Transcript {
                    lines: index + 1..index + 1,
                    ..Transcript::default()
                };
                exchanges.push(Exchange {
                    line: index,
                    command: command(text),
                    written: Some(text.to_owned()),
                    transcript,
                });
            }
            (None, Some(Exchange { transcript, .. })) => {
                transcript.output += &format!("{line}\n");
                transcript.lines.end += 1;
            }
            (None, None) => return Some(Err((index, SyntaxError::FirstLineIsNoCommand))),
        }
    }
    Some(Ok(exchanges))
}

/// Silent on success.
struct Report;

impl Reporter for Report {
    fn document(&mut self, document: &DocumentResult) -> String {
        pretty::warnings(document) + &pretty::failures(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let empty = summary
            .is_empty()
            .then(|| "warning: no command ran".to_owned());
        empty
            .into_iter()
            .chain(notes::audit_line(summary))
            .map(|line| line + "\n")
            .collect()
    }

    fn print(&self, text: &str) {
        console::err(text);
    }
}

pub fn main(arguments: Vec<String>) -> u8 {
    let parsed = parse(arguments.clone()).inspect_err(|_| super::remove_stale_reports(&arguments));
    let start = || Ok((parsed?, run::current_directory()?));
    let result = start()
        .map_err(|error| (run::BAD_INPUT, vec![error]))
        .and_then(|(arguments, here)| run(arguments, &here));
    result.unwrap_or_else(|(status, errors)| {
        console::errors(&errors);
        status
    })
}

fn run(arguments: Arguments, here: &Path) -> Result<u8, (u8, Vec<Diagnostic>)> {
    if arguments.wants_help {
        console::err(&(USAGE.to_owned() + &flags::help()));
        return Ok(0);
    }
    let mut errors = Vec::new();
    let settings = Arc::new(Settings {
        matching: Mode::Verbatim,
        links: false,
        ..flags::settings(arguments.own, here, false, &mut errors)
    });
    run::stale_reports::remove(&settings);
    if !errors.is_empty() {
        return Err((run::BAD_INPUT, errors));
    }
    let selects = |block: &Block, _: &Settings| match block.info.as_deref() {
        None => arguments.indented_blocks,
        Some("") => arguments.bare_fences,
        Some(info) => arguments.languages.iter().any(|language| language == info),
    };
    let dialect = Dialect {
        selects: &selects,
        read_session,
        regions: Regions::Ignored,
        ..Dialect::NATIVE
    };
    let project = Project::load(here, &settings, &mut errors);
    let planner = Planner::new(
        Arc::clone(&settings),
        &project,
        dialect,
        Vec::new(),
        &mut errors,
    );
    // No tag has an attribute without a name, so no block is taken for part of a region.
    let flavour = Flavour {
        mdx: false,
        region_marker: "",
    };
    let plans = arguments
        .files
        .iter()
        .filter_map(|path| documents::plan(&planner, path, flavour, |_| {}, &mut errors))
        .collect();
    if !errors.is_empty() {
        return Err((FAILURE, errors));
    }
    let suites = &[super::one_suite(
        &settings,
        Conventions {
            prelude: r#"[ -z "${BASH_VERSION-}" ] || shopt -u expand_aliases"#,
            ..Conventions::default()
        },
        plans,
    )
    .map_err(|error| (FAILURE, vec![error]))?];
    let batch = Batch {
        settings: &settings,
        project: &project,
        suites,
        reporter: Box::new(Report),
        hidden: Vec::new(),
        replan: None,
        prepare: &|| Ok(()),
    };
    batch
        .run()
        .map(|summary| summary.exit_status())
        .map_err(|errors| (run::BAD_INPUT, errors))
}
