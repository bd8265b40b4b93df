//! Answers that are typed once their prompts appear.

use std::collections::VecDeque;

use memchr::memmem;

use crate::expect::screen::Line;

/// How far back a prompt is looked for again when more output comes.
const OVERLAP: usize = 4096;

#[derive(Debug, Clone)]
pub struct Cue {
    /// Nothing, to answer at once.
    pub prompt: String,
    pub answer: Option<String>,
}

#[derive(Default)]
pub struct Conversation {
    cues: VecDeque<Cue>,
    /// Where the next prompt can start in the current command's output.
    cursor: usize,
}

impl Conversation {
    pub fn new(cues: impl IntoIterator<Item = Cue>) -> Self {
        Self {
            cues: cues.into_iter().collect(),
            cursor: 0,
        }
    }

    pub fn awaited(&self) -> Option<&str> {
        self.cues.front().map(|cue| cue.prompt.as_str())
    }

    pub fn remaining(&self) -> Vec<Cue> {
        self.cues.iter().cloned().collect()
    }

    pub fn start_command(&mut self) {
        self.cursor = 0;
    }

    /// The next cue, if `output` has its prompt by now.
    pub fn next_due(&mut self, output: &[u8]) -> Option<Cue> {
        let prompt = self.cues.front()?.prompt.as_bytes();
        let unread = output.get(self.cursor..).unwrap_or_default();
        let plainly = memmem::find(unread, prompt).map(|at| at + prompt.len());
        let Some(end) = plainly
            .or_else(|| memmem::find(&Line(unread).uncoloured(), prompt).map(|_| unread.len()))
        else {
            self.cursor = self
                .cursor
                .max(output.len().saturating_sub(OVERLAP + prompt.len()));
            return None;
        };
        self.cursor += end;
        self.cues.pop_front()
    }
}
