//! The live line on a terminal: the running cases, and the command that is slow.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthChar;

use super::console;
use super::style::{self, headline};

/// How often the line is drawn, at most.
pub(crate) const TICK: Duration = Duration::from_millis(100);
const SLOW: Duration = Duration::from_millis(500);
const ERASE_REST: &str = "\x1b[K";

struct Running {
    file: Arc<Path>,
    line: usize,
    label: Arc<str>,
    since: Instant,
}

pub(crate) struct Progress {
    /// By the number of the case.
    running: BTreeMap<usize, Running>,
    finished: usize,
    total: usize,
    drawn: Instant,
    is_shown: bool,
}

impl Progress {
    pub(crate) fn is_possible() -> bool {
        io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    pub(crate) fn new(total: usize) -> Self {
        Self {
            running: BTreeMap::new(),
            finished: 0,
            total,
            drawn: Instant::now(),
            is_shown: false,
        }
    }

    pub(crate) fn start(&mut self, case: usize, file: Arc<Path>, line: usize, label: Arc<str>) {
        let since = Instant::now();
        self.running.insert(
            case,
            Running {
                file,
                line,
                label,
                since,
            },
        );
    }

    pub(crate) fn finish(&mut self, case: usize) {
        self.running.remove(&case);
        self.finished += 1;
    }

    /// Shows nothing until the next command starts.
    pub(crate) fn suspend(&mut self) {
        self.running.clear();
        self.clear();
    }

    pub(crate) fn clear(&mut self) {
        if self.is_shown {
            console::err_bytes(format!("\r{ERASE_REST}").as_bytes());
            self.is_shown = false;
        }
    }

    pub(crate) fn draw(&mut self) {
        if self.drawn.elapsed() < TICK {
            return;
        }
        let Some(text) = self.text() else {
            return;
        };
        let columns = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
        console::err_bytes(format!("\r{}{ERASE_REST}", fitted(&text, columns)).as_bytes());
        self.drawn = Instant::now();
        self.is_shown = true;
    }

    fn text(&self) -> Option<String> {
        let (slowest_case, slowest) = self.running.iter().min_by_key(|(_, step)| step.since)?;
        let file = style::path(&slowest.file);
        let mut text = format!("[{}/{}] {file}:{}", self.finished, self.total, slowest.line);
        let elapsed = slowest.since.elapsed();
        if elapsed >= SLOW {
            text += &format!(
                " {:.1} s: {}",
                elapsed.as_secs_f64(),
                headline(&slowest.label)
            );
        }
        for (case, step) in &self.running {
            if case != slowest_case {
                text += &format!(" | {}", style::path(&step.file));
            }
        }
        Some(text)
    }
}

/// The start of `text` that leaves the last column free, because a line that wraps could not be
/// erased.
fn fitted(text: &str, columns: usize) -> &str {
    let mut width = 0;
    for (index, character) in text.char_indices() {
        width += character.width().unwrap_or(1);
        if width >= columns {
            return &text[..index];
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::fitted;

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(fitted("ab日本", 5), "ab日");
        assert_eq!(fitted("ab", 5), "ab");
    }
}
