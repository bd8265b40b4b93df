//! The paragraph before a block, in the markups that are read line by line.

use crate::document::model::Block;

/// The last paragraph, until a block takes it or something else comes between.
#[derive(Default)]
pub(super) struct Lead(String);

impl Lead {
    pub(super) fn start(&mut self, line: &str) {
        self.0.clear();
        self.go_on(line);
    }

    pub(super) fn go_on(&mut self, line: &str) {
        for word in line.split_whitespace() {
            if !self.0.is_empty() {
                self.0.push(' ');
            }
            self.0.push_str(&plain(word));
        }
    }

    pub(super) fn forget(&mut self) {
        self.0.clear();
    }

    pub(super) fn give(&mut self, block: &mut Block) {
        block.lead = std::mem::take(&mut self.0);
    }
}

/// Without the marks of code and emphasis, and without a role such as `:file:`.
fn plain(word: &str) -> String {
    let role = word
        .strip_prefix(':')
        .and_then(|rest| rest.split_once(":`"));
    let word = role.map_or(word, |(_, text)| text);
    let word = word.replace("`+", "").replace("+`", "");
    word.replace(['`', '*'], "")
}
