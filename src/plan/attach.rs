//! The second pass: gives each block the directives before it and the output that is shown after it.

use std::path::PathBuf;
use std::sync::Arc;

use super::dialect::Blocks;
use super::directives::{has_body, names};
use super::error::{PlanWarning, Unchecked};
use super::marks::{Mark, Marks};
use super::scope::Context;
use super::select::{self, Content};
use super::split::Section;
use super::{Answer, Notes, Options, PlanError, Regions, Selector, page_files, regions};
use crate::document::{
    Block, Body, CramBlock, Directive, Heading, Include, Item, Markup, Region, Stray, Verb,
};
use crate::settings::cue::{self, Cued};

/// How `--output-language` names a fence without a language.
pub(crate) const NO_LANGUAGE: &str = "none";
/// A fence of this language is surely meant to be compared.
pub(crate) const OUTPUT_LANGUAGE: &str = "output";

/// A fence of one of these prints nothing, so an output below it is not its own.
const DATA_LANGUAGES: [&str; 13] = [
    "text",
    "txt",
    "json",
    "yaml",
    "yml",
    "toml",
    "ini",
    "xml",
    "csv",
    "diff",
    "markdown",
    "md",
    OUTPUT_LANGUAGE,
];
const SECOND_OUTPUT: &str =
    "this output cannot be compared, because the block before it has its output already";

/// A part of a document, with all that other parts say about it.
pub(crate) enum Entry {
    Heading(Heading),
    Block(Box<CodeBlock>),
    /// A block that `file` or `check-file` names.
    File(DataBlock),
    /// A block that `--page-files` writes.
    PageFile(DataBlock),
    Region(regions::NamedRegion),
    /// A directive that is a step by itself.
    Directive(Directive),
    Include(Include),
    Cram(CramBlock),
    Stray(Stray),
}

pub(crate) struct CodeBlock {
    pub block: Block,
    pub content: Content,
    pub options: Arc<Options>,
    pub answers: Vec<Answer>,
    pub output: Option<ShownOutput>,
}

pub(crate) struct DataBlock {
    pub verb: Verb,
    pub line: usize,
    pub path: PathBuf,
    pub block: Block,
}

/// Expected output that stands apart from its commands.
pub(crate) struct ShownOutput {
    pub line: usize,
    pub body: Body,
    /// A fence holds what all commands of the block print, and `output` what the last one does.
    pub is_for_all_commands: bool,
    /// Whether its text cannot be known, for which its own block is invalid.
    pub is_unknown: bool,
}

/// A `calls` without a body, which people may take to mean the next block, as `output` does.
struct BareCalls {
    line: usize,
    name: String,
}

struct Attacher<'a> {
    context: &'a Context<'a>,
    notes: &'a mut Notes,
    entries: Vec<Entry>,
    marks: Marks,
    /// The index of the block that an `output` directive would belong to.
    last_commands: Option<usize>,
    /// Whether no heading or other code has come since that block.
    follows_commands: bool,
    /// Whether the last block was the output fence of that one.
    follows_output: bool,
    /// Whether that block runs, and no heading has come since.
    is_below_commands: bool,
    /// Whether code that may have output of its own has come since that block.
    is_past_program: bool,
    /// Whether a region has shown a command.
    has_region_commands: bool,
    bare_calls: Option<BareCalls>,
}

/// The entries of each section.
pub(crate) fn attach(
    items: Vec<Item>,
    sections: &[(Section, Context)],
    notes: &mut Notes,
) -> Vec<Vec<Entry>> {
    let mut attacher = Attacher {
        context: &sections[0].1,
        notes,
        entries: Vec::new(),
        marks: Marks::default(),
        last_commands: None,
        follows_commands: false,
        follows_output: false,
        is_below_commands: false,
        is_past_program: false,
        has_region_commands: false,
        bare_calls: None,
    };
    let mut items = items.into_iter();
    let mut starts = Vec::new();
    for (section, context) in sections {
        attacher.context = context;
        starts.push(attacher.entries.len());
        items
            .by_ref()
            .take(section.length)
            .for_each(|item| attacher.add(item));
    }
    if let Some(mark) = attacher.marks.directives.first() {
        let error = PlanError::NoBlock(mark.verb.name());
        attacher.notes.error(mark.line, error);
    }
    let own = starts
        .into_iter()
        .rev()
        .map(|start| attacher.entries.split_off(start));
    Vec::from_iter(own).into_iter().rev().collect()
}

impl Attacher<'_> {
    fn add(&mut self, item: Item) {
        match item {
            Item::Block(block) => self.block(block),
            Item::Directive(directive) => {
                let line = directive.line;
                if let Err(error) = self.directive(directive) {
                    self.notes.error(line, error);
                }
            }
            Item::Region(region) => self.region(region),
            Item::Heading(heading) => {
                let text = heading.text.to_lowercase();
                let is_below =
                    self.is_below_commands && (text.contains("output") || text.contains("result"));
                self.push(Entry::Heading(heading));
                self.is_below_commands = is_below;
            }
            // There it is a paragraph, and prose parts no block from its output.
            Item::Include(include)
                if matches!(self.context.markup, Markup::Markdown | Markup::Mdx) =>
            {
                self.entries.push(Entry::Include(include));
            }
            Item::Include(include) => self.push(Entry::Include(include)),
            Item::Cram(block) => self.push(Entry::Cram(block)),
            Item::Stray(stray) => self.push(Entry::Stray(stray)),
        }
    }

    fn push(&mut self, entry: Entry) {
        self.follows_commands = false;
        self.is_below_commands = false;
        self.entries.push(entry);
    }

    fn region(&mut self, region: Region) {
        let Some(region) = regions::name(region, &mut self.marks, self.context, self.notes) else {
            return;
        };
        let follows_unselected_session = self.last_commands().is_some_and(|code| {
            matches!(code.content, Content::Unselected)
                && select::is_session(&code.block, &code.options.rules.prompts)
        });
        if follows_unselected_session
            && self.context.dialect.regions == Regions::Strict
            && region.reads_output()
        {
            let what = Unchecked::AfterIdleBlock("shell/command-output");
            return self.notes.unchecked(region.line(), &what);
        }
        if region.shows_command() {
            self.last_commands = None;
            self.has_region_commands = true;
        }
        self.push(Entry::Region(region));
    }

    fn directive(&mut self, directive: Directive) -> Result<(), PlanError> {
        match directive.verb {
            Verb::Set | Verb::SkipLinks => Ok(()),
            Verb::Output if !directive.words.is_empty() => Err(PlanError::Usage("output")),
            Verb::Output if has_body(&directive) => self.output(ShownOutput {
                line: directive.line,
                body: directive.body,
                is_for_all_commands: false,
                is_unknown: false,
            }),
            Verb::Lacks | Verb::Changes => self.check_of_block(directive),
            Verb::Run | Verb::Skip | Verb::Input | Verb::Output | Verb::File | Verb::CheckFile => {
                self.marks.add(&directive, self.notes)
            }
            _ => {
                if directive.verb == Verb::Calls {
                    self.bare_calls = BareCalls::of(&directive);
                }
                self.entries.push(Entry::Directive(directive));
                Ok(())
            }
        }
    }

    fn block(&mut self, block: Block) {
        if block.is_aside {
            self.aside(block);
        } else {
            self.code(block);
        }
    }

    /// One that is neither commands nor output is like prose: it parts no fence from its output,
    /// and a `skip` above it is for the fence below.
    fn aside(&mut self, block: Block) {
        let options = &self.context.options;
        let content = select::read(&block, &Marks::default(), options, self.context);
        let is_idle = matches!(content, Content::Unselected | Content::Unprompted);
        let is_prose = is_idle && !holds_commands(&block, &content, options);
        let is_skip = |mark: &Mark| mark.verb == Verb::Skip;
        let waiting = (is_prose && self.marks.directives.iter().all(is_skip))
            .then(|| std::mem::take(&mut self.marks));
        let is_between = is_idle && self.follows_commands && !self.marks.names_block();
        let commands = self.last_commands;
        self.code(block);
        if let Some(marks) = waiting {
            self.marks = marks;
        }
        if is_between
            && let Some(Entry::Block(code)) = commands.and_then(|index| self.entries.get(index))
            && !code.block.is_aside
            && code.output.is_none()
        {
            self.is_past_program |= self.last_commands != commands;
            self.last_commands = commands;
            self.follows_commands = true;
            self.is_below_commands = true;
        }
    }

    fn code(&mut self, block: Block) {
        let marks = std::mem::take(&mut self.marks);
        // What the page leaves out is no file and no output, and parts no block from its output.
        if block.left_out.is_some() {
            let content = select::read(&block, &marks, &self.context.options, self.context);
            return self.idle(block, content);
        }
        let bare_calls = self.bare_calls.take();
        let follows_commands = std::mem::take(&mut self.follows_commands);
        let is_adjacent = follows_commands | std::mem::take(&mut self.follows_output);
        if let Some(mark) = marks.data_directive() {
            return self.data_block(DataBlock {
                verb: mark.verb,
                line: mark.line,
                path: marks.path,
                block,
            });
        }
        let options = marks.options(self.context, self.notes);
        let mut content = select::read(&block, &marks, &options, self.context);
        if !marks.names_block() {
            let is_selected = !matches!(content, Content::Unselected);
            let is_named_output = self.is_only_for_output(&block);
            // A session is a check, whatever the words before it say.
            let is_session = is_selected && select::is_session(&block, &options.rules.prompts);
            match cue::read(&self.context.settings.page.cues, &block.lead) {
                Some(Cued::File(path)) if !is_session && !is_named_output => {
                    let is_check = content.runs()
                        || follows_commands && self.is_output_fence(&block, is_selected);
                    // In "as follows", the last word must not turn a check into a file.
                    if !is_check || page_files::looks_like_file_name(&path) {
                        return self.page_file(path, block);
                    }
                }
                Some(Cued::Output) if !is_session => return self.cued_output(block, is_adjacent),
                _ => {}
            }
            if follows_commands && self.is_output_fence(&block, is_selected) {
                return self.output_fence(block);
            }
            if is_named_output && self.is_below_commands {
                match self
                    .last_commands()
                    .map(|commands| commands.has_room_for_output())
                {
                    Some(true) if !self.is_past_program => return self.output_fence(block),
                    _ if is_adjacent => return self.invalid(block, SECOND_OUTPUT.to_owned()),
                    _ => self.notes.warn(block.line, PlanWarning::DistantOutput),
                }
            }
            if let Some(path) = page_files::shown_in(&block, is_selected, &self.context.settings) {
                return self.page_file(path, block);
            }
            if is_named_output {
                let follows_idle = matches!(self.entries.last(), Some(Entry::Block(last)) if matches!(last.content, Content::Unprompted));
                if follows_idle {
                    self.notes.unchecked(block.line, &Unchecked::AfterScript);
                }
                content = Content::Unselected;
            }
            if let Some(BareCalls { line, name }) = bare_calls
                && matches!(content, Content::Unselected)
                && block.line <= line + 2
                && block.body.text.split_whitespace().next() == Some(&name)
            {
                self.notes.error(line, PlanError::BareCalls(name));
            }
        }
        self.is_past_program |= block
            .language()
            .is_some_and(|language| !DATA_LANGUAGES.contains(&&*language));
        if holds_commands(&block, &content, &options) {
            self.is_past_program = false;
            self.last_commands = Some(self.entries.len());
            self.follows_commands = content.runs();
            self.is_below_commands = content.runs();
        }
        self.entries.push(Entry::Block(Box::new(CodeBlock {
            block,
            content,
            options,
            answers: marks.answers,
            output: None,
        })));
    }

    fn page_file(&mut self, path: PathBuf, block: Block) {
        match block.unknown.clone() {
            Some(cause) => self.invalid(block, cause),
            None => self.entries.push(Entry::PageFile(DataBlock {
                verb: Verb::File,
                line: block.line,
                path,
                block,
            })),
        }
    }

    /// Compares a block that a cue calls output, or else says why not.
    fn cued_output(&mut self, block: Block, is_adjacent: bool) {
        let is_near = !self.is_past_program;
        let before = self.last_commands();
        let has_room = before
            .as_ref()
            .is_some_and(|code| code.has_room_for_output());
        let line = block.line;
        match before.map(|code| &code.content) {
            Some(Content::Skipped(_) | Content::Invalid(..)) if is_near => {}
            Some(Content::Unprompted) if is_near => {
                self.notes.unchecked(line, &Unchecked::AfterScript);
            }
            Some(content) if content.runs() && is_near && has_room => {
                return self.output_fence(block);
            }
            Some(content) if content.runs() && is_adjacent => {
                self.notes.unchecked(line, &Unchecked::SecondCuedOutput);
            }
            Some(content) if content.runs() => self.notes.warn(line, PlanWarning::DistantOutput),
            _ => self.notes.warn(line, PlanWarning::CuedOutputOfNothing),
        }
        let what = Selector::of(&block);
        (self.notes).list_idle(line, what.label(), "output that is not compared");
    }

    /// For a block that is no commands, but that a check or a file needs.
    fn invalid(&mut self, block: Block, cause: String) {
        self.idle(block, Content::Invalid(0, cause));
    }

    fn idle(&mut self, block: Block, content: Content) {
        self.entries.push(Entry::Block(Box::new(CodeBlock {
            block,
            content,
            options: Arc::clone(&self.context.options),
            answers: Vec::new(),
            output: None,
        })));
    }

    fn data_block(&mut self, data: DataBlock) {
        let label = format!("{} {}", data.verb.name(), data.path.display());
        let detail = format!("data for `{}`", label.trim_end());
        let what = Selector::of(&data.block);
        self.notes.list_idle(data.block.line, what.label(), detail);
        let unknown = data.block.unknown.clone();
        if data.verb == Verb::Output {
            let output = ShownOutput::of(&data.block, data.line, false);
            if let Err(error) = self.output(output) {
                self.notes.error(data.line, error);
            }
        } else if unknown.is_none() {
            return self.entries.push(Entry::File(data));
        }
        if let Some(cause) = unknown {
            self.invalid(data.block, cause);
        }
    }

    fn last_commands(&mut self) -> Option<&mut CodeBlock> {
        match self.entries.get_mut(self.last_commands?)? {
            Entry::Block(block) => Some(block),
            _ => None,
        }
    }

    /// Gives the body of an `output` directive to the last block of commands.
    fn output(&mut self, output: ShownOutput) -> Result<(), PlanError> {
        self.follows_commands = false;
        let commands = self.last_commands().ok_or(PlanError::NoCommand("output"))?;
        if matches!(commands.content, Content::Unselected | Content::Unprompted) {
            self.notes
                .unchecked(output.line, &Unchecked::AfterIdleBlock("output"));
        } else if commands.content.runs() {
            let is_blank = |earlier: &ShownOutput| earlier.body.text.trim().is_empty();
            if !commands.output.as_ref().is_none_or(is_blank) {
                return Err(PlanError::OutputTwice);
            }
            commands.output = Some(output);
        }
        Ok(())
    }

    /// After a block that does not run, `lacks` or `changes` would judge an older one.
    fn check_of_block(&mut self, directive: Directive) -> Result<(), PlanError> {
        let verb = directive.verb.name();
        let has_region_commands = self.has_region_commands;
        match self.last_commands().map(|block| &block.content) {
            None if !has_region_commands => return Err(PlanError::NoCommand(verb)),
            Some(Content::Unselected | Content::Unprompted) => {
                self.notes
                    .unchecked(directive.line, &Unchecked::AfterIdleBlock(verb));
            }
            _ => self.entries.push(Entry::Directive(directive)),
        }
        Ok(())
    }

    /// Whether the fence never runs, even if its language is selected too.
    fn is_only_for_output(&self, block: &Block) -> bool {
        matches!(self.context.dialect.blocks, Blocks::Pasted)
            && block.language().as_deref() == Some(OUTPUT_LANGUAGE)
    }

    fn is_output_fence(&mut self, block: &Block, is_selected: bool) -> bool {
        let is_named_output = self.is_only_for_output(block);
        let Some(commands) = self.last_commands() else {
            return false;
        };
        let options = &commands.options;
        // Where one language holds both sessions and their output, the prompt tells them apart.
        let is_session = is_selected && select::is_session(block, &options.rules.prompts);
        !commands.content.shows_output()
            && (is_named_output || has_output_language(block, options) && !is_session)
    }

    fn output_fence(&mut self, block: Block) {
        let Some(commands) = self.last_commands() else {
            return;
        };
        let detail = format!("the output of the block at line {}", commands.block.line);
        let is_for_all_commands = !commands.content.shows_output();
        commands.output = Some(ShownOutput::of(&block, block.line, is_for_all_commands));
        self.follows_output = true;
        match block.unknown.clone() {
            Some(cause) => self.invalid(block, cause),
            None => self
                .notes
                .list_idle(block.line, Selector::of(&block).label(), detail),
        }
    }
}

impl CodeBlock {
    fn has_room_for_output(&self) -> bool {
        let is_last_shown = match &self.content {
            Content::Session(all) => all
                .last()
                .is_some_and(|last| !last.transcript.lines.is_empty()),
            _ => false,
        };
        self.output.is_none() && !is_last_shown
    }
}

impl ShownOutput {
    fn of(block: &Block, line: usize, is_for_all_commands: bool) -> Self {
        Self {
            line,
            body: block.body.clone(),
            is_for_all_commands,
            is_unknown: block.unknown.is_some(),
        }
    }
}

impl BareCalls {
    fn of(directive: &Directive) -> Option<Self> {
        if has_body(directive) {
            return None;
        }
        Some(Self {
            line: directive.line,
            name: names(directive).ok()?.into_iter().next()?,
        })
    }
}

fn has_output_language(block: &Block, options: &Options) -> bool {
    let language = match Selector::of(block) {
        Selector::Language(language) => language,
        Selector::BareFences => NO_LANGUAGE.to_owned(),
        Selector::IndentedBlocks => return false,
    };
    options.output_languages.contains(&language)
}

/// Whether a reader takes the block for commands, whether or not they run.
fn holds_commands(block: &Block, content: &Content, options: &Options) -> bool {
    match content {
        Content::Session(exchanges) => !exchanges.is_empty(),
        Content::Unselected => {
            let language = block.language().unwrap_or_default();
            select::is_shell_language(&language)
                || select::is_session(block, &options.rules.prompts)
        }
        Content::Script(_) | Content::Skipped(_) | Content::Unprompted | Content::Invalid(..) => {
            true
        }
    }
}
