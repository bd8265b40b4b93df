//! The runner and the input for property tests. `PROPERTY_SEED=N` tries other cases.
//!
//! The integration tests use this file too, so it imports nothing from the crate.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Text that means something to a markup, to a session, to a pattern or to a terminal.
#[rustfmt::skip]
const TRAPS: &[&str] = &[
    "\n", "\n", "\n", "\n", "\n", "\n", "\r\n", "\r", " ", "    ", "\t", "a", "b", "é",
    "\u{a0}", "\u{feff}", "\u{2028}", "$ ", "$", "> ", ">", "# ", "#", "[1]", "[0]", "\\",
    "...", ".", " (re)", " (glob)", " (esc)", " (no-eol)", "2> ", "'", "\"", "|",
    "```", "````", "~~~", "- ", "<!-- shimdoc skip ", "-->", "*/", "<pre>", "</pre>", "!!! note", "---",
    ":::", "::", ".. ", "----", "====", "////", "+", " <1>", "{v}", "endif::[]",
    "\\{workdir}", "\x1b[1m", "\x1b[K", "\x08", "\0", "\x0c",
];

#[track_caller]
pub(crate) fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let seed = std::env::var("PROPERTY_SEED").map_or(1, |seed| seed.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    };
    let run = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    run.unwrap_or_else(|failure| panic!("{failure}"));
}

pub(crate) fn tricky_bytes() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        9 => select(TRAPS).prop_map(Vec::from),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}
