//! What a recorded call does to files, and how a replay does it again.
//!
//! `reach` says where a call may write, `snapshot` reads those places, `renames` and `changes`
//! compare two snapshots, and `privacy` keeps the user's own files out of the result. `reads` and
//! `sources` find what the call depends on. `apply` replays it.

mod apply;
mod changes;
mod privacy;
mod reach;
mod reads;
mod renames;
mod snapshot;
mod sources;

pub(super) use apply::Replay;
pub(super) use changes::Observer;
pub(super) use reach::Reach;
