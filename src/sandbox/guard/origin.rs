//! On whose behalf a process starts programs: the page's, or an allowed command's.
//!
//! The process tree cannot say. An `exec` leaves no parent behind, and an orphan gets another. So
//! each process carries its origin as a mark that it inherits.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

#[cfg(target_os = "linux")]
use crate::os::resources;
use crate::sandbox::script::{SHELLS, without_version};

/// Besides the shells, these start what their caller tells them to.
const LAUNCHERS: &str = "env xargs find timeout nohup nice setsid time awk sed tar sort split \
    busybox chroot chrt doas fish flock gawk ionice mawk parallel script setpriv stdbuf strace su \
    sudo taskset unshare watch";
/// These run the code of the page or the project. A version manager may stand in front of each.
const RUNNERS: &str = "bun deno gmake just lua make node nodejs npm npx perl php pnpm prove pypy \
    pytest python ruby shimdoc tox yarn";
/// bats has helpers of its own, and this one reads a test's code.
const BATS_TEST: &str = "bats-exec-test";

/// Each number is a mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ProcessOrigin {
    /// The page, or a program of the project.
    Page = 0,
    /// A script on the way from the page to a runner, such as pyenv's `python3`.
    Wrapper = 1,
    /// An allowed command, or one of its helpers.
    Command = 2,
}

#[cfg(target_os = "linux")]
impl ProcessOrigin {
    /// Where the limit cannot be read or set, it is the strictest.
    pub(super) fn of(pid: i32) -> Self {
        let mark = resources::mark(pid);
        let mut marked = [Self::Wrapper, Self::Command].into_iter();
        marked
            .find(|&origin| mark == Some(origin as u8))
            .unwrap_or(Self::Page)
    }

    pub(super) fn give_to(self, pid: i32) {
        resources::set_mark(pid, self as u8);
    }

    pub(super) fn has_helpers(self) -> bool {
        self != Self::Page
    }

    /// The origin of a program with this role, once a process of this origin has started it.
    pub(super) fn after(self, role: Role) -> Self {
        match (self, role) {
            (_, Role::ProjectsCode) | (Self::Wrapper, Role::Runner) => Self::Page,
            (Self::Page, Role::Wrapper) => Self::Wrapper,
            (Self::Page, Role::Command) => Self::Command,
            _ => self,
        }
    }
}

/// Who decides what a program starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    ProjectsCode,
    Shell,
    Launcher,
    Runner,
    /// A shell script with a runner's name.
    Wrapper,
    Command,
}

impl Role {
    /// Nothing, if the name says no more than that this is a command.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = without_version(name);
        let is_among = |list: &str| list.split(' ').any(|known| known == name);
        if SHELLS.contains(&name) {
            Some(Self::Shell)
        } else if is_among(LAUNCHERS) {
            Some(Self::Launcher)
        } else if is_among(RUNNERS) {
            Some(Self::Runner)
        } else {
            (name == BATS_TEST).then_some(Self::ProjectsCode)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LAUNCHERS, RUNNERS};

    #[test]
    fn the_manual_has_the_lists() {
        let page = include_str!("../../../docs/reference/sandbox.md").replace('\n', " ");
        assert!(page.contains(&format!("```text {LAUNCHERS} {RUNNERS} ```")));
    }
}
