//! Differences that `--tolerate` lets pass: the kinds, and comparing one line under them.
//!
//! `token` and `time` recognise the text of each kind. `columns` and `status` concern a whole
//! output, and are applied by the modules that see it.

mod cursor;
mod kinds;
mod line;
mod time;
mod token;

pub(crate) use kinds::{Tolerance, Tolerances};
pub(crate) use line::{
    HashPair, carry_over, differ_in_each, hash_pairs, hash_pairs_by_position, hashes_in, key,
    matches,
};
pub(crate) use token::SHORTEST_HASH;

#[cfg(test)]
mod tests;
