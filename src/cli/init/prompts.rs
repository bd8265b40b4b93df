//! Which prompts besides `$` a project's pages use.
//!
//! A wrong prompt would run output as commands, so one is taken only where it is unmistakable.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::project::Programs;
use super::survey::language_of;
use crate::document::Block;
use crate::plan::select::is_shell_language;
use crate::syntax::prompt::Prompts;
use crate::syntax::session;

/// No program starts a line of output with one of these, followed by a command.
const PLAIN_SIGNS: [&str; 2] = ["❯", "➜"];
/// These also start quotations, the lines of other interpreters, and output.
const DOUBTFUL_SIGNS: [&str; 2] = [QUOTATION, "%"];
const QUOTATION: &str = ">";

/// `(venv) $`, `me@box:~/src$` and `[me@box src]#`. The directory becomes dots.
static DECORATED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?x) ^(?<environment> \( [A-Za-z0-9_.-]+ \) \x20? )?
        (?: (?<host> [A-Za-z0-9_.-]+ @ [A-Za-z0-9_.-]+ : ) [^\x20$\#]* \x20?
          | (?<bracketed> \[ [A-Za-z0-9_.-]+ @ [A-Za-z0-9_.-]+ \x20 ) [^\]]+ \] )?
        (?<sign> [$\#] ) \x20 [^\x20]";
    Regex::new(pattern).ok()
});

/// The prompts, `$` first. `blocks` are those whose language could hold a session.
pub(crate) fn find(blocks: &[&Block], programs: &Programs) -> Vec<String> {
    let mut decorated = BTreeSet::new();
    for block in blocks {
        decorated.extend(block.body.text.lines().filter_map(decorated_prompt));
    }
    let mut prompts = vec!["$".to_owned()];
    prompts.extend(decorated);
    for sign in PLAIN_SIGNS {
        if blocks
            .iter()
            .any(|block| opening_command(block, sign).is_some())
        {
            add_unless_output(sign, blocks, &mut prompts);
        }
    }
    for sign in DOUBTFUL_SIGNS {
        if opens_known_commands(sign, blocks, programs) {
            add_unless_output(sign, blocks, &mut prompts);
        }
    }
    prompts
}

fn decorated_prompt(line: &str) -> Option<String> {
    let parts = DECORATED.as_ref()?.captures(line)?;
    let part = |name| parts.name(name).map(|found| found.as_str());
    let environment = part("environment").unwrap_or_default();
    let sign = part("sign")?;
    match (part("host"), part("bracketed")) {
        (Some(host), _) => Some(format!("{environment}{host}...{sign}")),
        (_, Some(host)) => Some(format!("{environment}{host}...]{sign}")),
        _ if !environment.is_empty() && sign == "$" => Some(format!("{environment}$")),
        _ => None,
    }
}

/// The first word after `sign`, if the block opens with that prompt.
fn opening_command<'a>(block: &'a Block, sign: &str) -> Option<&'a str> {
    let mut lines = block.body.text.lines();
    let line = lines.find(|line| !session::is_commentary(line))?;
    let command = line.strip_prefix(sign)?.strip_prefix(' ')?;
    command.split_whitespace().next()
}

/// Whether most blocks that open with `sign` go on with a command. Outside a shell fence,
/// `>` proves nothing.
fn opens_known_commands(sign: &str, blocks: &[&Block], programs: &Programs) -> bool {
    let mut known = 0;
    let mut unknown = 0;
    for block in blocks {
        let Some(name) = opening_command(block, sign) else {
            continue;
        };
        if !programs.is_command(name) {
            unknown += 1;
        } else if sign != QUOTATION || is_shell_language(&language_of(block)) {
            known += 1;
        }
    }
    known > unknown
}

/// Leaves out a sign that starts output under another prompt, as `>` does after `$ npm test`.
fn add_unless_output(sign: &str, blocks: &[&Block], prompts: &mut Vec<String>) {
    let known = Prompts::new(prompts);
    let candidate = Prompts::new(&[sign.to_owned()]);
    let starts_output = blocks.iter().any(|block| {
        let exchanges = session::parse(&block.body.text, &known).unwrap_or_default();
        exchanges
            .iter()
            .any(|exchange| session::has_prompt(&exchange.transcript.output, &candidate))
    });
    if !starts_output {
        prompts.push(sign.to_owned());
    }
}
