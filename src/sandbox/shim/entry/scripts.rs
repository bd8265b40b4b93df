//! The runner's side of a shim: its script, and the files that the binary reads when it is called.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::table::{self, Header};
use super::{Handler, Role};
use crate::mock::{Mock, MockBody, script};
use crate::os::executable::{self, is_executable};
use crate::sandbox::shim::caller::RULE_SCRIPT_PREFIX;
use crate::sandbox::shim::tool_path;
use crate::syntax::words::single_quoted;

const STUB: &str = include_str!("../../../../shims/stub.sh");
const MOCK: &str = include_str!("../../../../shims/mock.sh");
pub(super) const STORED: &str = "stored";
const SH: &str = "#!/bin/sh\n";

/// Where a sandbox's mocks act.
pub(crate) struct Site {
    /// The sandbox's private directory.
    pub root: PathBuf,
    pub workdir: PathBuf,
}

/// The text of every stub.
pub(crate) fn stub_script() -> Vec<u8> {
    // dash cannot start a script under `ulimit -n 10`, and the call would go unseen. With `-p`,
    // bash takes no code from the environment.
    let interpreter = if is_executable(Path::new("/bin/bash")) {
        "/bin/bash -p"
    } else {
        "/bin/sh"
    };
    STUB.replacen("/bin/sh", interpreter, 1).into_bytes()
}

pub(crate) fn rule_script_name(number: usize, index: usize) -> String {
    format!("{RULE_SCRIPT_PREFIX}{number}.{index}")
}

impl Site {
    /// Writes the files that the mock with this number needs. `below` gets the calls that its rules
    /// do not match.
    pub(crate) fn prepare(
        &self,
        mock: &Mock,
        number: usize,
        below: Option<Handler>,
    ) -> io::Result<Option<Handler>> {
        let (role, data) = match &mock.body {
            MockBody::Rules(rules) => {
                for (index, rule) in rules.iter().enumerate() {
                    if let Some(script) = &rule.script {
                        let file = tool_path(&self.root, &rule_script_name(number, index))?;
                        executable::create(&file, format!("{SH}{script}\n").as_bytes())?;
                    }
                }
                let file = self.root.join(format!("rules-{number}"));
                table::write(&file, Header { number, below }, rules)?;
                self.link_stored_files(mock)?;
                (Role::Rules, file)
            }
            MockBody::Script(body) => {
                let file = tool_path(&self.root, &mock.name)?;
                let opening = if body.starts_with("#!") { "" } else { SH };
                executable::create(&file, format!("{opening}{body}").as_bytes())?;
                (Role::Program, file)
            }
            MockBody::Executable(file) => (Role::Program, file.clone()),
            MockBody::Spy => (Role::Spy, PathBuf::new()),
            MockBody::Record => (Role::Record, PathBuf::new()),
            MockBody::Absent => return Ok(None),
        };
        Ok(Some(Handler {
            role,
            data: data.into(),
        }))
    }

    /// Recordings may be anywhere, so the shims find all stored files in one directory.
    fn link_stored_files(&self, mock: &Mock) -> io::Result<()> {
        let directory = self.root.join(STORED);
        for (digest, file) in &mock.stored {
            let link = directory.join(digest);
            if !link.is_symlink() {
                std::fs::create_dir_all(&directory)?;
                symlink(std::path::absolute(file)?, link)?;
            }
        }
        Ok(())
    }

    /// The text of a mock's shim.
    pub(crate) fn script(&self, mock: &Mock, number: usize, handler: &Handler) -> Vec<u8> {
        let number = number.to_string();
        let variables = [
            ("root", self.root.as_os_str().as_bytes()),
            ("name", mock.name.as_bytes()),
            ("role", handler.role.as_ref().as_bytes()),
            ("data", handler.data.as_bytes()),
            ("mock", number.as_bytes()),
        ];
        let mut text = Vec::from(SH);
        for (name, value) in variables {
            text.extend(format!("__shimdoc_{name}=").bytes());
            text.extend(single_quoted(value));
            text.push(b'\n');
        }
        let answers = script::compile(mock.rules(), self.workdir.as_os_str().as_bytes());
        text.extend(format!("{MOCK}{answers}{}\n", script::CALL_BINARY).bytes());
        text
    }
}
