//! Where a drop-in mode reads documents in another way than shimdoc does, as plain data.

use super::{NO_LANGUAGE, Selector};
use crate::document::Block;
use crate::settings::PageSettings;

#[derive(Debug, Clone, Default)]
pub(crate) struct Dialect {
    pub blocks: Blocks,
    pub regions: Regions,
}

#[derive(Debug, Clone, Default)]
pub(crate) enum Blocks {
    /// The settings select blocks by language, and each is a pasted session or a script.
    #[default]
    Pasted,
    /// As in docshtest: these select blocks, and each command is one line.
    OneLine {
        /// Each must be the whole of a fence's info string.
        info_strings: Vec<String>,
        bare_fences: bool,
        indented_blocks: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Regions {
    /// A region that is unknown or never closed is an error.
    #[default]
    Strict,
    /// As in Text-Runner: an unknown region fails in its turn, and commands get a shell each.
    Lenient,
    Ignored,
}

impl Blocks {
    pub(super) fn selects(&self, block: &Block, settings: &PageSettings) -> bool {
        match self {
            Self::Pasted => match Selector::of(block) {
                Selector::Language(language) => settings.languages.contains(&language),
                Selector::BareFences => {
                    settings.run_code_fences
                        || settings.languages.iter().any(|one| one == NO_LANGUAGE)
                }
                Selector::IndentedBlocks => settings.run_code_blocks,
            },
            Self::OneLine {
                info_strings,
                bare_fences,
                indented_blocks,
            } => match &block.info {
                None => *indented_blocks,
                Some(info) if info.is_empty() => *bare_fences,
                Some(info) => info_strings.contains(info),
            },
        }
    }
}
