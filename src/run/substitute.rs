//! Puts the values of `--replace` into a command, so that a directory stays one word.

use crate::expect::{Places, Rules};
use crate::syntax::script::{Quoting, quoting_at};

/// These stand for the directories until their quoting is known. No document can hold a NUL.
const MARK: char = '\0';
const WORKDIR: &str = "\0workdir\0";
const HOME: &str = "\0home\0";

/// `rules` are those of the plan, in which `{workdir}` and `{home}` are not filled in yet.
pub(super) fn in_command(command: &str, rules: &Rules, places: &Places) -> String {
    if rules.replacements.is_empty() {
        return command.to_owned();
    }
    let marks = Places {
        workdir: WORKDIR.to_owned(),
        home: HOME.to_owned(),
    };
    let marked = rules.at(&marks).replacements.apply(command).into_owned();
    let mut real = String::new();
    for (index, piece) in marked.split(MARK).enumerate() {
        if index % 2 == 0 {
            real.push_str(piece);
            continue;
        }
        let path = if piece == HOME.trim_matches(MARK) {
            &places.home
        } else {
            &places.workdir
        };
        if path.chars().all(is_plain) {
            real.push_str(path);
        } else {
            real += &quoted(path, quoting_at(&real, real.len()));
        }
    }
    real
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || "/._-+".contains(character)
}

fn quoted(path: &str, quoting: Quoting) -> String {
    match quoting {
        Quoting::None => format!("'{}'", quoted(path, Quoting::Single)),
        Quoting::Single => path.replace('\'', r"'\''"),
        Quoting::Double => escaped(path, "\\$`\""),
        Quoting::Escaped => escaped(path, "\\'"),
        Quoting::HereDocument { expands: true } => escaped(path, "\\$`"),
        Quoting::HereDocument { expands: false } => path.to_owned(),
    }
}

fn escaped(text: &str, special: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if special.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expect::Mode;

    #[test]
    fn a_directory_is_quoted_to_suit_its_place_and_other_values_are_code() {
        let mut rules = Rules::new(Mode::Head);
        for replacement in ["/me={workdir}", "HOME={home}", "<flags>=-a -l"] {
            rules.replacements.push(replacement.parse().unwrap());
        }
        let places = Places {
            workdir: "/a $b's".to_owned(),
            home: "/h".to_owned(),
        };
        for (page, real) in [
            ("ls <flags> HOME", "ls -a -l /h"),
            ("rm -r /me/x", r"rm -r '/a $b'\''s'/x"),
            ("ls '/me' \"/me\"", r#"ls '/a $b'\''s' "/a \$b's""#),
            ("cat <<E\n/me\nE", "cat <<E\n/a \\$b's\nE"),
            ("cat <<'E'\n/me\nE", "cat <<'E'\n/a $b's\nE"),
        ] {
            assert_eq!(in_command(page, &rules, &places), real);
        }
    }
}
