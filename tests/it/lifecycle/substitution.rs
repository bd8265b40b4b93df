//! Placeholders and hashes in commands.

use crate::harness::{Project, console};

#[test]
fn a_report_shows_the_text_of_the_page() {
    Project::session("$ test <name> = other")
        .run("--replace '<name>=Sam'")
        .fails_with("$ test <name> = other")
        .omits("Sam");
}

#[test]
fn the_places_of_the_run_are_filled_in() {
    Project::session("$ cd /me; test \"$PWD\" = \"$HOME\"\n$ cd /me/project; pwd\n/me/project")
        .run("--workdir temp --clean-env --replace '/me={home}' --replace '/me/project={workdir}'")
        .passes();
}

#[test]
fn a_directory_with_a_blank_stays_one_word() {
    let session = "$ touch /me/a '/me/b' \"/me/c\"; echo >/me/d; cat >e <<END\n> /me\n> END\n$ ls\na\nb\nc\nd\ne\n$ cat e\n/me";
    let project = Project::session(session).file("it's my $dir/.keep", "");
    project
        .run("--match shown --workdir \"it's my \\$dir\" --replace '/me={workdir}'")
        .passes();
    assert_eq!(project.names_in(""), ["doc.md", "it's my $dir"]);
}

#[test]
fn a_hash_carries_over_to_later_chapters() {
    let project = Project::session("$ echo hello >9fceb02d0ae5; ls\nf22b25e3233b")
        .file("next.md", console("$ cat f22b25e*\nhello"));
    project
        .run("--workdir temp --tolerate hash --chain")
        .passes();
}
