//! `shell/` actions. They only read their region; the commands run later.

use std::collections::HashSet;

use super::{ActionError, Effect, Outcome, Places, Script, non_empty, optional};
use crate::document::{PartError, Region};
use crate::expect::screen::{OutputLine, split_lines};
use crate::syntax::script;

pub(super) fn command(region: &Region, _: &Places) -> Outcome {
    read_script(region, Ok(region.text())).map(Effect::Run)
}

pub(super) fn command_with_input(region: &Region, _: &Places) -> Outcome {
    let mut script = read_script(region, region.code_outside_tables())?;
    script.table = Some(region.rows());
    Ok(Effect::Run(script))
}

pub(super) fn command_output(region: &Region, _: &Places) -> Outcome {
    non_empty(region.text(), "output").map(Effect::ExpectOutput)
}

pub(super) fn server(region: &Region, _: &Places) -> Outcome {
    read_script(region, Ok(region.text())).map(Effect::StartServer)
}

pub(super) fn server_output(region: &Region, _: &Places) -> Outcome {
    let text = non_empty(region.code_block()?, "output")?;
    Ok(Effect::AwaitServer(
        filled_lines(&text).map(str::to_owned).collect(),
    ))
}

pub(super) fn stop_server(_: &Region, _: &Places) -> Outcome {
    Ok(Effect::StopServer)
}

/// The commands of the attribute `command`, or else of `content`.
fn read_script(region: &Region, content: Result<String, PartError>) -> Result<Script, ActionError> {
    let text = match optional(region, "command")? {
        Some(command) => command.to_owned(),
        None => content?,
    };
    let commands = script::parse_maybe_prompted(&text).map_err(|(_, error)| error)?;
    if commands.is_empty() {
        return Err(ActionError::Empty("command"));
    }
    Ok(Script {
        commands: commands.into_iter().map(|(_, command)| command).collect(),
        allows_error: region.attribute("allow-error").is_some(),
        table: None,
    })
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Text-Runner's rule: the output's lines that are expected at all must be just the expected
/// lines, in order.
pub(in crate::run::region) fn compare_output(
    expected: &str,
    output: &[u8],
) -> Result<(), (Vec<u8>, Vec<u8>)> {
    let expected: Vec<_> = filled_lines(expected).map(str::as_bytes).collect();
    let lines: Vec<_> = split_lines(output)
        .map(|line| OutputLine(line).uncoloured().trim_ascii().to_vec())
        .filter(|line| !line.is_empty())
        .collect();
    let known: HashSet<_> = expected.iter().copied().collect();
    let relevant = lines.iter().filter(|line| known.contains(&line[..]));
    if relevant.eq(&expected) {
        return Ok(());
    }
    Err((expected.join(&b'\n'), lines.join(&b'\n')))
}

#[cfg(test)]
mod tests {
    use super::compare_output;

    #[test]
    fn extra_lines_pass_but_not_another_order_or_a_repeat() {
        assert!(compare_output("a\n\n b", b"x\n\x1b[1ma\x1b[0m\r\ny\nb  \n").is_ok());
        for output in ["b\na\n", "a\nb\nb\n", "ab\n"] {
            assert!(
                compare_output("a\nb", output.as_bytes()).is_err(),
                "{output}"
            );
        }
    }
}
