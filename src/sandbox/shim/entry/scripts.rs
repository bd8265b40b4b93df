//! The runner's side of a shim: its script, and the files that the binary reads when it is called.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::table;
use crate::mock::{Mock, MockBody};
use crate::os::executable::{self, is_executable};
use crate::sandbox::shim::{BINARY, tool_path};
use crate::syntax::words::single_quoted;

const STUB: &str = include_str!("../../../../shims/stub.sh");
const MOCK: &str = include_str!("../../../../shims/mock.sh");

/// Where a sandbox's mocks act.
pub struct Site {
    /// The sandbox's private directory.
    pub root: PathBuf,
    pub workdir: PathBuf,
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
    STUB.replacen("/bin/sh", interpreter, 1).into_bytes()
}

/// Writes the files that a mock needs, and returns the text of its shim, if it has one.
pub fn mock_script(site: &Site, mock: &Mock, generation: usize) -> io::Result<Option<Vec<u8>>> {
    let root = &site.root;
    let (role, data) = match &mock.body {
        MockBody::Rules(rules) => {
            let file = root.join(format!("rules-{generation}"));
            table::write(&file, rules)?;
            ("rules", file)
        }
        MockBody::Script(body) => {
            let file = tool_path(root, &mock.name)?;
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
        MockBody::Record => ("record", site.workdir.clone()),
        MockBody::Absent => return Ok(None),
    };
    let quoted = |path: &Path| single_quoted(path.as_os_str().as_bytes());
    let filled = |word: &str| match word {
        "BINARY" => quoted(&root.join(BINARY)),
        "ROLE" => role.into(),
        "ROOT" => quoted(root),
        "NAME" => single_quoted(mock.name.as_bytes()),
        "DATA" => quoted(&data),
        _ => word.into(),
    };
    Ok(Some(bstr::join(" ", MOCK.split(' ').map(filled))))
}
