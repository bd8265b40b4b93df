//! Compiles the regular expressions of expected lines when they are used, and keeps the last few.
//!
//! A compiled expression takes tens of kilobytes, and a document can have thousands.

use std::cell::RefCell;
use std::collections::HashMap;

use regex::bytes::RegexBuilder;

const CACHE_SIZE: usize = 64;
/// How often a Python expression may backtrack on one line before that counts as a mismatch.
const STEP_LIMIT: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Engine {
    /// Compiles `\w` some 15 times faster than `Unicode`, and agrees with it on ASCII text.
    Ascii,
    Unicode,
    Backtracking,
}

enum Compiled {
    Linear(regex::bytes::Regex),
    Backtracking(fancy_regex::Regex),
}

type Cache = HashMap<String, Result<Compiled, String>>;

thread_local! {
    /// One for each engine.
    static CACHES: RefCell<[Cache; 3]> = RefCell::default();
}

/// A regular expression, anchors and all.
#[derive(Debug)]
pub(crate) struct Regex {
    source: String,
    backtracks: bool,
}

impl Regex {
    /// In the syntax of the `regex` crate.
    pub(crate) fn new(source: String) -> Self {
        Self {
            source,
            backtracks: false,
        }
    }

    /// In the syntax of the `fancy-regex` crate.
    pub(crate) fn backtracking(source: String) -> Self {
        Self {
            source,
            backtracks: true,
        }
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.search(text).unwrap_or(false)
    }

    /// Why it does not compile.
    pub(crate) fn defect(&self) -> Option<String> {
        self.search(b"").err()
    }

    fn search(&self, text: &[u8]) -> Result<bool, String> {
        if self.backtracks {
            return self.search_with(Engine::Backtracking, text);
        }
        if text.is_ascii()
            && self.source.is_ascii()
            && let Ok(is_match) = self.search_with(Engine::Ascii, text)
        {
            return Ok(is_match);
        }
        self.search_with(Engine::Unicode, text)
    }

    fn search_with(&self, engine: Engine, text: &[u8]) -> Result<bool, String> {
        CACHES.with_borrow_mut(|caches| {
            let cache = &mut caches[engine as usize];
            if let Some(compiled) = cache.get(&self.source) {
                return search(compiled, text);
            }
            if cache.len() == CACHE_SIZE {
                cache.clear();
            }
            let compiled = compile(&self.source, engine);
            let found = search(&compiled, text);
            cache.insert(self.source.clone(), compiled);
            found
        })
    }
}

fn search(compiled: &Result<Compiled, String>, text: &[u8]) -> Result<bool, String> {
    match compiled {
        Ok(Compiled::Linear(regex)) => Ok(regex.is_match(text)),
        Ok(Compiled::Backtracking(regex)) => {
            let text = String::from_utf8_lossy(text);
            Ok(regex.is_match(&*text).unwrap_or(false))
        }
        Err(cause) => Err(cause.clone()),
    }
}

fn compile(source: &str, engine: Engine) -> Result<Compiled, String> {
    if engine == Engine::Backtracking {
        return fancy_regex::RegexBuilder::new(source)
            .backtrack_limit(STEP_LIMIT)
            .build()
            .map(Compiled::Backtracking)
            .map_err(|error| error.to_string());
    }
    RegexBuilder::new(source)
        .unicode(engine == Engine::Unicode)
        .build()
        .map(Compiled::Linear)
        .map_err(|error| {
            // The lines above the last quote the expression.
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default();
            cause.trim_start_matches("error: ").to_owned()
        })
}
