//! Fences that the parser takes for the text of something else.
//!
//! Each gives a block that is `unknown`, so that it is an error only where it is selected.

use super::fence::Fence;
use super::flatten::item_marker;
use crate::document::frame::{Body, FrameKind};
use crate::document::model::Block;
use crate::syntax::invisible::is_blank;
use crate::syntax::prompt::{self, looks_typed};

const TOO_DEEP: &str = "the fence is indented too far to be one; indent it by less than 4 columns";

/// Why nothing is known of what stands in a fence or comment that opens at `line`.
pub(crate) fn left_open(what: &str, line: usize) -> String {
    format!("the {what} at line {line} seems to be left open; close it")
}

fn fence_in(line: &str) -> Option<Fence<'_>> {
    let text = line.trim_start_matches(|first| is_blank(first) || first == '>');
    Fence::parse(&text[item_marker(text, false).map_or(0, str::len)..])
}

/// A block for each fence in `text`, which ends at the next one of any kind.
pub(crate) fn fences(text: &str, first_line: usize, reason: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open: Option<Block> = None;
    for (number, line) in (first_line..).zip(text.lines()) {
        if let Some(fence) = fence_in(line) {
            let is_closer = open.is_some() && fence.info.is_empty();
            blocks.extend(open.take());
            if !is_closer && fence.is_plausible() {
                open = Some(block(number, fence.info, "").doubted(reason));
            }
        } else if let Some(block) = &mut open {
            block.body.text.extend([line, "\n"]);
        }
    }
    blocks.extend(open);
    blocks
}

/// The fences in an indented block, unless they come after a prompt and so are output.
pub(crate) fn too_deep(text: &str, first_line: usize) -> Vec<Block> {
    let mut above = text.lines().take_while(|line| fence_in(line).is_none());
    if above.any(|line| prompt::guess(line).is_some()) {
        return Vec::new();
    }
    fences(text, first_line, TOO_DEEP)
}

fn block(line: usize, info: &str, text: &str) -> Block {
    let kind = FrameKind::InnerFence;
    let body = Body::new(text.to_owned(), line + 1, String::new(), kind);
    Block::new(line, Some(info), body)
}

/// What the fence of `outer` hides if it was left open, or `None` if it seems to end where it was
/// meant to. `after` is the line under its closer, if it has one.
pub(crate) fn swallowed(outer: &Block, opener: Fence, after: Option<&str>) -> Option<Vec<Block>> {
    let Body {
        text, first_line, ..
    } = &outer.body;
    // Behind a list's mark it may be a line of a diff, unless a session is indented under it.
    let mut is_above_session = false;
    let mut inner = text.lines().rev().filter_map(|line| {
        let fence = Fence::parse(line).or(fence_in(line).filter(|_| is_above_session));
        is_above_session = line.starts_with(' ') && looks_typed(line);
        fence
    });
    let has_marks = text.contains(&opener.marks[..1]);
    let took_closer = has_marks
        && inner
            .find(|fence| fence.marks.starts_with(opener.marks))
            .is_some_and(|fence| !fence.info.is_empty() && fence.is_plausible());
    // An opener without a language closes it too, and has its blank line above instead of below.
    let ends_in_blank = text.lines().next_back().is_some_and(is_empty);
    let next = after.filter(|next| ends_in_blank && !is_empty(next));
    if after.is_some() && !took_closer && next.is_none() {
        return None;
    }
    let reason = left_open("fence", outer.line);
    let mut blocks = fences(text, *first_line, &reason);
    if let Some(next) = next.filter(|next| looks_typed(next)) {
        let line = first_line + text.lines().count();
        blocks.push(block(line, "", next).doubted(reason));
    }
    (after.is_none() || !blocks.is_empty()).then_some(blocks)
}

fn is_empty(line: &str) -> bool {
    line.chars().all(|one| is_blank(one) || one == '>')
}
