//! The programs that a project's manifests name, and launchers that run them from its own files.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::script;
use crate::mock::is_command_name;
use crate::os::executable::{self, is_executable};
use crate::os::text_file;
use crate::syntax::words::single_quoted;

pub(crate) const MANIFESTS: [&str; 6] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "go.mod",
];

/// `NAME = MODULE:FUNCTION`, as setuptools has it in a list or a section.
static ENTRY_POINT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?m)(?:^[ \t]+|["'])([\w.-]+) *= *([\w.]+:[\w.]+)"#).ok());

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Program {
    /// A build makes it, or its module is not in the project.
    Built,
    File(PathBuf),
    /// `root` is the directory from which the module is imported.
    Python {
        root: PathBuf,
        module: String,
        function: String,
    },
}

/// By their names. A file that cannot be read names none.
pub(crate) fn programs(manifest: &Path) -> BTreeMap<String, Program> {
    let directory = manifest.parent().unwrap_or(manifest);
    let text = text_file::read(manifest).unwrap_or_default();
    let text = text_file::without_bom(&text);
    let found = match manifest.file_name().and_then(|name| name.to_str()) {
        Some("Cargo.toml") => cargo(text, directory),
        Some("package.json") => npm(text, directory),
        Some("pyproject.toml") => pyproject(text, directory),
        Some("setup.cfg" | "setup.py") => setuptools(text, directory),
        Some("go.mod") => go(text, directory),
        _ => None,
    };
    let found = found.into_iter().flatten();
    found.filter(|(name, _)| is_command_name(name)).collect()
}

type Named = Option<Vec<(String, Program)>>;

fn cargo(text: &str, directory: &Path) -> Named {
    let manifest: toml::Table = text.parse().ok()?;
    let has_main = directory.join("src/main.rs").exists();
    let package = manifest.get("package").filter(|_| has_main);
    let binaries = manifest.get("bin").and_then(toml::Value::as_array);
    let targets = package.into_iter().chain(binaries.into_iter().flatten());
    let names = targets.filter_map(|target| target.get("name")?.as_str());
    Some(names.map(|name| (name.into(), Program::Built)).collect())
}

fn npm(text: &str, directory: &Path) -> Named {
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    let program = |name: &str, file: &serde_json::Value| {
        Some((
            name.to_owned(),
            Program::File(directory.join(file.as_str()?)),
        ))
    };
    let bin = manifest.get("bin")?;
    match bin.as_object() {
        Some(all) => all.iter().map(|(name, file)| program(name, file)).collect(),
        // A single program is named after the package, without its scope.
        None => Some(vec![program(
            manifest.get("name")?.as_str()?.rsplit('/').next()?,
            bin,
        )?]),
    }
}

fn pyproject(text: &str, directory: &Path) -> Named {
    let manifest: toml::Table = text.parse().ok()?;
    let poetry = manifest.get("tool").and_then(|tool| tool.get("poetry"));
    let tables = manifest.get("project").into_iter().chain(poetry);
    let scripts = tables
        .filter_map(|table| table.get("scripts")?.as_table())
        .flatten();
    let program = |(name, target): (&String, &toml::Value)| {
        (
            name.clone(),
            python(target.as_str().unwrap_or_default(), directory),
        )
    };
    Some(scripts.map(program).collect())
}

fn setuptools(text: &str, directory: &Path) -> Named {
    let (_, rest) = text.split_once("console_scripts")?;
    let list = rest
        .split([']', ')'])
        .find(|part| part.contains(':') && part.contains('='))?;
    let found = ENTRY_POINT.as_ref()?.captures_iter(list);
    Some(
        found
            .map(|parts| (parts[1].into(), python(&parts[2], directory)))
            .collect(),
    )
}

fn python(target: &str, directory: &Path) -> Program {
    let is_name = |text: &&str| {
        text.chars()
            .all(|sign| sign.is_alphanumeric() || "._".contains(sign))
    };
    let mut parts = target.split(':').map(str::trim).filter(is_name);
    let (Some(module), Some(function)) = (parts.next(), parts.next()) else {
        return Program::Built;
    };
    let has_module = |root: &PathBuf| {
        let path = root.join(module.replace('.', "/"));
        path.with_added_extension("py").is_file() || path.join("__init__.py").is_file()
    };
    let mut roots = ["", "src", "python", "lib"]
        .into_iter()
        .map(|name| directory.join(name));
    let root = roots.find(has_module);
    root.map_or(Program::Built, |root| Program::Python {
        root,
        module: module.to_owned(),
        function: function.to_owned(),
    })
}

fn go(text: &str, directory: &Path) -> Named {
    let module = text.lines().find_map(|line| line.strip_prefix("module "))?;
    let is_major_version = |part: &&str| {
        part.strip_prefix('v')
            .is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    let name = module
        .trim()
        .rsplit('/')
        .find(|part| !is_major_version(part))?;
    let commands = directory
        .join("cmd")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let names = commands
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok());
    Some(
        names
            .chain([name.to_owned()])
            .map(|name| (name, Program::Built))
            .collect(),
    )
}

impl Program {
    /// The command that its launcher finds through PATH, and that the sandbox must allow.
    pub(crate) fn interpreter(&self, name: &str) -> Option<String> {
        match self {
            Self::Built => None,
            Self::File(file) => script::interpreter_on_path(file)
                .or_else(|| (!is_executable(file)).then(|| "node".to_owned())),
            Self::Python { .. } => installed_python(name)
                .is_none()
                .then(|| "python3".to_owned()),
        }
    }

    fn launcher(&self, name: &str) -> Option<Vec<u8>> {
        let interpreter = self.interpreter(name).unwrap_or_default();
        match self {
            Self::Built => None,
            Self::File(file) => {
                let file = single_quoted(file.as_os_str().as_bytes());
                Some(bstr::concat([
                    format!("#!/bin/sh\nexec {interpreter} ").as_bytes(),
                    &file,
                    b" \"$@\"\n",
                ]))
            }
            Self::Python {
                root,
                module,
                function,
            } => {
                let python =
                    installed_python(name).unwrap_or(format!("/usr/bin/env {interpreter}"));
                let root = serde_json::Value::from(root.to_string_lossy());
                let text = format!(
                    "#!{python}\nimport sys\nsys.dont_write_bytecode = True\nsys.path.insert(0, {root})\n\
                     import importlib\nif __name__ == '__main__':\n    \
                     sys.exit(importlib.import_module('{module}').{function}())\n"
                );
                Some(text.into_bytes())
            }
        }
    }
}

/// The interpreter of an installed release has the program's dependencies.
fn installed_python(name: &str) -> Option<String> {
    let start = text_file::read_limited(&which::which(name).ok()?, 256).ok()?;
    let line = String::from_utf8_lossy(&start)
        .lines()
        .next()?
        .strip_prefix("#!")?
        .trim()
        .to_owned();
    let program = Path::new(line.split(' ').next()?).file_name()?.to_str()?;
    program.starts_with("python").then_some(line)
}

/// Writes a launcher into `directory` for each of the manifest's programs that needs no build.
pub(super) fn write_launchers(manifest: &Path, directory: &Path) -> io::Result<()> {
    std::fs::create_dir_all(directory)?;
    for (name, program) in programs(manifest) {
        let path = directory.join(&name);
        if let Some(text) = program.launcher(&name).filter(|_| !path.exists()) {
            executable::create(&path, &text)?;
        }
    }
    Ok(())
}
