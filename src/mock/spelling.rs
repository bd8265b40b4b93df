//! How a recording spells a path, so that a replay finds it wherever the call is made.

use std::path::{Path, PathBuf};

use super::{Scene, Transcript};

/// `path` as the call has reached it: by an argument, or else from its directory.
pub(super) fn spelling(path: &Path, transcript: &Transcript, scene: &Scene) -> PathBuf {
    let directory = Path::new(&transcript.directory);
    let by_argument = transcript.named.iter().filter_map(|(written, real)| {
        let is_nearer = !path.starts_with(directory) || Path::new(real).starts_with(directory);
        let (written, rest) = with_shared_end(Path::new(written), Path::new(real), path)?;
        is_nearer.then(|| (real.len(), written.join(rest).components().collect()))
    });
    if let Some((_, spelled)) = by_argument.max_by_key(|(length, _)| *length) {
        return spelled;
    }
    let workdir = Path::new(&scene.workdir);
    let is_near = |ancestor: &&Path| *ancestor == directory || ancestor.starts_with(workdir);
    let mut way_up = PathBuf::new();
    for ancestor in directory.ancestors().take_while(is_near) {
        match path.strip_prefix(ancestor) {
            Ok(rest) if rest == Path::new("") => return way_up.join("."),
            Ok(rest) => return way_up.join(rest),
            Err(_) => way_up.push(".."),
        }
    }
    path.to_owned()
}

/// The spelling of `real` or of its ancestor that `path` starts with, and the rest of `path`. A
/// command may make the parents of the path that it is given.
fn with_shared_end<'a>(
    written: &'a Path,
    real: &Path,
    path: &'a Path,
) -> Option<(&'a Path, &'a Path)> {
    if let Ok(rest) = path.strip_prefix(real) {
        return Some((written, rest));
    }
    let below = real
        .strip_prefix(path)
        .ok()
        .filter(|below| written.ends_with(below))?;
    let parent = written.ancestors().nth(below.iter().count())?;
    (parent != Path::new("")).then_some((parent, Path::new("")))
}
