//! Which program made a call. Only Linux can say cheaply.

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ash"];

/// The name of `pid` or of its nearest ancestor that is no shell, below the document's own shell.
pub fn name(mut pid: i32) -> Option<String> {
    loop {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
        let numbers: Vec<i32> = rest
            .split_whitespace()
            .skip(1)
            .take(3)
            .map_while(|it| it.parse().ok())
            .collect();
        let [parent, _, session] = numbers[..] else {
            return None;
        };
        match () {
            () if pid == session || parent <= 1 => return None,
            () if SHELLS.contains(&name) => pid = parent,
            () => return Some(name.to_owned()),
        }
    }
}
