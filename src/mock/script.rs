//! Compiles rules to `sh`, which answers a call in a third of the time that starting the binary
//! takes.
//!
//! The code follows `shims/mock.sh`, which defines the two functions that it calls, and which has
//! already sent each call to the binary whose arguments are not short, printable ASCII. So no
//! argument holds a tab, and one `case` can match them all, joined by tabs.

use std::collections::HashMap;

use super::dots::has_own_variable;
use super::text::Gap;
use super::{Rule, Stream};
use crate::syntax::words::Word;

/// The shell parses every rule before the one that answers. Later ones are left to the binary.
const SCRIPT_BYTES: usize = 32 << 10;
const ANSWER_BYTES: usize = 8 << 10;
pub(crate) const CALL_BINARY: &str = "__shimdoc_binary \"$@\"";

/// One `case` for each rule. A call that passes them all is for the binary.
pub(crate) fn compile(rules: &[Rule], workdir: &[u8]) -> String {
    let mut counts: HashMap<&[Word], usize> = HashMap::new();
    for rule in rules {
        *counts.entry(&rule.arguments).or_default() += 1;
    }
    let mut script = String::new();
    for (index, rule) in rules.iter().enumerate() {
        if script.len() > SCRIPT_BYTES {
            break;
        }
        let Some(test) = test(&rule.arguments) else {
            continue;
        };
        // Rules that answer in turn need a counter.
        let is_expressible = counts[&rule.arguments[..]] == 1
            && rule.script.is_none()
            && rule.effects.is_empty()
            && !has_own_variable(&rule.effects.dots)
            && rule.output.iter().all(|(_, text)| {
                text.gaps().all(|gap| *gap == Gap::Workdir) && text.len() <= ANSWER_BYTES
            })
            && has_dots_only_at_end(&rule.arguments);
        let answer = is_expressible.then(|| answer(rule, index, workdir));
        let answer = answer.filter(|answer| answer.len() <= ANSWER_BYTES);
        script += &format!(
            "{test}\n  {} ;;\nesac\n",
            answer.as_deref().unwrap_or(CALL_BINARY)
        );
    }
    script
}

fn has_dots_only_at_end(words: &[Word]) -> bool {
    let is_dots = |word: &&Word| **word == Word::AnyArguments;
    words
        .iter()
        .skip_while(|word| !is_dots(word))
        .all(|word| is_dots(&word))
}

/// The start of a `case` on the words before the first bare `...`, or nothing if no printable call
/// matches them.
fn test(words: &[Word]) -> Option<String> {
    let mut subject = String::new();
    let mut pattern = String::new();
    let mut count = 0;
    for word in words {
        let Word::Pieces(pieces) = word else {
            break;
        };
        if !pieces.iter().flatten().copied().all(is_printable) {
            return None;
        }
        count += 1;
        let quoted = |piece: &Vec<u8>| String::from_utf8_lossy(piece).replace('\'', r"'\''");
        subject += &format!("\t${{{count}-}}");
        pattern += &format!(
            "\t{}",
            pieces.iter().map(quoted).collect::<Vec<_>>().join("'*'")
        );
    }
    let comparison = if count < words.len() { ">=" } else { "==" };
    Some(format!(
        "case \"$(($# {comparison} {count})){subject}\" in '1{pattern}')"
    ))
}

fn answer(rule: &Rule, index: usize, workdir: &[u8]) -> String {
    let mut code = format!("__shimdoc_log {index} \"$@\"\n");
    for (stream, text) in &rule.output {
        let bytes = text.filled(|_| workdir.to_vec());
        // As in `mock | head -1`, a reader may leave early, which is no cause to complain.
        let redirection = match stream {
            Stream::Stdout => "2>&-",
            Stream::Stderr => ">&2",
        };
        code += &format!(
            "  command printf '{}' {redirection}\n",
            printf_format(&bytes)
        );
    }
    code + &format!("  exit {}", rule.status)
}

fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

/// A format that prints `bytes` in any locale, and can stand in single quotes.
fn printf_format(bytes: &[u8]) -> String {
    let mut format = String::new();
    for (index, &byte) in bytes.iter().enumerate() {
        let is_option = index == 0 && byte == b'-';
        match byte {
            b'%' => format += "%%",
            b'\n' => format += "\\n",
            _ if is_option || !is_printable(byte) || b"'\\".contains(&byte) => {
                format += &format!("\\{byte:03o}")
            }
            _ => format.push(char::from(byte)),
        }
    }
    format
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::parse;

    fn compiled(text: &str) -> String {
        let entries = parse::rules(text).unwrap();
        let rules: Vec<_> = entries.into_iter().map(|entry| entry.rule).collect();
        compile(&rules, b"/work")
    }

    #[test]
    fn a_plain_rule_needs_no_binary() {
        let expected = "case \"$(($# >= 1))\t${1-}\" in '1\tit'\\''s'*'')\n  __shimdoc_log 0 \"$@\"\n  \
                        command printf '\\0555%%\\n' 2>&-\n  exit 3 ;;\nesac\n";
        assert_eq!(compiled("$ a \"it's...\" ...\n-5%\n[3]\n"), expected);
    }

    #[test]
    fn what_sh_cannot_do_goes_to_the_binary() {
        for text in ["$ a ... b\n", "$ a && true\n", "$ a\n1\n$ a\n2\n"] {
            let script = compiled(text);
            assert!(
                script.contains(CALL_BINARY) && !script.contains("__shimdoc_log"),
                "{script}"
            );
        }
    }
}
