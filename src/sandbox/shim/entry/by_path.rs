//! The shim before a program that a command names by its path, where no guard would see the call.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;

use super::{FLAG, NOT_ALLOWED, NOT_FOUND, Role, Shim};
use crate::sandbox::shim::BINARY;
use crate::sandbox::shim::log::CallOutcome;
use crate::syntax::words::single_quoted;

#[derive(Clone, Copy, strum::AsRefStr, strum::EnumString)]
pub(crate) enum Treatment {
    Refuse,
    Audit,
    Spy,
    Hide,
}

/// Shell text. The program's own word and its arguments follow it.
pub(crate) fn words(root: &Path, name: &str, treatment: Treatment, program: &Path) -> Vec<u8> {
    let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
    let words = [
        bytes(&root.join(BINARY)),
        FLAG.into(),
        Role::Path.as_ref().into(),
        bytes(root),
        name.into(),
        [treatment.as_ref().as_bytes(), b":", &bytes(program)].concat(),
    ];
    let quoted = words.iter().map(|word| single_quoted(word));
    quoted
        .flat_map(|word| word.into_iter().chain([b' ']))
        .collect()
}

pub(super) fn call(shim: &Shim, data: &OsStr) -> io::Result<u8> {
    let (treatment, judged) = data.as_bytes().split_once_str(":").unwrap_or_default();
    let mut shim = Shim {
        root: shim.root,
        call: shim.call.clone(),
    };
    if shim.call.arguments.is_empty() {
        return Ok(0);
    }
    let program = shim.call.arguments.remove(0);
    shim.call.path = Some(program.to_str_lossy().into_owned());
    match treatment.to_str_lossy().parse() {
        // The command itself has changed a variable in the word.
        _ if program != judged => {}
        Ok(Treatment::Audit) => shim.log(&CallOutcome::Audited)?,
        Ok(Treatment::Spy) => shim.log(&CallOutcome::Seen)?,
        Ok(Treatment::Hide) => {
            let _ = writeln!(
                io::stderr(),
                "{}: No such file or directory",
                program.as_bstr()
            );
            return Ok(NOT_FOUND);
        }
        Ok(Treatment::Refuse) | Err(_) => return shim.refuse(&CallOutcome::Refused, NOT_ALLOWED),
    }
    Ok(shim.become_program(Some(OsStr::from_bytes(&program).into())))
}
