//! "Did you mean" for misspelled names.

/// The candidate that `name` is most likely a slip for.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    let tolerance = (length / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| {
            length < 200 && candidate.as_ref().chars().count().abs_diff(length) <= tolerance
        })
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.as_ref().to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown name: a suggestion, or nothing.
pub fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> String {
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
