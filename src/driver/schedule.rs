//! The cases of a run, and which document each of their parts reports to.
//!
//! A document may have many cases, and under `--chain` a case has many documents.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Batch;
use super::chain::{self, ChainError};
use crate::plan::{Case, Conventions, Part};
use crate::settings::Settings;

/// Where a part comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// An index into the batch.
    pub(super) document: usize,
    /// An index into that document's cases.
    pub(super) case: usize,
}

#[derive(Default)]
pub(super) struct Schedule<'a> {
    cases: Vec<Cow<'a, Case>>,
    /// For each case, the origin of each part.
    origins: Vec<Vec<Origin>>,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(
        batch: &'a Batch,
        settings: &Settings,
        conventions: &Conventions,
    ) -> Result<Self, ChainError> {
        let mut schedule = Self::default();
        let mut chains: BTreeMap<usize, (Vec<Part>, Vec<Origin>)> = BTreeMap::new();
        for (document, planned) in batch.documents.iter().enumerate() {
            for &index in &planned.selection.cases {
                let case = &planned.plan.cases[index];
                let origins = vec![
                    Origin {
                        document,
                        case: index
                    };
                    case.parts.len()
                ];
                if let Some(chain) = chain::of(&planned.plan) {
                    let (chapters, chapter_origins) = chains.entry(chain).or_default();
                    chapters.extend(case.parts.iter().cloned());
                    chapter_origins.extend(origins);
                } else {
                    schedule.cases.push(Cow::Borrowed(case));
                    schedule.origins.push(origins);
                }
            }
        }
        for (chapters, chapter_origins) in chains.into_values().rev() {
            schedule
                .cases
                .insert(0, Cow::Owned(chain::join(chapters, settings, conventions)?));
            schedule.origins.insert(0, chapter_origins);
        }
        Ok(schedule)
    }

    pub(super) fn cases(&self) -> Vec<&Case> {
        self.cases.iter().map(Cow::as_ref).collect()
    }

    pub(super) fn origin(&self, case: usize, part: usize) -> Origin {
        self.origins[case][part]
    }

    pub(super) fn part_count(&self) -> usize {
        self.origins.iter().map(Vec::len).sum()
    }
}
