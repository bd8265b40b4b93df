//! A set of anchors, file names or routes that can say which one a slip was meant to be.
//!
//! Comparing every slip with every name takes quadratic time. So only the first few slips get a
//! full search. Later ones meet the names that start or end most like them, which is where a slip
//! leaves its name.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use crate::diagnostic::suggestion::nearest;

const FULL_SEARCHES: usize = 20;
/// How many names on each side of a slip are compared with it, in each of the two orders.
const NEIGHBOURS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Names {
    sorted: Vec<String>,
    /// Indexes into `sorted`, ordered by the names read backwards.
    by_ending: OnceCell<Vec<usize>>,
    by_lower_case: OnceCell<HashMap<String, usize>>,
    searches: Cell<usize>,
}

impl FromIterator<String> for Names {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        let mut sorted: Vec<String> = names.into_iter().collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self {
            sorted,
            ..Self::default()
        }
    }
}

impl Names {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.sorted.iter().map(String::as_str)
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.position(name).is_ok()
    }

    pub(super) fn in_any_case(&self, name: &str) -> Option<&str> {
        let by_lower_case = self.by_lower_case.get_or_init(|| {
            let mut indexes = HashMap::new();
            for (index, name) in self.iter().enumerate() {
                indexes.entry(name.to_lowercase()).or_insert(index);
            }
            indexes
        });
        let index = by_lower_case.get(&name.to_lowercase())?;
        Some(&self.sorted[*index])
    }

    /// The first name that starts with `prefix`.
    pub(super) fn starting_with(&self, prefix: &str) -> Option<&str> {
        let (Ok(index) | Err(index)) = self.position(prefix);
        let name = self.sorted.get(index)?;
        name.starts_with(prefix).then_some(name)
    }

    /// The name that `slip` was most likely meant to be.
    pub(super) fn similar(&self, slip: &str) -> Option<&str> {
        self.searches.set(self.searches.get() + 1);
        if self.searches.get() <= FULL_SEARCHES || self.sorted.len() <= 4 * NEIGHBOURS {
            return nearest(slip, self.iter());
        }
        self.in_any_case(slip)
            .or_else(|| nearest(slip, self.neighbours(slip)))
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.sorted
            .binary_search_by(|other| other.as_str().cmp(name))
    }

    fn neighbours(&self, slip: &str) -> impl Iterator<Item = &str> {
        let backwards = |index: usize| self.sorted[index].bytes().rev();
        let by_ending = self.by_ending.get_or_init(|| {
            let mut indexes: Vec<usize> = (0..self.sorted.len()).collect();
            indexes.sort_unstable_by(|left, right| backwards(*left).cmp(backwards(*right)));
            indexes
        });
        let around = |middle: usize| {
            middle.saturating_sub(NEIGHBOURS)..self.sorted.len().min(middle + NEIGHBOURS)
        };
        let (Ok(same_start) | Err(same_start)) = self.position(slip);
        let same_end = by_ending.partition_point(|index| backwards(*index).lt(slip.bytes().rev()));
        around(same_start)
            .chain(by_ending[around(same_end)].iter().copied())
            .map(|index| self.sorted[index].as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sections() -> Names {
        (0..1000).map(|n| format!("section-{n}-of-many")).collect()
    }

    #[test]
    fn a_slip_at_either_end_is_found_after_the_full_searches() {
        let names = sections();
        names.searches.set(FULL_SEARCHES);
        for n in (0..1000).step_by(37) {
            let meant = format!("section-{n}-of-many");
            for slip in [
                format!("sectoin-{n}-of-many"),
                format!("section-{n}-of-mayn"),
                meant.to_uppercase(),
            ] {
                assert_eq!(names.similar(&slip), Some(meant.as_str()));
            }
        }
        assert_eq!(names.similar("unrelated"), None);
    }

    #[test]
    fn the_first_slips_are_found_wherever_they_are() {
        let found = sections().similar("xection-500-of-manx").map(str::to_owned);
        assert_eq!(found.as_deref(), Some("section-500-of-many"));
    }

    #[test]
    fn a_late_slip_meets_a_fixed_number_of_names() {
        assert!(sections().neighbours("section-500-of-manx").count() <= 4 * NEIGHBOURS);
    }
}
