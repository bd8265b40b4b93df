//! Joins documents into one case, so that they share a shell: `--chain`, and the drop-in modes.

use std::path::PathBuf;
use std::sync::Arc;

use crate::document::Markup;
use crate::plan::{Case, Conventions, Part, Plan};
use crate::settings::Settings;
use crate::settings::values::{PathChanges, Workdir};

#[derive(Debug, thiserror::Error)]
#[error(
    "{} sets `{option}`, but the documents of this run share one shell; set it in the first of them, or run this one alone",
    document.display()
)]
pub(super) struct ChainError {
    document: PathBuf,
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

/// The one shell has what any document asks for with `set`.
fn shared_settings(
    parts: &[Part],
    settings: &Settings,
    conventions: &Conventions,
) -> Result<Settings, ChainError> {
    let mut shared = settings.clone();
    let mut has_started = false;
    for part in parts {
        let own = &part.settings;
        shared.sandbox |= own.sandbox;
        shared.allow.extend_from_slice(&part.allows);
        shared.env.extend_from_slice(&own.env[settings.env.len()..]);
        shared
            .bin_dirs
            .extend_from_slice(&own.bin_dirs[settings.bin_dirs.len()..]);
        if own.path_changes == PathChanges::Follow {
            shared.path_changes = PathChanges::Follow;
        }
        if conventions.parts_stand_alone && !part.has_checks() {
            continue;
        }
        let conflict = |option| ChainError {
            document: part.source.path.to_path_buf(),
            option,
        };
        if own.shell != settings.shell && own.shell != shared.shell {
            if has_started {
                return Err(conflict("shell"));
            }
            shared.shell = own.shell;
        }
        if own.workdir != settings.workdir && own.workdir != shared.workdir {
            // A chapter with regions has a throwaway directory without asking for one.
            let is_only_safer = !conventions.parts_stand_alone
                && shared.workdir.is_none()
                && own.workdir == Some(Workdir::Temp);
            if has_started && !is_only_safer {
                return Err(conflict("workdir"));
            }
            shared.workdir = own.workdir.clone();
        }
        has_started |= part.has_checks();
    }
    Ok(shared)
}
