//! What a page's blocks seem to be. These are guesses, which only say what is worth a trial.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::change::{Change, Changes};
use super::surroundings::Tree;
use crate::cli::init::survey::{self, Placed, language_of};
use crate::cli::init::{Found, Programs, RcFile};
use crate::document::Block;
use crate::plan::select::is_shell_language;
use crate::plan::{Selector, page_files};
use crate::sandbox::is_baseline;
use crate::settings::cue;
use crate::syntax::prompt::Prompts;
use crate::syntax::script::{self, Command};
use crate::syntax::session;

/// A phrase with one of these need not recur to be worth a trial.
const OUTPUT_WORDS: &str = "output outputs print prints see show shows give gives get return returns result results \
    produce produces yield yields display displays";
const FILE_WORDS: &str =
    "save given create file following called named containing contents put add write as in into";
/// The words of a cue for output, and those of a cue for a file before its path.
const CUE_WORDS: usize = 2;
/// A path that is further than this from the end of a paragraph does not name the block.
const MOST_WORDS_AFTER_PATH: usize = 8;

pub(super) struct Outline {
    pub path: PathBuf,
    /// What would make its blocks of commands run.
    pub selection: Changes,
    /// Each would run some blocks, and make those after them their output. The likeliest is first.
    pub outputs: Vec<Changes>,
    /// Each would write some of the files that it shows.
    pub files: Vec<Changes>,
    /// Cues for files that would take away a check here.
    pub unsafe_cues: Changes,
    pub workdirs: Vec<String>,
    pub commands: usize,
    /// The names that its commands start with.
    pub programs: BTreeSet<String>,
    /// What may be paths in its commands, but for those that it only prints.
    pub named: BTreeSet<String>,
    /// The `cat` commands that come before any other of their block, and so check none.
    pub opening_cats: BTreeSet<String>,
}

struct Listing<'a> {
    placed: Placed<'a>,
    /// None, for a block of anything else.
    commands: Vec<Command>,
    is_script: bool,
    shows_output: bool,
}

/// `is_runnable` says whether a program is the project's, or may be allowed.
pub(super) fn of(
    found: &[Found],
    prompts: &[String],
    programs: &Programs,
    is_runnable: &dyn Fn(&str) -> bool,
    tree: &Tree,
) -> Vec<Outline> {
    let prompts = Prompts::new(prompts).with_comment_marks(&[survey::OTHER_COMMENT.to_owned()]);
    let is_command = |block: &Block, name: &str| {
        is_runnable(name)
            || is_baseline(name)
            || name.contains('/') && programs.has(".", name)
            || is_shell_language(&language_of(block)) && programs.is_command(name)
    };
    let mut pages = Vec::from_iter(found.iter().map(|found| {
        let blocks = survey::blocks_of(&found.document).into_iter();
        Vec::from_iter(blocks.map(|placed| Listing::of(placed, &prompts, &is_command)))
    }));
    drop_stray_scripts(&mut pages);
    let mut phrases: BTreeMap<Change, usize> = BTreeMap::new();
    for page in &pages {
        let outputs = followers(page).filter_map(output_cue);
        for phrase in outputs.chain(file_cues(page).0.into_values()) {
            *phrases.entry(phrase).or_default() += 1;
        }
    }
    phrases.retain(|phrase, count| *count > 1 || is_usual(phrase));
    let outline = |(found, page): (&Found, &Vec<Listing>)| {
        let commands = || page.iter().flat_map(|listing| &listing.commands);
        let mut words: BTreeMap<&str, usize> = BTreeMap::new();
        for word in page.iter().flat_map(Listing::names) {
            *words.entry(word).or_default() += 1;
        }
        let (mut cued, unsafe_cues) = file_cues(page);
        cued.retain(|_, phrase| phrases.contains_key(phrase));
        Outline {
            path: found.path.clone(),
            selection: selection(page.iter()),
            outputs: outputs(page, &cued, &phrases),
            files: files(page, cued, tree),
            unsafe_cues,
            commands: commands().count(),
            workdirs: tree.workdirs(&found.path, &words),
            programs: commands().flat_map(survey::programs_of).collect(),
            named: commands()
                .filter(|command| page_files::printed_file(&command.text).is_none())
                .flat_map(|command| names_in(&command.text).map(str::to_owned))
                .collect(),
            opening_cats: page.iter().flat_map(Listing::opening_cats).collect(),
        }
    };
    found.iter().zip(&pages).map(outline).collect()
}

impl<'a> Listing<'a> {
    fn of(
        placed: Placed<'a>,
        prompts: &Prompts,
        is_command: &dyn Fn(&Block, &str) -> bool,
    ) -> Self {
        let text = &placed.block.body.text;
        let mut listing = Self {
            commands: Vec::new(),
            is_script: false,
            shows_output: false,
            placed,
        };
        let block = listing.placed.block;
        if !survey::may_run(block) {
            return listing;
        }
        if session::has_prompt(text, prompts) {
            for exchange in session::parse(text, prompts).unwrap_or_default() {
                listing.shows_output |= !exchange.transcript.output.is_empty();
                listing.commands.push(exchange.command);
            }
        } else {
            let commands = script::parse_commented(text, prompts).unwrap_or_default();
            let first = commands
                .iter()
                .find_map(|(_, command)| survey::programs_of(command).next());
            let mut names = first.into_iter().chain(opening_path(&commands));
            listing.is_script = names.any(|name| is_command(block, &name));
            if listing.is_script {
                listing
                    .commands
                    .extend(commands.into_iter().map(|(_, command)| command));
            }
        }
        listing
    }

    fn runs(&self) -> bool {
        !self.commands.is_empty()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.commands
            .iter()
            .flat_map(|command| names_in(&command.text))
    }

    fn opening_cats(&self) -> impl Iterator<Item = String> {
        let texts = self.commands.iter().map(|command| command.text.clone());
        texts.take_while(|text| page_files::printed_file(text).is_some())
    }
}

/// The program that a script starts with, if a relative path names it.
fn opening_path(commands: &[(usize, Command)]) -> Option<String> {
    let words = commands.first()?.1.simple_commands().into_iter().next()?;
    let program = words.into_iter().find(|word| !word.contains('='))?;
    (program.contains('/') && !program.starts_with('/')).then_some(program)
}

/// What may be a path in a command.
fn names_in(command: &str) -> impl Iterator<Item = &str> {
    let ends_name = |sign: char| !sign.is_alphanumeric() && !"._-+~/".contains(sign);
    command
        .split(ends_name)
        .filter(|name| !name.is_empty() && !name.starts_with('-'))
}

/// A line of Python or of output may start like a command. Outside a shell's languages, that
/// counts only where it is the rule.
fn drop_stray_scripts(pages: &mut [Vec<Listing>]) {
    let mut balances: BTreeMap<Selector, isize> = BTreeMap::new();
    for page in pages.iter() {
        for (index, listing) in page.iter().enumerate() {
            if !may_be_output(page, index) {
                let balance = balances
                    .entry(Selector::of(listing.placed.block))
                    .or_default();
                *balance += if listing.runs() { 1 } else { -1 };
            }
        }
    }
    for listing in pages.iter_mut().flatten() {
        let block = listing.placed.block;
        let is_rule = balances
            .get(&Selector::of(block))
            .is_some_and(|balance| *balance > 0);
        if !is_rule && !is_shell_language(&language_of(block)) && listing.is_script {
            listing.commands.clear();
            listing.is_script = false;
        }
    }
}

fn may_be_output(page: &[Listing], index: usize) -> bool {
    let before = index
        .checked_sub(1)
        .filter(|_| page[index].placed.before.is_some());
    before.is_some_and(|before| page[before].runs() && !page[before].shows_output)
}

fn is_follower(page: &[Listing], index: usize) -> bool {
    may_be_output(page, index) && !page[index].runs()
}

/// The blocks that stand where the output of some commands would.
fn followers<'a>(page: &'a [Listing]) -> impl Iterator<Item = &'a Block> {
    let indices = (0..page.len()).filter(|index| is_follower(page, *index));
    indices.map(|index| page[index].placed.block)
}

fn selection<'a>(listings: impl Iterator<Item = &'a Listing<'a>>) -> Changes {
    let mut changes = Changes::new();
    for listing in listings.filter(|listing| listing.is_script) {
        changes.insert(Change::Scripts);
        changes.insert(match Selector::of(listing.placed.block) {
            Selector::IndentedBlocks => Change::IndentedBlocks,
            _ => Change::Language(language_of(listing.placed.block)),
        });
    }
    changes
}

fn outputs(
    page: &[Listing],
    cued_files: &BTreeMap<usize, Change>,
    phrases: &BTreeMap<Change, usize>,
) -> Vec<Changes> {
    let mut cues = Changes::new();
    let mut languages: BTreeMap<String, usize> = BTreeMap::new();
    for block in followers(page).filter(|block| !cued_files.contains_key(&block.line)) {
        let language = language_of(block);
        // The language is the plainer setting, where it means nothing else.
        let is_plain = survey::OUTPUT_LANGUAGES.contains(&&*language);
        match output_cue(block).filter(|cue| !is_plain && phrases.contains_key(cue)) {
            Some(cue) => drop(cues.insert(cue)),
            None if block.info.is_some() && survey::is_listable(&language) => {
                *languages.entry(language).or_default() += 1;
            }
            None => {}
        }
    }
    let mut languages = Vec::from_iter(languages);
    languages.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let languages = languages
        .into_iter()
        .map(|(language, _)| [Change::OutputLanguage(language)].into());
    let cues = Some(cues).filter(|cues| !cues.is_empty());
    let before_output = (1..page.len()).filter(|index| is_follower(page, *index));
    let selection = selection(before_output.map(|index| &page[index - 1]));
    cues.into_iter()
        .chain(languages)
        .map(|output| &output | &selection)
        .collect()
}

fn output_cue(block: &Block) -> Option<Change> {
    let lead = cue::normalized(&block.lead);
    let words = Vec::from_iter(lead.split(' '));
    let phrase = words[words.len().saturating_sub(CUE_WORDS)..].join(" ");
    let is_cue = !phrase.is_empty() && !phrase.contains(cue::PATH) && RcFile::can_hold(&phrase);
    is_cue.then_some(Change::OutputCue(phrase))
}

fn is_usual(phrase: &Change) -> bool {
    let (phrase, usual) = match phrase {
        Change::OutputCue(phrase) => (phrase, OUTPUT_WORDS),
        Change::FileCue(phrase) => (phrase, FILE_WORDS),
        _ => return false,
    };
    phrase
        .split(' ')
        .any(|word| usual.split(' ').any(|one| one == word))
}

/// The cues for the blocks whose paragraph names an input, by the line of the block, and those for
/// results.
fn file_cues(page: &[Listing]) -> (BTreeMap<usize, Change>, Changes) {
    let later = BTreeSet::from_iter(page.iter().flat_map(Listing::names));
    // A file that a command names before the page shows it is that command's result. Writing it
    // would hide that the command no longer does.
    let mut is_input: BTreeMap<String, bool> = BTreeMap::new();
    let mut cues = BTreeMap::new();
    let mut for_results = Changes::new();
    for listing in page {
        for name in listing.names() {
            is_input.entry(name.to_owned()).or_insert(false);
        }
        let block = listing.placed.block;
        let words = cue::words(&block.lead);
        let path_in = |word: &String| {
            let path = word
                .trim_matches(|sign: char| ",\"'“”‘’()".contains(sign))
                .to_owned();
            (later.contains(&*path) && page_files::looks_like_path(Path::new(&path)))
                .then_some(path)
        };
        let mut last_words = words
            .iter()
            .enumerate()
            .rev()
            .take(MOST_WORDS_AFTER_PATH + 1);
        let found = last_words.find_map(|(index, word)| Some((index, path_in(word)?)));
        if let Some((index, path)) = found.filter(|_| !listing.runs() || listing.is_script) {
            let mut phrase = words[index.saturating_sub(CUE_WORDS)..].to_vec();
            phrase[index.min(CUE_WORDS)] = cue::PATH.to_owned();
            let text = phrase.join(" ").to_lowercase();
            if !*is_input.entry(path).or_insert(true) {
                for_results.insert(Change::FileCue(text));
            } else if phrase.len() > 1
                && text.matches(cue::PATH).count() == 1
                && RcFile::can_hold(&text)
            {
                cues.insert(block.line, Change::FileCue(text));
            }
        }
    }
    cues.retain(|_, cue| !for_results.contains(cue));
    (cues, for_results)
}

fn files(page: &[Listing], cued: BTreeMap<usize, Change>, tree: &Tree) -> Vec<Changes> {
    let mut sources: BTreeMap<String, usize> = BTreeMap::new();
    let mut shown: Option<&Block> = None;
    let mut made = BTreeSet::new();
    for listing in page {
        let block = listing.placed.block;
        // A script may be shown as a file, for a later command to run.
        if !listing.runs() || listing.is_script && block.is_included {
            if page_files::titled_path(block).is_some_and(|path| page_files::looks_like_path(&path))
            {
                *sources.entry("title".to_owned()).or_default() += 1;
            } else if !cued.contains_key(&block.line)
                && (block.is_included || !survey::is_plain(block))
            {
                shown = Some(block);
            }
            continue;
        }
        let is_missing = |name: &&str| {
            Path::new(name).extension().is_some()
                && !name.starts_with(['/', '~'])
                && !tree.has(name)
        };
        for name in listing.names().filter(is_missing) {
            match shown {
                Some(file) if !made.contains(name) && fits(file, name) => {
                    let source = if file.is_included {
                        "include".to_owned()
                    } else {
                        language_of(file)
                    };
                    *sources
                        .entry(format!("{source}={}", name.trim_start_matches("./")))
                        .or_default() += 1;
                }
                _ if sources
                    .keys()
                    .any(|source| source.ends_with(&format!("={name}"))) => {}
                _ => drop(made.insert(name)),
            }
        }
    }
    // Of the names for one source, only the commonest can be meant.
    let mut sources = Vec::from_iter(sources);
    sources.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut seen = BTreeSet::new();
    sources.retain(|(source, _)| seen.insert(source.split('=').next().map(str::to_owned)));
    let sources = sources
        .into_iter()
        .map(|(source, _)| [Change::PageFiles(source)].into());
    let cues = Some(Changes::from_iter(cued.into_values())).filter(|cues| !cues.is_empty());
    cues.into_iter().chain(sources).collect()
}

/// Whether a file of this name could hold the block, as `a.py` can Python and `a.yml` YAML.
fn fits(block: &Block, name: &str) -> bool {
    let language = language_of(block);
    let mut letters = language.chars();
    let extension = name.rsplit('.').next().unwrap_or_default();
    let is_short_for = extension
        .chars()
        .all(|sign| letters.any(|letter| letter == sign));
    block.is_included || survey::is_listable(&language) && is_short_for
}
