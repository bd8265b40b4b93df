//! `--page-files`: the files that a page shows in a fence, after `cat` or in an editor.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::attach::DataBlock;
use super::blocks::run_of;
use super::scope::Scope;
use super::{Kind, Notes, Run, Selector, ShownFile, Step, Task};
use crate::document::Block;
use crate::settings::Settings;
use crate::settings::values::PageFiles;
use crate::syntax::prompt::Prompts;
use crate::syntax::session;
use crate::syntax::words::{self, Word};

const EDITORS: [&str; 6] = ["nano", "vi", "vim", "nvim", "emacs", "code"];
const EDITOR_VARIABLES: [&str; 4] = ["$EDITOR", "${EDITOR}", "\"$EDITOR\"", "\"${EDITOR}\""];
/// These change how an editor opens its file, and nothing else.
const EDITOR_FLAGS: [&str; 5] = ["-w", "-nw", "--wait", "-r", "-n"];
/// With one of these unquoted, only the shell knows which file is meant.
const SHELL_SYNTAX: &[u8] = b"|;&<>()*?[{";
/// The spellings of the home, each with what means the same.
const HOMES: [(&str, &str); 6] = [
    ("$HOME/", "~/"),
    ("${HOME}/", "~/"),
    ("\"$HOME\"/", "~/"),
    ("\"${HOME}\"/", "~/"),
    ("\"$HOME/", "~/\""),
    ("\"${HOME}/", "~/\""),
];
const NO_TEXT: &str = "it opens an editor, and the page does not show the file";

/// The file that a fence shows, by its language, its title or its include.
pub(crate) fn shown_in(block: &Block, is_selected: bool, settings: &Settings) -> Option<PathBuf> {
    for source in &settings.page.page_files {
        if let PageFiles::Language { language, path } = source
            && block.language().as_ref() == Some(language)
        {
            let titled = titled_path(block).filter(|path| looks_like_path(path));
            let follows_titles = settings.page.page_files.contains(&PageFiles::Title);
            return titled.filter(|_| follows_titles).or(Some(path.clone()));
        }
    }
    let mut sources = settings.page.page_files.iter().filter(|_| !is_selected);
    let has_titles = sources.clone().any(|source| *source == PageFiles::Title);
    titled_path(block).filter(|_| has_titles).or_else(|| {
        sources.find_map(|source| match source {
            PageFiles::Included(path) if block.is_included => Some(path.clone()),
            _ => None,
        })
    })
}

/// A fence's title, if that is a relative path without blanks.
pub(crate) fn titled_path(block: &Block) -> Option<PathBuf> {
    let title = block.title()?;
    let path = PathBuf::from(&title);
    let is_file = matches!(path.components().next_back(), Some(Component::Normal(_)))
        && !title.ends_with('/');
    let is_path = is_file && path.is_relative() && !title.contains(char::is_whitespace);
    is_path.then_some(path)
}

pub(crate) fn looks_like_path(path: &Path) -> bool {
    path.to_string_lossy().contains(['.', '/'])
}

/// Whether a word is no mere word of a sentence. `Makefile` is none.
pub(crate) fn looks_like_file_name(word: &Path) -> bool {
    let text = word.to_string_lossy();
    looks_like_path(word)
        || text
            .strip_suffix("file")
            .is_some_and(|stem| !stem.is_empty())
}

pub(crate) fn plan_fence(data: DataBlock, scope: &mut Scope, notes: &mut Notes) {
    let path = data.path;
    let what = Selector::of(&data.block);
    notes.list_idle(
        data.line,
        what.label(),
        format!("the file {}", path.display()),
    );
    let label = format!("file {}", path.display());
    let content = match data.block.whole_file {
        Some(file) => file
            .text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n"),
        None => data.block.body.text,
    };
    let options = &scope.context.options;
    scope.push(
        data.line,
        Kind::File,
        &label,
        options,
        Task::PageFile { path, content },
    );
}

/// Why a script's command is left out. A script shows no file.
pub(crate) fn reason_to_skip(command: &str, settings: &Settings) -> Option<String> {
    let is_editor = settings.page.page_files.contains(&PageFiles::Editor) && opens_editor(command);
    is_editor.then(|| NO_TEXT.to_owned())
}

/// Turns the editors among the commands of a section into files.
pub(crate) fn plan_editors(steps: &mut [Step], settings: &Settings) {
    if settings.page.page_files.contains(&PageFiles::Editor) {
        for index in 0..steps.len() {
            if is_command(&steps[index]) && opens_editor(&steps[index].label) {
                replace_editor(steps, index);
            }
        }
    }
}

/// Lets a `cat` write its file only where that is an input. Any other is a check, since the file
/// is what an earlier command should have made. `steps` are all of a case's.
pub(crate) fn plan_cats(steps: &mut [Step], settings: &Settings) {
    if !settings.page.page_files.contains(&PageFiles::Cat) {
        return;
    }
    let mut last_mentions = HashMap::new();
    for (index, step) in steps.iter().enumerate() {
        if printed_file(&step.label).is_none() {
            last_mentions
                .extend(names_in(step.commands_text()).map(|name| (name.to_owned(), index)));
        }
    }
    let mut named_in_block = HashSet::new();
    // A file that a command has named before any `cat` is that command's to make.
    let mut is_supplied = HashMap::new();
    let mut holds_earlier_output = false;
    for index in 0..steps.len() {
        let block = steps[index].block;
        if index > 0 && steps[index - 1].block != block {
            named_in_block.clear();
        }
        let is_followed = steps
            .get(index + 1)
            .is_some_and(|next| next.block == block && next.kind == Kind::Command);
        let step = &mut steps[index];
        let label = Arc::clone(&step.label);
        let is_input = |path: &PathBuf| {
            let text = path.to_string_lossy();
            let name = names_in(&text).last().unwrap_or_default();
            !named_in_block.contains(name)
                && is_supplied.get(name) != Some(&false)
                && (is_followed || last_mentions.get(name).is_some_and(|last| *last > index))
        };
        let path = printed_file(&label)
            .filter(is_input)
            .filter(|_| step.kind == Kind::Command);
        if let Some(run) = run_of(step) {
            let content = shown_text(run).filter(|_| !holds_earlier_output);
            run.shows_file = path
                .zip(content)
                .map(|(path, content)| ShownFile { path, content });
            holds_earlier_output = run.joins_next;
        }
        let supplies = step.run().is_some_and(|run| run.shows_file.is_some());
        for name in names_in(step.commands_text()) {
            is_supplied.entry(name.to_owned()).or_insert(supplies);
            named_in_block.extend((!supplies).then(|| name.to_owned()));
        }
    }
}

/// What may be the last part of a path in `command`.
pub(crate) fn names_in(command: &str) -> impl Iterator<Item = &str> {
    let ends_name = |sign: char| !sign.is_alphanumeric() && !"._-+~".contains(sign);
    command.split(ends_name).filter(|name| !name.is_empty())
}

fn is_command(step: &Step) -> bool {
    step.kind == Kind::Command && matches!(step.task, Task::Run(_))
}

fn replace_editor(steps: &mut [Step], index: usize) {
    let path = edited_file(&steps[index].label);
    let mut source = index;
    let mut content = run_of(&mut steps[index]).and_then(|run| shown_text(run));
    if content.is_none()
        && let Some(next) = steps.get_mut(index + 1).filter(|next| is_command(next))
        && path.is_some()
        && printed_file(&next.label) == path
        && let Some(cat) = run_of(next)
    {
        content = shown_text(cat);
        if content.is_some() {
            cat.expectation = None;
            source = index + 1;
        }
    }
    let ends_output = run_of(&mut steps[index]).is_some_and(|run| !run.joins_next);
    if ends_output || source > index {
        // The output that the commands before would have shared is the file's text.
        for earlier in steps[..index].iter_mut().rev() {
            match run_of(earlier) {
                Some(run) if run.joins_next => {
                    run.joins_next = false;
                    run.has_lost_fence = true;
                }
                _ => break,
            }
        }
    }
    let step = &mut steps[index];
    if let (Some(path), Some(content)) = (path, content) {
        step.kind = Kind::File;
        step.task = Task::PageFile { path, content };
    } else {
        step.task = Task::Skip(NO_TEXT.to_owned());
    }
}

/// The file's text, if the page shows one and not a failure.
fn shown_text(run: &Run) -> Option<String> {
    let shown = run.expectation.as_ref()?;
    if shown.output.starts_with("cat: ") || shown.status.is_some_and(|status| status != 0) {
        return None;
    }
    let mut lines: Vec<_> = shown.output.lines().collect();
    // A comment is the file's unless a blank line sets it apart from the text above.
    let mut comments = shown.commentary.lines().peekable();
    if lines.is_empty()
        && comments
            .peek()
            .is_some_and(|first| !first.trim().is_empty())
    {
        lines.extend(shown.commentary.trim_end().lines());
    } else {
        lines.extend(comments.take_while(|line| !line.trim().is_empty()));
    }
    if lines.is_empty() {
        return None;
    }
    let prompts = Prompts::default();
    let mut text = String::new();
    for line in lines {
        match line.strip_prefix('\\') {
            Some(protected) if session::reads_as_syntax(line, &prompts) => text += protected,
            _ => text += line,
        }
        text.push('\n');
    }
    Some(text)
}

/// The words after a command's first, if none needs the shell.
fn plain_arguments(text: &str) -> Option<Vec<String>> {
    let mut text = text.to_owned();
    for (home, tilde) in HOMES {
        if let Some(rest) = text.trim_start().strip_prefix(home) {
            text = format!("{tilde}{rest}");
        }
    }
    if text.contains(['$', '`']) {
        return None;
    }
    let words = words::split(&text, SHELL_SYNTAX).ok()?;
    let is_literal = words.iter().all(|word| word.literal().is_some());
    is_literal.then(|| words.iter().map(Word::text).collect())
}

fn first_word(command: &str) -> (&str, &str) {
    let command = command.trim();
    command.split_once([' ', '\t']).unwrap_or((command, ""))
}

/// FILE, if the command is a plain `cat FILE`.
pub(crate) fn printed_file(command: &str) -> Option<PathBuf> {
    let ("cat", rest) = first_word(command) else {
        return None;
    };
    match plain_arguments(rest)?.as_slice() {
        [file] if !file.is_empty() && !file.starts_with('-') => Some(file.into()),
        _ => None,
    }
}

/// Whether the command would wait for a person. `vim --version` does not.
pub(crate) fn opens_editor(command: &str) -> bool {
    let (program, rest) = first_word(command);
    if !EDITORS.contains(&program) && !EDITOR_VARIABLES.contains(&program) {
        return false;
    }
    let Ok(words) = words::split(rest, b"|;&<>") else {
        return false;
    };
    let is_other_flag = |word: String| word.starts_with('-') && !EDITOR_FLAGS.contains(&&*word);
    !words.iter().map(Word::text).any(is_other_flag)
}

fn edited_file(command: &str) -> Option<PathBuf> {
    let mut arguments = plain_arguments(first_word(command).1)?;
    arguments.retain(|argument| !argument.starts_with(['-', '+']));
    match arguments.as_slice() {
        [file] if Path::new(file).file_name().is_some() => Some(file.into()),
        _ => None,
    }
}
