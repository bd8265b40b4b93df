//! What a recorded call does to files, and how a replay does it again.
//!
//! `reach` says where a call may write, `snapshot` reads those places, `changes` compares two
//! snapshots, and `privacy` keeps the user's own files out of the result. `apply` replays it.

mod apply;
mod changes;
mod privacy;
mod reach;
mod snapshot;

pub(super) use apply::Replay;
pub(super) use changes::Observer;
pub(super) use reach::Reach;
