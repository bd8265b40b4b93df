//! The binary's other life: what it does when a shim script calls it, inside a document's process tree.

use std::ffi::{OsStr, OsString};
use std::fs::{self, OpenOptions};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::{SigSet, Signal};

use super::log::{self, Call, CallOutcome};
use super::{Enforcement, PLACE, Policy, caller, tee};
use crate::mock::redact;
use crate::mock::rules::{MockBody, Rule};
use crate::os::executable::{self, is_executable};
use crate::syntax::words::{self, single_quoted};
use table::Table;

pub const FLAG: &str = "--shim";
/// Set for what a recorded command starts, because a replay makes none of those calls.
const RECORDING_MARK: &str = "__SHIMDOC_RECORDING";
const REFUSED: u8 = 126;
const NOT_FOUND: u8 = 127;

struct Shim<'a> {
    root: &'a Path,
    call: Call,
}

/// The text of every stub.
pub fn stub_script() -> Vec<u8> {
    // dash cannot start a script under `ulimit -n 10`, and the call would go unseen. With `-p`, bash
    // takes no code from the environment.
    let interpreter = if is_executable(Path::new("/bin/bash")) {
        "/bin/bash -p"
    } else {
        "/bin/sh"
    };
    let script = include_str!("../../../shims/stub.sh");
    script.replacen("/bin/sh", interpreter, 1).into_bytes()
}

/// Writes the files that a mock needs, and returns the text of its shim.
pub fn mock_script(
    root: &Path,
    name: &str,
    double: &MockBody,
    generation: usize,
) -> io::Result<Vec<u8>> {
    let (role, data) = match double {
        MockBody::Rules(rules) => {
            let file = root.join(format!("rules-{generation}"));
            table::write(&file, rules)?;
            ("rules", file)
        }
        MockBody::Script(body) => {
            let file = super::tool_path(root, name)?;
            let opening = if body.starts_with("#!") {
                ""
            } else {
                "#!/bin/sh\n"
            };
            executable::create(&file, format!("{opening}{body}").as_bytes())?;
            ("program", file)
        }
        MockBody::Executable(file) => ("program", file.clone()),
        MockBody::Spy => ("spy", PathBuf::new()),
        MockBody::Record => ("record", PathBuf::new()),
    };
    let quoted = |path: &Path| single_quoted(path.as_os_str().as_bytes());
    let filled = |word: &str| match word {
        "BINARY" => quoted(&root.join(super::BINARY)),
        "ROLE" => role.into(),
        "ROOT" => quoted(root),
        "NAME" => single_quoted(name.as_bytes()),
        "DATA" => quoted(&data),
        _ => word.into(),
    };
    let template = include_str!("../../../shims/mock.sh");
    Ok(bstr::join(" ", template.split(' ').map(filled)))
}

/// `arguments` are the role, the document's directory, the command's name, the role's file, and the call's own.
pub fn main(arguments: &[OsString]) -> u8 {
    if let [role, mark, may_read] = arguments
        && role == drain::ROLE
    {
        return u8::from(drain::hold(Path::new(mark), may_read == "true").is_err());
    }
    // Under `ulimit -f`, a write to the log must fail, and not end this process unseen.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    let [role, root, name, data, arguments @ ..] = arguments else {
        return REFUSED;
    };
    let arguments = arguments
        .iter()
        .map(|argument| argument.clone().into_vec())
        .collect();
    let call = Call {
        name: name.to_string_lossy().into_owned(),
        arguments,
        caller: None,
        path: None,
    };
    let (shim, data) = (
        Shim {
            root: Path::new(root),
            call,
        },
        Path::new(data),
    );
    let result = match role.to_str().unwrap_or_default() {
        "rules" => shim
            .log(&CallOutcome::Seen)
            .and_then(|()| shim.answer(data)),
        "program" => shim.log(&CallOutcome::Seen).map(|()| {
            let _ = drain::start(shim.root);
            shim.become_program(Some(data.to_owned()))
        }),
        "spy" => shim.log(&CallOutcome::Seen).and_then(|()| shim.stub()),
        "record" => shim.record(),
        "missing" => shim.missing(),
        _ => shim.stub(),
    };
    result.unwrap_or_else(|cause| {
        log::mark_lost(shim.root, &shim.call.name);
        shim.complain(&format!("could not be handled ({cause})"))
    })
}

impl Shim<'_> {
    fn log(&self, outcome: &CallOutcome) -> io::Result<()> {
        log::append(self.root, outcome, &self.call)
    }

    fn refuse(&self, outcome: &CallOutcome, why: &str) -> io::Result<u8> {
        let caller = caller::name(nix::unistd::getppid().as_raw());
        log::append(
            self.root,
            outcome,
            &Call {
                caller,
                ..self.call.clone()
            },
        )?;
        Ok(self.complain(why))
    }

    fn complain(&self, what: &str) -> u8 {
        let place = fs::read_to_string(self.root.join(PLACE)).unwrap_or_default();
        let _ = writeln!(
            io::stderr(),
            "shimdoc: `{}` {what} at {}",
            self.call.name,
            place.lines().next().unwrap_or("?")
        );
        REFUSED
    }

    fn find(&self, directories: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        directories
            .into_iter()
            .map(|directory| directory.join(&self.call.name))
            .find(|path| is_executable(path))
    }

    /// The command that the call would have reached without this document's shims.
    fn real(&self) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        self.find(
            std::env::split_paths(&path)
                .filter(|it| !it.starts_with(self.root))
                .map(|it| Path::new(".").join(it)),
        )
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(
            program
                .strip_prefix(".")
                .ok()
                .filter(|it| it.components().count() > 1)
                .unwrap_or(program),
        );
        command.args(
            self.call
                .arguments
                .iter()
                .map(|argument| OsStr::from_bytes(argument)),
        );
        command
    }

    /// Returns only if the program cannot be started.
    fn become_program(&self, program: Option<PathBuf>) -> u8 {
        let Some(program) = program else {
            let _ = writeln!(io::stderr(), "{}: command not found", self.call.name);
            return NOT_FOUND;
        };
        let _ = SigSet::from(Signal::SIGXFSZ).thread_unblock();
        self.complain(&format!(
            "could not be started ({})",
            self.command(&program).exec()
        ))
    }

    fn stub(&self) -> io::Result<u8> {
        let (permissions, name) = (Policy::load(self.root)?, &self.call.name);
        if permissions.enforcement == Enforcement::Off || permissions.allowed.contains(name) {
            return Ok(self.become_program(self.real()));
        }
        // The command that builds the program under test may go on to call it.
        if let Some(program) = self
            .find(permissions.bin_dirs.clone())
            .filter(|_| !permissions.protected.contains(name))
        {
            return Ok(self.become_program(Some(program)));
        }
        if permissions.lets_audit_run(name) {
            return self
                .log(&CallOutcome::Audited)
                .map(|()| self.become_program(self.real()));
        }
        self.refuse(&CallOutcome::Refused, "is not allowed by the sandbox")
    }

    /// The shell's handler prints the usual message itself.
    fn missing(&self) -> io::Result<u8> {
        let (permissions, name) = (Policy::load(self.root)?, &self.call.name);
        if permissions.lets_audit_run(name) && !permissions.allowed.contains(name) {
            self.log(&CallOutcome::Audited)?;
        } else if !permissions.allowed.contains(name) {
            self.refuse(&CallOutcome::NotInstalled, "is not allowed by the sandbox")?;
        }
        Ok(NOT_FOUND)
    }

    fn answer(&self, file: &Path) -> io::Result<u8> {
        let table = Table::open(file)?;
        let patterns = &table.patterns;
        let matches = |pattern: &Vec<_>| words::matches(pattern, &self.call.arguments);
        let Some(first) = patterns.iter().position(matches) else {
            return self.refuse(
                &CallOutcome::Unmatched,
                "is mocked, but no rule matches this call",
            );
        };
        let sequence: Vec<_> = (first..patterns.len())
            .filter(|index| patterns[*index] == patterns[first])
            .collect();
        let turn = if sequence.len() > 1 {
            take_turn(&file.with_added_extension(first.to_string()))?
        } else {
            0
        };
        // Without a holder the producer may get SIGPIPE, as from any command that does not read.
        let _ = drain::start(self.root);
        self.play(&table.rule(sequence[turn.min(sequence.len() - 1)])?)
    }

    fn play(&self, rule: &Rule) -> io::Result<u8> {
        let has_workdir = rule.output.iter().any(|line| line.pieces.len() > 1);
        let workdir = if has_workdir {
            Policy::load(self.root)?.workdir
        } else {
            PathBuf::new()
        };
        for run in rule
            .output
            .chunk_by(|left, right| left.to_stderr == right.to_stderr)
        {
            let mut bytes = Vec::new();
            for line in run {
                bytes.extend(line.pieces.join(workdir.as_os_str().as_bytes()));
                bytes.extend(line.newline.then_some(b'\n'));
            }
            // As in `mock | head -1`, a reader may leave early.
            let _ = tee::pass_on(run[0].to_stderr, &bytes);
        }
        Ok(rule.status)
    }

    fn record(&self) -> io::Result<u8> {
        if Policy::load(self.root)?.denied.contains(&self.call.name) {
            return self.stub();
        }
        if std::env::var_os(RECORDING_MARK).is_some_and(|root| root == self.root) {
            return Ok(self.become_program(self.real()));
        }
        self.log(&CallOutcome::Seen)?;
        let Some(program) = self.real() else {
            return Ok(self.become_program(None));
        };
        let mut command = self.command(&program);
        command.env(RECORDING_MARK, self.root);
        let mut transcript = tee::run(command)?;
        transcript.secrets = redact::secrets(std::env::vars_os());
        let status = transcript.status;
        self.log(&CallOutcome::Recorded(transcript))
            .map(|()| status)
    }
}

/// Counts from 0. An append is atomic, and leaves this descriptor just after its own byte.
fn take_turn(counter: &Path) -> io::Result<usize> {
    let mut file = OpenOptions::new().append(true).create(true).open(counter)?;
    file.write_all(b".")?;
    Ok(file.stream_position()? as usize - 1)
}

mod drain {
    //! Keeps `producer | mocked` from killing the producer with SIGPIPE.
    //!
    //! The mock answers at once, and leaves a process behind that holds its input open. That process
    //! reads only once nobody else can, so it takes nothing from a `while read` loop.

    use std::fs::{self, File};
    use std::io::{self, Read};
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    use std::path::{Path, PathBuf};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    pub const ROLE: &str = "drain";
    /// So that `yes | mocked` ends.
    const MOST_BYTES: usize = 16 << 20;
    /// So that `tail -f log | mocked` ends.
    const MOST_TIME: Duration = Duration::from_secs(5);
    const FIRST_PAUSE: Duration = Duration::from_millis(5);
    const LONGEST_PAUSE: Duration = Duration::from_millis(200);

    /// Starts the holder, if the input is a pipe that is still written to and has none yet.
    pub fn start(root: &Path) -> io::Result<()> {
        let input = input()?;
        if !is_anonymous_pipe(&input)? || has_ended(&input, Duration::ZERO) {
            return Ok(());
        }
        let mark = root.join(format!("drain-{}", input.metadata()?.ino()));
        fs::create_dir(&mark)?;
        // If the caller's descriptors are hidden, so is whether it shares the pipe.
        let caller = format!("/proc/{}/cwd", nix::unistd::getppid());
        let may_read = fs::read_link(caller).is_ok();
        Command::new(std::env::current_exe()?)
            .args([super::FLAG, ROLE])
            .arg(mark)
            .arg(may_read.to_string())
            .current_dir("/")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(())
    }

    /// The holder's life. `mark` tells other mocks that the pipe has a holder.
    pub fn hold(mark: &Path, may_read: bool) -> io::Result<()> {
        let deadline = Instant::now() + MOST_TIME;
        let pipe = fs::read_link("/proc/self/fd/0").ok().filter(|_| may_read);
        let mut input = input()?;
        let mut pause = FIRST_PAUSE;
        while Instant::now() < deadline && !has_ended(&input, pause) {
            if pipe.as_ref().is_some_and(|pipe| !has_other_reader(pipe)) {
                discard(&mut input, deadline)?;
                break;
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        fs::remove_dir(mark)
    }

    fn input() -> io::Result<File> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    /// A named pipe may get its next reader later.
    fn is_anonymous_pipe(file: &File) -> io::Result<bool> {
        let metadata = file.metadata()?;
        if !metadata.file_type().is_fifo() {
            return Ok(false);
        }
        let (sample, _) = io::pipe()?;
        Ok(File::from(OwnedFd::from(sample)).metadata()?.dev() == metadata.dev())
    }

    fn wait_for(input: &File, events: PollFlags, time: Duration) -> bool {
        let mut watched = [PollFd::new(input.as_fd(), events)];
        let timeout = PollTimeout::try_from(time).unwrap_or(PollTimeout::MAX);
        poll(&mut watched, timeout).is_ok_and(|count| count > 0)
    }

    /// Whether the last writer leaves within `time`.
    fn has_ended(input: &File, time: Duration) -> bool {
        wait_for(input, PollFlags::POLLHUP, time)
    }

    /// `pipe` is what a descriptor's link in `/proc` reads.
    fn has_other_reader(pipe: &Path) -> bool {
        let entries = |directory: PathBuf| directory.read_dir().into_iter().flatten().flatten();
        for process in entries("/proc".into()) {
            let pid = process.file_name().to_string_lossy().parse::<u32>();
            if !pid.is_ok_and(|pid| pid != std::process::id()) {
                continue;
            }
            for descriptor in entries(process.path().join("fd")) {
                // The link's own mode says which end it is.
                if descriptor
                    .path()
                    .read_link()
                    .is_ok_and(|target| target == pipe)
                    && descriptor
                        .metadata()
                        .is_ok_and(|link| link.mode() & 0o400 != 0)
                {
                    return true;
                }
            }
        }
        false
    }

    fn discard(input: &mut File, deadline: Instant) -> io::Result<()> {
        let mut buffer = vec![0; 64 << 10];
        let mut total = 0;
        while total < MOST_BYTES
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && wait_for(input, PollFlags::POLLIN, left)
        {
            match input.read(&mut buffer)? {
                0 => break,
                count => total += count,
            }
        }
        Ok(())
    }
}

mod table {
    //! A mock's rules on disk, so that a call reads the patterns and only its own answer.
    //!
    //! The file starts with the length of its index on a line. The index has each rule's pattern and
    //! the length of its text, and the texts follow.

    use std::fs::File;
    use std::io::{self, BufRead, BufReader, Read};
    use std::path::Path;

    use bstr::ByteSlice;

    use crate::mock::rules::{self, Rule};
    use crate::sandbox::shim::fields;
    use crate::syntax::words::{self, Word};

    pub fn write(path: &Path, rules: &[Rule]) -> io::Result<()> {
        let mut index = Vec::new();
        let mut texts = String::new();
        for rule in rules {
            let text = rule.render();
            index.extend(fields::encode([rule.pattern(), text.len().to_string()]));
            texts += &text;
        }
        let length = format!("{}\n", index.len());
        std::fs::write(path, [length.as_bytes(), &index, texts.as_bytes()].concat())
    }

    pub struct Table {
        /// At the first text.
        file: BufReader<File>,
        pub patterns: Vec<Vec<Word>>,
        lengths: Vec<usize>,
    }

    impl Table {
        pub fn open(path: &Path) -> io::Result<Self> {
            let mut file = BufReader::new(File::open(path)?);
            let mut length = String::new();
            file.read_line(&mut length)?;
            let mut index = vec![0; length.trim().parse().map_err(io::Error::other)?];
            file.read_exact(&mut index)?;
            let mut table = Self {
                file,
                patterns: Vec::new(),
                lengths: Vec::new(),
            };
            let mut rest = &index[..];
            while let Some((entry, after)) = fields::decode(rest) {
                let [pattern, length] = entry[..] else {
                    return Err(io::ErrorKind::InvalidData.into());
                };
                let words = words::split(&pattern.to_str_lossy(), b"").map_err(io::Error::other)?;
                table.patterns.push(words.into_iter().skip(1).collect());
                let length = length.to_str_lossy().parse().map_err(io::Error::other)?;
                table.lengths.push(length);
                rest = after;
            }
            Ok(table)
        }

        pub fn rule(mut self, index: usize) -> io::Result<Rule> {
            let start: usize = self.lengths[..index].iter().sum();
            self.file.seek_relative(start as i64)?;
            let mut text = vec![0; self.lengths[index]];
            self.file.read_exact(&mut text)?;
            let mut rules =
                rules::parse(&text.to_str_lossy()).map_err(|(_, error)| io::Error::other(error))?;
            let (_, rule) = rules.pop().ok_or(io::ErrorKind::InvalidData)?;
            Ok(rule)
        }
    }
}
