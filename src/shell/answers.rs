//! Answers that are typed once their prompts appear in a command's output.

use std::collections::VecDeque;

use bstr::ByteSlice;

use crate::expect::screen::OutputLine;

/// How far back a prompt is looked for again when more output comes.
const OVERLAP: usize = 4096;

#[derive(Debug, Clone)]
pub(crate) struct PromptAnswer {
    /// Empty, to answer at once.
    pub prompt: String,
    /// Nothing, to only wait for the prompt.
    pub text: Option<String>,
}

#[derive(Default)]
pub(crate) struct Answers {
    pending: VecDeque<PromptAnswer>,
    /// Where the next prompt can start in the current command's output.
    cursor: usize,
}

impl Answers {
    pub(crate) fn of(answers: Vec<PromptAnswer>) -> Self {
        Self {
            pending: answers.into(),
            cursor: 0,
        }
    }

    pub(crate) fn awaited_prompt(&self) -> Option<String> {
        Some(self.pending.front()?.prompt.clone())
    }

    pub(crate) fn pending(&self) -> Vec<PromptAnswer> {
        self.pending.iter().cloned().collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    pub(crate) fn start_command(&mut self) {
        self.cursor = 0;
    }

    /// The next answer, if `output` has its prompt by now.
    pub(crate) fn next_due(&mut self, output: &[u8]) -> Option<PromptAnswer> {
        let prompt = &self.pending.front()?.prompt;
        let unread = output.get(self.cursor..).unwrap_or_default();
        if let Some(start) = unread.find(prompt) {
            self.cursor += start + prompt.len();
        } else if OutputLine(unread).uncoloured().contains_str(prompt) {
            self.cursor += unread.len();
        } else {
            let searched = output.len().saturating_sub(OVERLAP + prompt.len());
            self.cursor = self.cursor.max(searched);
            return None;
        }
        self.pending.pop_front()
    }
}
