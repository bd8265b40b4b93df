//! What the pages of a project hold: their sessions, and what stands after each.

use std::collections::{BTreeMap, BTreeSet};

use super::project::Programs;
use super::prompts;
use crate::document::{Block, Document, Item};
use crate::plan::select::{first_line, is_session, is_shell_language};
use crate::plan::{NO_LANGUAGE, OUTPUT_LANGUAGE, Selector, page_files};
use crate::syntax::prompt::Prompts;
use crate::syntax::script::Command;
use crate::syntax::session::{self, Exchange};

/// These show output, markup or another shell's commands, even where a line starts with `$`.
const NEVER_RUN: [&str; 12] = [
    OUTPUT_LANGUAGE,
    "error",
    "diff",
    "markdown",
    "md",
    "rst",
    "powershell",
    "ps1",
    "pwsh",
    "cmd",
    "bat",
    "doscon",
];
/// These say nothing about what a fence holds.
const PLAIN_LANGUAGES: [&str; 5] = [NO_LANGUAGE, "text", "txt", "plain", "plaintext"];
pub(crate) const OUTPUT_LANGUAGES: [&str; 4] =
    [OUTPUT_LANGUAGE, "error", "stdout", "console-output"];
pub(crate) const OTHER_COMMENT: &str = "//";

pub(crate) struct Survey<'a> {
    pub prompts: Vec<String>,
    pub has_other_comments: bool,
    pub selectors: BTreeSet<Selector>,
    pub output_languages: BTreeSet<String>,
    pub pages: Vec<Page<'a>>,
    /// Those of the shell blocks without a prompt.
    pub script_languages: BTreeSet<String>,
}

pub(crate) struct Page<'a> {
    pub document: &'a Document,
    pub sessions: Vec<Session<'a>>,
}

pub(crate) struct Session<'a> {
    /// Empty, if it does not parse.
    pub exchanges: Vec<Exchange>,
    /// The code blocks on either side, unless a heading comes between.
    pub before: Option<&'a Block>,
    pub after: Option<&'a Block>,
}

/// A block with its neighbours.
pub(crate) struct Placed<'a> {
    pub block: &'a Block,
    pub before: Option<&'a Block>,
    after: Option<&'a Block>,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(documents: &[&'a Document], programs: &Programs) -> Self {
        let placed: Vec<_> = documents
            .iter()
            .map(|document| blocks_of(document))
            .collect();
        let all = placed.iter().flatten().map(|placed| placed.block);
        let candidates: Vec<_> = all.filter(|block| may_run(block)).collect();
        let shell_like = candidates
            .iter()
            .copied()
            .filter(|block| is_shell_like(block));
        let prompt_texts = prompts::find(&shell_like.collect::<Vec<_>>(), programs);
        let mut prompts = Prompts::new(&prompt_texts);
        let has_other_comments = candidates
            .iter()
            .any(|block| has_other_comment(block, &prompts));
        if has_other_comments {
            prompts = prompts.with_comment_marks(&[OTHER_COMMENT.to_owned()]);
        }
        let mut survey = Self {
            prompts: prompt_texts,
            has_other_comments,
            selectors: selectors(&candidates, &prompts),
            output_languages: BTreeSet::new(),
            pages: Vec::new(),
            script_languages: BTreeSet::new(),
        };
        for (document, blocks) in documents.iter().zip(placed) {
            survey.add_page(document, blocks, &prompts);
        }
        survey.find_output_languages(&prompts);
        survey
    }

    fn add_page(&mut self, document: &'a Document, blocks: Vec<Placed<'a>>, prompts: &Prompts) {
        let mut sessions = Vec::new();
        for Placed {
            block,
            before,
            after,
        } in blocks
        {
            let text = &block.body.text;
            if session::has_prompt(text, prompts) {
                if self.selectors.contains(&Selector::of(block)) {
                    let exchanges = session::parse(text, prompts).unwrap_or_default();
                    sessions.push(Session {
                        exchanges,
                        before,
                        after,
                    });
                }
            } else if is_shell_language(&language_of(block)) {
                self.script_languages.insert(language_of(block));
                let next = after.map(language_of);
                self.output_languages
                    .extend(next.filter(|next| OUTPUT_LANGUAGES.contains(&&**next)));
            }
        }
        self.pages.push(Page { document, sessions });
    }

    /// A plain fence after a command may hold anything, so it counts only where that is a habit.
    fn find_output_languages(&mut self, prompts: &Prompts) {
        let mut with_own_output = 0;
        let mut followers: BTreeMap<String, usize> = BTreeMap::new();
        for session in self.sessions() {
            if session.shows_output() {
                with_own_output += 1;
            } else if let Some(next) = session.after
                && next.info.is_some()
                && !(may_run(next) && session::has_prompt(&next.body.text, prompts))
                && !page_files::titled_path(next)
                    .is_some_and(|path| page_files::looks_like_path(&path))
            {
                *followers.entry(language_of(next)).or_default() += 1;
            }
        }
        for (language, count) in followers {
            let is_habit = PLAIN_LANGUAGES.contains(&&*language) && count * 3 >= with_own_output;
            if is_habit || OUTPUT_LANGUAGES.contains(&&*language) {
                self.output_languages.insert(language);
            }
        }
    }

    pub(crate) fn sessions(&self) -> impl Iterator<Item = &Session<'a>> {
        self.pages.iter().flat_map(|page| &page.sessions)
    }

    pub(crate) fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.sessions().flat_map(|session| &session.exchanges)
    }

    /// The fence that will be compared with the session's output.
    pub(crate) fn output_fence(&self, session: &Session<'a>) -> Option<&'a Block> {
        let next = session.after.filter(|_| !session.shows_output())?;
        self.output_languages
            .contains(&language_of(next))
            .then_some(next)
    }

    /// Each command with the output that is shown for it, which in a fence may be another's too.
    pub(crate) fn shown_outputs(&self) -> Vec<(&Exchange, &str)> {
        let mut all = Vec::new();
        for session in self.sessions() {
            let fence = self.output_fence(session).map(|fence| &*fence.body.text);
            all.extend(
                session
                    .exchanges
                    .iter()
                    .map(|one| (one, fence.unwrap_or(&one.transcript.output))),
            );
        }
        all
    }
}

impl Page<'_> {
    pub(crate) fn programs(&self) -> BTreeSet<String> {
        let exchanges = self.sessions.iter().flat_map(|session| &session.exchanges);
        exchanges
            .flat_map(|exchange| programs_of(&exchange.command))
            .collect()
    }

    /// With the blocks of a cram test, which need no settings.
    pub(crate) fn session_count(&self) -> usize {
        let is_cram = |item: &&Item| matches!(item, Item::Cram(_));
        self.sessions.len() + self.document.items.iter().filter(is_cram).count()
    }
}

impl Session<'_> {
    fn shows_output(&self) -> bool {
        let mut transcripts = self.exchanges.iter().map(|exchange| &exchange.transcript);
        transcripts.any(|transcript| !transcript.output.is_empty())
    }
}

pub(crate) fn blocks_of(document: &Document) -> Vec<Placed<'_>> {
    let mut blocks: Vec<Placed> = Vec::new();
    let mut before = None;
    for item in &document.items {
        match item {
            Item::Block(block) => {
                if let (Some(previous), Some(_)) = (blocks.last_mut(), before) {
                    previous.after = Some(block);
                }
                blocks.push(Placed {
                    block,
                    before,
                    after: None,
                });
                before = Some(block);
            }
            Item::Heading(_) | Item::Region(_) => before = None,
            _ => {}
        }
    }
    blocks
}

pub(crate) fn language_of(block: &Block) -> String {
    block.language().unwrap_or_else(|| NO_LANGUAGE.to_owned())
}

/// The names with which its simple commands start.
pub(crate) fn programs_of(command: &Command) -> impl Iterator<Item = String> + use<> {
    let commands = command.simple_commands().into_iter();
    let names = commands.filter_map(|words| words.into_iter().find(|word| !word.contains('=')));
    names.filter(|name| crate::mock::is_command_name(name) && !name.contains(['\'', '@']))
}

/// A language with other characters could not be written in a list.
pub(crate) fn is_listable(language: &str) -> bool {
    let is_plain = |character: char| character.is_alphanumeric() || "-_+.".contains(character);
    language.chars().all(is_plain)
}

pub(crate) fn may_run(block: &Block) -> bool {
    let language = language_of(block);
    !NEVER_RUN.contains(&&*language) && is_listable(&language)
}

pub(crate) fn is_plain(block: &Block) -> bool {
    PLAIN_LANGUAGES.contains(&&*language_of(block))
}

fn is_shell_like(block: &Block) -> bool {
    is_shell_language(&language_of(block)) || is_plain(block)
}

/// Whether such a line stands where only commentary can: first, or between a blank and a prompt.
fn has_other_comment(block: &Block, prompts: &Prompts) -> bool {
    let text = &block.body.text;
    let is_comment = |line: &str| line.starts_with(OTHER_COMMENT);
    if !is_shell_like(block) || !session::has_prompt(text, prompts) {
        return false;
    }
    let mut lines: Vec<_> = text.lines().collect();
    lines.retain(|line| !line.trim().is_empty());
    is_comment(first_line(block, prompts))
        || lines
            .windows(2)
            .any(|pair| is_comment(pair[0]) && prompts.strip(pair[1]).is_some())
}

/// A stray session among the blocks of a programming language does not select all of them.
fn selectors(blocks: &[&Block], prompts: &Prompts) -> BTreeSet<Selector> {
    let mut selectors = BTreeSet::new();
    let mut balances: BTreeMap<Selector, isize> = BTreeMap::new();
    for block in blocks {
        let is_session = is_session(block, prompts);
        if !is_shell_like(block) {
            *balances.entry(Selector::of(block)).or_default() += if is_session { 1 } else { -1 };
        } else if is_session {
            selectors.insert(Selector::of(block));
        }
    }
    balances.retain(|_, balance| *balance >= 0);
    selectors.extend(balances.into_keys());
    selectors
}
