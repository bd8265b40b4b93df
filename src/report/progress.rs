//! The live line on a terminal: the running documents, and the command that is slow.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthChar;

use super::style::{self, headline};

pub const TICK: Duration = Duration::from_millis(100);
const SLOW: Duration = Duration::from_millis(500);

struct Running {
    file: Arc<Path>,
    line: usize,
    label: Arc<str>,
    since: Instant,
}

pub struct Progress {
    running: BTreeMap<usize, Running>,
    finished: usize,
    total: usize,
    drawn: Instant,
    is_shown: bool,
}

impl Progress {
    pub fn is_possible() -> bool {
        io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    pub fn new(total: usize) -> Self {
        Self {
            running: BTreeMap::new(),
            finished: 0,
            total,
            drawn: Instant::now(),
            is_shown: false,
        }
    }

    pub fn start(&mut self, document: usize, file: Arc<Path>, line: usize, label: Arc<str>) {
        self.running.insert(
            document,
            Running {
                file,
                line,
                label,
                since: Instant::now(),
            },
        );
    }

    pub fn finish(&mut self, document: usize) {
        self.running.remove(&document);
        self.finished += 1;
    }

    /// Shows nothing until the next command starts.
    pub fn suspend(&mut self) {
        self.running.clear();
        self.clear();
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            let _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }

    pub fn draw(&mut self) {
        let Some(slowest) = self
            .running
            .values()
            .min_by_key(|it| it.since)
            .filter(|_| self.drawn.elapsed() >= TICK)
        else {
            return;
        };
        let mut text = format!(
            "[{}/{}] {}:{}",
            self.finished,
            self.total,
            style::path(&slowest.file),
            slowest.line
        );
        if slowest.since.elapsed() >= SLOW {
            text += &format!(
                " {:.1} s: {}",
                slowest.since.elapsed().as_secs_f64(),
                headline(&slowest.label)
            );
        }
        for other in self
            .running
            .values()
            .filter(|other| !std::ptr::eq(*other, slowest))
        {
            text += &format!(" | {}", style::path(&other.file));
        }
        // A line that wraps could not be erased.
        let mut room = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
        let fits = |character: &char| {
            room = room.saturating_sub(character.width().unwrap_or(1));
            room > 0
        };
        let _ = io::stderr().write_all(
            format!(
                "\r{}\x1b[K",
                text.chars().take_while(fits).collect::<String>()
            )
            .as_bytes(),
        );
        (self.drawn, self.is_shown) = (Instant::now(), true);
    }
}
