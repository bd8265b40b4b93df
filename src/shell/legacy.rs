//! The earlier names, until their callers have moved.

use super::*;

pub use super::answers::Answers as Conversation;
pub use super::{CaptureId as TapId, Output as Outcome, Redirect as Wiring};
pub use crate::os::terminal::RawMode;
pub use crate::syntax::words::single_quoted;

#[derive(Debug, Clone)]
pub struct Cue {
    pub prompt: String,
    pub answer: Option<String>,
}

impl Answers {
    pub fn new(cues: impl IntoIterator<Item = Cue>) -> Self {
        let answer = |cue: Cue| Answer {
            prompt: cue.prompt,
            text: cue.answer,
        };
        Self::of(cues.into_iter().map(answer).collect())
    }

    pub fn remaining(&self) -> Vec<Cue> {
        let cue = |answer: Answer| Cue {
            prompt: answer.prompt,
            answer: answer.text,
        };
        self.pending().into_iter().map(cue).collect()
    }
}

pub struct Launch {
    pub family: Family,
    pub name: &'static str,
    pub command: process::Command,
    pub environment: Vec<(OsString, OsString)>,
    pub directory: PathBuf,
    pub private: PathBuf,
    pub has_terminal: bool,
    pub prelude: Vec<u8>,
    pub yields_to: Interrupt,
}

impl Launch {
    pub fn start(mut self) -> Result<Shell, ShellError> {
        self.command
            .env_clear()
            .envs(self.environment)
            .current_dir(self.directory);
        let config = ShellConfig {
            has_terminal: self.has_terminal,
            prelude: self.prelude,
            yields_to: self.yields_to,
            ..ShellConfig::new(self.family, self.name, self.private)
        };
        Shell::start(self.command, config)
    }
}

impl Shell {
    pub fn aside(&mut self, code: &[u8]) {
        self.run_hidden(code)
    }
    pub fn directory(&mut self) -> Result<PathBuf, End> {
        Ok(self.variable("PWD")?.unwrap_or_default().into())
    }
    pub fn home(&mut self) -> Result<PathBuf, End> {
        Ok(self.variable("HOME")?.unwrap_or_default().into())
    }
    pub fn end_conversation(&mut self) -> Option<String> {
        self.end_answers()
    }
    pub fn new_tap(&mut self) -> std::io::Result<TapId> {
        self.new_capture()
    }
    pub fn tap(&mut self, id: TapId) -> &mut Capture {
        self.capture(id)
    }
    pub fn await_tap(
        &mut self,
        id: TapId,
        timeout: Duration,
        is_enough: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool, End> {
        self.await_capture(id, timeout, is_enough)
    }
}
