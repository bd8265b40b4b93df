//! Hands cases to threads. Those that share a working directory run in order.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::RunContext;
use super::case::run_case;
use crate::os::path::real;
use crate::plan::Case;
use crate::sandbox::workdir::lasting_directory;

/// The indices of cases that must run one after the other.
type Lane = Vec<usize>;

/// Runs all cases, and returns when the last has ended.
pub(crate) fn schedule(cases: &[&Case], context: &RunContext) {
    let jobs = jobs(cases, context);
    let must_take_turns = jobs > 1 && !context.settings.parallel;
    let lanes = lanes(cases.iter().map(|case| {
        if must_take_turns {
            shared_directory(case, context)
        } else {
            None
        }
    }));
    let next_lane = AtomicUsize::new(0);
    let work = || {
        while let Some(lane) = lanes.get(next_lane.fetch_add(1, Ordering::Relaxed)) {
            for &index in lane {
                run_case(cases[index], index, context);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..jobs.min(lanes.len()) {
            // With fewer threads than asked for, the run only takes longer.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

fn jobs(cases: &[&Case], context: &RunContext) -> usize {
    // There is only one keyboard for debug shells.
    if context.settings.debug_shell || cases.len() < 2 {
        return 1;
    }
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    context.settings.jobs.unwrap_or_else(cores)
}

/// The case's working directory, if another case may use it too.
fn shared_directory(case: &Case, context: &RunContext) -> Option<PathBuf> {
    let first = case.first_to_run()?;
    let directory = lasting_directory(
        &case.settings.sandbox,
        context.directory,
        &first.absolute_path,
    )?;
    Some(real(&directory))
}

/// Takes each case's shared directory.
fn lanes(directories: impl Iterator<Item = Option<PathBuf>>) -> Vec<Lane> {
    let mut lanes: Vec<Lane> = Vec::new();
    let mut by_directory = HashMap::new();
    for (index, directory) in directories.enumerate() {
        let lane = match directory {
            Some(directory) => *by_directory.entry(directory).or_insert(lanes.len()),
            None => lanes.len(),
        };
        if lane == lanes.len() {
            lanes.push(Lane::new());
        }
        lanes[lane].push(index);
    }
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cases_in_one_directory_share_a_lane() {
        let directories = [Some("a"), None, Some("b"), Some("a"), None];
        let lanes = lanes(directories.into_iter().map(|name| name.map(PathBuf::from)));
        assert_eq!(lanes, [vec![0, 3], vec![1], vec![2], vec![4]]);
    }
}
