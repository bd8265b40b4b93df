//! Which program made a call. Only Linux can say cheaply.

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ash"];

/// The name of `pid` or of its nearest ancestor that is no shell, below the document's own shell.
pub fn name(mut pid: i32) -> Option<String> {
    loop {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = rest.split_whitespace().collect();
        let [_state, parent, _group, session, ..] = fields[..] else {
            return None;
        };
        let parent = parent.parse().ok()?;
        if session.parse() == Ok(pid) || parent <= 1 {
            return None;
        }
        if !SHELLS.contains(&name) {
            return Some(name.to_owned());
        }
        pid = parent;
    }
}
