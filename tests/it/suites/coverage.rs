//! `--coverage`. In the scripts here, a line that must count as run ends in `#+`, and one that must
//! count as missed in `#-`. No other line may count at all.

use std::collections::BTreeMap;

use crate::harness::{Project, console, directive, needs, output};

const FLAGS: &str = "--coverage '*.sh' --report lcov=../lcov";

const BRANCHES: &str = r#"# A comment
pick()
{
  case $1 in #+
    a) echo first ;; #+
    b | c)
      echo second #-
      ;;
  esac
  for word in 1 2; do #+
    if [[ $word == 3 ]]; then #+
      echo never #-
    elif ((word > 1)); then #+
      cat <<END >/dev/null #+
text
END
    fi
  done 2>/dev/null
  local value=$( #+
    echo one
    echo two
    echo three
  )
  if false; then #+
    echo later #-
    echo still later #-
  fi
  eval $'true\ntrue\necho evaluated' >/dev/null #+
  false && #+
    echo not reached #-
  (echo "$(echo inner)") | #+
    cat >/dev/null #+
}
unused() {
  echo unused #-
}
"#;

/// Whether each line of `name` ran, by the report.
fn lines(project: &Project, name: &str) -> BTreeMap<usize, bool> {
    let report = project.read("../lcov");
    let start = format!("SF:{}", project.path(name).display());
    let record = report.lines().skip_while(|line| *line != start);
    let pairs = record
        .take_while(|line| *line != "end_of_record")
        .filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
    pairs
        .map(|(line, count)| (line.parse().unwrap(), count != "0"))
        .collect()
}

#[track_caller]
fn assert_as_marked(project: &Project, name: &str) {
    let mark = |line: &str| ["#-", "#+"].iter().position(|mark| line.ends_with(mark));
    let text = project.read(name);
    let marked = (1..).zip(text.lines());
    let marked = marked.filter_map(|(number, line)| Some((number, mark(line)? == 1)));
    assert_eq!(lines(project, name), marked.collect(), "{name}");
}

#[test]
fn the_same_lines_count_however_a_library_is_called() {
    for session in [
        "$ . ./lib.sh\n$ cd /\n$ pick a\nfirst",
        "$ . ./lib.sh 2>/dev/null; x=$(pick a)",
        "$ API_TOKEN=$(echo abc); . ./lib.sh; set -x; pick a; set +x",
        "$ bash -euc '. ./lib.sh; cd /; pick a'\nfirst",
        "$ mkdir d; cp lib.sh d; cd d\n$ bash -c 'source lib.sh; pick a' &\n$ wait",
    ] {
        let project = Project::session(session).file("lib.sh", BRANCHES);
        project
            .run(&format!("{FLAGS} --sandbox --workdir copy"))
            .passes()
            .omits("may miss");
        assert_as_marked(&project, "lib.sh");
    }
}

#[test]
fn cases_add_up_and_a_file_that_never_ran_is_missed_whole() {
    let project = Project::document(&[
        &directive("each\n| word |\n|-|\n| a |\n| b |"),
        &console("$ bash \"$TESTDIR/run.sh\" <word>"),
    ])
    .file(
        "run.sh",
        "case $1 in #+\na) echo a ;; #+\nb) echo b ;; #+\nc) echo c ;; #-\nesac\n",
    )
    .file("idle.sh", "#!/bin/bash\necho idle #-\n");
    project
        .run(&format!("{FLAGS} --workdir temp --report json=../json"))
        .passes()
        .says("coverage: run.sh 75% (3 of 4 lines); missed: 4\n")
        .says("coverage: idle.sh 0%")
        .says("coverage: in all 60%");
    assert_as_marked(&project, "run.sh");
    assert_as_marked(&project, "idle.sh");
    assert!(project.read("../lcov").contains("DA:1,2\nDA:2,1\n"));
    assert!(project.read("../json").contains(r#""missed":[4]"#));
}

#[test]
fn the_handler_of_a_trap_counts_and_its_text_marks_no_other_line() {
    let script = "idle() { echo idle; } #-\n\
        clean() {\n  echo cleaning #+\n  false && #+\n    echo no #-\n}\n\
        trap 'clean; echo done' EXIT #+\nexit 0 #+\n";
    let project = Project::session("$ bash run.sh").file("run.sh", script);
    project.run(FLAGS).passes();
    assert_as_marked(&project, "run.sh");
}

#[test]
fn a_script_behaves_as_it_does_without_coverage() {
    for script in [
        "echo \"$_\"; true a b; echo \"$_\"; false | false; echo \"${PIPESTATUS[*]} $?\"",
        "[[ ab =~ (b) ]]; echo \"${BASH_REMATCH[1]}\"; false; echo $?",
        "set -x; f() { echo \"$1\"; }; f a; set +x",
        "set -v\necho shown",
        "set -euo pipefail; trap 'echo failed $?' ERR; f() { false; }; f",
        "g() { :; }; f() { trap 'echo back' RETURN; g; echo body; }; f; g",
        "g() { echo g; }; trap 'echo step' DEBUG; g",
        "set -T; g() { :; }; f() { trap 'echo back' RETURN; g; }; f",
        "set -a; f() { :; }; f; env >vars; grep -c __shimdoc vars",
        "readonly path=1 source=2 command=3 lead=4; set -e; echo fine",
        "ulimit -f 0; echo limited",
        "exec 7>&1; BASH_XTRACEFD=7; set -x; echo traced",
        "ls /dev/fd/",
        "g() { :; }; f() { trap 'echo back' \"RETURN\"; g; echo body; }; f",
        "task() { :; }; true a; declare -F; echo \"$_\"; compgen -A function; typeset -f",
        "set -eua; f() { :; }; unset -f $(compgen -A function); declare -F; env >vars; grep -c __shimdoc vars",
    ] {
        let project = Project::new().file("run.sh", script);
        for shell in ["bash", "bash -x"] {
            let [plain, covered] = ["", FLAGS]
                .map(|flags| project.run(&format!("exec {flags} -- sh -c '{shell} run.sh 2>&1'")));
            assert_eq!(
                (covered.status, covered.stdout),
                (plain.status, plain.stdout),
                "{script}"
            );
        }
    }
}

#[test]
fn an_earlier_bash_env_is_still_read() {
    Project::session("$ bash run.sh\nread")
        .file("run.sh", "echo $EARLIER")
        .file("earlier", "EARLIER=read")
        .env("BASH_ENV", "$PWD/earlier")
        .run(FLAGS)
        .passes()
        .says("run.sh 100%");
}

#[test]
fn a_page_keeps_its_statuses_its_guard_of_path_and_its_secrets() {
    let run = |session: &str| {
        Project::session(session)
            .file("lib.sh", "f() { PATH=/nowhere; }\nnothing() { :; }\n")
            .run(&format!("{FLAGS} --sandbox"))
    };
    run("$ true a b\n$ echo $_\nb\n$ false | true\n$ echo ${PIPESTATUS[*]}\n1 0").passes();
    run("$ . ./lib.sh\n$ f 2>/dev/null; true").fails_with("PATH is readonly");
    run("$ API_TOKEN=$(echo zyxwvuts | tr a-z A-Z) sh -c 'echo $API_TOKEN'\nother")
        .exits(1)
        .omits("ZYXWVUTS");
    run("$ . ./lib.sh; f() { trap 'echo back' RETURN; nothing; }\n$ f | wc -l\n...1\n$ f\nback")
        .passes()
        .says("may miss lines");
}

#[test]
fn nothing_that_it_writes_holds_an_argument() {
    let script = "word=$(echo zyxw | tr a-z A-Z); echo \"$word\"; eval \"echo $word; v=$word\"";
    let session =
        "$ bash run.sh >/dev/null\n$ grep -rlD skip 'ZYX[W]' \"${BASH_ENV%/*}\" | wc -l\n...0";
    let project = Project::session(session).file("run.sh", script);
    project.run(FLAGS).passes().says("run.sh 100%");
}

#[test]
fn what_cannot_be_measured_is_named_and_stays_out_of_the_report() {
    let project =
        Project::session("$ ./posix.sh\n$ sh plain.sh\n$ env -i bash bare.sh\n$ bash trap.sh")
            .script("posix.sh", "echo posix")
            .file("plain.sh", "echo plain\n")
            .file("bare.sh", "#!/bin/bash\necho bare\n")
            .file("broken.sh", "if true; then\n")
            .file("trap.sh", "trap : DEBUG\necho unseen\n");
    project
        .run(FLAGS)
        .passes()
        .says("posix.sh not measured: it is a script for sh")
        .says("plain.sh not measured: it ran in another shell")
        .says("bare.sh not measured")
        .says("broken.sh not measured: it does not parse")
        .says("may miss lines that ran: trap.sh sets a DEBUG trap");
    assert_eq!(project.read("../lcov").matches("SF:").count(), 1);
}

#[test]
fn a_request_that_can_measure_nothing_is_refused() {
    let project = Project::session("$ true").file("bin/notes.md", "");
    project.run("--report lcov=out").refuses("needs --coverage");
    for glob in ["nothing", "bin", "'bin/*'"] {
        project
            .run(&format!("--coverage {glob}"))
            .refuses("no shell script matches");
    }
}

#[test]
fn a_bats_suite_is_measured_and_still_says_where_it_failed() {
    needs!("bats");
    let suite = "setup() { . ./lib.sh; }\n\
        @test one { run pick a; [ \"$output\" = first ]; }\n\
        @test two {\n  true\n  false\n}\n";
    let project = Project::new()
        .file("lib.sh", BRANCHES)
        .file("t.bats", suite);
    let plain = project.run("exec -- bats t.bats");
    let covered = project.run(&format!("exec {FLAGS} -- bats t.bats"));
    assert_eq!(covered.exits(1).omits("may miss").stdout, plain.stdout);
    assert_as_marked(&project, "lib.sh");
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_is_measured_in_a_machine_even_through_sudo() {
    crate::harness::needs_layer!("--isolate machine");
    let project = Project::session("$ sudo bash run.sh\nhi").file("run.sh", "echo hi #+\n");
    project.run(&format!("{FLAGS} --isolate machine")).passes();
    assert_as_marked(&project, "run.sh");
}

#[test]
fn genhtml_accepts_the_report() {
    needs!("genhtml");
    let project = Project::session("$ . ./lib.sh; pick a").file("lib.sh", BRANCHES);
    project.run(FLAGS).passes();
    let mut genhtml = project.program("genhtml");
    output(genhtml.args(["-o", "html", "../lcov"]))
        .passes()
        .says("(12 of 18 lines)");
}

#[test]
fn a_script_is_still_measured_after_it_has_listed_its_functions() {
    let script = "f() {\n  echo f #+\n}\ndeclare -F | cat #+\nf #+\n";
    let project = Project::session("$ bash run.sh").file("run.sh", script);
    project.run(FLAGS).passes().omits("may miss");
    assert_as_marked(&project, "run.sh");
}

#[test]
fn a_script_for_sh_is_missed_whole_unless_something_may_have_run_it() {
    let project = Project::session("$ bash driver")
        .file("driver", "script=./outer.sh\n$script\n")
        .script("outer.sh", "./inner.sh")
        .script("inner.sh", "true")
        .script("idle.sh", ". ./lib.sh #-")
        .file("lib.sh", "true #-\n");
    project
        .run(FLAGS)
        .passes()
        .says("outer.sh not measured")
        .says("inner.sh not measured")
        .says("idle.sh 0%");
    assert_as_marked(&project, "idle.sh");
    assert_as_marked(&project, "lib.sh");
}

#[test]
fn a_function_that_a_child_got_by_export_is_named() {
    Project::session("$ bash run.sh")
        .file("run.sh", "f() {\n  true\n}\nexport -f f\nbash -c f\n")
        .run(FLAGS)
        .passes()
        .says("may miss lines that ran: a child shell got `f` by `export -f`");
}

#[test]
fn a_loop_that_was_stopped_leaves_the_shell_watched() {
    let stop = "$ echo ready; while :; do :; done\nready\n^C\n".repeat(3)
        + "$ mkfifo p; echo ready; read -r <>p\nready\n^C\n";
    let leak = "$ echo zyxwvuts | tr a-z A-Z | { read API_TOKEN; echo $API_TOKEN; }\nother";
    let project =
        Project::session(&format!("{stop}$ bash lib.sh\n{leak}")).file("lib.sh", "true #+\n");
    project
        .run(FLAGS)
        .fails_with("5 passed, 1 failed")
        .omits("ZYXWVUTS")
        .says("a command was stopped");
    assert_as_marked(&project, "lib.sh");
}

#[test]
fn path_is_still_guarded_after_a_command_was_stopped() {
    for flags in ["", FLAGS] {
        let run = |library: &str| {
            let session = "$ echo ready; sleep 100\nready\n^C\n$ . ./lib.sh 2>/dev/null\n$ true";
            let project = Project::session(session).file("lib.sh", library);
            project.run(&format!("{flags} --sandbox"))
        };
        run("PATH=/nowhere\ntrue\n").fails_with("PATH is readonly");
        run("OTHER_PATH=$PATH; echo PATH=x >/dev/null\n").passes();
    }
}
