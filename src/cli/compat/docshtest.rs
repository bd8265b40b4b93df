//! docshtest's flags, exit statuses and report.

use std::path::PathBuf;

use super::flags::{self, Flag};
use crate::cli::{self, Exit};
use crate::diagnostic::Diagnostic;
use crate::document::Markup;
use crate::driver::{Discovery, Driver, FrontEnd, Project, Target, remove_stale_reports};
use crate::expect::Mode;
use crate::plan::{Blocks, Conventions, Dialect, Regions};
use crate::report::grouping::Failures;
use crate::report::{DocumentReport, Reporter, Summary, console, ending, pretty};
use crate::settings::Assignment;

const USAGE: &str = "\
Usage: docshtest [flags] FILE...

  -run-highlighted-code-fences LANG   Run the fences whose whole info string is LANG; repeatable
  -run-code-fences                    Run the fences that have no info string
  -run-code-blocks                    Run indented blocks
";
/// docshtest's interpreter has no aliases.
const PRELUDE: &str = r#"[ -z "${BASH_VERSION-}" ] || shopt -u expand_aliases"#;

#[derive(Default)]
struct Arguments {
    info_strings: Vec<String>,
    bare_fences: bool,
    indented_blocks: bool,
    wants_help: bool,
    /// The flags that shimdoc adds.
    own: Vec<Assignment>,
    files: Vec<PathBuf>,
}

impl Arguments {
    /// By Go's rules: one dash equals two, and the first file ends the flags.
    fn parse(arguments: &[String]) -> Result<Self, Diagnostic> {
        let mut parsed = Self::default();
        let mut rest = arguments.iter();
        while let Some(word) = rest.next() {
            if word == "--" {
                break;
            }
            let Some(flag) = Flag::parse(word).filter(|_| word != "-") else {
                parsed.files.push(word.into());
                break;
            };
            match flag.name {
                "h" | "help" => {
                    parsed.wants_help = true;
                    break;
                }
                "run-code-fences" => parsed.bare_fences = go_boolean(&flag)?,
                "run-code-blocks" => parsed.indented_blocks = go_boolean(&flag)?,
                "run-highlighted-code-fences" => {
                    let missing = || Diagnostic::new(format_args!("-{} needs a value", flag.name));
                    parsed
                        .info_strings
                        .push(flag.value_or_next(&mut rest).ok_or_else(missing)?);
                }
                _ => match flags::assignment(&flag, &mut rest)? {
                    Some(assignment) => parsed.own.push(assignment),
                    None => return Err(flags::unknown(&flag)),
                },
            }
        }
        parsed.files.extend(rest.map(PathBuf::from));
        Ok(parsed)
    }

    fn front_end(&self) -> FrontEnd {
        let blocks = Blocks::OneLine {
            info_strings: self.info_strings.clone(),
            bare_fences: self.bare_fences,
            indented_blocks: self.indented_blocks,
        };
        FrontEnd {
            dialect: Dialect {
                blocks,
                regions: Regions::Ignored,
            },
            markup: Some(Markup::Markdown),
            // No tag has an attribute without a name, so no block is taken for part of a region.
            region_marker: Some(String::new()),
            conventions: Conventions {
                prelude: PRELUDE,
                ..super::conventions()
            },
            ..FrontEnd::default()
        }
    }
}

fn go_boolean(flag: &Flag) -> Result<bool, Diagnostic> {
    match flag.value.unwrap_or("true") {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        other => Err(Diagnostic::new(format_args!(
            "invalid value `{other}` for -{}: expected true or false",
            flag.name
        ))),
    }
}

/// On standard error, and silent on success.
struct Report(Failures);

impl Reporter for Report {
    fn document(&mut self, document: &DocumentReport) -> String {
        pretty::warnings(document) + &self.0.render(document)
    }

    fn finish(&mut self, summary: &Summary) -> String {
        let mut text = String::new();
        if summary.is_empty() {
            text += "warning: no command ran\n";
        }
        if let Some(line) = ending::audit_line(summary) {
            text += &format!("{line}\n");
        }
        text
    }

    fn print(&self, text: &str) {
        console::err(text);
    }
}

pub(super) fn main(arguments: &[String]) -> Exit {
    let result = match Arguments::parse(arguments) {
        Ok(parsed) if parsed.wants_help => {
            console::err(&format!("{USAGE}{}", flags::help()));
            Ok(Exit::Success)
        }
        Ok(parsed) => run(&parsed, arguments),
        Err(error) => Err(vec![error]),
    };
    result.unwrap_or_else(|errors| cli::refuse(&cli::report_to_files(arguments, errors)))
}

fn run(arguments: &Arguments, words: &[String]) -> Result<Exit, Vec<Diagnostic>> {
    let directory = cli::current_directory()?;
    let mut errors = Vec::new();
    let assignments = cli::with_stored_settings(&arguments.own, &directory, &mut errors);
    let mut settings = flags::settings(assignments, &directory, &mut errors);
    settings.block.matching = Mode::Verbatim;
    settings.links.is_on = false;
    remove_stale_reports(&settings);
    if !errors.is_empty() {
        return Err(errors);
    }
    let driver = Driver::new(
        settings,
        Project::around(&directory),
        arguments.front_end(),
        &mut errors,
    );
    let found = Discovery {
        targets: arguments.files.iter().cloned().map(Target::whole).collect(),
        hidden: Vec::new(),
    };
    let batch = driver.plan(found, &mut errors);
    if !errors.is_empty() {
        // docshtest makes no difference between a bad document and a failing one.
        console::errors(&cli::report_to_files(words, errors));
        return Ok(Exit::Failed);
    }
    let reporter = Box::new(Report(Failures::new(true)));
    let summary = driver.prepare(&batch)?.execute(reporter)?;
    Ok(summary.outcome().into())
}
