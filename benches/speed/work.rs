//! The work that is timed, and how each tool spells it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// A command and what it prints.
type Exchange = (String, String);

pub struct Work {
    pub documents: usize,
    pub session: Vec<Exchange>,
    pub flags: &'static str,
    /// Whether `tool` is a mock. For the other tools it is a two-line `sh` script.
    pub is_mocked: bool,
}

fn echoes(count: usize, command: &str) -> Vec<Exchange> {
    (0..count)
        .map(|number| (format!("{command} {number}"), format!("{number}\n")))
        .collect()
}

impl Work {
    fn new(session: Vec<Exchange>) -> Self {
        Self {
            documents: 1,
            session,
            flags: "",
            is_mocked: false,
        }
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

    pub fn builtins(count: usize) -> Self {
        Self::new(echoes(count, "echo"))
    }

    pub fn externals(count: usize) -> Self {
        Self::new(echoes(count, "basename"))
    }

    /// Builtins and external commands in turn.
    pub fn mixed(count: usize) -> Self {
        let pairs = echoes(count / 2, "echo")
            .into_iter()
            .zip(echoes(count / 2, "basename"));
        Self::new(pairs.flat_map(<[_; 2]>::from).collect())
    }

    pub fn lines(count: usize) -> Self {
        Self::new(vec![(
            format!("seq {count}"),
            (1..=count).map(|number| format!("{number}\n")).collect(),
        )])
    }

    pub fn mocked(count: usize) -> Self {
        let session = (0..count)
            .map(|number| (format!("tool {number}"), "answer\n".to_owned()))
            .collect();
        Self {
            is_mocked: true,
            ..Self::new(session).with("--sandbox")
        }
    }

    /// Every expected line that ends in a 7 is wrong.
    pub fn failing(mut self) -> Self {
        self.session
            .iter_mut()
            .for_each(|(_, output)| *output = output.replace("7\n", "7 wrong\n"));
        self
    }

    /// Fills `md`, `t`, `sh` and `bin` in `directory`.
    pub fn write(&self, directory: &Path) {
        let session: String = self
            .session
            .iter()
            .map(|(command, output)| format!("$ {command}\n{output}"))
            .collect();
        let mock = if self.is_mocked {
            "<!-- shimdoc mock\n$ tool ...\nanswer\n-->\n"
        } else {
            ""
        };
        for (kind, text) in [
            ("md", format!("{mock}```console\n{session}```\n")),
            (
                "t",
                session
                    .lines()
                    .flat_map(|line| ["  ", line, "\n"])
                    .collect(),
            ),
            (
                "sh",
                self.session
                    .iter()
                    .flat_map(|(command, _)| [command, "\n"])
                    .collect(),
            ),
        ] {
            fs::create_dir(directory.join(kind)).unwrap();
            for number in 0..self.documents {
                fs::write(directory.join(format!("{kind}/{number}.{kind}")), &text).unwrap();
            }
        }
        fs::create_dir(directory.join("bin")).unwrap();
        fs::write(directory.join("bin/tool"), "#!/bin/sh\necho answer\n").unwrap();
        fs::set_permissions(
            directory.join("bin/tool"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
    }
}

/// Documents of ten headings, each with a link to a heading in another.
pub fn write_links(directory: &Path, documents: usize) {
    for number in 0..documents {
        let section = |part: usize| {
            format!(
                "## Part {part}\n\nSee [this]({}.md#part-{part}).\n\n",
                (number + part) % documents
            )
        };
        fs::write(
            directory.join(format!("{number}.md")),
            (0..10).map(section).collect::<String>(),
        )
        .unwrap();
    }
}
