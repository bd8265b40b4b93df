//! The variables and the PATH that a document's shell starts with.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::shim::{self, Shims, entry};
use super::workdir::Workspace;
use crate::os::path::normalized;
use crate::settings::Settings;
use crate::shell::{Family, quoted_path};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// Git sets these for its hooks. They would lead a command in a throwaway directory back to the real repository.
const GIT_REPOSITORY_VARIABLES: [&str; 18] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
pub const FRONT_MOCKS: &[u8] = b"__shimdoc_front";

/// PATH as it would be without shimdoc.
pub fn original_path(settings: &Settings) -> OsString {
    let own = settings
        .env
        .iter()
        .rfind(|(name, _)| name == "PATH")
        .map(|(_, value)| value.into());
    own.or_else(|| std::env::var_os("PATH"))
        .unwrap_or_else(|| DEFAULT_PATH.into())
}

pub fn absolute_entries(path: &OsStr) -> Vec<PathBuf> {
    std::env::split_paths(path)
        .filter(|entry| entry.is_absolute())
        .collect()
}

/// The real program on `directories`, past the stubs of a run that this one is part of.
pub fn find_in(name: &str, directories: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let real = directories
        .into_iter()
        .filter(|directory| !shim::is_stub_directory(directory));
    which::which_in(name, std::env::join_paths(real).ok(), "/").ok()
}

/// A program that the runner itself needs.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    find_in(name, absolute_entries(&path))
}

/// In the order of PATH. A relative one is looked for in a throwaway directory first, where a build would put it.
pub fn bin_dirs(settings: &Settings, here: &Path, workspace: &Workspace) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    for bin_dir in settings.bin_dirs.iter().rev() {
        if workspace.throwaway.is_some() && bin_dir.written.is_relative() {
            let candidates = bin_dir
                .resolved
                .strip_prefix(here)
                .into_iter()
                .chain([bin_dir.written.as_path()]);
            let inside = candidates.map(|relative| normalized(&workspace.directory.join(relative)));
            directories
                .extend(inside.filter(|directory| directory.starts_with(&workspace.directory)));
        }
        directories.push(bin_dir.resolved.clone());
    }
    directories.dedup();
    directories
}

pub fn document_variables(document: &Path) -> [(&'static str, &OsStr); 2] {
    let (directory, name) = (
        document.parent().unwrap_or(document),
        document.file_name().unwrap_or_default(),
    );
    [("TESTDIR", directory.as_os_str()), ("TESTFILE", name)]
}

pub fn variables(
    settings: &Settings,
    workspace: &Workspace,
    bin_dirs: &[PathBuf],
    shims: Option<&Shims>,
) -> Vec<(OsString, OsString)> {
    let mut variables: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| !settings.clean_env || name == "PATH")
        .collect();
    if let Some(throwaway) = &workspace.throwaway {
        variables.retain(|(name, _)| !GIT_REPOSITORY_VARIABLES.iter().any(|own| name == own));
        // With TMPDIR inside a repository, git would find that one on its way up.
        let above = throwaway.0.parent().unwrap_or(&throwaway.0);
        if above
            .ancestors()
            .any(|ancestor| ancestor.join(".git").exists())
        {
            variables.push(("GIT_CEILING_DIRECTORIES".into(), above.into()));
        }
    }
    let mut set = |name: &str, value: &dyn AsRef<OsStr>| {
        variables.push((name.into(), value.as_ref().to_owned()))
    };
    workspace.tmp().iter().for_each(|tmp| set("TMPDIR", tmp));
    if let Some(home) = workspace.home().filter(|_| settings.clean_env) {
        set("HOME", &home);
        [("TZ", "UTC"), ("LANG", "C.UTF-8"), ("LC_ALL", "C.UTF-8")]
            .iter()
            .for_each(|(name, value)| set(name, value));
    }
    if settings.has_stubs() {
        ["PAGER", "GIT_PAGER"]
            .iter()
            .for_each(|name| set(name, &"cat"));
    }
    settings
        .env
        .iter()
        .for_each(|(name, value)| set(name, value));
    let shim_dirs = shims
        .into_iter()
        .flat_map(|shims| [Some(shims.mocks_directory()), shims.stubs_directory()])
        .flatten();
    let mut entries: Vec<OsString> = shim_dirs
        .chain(bin_dirs.iter().cloned())
        .map(Into::into)
        .collect();
    if !entries.is_empty() {
        let original = original_path(settings);
        match settings.has_stubs() {
            true => entries.extend(absolute_entries(&original).into_iter().map(Into::into)),
            false => entries.push(original),
        }
        set("PATH", &entries.join(OsStr::new(":")));
    }
    variables
}

/// Shell code that keeps the shims in force.
pub fn prelude(shims: &Shims, family: Family) -> Vec<u8> {
    let Some(_) = shims.stubs_directory() else {
        let mocks = &quoted_path(&shims.mocks_directory())[..];
        return [
            FRONT_MOCKS,
            b"() { case ${PATH-} in ",
            mocks,
            b":*) ;; *) PATH=",
            mocks,
            b":${PATH-} ;; esac; }",
        ]
        .concat();
    };
    let (name, message, export) = match family {
        Family::Posix => return b"readonly PATH".to_vec(),
        Family::Bash => (
            "handle",
            "bash: %s: command not found",
            "export -f command_not_found_handle",
        ),
        Family::Zsh => ("handler", "zsh: command not found: %s", ""),
    };
    // It is exported to child shells, so it can rely on no variable.
    let call = [
        &quoted_path(&shims.binary())[..],
        entry::FLAG.as_bytes(),
        b"missing",
        &quoted_path(&shims.root),
    ]
    .join(&b' ');
    let rest = format!(
        " \"$1\" '' \"${{@:2}}\" || builtin printf '{message}\\n' \"$1\" >&2; return 127; }}\n{export}"
    );
    [
        format!("readonly PATH\ncommand_not_found_{name}() {{ ").as_bytes(),
        &call,
        rest.as_bytes(),
    ]
    .concat()
}

pub fn exports(variables: &[(&str, &OsStr)]) -> Vec<u8> {
    let export = |(name, value): &(&str, &OsStr)| {
        [
            format!("export {name}=").as_bytes(),
            &crate::syntax::words::single_quoted(value.as_bytes()),
            b"\n",
        ]
        .concat()
    };
    variables.iter().flat_map(export).collect()
}

/// Whether a command tried to change PATH, which is readonly under the sandbox. Some such attempts print nothing.
pub fn changes_path(command: &str, output: &[u8]) -> bool {
    let assigns = |part: &str| {
        let part = part.trim_start();
        part.strip_prefix("export ")
            .unwrap_or(part)
            .starts_with("PATH=")
            || part.contains("bin/activate")
                && (part.starts_with(". ") || part.starts_with("source "))
    };
    let complaints = [
        "PATH: readonly variable",
        "PATH: is read only",
        "read-only variable: PATH",
    ];
    command.split([';', '&', '|', '(', '{']).any(assigns)
        || complaints
            .iter()
            .any(|text| memchr::memmem::find(output, text.as_bytes()).is_some())
}
