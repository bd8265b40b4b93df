//! Annotations within GitHub's limits: ten of a level, and 4,096 characters each.

use crate::harness::{Outcome, Project, console};

fn errors(outcome: &Outcome) -> Vec<String> {
    let lines = outcome.exits(1).stdout.lines();
    let errors = lines.filter(|line| line.starts_with("::error"));
    errors.map(|line| line.replace("%0A", "\n")).collect()
}

#[test]
fn a_long_message_keeps_its_cause() {
    let noise = "seq -f 'é%0170g' 60";
    let page = "other\n".repeat(50);
    for (session, cause) in [
        (format!("$ {noise}; expr 40 + 2; false"), "| 42\n"),
        (format!("$ {noise}; expr 40 + 2; false\n{page}"), "| 42\n"),
        (format!("$ {noise}\nfirst\n{page}"), "| - first\n"),
        (
            format!("$ {noise} | tr 0 '\\1'; expr 40 + 2; false"),
            "| 42\n",
        ),
    ] {
        let errors = errors(&Project::session(&session).run("--format github"));
        let message = errors[0].splitn(3, "::").last().unwrap();
        assert!(
            message.len() <= 4096 && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn one_cause_leaves_room_for_the_others() {
    for (repeated, flags) in [
        (console("$ curl N"), "--sandbox"),
        (console("$ no-such-tool N"), ""),
        (console("$ echo same; false"), ""),
        ("[a](gone-N.md)\n".to_owned(), ""),
    ] {
        let mut project = Project::new().file("z.md", console("$ echo own; false"));
        for number in 10..22 {
            let number = number.to_string();
            project = project.file(&format!("{number}.md"), repeated.replace('N', &number));
        }
        let errors = errors(&project.run(&format!("--format github {flags}")));
        assert_eq!(errors.len(), 10);
        assert!(errors[0].contains("file=10.md"), "{errors:?}");
        assert!(errors[1].contains("file=z.md"), "{errors:?}");
    }
}
