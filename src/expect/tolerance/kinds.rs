//! The kinds of difference, and sets of them.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tolerance {
    Space,
    Columns,
    Hash,
    Time,
    Duration,
    Version,
    Status,
}

impl Tolerance {
    pub(crate) const ALL: [Self; 7] = [
        Self::Space,
        Self::Columns,
        Self::Hash,
        Self::Time,
        Self::Duration,
        Self::Version,
        Self::Status,
    ];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Space => "space",
            Self::Columns => "columns",
            Self::Hash => "hash",
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Version => "version",
            Self::Status => "status",
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A set of kinds. It is displayed as `--tolerate` takes it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tolerances(u8);

impl Tolerances {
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
            let kind = *Tolerance::ALL.get(rest.0.trailing_zeros() as usize)?;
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
        let names: Vec<_> = self.iter().map(Tolerance::name).collect();
        formatter.write_str(&names.join(","))
    }
}
