//! Finds the changes of a document that can be written together, by trying few combinations.

/// How many bytes of documents may be read again, unless that is less than `FEWEST_TRIALS`.
const TRIAL_BYTES: usize = 16 << 20;
/// Enough to find one bad change among a million by halving.
const FEWEST_TRIALS: usize = 48;

/// What came of reading a document back with some changes made.
pub(crate) enum Trial<T> {
    Good(T),
    /// It has the same steps, but those of these changes still fail. In ascending order.
    Failing(Vec<usize>),
    /// It has other steps, or errors. Any of the changes may be the cause.
    Garbled,
}

pub(crate) struct Sifted<T> {
    /// In ascending order.
    pub good: Vec<usize>,
    /// What the trial of all of those gave.
    pub result: Option<T>,
}

/// Tries the changes `0..count` together, and halves a group that garbles the document. Once the
/// trials are used up, the rest counts as bad, so that time stays linear.
pub(crate) fn sift<T>(
    count: usize,
    document_bytes: usize,
    mut try_out: impl FnMut(&[usize]) -> Trial<T>,
) -> Sifted<T> {
    let mut sifted = Sifted {
        good: Vec::new(),
        result: None,
    };
    let mut trials_left = (TRIAL_BYTES / document_bytes.max(1)).max(FEWEST_TRIALS);
    let mut groups = vec![Vec::from_iter(0..count)];
    while let Some(mut group) = groups.pop() {
        if group.is_empty() || trials_left == 0 {
            continue;
        }
        trials_left -= 1;
        let all = [&sifted.good[..], &group[..]].concat();
        let size = group.len();
        match try_out(&all) {
            Trial::Good(result) => {
                sifted.good = all;
                sifted.result = Some(result);
                continue;
            }
            Trial::Failing(bad) => group.retain(|change| bad.binary_search(change).is_err()),
            Trial::Garbled => {}
        }
        if group.len() < size {
            groups.push(group);
        } else if size > 1 {
            groups.push(group.split_off(size / 2));
            groups.push(group);
        }
    }
    sifted
}

#[cfg(test)]
mod tests {
    use super::{FEWEST_TRIALS, Trial, sift};

    /// The good changes and the number of trials, where those that `garbles` picks do so.
    fn sifted(count: usize, garbles: fn(&usize) -> bool) -> (Vec<usize>, usize) {
        let mut trials = 0;
        let sifted = sift(count, usize::MAX, |changes| {
            trials += 1;
            if changes.iter().any(garbles) {
                Trial::Garbled
            } else if changes.contains(&3) {
                Trial::Failing(vec![3])
            } else {
                Trial::Good(())
            }
        });
        (sifted.good, trials)
    }

    #[test]
    fn keeps_all_but_the_bad_changes() {
        assert_eq!(sifted(3, |_| false), (vec![0, 1, 2], 1));
        assert_eq!(sifted(5, |_| false), (vec![0, 1, 2, 4], 2));
        assert_eq!(sifted(6, |change| *change == 1).0, [0, 2, 4, 5]);
        assert_eq!(sifted(100_000, |change| *change == 77).0.len(), 99_998);
    }

    #[test]
    fn gives_up_on_very_many_bad_changes() {
        assert_eq!(sifted(10_000, |_| true), (vec![], FEWEST_TRIALS));
    }
}
