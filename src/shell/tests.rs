//! A `Shell` on a bare bash, dash or zsh, with no document and no sandbox around it.

use std::process;
use std::time::Duration;

use bstr::ByteSlice;

use super::*;
use crate::os::temp::{PRIVATE_PREFIX, Scratch};
use crate::syntax::script::Command;

const PATIENCE: Duration = Duration::from_secs(60);

/// The shell is dropped before its directory.
struct Bare {
    shell: Shell,
    directory: Scratch,
}

impl Bare {
    fn with(name: &'static str, change: impl FnOnce(&mut ShellConfig)) -> Self {
        // No bash is new enough for the one that is called old.
        let (name, modern_bash) = match name {
            "old bash" => ("bash", 99),
            _ => (name, start::MODERN_BASH),
        };
        let family = match name {
            "bash" => Family::Bash,
            "zsh" => Family::Zsh,
            _ => Family::Posix,
        };
        let directory = Scratch::new(PRIVATE_PREFIX).unwrap();
        let mut command = process::Command::new(name);
        command.current_dir(directory.path());
        let mut config = ShellConfig::new(family, name, directory.path().to_owned());
        change(&mut config);
        let shell = Shell::around(start::start(command, config, modern_bash).unwrap());
        Self { shell, directory }
    }

    fn new(name: &'static str) -> Self {
        Self::with(name, |_| {})
    }

    fn request(&mut self, text: &str, change: impl FnOnce(&mut CommandRequest)) -> Output {
        let command = Command::new(text.to_owned());
        let mut request = CommandRequest::new(&command, PATIENCE);
        change(&mut request);
        self.shell.run(request).unwrap()
    }

    fn run(&mut self, text: &str) -> Output {
        self.request(text, |_| {})
    }

    fn prints(&mut self, text: &str) -> String {
        String::from_utf8(self.run(text).output).unwrap()
    }

    fn interrupt_at(&mut self, word: &str, text: &str) -> Output {
        let command = Command::new(text.to_owned());
        let mut is_due = |output: &[u8], _| output.contains_str(word);
        let request = CommandRequest::new(&command, PATIENCE);
        self.shell.run_interrupted(request, &mut is_due).unwrap()
    }
}

/// The shells that are installed. In CI that must be all.
fn shells() -> Vec<&'static str> {
    let mut names = vec!["bash", "dash", "zsh"];
    names.retain(|name| {
        let is_installed = which::which(name).is_ok();
        if !is_installed {
            assert!(std::env::var_os("CI").is_none(), "CI needs {name}");
            let _ = writeln!(
                std::io::stderr(),
                "skipped a test in {name}: it is not installed"
            );
        }
        is_installed
    });
    names.push("old bash");
    names
}

#[test]
fn a_command_gives_its_output_and_status() {
    for name in shells() {
        let output = Bare::new(name).run("echo out; echo err >&2; (exit 3)");
        assert_eq!(output.output.as_bstr(), "out\nerr\n", "{name}");
        assert_eq!(output.end, End::Status(3), "{name}");
    }
}

#[test]
fn a_redirect_keeps_the_streams_apart() {
    let output = Bare::new("bash").request("echo out; echo err >&2", |request| {
        request.redirect = Redirect::OnlyStderr;
    });
    assert_eq!(output.output.as_bstr(), "err\n");
    assert_eq!(output.other_output.as_bstr(), "out\n");
}

#[test]
fn questions_leave_the_special_parameters_alone() {
    for name in shells() {
        let mut bare = Bare::new(name);
        bare.run("empty=; text='a\nb=c'; false last");
        assert_eq!(bare.shell.variable("empty"), Ok(Some("".into())));
        assert_eq!(bare.shell.variable("missing"), Ok(None));
        assert_eq!(bare.shell.variable("a}$(exit)"), Ok(None));
        let variables = bare.shell.variables().unwrap();
        assert!(
            variables.contains(&("text".into(), "a\nb=c".into())),
            "{name}"
        );
        assert!(
            variables.iter().all(|(variable, _)| variable != "b"),
            "{name}"
        );
        assert_eq!(bare.prints("echo $? $_"), "1 last\n", "{name}");
    }
}

#[test]
fn the_current_directory_is_the_real_one() {
    for name in shells() {
        let mut bare = Bare::new(name);
        bare.run("mkdir sub; cd sub; PWD=/");
        let expected = bare.directory.path().join("sub");
        assert_eq!(bare.shell.current_dir(), Ok(Some(expected)), "{name}");
        bare.run("rmdir ../sub");
        assert_eq!(bare.shell.current_dir(), Ok(None), "{name}");
    }
}

#[test]
fn the_shell_comes_back_from_a_timeout() {
    let mut bare = Bare::new("bash");
    bare.run("kept=yes");
    let output = bare.request("while :; do :; done", |request| {
        request.timeout = Duration::from_millis(50);
    });
    assert_eq!(output.end, End::TimedOut);
    assert_eq!(bare.prints("echo $kept"), "yes\n");
}

#[test]
fn an_interrupt_ends_the_whole_command_and_spares_jobs() {
    for name in shells() {
        let mut bare = Bare::new(name);
        bare.run("sleep 600 &");
        for text in [
            "echo ready; sleep 600; echo never",
            "echo ready; while :; do sleep 600; done",
            "echo ready; while :; do :; done",
            "sh -c 'echo ready; exec sleep 600' | cat",
        ] {
            let output = bare.interrupt_at("ready", text);
            assert_eq!(
                output.output.trim_ascii().as_bstr(),
                "ready",
                "{name}: {text}"
            );
            assert_eq!(output.interrupted_at, Some("ready\n".len()));
            assert_eq!(bare.prints("echo $?"), "130\n", "{name}: {text}");
        }
        assert_eq!(bare.run("kill $!").end, End::Status(0), "{name}");
    }
}

#[test]
fn an_interrupted_program_says_its_last_words() {
    let server = "sh -c 'trap \"echo bye; exit\" INT; echo ready; while :; do sleep 1; done'";
    for name in shells() {
        let output = Bare::new(name).interrupt_at("ready", server);
        assert_eq!(output.output.trim_ascii().as_bstr(), "ready\nbye", "{name}");
    }
}

#[test]
fn a_test_sees_earlier_output_once_before_all_that_came_since() {
    let mut seen = Vec::new();
    let mut is_due = after_earlier(b"a", |whole, _| {
        seen.push(whole.to_vec());
        false
    });
    for output in ["", "b", "b", "bcd"] {
        is_due(output.as_bytes(), Duration::ZERO);
    }
    drop(is_due);
    assert_eq!(seen, ["a", "ab", "ab", "abcd"].map(str::as_bytes));
}

#[test]
fn a_slow_test_still_sees_the_last_output() {
    let command = Command::new("echo a; sleep 0.03; echo b; sleep 600".to_owned());
    let mut is_due = |output: &[u8], _| {
        std::thread::sleep(Duration::from_millis(30));
        output.ends_with(b"b\n")
    };
    let mut bare = Bare::new("bash");
    let request = CommandRequest::new(&command, PATIENCE);
    let output = bare.shell.run_interrupted(request, &mut is_due).unwrap();
    assert_eq!(output.interrupted_at, Some("a\nb\n".len()));
}

#[test]
fn a_command_that_ends_first_is_not_interrupted() {
    let output = Bare::new("bash").interrupt_at("ready", "echo other");
    assert_eq!(output.interrupted_at, None);
    assert_eq!(output.end, End::Status(0));
}

#[test]
fn input_can_be_an_empty_pipe() {
    for name in shells() {
        let mut bare = Bare::with(name, |config| config.input = Input::EmptyPipe);
        let text = "test -p /dev/stdin && cat && cat /dev/stdin && echo pipe";
        assert_eq!(bare.prints(text), "pipe\n", "{name}");
    }
}

#[test]
fn an_incomplete_command_swallows_nothing() {
    for name in shells() {
        let mut bare = Bare::new(name);
        for text in ["echo 'open", "if true; then", "cat <<END", "echo a |"] {
            bare.run(text);
            bare.shell.reset_status();
            assert_eq!(bare.prints("echo $?"), "0\n", "{name}: {text}");
        }
    }
}

#[test]
fn the_shells_own_end_has_its_status_and_last_output() {
    let mut bare = Bare::new("bash");
    let output = bare.run("echo last; exit 80");
    assert_eq!(output.end, End::Exited(80));
    assert_eq!(output.output.as_bstr(), "last\n");
    assert!(!bare.shell.is_alive());
    assert_eq!(bare.shell.exit(PATIENCE).end, End::Exited(80));
}

#[test]
fn another_shell_takes_over_the_state() {
    for name in shells() {
        let mut ended = Bare::new(name);
        ended.shell.remember_state();
        ended.run("mkdir sub; cd sub; text=\"it's\n\\$a\"; export SHARED=yes; f() { echo f; }");
        ended.run("late=1; exit");
        let mut next = Bare::new(name);
        next.shell.take_over(&ended.shell).unwrap();
        let state = next.prints("echo \"$text\" ${PWD##*/}; sh -c 'echo $SHARED'");
        assert_eq!(state, "it's\n$a sub\nyes\n", "{name}");
        assert_eq!(next.prints("f") == "f\n", name != "dash", "{name}");
        assert_ne!(next.run("echo $late").end, End::Status(0), "{name}");
    }
}

#[test]
fn a_shell_that_takes_over_a_removed_directory_is_in_an_empty_one() {
    let mut ended = Bare::new("bash");
    ended.shell.remember_state();
    ended.run("mkdir sub; cd sub");
    ended.run("rmdir ../sub; exit");
    let mut next = Bare::new("bash");
    next.shell.take_over(&ended.shell).unwrap();
    assert_eq!(next.prints("echo *"), "*\n");
}

#[test]
fn answers_are_typed_after_their_prompts() {
    let mut bare = Bare::with("bash", |config| config.has_terminal = true);
    let answer = |prompt: &str| PromptAnswer {
        prompt: prompt.to_owned(),
        text: Some("Ada".to_owned()),
    };
    bare.shell
        .set_answers(vec![answer("Name?"), answer("Age?")]);
    bare.request("read -p 'Name? ' name", |request| {
        request.redirect = Redirect::Terminal;
    });
    assert_eq!(bare.shell.end_answers().as_deref(), Some("Age?"));
    assert_eq!(bare.prints("echo $name"), "Ada\n");
}

#[test]
fn a_capture_ends_with_its_writer() {
    let mut bare = Bare::new("bash");
    let id = bare.shell.new_capture().unwrap();
    let path = bare.shell.capture(id).path.clone();
    bare.run(&format!("echo logged >'{}'", path.display()));
    assert_eq!(bare.shell.await_capture(id, PATIENCE, |_| false), Ok(false));
    assert_eq!(bare.shell.capture(id).received.as_bstr(), "logged\n");
}

#[test]
fn an_old_bash_shows_no_prompt_or_notice_and_survives_errors() {
    let mut bare = Bare::new("old bash");
    assert_eq!(bare.prints("PS1=noise PS2=noise; sleep 0 &"), "");
    assert_eq!(
        bare.prints("for word in a\ndo cat; echo $word; done; wait"),
        "a\n"
    );
    assert_eq!(bare.prints("echo ${missing?no}"), "bash: missing: no\n");
    assert!(bare.prints("echo $-").contains('s'));
}

#[test]
fn at_its_exit_a_shell_prints_only_what_its_trap_does() {
    for name in shells() {
        let mut bare = Bare::new(name);
        bare.run("trap 'echo bye; exit 80' EXIT");
        let output = bare.shell.exit(PATIENCE);
        assert_eq!(output.output.as_bstr(), "bye\n", "{name}");
        assert_eq!(output.end, End::Exited(80), "{name}");
    }
}
