//! Shell completions and the manual page.

use clap_complete::Shell;

use crate::settings::table::{SETTINGS, Takes};

pub(crate) const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

pub(crate) fn script(shell: &str) -> String {
    let shell = shell.parse().unwrap_or(Shell::Bash);
    let mut bytes = Vec::new();
    clap_complete::generate(
        shell,
        &mut super::args::command_with_choices(),
        "shimdoc",
        &mut bytes,
    );
    let script = String::from_utf8_lossy(&bytes).into_owned();
    match shell {
        Shell::Bash => with_command_names(&script),
        Shell::Fish => with_flags_everywhere(&script),
        _ => script,
    }
}

/// The generator's condition for a flag is false after a path, and while the flag still lacks its
/// value. So each flag is offered once, without a condition.
fn with_flags_everywhere(script: &str) -> String {
    const START: &str = "\ncomplete ";
    // An entry with choices has a line for each.
    let mut kept = Vec::new();
    for entry in script.trim_end().split(START) {
        if !entry.contains(" -l ") {
            kept.push(entry.to_owned());
        } else if !entry.contains("__fish_shimdoc_using_subcommand") {
            kept.push(entry.replace(" -n \"__fish_shimdoc_needs_command\"", ""));
        }
    }
    kept.join(START) + "\n"
}

/// The generator has no way to complete command names in bash.
fn with_command_names(script: &str) -> String {
    const COMMAND_NAMES: &str =
        r#"COMPREPLY=($(compgen -c -P "${cur%"${cur##*,}"}" -- "${cur##*,}"))"#;
    let labels: Vec<_> = SETTINGS
        .iter()
        .filter(|setting| matches!(setting.takes, Takes::Commands))
        .map(|setting| format!("--{})", setting.name))
        .collect();
    let mut result = String::new();
    let mut follows_label = false;
    for line in script.lines() {
        if follows_label {
            let indent = &line[..line.len() - line.trim_start().len()];
            result += &format!("{indent}{COMMAND_NAMES}\n");
        } else {
            result += &format!("{line}\n");
        }
        follows_label = labels.iter().any(|label| label == line.trim());
    }
    result
}

pub(crate) fn manual_page() -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = clap_mangen::Man::new(super::args::command()).render(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}
