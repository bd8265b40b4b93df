//! A block's settings, with the rules for its output that follow from them.

use std::ops::Deref;

use crate::expect::{Mode, Notation, Rules, Tolerances};
use crate::settings::BlockSettings;
use crate::settings::values::{ExitPolicy, Stream, Tolerated};
use crate::syntax::prompt::Prompts;
use crate::syntax::words;

#[derive(Debug, Clone)]
pub(crate) struct Options {
    settings: BlockSettings,
    pub rules: Rules,
    /// That of the `run` directive or the section. Steps with the same one are skipped together.
    pub line: usize,
}

impl Deref for Options {
    type Target = BlockSettings;

    fn deref(&self) -> &BlockSettings {
        &self.settings
    }
}

impl Options {
    pub(crate) fn new(settings: BlockSettings, line: usize) -> Self {
        let mut rules = Rules::new(settings.matching);
        rules.notation = settings.notation;
        rules.unordered = settings.unordered;
        rules.raw = settings.raw;
        rules.ellipsis = settings.ellipsis.clone();
        rules.replacements = settings.replacements.iter().cloned().collect();
        rules.prompts = Prompts::new(&settings.prompts).with_comment_marks(&settings.comments);
        Self {
            settings,
            rules,
            line,
        }
    }

    /// For steps that readers do not see, and that the options for sessions are not meant for.
    pub(crate) fn for_scaffolding(&self) -> Self {
        let settings = BlockSettings {
            prompts: Vec::new(),
            comments: Vec::new(),
            matching: Mode::Exact,
            notation: Notation::Page,
            unordered: false,
            raw: false,
            stream: Stream::Merged,
            exit: ExitPolicy::Code(0),
            tty: false,
            retry: None,
            ..self.settings.clone()
        };
        Self::new(settings, self.line)
    }

    pub(crate) fn is_conditional(&self) -> bool {
        !self.systems.is_empty() || !self.requires.is_empty()
    }

    /// What is tolerated in the output of `command`. The rules themselves tolerate nothing.
    pub(crate) fn tolerances_for(&self, command: &str) -> Tolerances {
        let holds = |one: &&Tolerated| {
            one.commands
                .as_ref()
                .is_none_or(|glob| glob.is_match(command.trim()))
        };
        let tolerated = self.tolerances.iter().filter(holds);
        tolerated.flat_map(|one| one.kinds.iter()).collect()
    }

    /// Why `--skip-command` leaves a command out, if it does.
    pub(super) fn reason_to_skip(&self, command: &str) -> Option<String> {
        let mut matchers = self.skip_commands.iter();
        let matcher = matchers.find(|matcher| matcher.is_match(command.trim()))?;
        let glob = words::quote(matcher.glob().glob().as_bytes());
        Some(format!("it matches --skip-command {glob}"))
    }
}
