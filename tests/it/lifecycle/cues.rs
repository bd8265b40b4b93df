//! The words before a block, which say that it is a file or output.

use crate::harness::{Project, console, directive, fence};

const FLAGS: &str = "-l bash,console --scripts --workdir temp --match shown \
                     --cue 'file=save this as {path}' --cue 'output=you should see'";
const MISMATCH: &str = "the output is not as the document says";
const SEE: &str = "\nYou should see:\n\n";

#[test]
fn cues_name_files_and_output_in_every_markup() {
    for (name, page) in [
        (
            "doc.md",
            "1. Save *this*\n   as `A_b.txt`:\n   ```bash\n   plum\n   ```\n\n\
             ```bash\ncat A_b.txt\n```\n\nYou should see.\n\n<div>\n\n```bash\nSHOWN\n```\n\n</div>\n",
        ),
        (
            "doc.rst",
            "Save this\nas :file:`A_b.txt`::\n\n  plum\n\n.. code:: bash\n\n  cat A_b.txt\n\n\
             You should **see**:\n\n.. code:: text\n\n  SHOWN\n",
        ),
        (
            "doc.adoc",
            "Save this\nas `+A_b.txt+`:\n\n----\nplum\n----\n\n[source,bash]\n----\ncat A_b.txt\n----\n\n\
             You should see:\n\n.Output\n....\nSHOWN\n....\n",
        ),
    ] {
        let project = Project::new().file(name, page.replace("SHOWN", "pear"));
        project.run(&format!("{FLAGS} {name}")).fails_with(MISMATCH);
        project.run(&format!("{FLAGS} --update {name}")).passes();
        assert_eq!(project.read(name), page.replace("SHOWN", "plum"));
    }
}

#[test]
fn a_session_stays_a_check_after_any_cue() {
    for lead in [SEE, "\nSave this as follows:\n\n"] {
        Project::document(&[&console("$ true"), lead, &console("$ echo a\nb")])
            .run(FLAGS)
            .fails_with(MISMATCH);
    }
}

#[test]
fn a_mere_word_turns_no_check_into_a_file() {
    let lead = "\nWe save this as follows:\n\n";
    Project::document(&[&console("$ echo a"), lead, &fence("text", "b")])
        .run(&format!("{FLAGS} --output-language text"))
        .fails_with(MISMATCH);
    Project::document(&[&console("$ true"), lead, &fence("bash", "false")])
        .run(FLAGS)
        .fails_with("status 1");
}

#[test]
fn cued_output_that_cannot_be_compared_is_reported() {
    let run = |before: &[&str], flags: &str| {
        let (first, output) = (console("$ true"), fence("text", "b"));
        let parts = [&[&*first], before, &[SEE, &output]].concat();
        Project::document(&parts).run(&format!("{FLAGS} {flags}"))
    };
    run(&[&console("$ echo a\na")], "").fails_with("has its output already");
    run(&[&fence("bash", "echo a")], "--no-scripts").fails_with("has no prompt");
    run(&[&fence("sh", "echo a")], "--strict").fails_with("no block before it runs");
    run(&[&fence("python", "print(1)")], "")
        .passes()
        .says("other code stands between");
    run(&[&directive("skip"), &console("$ echo a")], "--strict").passes();
}

#[test]
fn a_cue_writes_no_file_into_the_project() {
    let project = |path: &str| {
        let lead = format!("Save this as `{path}`:\n\n");
        Project::document(&[&lead, &fence("text", "a"), &console("$ true")])
    };
    project("a")
        .run("--cue 'file=as {path}'")
        .refuses("--workdir temp");
    project("../a").run(FLAGS).fails_with("will not write");
}
