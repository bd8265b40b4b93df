//! Shell completions and the manual page.

use clap_complete::Shell;

use crate::settings::table::{SETTINGS, Takes};

pub const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

pub fn script(shell: &str) -> String {
    let shell = shell.parse().unwrap_or(Shell::Bash);
    let mut bytes = Vec::new();
    clap_complete::generate(
        shell,
        &mut super::command_with_choices(),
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

/// The generator's condition for a flag is false after a path, and while the flag still lacks its value.
fn with_flags_everywhere(script: &str) -> String {
    let line = |line: &str| match line.contains(" -l ") {
        true if line.contains("__fish_shimdoc_using_subcommand") => String::new(),
        true => line.replace(" -n \"__fish_shimdoc_needs_command\"", "") + "\n",
        false => format!("{line}\n"),
    };
    script.lines().map(line).collect()
}

/// The generator has no way to complete command names in bash.
fn with_command_names(script: &str) -> String {
    let flags = SETTINGS
        .iter()
        .filter(|setting| matches!(setting.takes, Takes::Commands));
    let labels: Vec<_> = flags
        .map(|setting| format!("--{})", setting.name))
        .collect();
    let mut previous = "";
    let lines = script.lines().map(|line| {
        let follows_label = labels.iter().any(|label| label == previous.trim());
        previous = line;
        let indent = &line[..line.len() - line.trim_start().len()];
        if follows_label {
            format!("{indent}COMPREPLY=($(compgen -c -P \"${{cur%\"${{cur##*,}}\"}}\" -- \"${{cur##*,}}\"))\n")
        } else {
            format!("{line}\n")
        }
    });
    lines.collect()
}

pub fn manual_page() -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = clap_mangen::Man::new(super::command()).render(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}
