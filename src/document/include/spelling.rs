//! How each tool spells an include. An error says why one cannot be followed.

use std::path::Path;

use super::{Excerpt, Form, Inclusion, Instruction, Markers};
use crate::syntax::invisible::is_blank;

const MDBOOK_COMMANDS: [&str; 3] = ["#include", "#rustdoc_include", "#playground"];
/// The extensions that are not the name of their language.
const LANGUAGES: [(&str, &str); 5] = [
    ("py", "python"),
    ("rs", "rust"),
    ("rb", "ruby"),
    ("txt", "text"),
    ("yml", "yaml"),
];

fn not_followed(written: &str) -> String {
    format!("it holds `{written}`, which is not followed")
}

/// The lines of Markdown's code that are includes, by their index.
pub(in crate::document) fn in_markdown(text: &str) -> Result<Vec<(usize, Instruction)>, String> {
    let mut found = Vec::new();
    // Most code has none of the marks, and a long output should not be read line by line for them.
    if memchr::memchr2(b'{', b'<', text.as_bytes()).is_none() {
        return Ok(found);
    }
    let mut is_in_list = false;
    for (index, line) in text.lines().enumerate() {
        let written = line.trim_matches(is_blank);
        let inclusion = if let Some(argument) = after_scissors(written) {
            is_in_list ^= argument.is_empty();
            snippet(argument.trim_matches(['"', '\'']))
        } else if is_in_list {
            snippet(written)
        } else if let Some(command) = mdbook_command(written) {
            Some(mdbook(command).ok_or_else(|| not_followed(written))?)
        } else if let Some(inside) = between(written, "{!", "!}") {
            Some(bang(inside).ok_or_else(|| not_followed(written))?)
        } else {
            continue;
        };
        let indent = line[..line.len() - line.trim_start_matches(is_blank).len()].to_owned();
        let include = |inclusion| {
            Instruction::Include(Inclusion {
                indent,
                ..inclusion
            })
        };
        found.push((index, inclusion.map_or(Instruction::Nothing, include)));
    }
    if is_in_list {
        return Err("its list of files after `--8<--` is never closed".to_owned());
    }
    Ok(found)
}

/// The language and the include, if a line of a paragraph stands for a block.
pub(in crate::document) fn in_paragraph(line: &str) -> Option<(String, Result<Inclusion, String>)> {
    let (inclusion, language) = if let Some(argument) = line.strip_prefix("<<<") {
        vitepress(argument)?
    } else if let Some(inside) = between(line, "{* ", " *}") {
        (star(inside), None)
    } else {
        (bang(between(line, "{!", "!}")?), None)
    };
    let extension = || Path::new(&inclusion.as_ref()?.path).extension()?.to_str();
    let language = language.or_else(|| {
        let extension = extension()?;
        let known = LANGUAGES.iter().find(|(own, _)| *own == extension);
        Some(known.map_or(extension, |(_, language)| language))
    });
    let language = language.unwrap_or_default().to_owned();
    Some((language, inclusion.ok_or_else(|| not_followed(line))))
}

fn between<'a>(text: &'a str, opener: &str, closer: &str) -> Option<&'a str> {
    text.strip_prefix(opener)?.strip_suffix(closer)
}

/// The quoted path after `--8<--`, or the nothing that opens or closes a list of paths.
fn after_scissors(line: &str) -> Option<&str> {
    let rest = line
        .strip_prefix('-')?
        .trim_start_matches('-')
        .strip_prefix("8<-")?;
    let argument = rest.trim_start_matches(['-', ' ', '\t']);
    (line == "--8<--" || argument.starts_with(['"', '\''])).then_some(argument)
}

/// Nothing, for an entry that is empty or that a semicolon turns off.
fn snippet(argument: &str) -> Option<Inclusion> {
    let (path, part) = snippet_argument(argument);
    let is_on = !argument.is_empty() && !argument.starts_with(';');
    is_on.then(|| Inclusion::new(Form::Snippet, path, [part]))
}

/// `PATH`, `PATH:SECTION` or `PATH:FIRST:LAST`, with any more ranges after commas.
pub(crate) fn snippet_argument(argument: &str) -> (&str, Excerpt) {
    let (path, part) = argument.split_once(':').unwrap_or((argument, ""));
    // A single number means all from that line on.
    let range = |text: &str| {
        let (first, last) = text.split_once(':').unwrap_or((text, ""));
        Excerpt::lines(first, last)
    };
    let lines = match part.contains(',') {
        true => part
            .split(',')
            .map(range)
            .collect::<Option<_>>()
            .map(Excerpt::Several),
        false => range(part),
    };
    (
        path,
        lines.unwrap_or_else(|| Excerpt::region(part, Markers::SNIPPET)),
    )
}

/// What follows `{{`, if the line starts with one of mdBook's includes.
fn mdbook_command(line: &str) -> Option<&str> {
    let command = line.strip_prefix("{{")?.trim_start();
    let (name, _) = command.split_once(' ')?;
    MDBOOK_COMMANDS.contains(&name).then_some(command)
}

fn mdbook(command: &str) -> Option<Inclusion> {
    let inside = command
        .strip_suffix("}}")
        .filter(|inside| !inside.contains("}}"))?;
    let mut words = inside.split_whitespace();
    let has_rest = words.next()? == "#rustdoc_include";
    let (path, part) = mdbook_argument(words.next()?);
    Some(Inclusion {
        has_rest,
        ..Inclusion::new(Form::MdBook, path, [part])
    })
}

/// `PATH`, `PATH:ANCHOR`, `PATH:LINE` or `PATH:FIRST:LAST`.
pub(crate) fn mdbook_argument(argument: &str) -> (&str, Excerpt) {
    let (path, part) = argument.split_once(':').unwrap_or((argument, ""));
    let (first, last) = part.split_once(':').unwrap_or((part, part));
    let lines = Excerpt::lines(first, last);
    (
        path,
        lines.unwrap_or_else(|| Excerpt::region(part, Markers::MDBOOK)),
    )
}

/// `PATH`, perhaps after a `>` and before `[ln:1-3,5]`.
fn bang(inside: &str) -> Option<Inclusion> {
    let inside = inside.trim_start_matches('>').trim();
    let (path, lines) = match inside.split_once("[ln:") {
        Some((path, list)) => (path.trim(), Excerpt::ranges(list.strip_suffix(']')?, "-")?),
        None => (inside, Excerpt::Whole),
    };
    Some(Inclusion::new(Form::Bang, path, [lines]))
}

/// `PATH`, and options of which only `ln[1:3,5]` changes the text.
fn star(inside: &str) -> Option<Inclusion> {
    let mut words = inside.split_whitespace();
    let path = words.next()?;
    let lines = match words.find_map(|word| word.strip_prefix("ln[")) {
        Some(list) => Excerpt::ranges(list.strip_suffix(']')?, ":")?,
        None => Excerpt::Whole,
    };
    Some(Inclusion {
        has_rest: true,
        ..Inclusion::new(Form::Star, path, [lines])
    })
}

/// `PATH#REGION{HIGHLIGHTS LANGUAGE} [TITLE]`, of which only the path is needed.
fn vitepress(argument: &str) -> Option<(Option<Inclusion>, Option<&str>)> {
    let argument = argument.trim();
    let argument = argument
        .split_once(" [")
        .map_or(argument, |(before, _)| before);
    let (target, options) = argument.split_once('{').unwrap_or((argument, ""));
    let (path, part) = match target.trim().split_once('#') {
        Some((path, name)) => (path, Excerpt::region(name, Markers::VITEPRESS)),
        None => (target.trim(), Excerpt::Whole),
    };
    // The marks of a conflict start so too.
    if path.starts_with('<') || !path.contains(['/', '.']) {
        return None;
    }
    let mut words = options.split([' ', ':', '}']);
    let language =
        words.find(|word| word.starts_with(char::is_alphabetic) && *word != "line-numbers");
    let inclusion = Inclusion {
        dedent: if part == Excerpt::Whole {
            0
        } else {
            usize::MAX
        },
        ..Inclusion::new(Form::VitePress, path, [part])
    };
    Some((Some(inclusion), language))
}

/// `literalinclude`, with what gives the value of each of its options.
pub(in crate::document) fn sphinx<'a>(
    path: &str,
    option: impl Fn(&str) -> Option<&'a str>,
) -> Result<Inclusion, String> {
    let unread =
        |name| format!("`literalinclude` of `{path}` has a `:{name}:` that is not followed");
    if let Some(name) = ["pyobject", "diff"]
        .into_iter()
        .find(|name| option(name).is_some())
    {
        return Err(unread(name));
    }
    let mut cuts = Vec::new();
    for (name, keeps_it) in [("start-at", true), ("start-after", false)] {
        let text = option(name).map(str::to_owned);
        cuts.extend(text.map(|text| Excerpt::From { text, keeps_it }));
    }
    for (name, keeps_it) in [("end-at", true), ("end-before", false)] {
        let text = option(name).map(str::to_owned);
        cuts.extend(text.map(|text| Excerpt::Until { text, keeps_it }));
    }
    if let Some(list) = option("lines") {
        cuts.push(Excerpt::ranges(list, "-").ok_or_else(|| unread("lines"))?);
    }
    Ok(Inclusion {
        dedent: option("dedent").map_or(0, |columns| columns.parse().unwrap_or(usize::MAX)),
        ..Inclusion::new(Form::Sphinx, path, cuts)
    })
}

/// Nothing, unless the line is `include::PATH[OPTIONS]`.
pub(in crate::document) fn asciidoc(line: &str) -> Option<Result<Inclusion, String>> {
    let (path, options) = between(line, "include::", "]")?.split_once('[')?;
    let option = |name: &str| {
        let starts = options.match_indices(name).map(|(at, _)| at);
        let mut starts = starts.filter(|at| *at == 0 || options[..*at].ends_with([',', ' ']));
        let value = starts.find_map(|at| options[at + name.len()..].strip_prefix('='))?;
        match value.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'']).next(),
            None => value.split(',').next(),
        }
    };
    let part = match (option("lines"), option("tags").or(option("tag"))) {
        (Some(list), _) => Excerpt::ranges(list, ".."),
        (None, Some(names)) if names.contains(['*', '!']) => None,
        (None, Some(names)) => {
            let names = names.split([',', ';']).map(|name| name.trim().to_owned());
            Some(Excerpt::Tags(names.collect()))
        }
        (None, None) => Some(Excerpt::Whole),
    };
    let inclusion = |part| Inclusion {
        dedent: option("indent").map_or(0, |_| usize::MAX),
        indent: " ".repeat(
            option("indent")
                .and_then(|text| text.parse::<u8>().ok())
                .unwrap_or(0)
                .into(),
        ),
        ..Inclusion::new(Form::AsciiDoc, path, [part])
    };
    Some(part.map(inclusion).ok_or_else(|| not_followed(line)))
}

/// The instructions among the lines of a file that was included in this `form`.
pub(super) fn nested(form: Form, lines: &[&str]) -> Result<Vec<(usize, Instruction)>, String> {
    let numbered = lines.iter().enumerate();
    let mut found = match form {
        Form::Star | Form::VitePress | Form::Sphinx => Vec::new(),
        Form::MdBook | Form::Snippet | Form::Bang => in_markdown(&lines.join("\n"))?,
        Form::AsciiDoc => (numbered.clone())
            .filter_map(|(index, line)| Some((index, asciidoc(line)?)))
            .map(|(index, inclusion)| Ok((index, Instruction::Include(inclusion?))))
            .collect::<Result<_, String>>()?,
    };
    if form == Form::Snippet {
        let marks =
            numbered.filter(|(_, line)| line.contains("8<-") && Markers::SNIPPET.is_on(line));
        found.extend(marks.map(|(index, _)| (index, Instruction::Nothing)));
    }
    Ok(found)
}

/// Whether a line of an included file would not be shown as it is.
pub(in crate::document) fn is_instruction(line: &str) -> bool {
    let has_any = |form| !nested(form, &[line]).is_ok_and(|found| found.is_empty());
    has_any(Form::Snippet) || has_any(Form::AsciiDoc)
}
