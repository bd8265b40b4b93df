//! The files that are made from the table of settings, and the tests that keep them in step.
//!
//! `REGENERATE=1 cargo test reference` writes them anew.

#![cfg(test)]

use std::fs;
use std::path::Path;

use super::completions;
use crate::document::{Item, Markup, ReadOptions};
use crate::settings::table::{Commas, Given, Repeat, SETTINGS, Scope, Setting, Takes};
use crate::settings::{self, Settings};

const PAGE: &str = "docs/command-line.md";
const TABLES_START: &str = "<!-- The rest is generated from src/settings/table.rs. -->\n";

fn list_note(setting: &Setting) -> &'static str {
    match (setting.repeat, setting.commas) {
        (Repeat::No, _) => "",
        (Repeat::AddsUp, Commas::Never) => ". Repeatable; all sources add up",
        (Repeat::AddsUp, _) => ". A list; all sources add up",
        (_, Commas::Never) => ". Repeatable",
        _ => ". A list",
    }
}

fn groups() -> impl Iterator<Item = &'static [Setting]> {
    SETTINGS.chunk_by(|left, right| left.group == right.group)
}

fn env_example() -> String {
    let mut text = String::from(
        "# Every setting of shimdoc. Copy the lines that you need into .shimdocrc, or export them.\n",
    );
    for group in groups() {
        text += &format!("\n# --- {} ---\n", group[0].group);
        for setting in group.iter().filter(|setting| !setting.command_line_only) {
            let value = match (setting.default, setting.takes) {
                (Some(default), _) => default,
                (None, Takes::Nothing) => "false",
                (None, _) => "",
            };
            text += &format!("\n# {}{}.\n", setting.description(), list_note(setting));
            text += &format!("#{}={value}\n", setting.key());
        }
    }
    text
}

fn table_row(setting: &Setting) -> String {
    let mut flags = String::new();
    if let Some(short) = setting.short {
        flags += &format!("`-{short}`, ");
    }
    flags += &match setting.value_name() {
        Some(value) => format!("`--{} {value}`", setting.name),
        None => format!("`--{}`", setting.name),
    };
    if let Some(alias) = setting.alias {
        flags += &format!(", `--{alias}`");
    }
    let key = if setting.command_line_only {
        "none".to_owned()
    } else {
        format!("`{}`", setting.key())
    };
    let meaning = (setting.description() + list_note(setting)).replace('*', "\\*");
    let scope = format!("{:?}", setting.scope).to_lowercase();
    format!("| {flags} | {key} | {scope} | {meaning} |\n")
}

fn command_line_page() -> String {
    let old = read(PAGE);
    let (introduction, _) = old.split_once(TABLES_START).unwrap();
    let mut text = format!("{introduction}{TABLES_START}");
    for group in groups() {
        text += &format!("\n### {}\n\n", group[0].group);
        text += "| Flag | Setting | Scope | Meaning |\n|---|---|---|---|\n";
        text.extend(group.iter().map(table_row));
    }
    text
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn no_generated_file_has_drifted() {
    for (path, text) in [
        ("completions/shimdoc.bash", completions::script("bash")),
        ("completions/_shimdoc", completions::script("zsh")),
        ("completions/shimdoc.fish", completions::script("fish")),
        (".env.example", env_example()),
        (PAGE, command_line_page()),
    ] {
        if std::env::var_os("REGENERATE").is_some() {
            fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(path), &text).unwrap();
        }
        assert!(
            read(path) == text,
            "{path} is out of date; run `REGENERATE=1 cargo test reference`"
        );
    }
}

#[test]
fn every_setting_reaches_the_help_the_manual_and_the_completions() {
    let places = [
        super::args::command().render_long_help().to_string(),
        completions::manual_page().replace("\\-", "-"),
        command_line_page(),
        completions::script("bash"),
        completions::script("zsh"),
        completions::script("fish").replace(" -l ", " --"),
    ];
    for setting in SETTINGS {
        let flag = format!("--{}", setting.name);
        for (index, text) in places.iter().enumerate() {
            assert!(text.contains(&flag), "place {index} lacks {flag}");
        }
    }
}

#[test]
fn every_setting_is_a_key_unless_it_is_a_flag_only() {
    let example = env_example();
    for setting in SETTINGS {
        let has_key = !setting.command_line_only;
        let line = format!("{}=1", setting.key());
        let found = settings::parse_rc(&line, Path::new(".shimdocrc"), &mut Vec::new());
        assert_eq!(found.len() == 1, has_key, "{line}");
        let is_listed = example.contains(&format!("#{}=", setting.key()));
        assert_eq!(is_listed, has_key, "{line}");
    }
}

#[test]
fn every_setting_is_an_option_and_fits_a_section_as_far_as_its_scope_goes() {
    for setting in SETTINGS {
        let text = format!("<!-- shimdoc set {}=on -->", setting.name);
        let document = Markup::Markdown.read(&text, &ReadOptions::default());
        let [Item::Directive(directive)] = &document.items[..] else {
            panic!("{text}");
        };
        for scope in [Scope::Block, Scope::Document] {
            let is_taken = settings::directive::read(directive, scope, &mut Vec::new()).len() == 1;
            let fits = setting.scope <= scope && !(setting.loosens)("on");
            assert_eq!(is_taken, fits, "{text}");
        }
        let section = format!("[*]\n{}=1", setting.key());
        let found = settings::parse_rc(&section, Path::new(".shimdocrc"), &mut Vec::new());
        assert_eq!(found.len() == 1, setting.scope < Scope::Run, "{section}");
    }
}

#[test]
fn every_switch_with_a_key_can_be_turned_off() {
    for setting in SETTINGS {
        if matches!(setting.takes, Takes::Nothing) && !setting.command_line_only {
            let flag = format!("--no-{}", setting.name);
            let parsed = super::args::command().try_get_matches_from(["shimdoc", &flag]);
            assert!(parsed.is_ok(), "{flag}");
        }
    }
}

#[test]
fn every_default_is_valid() {
    for setting in SETTINGS {
        if let Some(text) = setting.default {
            let given = Given {
                text,
                base: Path::new("/"),
                starts_list: false,
            };
            let applied = (setting.apply)(&mut Settings::default(), given);
            assert_eq!(applied, Ok(()), "{}", setting.name);
        }
    }
}
