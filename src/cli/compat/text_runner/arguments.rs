//! Text-Runner's command line.

use serde_json::{Map, Value};

use crate::cli::compat::flags::{self, Flag};
use crate::diagnostic::Diagnostic;
use crate::report::console;
use crate::settings::Assignment;

/// Each flag with its key in the configuration.
const SWITCHES: [(&str, &str); 4] = [
    ("system-tmp", "systemTmp"),
    ("empty-workspace", "emptyWorkspace"),
    ("online", "online"),
    ("show-skipped", "showSkipped"),
];

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Command {
    #[default]
    Run,
    Static,
    Dynamic,
    Unused,
    Setup,
    Scaffold,
    Debug,
    Help,
    Version,
}

impl Command {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "run" => Self::Run,
            "static" => Self::Static,
            "dynamic" => Self::Dynamic,
            "unused" => Self::Unused,
            "setup" => Self::Setup,
            "scaffold" => Self::Scaffold,
            "debug" => Self::Debug,
            "help" => Self::Help,
            "version" => Self::Version,
            _ => return None,
        })
    }
}

/// What `debug` prints. Of several, the first in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DebugTopic {
    Activities,
    Ast,
    Images,
    Links,
    LinkTargets,
}

impl DebugTopic {
    pub(super) const FLAGS: &str = "--activities, --ast, --images, --links, --link-targets";

    fn named(flag: &str) -> Option<Self> {
        Some(match flag {
            "activities" => Self::Activities,
            "ast" => Self::Ast,
            "images" => Self::Images,
            "links" => Self::Links,
            "link-targets" => Self::LinkTargets,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Arguments {
    pub(super) command: Command,
    pub(super) operand: Option<String>,
    pub(super) wants_typescript: bool,
    /// Whether an `extension/` region started this run.
    pub(super) is_nested: bool,
    pub(super) debug_topics: Vec<DebugTopic>,
    pub(super) config_file: Option<String>,
    /// What flags say in place of the configuration file.
    pub(super) overrides: Map<String, Value>,
    /// The flags that shimdoc adds.
    pub(super) own: Vec<Assignment>,
}

impl Arguments {
    pub(super) fn parse(arguments: &[String]) -> Result<Self, Diagnostic> {
        let mut parsed = Self::default();
        let mut words = Vec::new();
        let mut rest = arguments.iter();
        while let Some(word) = rest.next() {
            let Some(flag) = Flag::parse(word) else {
                words.push(word.as_str());
                continue;
            };
            match flag.name {
                "help" | "h" => words.insert(0, "help"),
                "version" => words.insert(0, "version"),
                _ if parsed.take_flag(&flag) => {}
                _ => match flags::assignment(&flag, &mut rest)? {
                    Some(assignment) => parsed.own.push(assignment),
                    // Ignoring a misspelled --sandbox would run the real commands.
                    None if flags::similar(&flag).is_some() => return Err(flags::unknown(&flag)),
                    None => console::warn(&format!("the unknown flag {word} is ignored")),
                },
            }
        }
        parsed.take_words(&words);
        Ok(parsed)
    }

    /// Returns false for a flag that is not Text-Runner's.
    fn take_flag(&mut self, flag: &Flag) -> bool {
        let negated = flag.name.strip_prefix("no-");
        let switch = negated.unwrap_or(flag.name);
        if let Some((_, key)) = SWITCHES
            .iter()
            .find(|(name, key)| switch == *name || switch == *key)
        {
            let is_on = negated.is_none() && flag.value != Some("false");
            self.overrides.insert((*key).to_owned(), is_on.into());
            return true;
        }
        match (flag.name, flag.value) {
            ("config" | "format" | "workspace" | "exclude", None) => {
                console::warn(&format!(
                    "{} is ignored; its value goes after `=`",
                    flag.written
                ));
            }
            ("config", Some(file)) => self.config_file = Some(file.to_owned()),
            ("format" | "workspace", Some(value)) => {
                self.overrides.insert(flag.name.to_owned(), value.into());
            }
            ("exclude", Some(pattern)) => {
                let patterns = self
                    .overrides
                    .entry("exclude")
                    .or_insert(Value::Array(Vec::new()));
                if let Value::Array(patterns) = patterns {
                    patterns.push(pattern.into());
                }
            }
            ("ts", _) => self.wants_typescript = true,
            ("nested", _) => self.is_nested = true,
            (name, _) => match DebugTopic::named(name) {
                Some(topic) => self.debug_topics.push(topic),
                None => return false,
            },
        }
        true
    }

    fn take_words(&mut self, mut words: &[&str]) {
        if let Some(command) = words.first().and_then(|first| Command::named(first)) {
            self.command = command;
            words = &words[1..];
        }
        self.operand = words.first().map(|word| (*word).to_owned());
        if self.command != Command::Help {
            for word in words.iter().skip(1) {
                console::warn(&format!("only one path is used, so {word} is ignored"));
            }
        }
    }
}
