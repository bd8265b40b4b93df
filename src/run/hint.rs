//! What may lie behind a failure. A hint decides no verdict.

use std::fmt;

use crate::sandbox::RACE_NOTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    Confinement,
    GuardRace,
}

impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Confinement => {
                "writes are confined to the working and temporary directories, and `sudo` has no \
                 privilege; if that caused this, use --clean-env for a private home, \
                 --isolate-write DIR, or --isolate none"
            }
            Self::GuardRace => RACE_NOTE,
        })
    }
}
