//! MDX and MyST in terms that CommonMark knows, in one pass over the lines.
//!
//! Both nest Markdown where CommonMark sees none. In MDX it stands inside elements, at any
//! indentation and without blank lines; in MyST, inside the fences of directives. So the
//! indentation that means nothing is taken away, and tags and such fences give way to placeholders.
//! Only as much of the block structure is followed as that needs: the parser still decides what
//! each line is.
//!
//! The same pass mends a fence that CommonMark would miss: one in a block of HTML, one that is
//! indented too far under a line of text, and one with an invisible character.

mod containers;
mod islands;
mod jsx;

pub(crate) use containers::{continuation, item_marker};
pub(crate) use islands::{Island, IslandKind};

use super::dialect::Dialect;
use super::fence::Fence;
use super::myst::Call;
use crate::diagnostic::limits::NESTING;
use crate::document::error::DocumentError;
use crate::document::read::sphinx::DirectiveContent;
use crate::syntax::invisible::{is_blank, text_as_seen};
use containers::{CODE_INDENT, Containers, Cursor};
use islands::IslandFinder;

/// A processing instruction is a block of HTML that can interrupt a paragraph and ends with its
/// line.
const FLOW_START: &str = "<?";
const FLOW_END: &str = "?>";
const COMMENT_START: &str = "<!--";
/// How the HTML that holds no Markdown starts and ends.
const RAW_HTML: [(&str, &str); 5] = [
    ("<pre", "</pre>"),
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<textarea", "</textarea>"),
    (COMMENT_START, "-->"),
];

#[derive(Default)]
pub(crate) struct Flattened<'a> {
    pub text: String,
    /// For each newline of the source, the offset in `text` after which the next line starts.
    pub newlines: Vec<usize>,
    pub islands: Vec<Island<'a>>,
    /// The offsets of the fences that must not grow.
    pub inner_fences: Vec<usize>,
    has_mended_fence: bool,
    /// The first fault, such as a limit that the text is past, and the offset of that.
    pub refusal: Option<(usize, DocumentError)>,
}

impl Flattened<'_> {
    /// The offset of the line that is being written.
    fn line_start(&self) -> usize {
        self.newlines.last().map_or(0, |newline| newline + 1)
    }

    fn refuse(&mut self, error: DocumentError) {
        self.refusal.get_or_insert((self.text.len(), error));
    }
}

/// What the last line was part of.
#[derive(Clone, Copy)]
enum State<'a> {
    Between,
    Paragraph,
    IndentedCode,
    Fenced {
        opener: Fence<'a>,
        indent: usize,
        /// Whether it shows a fence, which an invisible character keeps from being read.
        shows_fence: bool,
    },
    RawHtml {
        closer: &'static str,
    },
    /// The line that opens a MyST directive, after which YAML options may come.
    WrapperStart,
    Options,
}

/// A fence that holds Markdown.
struct Wrapper<'a> {
    opener: Fence<'a>,
    /// How many containers are around it.
    depth: usize,
}

/// The lines since one that starts with a tag. A blank line ends them.
struct HtmlLines {
    /// That blank line, in the containers of the first.
    ending: String,
    /// Whether a comment or an element that holds no Markdown is open.
    is_raw: bool,
}

struct Flattener<'a> {
    source: &'a str,
    is_mdx: bool,
    is_myst: bool,
    html: Option<HtmlLines>,
    /// Where the current line starts, and where its line ending does.
    line_start: usize,
    line_end: usize,
    state: State<'a>,
    containers: Containers,
    wrappers: Vec<Wrapper<'a>>,
    finder: IslandFinder,
    output: Flattened<'a>,
}

pub(crate) fn flatten(source: &str, dialect: Dialect) -> Flattened<'_> {
    let is_mdx = dialect == Dialect::Mdx;
    let mut flattener = Flattener {
        source,
        is_mdx,
        is_myst: dialect == Dialect::Myst,
        html: None,
        line_start: 0,
        line_end: 0,
        state: State::Between,
        containers: Containers::new(if is_mdx { usize::MAX } else { CODE_INDENT - 1 }),
        wrappers: Vec::new(),
        finder: IslandFinder::new(source.len()),
        output: Flattened::default(),
    };
    while let Some(line) = source[flattener.line_start..].lines().next() {
        flattener.line_end = flattener.line_start + line.len();
        flattener.line(Cursor::new(line));
        flattener.end_line();
    }
    flattener.output
}

/// CommonMark is flattened only for the sake of a fence. The parser is the better judge of the rest.
pub(crate) fn if_mended(source: &str) -> Option<Flattened<'_>> {
    let may_hide_fence = |passage: &str| {
        let has = |marks: &[&str]| marks.iter().any(|mark| passage.contains(mark));
        has(&["```", "~~~"]) && (!passage.is_ascii() || has(&["<", "\t", "    `", "    ~"]))
    };
    let is_worth_a_pass = may_hide_fence(source) && source.split("\n\n").any(may_hide_fence);
    let flattened = is_worth_a_pass.then(|| flatten(source, Dialect::CommonMark));
    flattened.filter(|flattened| flattened.has_mended_fence)
}

/// Whether `text`, which starts with `start`, opens that very element.
fn opens_raw(text: &str, start: &str) -> bool {
    let rest = &text[start.len()..];
    let is_whole_name = rest.is_empty() || rest.starts_with([' ', '>']);
    start == COMMENT_START || is_whole_name && !rest.trim_end().ends_with("/>")
}

impl<'a> Flattener<'a> {
    fn end_line(&mut self) {
        let rest = &self.source[self.line_end..];
        let ending = rest.split_inclusive('\n').next().unwrap_or_default();
        self.output.text.push_str(ending);
        if ending.ends_with('\n') {
            self.output.newlines.push(self.output.text.len() - 1);
        }
        self.line_start = self.line_end + ending.len();
    }

    fn line(&mut self, mut cursor: Cursor<'a>) {
        let mut depth = self.containers.resume(&mut cursor, &mut self.output.text);
        let stays_inside = depth == self.containers.depth();
        if self.close_wrapper(cursor, depth) || stays_inside && self.continue_verbatim(cursor) {
            return;
        }
        if !matches!(self.state, State::Paragraph | State::IndentedCode) {
            self.state = State::Between;
        }
        let continued_depth = depth;
        while !self.is_indented_code(cursor) {
            let in_paragraph = matches!(self.state, State::Paragraph);
            if !self
                .containers
                .open(depth, &mut cursor, in_paragraph, &mut self.output.text)
            {
                break;
            }
            depth += 1;
            self.state = State::Between;
        }
        let was_paragraph = matches!(self.state, State::Paragraph);
        let wrapper_count = self.wrappers.len();
        self.state = self.content(cursor, depth);
        // A paragraph's further lines need not repeat what its containers ask for.
        if !(was_paragraph && matches!(self.state, State::Paragraph)) {
            self.containers.close_from(depth);
            let still_open = self.wrappers[..wrapper_count]
                .partition_point(|wrapper| wrapper.depth <= continued_depth);
            self.wrappers.drain(still_open..wrapper_count);
        }
    }

    /// The fence that the line is, if it is not indented too far past `margin` for one.
    fn fence(&self, cursor: Cursor<'a>, margin: usize) -> Option<Fence<'a>> {
        let fence = Fence::parse(cursor.content());
        fence.filter(|_| self.is_mdx || cursor.indent() < margin + CODE_INDENT)
    }

    /// An outer fence is cut first, so its closer ends whatever is open inside it.
    fn close_wrapper(&mut self, cursor: Cursor<'a>, depth: usize) -> bool {
        let Some(fence) = self.fence(cursor, 0) else {
            return false;
        };
        let is_closed = |wrapper: &Wrapper| wrapper.depth == depth && fence.closes(wrapper.opener);
        let Some(index) = self.wrappers.iter().position(is_closed) else {
            return false;
        };
        match self.state {
            State::Fenced { opener, .. } if depth == self.containers.depth() => {
                self.write_marks(opener)
            }
            _ => self.write_nothing(),
        }
        self.wrappers.truncate(index);
        self.containers.close_from(depth);
        self.state = State::Between;
        true
    }

    /// Copies a line that is no Markdown, and says whether this was one.
    fn continue_verbatim(&mut self, cursor: Cursor<'a>) -> bool {
        let is_rule = cursor.content().starts_with("---");
        match self.state {
            State::Fenced {
                opener,
                indent,
                shows_fence,
            } => self.state = self.fenced_line(cursor, opener, indent, shows_fence),
            State::RawHtml { closer } => {
                if self.html.is_some() {
                    self.follow_html(cursor);
                }
                self.state = self.raw_html(cursor, closer);
            }
            State::WrapperStart if is_rule && !self.is_mdx => self.state = State::Options,
            State::Options if is_rule => self.state = State::Between,
            State::Options => {}
            _ => return false,
        }
        true
    }

    fn fenced_line(
        &mut self,
        mut cursor: Cursor<'a>,
        opener: Fence<'a>,
        indent: usize,
        mut shows_fence: bool,
    ) -> State<'a> {
        if let Some(fence) = self.fence(cursor, indent) {
            let is_masked = cursor.content().starts_with(is_blank);
            let holds_markdown = matches!(opener.info, "md" | "markdown");
            if is_masked && (shows_fence || holds_markdown || !fence.info.is_empty()) {
                shows_fence = !fence.info.is_empty();
            } else if fence.closes(opener) {
                self.output.has_mended_fence |= !cursor.content().is_ascii();
                self.write_marks(opener);
                return State::Between;
            }
        }
        cursor.skip_columns(indent);
        cursor.write_rest(&mut self.output.text);
        State::Fenced {
            opener,
            indent,
            shows_fence,
        }
    }

    /// MDX has no indented code. Outside elements it is read all the same, as Markdown's is.
    fn is_indented_code(&self, cursor: Cursor) -> bool {
        if cursor.indent() < CODE_INDENT {
            return false;
        }
        if !self.is_mdx {
            return true;
        }
        let content = cursor.content();
        let may_be_code = match self.state {
            State::Paragraph => false,
            State::IndentedCode => true,
            _ => !content.starts_with('<') && !content.starts_with("{/*"),
        };
        may_be_code && !self.finder.is_in_element() && Fence::parse(content).is_none()
    }

    /// Writes what follows the containers' marks.
    fn content(&mut self, mut cursor: Cursor<'a>, depth: usize) -> State<'a> {
        let content = cursor.content();
        if content.is_empty() {
            self.html = None;
            cursor.write_rest(&mut self.output.text);
            return State::Between;
        }
        if let Some(state) = self.open_fence(cursor, depth) {
            return state;
        }
        self.follow_html(cursor);
        if self.is_indented_code(cursor) {
            cursor.write_rest(&mut self.output.text);
            return match self.state {
                State::Paragraph => State::Paragraph,
                _ => State::IndentedCode,
            };
        }
        if self.is_mdx {
            cursor.skip_columns(usize::MAX);
        }
        if let Some(closer) = self.raw_html_closer(content) {
            return self.raw_html(cursor, closer);
        }
        let has_prose = if self.is_mdx {
            self.mdx_text(content)
        } else {
            cursor.write_rest(&mut self.output.text);
            true
        };
        if has_prose && !content.starts_with('#') {
            State::Paragraph
        } else {
            State::Between
        }
    }

    fn follow_html(&mut self, cursor: Cursor) {
        let content = cursor.content();
        if self.html.is_none()
            && !self.is_mdx
            && content.starts_with('<')
            && !self.is_indented_code(cursor)
            && self.raw_html_closer(content).is_none()
        {
            let ending = continuation(&self.output.text[self.output.line_start()..]) + "\n";
            self.html = Some(HtmlLines {
                ending,
                is_raw: false,
            });
        }
        if let Some(html) = &mut self.html {
            let marks = RAW_HTML.into_iter().chain([("<code", "</code>")]);
            let places = marks.flat_map(|(start, closer)| {
                let mut starts = content.rmatch_indices(start).map(|(at, _)| at);
                let opened = starts.find(|at| opens_raw(&content[*at..], start));
                [(opened, true), (content.rfind(closer), false)]
            });
            if let Some((Some(_), is_start)) = places.max() {
                html.is_raw = is_start;
            }
        }
    }

    /// Writes the line if it opens a fence.
    fn open_fence(&mut self, cursor: Cursor<'a>, depth: usize) -> Option<State<'a>> {
        let opener = Fence::parse(cursor.content())?;
        let line = cursor.content().trim_start_matches(is_blank);
        let mask = &cursor.content()[..cursor.content().len() - line.len()];
        let indent = cursor.indent() + text_as_seen(mask).len();
        let is_too_deep = self.is_indented_code(cursor);
        let is_mended = is_too_deep || self.html.is_some() || !mask.is_empty();
        // After a blank line it is indented code, which may be meant to show a fence.
        let follows_text = self.html.is_some() || matches!(self.state, State::Paragraph);
        let next = self.source[self.line_end..].lines().nth(1);
        let is_stray_closer =
            opener.info.is_empty() && next.is_none_or(|next| next.trim().is_empty());
        let is_raw = self.html.as_ref().is_some_and(|html| html.is_raw);
        if is_mended && (is_raw || !opener.is_plausible())
            || is_too_deep && (!follows_text || is_stray_closer)
        {
            return None;
        }
        let info = text_as_seen(opener.info);
        let call = Call::parse(&info).filter(|_| self.is_myst);
        if opener.has_colons() && call.is_none() {
            return None;
        }
        self.output.has_mended_fence |= is_mended;
        if let Some(html) = self.html.take() {
            let start = self.output.line_start();
            self.output.text.insert_str(start, &html.ending);
        }
        if let Some(error) = call.as_ref().and_then(Call::near_miss) {
            self.output.refuse(error);
        }
        // Docusaurus unwraps this one, which hides JSX from tools that know only Markdown.
        let holds_markdown = match call {
            Some(call) => call.content == DirectiveContent::Markup,
            None => self.is_mdx && opener.info == "mdx-code-block",
        };
        if holds_markdown && self.wrappers.len() < NESTING {
            self.wrappers.push(Wrapper { opener, depth });
            self.write_nothing();
            return Some(State::WrapperStart);
        }
        if holds_markdown {
            self.output.refuse(DocumentError::TooDeep);
        }
        // Other lines keep their indentation, which the parser takes off as far as the opener has it.
        let kept = if self.is_mdx || is_mended { 0 } else { indent };
        self.output.text.push_str(&" ".repeat(kept));
        if opener.has_colons() || !self.wrappers.is_empty() {
            self.output.inner_fences.push(self.output.text.len());
        }
        self.write_marks(opener);
        self.output.text.push_str(&line[opener.marks.len()..]);
        Some(State::Fenced {
            opener,
            indent: indent - kept,
            shows_fence: false,
        })
    }

    fn write_marks(&mut self, fence: Fence) {
        self.output.text.push_str(&fence.marks.replace(':', "~"));
    }

    /// Unlike a blank line, this cannot end a list item that starts on the same line.
    fn write_nothing(&mut self) {
        self.output.text.push_str(FLOW_START);
        self.output.text.push_str(FLOW_END);
    }

    fn raw_html_closer(&self, content: &str) -> Option<&'static str> {
        let (start, closer) = RAW_HTML
            .into_iter()
            .find(|(start, _)| content.starts_with(start))?;
        // MDX's comments are islands, so that the text beside them is read.
        let is_island = self.is_mdx && start == COMMENT_START;
        (opens_raw(content, start) && !is_island).then_some(closer)
    }

    fn raw_html(&mut self, cursor: Cursor, closer: &'static str) -> State<'a> {
        cursor.write_rest(&mut self.output.text);
        if cursor.content().contains(closer) {
            State::Between
        } else {
            State::RawHtml { closer }
        }
    }

    /// Writes a line of MDX with placeholders for its JSX, and says whether it has anything else.
    fn mdx_text(&mut self, content: &str) -> bool {
        let start = self.line_end - content.len();
        let line = self
            .finder
            .read_line(&self.source[self.line_start..start], &self.source[start..]);
        self.line_end = start + line.length;
        let output = &mut self.output;
        if self.finder.has_given_up() {
            output.refuse(DocumentError::TooManyUnclosed);
        }
        let is_flow = !line.has_prose && !line.islands.is_empty();
        if is_flow {
            output.text.push_str(FLOW_START);
        }
        let shift = output.text.len();
        output
            .newlines
            .extend(line.newlines.iter().map(|offset| shift + offset));
        for mut island in line.islands {
            island.offset += shift;
            output.islands.push(island);
        }
        output.text.push_str(&line.text);
        if is_flow {
            output.text.push_str(FLOW_END);
        }
        !is_flow
    }
}
