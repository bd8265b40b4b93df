//! Which names announce a secret, and which values are too common to be one.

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

/// Whether a command may set a variable with such a name.
pub(crate) fn mentions_secret_name(command: &str) -> bool {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    command
        .split(|character| !is_in_name(character))
        .any(is_secret_name)
}

pub(super) fn holds_secret(name: &str, value: &[u8]) -> bool {
    if !is_secret_name(name) {
        return false;
    }
    let name = name.to_ascii_uppercase();
    let is_place = PLACES.iter().any(|place| name.ends_with(place)) && value.contains(&b'/');
    let is_count = name.contains("TOKENS") && value.iter().all(u8::is_ascii_digit);
    !is_place && !is_count
}

pub(super) fn is_ordinary(value: &[u8]) -> bool {
    let value = value.trim_ascii();
    let is_word = value.iter().all(u8::is_ascii_alphabetic);
    value.len() < SHORTEST_SECRET
        || is_word && value.len() < SHORTEST_WORD
        || (PLACEHOLDERS.iter()).any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}
