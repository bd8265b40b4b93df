//! What a program printed and how it ended, with assertions that show all of it when they fail.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use serde_json::Value;

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "status {}\n--- stdout\n{:.9000}--- stderr\n{:.9000}",
            self.status, self.stdout, self.stderr
        )
    }
}

impl Outcome {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let status = output
            .status
            .code()
            .or(output.status.signal().map(|signal| -signal))
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let outcome = Self {
            status,
            stdout,
            stderr,
        };
        assert!(!outcome.stderr.contains("panicked at"), "{outcome}");
        outcome
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        self.exits(0)
    }

    /// A failed test: status 1, and this cause in the report.
    #[track_caller]
    pub fn fails_with(&self, cause: &str) -> &Self {
        self.exits(1).says(cause)
    }

    /// Bad input: status 2, this message on stderr, and no report.
    #[track_caller]
    pub fn refuses(&self, message: &str) -> &Self {
        assert_eq!(self.exits(2).stdout, "", "{self}");
        self.complains(message)
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text),
            "expected {text:?} on stdout\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn complains(&self, text: &str) -> &Self {
        assert!(
            self.stderr.contains(text),
            "expected {text:?} on stderr\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "did not expect {text:?}\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn violates(&self, command: &str) -> &Self {
        self.fails_with(&format!("`{command}` is not allowed in the sandbox"))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}
