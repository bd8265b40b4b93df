//! The sessions that are timed, and how each tool spells them.

use std::fmt::Write;
use std::process::Command;

use crate::measure::Project;

/// Answers for `tool`. For the other tools it is a two-line `sh` script.
pub const MOCK: &str = "<!-- shimdoc mock\n$ tool ...\nanswer\n-->\n";

pub struct Exchange {
    pub command: String,
    pub output: String,
}

pub struct Work {
    pub documents: usize,
    pub session: Vec<Exchange>,
    pub flags: &'static str,
    pub is_mocked: bool,
}

/// `template` once for each number from 1 to `count`, which stands in place of `{n}`.
pub fn numbered(count: usize, template: &str) -> String {
    (1..=count)
        .map(|number| template.replace("{n}", &number.to_string()))
        .collect()
}

pub fn console(session: &str) -> String {
    format!("```console\n{session}```\n")
}

impl Work {
    /// `command` and `output` are templates, as for [`numbered`].
    pub fn repeated(count: usize, command: &str, output: &str) -> Self {
        let exchange = |number: usize| Exchange {
            command: command.replace("{n}", &number.to_string()),
            output: output.replace("{n}", &number.to_string()),
        };
        Self {
            documents: 1,
            session: (1..=count).map(exchange).collect(),
            flags: "",
            is_mocked: false,
        }
    }

    pub fn builtins(count: usize) -> Self {
        Self::repeated(count, "echo {n}", "{n}\n")
    }

    pub fn externals(count: usize) -> Self {
        Self::repeated(count, "basename {n}", "{n}\n")
    }

    pub fn lines(count: usize) -> Self {
        Self::repeated(1, &format!("seq {count}"), &numbered(count, "{n}\n"))
    }

    pub fn mocked(count: usize) -> Self {
        Self {
            is_mocked: true,
            ..Self::repeated(count, "tool {n}", "answer\n").with("--sandbox")
        }
    }

    pub fn then(mut self, other: Self) -> Self {
        self.session.extend(other.session);
        self
    }

    pub fn with(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    pub fn in_documents(self, documents: usize) -> Self {
        Self {
            documents,
            ..self.with("--workdir temp")
        }
    }

    /// Every expected line that ends in a 7 is wrong.
    pub fn failing(mut self) -> Self {
        for exchange in &mut self.session {
            exchange.output = exchange.output.replace("7\n", "7 wrong\n");
        }
        self
    }

    /// Fills `md`, `t` and `sh`, and writes `all.sh`, which runs each script of `sh` in turn.
    pub fn write(&self, project: &Project) {
        let mut session = String::new();
        let mut script = String::new();
        for Exchange { command, output } in &self.session {
            write!(session, "$ {command}\n{output}").unwrap();
            writeln!(script, "{command}").unwrap();
        }
        let mock = if self.is_mocked { MOCK } else { "" };
        let markdown = format!("{mock}{}", console(&session));
        let cram: String = session
            .lines()
            .flat_map(|line| ["  ", line, "\n"])
            .collect();
        for number in 1..=self.documents {
            project.write(&format!("md/{number}.md"), &markdown);
            project.write(&format!("t/{number}.t"), &cram);
            project.write(&format!("sh/{number}.sh"), &script);
        }
        project.write("all.sh", &numbered(self.documents, "bash sh/{n}.sh\n"));
    }

    /// Runs the commands and checks nothing.
    pub fn plain_bash(&self, project: &Project) -> Command {
        let script = if self.documents == 1 {
            "sh/1.sh"
        } else {
            "all.sh"
        };
        project.command("bash", script)
    }

    pub fn arguments(&self) -> String {
        format!("-l console {} md", self.flags)
    }
}
