//! What Linux says of a process in `/proc/PID/stat`.

pub(crate) struct Stat {
    pub name: String,
    /// The first letter of its state in `ps`.
    pub state: char,
    pub parent: i32,
    pub session: i32,
    /// In ticks since the machine started.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub started: u64,
}

impl Stat {
    pub(crate) fn read(pid: i32) -> Option<Self> {
        let bytes = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        // The name may have any character.
        let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = rest.split_whitespace().collect();
        Some(Self {
            name: name.to_owned(),
            state: fields.first()?.parse().ok()?,
            parent: fields.get(1)?.parse().ok()?,
            session: fields.get(3)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
        })
    }
}
