//! The text of an rc file, in which each setting has its reason.

use crate::settings::table::key_of;

const WIDTH: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct RcFile {
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    reason: String,
    line: String,
    /// Otherwise the line is a comment, for the user to decide on.
    is_active: bool,
}

impl RcFile {
    pub(crate) fn set(&mut self, name: &str, value: &str, reason: impl Into<String>) {
        self.add(name, value, reason.into(), true);
    }

    /// Sets a list, unless it is empty.
    pub(crate) fn set_list<S: AsRef<str>>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = S>,
        reason: impl Into<String>,
    ) {
        let items: Vec<_> = items
            .into_iter()
            .map(|item| item.as_ref().to_owned())
            .collect();
        if !items.is_empty() {
            self.set(name, &items.join(","), reason);
        }
    }

    pub(crate) fn offer(&mut self, name: &str, value: &str, reason: impl Into<String>) {
        self.add(name, value, reason.into(), false);
    }

    fn add(&mut self, name: &str, value: &str, reason: String, is_active: bool) {
        let needs_quotes = value.contains(['#', ' ', ';', '[', '"']) || !value.is_ascii();
        let quote = if needs_quotes { "'" } else { "" };
        let line = format!("{}={quote}{value}{quote}", key_of(name));
        self.entries.push(Entry {
            reason,
            line,
            is_active,
        });
    }

    pub(crate) fn active_lines(&self) -> impl Iterator<Item = &str> {
        let active = self.entries.iter().filter(|entry| entry.is_active);
        active.map(|entry| entry.line.as_str())
    }

    pub(crate) fn text(&self) -> String {
        let mut text = "# Settings for shimdoc. `shimdoc --help` lists them all.\n".to_owned();
        for entry in &self.entries {
            let mark = if entry.is_active { "" } else { "#" };
            // A line without a reason shares that of the line above.
            if !entry.reason.is_empty() {
                text += &format!("\n{}", comment(&entry.reason));
            }
            text += &format!("{mark}{}\n", entry.line);
        }
        text
    }
}

/// Any text as comment lines. A line break in it must not start a setting.
fn comment(text: &str) -> String {
    let mut lines = vec!["#".to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}
