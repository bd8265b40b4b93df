//! `--debug-shell`: lets the user look around in the shell that a step has failed in.

use std::io::{self, Write};
use std::sync::mpsc;

use super::RunContext;
use super::event::{Event, StepResult};
use super::executor::Executor;

/// Hands the shell to the user, once the failure has been shown.
pub(super) fn hand_over(result: &mut StepResult, executor: &mut Executor, context: &RunContext) {
    let (shown, until_shown) = mpsc::channel();
    (context.emit)(Event::Debugging {
        step: Box::new(result.clone()),
        shown,
    });
    let _ = until_shown.recv();
    if let Err(error) = executor.shell().interact(&mut Screen(context)) {
        result.fail(error.into());
    }
    // What the user called is not the document's fault, and they have seen it refused.
    executor.check();
}

struct Screen<'a>(&'a RunContext<'a>);

impl Write for Screen<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.emit)(Event::Screen(bytes.to_vec()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
