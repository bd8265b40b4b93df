//! Finds what belongs to this very run in a call's texts: secrets, the values of placeholders, and
//! paths that will be different next time.

use std::collections::HashSet;
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::Scene;
use super::dots::{ANY, RANDOM};
use super::text::{Gap, Text};
use crate::secret::{Masker, STAND_IN_DIGITS};
use crate::syntax::places::{leftmost_longest, occurrences, whole_words};
use crate::syntax::words::{Word, call_line};

/// How the names of `mktemp` start, and how many random characters follow.
const MKTEMP: (&str, usize) = ("tmp.", 10);
/// A shorter value turns up by chance.
const SHORTEST_VALUE: usize = 3;
/// In a binary file, that goes for a longer one too.
const SHORTEST_STORED_VALUE: usize = 5;

const MOST_RETURNED: usize = 1000;

type Places = Vec<(Range<usize>, Gap)>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Redactor {
    pub masker: Masker,
    pub scene: Scene,
    /// The text and the value of each `--replace`.
    pub placeholders: Vec<(String, String)>,
}

/// What a call's own arguments and directory can give back on a replay.
pub(super) struct Given<'a> {
    pub directory: &'a [u8],
    /// What each `...` of its rule stands for.
    pub captures: &'a [Vec<u8>],
    pub variables: &'a [(OsString, OsString)],
}

/// The secrets that calls have returned, in their order.
#[derive(Default)]
pub(super) struct Returned(pub Vec<(Vec<u8>, String)>);

impl Returned {
    /// Two secrets of one length get different ones, so that a replay can tell them apart.
    fn stand_in(&mut self, secret: &[u8]) -> String {
        if let Some((_, known)) = self.0.iter().find(|(known, _)| known == secret) {
            return known.clone();
        }
        let mut text = zeros(secret).to_str_lossy().into_owned();
        let alike = self
            .0
            .iter()
            .filter(|(known, _)| known.len() == secret.len());
        let number = format!("{:0STAND_IN_DIGITS$}", alike.count());
        if text.len() >= 2 * STAND_IN_DIGITS && text.ends_with(&"0".repeat(number.len())) {
            text.replace_range(text.len() - number.len().., &number);
        }
        if self.0.len() < MOST_RETURNED {
            self.0.push((secret.to_vec(), text.clone()));
        }
        text
    }
}

impl Redactor {
    /// A word that matches the argument in any run, and the text of each of its dots. Each of
    /// `others` becomes dots too.
    pub(crate) fn word<'a>(&self, argument: &'a [u8], others: &[&[u8]]) -> (Word, Vec<&'a [u8]>) {
        let mut places = self.placeholder_places(argument);
        places.extend(self.unstable_places(argument, others));
        // A rule's placeholders are replaced before it answers.
        for (text, _) in &self.placeholders {
            let found = occurrences(argument, text.as_bytes());
            places.extend(found.map(|place| (place, Gap::Any)));
        }
        let places = without_overlaps(argument, places);
        let dots = places
            .iter()
            .filter(|(_, gap)| !matches!(gap, Gap::Placeholder(_)));
        let dots = dots.map(|(place, _)| &argument[place.clone()]).collect();
        let pieces = with_gaps(argument, places).around_unknown(|gap| match gap {
            Gap::Placeholder(text) => Some(text.clone().into_bytes()),
            _ => None,
        });
        (Word::Pieces(pieces), dots)
    }

    /// What the text of a word's dots means, unless it is a secret.
    pub(super) fn plain_meanings(&self, text: &[u8], random_names: &[&[u8]]) -> Vec<String> {
        let directories = self.scene.directories().into_iter();
        let same = directories.filter(|(_, path)| path.as_bytes() == text);
        let mut meanings = Vec::from_iter(same.map(|(meaning, _)| meaning.to_owned()));
        meanings.dedup();
        let is_random = mktemp_names(text).any(|name| name.end == text.len())
            || random_names.iter().any(|name| text.ends_with(name));
        if meanings.is_empty() && is_random {
            meanings.push(RANDOM.to_owned());
        } else if (self.placeholders.iter()).any(|(known, _)| known.as_bytes() == text) {
            meanings.push(ANY.to_owned());
        }
        meanings
    }

    /// A call on one line, without its secrets. An option may say that the next word is one.
    pub(crate) fn masked_call(&self, name: &str, arguments: &[Vec<u8>]) -> String {
        let mut masker = self.masker.clone();
        masker.learn(&arguments.join(&b' '));
        let masked = arguments
            .iter()
            .map(|argument| masker.mask(argument).into_owned());
        call_line(name, &Vec::from_iter(masked))
    }

    /// A text that matches this input in any run.
    pub(super) fn input(&self, input: &[u8], random_names: &[&[u8]]) -> Text {
        let mut places = self.unstable_places(input, random_names);
        let values = self.placeholder_places(input).into_iter();
        places.extend(values.map(|(place, _)| (place, Gap::Any)));
        with_gaps(input, places)
    }

    /// A text from which a replay can make this output, path or content.
    pub(super) fn template(&self, text: &[u8], given: &Given, returned: &mut Returned) -> Text {
        let scene = &self.scene;
        let mut places = self.placeholder_places(text);
        let own = [
            (Some(&scene.workdir), Gap::Workdir),
            (scene.home.as_ref(), Gap::Home),
            (scene.tmp.as_ref(), Gap::Temporary),
        ];
        let own =
            own.map(|(directory, gap)| (directory.map_or(&[][..], |path| path.as_bytes()), gap));
        for (index, capture) in given.captures.iter().enumerate() {
            // A rule that matches any directory must not write there.
            let is_own = own.iter().any(|(directory, _)| directory == capture);
            if capture.len() >= SHORTEST_VALUE && !is_own {
                let found = whole_words(text, capture);
                places.extend(found.map(|place| (place, Gap::Argument(index + 1))));
            }
        }
        let is_stable = self.unstable_places(given.directory, &[]).is_empty();
        let directory = if is_stable { &[] } else { given.directory };
        for (directory, gap) in own.into_iter().chain([(directory, Gap::Directory)]) {
            places.extend(mentions(text, directory).map(|place| (place, gap.clone())));
        }
        let taken: HashSet<_> = places.iter().map(|(place, _)| place.clone()).collect();
        for place in self.masker.find(text) {
            let secret = &text[place.clone()];
            let mut variables = given.variables.iter();
            let gap = match variables.find(|(_, value)| value.as_bytes() == secret) {
                _ if taken.contains(&place) => continue,
                Some((name, _)) => Gap::Variable(name.to_string_lossy().into()),
                None => Gap::StandIn(returned.stand_in(secret)),
            };
            places.push((place, gap));
        }
        with_gaps(text, places)
    }

    /// For a content that can have no gaps.
    pub(super) fn with_zeros(&self, content: &[u8]) -> Vec<u8> {
        let mut places = self.masker.find(content);
        for (_, value) in &self.placeholders {
            if value.len() >= SHORTEST_STORED_VALUE {
                places.extend(occurrences(content, value.as_bytes()));
            }
        }
        let mut masked = content.to_vec();
        for place in places {
            masked[place.clone()].copy_from_slice(&zeros(&content[place]));
        }
        masked
    }

    fn placeholder_places(&self, text: &[u8]) -> Places {
        let mut places = Vec::new();
        for (placeholder, value) in &self.placeholders {
            if value.len() >= SHORTEST_VALUE {
                let found = whole_words(text, value.as_bytes());
                places.extend(found.map(|place| (place, Gap::Placeholder(placeholder.clone()))));
            }
        }
        places
    }

    fn unstable_places(&self, text: &[u8], random_names: &[&[u8]]) -> Places {
        let scene = &self.scene;
        let mut places = Vec::new();
        let directories = scene.directories().into_iter().map(|(_, path)| path);
        for directory in directories.filter(|one| *one != "/tmp" && *one != "/var/tmp") {
            places.extend(mentions(text, directory.as_bytes()));
        }
        let mut names = Vec::from_iter(mktemp_names(text));
        for name in random_names {
            names.extend(occurrences(text, name));
        }
        for name in names {
            // The directory of a random name is wherever TMPDIR says.
            let parents = scene
                .throwaway
                .iter()
                .chain(&scene.tmp)
                .chain(&scene.shared_tmp)
                .chain([&scene.workdir]);
            let above = text[..name.start].strip_suffix(b"/").unwrap_or_default();
            let parents = parents.filter(|parent| above.ends_with(parent.as_bytes()));
            let start = parents.map(|parent| above.len() - parent.len()).min();
            places.push(start.unwrap_or(name.start)..name.end);
        }
        places.extend(self.masker.find(text));
        places.into_iter().map(|place| (place, Gap::Any)).collect()
    }
}

/// Where `text` has the path `directory`, other than inside another name.
fn mentions(text: &[u8], directory: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |byte: Option<&u8>| {
        byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
    };
    // `/root` also stands in `example.com/root`, but a longer path does not by chance.
    let is_short = directory.rfind_byte(b'/') == Some(0);
    let places = occurrences(text, directory).take_while(|_| directory.len() > 1);
    places.filter(move |place| {
        let is_continued = is_short && is_in_name(text[..place.start].last());
        !is_continued && !is_in_name(text.get(place.end))
    })
}

fn mktemp_names(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (prefix, random) = MKTEMP;
    text.find_iter(prefix).filter_map(move |start| {
        let rest = text[start + prefix.len()..].iter().take(random + 1);
        let length = rest.take_while(|byte| byte.is_ascii_alphanumeric()).count();
        (length == random).then_some(start..start + prefix.len() + random)
    })
}

/// Zeros are digits, hex and base64, so most patterns and parsers take them for the real thing.
fn zeros(secret: &[u8]) -> Vec<u8> {
    let filler = |byte: &u8| if b"\n.".contains(byte) { *byte } else { b'0' };
    secret.iter().map(filler).collect()
}

/// Of two equal places, the earlier in the list wins. No part of one that loses is left as it is.
fn without_overlaps(text: &[u8], places: Places) -> Places {
    let mut all = Vec::from_iter(places.iter().map(|(place, _)| place.clone()));
    all.sort_by_key(|place| place.start);
    let mut result = Vec::new();
    let mut overlapping = all.into_iter().peekable();
    let mut done = 0;
    for (place, gap) in leftmost_longest(places) {
        if place.start < done {
            continue;
        }
        done = place.end;
        while let Some(other) = overlapping.next_if(|other| other.start < done) {
            done = done.max(other.end);
        }
        let gap = match gap {
            _ if done == place.end => gap,
            Gap::Any => gap,
            _ => Gap::StandIn(zeros(&text[place.start..done]).to_str_lossy().into()),
        };
        result.push((place.start..done, gap));
    }
    result
}

fn with_gaps(text: &[u8], places: Places) -> Text {
    let mut result = Text::default();
    let mut done = 0;
    for (place, gap) in without_overlaps(text, places) {
        result.push_bytes(&text[done..place.start]);
        result.push_gap(gap);
        done = place.end;
    }
    result.push_bytes(&text[done..]);
    result
}
