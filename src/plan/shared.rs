//! The hooks and mocks that the settings add to each case.

use std::sync::Arc;

use super::{Kind, Options, Run, SharedFiles, Source, Step, Task, mocks};
use crate::diagnostic::Diagnostic;
use crate::mock::{Mock, MockBody};
use crate::settings::Settings;
use crate::settings::values::ExitPolicy;
use crate::syntax::script;

#[derive(Default)]
pub(crate) struct Shared {
    /// What is being recorded comes last, and so replaces a shared mock.
    pub mocks: Vec<Arc<Mock>>,
    pub(super) setup: Vec<Step>,
    pub(super) teardown: Vec<Step>,
}

impl Shared {
    pub(crate) fn new(
        files: &SharedFiles,
        settings: &Settings,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let options = Options::new(settings.block.clone(), 0);
        let mut all = mocks::shared(&files.mocks, errors);
        for name in &settings.sandbox.record {
            errors.extend(mocks::check_name(name).err().map(Diagnostic::new));
            all.push(Arc::new(Mock::new(name, MockBody::Record)));
        }
        Self {
            mocks: all,
            setup: hooks(&files.setup, Kind::Setup, &options, errors),
            teardown: hooks(&files.teardown, Kind::Teardown, &options, errors),
        }
    }
}

/// The files of `--setup` or `--teardown`, each as one script.
fn hooks(
    files: &[Source],
    kind: Kind,
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Step> {
    let options = Arc::new(options.for_scaffolding());
    let mut steps = Vec::new();
    for file in files {
        match script::parse(file.content()) {
            Ok(commands) => {
                let task = Task::Run(Run::script(commands, 1, ExitPolicy::Code(0)));
                let mut step = Step::new(&file.path, 1, kind, kind.name(), &options, task);
                step.from_settings = true;
                steps.push(step);
            }
            Err((index, error)) => errors.push(Diagnostic::at(&file.path, index + 1, error)),
        }
    }
    steps
}
