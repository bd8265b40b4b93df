//! The kinds of difference, and sets of them.

use std::fmt;

use strum::VariantArray;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Tolerance {
    Space,
    Columns,
    Hash,
    Time,
    Duration,
    Version,
    Status,
}

/// A set of kinds. It is displayed as `--tolerate` takes it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tolerances(u8);

impl Tolerances {
    pub(crate) fn all() -> Self {
        Tolerance::VARIANTS.iter().copied().collect()
    }

    pub(crate) fn contains(self, kind: Tolerance) -> bool {
        self.0 & (1 << kind as u8) != 0
    }

    pub(crate) fn insert(&mut self, kind: Tolerance) {
        self.0 |= 1 << kind as u8;
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Tolerance> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let kind = *Tolerance::VARIANTS.get(rest.0.trailing_zeros() as usize)?;
            rest = rest.without(kind);
            Some(kind)
        })
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, kind: Tolerance) -> Self {
        Self(self.0 & !(1 << kind as u8))
    }
}

impl Extend<Tolerance> for Tolerances {
    fn extend<I: IntoIterator<Item = Tolerance>>(&mut self, kinds: I) {
        for kind in kinds {
            self.insert(kind);
        }
    }
}

impl FromIterator<Tolerance> for Tolerances {
    fn from_iter<I: IntoIterator<Item = Tolerance>>(kinds: I) -> Self {
        let mut set = Self::default();
        set.extend(kinds);
        set
    }
}

impl fmt::Display for Tolerances {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.iter().map(|kind| kind.to_string()).collect();
        formatter.write_str(&names.join(","))
    }
}
