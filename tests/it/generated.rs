//! The files that are made from the table of settings, in the hands of their users.

use std::path::Path;

use crate::harness::{Project, REPOSITORY, needs, output};

#[test]
fn the_example_is_a_valid_rc_file_with_every_line_in_force() {
    let example = std::fs::read_to_string(Path::new(REPOSITORY).join(".env.example")).unwrap();
    let project =
        Project::session("$ true").file(".shimdocrc", example.replace("#SHIMDOC", "SHIMDOC"));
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
