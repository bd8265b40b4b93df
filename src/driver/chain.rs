//! Joins documents into one case, so that they share a shell: `--chain`, and the drop-in modes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Driver, read_source};
use crate::document::{Item, Verb};
use crate::plan::{Case, Conventions, Kind, Part, Plan, Row};
use crate::settings::table::Scope;
use crate::settings::values::{Workdir, boolean};
use crate::settings::{Isolation, Settings, directive};

#[derive(Debug, thiserror::Error)]
#[error(
    "{} and {} differ in `{option}`, but share one shell; give that to the whole run, or run them apart",
    first.display(),
    second.display()
)]
pub(super) struct ChainError {
    first: PathBuf,
    second: PathBuf,
    option: &'static str,
}

/// Which chain the document is a chapter of. Named cases and cram tests are promised a fresh shell,
/// so they run beside it.
pub(super) fn of(plan: &Plan) -> Option<usize> {
    let fits = |case: &Case| case.name.is_none() && !case.conventions.stays_apart;
    (plan.settings.chain && plan.cases.iter().all(fits)).then_some(plan.settings.chain_line)
}

/// Whether the settings or its own `set` put the document in a chain, before it has a plan.
pub(super) fn is_asked_for(driver: &Driver, path: &Path) -> bool {
    let settings = driver.settings_for(path);
    let mut is_asked = settings.chain;
    // Planning reports what is wrong with the document.
    if let Ok(source) = read_source(path)
        && source.content().to_ascii_lowercase().contains("chain")
    {
        for item in driver.read(&source, &settings, &mut Vec::new()).items {
            if let Item::Directive(set) = item
                && set.verb == Verb::Set
            {
                let options = directive::read(&set, Scope::Document, &mut Vec::new());
                let own = options.iter().rfind(|one| one.setting.name == "chain");
                is_asked = own.map_or(is_asked, |own| boolean(&own.value) == Ok(true));
            }
        }
    }
    is_asked
}

/// `settings` are the run's, without any document's own.
pub(super) fn join(
    mut parts: Vec<Part>,
    settings: &Settings,
    conventions: &Conventions,
) -> Result<Case, ChainError> {
    let shared = shared_settings(&parts, settings, conventions)?;
    let mut teardown = Vec::new();
    if !conventions.parts_stand_alone {
        // Each part has the hooks and shared mocks of the settings, which a chain runs once.
        for (index, part) in parts.iter_mut().enumerate() {
            if index > 0 {
                part.steps.retain(|step| !step.from_settings);
            }
            teardown = part
                .teardown
                .extract_if(.., |step| step.from_settings)
                .collect();
        }
    }
    Ok(Case {
        name: None,
        lines: 1..usize::MAX,
        row: Row::default(),
        settings: Arc::new(shared),
        conventions: Arc::new(conventions.clone()),
        parts,
        teardown,
    })
}

/// What holds for the one shell is settled here, and is what each chapter asks for. Only its
/// variables and the commands that it allows can change from chapter to chapter.
fn shared_settings(
    parts: &[Part],
    settings: &Settings,
    conventions: &Conventions,
) -> Result<Settings, ChainError> {
    let is_in_shell = |part: &&Part| !conventions.parts_stand_alone || part.has_checks();
    let chapters = Vec::from_iter(parts.iter().filter(is_in_shell));
    let Some(first) = chapters.first() else {
        return Ok(settings.clone());
    };
    let mut shared = Settings::clone(&first.settings);
    let has_regions = |part: &&Part| part.steps.iter().any(|step| step.kind == Kind::Region);
    if shared.sandbox.workdir.is_none() && chapters.iter().any(has_regions) {
        shared.sandbox.workdir = Some(Workdir::Temp);
    }
    for chapter in &chapters {
        if let Some(option) = difference(&shared, &chapter.settings) {
            return Err(ChainError {
                first: first.source.path.to_path_buf(),
                second: chapter.source.path.to_path_buf(),
                option,
            });
        }
    }
    shared.sandbox.env = [settings.sandbox.env.clone(), lasting(&first.settings)].concat();
    Ok(shared)
}

/// The sandbox is built on these variables.
fn lasting(settings: &Settings) -> Vec<(String, String)> {
    let all = settings.sandbox.env.iter().cloned();
    all.filter(|(name, _)| name == "PATH" || name == "HOME")
        .collect()
}

/// The option for which the `shared` shell cannot be as a chapter's `own` settings want it.
fn difference(shared: &Settings, own: &Settings) -> Option<&'static str> {
    let (all, one) = (&shared.sandbox, &own.sandbox);
    // A chapter that names no directory comes to no harm in a throwaway one.
    let takes_throwaway = one.workdir.is_none() && all.has_throwaway_directory();
    let layers = |isolation| Isolation {
        had_copy: false,
        ..isolation
    };
    let differences = [
        ("workdir", one.workdir != all.workdir && !takes_throwaway),
        (
            "shell",
            one.shell.unwrap_or_default() != all.shell.unwrap_or_default(),
        ),
        ("sandbox", one.is_on != all.is_on),
        ("sandbox-guard", one.guard != all.guard),
        ("bin-dir", one.bin_dirs != all.bin_dirs),
        ("path-changes", one.path_changes != all.path_changes),
        ("env", lasting(own) != lasting(shared)),
        ("clean-env", one.clean_env != all.clean_env),
        ("keep-env", one.keep_env != all.keep_env),
        ("isolate", layers(one.isolation) != layers(all.isolation)),
        ("isolate-write", one.isolate_write != all.isolate_write),
        ("user", one.user != all.user),
        ("mocks", one.mocks != all.mocks),
        ("setup", own.page.setup != shared.page.setup),
        ("teardown", own.page.teardown != shared.page.teardown),
    ];
    let mut differences = differences.into_iter();
    differences
        .find(|(_, differs)| *differs)
        .map(|(option, _)| option)
}
