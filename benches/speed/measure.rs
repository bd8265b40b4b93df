//! Runs commands in a scratch project, and takes their time and memory.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use tempfile::TempDir;

pub const SHIMDOC: &str = env!("CARGO_BIN_EXE_shimdoc");
pub const PEAK_FLAG: &str = "--peak-of";
/// Each row is repeated for this long, and at least `FEWEST_ROUNDS` times.
const ROW_TIME: Duration = Duration::from_secs(5);
const FEWEST_ROUNDS: usize = 5;

/// A directory to work in, with a home beside it. Its `bin` is on PATH.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.0.path().join("home")).unwrap();
        project.write("bin/tool", "#!/bin/sh\necho answer\n");
        let tool = project.0.path().join("project/bin/tool");
        fs::set_permissions(tool, Permissions::from_mode(0o755)).unwrap();
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join("project").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let directory = self.0.path().join("project");
        let inherited = std::env::var("PATH").unwrap();
        let mut command = Command::new(which::which(program.as_ref()).unwrap());
        command
            .args(arguments.split_whitespace())
            .current_dir(&directory)
            .stdin(Stdio::null());
        // Cargo's library path would slow every exec down.
        command
            .env_clear()
            .env("PATH", format!("{}/bin:{inherited}", directory.display()))
            .env("HOME", self.0.path().join("home"))
            .env("LANG", "C.UTF-8");
        command
    }

    /// Nothing, if the program is not installed.
    pub fn peer(&self, program: &str, arguments: &str) -> Option<Command> {
        which::which(program).ok()?;
        Some(self.command(program, arguments))
    }

    /// In MiB. A process learns only the greatest peak among all its children, so a new one
    /// measures each.
    pub fn peak(&self, arguments: &str) -> f64 {
        let this = std::env::current_exe().unwrap();
        let mut command = self.command(this, &format!("{PEAK_FLAG} {arguments}"));
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let units_per_mib = if cfg!(target_os = "macos") {
            1024.0 * 1024.0
        } else {
            1024.0
        };
        printed.trim().parse::<f64>().unwrap() / units_per_mib
    }
}

/// The other end of [`Project::peak`].
pub fn print_peak(arguments: &[String]) {
    let mut command = Command::new(SHIMDOC);
    command.args(arguments);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command.status().unwrap();
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    println!("{}", usage.max_rss());
}

pub fn seconds(command: &mut Command, status: i32) -> f64 {
    let started = Instant::now();
    let output = command.output().unwrap();
    let elapsed = started.elapsed();
    assert_eq!(
        output.status.code(),
        Some(status),
        "{command:?}: {output:?}"
    );
    elapsed.as_secs_f64()
}

/// The median time of each of `count` contenders, which `time` runs by their index. They take
/// turns, so that a change in the machine's load reaches all.
pub fn medians(count: usize, mut time: impl FnMut(usize) -> f64) -> Vec<f64> {
    let started = Instant::now();
    let mut rounds: Vec<Vec<f64>> = Vec::new();
    while started.elapsed() < ROW_TIME || rounds.len() <= FEWEST_ROUNDS {
        rounds.push((0..count).map(&mut time).collect());
    }
    let median = |index: usize| {
        // The first round fills the caches.
        let mut times: Vec<_> = rounds[1..].iter().map(|round| round[index]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    (0..count).map(median).collect()
}

/// The time of `plain`, and then each contender's as a multiple of it. One that is missing gets a
/// dash.
pub fn race(plain: Command, contenders: Vec<Option<Command>>) -> Vec<String> {
    let mut commands = vec![Some(plain)];
    commands.extend(contenders);
    let times = medians(commands.len(), |index| match &mut commands[index] {
        Some(command) => seconds(command, 0),
        None => 0.0,
    });
    let mut cells = vec![format!("{:.1} ms", times[0] * 1e3)];
    for (command, time) in commands.iter().zip(&times).skip(1) {
        cells.push(match command {
            Some(_) => format!("{:.2}x", time / times[0]),
            None => "-".to_owned(),
        });
    }
    cells
}
