//! `shimdoc adopt`: what it finds, and what it must never do.

mod blind_spots;
mod safety;
mod search;

use crate::harness::{Outcome, Project};

/// Ends the test unless `adopt` can run here.
macro_rules! needs_adopt {
    () => {
        crate::harness::needs_layer!("--isolate net,fs")
    };
}
pub(crate) use needs_adopt;

fn project() -> Project {
    Project::new().without_selection()
}

/// Adopts, and checks that the gate is green with so many commands compared.
#[track_caller]
fn adopts(project: &Project, compared: usize) -> Outcome {
    let outcome = project.run("adopt");
    outcome.passes();
    let gate = project.run("--format json");
    let rc = project.read(".shimdocrc");
    assert_eq!(gate.passes().json()["summary"]["matched"], compared, "{rc}");
    outcome
}

/// The lines of the rc file from its first section on, without comments.
fn sections(project: &Project) -> String {
    let rc = project.read(".shimdocrc");
    let lines = rc.lines().skip_while(|line| !line.starts_with('['));
    Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with('#'))).join("\n")
}
