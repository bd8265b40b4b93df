//! The grammar of a session.

use crate::harness::{Project, console, directive};

#[test]
fn a_command_continues_while_it_is_incomplete() {
    let session = r#"
$ echo a \
> b
a b
$ echo c |
  tr c d
d
$ echo "e
f"
e
f
$ cat <<END
> $ not a command
> END
\$ not a command
$ for n in 1 2; do
>   echo $n
> done
1
2
$ echo '> output'
> output"#;
    Project::session(session)
        .run("--match exact")
        .passes()
        .says("6 passed");
}

#[test]
fn output_is_never_run() {
    for session in [
        "$ echo it's\ntouch ran",
        "$ true && # note\ntouch ran",
        "$ cat <<END\ntouch ran",
        "$ true \\",
    ] {
        let project = Project::session(session);
        project.run("").refuses("doc.md:2");
        assert!(!project.exists("ran"));
    }
}

#[test]
fn comments_between_commands_are_compared_only_with_comments() {
    Project::session("# first\n\n$ echo a\na\n\n# then\n$ true")
        .run("--match exact")
        .passes();
    Project::session("$ echo '# a'\n# b\n$ true")
        .run("")
        .fails_with("the output is not");
    Project::session("$ true\n\\# demanded\n$ true")
        .run("")
        .fails_with("the output is not");
}

#[test]
fn a_status_must_be_expected() {
    for (session, status) in [
        ("$ (exit 3)\n[3]", 0),
        ("$ (exit 3)\n[4]", 1),
        ("$ true\n[1]", 1),
        ("$ false", 1),
        ("$ echo '[1]'\n[1]", 0),
        ("$ echo '[1]'; false\n\\[1]\n[1]", 0),
        ("$ false\n$ echo $?\n1", 0),
        ("$ false\n$ echo $?", 1),
        ("$ false\n$ true; echo $?\n0", 1),
        ("$ false\n$ test -e a || echo $?\n1", 1),
        ("$ false\n$ if [ $? = 1 ]; then echo no; fi\nno", 0),
        ("$ false\n$ echo '$?'\n$?", 1),
    ] {
        Project::session(session).run("").exits(status);
    }
    Project::session("$ false").run("--exit any").passes();
}

#[test]
fn a_mismatch_goes_on_but_a_wrong_status_stops() {
    let project = Project::session("$ echo a\nb\n$ true\n$ cd missing\n$ touch ran\n$ true");
    project.run("").fails_with("1 passed, 2 failed, 2 not run");
    assert!(!project.exists("ran"));
    project.run("--keep-going").fails_with("3 passed, 2 failed");
}

#[test]
fn other_prompts_can_be_set() {
    let project = Project::session("me@box:~$ echo '$ a'\n$ a\n% echo b\nb");
    project
        .run("--prompt '...:~$' --prompt %")
        .passes()
        .says("2 passed");
    Project::document(&[&directive("run prompt=>>>"), &console(">>> echo a\nb")])
        .run("")
        .fails_with("the output is not");
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let clean = [
        "# Title\n",
        &directive("mock\n$ curl x\nhi"),
        &console("$ curl x\nhi\n$ cat <<E\na\nE\nb"),
        "[a](#title)\n",
    ];
    let clean = clean.concat();
    for text in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().into(),
        clean,
    ] {
        Project::document(&[&text])
            .run("--sandbox")
            .fails_with("doc.md:9")
            .says("2 passed, 1 failed");
    }
}

#[test]
fn blanks_that_cannot_be_seen_are_named_or_harmless() {
    Project::session("$ echo a \\ \n  b\na b")
        .run("")
        .refuses("doc.md:2: a blank follows the backslash");
    Project::session("echo a \\\t\n  b")
        .run("--scripts")
        .refuses("doc.md:2: a blank follows the backslash");
    Project::session("$ echo a\\ \na\n$ echo '\\ \n b'\n\\\n b")
        .run("")
        .passes();
    Project::session("$ cat <<E\na\nE \na")
        .run("")
        .refuses("a line `E`, with no blanks around it");
    Project::document(&[
        "<!-- shimdoc\u{a0}run\u{a0}exit=1 -->\n",
        &console("$ false"),
    ])
    .run("")
    .passes();
}

#[test]
fn a_document_that_is_not_utf8_is_refused() {
    let utf16: Vec<_> = "\u{feff}# a\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    Project::new()
        .file("doc.md", utf16)
        .run("")
        .refuses("doc.md:1: the file is not UTF-8");
    Project::new()
        .file("doc.md", b"a\ncaf\xe9\n")
        .run("")
        .refuses("doc.md:2: the file is not UTF-8");
    Project::document(&["a\n\0"])
        .run("")
        .refuses("doc.md:2: the file has a NUL byte");
    Project::document(&["```console\r$ true\r```\r"])
        .run("")
        .refuses("CR alone");
}

#[test]
fn limits_are_named() {
    let project = Project::new();
    std::fs::File::create(project.path("doc.md"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    project.run("").refuses("64 MiB");
    Project::document(&[&"> ".repeat(1001), "a\n"])
        .run("")
        .refuses("1000 levels");
    Project::session(&format!("$ echo {}", "$(".repeat(1001)))
        .run("")
        .refuses("1000 levels");
    Project::session("$ yes")
        .run("")
        .fails_with("more than 64 MiB");
}
