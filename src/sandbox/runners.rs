//! The test runners that `shimdoc exec` knows: which of their tests runs, and what they clean up.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{Profile, SandboxConfig};
use crate::os::birth::birth;
use crate::os::path::real;
use crate::os::processes::Stat;
use crate::os::stamp::await_tick;

/// shellspec exports nothing about its example. A shell does export what it assigns to a variable
/// that it has inherited, so these start out empty.
pub(crate) const SHELLSPEC_VARIABLES: [&str; 3] = [
    "SHELLSPEC_DESCRIPTION",
    "SHELLSPEC_SPECFILE",
    "SHELLSPEC_LINENO_BEGIN",
];
/// The runners that clean up with `rm`, and a variable that each gives to all below it.
const NAMES: [&str; 3] = ["bats", "bashunit", "shellspec"];
const MARKS: [&str; 3] = ["BATS_RUN_TMPDIR", "BASHUNIT_ROOT_DIR", "SHELLSPEC_TMPBASE"];

/// The environment of a process.
pub(crate) struct Variables(Vec<(OsString, OsString)>);

impl Variables {
    pub(crate) fn own() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// From texts such as `NAME=value`.
    pub(crate) fn parse<T: AsRef<[u8]>>(entries: impl IntoIterator<Item = T>) -> Self {
        let text = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
        let pair = |entry: T| {
            let (name, value) = entry.as_ref().split_once_str("=")?;
            Some((text(name), text(value)))
        };
        Self(entries.into_iter().filter_map(pair).collect())
    }

    fn get(&self, name: &str) -> Option<String> {
        let (_, value) = self.0.iter().find(|(known, _)| known == name)?;
        Some(value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
    }

    fn at_start_of(pid: i32) -> Self {
        let read = |name| std::fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default();
        let mut variables = Self::parse(read("environ").split_str("\0"));
        // The process of a bats test exports its name later, and has it as the argument after its file.
        if let Some(file) = variables.get("BATS_TEST_FILENAME") {
            let line = read("cmdline");
            let words = line.split_str("\0");
            let rest = words.skip_while(|word| !word.ends_with(b"/bats-exec-test"));
            if let Some(name) = rest.skip_while(|word| *word != file.as_bytes()).nth(1) {
                let name = OsStr::from_bytes(name).to_owned();
                variables.0.insert(0, ("BATS_TEST_NAME".into(), name));
            }
        }
        variables
    }

    /// These, and then those of `pid` and each ancestor, for a test that has cleared its own.
    fn and_above(self, mut pid: i32) -> impl Iterator<Item = Self> {
        let above = std::iter::from_fn(move || {
            let stat = Stat::read(pid).filter(|stat| stat.parent > 0)?;
            Some(Self::at_start_of(std::mem::replace(&mut pid, stat.parent)))
        });
        std::iter::once(self).chain(above)
    }
}

/// A test of someone else's suite.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct TestName {
    /// As its runner gives it: a path, or nextest's name for a binary.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub name: String,
}

impl TestName {
    /// The test that runs in a process with these variables, whose parent is `pid` or above it.
    pub(crate) fn of(variables: Variables, pid: i32) -> Option<Self> {
        // A runner for shell scripts is likelier to run inside another than around it.
        let runners = [bats, bashunit, shellspec, pytest, nextest];
        let mut all = variables.and_above(pid);
        all.find_map(|variables| runners.iter().find_map(|runner| runner(&variables)))
    }
}

fn bats(variables: &Variables) -> Option<TestName> {
    let file = variables.get("BATS_TEST_FILENAME")?;
    let function = variables.get("BATS_TEST_NAME");
    Some(TestName {
        file: Some(file),
        line: None,
        name: function.map_or("(outside its tests)".to_owned(), |name| description(&name)),
    })
}

/// bats names a test's function after its description: `_` is a space, and `-2c` a comma.
fn description(function: &str) -> String {
    let Some(encoded) = function.strip_prefix("test_") else {
        return function.to_owned();
    };
    let mut bytes = Vec::new();
    let mut rest = encoded.as_bytes();
    while let [first, after @ ..] = rest {
        let digits = after.get(..2).and_then(|digits| digits.to_str().ok());
        let code = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (byte, used) = match (first, code) {
            (b'-', Some(code)) => (code, 3),
            (b'_', _) => (b' ', 1),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[used..];
    }
    bytes.to_str_lossy().into_owned()
}

/// Its identifier is the function's name, the runner's process id, and in parallel six random
/// characters.
fn bashunit(variables: &Variables) -> Option<TestName> {
    let identifier = variables.get("BASHUNIT_CURRENT_TEST_ID")?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let without_number = |text: &str| {
        let (start, _) = text.rsplit_once('_').filter(|(_, end)| is_number(end))?;
        Some(start.to_owned())
    };
    let name =
        without_number(&identifier).or_else(|| without_number(identifier.rsplit_once('_')?.0));
    let location = variables.get("_BASHUNIT_TEST_LOCATION");
    let (file, line) = match location.as_ref().and_then(|text| text.rsplit_once(':')) {
        Some((file, line)) if is_number(line) => (Some(file.to_owned()), line.parse().ok()),
        _ => (location, None),
    };
    Some(TestName {
        file,
        line,
        name: name.unwrap_or(identifier),
    })
}

fn shellspec(variables: &Variables) -> Option<TestName> {
    let [description, file, line] = SHELLSPEC_VARIABLES.map(|name| variables.get(name));
    // A vertical tab ends the description of each group.
    let name = description?.replace('\x0b', " ");
    Some(TestName {
        file,
        line: line.and_then(|line| line.parse().ok()),
        name: name.trim().to_owned(),
    })
}

/// `FILE::NAME (STAGE)`
fn pytest(variables: &Variables) -> Option<TestName> {
    let current = variables.get("PYTEST_CURRENT_TEST")?;
    let (file, name) = current.trim_end_matches(" (call)").split_once("::")?;
    Some(TestName {
        file: Some(file.to_owned()),
        line: None,
        name: name.to_owned(),
    })
}

fn nextest(variables: &Variables) -> Option<TestName> {
    Some(TestName {
        name: variables.get("NEXTEST_TEST_NAME")?,
        file: variables.get("NEXTEST_BINARY_ID"),
        line: None,
    })
}

/// What a test runner may `rm` although that is not allowed: the temporary files of this run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cleanup {
    /// If not, a call must show that it comes from below one.
    is_runner: bool,
    /// The temporary directories, without symlinks. For bats, the project too.
    open: Vec<OsString>,
    /// The project, the home and the sandbox's own directory, which may lie in those.
    closed: Vec<OsString>,
    since: SystemTime,
}

impl Cleanup {
    /// Nothing, except under `exec`. `private` is the first directory that the run has made.
    pub(super) fn of(
        config: &SandboxConfig,
        variables: &BTreeMap<OsString, OsString>,
        private: &Path,
    ) -> Option<Self> {
        if config.profile != Profile::Exec {
            return None;
        }
        let resolved = |path: &Path| real(path).into_os_string();
        let tmp = variables.get(OsStr::new("TMPDIR")).map(Path::new);
        let open = tmp.filter(|tmp| tmp.is_absolute()).into_iter();
        let home = std::env::home_dir();
        let mut open = Vec::from_iter(open.chain([Path::new("/tmp")]));
        let mut closed = Vec::from_iter(home.as_deref().into_iter().chain([private]));
        // bats keeps logs there, and its tests may clean up there too.
        if config.test_file.ends_with("bats") {
            open.push(&config.project);
        } else {
            closed.push(&config.project);
        }
        // A file of the user's may be from the same tick, so all of the run's must be later.
        let since = made(private, &private.metadata().ok()?)?;
        await_tick(private, since.duration_since(SystemTime::UNIX_EPOCH).ok()?).ok()?;
        Some(Self {
            is_runner: NAMES.iter().any(|name| config.test_file.ends_with(name)),
            open: open.into_iter().map(resolved).collect(),
            closed: closed.into_iter().map(resolved).collect(),
            since,
        })
    }

    /// Whether `rm` with these arguments, in `directory`, removes nothing else.
    pub(crate) fn covers(&self, arguments: &[Vec<u8>], directory: &Path, own: &Variables) -> bool {
        if !self.is_runner && !MARKS.iter().any(|name| own.get(name).is_some()) {
            return false;
        }
        // Only GNU's takes options after an operand, so a later one counts as a file.
        let is_option = |word: &&Vec<u8>| word.starts_with(b"-") && word.len() > 1;
        let options = arguments
            .iter()
            .take_while(|word| is_option(word) && *word != b"--");
        let rest = &arguments[options.count()..];
        let operands = rest.strip_prefix(&[b"--".to_vec()]).unwrap_or(rest);
        // `bats --tempdir` may name any place.
        let chosen = own
            .get("BATS_RUN_TMPDIR")
            .map(|path| real(&directory.join(path)));
        let chosen = chosen.as_deref().filter(|path| self.is_new(path));
        operands
            .iter()
            .filter(|word| !word.is_empty())
            .all(|word| self.is_temporary(&directory.join(OsStr::from_bytes(word)), chosen))
    }

    fn is_temporary(&self, path: &Path, chosen: Option<&Path>) -> bool {
        // `rm` removes a link itself, unless a slash follows.
        let is_followed = [&b"/"[..], b"/."]
            .iter()
            .any(|end| path.as_os_str().as_bytes().ends_with(end));
        let place = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !is_followed => real(parent).join(name),
            _ => real(path),
        };
        // The innermost decides: TMPDIR may be in the home, and the project in `/tmp`.
        let depth = |directories: &[OsString]| {
            let above = directories.iter().filter(|one| place.starts_with(one));
            above.map(|one| one.len()).max()
        };
        let mut all = self.open.iter().chain(&self.closed);
        let holds_one = all.any(|directory| Path::new(directory).starts_with(&place));
        let is_open = depth(&self.open) > depth(&self.closed)
            || chosen.is_some_and(|directory| place.starts_with(directory));
        is_open && !holds_one && self.is_all_new(&place)
    }

    /// Whether it was made during this run, or does not exist.
    fn is_new(&self, path: &Path) -> bool {
        match path.symlink_metadata() {
            Ok(file) => made(path, &file).is_some_and(|time| time > self.since),
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        }
    }

    /// A test may have moved an old file into a new directory.
    fn is_all_new(&self, top: &Path) -> bool {
        let mut waiting = vec![top.to_owned()];
        while let Some(path) = waiting.pop() {
            // `git clone` links to the old files, which keep their other names.
            let is_linked = |file: std::fs::Metadata| file.is_file() && file.nlink() > 1;
            let stays = path != top && path.symlink_metadata().is_ok_and(is_linked);
            if !stays && !self.is_new(&path) {
                return false;
            }
            if !path.is_symlink() {
                let entries = path.read_dir().into_iter().flatten().flatten();
                waiting.extend(entries.map(|entry| entry.path()));
            }
        }
        true
    }
}

/// Some file systems know only when a file was last changed.
fn made(path: &Path, file: &std::fs::Metadata) -> Option<SystemTime> {
    birth(path, file).or_else(|| file.modified().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_names_its_test() {
        for (variables, expected) in [
            (
                "BATS_TEST_FILENAME=a.bats\nBATS_TEST_NAME=test_a-2c_b-5fc_é",
                (Some("a.bats"), None, "a, b_c é"),
            ),
            (
                "BASHUNIT_CURRENT_TEST_ID=test_step_2_811\n_BASHUNIT_TEST_LOCATION=a_test.sh:7",
                (Some("a_test.sh"), Some(7), "test_step_2"),
            ),
            (
                "BASHUNIT_CURRENT_TEST_ID=test_a_811_x7Yz0q",
                (None, None, "test_a"),
            ),
            (
                "SHELLSPEC_DESCRIPTION=f()\x0bworks\nSHELLSPEC_SPECFILE=a_spec.sh\nSHELLSPEC_LINENO_BEGIN=3",
                (Some("a_spec.sh"), Some(3), "f() works"),
            ),
            (
                "PYTEST_CURRENT_TEST=a.py::T::test_b[x] (call)",
                (Some("a.py"), None, "T::test_b[x]"),
            ),
            (
                "NEXTEST_TEST_NAME=a::b\nNEXTEST_BINARY_ID=c::it",
                (Some("c::it"), None, "a::b"),
            ),
        ] {
            let test = TestName::of(Variables::parse(variables.lines()), -1).unwrap();
            assert_eq!((test.file.as_deref(), test.line, &*test.name), expected);
        }
    }
}
