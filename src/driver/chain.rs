//! Joins documents into one case, so that they share a shell: `--chain`, and the drop-in modes.

use std::path::PathBuf;
use std::sync::Arc;

use crate::document::Markup;
use crate::plan::{Case, Conventions, Kind, Part, Plan};
use crate::settings::Settings;
use crate::settings::values::Workdir;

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

/// Named cases and cram tests are promised a fresh shell, so they run beside a chain.
pub(super) fn takes_in(plan: &Plan) -> bool {
    plan.markup != Markup::Cram && plan.cases.iter().all(|case| case.name.is_none())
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
    shared.env.clone_from(&settings.env);
    let has_regions = |part: &&Part| part.steps.iter().any(|step| step.kind == Kind::Region);
    if shared.workdir.is_none() && chapters.iter().any(has_regions) {
        shared.workdir = Some(Workdir::Temp);
    }
    for chapter in &chapters {
        if let Some(option) = difference(&shared, &chapter.settings, &first.settings) {
            return Err(ChainError {
                first: first.source.path.to_path_buf(),
                second: chapter.source.path.to_path_buf(),
                option,
            });
        }
    }
    let lasting = first
        .settings
        .env
        .iter()
        .filter(|(name, _)| is_lasting(name));
    shared.env.extend(lasting.cloned());
    Ok(shared)
}

/// The sandbox is built on these variables.
fn is_lasting(variable: &str) -> bool {
    matches!(variable, "PATH" | "HOME")
}

/// The option for which the `shared` shell cannot be as a chapter's `own` settings want it.
fn difference(shared: &Settings, own: &Settings, first: &Settings) -> Option<&'static str> {
    // A chapter that names no directory comes to no harm in a throwaway one.
    let takes_throwaway =
        own.workdir.is_none() && matches!(shared.workdir, Some(Workdir::Temp | Workdir::Copy));
    let lasting = |settings: &Settings| {
        Vec::from_iter(
            settings
                .env
                .iter()
                .filter(|(name, _)| is_lasting(name))
                .cloned(),
        )
    };
    let differences = [
        ("workdir", own.workdir != shared.workdir && !takes_throwaway),
        ("shell", own.shell != shared.shell),
        ("sandbox", own.sandbox != shared.sandbox),
        ("bin-dir", own.bin_dirs != shared.bin_dirs),
        ("path-changes", own.path_changes != shared.path_changes),
        ("env", lasting(own) != lasting(first)),
    ];
    let mut differences = differences.into_iter();
    differences
        .find(|(_, differs)| *differs)
        .map(|(option, _)| option)
}
