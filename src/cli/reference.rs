//! The parts of the manual that are made from the table of settings.

use crate::settings::table::{Commas, Repeat, SETTINGS, Setting};

fn list_note(setting: &Setting) -> &'static str {
    match (setting.repeat, setting.commas) {
        (Repeat::No, _) => "",
        (Repeat::Replaces, Commas::Never) => ". Repeatable",
        (Repeat::Replaces, _) => ". A list",
        (Repeat::AddsUp, Commas::Never) => ". Repeatable; all sources add up",
        (Repeat::AddsUp, _) => ". A list; all sources add up",
    }
}

fn groups() -> impl Iterator<Item = &'static [Setting]> {
    SETTINGS.chunk_by(|left, right| left.group == right.group)
}

/// The text of `.env.example`.
pub fn env_example() -> String {
    let mut text =
        "# Every setting of shimdoc. Copy the lines that you need into .shimdocrc, or export them.\n".to_owned();
    for group in groups() {
        text += &format!("\n# --- {} ---\n", group[0].group);
        for setting in group.iter().filter(|setting| !setting.command_line_only) {
            let value = setting
                .default
                .unwrap_or(if setting.value_name().is_none() {
                    "false"
                } else {
                    ""
                });
            text += &format!(
                "\n# {}{}.\n#{}={value}\n",
                setting.description(),
                list_note(setting),
                setting.key()
            );
        }
    }
    text
}

/// The tables of flags in `docs/command-line.md`.
pub fn flag_tables() -> String {
    let mut text = String::new();
    for group in groups() {
        text += &format!(
            "\n### {}\n\n| Flag | Setting | Meaning |\n|---|---|---|\n",
            group[0].group
        );
        for setting in group {
            let short = setting
                .short
                .map(|short| format!("`-{short}`, "))
                .unwrap_or_default();
            let value = setting
                .value_name()
                .map(|name| format!(" {name}"))
                .unwrap_or_default();
            let alias = setting
                .alias
                .map(|alias| format!(", `--{alias}`"))
                .unwrap_or_default();
            let key = if setting.command_line_only {
                "none".to_owned()
            } else {
                format!("`{}`", setting.key())
            };
            let meaning = setting.description() + list_note(setting);
            text += &format!(
                "| {short}`--{}{value}`{alias} | {key} | {meaning} |\n",
                setting.name
            );
        }
    }
    text
}
