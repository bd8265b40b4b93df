//! The text of an rc file, in which each setting has its reason.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::settings::table::{Commas, Repeat, key_of};
use crate::settings::{self, RC_FILE_NAME, Settings, by_name};

const WIDTH: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct RcFile {
    entries: Vec<Entry>,
    /// The glob of the section that new entries go to.
    section: Option<String>,
}

#[derive(Clone)]
struct Entry {
    reason: String,
    name: String,
    value: String,
    section: Option<String>,
    /// Otherwise the line is a comment, for the user to decide on.
    is_active: bool,
}

impl Entry {
    fn line(&self) -> String {
        let value = &self.value;
        let quote = if value.contains('\'') {
            "\""
        } else if value.contains(['#', ' ', ';', '[', '"']) || !value.is_ascii() {
            "'"
        } else {
            ""
        };
        format!("{}={quote}{value}{quote}", key_of(&self.name))
    }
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

    /// Sets each value, on one line if the setting takes a list so.
    pub(crate) fn set_values(&mut self, name: &str, values: Vec<String>, mut reason: String) {
        if takes_commas(name) {
            return self.set_list(name, values, reason);
        }
        for value in values {
            self.set(name, &value, std::mem::take(&mut reason));
        }
    }

    fn add(&mut self, name: &str, value: &str, reason: String, is_active: bool) {
        self.entries.push(Entry {
            reason,
            name: name.to_owned(),
            value: value.to_owned(),
            section: self.section.clone(),
            is_active,
        });
    }

    pub(crate) fn can_hold(value: &str) -> bool {
        let has_both_quotes = value.contains('"') && value.contains('\'');
        !has_both_quotes && !value.contains(['\n', '\r'])
    }

    pub(crate) fn start_section(&mut self, glob: &str) {
        self.section = Some(glob.to_owned());
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.entries.retain(|entry| entry.name != name);
    }

    /// Removes what a flag of this name would take the place of.
    pub(crate) fn give_way(&mut self, name: &str) {
        if by_name(name).is_some_and(|setting| setting.repeat != Repeat::AddsUp) {
            self.remove(name);
        }
    }

    pub(crate) fn drop_offers(&mut self) {
        self.entries.retain(|entry| entry.is_active);
    }

    /// Each item that the setting is given.
    pub(crate) fn values(&self, name: &str) -> Vec<String> {
        let own = self
            .entries
            .iter()
            .filter(|entry| entry.is_active && entry.name == name);
        let items =
            own.flat_map(|entry| by_name(name).map(|setting| setting.items(&entry.value, false)));
        items.flatten().map(str::to_owned).collect()
    }

    pub(crate) fn active_lines(&self) -> impl Iterator<Item = String> {
        self.entries
            .iter()
            .filter(|entry| entry.is_active)
            .map(Entry::line)
    }

    pub(crate) fn text(&self) -> String {
        let mut text = "# Settings for shimdoc. `shimdoc --help` lists them all.\n".to_owned();
        let mut section = &None;
        for entry in &self.entries {
            let mut gap = "\n";
            if let Some(glob) = entry.section.as_ref().filter(|_| entry.section != *section) {
                text += &format!("\n[{glob}]\n");
                gap = "";
            }
            section = &entry.section;
            let mark = if entry.is_active { "" } else { "#" };
            // A line without a reason shares that of the line above.
            if !entry.reason.is_empty() {
                text += &format!("{gap}{}", comment(&entry.reason));
            }
            text += &format!("{mark}{}\n", entry.line());
        }
        text
    }

    /// The settings of a run that has only this file.
    pub(crate) fn settings(&self, directory: &Path, errors: &mut Vec<Diagnostic>) -> Settings {
        let assignments = settings::parse_rc(&self.text(), Path::new(RC_FILE_NAME), errors);
        let mut settings = Settings::defaults();
        settings.assign(&assignments, directory, errors);
        settings
    }
}

fn takes_commas(name: &str) -> bool {
    by_name(name).is_some_and(|setting| setting.commas != Commas::Never)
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
