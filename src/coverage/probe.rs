//! What makes the shells of one sandbox log their commands, and reads that log.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, process};

use bstr::ByteSlice;

use super::Coverage;
use super::hits::Matcher;
use super::record::{self, Record};
use crate::sandbox::shim;
use crate::syntax::words::single_quoted;

const CODE: &str = include_str!("../../shims/coverage.bash");
const VARIABLE: &str = "BASH_ENV";

pub(crate) struct Probe {
    coverage: Arc<Coverage>,
    code: PathBuf,
    log: PathBuf,
}

impl Probe {
    /// The DEBUG trap. It runs before every command, so it only looks up whether that is new. The
    /// redirection hides it from `set -x`. An interactive bash gives only a `case` the right line.
    pub(crate) const HOOK: &str = concat!(
        "{ case ${__shimdoc_ride+${__shimdoc_is_ready+",
        "${__shimdoc_seen[${BASH_SOURCE-}:${FUNCNAME-}:$LINENO:$BASH_COMMAND]",
        r#"-$((__shimdoc_at[0]=LINENO))}}} in "" | y) ;; *) [[ ! ${__shimdoc_hidden-} ]] || "#,
        r#"{ __shimdoc_at[2]=$_; builtin eval "$__shimdoc_hidden"; builtin : "${__shimdoc_at[2]}"; }; "#,
        r#"__shimdoc_line "${FUNCNAME-}" "$_";; esac; }"#,
        " 2>/dev/null;"
    );
    /// For a document's shell in which there is no room for that.
    pub(crate) const WHEN_BLIND: &str = "__shimdoc_lose page;";

    /// `private` is a directory that the sandbox's processes can write to.
    pub(crate) fn new(coverage: &Arc<Coverage>, private: &Path) -> Self {
        Self {
            coverage: Arc::clone(coverage),
            code: private.join(shim::COVERAGE),
            log: private.join("coverage.log"),
        }
    }

    pub(crate) fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Makes every bash below `command` log its lines. A BASH_ENV that it has is still read.
    pub(crate) fn attach(&self, command: &mut process::Command) -> io::Result<()> {
        let earlier = command.get_envs().find(|(name, _)| *name == VARIABLE);
        let earlier = earlier.and_then(|(_, value)| value).unwrap_or_default();
        let mut names = b"/".to_vec();
        for script in &self.coverage.scripts {
            names.extend(script.path.file_name().unwrap_or_default().as_bytes());
            names.push(b'/');
        }
        let others = self
            .coverage
            .scripts
            .iter()
            .filter(|one| one.is_for_other_shell());
        let others = others.map(|script| single_quoted(script.name().as_bytes()));
        let values = [
            ("OTHERS", bstr::join(" ", others)),
            ("HOOK", Self::HOOK.into()),
            ("EARLIER", expanding(earlier)),
            ("LOG", single_quoted(self.log.as_os_str().as_bytes())),
            ("NAMES", single_quoted(&names)),
        ];
        // In one pass, since a path may hold any of the words.
        let mut code = Vec::new();
        let mut rest = CODE;
        while let Some((before, after)) = rest.split_once('@') {
            code.extend(before.as_bytes());
            let filled = values.iter().find_map(|(word, value)| {
                Some((after.strip_prefix(word)?.strip_prefix('@')?, &value[..]))
            });
            let (after, value) = filled.unwrap_or((after, b"@"));
            code.extend(value);
            rest = after;
        }
        code.extend(rest.as_bytes());
        fs::write(&self.code, code)?;
        command.env(VARIABLE, OsStr::from_bytes(&escaped(&self.code)));
        Ok(())
    }

    /// What a document's shell must run first, since it does not read BASH_ENV.
    pub(crate) fn prelude(&self) -> Vec<u8> {
        let code = single_quoted(self.code.as_os_str().as_bytes());
        bstr::concat([br#"[ -z "${BASH_VERSINFO-}" ] || . "#, &code[..], b"\n"])
    }

    /// Adds what has run to the run's coverage. The sandbox's files must still be there.
    pub(crate) fn collect(&self) {
        let coverage = &*self.coverage;
        let records = record::read(&self.log);
        let mut files = HashMap::new();
        let mut matchers: HashMap<usize, Matcher> = HashMap::new();
        let mut lines = BTreeSet::new();
        for record in &records {
            let hit = match record {
                Record::Hit(hit) => hit,
                Record::Loss(text) => {
                    coverage.note_loss(text.clone());
                    continue;
                }
                Record::Named(name) => {
                    coverage.note_command(name, true);
                    continue;
                }
                Record::Imported(function) => {
                    if coverage.scripts.iter().any(|one| one.has_word(function)) {
                        coverage
                            .note_loss(format!("a child shell got `{function}` by `export -f`"));
                    }
                    continue;
                }
            };
            let known = files.entry(&hit.file);
            let Some(index) = *known.or_insert_with(|| coverage.identify(&hit.file)) else {
                continue;
            };
            let matcher = matchers.entry(index).or_default();
            if let Some(command) = matcher.command(hit, &coverage.scripts[index]) {
                lines.insert((index, *command.lines.start()));
                coverage.note_command(&command.text, true);
            }
        }
        let mut seen = coverage.seen();
        for line in lines {
            *seen.lines.entry(line).or_default() += 1;
        }
    }
}

/// Bash expands the value of BASH_ENV as if it stood in double quotes.
fn expanding(value: &OsStr) -> Vec<u8> {
    bstr::concat([b"\"", &value.as_bytes().replace("\"", "\\\"")[..], b"\""])
}

fn escaped(path: &Path) -> Vec<u8> {
    let path = path.as_os_str().as_bytes().replace("\\", "\\\\");
    path.replace("$", "\\$").replace("`", "\\`")
}
