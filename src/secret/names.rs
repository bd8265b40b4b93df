//! Which names announce a secret, and which values are too common to be one.

use super::known::{PART, is_prose};

/// Also at the end of a longer word, as in `SSHPASS`, and with an `S` or digits after them.
const ENDINGS: [&str; 16] = [
    "TOKEN",
    "SECRET",
    "PASS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "PASSCODE",
    "PWD",
    "CREDENTIAL",
    "AUTHORIZATION",
    "APIKEY",
    "ACCESSKEY",
    "AUTHKEY",
    "PRIVATEKEY",
    "SECRETKEY",
    "WEBHOOK",
];
const WORDS: [&str; 7] = ["KEY", "AUTH", "PAT", "JWT", "COOKIE", "CRED", "PW"];
const LOOKALIKES: [&str; 4] = ["BYPASS", "COMPASS", "ASKPASS", "OLDPWD"];
/// A variable that ends so says where a secret is.
const PLACES: [&str; 5] = ["FILE", "PATH", "DIR", "SOCK", "HOME"];
/// A name that ends so says something about a secret, or about where to use it.
const DESCRIPTIONS: &str = "URL URI ENDPOINT HOST DOMAIN SERVER ISSUER AUDIENCE USER USERNAME EMAIL \
    NAME PREFIX TYPE KIND METHOD MODE PROVIDER BACKEND ALGORITHM SCOPE SCOPES REGION PORT LENGTH \
    SIZE COUNT TTL EXPIRY TIMEOUT";
/// Keys that open nothing.
const OPEN_KEYS: [&str; 6] = ["PUBLIC", "PRIMARY", "FOREIGN", "CACHE", "SORT", "PARTITION"];
/// What people set where a password does not matter. Masking these would riddle any output.
const PLACEHOLDERS: [&str; 20] = [
    "changeit",
    "changeme",
    "default",
    "development",
    "disabled",
    "docker",
    "enabled",
    "example",
    "localhost",
    "mariadb",
    "minioadmin",
    "optional",
    "password",
    "postgres",
    "production",
    "redacted",
    "required",
    "secret",
    "string",
    "testing",
];
const SHORTEST_SECRET: usize = 4;
const SHORTEST_WORD: usize = 6;
/// A stand-in is zeros, but for a number of so many digits at its end.
pub(crate) const STAND_IN_DIGITS: usize = 3;

/// How surely the name of a field announces a secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hint {
    /// Programs have many kinds of `key`.
    Faint,
    Fair,
    /// A parser has a `token` too.
    Strong,
    Sure,
}

pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    name != "PWD" && words.any(is_secret_word)
}

fn is_secret_word(word: &str) -> bool {
    let is_singular =
        |word: &str| WORDS.contains(&word) || ENDINGS.iter().any(|ending| word.ends_with(ending));
    !LOOKALIKES.contains(&word)
        && (is_singular(word) || word.strip_suffix('S').is_some_and(is_singular))
}

/// The words of a command that could be such variables.
pub(crate) fn secret_names(command: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    command
        .split(move |character| !is_in_name(character))
        .filter(|word| is_secret_name(word))
}

/// Whether a command may set a variable with such a name.
pub(crate) fn mentions_secret_name(command: &str) -> bool {
    secret_names(command).next().is_some()
}

/// In upper case.
fn words(name: &str) -> Vec<String> {
    let words = name.split(|character: char| !character.is_ascii_alphabetic());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_ascii_uppercase).collect()
}

fn is_description(words: &[String]) -> bool {
    let is_last = |word| words.last().is_some_and(|last| last == word);
    DESCRIPTIONS.split(' ').any(is_last) && !words.iter().any(|word| word == "WEBHOOK")
}

pub(super) fn hint(name: &str) -> Option<Hint> {
    let words = words(name);
    let has_word = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let joined = words.concat();
    let ends_with = |list: &str| {
        let mut endings = list.split(' ');
        endings.any(|end| joined.ends_with(end) || joined.ends_with(&format!("{end}S")))
    };
    let is_place = PLACES.iter().any(|place| joined.ends_with(place));
    // Test runners print `PASS: name`.
    if !is_secret_name(name) && !matches!(name, "Pwd" | "pwd")
        || name == "PASS"
        || is_place
        || is_description(&words)
    {
        return None;
    }
    let sure = "PASSWORD PASSWD PASSPHRASE CLIENTSECRET APIKEY ACCESSKEY SECRETKEY PRIVATEKEY \
                ACCESSTOKEN REFRESHTOKEN IDTOKEN AUTHTOKEN APITOKEN SESSIONTOKEN";
    let is_variable = !name.contains(char::is_lowercase);
    if ends_with(sure) || is_variable && ends_with("PASS PWD TOKEN SECRET") {
        Some(Hint::Sure)
    } else if ends_with("PASS PWD") || joined.contains("TOKEN") || joined.contains("SECRET") {
        Some(Hint::Strong)
    } else if has_word(&OPEN_KEYS) {
        None
    } else if has_word(&["KEY", "KEYS"]) && (!is_variable || words.len() == 1) {
        Some(Hint::Faint)
    } else {
        Some(Hint::Fair)
    }
}

/// All of a variable's value, some parts of it, or none.
pub(super) fn secret_parts<'a>(name: &str, value: &'a [u8]) -> Vec<&'a [u8]> {
    if !is_secret_name(name) {
        return Vec::new();
    }
    let name = name.to_ascii_uppercase();
    let is_place = PLACES.iter().any(|place| name.ends_with(place)) && value.contains(&b'/');
    let is_count = name.contains("TOKENS") && value.iter().all(u8::is_ascii_digit);
    if is_place || is_count {
        return Vec::new();
    }
    if is_description(&words(&name)) {
        return generated_parts(value).collect();
    }
    // Other URLs start as a webhook's does.
    match value
        .strip_prefix(b"http://")
        .or(value.strip_prefix(b"https://"))
    {
        Some(rest) => {
            let parts = rest.split(|byte| b"/?&=#".contains(byte)).skip(1);
            let parts = parts.filter(|part| part.len() >= PART && !is_prose(part));
            parts.chain(generated_parts(rest)).collect()
        }
        None => vec![value],
    }
}

pub(super) fn is_mixed(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic)
}

/// The words that nobody would choose: those with a long run of letters and digits, and UUIDs.
pub(super) fn generated_parts(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = value.split(|byte| !byte.is_ascii_alphanumeric() && !b"_-+".contains(byte));
    words.filter(|word| {
        let mut runs = word.split(|byte| !byte.is_ascii_alphanumeric());
        runs.any(|run| run.len() >= 12 && is_mixed(run))
    })
}

/// Whether a recording has put `value` in a secret's place.
pub(super) fn is_zeros(value: &[u8]) -> bool {
    let (start, number) = value.split_at(value.len().saturating_sub(STAND_IN_DIGITS));
    let is_filler = |byte: &u8| b"0.\n".contains(byte);
    start.len() >= STAND_IN_DIGITS
        && start.iter().all(is_filler)
        && number.iter().all(u8::is_ascii_digit)
}

pub(super) fn is_ordinary(value: &[u8]) -> bool {
    let value = value.trim_ascii();
    let is_word = value.iter().all(u8::is_ascii_alphabetic);
    value.len() < SHORTEST_SECRET
        || is_zeros(value)
        || is_word && value.len() < SHORTEST_WORD
        || (PLACEHOLDERS.iter()).any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}
