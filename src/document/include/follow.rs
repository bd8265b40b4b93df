//! Puts the lines of included files in the place of their includes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::excerpt::Numbered;
use super::{Excerpt, Included, IncludedFile, Inclusion, Instruction, spelling};
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::asciidoc::spelling::cut_callouts;
use crate::document::frame::{AsciiDocFrame, Frame, FrameKind};
use crate::document::model::{Block, Document, Item};
use crate::document::origin::{Origin, Origins};

const DEPTH: usize = 64;
/// What an include or a line counts for besides its text, so that empty ones are limited too.
const OVERHEAD_BYTES: usize = 64;

/// Gives the file of an include in the document, or in the included file that is passed. With it
/// comes where it was looked for. An error is a cause, as in "it is a directory".
type Open<'a> = &'a mut dyn FnMut(
    &Inclusion,
    Option<&IncludedFile>,
) -> (PathBuf, Result<Arc<IncludedFile>, String>);

/// A block whose includes cannot all be followed becomes unknown.
pub(crate) fn follow(document: &mut Document, open: Open) {
    let mut follower = Follower {
        open,
        included: &mut document.included,
        bytes_left: DOCUMENT_BYTES as usize,
        open_parts: Vec::new(),
    };
    for item in &mut document.items {
        if let Item::Block(block) = item
            && !block.instructions.is_empty()
            && block.unknown.is_none()
            && block.left_out.is_none()
        {
            follower.open_parts.clear();
            block.unknown = follower.block(block).err();
        }
    }
}

struct Follower<'a, 'b> {
    open: Open<'a>,
    included: &'b mut Included,
    bytes_left: usize,
    /// The includes that lead to the lines at hand.
    open_parts: Vec<(PathBuf, Vec<Excerpt>)>,
}

/// The new body of a block, so far.
#[derive(Default)]
struct Shown<'a> {
    text: String,
    origins: Origins,
    asciidoc: Option<&'a AsciiDocFrame>,
}

impl Follower<'_, '_> {
    fn block(&mut self, block: &mut Block) -> Result<(), String> {
        let mut instructions: HashMap<_, _> = block.instructions.drain(..).collect();
        let mut shown = Shown::default();
        if let FrameKind::AsciiDoc(frame) = &block.body.frame.kind {
            shown.asciidoc = Some(frame);
        }
        let is_one_line = block.body.text.lines().count() == 1;
        for (index, line) in block.body.text.lines().enumerate() {
            let origin = block.body.origin(index);
            match instructions.remove(&index) {
                None => shown.push("", line, origin),
                Some(Instruction::Nothing) => {}
                Some(Instruction::Include(inclusion)) => {
                    let file = self.include(&inclusion, &origin, "", &mut shown)?;
                    block.whole_file = (inclusion.has_rest && is_one_line).then_some(file);
                }
            }
        }
        let Shown { text, origins, .. } = shown;
        block.body.text = text;
        block.body.origins = Some(Arc::new(origins));
        Ok(())
    }

    /// `at` is the line of the include.
    fn include(
        &mut self,
        inclusion: &Inclusion,
        at: &Origin,
        outer_indent: &str,
        shown: &mut Shown,
    ) -> Result<Arc<IncludedFile>, String> {
        let failed = |cause: &str| format!("cannot include `{}`: {cause}", inclusion.path);
        let file = self.enter(inclusion, at).map_err(|cause| failed(&cause))?;
        let mut lines = Vec::from_iter((1..).zip(file.text.trim_start_matches('\u{feff}').lines()));
        for cut in &inclusion.cuts {
            lines = (cut.pick(&lines)).map_err(|what| failed(&format!("it has no {what}")))?;
        }
        let margin = shared_indent(&lines, inclusion.dedent);
        let indent = format!("{outer_indent}{}", inclusion.indent);
        let frame = Arc::new(Frame {
            prefix: margin.to_owned(),
            first_line: 1,
            kind: FrameKind::Included {
                file: Arc::clone(&file),
                indent: indent.clone(),
            },
        });
        let origin = |line| Origin {
            frame: Arc::clone(&frame),
            line,
            page_line: at.page_line,
            has_marks: false,
        };
        if file.text.is_empty() {
            (shown.origins.empty).push((shown.origins.lines.len(), origin(1)));
        }
        let texts = Vec::from_iter(lines.iter().map(|(_, line)| *line));
        let nested = spelling::nested(inclusion.form, &texts).map_err(|cause| failed(&cause))?;
        let mut nested: HashMap<_, _> = nested.into_iter().collect();
        for (index, &(number, line)) in lines.iter().enumerate() {
            self.spend(indent.len() + line.len())
                .map_err(|cause| failed(&cause))?;
            match nested.remove(&index) {
                None => {
                    let text = line.strip_prefix(margin).unwrap_or_default();
                    (shown.push_included(&indent, text, origin(number))).map_err(failed)?;
                }
                Some(Instruction::Nothing) => {}
                Some(Instruction::Include(inner)) => {
                    self.include(&inner, &origin(number), &indent, shown)?;
                }
            }
        }
        self.open_parts.pop();
        Ok(file)
    }

    fn enter(&mut self, inclusion: &Inclusion, at: &Origin) -> Result<Arc<IncludedFile>, String> {
        let (sought, file) = (self.open)(inclusion, at.frame.file().map(|file| &**file));
        self.included.sought.push(sought);
        let file = file?;
        // Other parts of a file may include this one.
        let part = (file.real.clone(), inclusion.cuts.clone());
        if self.open_parts.contains(&part) {
            return Err("it includes itself".to_owned());
        }
        if self.open_parts.len() == DEPTH {
            return Err(format!(
                "includes nest more than {DEPTH} deep, which is the limit"
            ));
        }
        // Every include goes through all of its file.
        self.spend(file.text.len() / OVERHEAD_BYTES)?;
        self.open_parts.push(part);
        (self.included.files).push((Arc::clone(&file), inclusion.last_counted_line()));
        Ok(file)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let left = self.bytes_left.checked_sub(bytes + OVERHEAD_BYTES);
        self.bytes_left = left.ok_or_else(|| {
            let limit = DOCUMENT_BYTES >> 20;
            format!("the document's includes add more than {limit} MiB to it, which is the limit")
        })?;
        Ok(())
    }
}

impl Shown<'_> {
    fn push(&mut self, indent: &str, line: &str, origin: Origin) {
        let indent = if line.is_empty() { "" } else { indent };
        self.text.extend([indent, line, "\n"]);
        self.origins.lines.push(origin);
    }

    /// AsciiDoc treats included lines as it treats the block's own.
    fn push_included(
        &mut self,
        indent: &str,
        line: &str,
        mut origin: Origin,
    ) -> Result<(), &'static str> {
        let mut line = line.to_owned();
        if let Some(frame) = self.asciidoc {
            if frame.has_references && line.contains('{') {
                return Err("it may refer to attributes, which are not put into an included file");
            }
            if frame.has_callouts
                && let (shown, _) = cut_callouts(&line)
                && shown != line
            {
                line = shown;
                origin.has_marks = true;
            }
        }
        self.push(indent, &line, origin);
        Ok(())
    }
}

/// At most `limit` characters of it.
fn shared_indent<'a>(lines: &[Numbered<'a>], limit: usize) -> &'a str {
    let texts = lines
        .iter()
        .map(|(_, line)| *line)
        .filter(|line| !line.trim().is_empty());
    let indents =
        texts.map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let shared = indents.reduce(|one, other| {
        let pairs = one.bytes().zip(other.bytes());
        &one[..pairs.take_while(|(one, other)| one == other).count()]
    });
    let shared = shared.unwrap_or_default();
    &shared[..shared.len().min(limit)]
}
