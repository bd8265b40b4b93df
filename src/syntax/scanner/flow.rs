//! What a command does with the shell's state, as far as its syntax shows.
//!
//! The scanner reports what it meets, in order, and `Flow` follows whose status `$?` holds there.

/// What a command reads and starts. The body of a function that it only defines does not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Effects {
    /// It reads the status of the command before it, as `echo $?` does.
    pub reads_previous_status: bool,
    /// It reads the status of one of its own parts, as `make; echo $?` does.
    pub reads_own_status: bool,
    /// It reads `$_`.
    pub reads_last_argument: bool,
    /// It has an `&`.
    pub starts_job: bool,
    /// No command follows its last `&`.
    pub ends_in_job: bool,
}

/// Whose status `$?` holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Status {
    #[default]
    Previous,
    Own,
    /// That of a subshell's part or a substitution, which says nothing about either.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Definition {
    /// After `name()`, at this depth of the scanner.
    Announced(usize),
    InBody(usize),
}

#[derive(Debug, Default)]
pub(super) struct Flow {
    pub effects: Effects,
    status: Status,
    /// The status at the start of each subshell that is open.
    subshells: Vec<Status>,
    /// Whether a command has begun that sets the status when it ends.
    in_command: bool,
    definition: Option<Definition>,
}

impl Flow {
    /// The flow for text that is expanded at this place but read apart: backticks or a
    /// here-document.
    pub(crate) fn branch(&self) -> Self {
        let status = match self.definition {
            Some(_) => Status::Other,
            None => self.status,
        };
        Self {
            status,
            subshells: vec![status],
            ..Self::default()
        }
    }

    pub(crate) fn merge(&mut self, branch: &Self) {
        self.effects.reads_previous_status |= branch.effects.reads_previous_status;
        self.effects.reads_own_status |= branch.effects.reads_own_status;
        self.effects.reads_last_argument |= branch.effects.reads_last_argument;
    }

    /// `text` starts with the name that follows `$` or `${`.
    pub(crate) fn parameter(&mut self, text: &[u8]) {
        if self.definition.is_some() {
            return;
        }
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let name = &text[..text.iter().take_while(is_in_name).count()];
        self.effects.reads_last_argument |= name == b"_";
        if text.starts_with(b"?") || name == b"PIPESTATUS" {
            self.effects.reads_previous_status |= self.status == Status::Previous;
            self.effects.reads_own_status |= self.status == Status::Own;
        }
    }

    /// Whether what is read now runs in the shell itself, as part of this command.
    pub(crate) fn is_own(&self) -> bool {
        self.subshells.is_empty() && self.definition.is_none()
    }

    pub(crate) fn begin_command(&mut self) {
        self.in_command = true;
        self.effects.ends_in_job = false;
    }

    /// A compound command has closed.
    pub(crate) fn close_compound(&mut self) {
        self.in_command = true;
    }

    pub(crate) fn end_command(&mut self) {
        if std::mem::take(&mut self.in_command) {
            self.status = if self.subshells.is_empty() {
                Status::Own
            } else {
                Status::Other
            };
        }
    }

    pub(crate) fn end_stage(&mut self) {
        self.in_command = false;
    }

    pub(crate) fn start_job(&mut self) {
        if self.definition.is_none() {
            self.effects.starts_job = true;
            self.effects.ends_in_job = self.subshells.is_empty();
        }
    }

    pub(crate) fn enter_subshell(&mut self) {
        self.subshells.push(self.status);
        self.in_command = false;
    }

    pub(crate) fn leave_subshell(&mut self) {
        self.status = self.subshells.pop().unwrap_or(self.status);
        self.begin_command();
    }

    /// What follows does not surely see the earlier status: a substitution has replaced it, or a
    /// branch may never run.
    pub(crate) fn lose_status(&mut self) {
        self.status = Status::Other;
    }

    pub(crate) fn enter_branch(&mut self) {
        if self.status == Status::Previous {
            self.lose_status();
        }
    }

    pub(crate) fn define_function(&mut self, depth: usize) {
        self.definition.get_or_insert(Definition::Announced(depth));
    }

    /// A function's body is the first thing that opens after its name.
    pub(crate) fn reach_depth(&mut self, depth: usize) {
        self.definition = match self.definition {
            Some(Definition::Announced(at)) if depth > at => Some(Definition::InBody(at)),
            Some(Definition::InBody(at)) if depth <= at => None,
            unchanged => unchanged,
        };
    }
}
