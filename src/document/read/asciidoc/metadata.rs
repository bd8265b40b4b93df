//! What the `[...]` lines above a block say about it.

use crate::document::asciidoc::line::attribute_list;

#[derive(Debug, Clone, Default)]
pub(crate) struct Metadata {
    /// As `source`, without any `#id`, `.role` and `%option`.
    pub style: Option<String>,
    /// The value in second place.
    pub second: Option<String>,
    pub language: Option<String>,
    pub indent: Option<String>,
    subs: Option<String>,
    cols: Option<String>,
}

/// What is done to the text of a block before it is shown.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Substitutions {
    pub callouts: bool,
    pub attributes: bool,
}

impl Metadata {
    /// Adds what stands between the brackets of one more line.
    pub(crate) fn add(&mut self, list: &str) {
        let mut rest = list;
        let mut place = 0;
        while !rest.is_empty() {
            place += 1;
            let name = take_name(&mut rest);
            let mut value = take_value(&mut rest);
            let field = match name {
                Some("language") => &mut self.language,
                Some("indent") => &mut self.indent,
                Some("subs") => &mut self.subs,
                Some("cols") => &mut self.cols,
                None if place == 1 => {
                    value = value.split(['#', '.', '%']).next().unwrap_or_default();
                    &mut self.style
                }
                None if place == 2 => &mut self.second,
                _ => continue,
            };
            if name.is_some() || !value.is_empty() {
                *field = Some(value.to_owned());
            }
        }
    }

    pub(crate) fn has_style(&self, styles: &[&str]) -> bool {
        self.style
            .as_deref()
            .is_some_and(|style| styles.contains(&style))
    }

    pub(crate) fn has_code_style(&self) -> bool {
        self.has_style(&["source", "listing", "literal"])
    }

    /// Whether a column of the table has the style `a`, which makes its cells hold blocks.
    pub(crate) fn has_asciidoc_column(&self) -> bool {
        let mut columns = self.cols.iter().flat_map(|cols| cols.split([',', ';']));
        columns.any(|column| column.trim_end().ends_with('a'))
    }

    /// Fails with the reason, if one of them would turn the text into markup.
    pub(crate) fn substitutions(&self) -> Result<Substitutions, String> {
        let mut substitutions = Substitutions {
            callouts: true,
            attributes: false,
        };
        let Some(subs) = &self.subs else {
            return Ok(substitutions);
        };
        for (index, written) in subs.split(',').map(str::trim).enumerate() {
            let name = written.trim_matches(['+', '-']);
            // A list that starts without a sign replaces the usual ones.
            if index == 0 && name == written {
                substitutions.callouts = false;
            }
            let is_added = !written.starts_with('-');
            match name {
                "callouts" | "verbatim" | "v" => substitutions.callouts = is_added,
                "attributes" | "a" => substitutions.attributes = is_added,
                "quotes" | "q" | "macros" | "m" | "normal" | "n" if is_added => {
                    return Err(format!("`subs` has `{name}`, so its text may be markup"));
                }
                _ if name.contains('{') => {
                    return Err(format!("`subs` has `{name}`, which the file does not set"));
                }
                _ => {}
            }
        }
        Ok(substitutions)
    }
}

/// Whether the line is one such as `[source,sh]` or `[,sh]`.
pub(crate) fn announces_code(line: &str) -> bool {
    attribute_list(line).is_some_and(|list| {
        let mut metadata = Metadata::default();
        metadata.add(list);
        metadata.has_code_style() || list.starts_with(',') && metadata.second.is_some()
    })
}

fn take_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (name, after) = rest.split_at(rest.find(['=', ',', '"', '\''])?);
    *rest = after.strip_prefix('=')?;
    Some(name.trim())
}

/// Takes a value, which may be in quotes, and the comma after it.
fn take_value<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_start();
    let quote = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''));
    if let Some((value, after)) = quote.and_then(|quote| text[1..].split_once(quote)) {
        *rest = after.trim_start().strip_prefix(',').unwrap_or(after);
        return value;
    }
    let (value, after) = text.split_once(',').unwrap_or((text, ""));
    *rest = after;
    value.trim_end()
}
