//! "Did you mean" for misspelled names.

/// Comparing longer names takes long, and nobody types them.
const LONGEST_NAME: usize = 200;

/// The candidate that `name` is most likely a slip for. Of equally near ones, the first.
pub(crate) fn nearest<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    if length >= LONGEST_NAME {
        return None;
    }
    let mut distance_to_beat = (length / 3).clamp(1, 4) + 1;
    let mut best = None;
    for candidate in candidates {
        if candidate.as_ref().chars().count().abs_diff(length) >= distance_to_beat {
            continue;
        }
        let distance = edit_distance(&name, &candidate.as_ref().to_lowercase());
        if distance < distance_to_beat {
            distance_to_beat = distance;
            best = Some(candidate);
        }
    }
    best
}

/// What both start and end with adds nothing to the distance, and is most of the work.
fn edit_distance(left: &str, right: &str) -> usize {
    let start = shared_bytes(left.chars(), right.chars());
    let left = &left[start..];
    let right = &right[start..];
    let end = shared_bytes(left.chars().rev(), right.chars().rev());
    strsim::osa_distance(&left[..left.len() - end], &right[..right.len() - end])
}

fn shared_bytes(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    let shared = left.zip(right).take_while(|(one, other)| one == other);
    shared.map(|(character, _)| character.len_utf8()).sum()
}

/// The end of a message about an unknown name: a suggestion, or nothing.
pub(crate) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> String {
    nearest(name, candidates)
        .map(|found| format!("; did you mean `{}`?", found.as_ref()))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(nearest("crul", ["git", "curl"]), Some("curl"));
        assert_eq!(nearest("DOCS", ["docs"]), Some("docs"));
        assert_eq!(nearest("aws", ["git", "curl"]), None);
    }
}
