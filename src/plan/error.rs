//! What can be wrong with a document that its reader could read.

use std::path::PathBuf;

use crate::diagnostic::limits::TABLE_SECTIONS;
use crate::document::DocumentError;
use crate::mock::MockError;
use crate::settings::SettingError;
use crate::syntax::SyntaxError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PlanError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Mock(#[from] MockError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("{cause} (`{skip}` before the block, or --skip-invalid, leaves it out)")]
    InvalidBlock { cause: String, skip: String },
    #[error("`stream=` cannot be used on a terminal, which has only one stream")]
    StreamOnTerminal,
    #[error("`{0}` needs a code block after it")]
    NoBlock(&'static str),
    #[error("`{second}` cannot share a block with the `{first}` before it")]
    Conflict {
        first: &'static str,
        second: &'static str,
    },
    #[error("expected the directive `{0}`")]
    Usage(&'static str),
    #[error("`{0}` needs a body, on the lines after its first")]
    NoBody(&'static str),
    #[error("`{0}` needs a command or script before it")]
    NoCommand(&'static str),
    #[error(
        "`calls` with no body means that `{0}` was never called, and does not read the next block; \
         move its lines into the directive"
    )]
    BareCalls(String),
    #[error("{0}")]
    InvalidPattern(String),
    #[error("the command before `output` has expected output already")]
    OutputTwice,
    #[error("expected `PROMPT => ANSWER`")]
    NotAnAnswer,
    #[error("`{0}` is built into the shell, which would never call a mock or spy of it")]
    Builtin(String),
    #[error("`{0}` is not the name of a command")]
    NotAName(String),
    #[error("`mock {0}` takes a script; for rules that start with `$ `, leave the name out")]
    RulesInScript(String),
    #[error("`{name}` is not mocked or spied on here{hint}")]
    NotMocked { name: String, hint: String },
    #[error("`{0}` is absent here, so its calls are not logged")]
    CallsOfAbsent(String),
    #[error("only a machine can hide {0}; add --isolate machine")]
    NeedsMachine(String),
    #[error("`absent` takes no pattern, so {0} would hide nothing; name each path")]
    AbsentPattern(String),
    #[error("unknown action `{name}`{hint}")]
    UnknownAction { name: String, hint: String },
    #[error("the action {} is not executable; run `chmod +x` on it", .0.display())]
    ActionNotExecutable(PathBuf),
    #[error("the region is never closed; add `</{0}>`")]
    UnclosedRegion(String),
    #[error(
        "--page-files or --cue would write into a directory that stays; add --workdir temp or --workdir copy"
    )]
    PageFilesInPlace,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error("`each` needs a Markdown table, right after it or as its whole body")]
    Missing,
    #[error("the table of `each` has no rows, so nothing would run")]
    NoRows,
    #[error("a column of the table has no name")]
    Unnamed,
    #[error("two columns are called {0}")]
    ColumnTwice(String),
    #[error("this row and the table's head differ in their number of cells")]
    Ragged,
    #[error("a cell has `<{0}>`, which is markup and no text; put the cell in backticks")]
    Tag(String),
    #[error("the tables would make more than {TABLE_SECTIONS} cases, which is the limit")]
    TooMany,
}

/// What the page offers as a check, and nothing can check.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unchecked {
    #[error(
        "this `{0}` is not checked, because the block before it does not run\n\
         select that block, or put a `skip` directive before it"
    )]
    AfterIdleBlock(&'static str),
    #[error(
        "this output is not compared, because the block before it has no prompt\n\
         run such blocks with --scripts, or put a `skip` directive before it"
    )]
    AfterScript,
    #[error(
        "a cue says that this is output, but the block before it has its output already\n\
         join the two, or put a `skip` directive before this one"
    )]
    SecondCuedOutput,
    #[error(
        "this mock is never called: its section checks nothing, and only the sections that enclose \
         a case are shared"
    )]
    MockOutsideCases,
}

/// What is probably not as its author meant it, and leaves the verdict true.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PlanWarning {
    #[error("this output is not compared: other code stands between it and the block that runs")]
    DistantOutput,
    #[error("a cue says that this is output, but it is not compared: no block before it runs")]
    CuedOutputOfNothing,
    #[error(
        "this never runs: its section checks nothing, and only the sections that enclose a case \
         are shared"
    )]
    OutsideCases,
    #[error("nothing uses {0}, so that column of the table is not checked")]
    UnusedColumn(String),
}
