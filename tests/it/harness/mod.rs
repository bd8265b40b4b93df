//! Runs the real binary in a scratch project, with fake tools in front of PATH.

#[cfg(target_os = "linux")]
pub mod kernel;
mod outcome;
pub mod server;
pub mod terminal;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

pub use outcome::Outcome;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_shimdoc");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
/// Only a test that is about to fail waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);
const NOBODY: u32 = 65534;

/// A fork in one thread would keep another thread's new program open for writing, which makes its
/// exec fail.
static FORKS: RwLock<()> = RwLock::new(());

pub fn forking<T>(start: impl FnOnce() -> T) -> T {
    let _shared = FORKS.read().unwrap_or_else(PoisonError::into_inner);
    start()
}

pub fn spawn(command: &mut Command) -> Child {
    forking(|| {
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    })
}

pub fn output(command: &mut Command) -> Outcome {
    Outcome::of(spawn(command))
}

/// Whether the test can go on. It says so if it cannot, and in CI that is a failure.
pub fn has(what: &str, is_there: bool) -> bool {
    assert!(
        is_there || std::env::var_os("CI").is_none(),
        "no test may skip in CI, but this one needs {what}"
    );
    if !is_there {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Not through `eprintln`, which the test runner would swallow.
        std::io::stderr()
            .write_all(format!("skipped {test}: it needs {what}\n").as_bytes())
            .unwrap();
    }
    is_there
}

/// Ends the test unless these programs are installed.
macro_rules! needs {
    ($($program:expr),+) => {
        if ![$($program),+].into_iter().all(|name| crate::harness::has(name, which::which(name).is_ok())) {
            return;
        }
    };
}

/// Ends the test unless the kernel permits what these flags ask for.
#[cfg(target_os = "linux")]
macro_rules! needs_layer {
    ($flags:expr) => {
        if !crate::harness::has(
            $flags,
            crate::harness::Project::session("$ true")
                .run($flags)
                .status
                != 2,
        ) {
            return;
        }
    };
}

pub(crate) use needs;
#[cfg(target_os = "linux")]
pub(crate) use needs_layer;

pub fn fence(language: &str, text: &str) -> String {
    format!(
        "```{language}\n{}\n```\n",
        text.trim_start_matches('\n').trim_end_matches('\n')
    )
}

pub fn console(session: &str) -> String {
    fence("console", session)
}

pub fn directive(text: &str) -> String {
    format!(
        "<!-- shimdoc {text}{}-->\n",
        if text.contains('\n') { '\n' } else { ' ' }
    )
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn is_running(pid: &str) -> bool {
    nix::sys::signal::kill(
        nix::unistd::Pid::from_raw(pid.trim().parse().unwrap()),
        None,
    )
    .is_ok()
}

fn marks_directory() -> TempDir {
    if cfg!(target_os = "linux") {
        tempfile::tempdir_in("/dev/shm").unwrap()
    } else {
        tempfile::tempdir().unwrap()
    }
}

/// `work` is the current directory. Beside it are `home`, `tmp`, and `fake`, which is first on
/// PATH.
pub struct Project {
    pub root: PathBuf,
    binary: PathBuf,
    user: Option<u32>,
    variables: Vec<(String, String)>,
    /// Where fakes leave their traces, which must work under confined writes too.
    marks: TempDir,
    _directory: TempDir,
}

impl Project {
    /// The setting `language` is `console`, until a flag or `without_selection` says otherwise.
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        for name in ["work", "home", "tmp", "fake"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let variables = vec![("SHIMDOC_LANGUAGE".to_owned(), "console".to_owned())];
        let project = Self {
            root,
            binary: BINARY.into(),
            user: None,
            variables,
            marks: marks_directory(),
            _directory: directory,
        };
        ["curl", "aws", "tool"]
            .into_iter()
            .fold(project, |project, name| {
                project.fake(name, "echo \"real $*\"")
            })
    }

    /// A project whose `doc.md` has these parts, with nothing between them.
    pub fn document(parts: &[&str]) -> Self {
        Self::new().file("doc.md", parts.concat())
    }

    pub fn session(session: &str) -> Self {
        Self::document(&[&console(session)])
    }

    pub fn without_selection(mut self) -> Self {
        self.variables.remove(0);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join("work").join(relative)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let _alone = FORKS.write().unwrap_or_else(PoisonError::into_inner);
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn mode(self, path: &str, mode: u32) -> Self {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    pub fn script(self, path: &str, body: &str) -> Self {
        self.file(path, format!("#!/bin/sh\n{body}\n"))
            .mode(path, 0o755)
    }

    /// A program on PATH that leaves a trace for `ran`. `$FAKE` is its directory.
    pub fn fake(self, name: &str, body: &str) -> Self {
        let trace = self.marks.path().join(name);
        self.script(
            &format!("../fake/{name}"),
            &format!("echo >>'{}'\n{body}", trace.display()),
        )
    }

    pub fn ran(&self, fake: &str) -> bool {
        self.marks.path().join(fake).exists()
    }

    /// Forgets that a fake has run.
    pub fn forget(&self, fake: &str) {
        fs::remove_file(self.marks.path().join(fake)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn names_in(&self, directory: &str) -> Vec<String> {
        let entries = self.path(directory).read_dir().unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// Under root, gives all that is there so far to a user whom permissions do stop.
    pub fn unprivileged(mut self) -> Self {
        if nix::unistd::geteuid().is_root() {
            self.write("../shimdoc", fs::read(BINARY).unwrap());
            self = self.mode("../shimdoc", 0o755);
            output(
                Command::new("chown")
                    .args(["-R", &format!("{NOBODY}:{NOBODY}")])
                    .args([&self.root, self.marks.path()]),
            )
            .passes();
            (self.binary, self.user) = (self.root.join("shimdoc"), Some(NOBODY));
        }
        self
    }

    /// Any program, in the project's directory and environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let (mut command, fake) = (Command::new(program.as_ref()), self.root.join("fake"));
        command
            .env_clear()
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
            .env(
                "PATH",
                format!("{}:{}", fake.display(), std::env::var("PATH").unwrap()),
            )
            .env("FAKE", fake);
        command
            .env("HOME", self.root.join("home"))
            .env("TMPDIR", self.root.join("tmp"))
            .env("LANG", "C.UTF-8");
        command
            .env("BINARY", &self.binary)
            .envs(self.variables.clone());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(&self.binary);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    #[track_caller]
    pub fn finish(&self, child: Child) -> Outcome {
        let outcome = Outcome::of(child);
        assert_eq!(
            self.names_in("../tmp"),
            [""; 0],
            "temporary files were left\n{outcome}"
        );
        outcome
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        self.finish(spawn(&mut self.command(arguments)))
    }

    /// Runs bash code, in which `$BINARY` is shimdoc.
    pub fn bash(&self, code: &str) -> Outcome {
        output(self.program("bash").args(["-c", code]))
    }
}
