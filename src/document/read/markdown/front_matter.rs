//! Tells front matter from a page that starts with a rule.
//!
//! Much prose is valid YAML, so the test is whether the lines look like settings. Doubt counts as
//! content, because front matter that is read as content does little harm, and lost content does.

/// Where the content starts, after a byte order mark and front matter.
pub(crate) fn content_start(source: &str) -> usize {
    let text = source.trim_start_matches('\u{feff}');
    source.len() - text.len() + front_matter_length(text).unwrap_or(0)
}

fn front_matter_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let opener = lines.next()?;
    let (closers, is_settings): (&[&str], fn(&str) -> bool) = match opener.trim_end() {
        "---" => (&["---", "..."], is_yaml),
        "+++" => (&["+++"], is_toml),
        _ => return None,
    };
    let mut end = opener.len();
    for line in lines {
        if closers.contains(&line.trim_end()) {
            return is_settings(&text[opener.len()..end]).then_some(end + line.len());
        }
        end += line.len();
    }
    None
}

fn is_toml(text: &str) -> bool {
    toml::de::DeTable::parse(text).is_ok_and(|table| !table.get_ref().is_empty() || text.is_empty())
}

/// What the last key has been given so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    /// No key has come yet.
    Missing,
    Empty,
    Started,
    /// A block scalar, which may hold any text.
    Text,
}

fn is_yaml(text: &str) -> bool {
    if text
        .lines()
        .next()
        .is_some_and(|first| first.trim().is_empty())
    {
        return false;
    }
    let mut value = Value::Missing;
    let mut follows_blank = false;
    for line in text.lines() {
        let content = line.trim();
        if content.is_empty() || line.starts_with('#') {
            follows_blank |= content.is_empty();
            continue;
        }
        let is_part_of_value =
            line.starts_with([' ', '\t', ']', '}']) || content == "-" || line.starts_with("- ");
        value = if !is_part_of_value {
            match value_of_key(content) {
                Some("") => Value::Empty,
                Some(_) => value_after(content),
                None => return false,
            }
        } else if value == Value::Text {
            Value::Text
        } else if value == Value::Missing || is_page_content(content, value, follows_blank) {
            return false;
        } else {
            value_after(content)
        };
        follows_blank = false;
    }
    value != Value::Missing || text.is_empty()
}

/// What follows the colon, if the line starts with a key.
fn value_of_key(line: &str) -> Option<&str> {
    let (key, value) = match line.split_once(": ").or_else(|| line.split_once(":\t")) {
        Some(parts) => parts,
        None => (line.strip_suffix(':')?, ""),
    };
    let is_quoted = key.starts_with(['"', '\'']);
    let is_name = |character: char| character.is_alphanumeric() || " _-./:$@".contains(character);
    (is_quoted || key.chars().all(is_name) && !key.starts_with("$ ")).then_some(value.trim())
}

fn value_after(line: &str) -> Value {
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    if matches!(
        last_word.trim_end_matches(['+', '-', '1', '2', '4']),
        "|" | ">"
    ) {
        Value::Text
    } else {
        Value::Started
    }
}

/// Whether a line that YAML would add to the last value is rather a block or list under a
/// paragraph.
fn is_page_content(line: &str, value: Value, follows_blank: bool) -> bool {
    let is_markup = ["```", "~~~", "<!--", "$ "]
        .iter()
        .any(|start| line.starts_with(start));
    let is_link_item = line.starts_with("- [") && line.contains("](");
    let starts_apart = follows_blank && value == Value::Empty && value_of_key(line).is_none();
    is_markup || is_link_item || starts_apart
}

#[cfg(test)]
mod tests {
    use super::content_start;

    #[test]
    fn settings_are_front_matter() {
        for text in [
            "---\n---\n",
            "\u{feff}--- \r\ntitle: \"[a](b)\"\r\n\r\n# note\r\ndate created: 1\r\n---\r\n",
            "---\ntags:\n- a\n\n- b\nhero:\n\n  name: x\nlist: [\n  a,\n]\n...\n",
            "---\ntext: |\n\n  ```console\n  $ a\n  ```\nog:title: {{ x }}\n'a, b': 1\n---",
            "+++\n\ntitle = 'a'\n[params]\nb = '''\n```\n'''\n+++\n",
        ] {
            assert_eq!(content_start(text), text.len(), "{text:?}");
        }
    }

    #[test]
    fn text_between_rules_is_content() {
        for between in [
            "Install it like this:\n\n~~~console\n$ a\n~~~",
            "Usage:\n\n    $ a",
            "Usage:\n\n    make install",
            "Note: this\n   ```console\n   $ a\n   ```",
            "Steps:\n- [one](one.md)",
            "Steps:\n\n- one",
            "See [this](x.md): it helps",
            "# Title",
            "Plain words",
            "<!-- shimdoc skip why: slow -->",
            "> Note: quoted",
            "- a list",
            "\ntitle: after a blank line",
        ] {
            for rule in ["---", "+++"] {
                let text = format!("{rule}\n{between}\n\n{rule}\n");
                assert_eq!(content_start(&text), 0, "{text:?}");
            }
        }
        assert_eq!(content_start("---\ntitle: never closed\n"), 0);
    }
}
