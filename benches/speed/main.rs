//! Times shimdoc against plain bash, and against cram and scrut where they are on PATH.
//!
//! `cargo bench -- TEXT` runs only the rows that have TEXT in their name. `docs/performance.md` has the method.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod work;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use work::Work;

const SHIMDOC: &str = env!("CARGO_BIN_EXE_shimdoc");
const PEAK_FLAG: &str = "--peak-of";
/// Each row is repeated for this long, and at least `FEWEST_ROUNDS` times.
const ROW_TIME: Duration = Duration::from_secs(8);
const FEWEST_ROUNDS: usize = 7;

fn command(program: impl AsRef<Path>, arguments: &str, directory: &Path) -> Command {
    let mut command = Command::new(which::which(program.as_ref()).unwrap());
    let path = format!(
        "{}/bin:{}",
        directory.display(),
        std::env::var("PATH").unwrap()
    );
    command
        .args(arguments.split_whitespace())
        .current_dir(directory)
        .stdin(Stdio::null());
    // Cargo's library path would slow every exec down.
    command
        .env_clear()
        .env("PATH", path)
        .env("HOME", directory)
        .env("LANG", "C.UTF-8");
    command
}

fn shimdoc_arguments(work: &Work) -> String {
    format!("-l console {} md", work.flags)
}

fn seconds(commands: &mut [Command], status: i32) -> f64 {
    let started = Instant::now();
    for command in commands {
        let output = command.output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{command:?}: {output:?}"
        );
    }
    started.elapsed().as_secs_f64()
}

/// The median time of each contender. They take turns, so that a change in the machine's load reaches all.
fn race(contenders: &mut [Vec<Command>], status: i32) -> Vec<f64> {
    let (started, mut times) = (Instant::now(), vec![Vec::new(); contenders.len()]);
    while started.elapsed() < ROW_TIME || times[0].len() <= FEWEST_ROUNDS {
        contenders
            .iter_mut()
            .zip(&mut times)
            .for_each(|(commands, times)| times.push(seconds(commands, status)));
    }
    let median = |mut times: Vec<f64>| {
        // The first round fills the caches.
        times.remove(0);
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    times.into_iter().map(median).collect()
}

fn compare(work: &Work) -> String {
    let directory = tempfile::tempdir().unwrap();
    let here = directory.path();
    work.write(here);
    let bash = (0..work.documents)
        .map(|number| command("bash", &format!("sh/{number}.sh"), here))
        .collect();
    let mut contenders = vec![bash, vec![command(SHIMDOC, &shimdoc_arguments(work), here)]];
    let peers = [("cram", "--shell bash t"), ("scrut", "test t")].map(|(name, arguments)| {
        which::which(name).ok()?;
        contenders.push(vec![command(name, arguments, here)]);
        Some(contenders.len() - 1)
    });
    let times = race(&mut contenders, 0);
    let ratio = |index: usize| format!("{:.2}x", times[index] / times[0]);
    let [cram, scrut] = peers.map(|index| index.map_or("not installed".to_owned(), ratio));
    format!("{:.1} ms | {} | {cram} | {scrut}", times[0] * 1e3, ratio(1))
}

/// In MiB. A process learns only the greatest peak among all its children, so a new one measures each.
fn peak(arguments: &str, directory: &Path) -> f64 {
    let output = command(
        std::env::current_exe().unwrap(),
        &format!("{PEAK_FLAG} {arguments}"),
        directory,
    )
    .output();
    let unit = if cfg!(target_os = "macos") {
        1024.0 * 1024.0
    } else {
        1024.0
    };
    String::from_utf8(output.unwrap().stdout)
        .unwrap()
        .trim()
        .parse::<f64>()
        .unwrap()
        / unit
}

fn scale(arguments: &str, status: i32, write: impl Fn(&Path, usize)) -> String {
    let directories = [1, 10].map(|factor| {
        let directory = tempfile::tempdir().unwrap();
        write(directory.path(), factor);
        directory
    });
    let times = race(
        &mut directories
            .each_ref()
            .map(|it| vec![command(SHIMDOC, arguments, it.path())]),
        status,
    );
    let [small, large] = directories.each_ref().map(|it| peak(arguments, it.path()));
    format!(
        "{:.0} ms | {:.1}x | {small:.0} MiB | {:.1}x",
        times[0] * 1e3,
        times[1] / times[0],
        large / small
    )
}

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if arguments.first().is_some_and(|first| first == PEAK_FLAG) {
        Command::new(SHIMDOC)
            .args(&arguments[1..])
            .stdout(Stdio::null())
            .status()
            .unwrap();
        return println!(
            "{}",
            getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss()
        );
    }
    let row = |name: &str, cells: &dyn Fn() -> String| {
        if arguments.iter().all(|text| name.contains(text)) {
            println!("| {name} | {} |", cells());
        }
    };
    println!("| Work | bash | shimdoc | cram | scrut |\n|---|---|---|---|---|");
    for (name, work) in [
        ("One `echo`", Work::builtins(1)),
        (
            "One `echo`, `--sandbox`",
            Work::builtins(1).with("--sandbox"),
        ),
        ("1,000 builtins", Work::builtins(1000)),
        (
            "200 external commands, `--sandbox`",
            Work::externals(200).with("--sandbox"),
        ),
        (
            "100 documents of 5 builtins and 5 external commands",
            Work::mixed(10).in_documents(100),
        ),
        (
            "100 documents of 10 builtins",
            Work::builtins(10).in_documents(100),
        ),
        (
            "One command with 100,000 expected lines",
            Work::lines(100_000),
        ),
        ("100 mocked calls, `--sandbox`", Work::mocked(100)),
    ] {
        row(name, &|| compare(&work));
    }
    println!("\n| Work | Time | At ten times | Memory | At ten times |\n|---|---|---|---|---|");
    type Sized = fn(usize) -> Work;
    let works: [(&str, i32, Sized); 7] = [
        ("Builtins: 1,000", 0, |factor| Work::builtins(1000 * factor)),
        ("Builtins, a tenth failing: 1,000", 1, |factor| {
            Work::builtins(1000 * factor).failing()
        }),
        ("External commands, `--sandbox`: 200", 0, |factor| {
            Work::externals(200 * factor).with("--sandbox")
        }),
        ("Documents of 100 builtins: 100", 0, |factor| {
            Work::builtins(100).in_documents(100 * factor)
        }),
        ("Expected lines: 100,000", 0, |factor| {
            Work::lines(100_000 * factor)
        }),
        ("Expected lines, a tenth wrong: 100,000", 1, |factor| {
            Work::lines(100_000 * factor).failing()
        }),
        ("Mocked calls, `--sandbox`: 100", 0, |factor| {
            Work::mocked(100 * factor)
        }),
    ];
    for (name, status, sized) in works {
        row(name, &|| {
            scale(
                &shimdoc_arguments(&sized(1)),
                status,
                |directory, factor| sized(factor).write(directory),
            )
        });
    }
    row("Documents of 10 links: 200", &|| {
        scale("links", 0, |directory, factor| {
            work::write_links(directory, 200 * factor)
        })
    });
}
