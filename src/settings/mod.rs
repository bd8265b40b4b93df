//! What a run was asked to do, from flags, the environment, the rc file and directives.
//!
//! `table` declares each setting once, `values` reads their values, and `assignment`, `rc` and
//! `directive` bring them in from each source. The result is plain data, in `parts`.

mod assignment;
pub(crate) mod cue;
pub(crate) mod directive;
mod isolation;
mod parts;
mod rc;
mod section;
mod setting;
pub(crate) mod table;
mod tighten;
pub(crate) mod values;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use assignment::{Assignment, Origin, SettingError, by_name, read_environment};
pub(crate) use isolation::Isolation;
pub(crate) use parts::*;
pub(crate) use rc::{
    FILE_NAME as RC_FILE_NAME, find as find_rc, parse as parse_rc, read as read_rc,
};
use table::{Given, SETTINGS};

use crate::diagnostic::Diagnostic;

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub selection: SelectionSettings,
    pub page: PageSettings,
    pub block: BlockSettings,
    pub sandbox: SandboxSettings,
    pub links: LinkSettings,
    pub output: OutputSettings,
    pub chain: bool,
    /// The line of the rc file's section that has asked for the chain, or else 0.
    pub chain_line: usize,
    pub fail_fast: bool,
    pub jobs: Option<usize>,
    pub parallel: bool,
    pub update: bool,
    pub update_status: bool,
    pub review: bool,
    pub baseline: Option<PathBuf>,
    pub write_baseline: bool,
    pub watch: bool,
    pub debug_shell: bool,
    /// The sections of the rc file, and then what outranks them.
    for_documents: Arc<[Assignment]>,
    /// The sandbox before a document's first option, once there was one.
    sandbox_of_run: Option<Arc<SandboxSettings>>,
}

impl Settings {
    pub(crate) fn defaults() -> Self {
        let mut settings = Self::default();
        for setting in SETTINGS {
            if let Some(text) = setting.default {
                let given = Given {
                    text,
                    base: Path::new(""),
                    starts_list: false,
                };
                let _ = (setting.apply)(&mut settings, given);
            }
        }
        settings
    }

    /// Applies `assignments`, which come in rising precedence. `directory` is the current one.
    pub(crate) fn assign(
        &mut self,
        assignments: &[Assignment],
        directory: &Path,
        errors: &mut Vec<Diagnostic>,
    ) {
        let (in_sections, general): (Vec<_>, Vec<_>) = assignments
            .iter()
            .partition(|one| one.origin.section().is_some());
        // A mistake is reported even if no document matches.
        let mistakes = assignment::apply_all(&in_sections, &mut self.clone(), directory);
        let mistakes = assignment::apply_all(&general, self, directory)
            .into_iter()
            .chain(mistakes);
        errors.extend(mistakes.map(|(origin, error)| origin.diagnostic(error)));
        let flagged = |name: &str| {
            let mut flags = assignments.iter().filter(|one| one.origin == Origin::Flag);
            flags.any(|flag| flag.setting.name == name)
        };
        let is_implied =
            (flagged("sandbox-allow") || flagged("sandbox-deny")) && !flagged("sandbox");
        let implied = is_implied
            .then(|| Assignment::flag("sandbox", "true"))
            .flatten();
        self.sandbox.is_on |= is_implied;
        self.update |= self.update_status || self.review;
        let stronger = general
            .into_iter()
            .filter(|one| !matches!(one.origin, Origin::Rc { .. }));
        self.for_documents = in_sections
            .into_iter()
            .chain(stronger)
            .cloned()
            .chain(implied)
            .collect();
    }

    pub(crate) fn may_chain(&self) -> bool {
        self.chain
            || self
                .for_documents
                .iter()
                .any(|one| one.setting.name == "chain")
    }

    /// With the sections of the rc file that match `document`, which is an absolute path.
    pub(crate) fn for_document(self: &Arc<Self>, document: &Path, directory: &Path) -> Arc<Self> {
        let spellings = LazyCell::new(|| section::spellings(document));
        let mut chosen: Vec<&Assignment> = Vec::new();
        for one in self.for_documents.iter() {
            let is_chosen = match one.origin.section() {
                Some(section) => {
                    let base = one.origin.base(directory);
                    spellings.iter().any(|path| section.matches(path, &base))
                }
                None => chosen.iter().any(|own| subject(own) == subject(one)),
            };
            chosen.extend(is_chosen.then_some(one));
        }
        let mut settings = Arc::clone(self);
        if !chosen.is_empty() {
            let own = Arc::make_mut(&mut settings);
            assignment::apply_all(&chosen, own, directory);
            let chain = chosen.iter().rfind(|one| one.setting.name == "chain");
            if let Some(Origin::Rc { line, .. }) = chain.map(|one| &one.origin) {
                own.chain_line = *line;
            }
        }
        settings
    }

    /// A warning for each section of the rc file that matches no file. The run's `documents`, by
    /// their absolute paths, spare most of them the search.
    pub(crate) fn idle_sections(&self, documents: &[PathBuf], directory: &Path) -> Vec<Diagnostic> {
        let mut origins = Vec::from_iter(self.for_documents.iter().map(|one| &one.origin));
        origins.dedup_by_key(|origin| origin.section().cloned());
        let mut warnings = Vec::new();
        for origin in origins {
            let base = origin.base(directory);
            if let (Origin::Rc { file, .. }, Some(section)) = (origin, origin.section())
                && !documents.iter().any(|path| section.matches(path, &base))
                && section.matches_nothing(&base)
            {
                warnings.push(Diagnostic::at(
                    file,
                    section.line,
                    SettingError::IdleSection,
                ));
            }
        }
        warnings
    }
}

/// What an assignment competes for. `isolate=none` cancels an `isolate-write` too.
fn subject(assignment: &Assignment) -> &'static str {
    match assignment.setting.name {
        "isolate-write" => "isolate",
        name => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn isolation(section: &str, flag: (&str, &str), own: &[Assignment]) -> Isolation {
        let (errors, here) = (&mut Vec::new(), Path::new("/"));
        let mut all = parse_rc(&format!("[*]\n{section}"), Path::new(RC_FILE_NAME), errors);
        all.extend(Assignment::flag(flag.0, flag.1));
        let mut run = Settings::defaults();
        run.assign(&all, here, errors);
        assert!(errors.is_empty());
        let mut settings = Settings::clone(&Arc::new(run).for_document(Path::new("/a.md"), here));
        assert!(directive::apply(own, &mut settings, here).is_empty());
        settings.sandbox.isolation
    }

    #[test]
    fn a_flag_for_confinement_outranks_a_section() {
        let kept = isolation("SHIMDOC_ISOLATE=none", ("isolate-write", "/"), &[]);
        assert!(kept.requires_confined_writes());
        let lifted = isolation("SHIMDOC_ISOLATE_WRITE=/", ("isolate", "none"), &[]);
        assert!(!lifted.requires_confined_writes());
    }

    #[test]
    fn a_document_neither_makes_confinement_optional_nor_opens_tmp() {
        for (name, value) in [
            ("isolate", "auto"),
            ("sandbox", "true"),
            ("workdir", "copy"),
        ] {
            let own = Vec::from_iter(Assignment::flag(name, value));
            assert!(isolation("", ("isolate-write", "/"), &own).fs, "{name}");
        }
    }
}
