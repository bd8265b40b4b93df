//! Whatever a call does to files, its replay leaves the same tree.

use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use crate::harness::Project;

const PATHS: [&str; 8] = [
    "a",
    "b",
    "'c d'",
    "dir",
    "dir/a",
    "dir/sub",
    "dir/sub/e",
    "new/f",
];
/// `P` and `Q` are paths. Many of these fail on what is there by then, which is part of the test.
const OPERATIONS: [&str; 14] = [
    "echo text >P",
    "printf 'a\\0\\377' >P",
    "echo more >>P",
    ": >P",
    "sed 1d P >Q",
    "touch P",
    "mkdir -p P",
    "rm -r P",
    "mv P Q",
    "mv P swap; mv Q P; mv swap Q",
    "cp -R P Q",
    "rm -f Q; ln -s P Q",
    "[ -L P ] || chmod 750 P",
    "rm -r P; mkdir P",
];
const LISTING: &str = "find . -name 'doc.md*' -prune -o -print | sort | while read -r p; do \
    ls -ld \"$p\" | cut -c1-10; echo \"$p\"; readlink \"$p\" || cksum <\"$p\"; done >~/tree 2>/dev/null; true";

fn call() -> impl Strategy<Value = String> {
    let operation = (
        select(&OPERATIONS[..]),
        select(&PATHS[..]),
        select(&PATHS[..]),
    );
    let line = operation.prop_map(|(text, p, q)| text.replace('P', p).replace('Q', q) + "\n");
    prop::collection::vec(line, 1..7).prop_map(|lines| lines.concat())
}

#[test]
fn a_replay_gives_the_tree_that_the_real_calls_gave() {
    for_all(40, (call(), call()), |(first, second)| {
        let project = Project::session(&format!("$ tool 1; tool 2; {LISTING}"))
            .fake("tool", "sh \"$HOME/$1\" 2>/dev/null; true")
            .file("../home/1", &first)
            .file("../home/2", &second)
            .file("a", "one\ntwo\n")
            .file("b", "bee\n")
            .file("dir/a", "one\ntwo\n")
            .file("dir/sub/e", "");
        let flags = "--workdir copy --isolate none";
        project.run(&format!("{flags} --record tool")).passes();
        let real = project.read("../home/tree");
        project.forget("tool");
        project.run(flags).passes();
        assert!(!project.ran("tool"));
        assert_eq!(
            project.read("../home/tree"),
            real,
            "{first}---\n{second}{}",
            project.read("doc.md.mocks")
        );
    });
}
