//! `shell/` actions.

use super::{ActionError, Effect, Outcome, Places, difference, non_empty, optional};
use crate::document::{PartError, Region};
use crate::expect::Diff;
use crate::expect::screen::{Line, split_lines};
use crate::syntax::script::{self, Command};

pub const WITH_INPUT: &str = "shell/command-with-input";

fn script(
    region: &Region,
    source: impl FnOnce() -> Result<String, PartError>,
) -> Result<Vec<Command>, ActionError> {
    let text =
        optional(region, "command")?.map_or_else(source, |command| Ok(command.to_owned()))?;
    let commands = script::parse_maybe_prompted(&text).map_err(|(_, error)| error)?;
    if commands.is_empty() {
        return Err(ActionError::Empty("command"));
    }
    Ok(commands.into_iter().map(|(_, command)| command).collect())
}

fn allows_error(region: &Region) -> bool {
    region.attribute("allow-error").is_some()
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

pub fn command(region: &Region, _: &Places) -> Outcome {
    Ok(Effect::Run {
        script: script(region, || Ok(region.text()))?,
        allows_error: allows_error(region),
        input: None,
    })
}

pub fn command_with_input(region: &Region, _: &Places) -> Outcome {
    let script = script(region, || region.code_outside_tables())?;
    Ok(Effect::Run {
        script,
        allows_error: allows_error(region),
        input: Some(region.rows()),
    })
}

pub fn command_output(region: &Region, _: &Places) -> Outcome {
    non_empty(region.text(), "output").map(Effect::ExpectOutput)
}

pub fn server(region: &Region, _: &Places) -> Outcome {
    script(region, || Ok(region.text())).map(Effect::StartServer)
}

pub fn server_output(region: &Region, _: &Places) -> Outcome {
    Ok(Effect::AwaitServer(
        filled_lines(&non_empty(region.code_block()?, "output")?)
            .map(str::to_owned)
            .collect(),
    ))
}

/// Text-Runner's rule: the output's lines that are expected at all must be just the expected lines, in order.
pub fn compare_output(expected: &str, output: &[u8]) -> Result<(), Diff> {
    let expected: Vec<_> = filled_lines(expected).map(str::as_bytes).collect();
    let mut lines: Vec<_> = split_lines(output)
        .map(|line| Line(line).uncoloured().trim_ascii().to_vec())
        .collect();
    lines.retain(|line| !line.is_empty());
    let known: std::collections::HashSet<_> = expected.iter().copied().collect();
    if lines
        .iter()
        .filter(|line| known.contains(&line[..]))
        .eq(&expected)
    {
        return Ok(());
    }
    Err(difference(&expected.join(&b'\n'), &lines.join(&b'\n')))
}

#[cfg(test)]
mod tests {
    use super::compare_output;

    #[test]
    fn extra_lines_pass_but_not_another_order_or_a_repeat() {
        assert!(compare_output("a\n\n b", b"x\n\x1b[1ma\x1b[0m\r\ny\nb  \n").is_ok());
        assert!(
            [&b"b\na\n"[..], b"a\nb\nb\n", b"ab\n"]
                .iter()
                .all(|output| compare_output("a\nb", output).is_err())
        );
    }
}
