//! What cases, copies, `exec`, coverage and tolerances cost, each against the same work without them.

use crate::Row;
use crate::measure::{Project, SHIMDOC, race, seconds};
use crate::work::{MOCK, Work, console, numbered};

pub const COLUMNS: [&str; 4] = ["Work", "Plain", "shimdoc", "bats"];

const ALL_TOLERANCES: &str = "--tolerate space,columns,hash,time,duration,version,status";

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("1,000 cases of one `echo`", || {
            cases(1000, "echo answer", "", Peer::None)
        }),
        Row::new("100 cases of one `echo`", || {
            cases(100, "echo answer", "", Peer::Bats)
        }),
        Row::new("100 cases of one mocked call, `--sandbox`", || {
            let above = format!("<!-- shimdoc set sandbox -->\n{MOCK}");
            cases(100, "tool {n}", &above, Peer::Bats)
        }),
        Row::new("20 documents, `--workdir copy` of 5,000 files", copies),
        Row::new("`adopt` of 1,000 commands, against one run", adopt),
        Row::new("100 cases of one `echo`, each in a machine", || {
            machines(100, 0)
        }),
        Row::new("The same in a machine over 5,000 files", || {
            machines(100, 5000)
        }),
        Row::new("One case in a machine", || machines(1, 0)),
        Row::new("`exec` of an empty script", || exec(0)),
        Row::new("`exec` of a script that starts 2,000 programs", || {
            exec(2000)
        }),
        Row::new("`--coverage` of `tzselect`, 20 cases", covered_script),
        Row::new("`--coverage` of a loop of 30,000 builtins", || {
            let script = "for ((n = 0; n < 10000; n++)); do true; done\n";
            coverage(script, &console("$ bash script\n"))
        }),
        Row::new("All tolerances, 100,000 lines that agree", || {
            tolerances("job {n} of f22b25e took 5 ms\n")
        }),
        Row::new("All tolerances, 100,000 lines that need two", || {
            tolerances("job {n} of 4c01db0 took 12 ms\n")
        }),
    ]
}

/// bats is left out where it would take minutes.
enum Peer {
    Bats,
    None,
}

/// Plain bash starts once for each case. `command` prints `answer`.
fn cases(count: usize, command: &str, above: &str, peer: Peer) -> Vec<String> {
    let project = Project::new();
    let section = format!(
        "## Case {{n}}\n{}",
        console(&format!("$ {command}\nanswer\n"))
    );
    project.write("cases.md", &format!("{above}{}", numbered(count, &section)));
    let run = format!("bash -c '{command}; true'\n");
    project.write("all.sh", &numbered(count, &run));
    let test = format!(
        "@test 'case {{n}}' {{\n  run {command}\n  [ $status = 0 ]\n  [ \"$output\" = answer ]\n}}\n"
    );
    project.write("cases.bats", &numbered(count, &test));
    let shimdoc = project.command(SHIMDOC, "-l console --cases 2 cases.md");
    let bats = match peer {
        Peer::Bats => project.peer("bats", "cases.bats"),
        Peer::None => None,
    };
    race(project.command("bash", "all.sh"), vec![Some(shimdoc), bats])
}

/// The plain side copies the project once, and removes that copy.
fn copies() -> Vec<String> {
    let project = Project::new();
    let work = Work::repeated(1, "cat small; echo more >>small", "small\n")
        .in_documents(20)
        .with("--workdir copy");
    work.write(&project);
    project.write("small", "small\n");
    for number in 0..5000 {
        let name = format!("src/{}/{number}.c", number % 100);
        project.write(&name, &"x".repeat(2000));
    }
    project.write(
        "copied.sh",
        "copy=$(mktemp -d) && cp -a . \"$copy\" && cd \"$copy\" && . ./all.sh && rm -r \"$copy\"\n",
    );
    let shimdoc = project.command(SHIMDOC, &work.arguments());
    race(
        project.command("bash", "copied.sh"),
        vec![Some(shimdoc), None],
    )
}

/// The plain side runs the gate that `adopt` writes. The pages need cues, their own directory and a
/// terminal, and each has a mistake.
fn adopt() -> Vec<String> {
    let project = Project::new();
    let example = "Given a `{n}.txt` file of:\n\n```text\n{n}\n```\n\n```bash\ncat {n}.txt data.txt\n```\n\n\
                   it prints\n\n```text\n{n}\ndata\n```\n\n";
    let last = console("$ tool\nwrong\n$ [ -t 1 ] && echo terminal\nterminal\n");
    project.write("docs/data.txt", "data\n");
    for page in 0..20 {
        project.write(&format!("docs/{page}.md"), &(numbered(48, example) + &last));
    }
    project.write(
        "again.sh",
        &format!("rm -f .shimdocrc .shimdoc-baseline && exec '{SHIMDOC}' adopt\n"),
    );
    seconds(&mut project.command("sh", "again.sh"), 0);
    let gate = project.command(SHIMDOC, "").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&gate).contains("980 commands compared"));
    race(
        project.command(SHIMDOC, ""),
        vec![Some(project.command("sh", "again.sh")), None],
    )
}

/// The plain side is shimdoc in `temp` directories. Both run one case after another.
fn machines(count: usize, files: usize) -> Vec<String> {
    if !cfg!(target_os = "linux") {
        return vec!["-".to_owned(); 3];
    }
    let project = Project::new();
    let section = format!("## Case {{n}}\n{}", console("$ echo answer\nanswer\n"));
    project.write("cases.md", &numbered(count, &section));
    for number in 0..files {
        project.write(&format!("src/{}/{number}.c", number % 100), "x");
    }
    let run = |flags| {
        project.command(
            SHIMDOC,
            &format!("-l console --cases 2 -j 1 {flags} cases.md"),
        )
    };
    race(
        run("--workdir temp"),
        vec![Some(run("--workdir here --isolate machine")), None],
    )
}

fn exec(programs: usize) -> Vec<String> {
    let project = Project::new();
    project.write("suite.sh", &numbered(programs, "basename {n}\n"));
    let shimdoc = project.command(SHIMDOC, "exec -- bash suite.sh");
    race(
        project.command("bash", "suite.sh"),
        vec![Some(shimdoc), None],
    )
}

/// A real script with many branches, which comes with the C library.
fn covered_script() -> Vec<String> {
    let Ok(script) = std::fs::read_to_string("/usr/bin/tzselect") else {
        return vec!["-".to_owned(); COLUMNS.len() - 1];
    };
    let command = "printf '%s\\n' 1 1 1 | bash $TESTDIR/script -c +4852+00220 2>/dev/null";
    let case = format!(
        "## Case {{n}}\n{}",
        console(&format!("$ {command}\nEurope/Paris\n"))
    );
    coverage(
        &script,
        &format!("<!-- shimdoc set cases=2 -->\n{}", numbered(20, &case)),
    )
}

/// The plain side is shimdoc without coverage.
fn coverage(script: &str, page: &str) -> Vec<String> {
    let project = Project::new();
    project.write("script", script);
    project.write("page.md", page);
    let covered = project.command(SHIMDOC, "-l console --coverage script page.md");
    race(
        project.command(SHIMDOC, "-l console page.md"),
        vec![Some(covered), None],
    )
}

/// The plain side is shimdoc without tolerances, on a page that shows just what is printed.
fn tolerances(shown: &str) -> Vec<String> {
    let project = Project::new();
    let printed = numbered(100_000, "job {n} of f22b25e took 5 ms\n");
    project.write("printed", &printed);
    project.write("exact.md", &console(&format!("$ cat printed\n{printed}")));
    let shown = numbered(100_000, shown);
    project.write("tolerant.md", &console(&format!("$ cat printed\n{shown}")));
    let tolerant = project.command(SHIMDOC, &format!("-l console {ALL_TOLERANCES} tolerant.md"));
    race(
        project.command(SHIMDOC, "-l console exact.md"),
        vec![Some(tolerant), None],
    )
}
