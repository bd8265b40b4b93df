//! Files that are made from the table of settings. `REGENERATE=1 cargo test generated` writes them anew.

use std::fs;
use std::path::Path;

use shimdoc::cli::reference;
use shimdoc::settings::table::{SETTINGS, Takes};

use crate::harness::{Project, REPOSITORY, needs, output};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "completions/shimdoc.bash"),
    ("zsh", "completions/_shimdoc"),
    ("fish", "completions/shimdoc.fish"),
];
const REFERENCE: &str = "docs/command-line.md";
const TABLES_START: &str = "<!-- The rest is generated from src/settings/table.rs. -->\n";

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(REPOSITORY).join(path)).unwrap_or_default()
}

#[test]
fn nothing_has_drifted() {
    let page = read(REFERENCE);
    let page = [
        page.split(TABLES_START).next().unwrap(),
        TABLES_START,
        &reference::flag_tables(),
    ]
    .concat();
    let scripts = COMPLETIONS.map(|(shell, path)| {
        (
            path,
            Project::new().run(&format!("completions {shell}")).stdout,
        )
    });
    for (path, text) in scripts.into_iter().chain([
        (".env.example", reference::env_example()),
        (REFERENCE, page),
    ]) {
        if std::env::var_os("REGENERATE").is_some() {
            fs::write(Path::new(REPOSITORY).join(path), &text).unwrap();
        }
        assert!(
            read(path) == text,
            "{path} is out of date; run `REGENERATE=1 cargo test generated`"
        );
    }
}

#[test]
fn every_setting_reaches_every_place() {
    let project = Project::new();
    let (help, manual) = (
        project.run("--help").stdout,
        project.run("man").stdout.replace("\\-", "-"),
    );
    let places = [
        help,
        manual,
        read(REFERENCE),
        read(COMPLETIONS[0].1),
        read(COMPLETIONS[1].1),
    ];
    for setting in SETTINGS {
        let (name, key) = (setting.name, setting.key());
        assert!(
            places
                .iter()
                .all(|text| text.contains(&format!("--{name}"))),
            "{name}"
        );
        assert!(
            read(COMPLETIONS[2].1).contains(&format!("-l {name}")),
            "{name}"
        );
        assert_eq!(
            read(".env.example").contains(&format!("#{key}=")),
            !setting.command_line_only,
            "{name}"
        );
        project.write(".shimdocrc", format!("{key}=1"));
        let outcome = project.run("list");
        assert_eq!(
            outcome.omits("unknown").stderr.contains("command line"),
            setting.command_line_only,
            "{outcome}"
        );
        if matches!(setting.takes, Takes::Nothing) && !setting.command_line_only {
            project.run(&format!("list --no-{name}")).passes();
        }
    }
}

#[test]
fn the_example_is_a_valid_rc_file_with_every_line_in_force() {
    let project = Project::session("$ true").file(
        ".shimdocrc",
        read(".env.example").replace("#SHIMDOC", "SHIMDOC"),
    );
    project.run("").passes();
}

#[test]
fn bash_completes_flags_choices_and_commands() {
    let complete = |previous: &str, word: &str| {
        let call = format!(
            "COMP_WORDS=(shimdoc {previous} {word}); COMP_CWORD=2; _shimdoc shimdoc {word} {previous}"
        );
        Project::new().bash(&format!(
            ". <($BINARY completions bash); {call}; echo \"${{COMPREPLY[@]}}\""
        ))
    };
    complete("run", "--sandbox-al").says("--sandbox-allow");
    complete("--match", "ex").says("exact");
    complete("--sandbox-allow", "git,too").says("git,tool");
}

#[test]
fn fish_and_zsh_take_their_completions() {
    needs!("fish", "zsh");
    let project = Project::new();
    let fish = "$BINARY completions fish | source; complete -C 'shimdoc --sandbox-allow too'";
    output(project.program("fish").args(["-c", fish]))
        .passes()
        .says("tool");
    let zsh =
        "autoload compinit; compinit -uD; . <($BINARY completions zsh); print $_comps[shimdoc]";
    output(project.program("zsh").args(["-fc", zsh]))
        .passes()
        .says("_shimdoc");
}
