//! What the shell tells the runner through the FIFO of `shims/prelude.*`.
//!
//! A message is a byte for its kind and then text. It stands between NULs, because bash may first
//! flush text that it failed to write elsewhere.

use std::collections::VecDeque;

use bstr::ByteSlice;
use nix::unistd::Pid;

/// What the last command left in `$?` and PIPESTATUS.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Statuses {
    pub status: u8,
    /// Empty in a shell that has no such variable.
    pub stages: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Message {
    /// A command has ended.
    Statuses(Statuses),
    /// The reply to the runner's own code.
    Reply(Vec<u8>),
    /// The command has started this job.
    Job(Pid),
}

impl Message {
    fn parse(part: &[u8]) -> Option<Self> {
        let (kind, text) = part.split_first()?;
        let mut numbers = text
            .split(|byte| !byte.is_ascii_digit())
            .filter_map(|digits| digits.to_str().ok()?.parse::<i32>().ok());
        let status = |number| u8::try_from(number).unwrap_or(u8::MAX);
        match kind {
            1 => Some(Self::Statuses(Statuses {
                status: status(numbers.next()?),
                stages: numbers.map(status).collect(),
            })),
            2 => Some(Self::Reply(text.to_vec())),
            3 => Some(Self::Job(Pid::from_raw(numbers.next()?))),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    messages: VecDeque<Message>,
    unfinished: Vec<u8>,
}

impl Inbox {
    pub(crate) fn receive(&mut self, mut bytes: &[u8]) {
        while let Some((last_part, rest)) = bytes.split_once_str("\0") {
            self.unfinished.extend(last_part);
            self.messages.extend(Message::parse(&self.unfinished));
            self.unfinished.clear();
            bytes = rest;
        }
        self.unfinished.extend(bytes);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub(crate) fn pop(&mut self) -> Option<Message> {
        self.messages.pop_front()
    }

    /// Drops the messages before it.
    pub(crate) fn pop_reply(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Message::Reply(text) = self.pop()? {
                return Some(text);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_noise_and_any_split() {
        let bytes = b"noise\0\x013 1 3\0more\0\x02a\nb\0\0\x01";
        for split in 0..bytes.len() {
            let mut inbox = Inbox::default();
            inbox.receive(&bytes[..split]);
            inbox.receive(&bytes[split..]);
            let statuses = Statuses {
                status: 3,
                stages: vec![1, 3],
            };
            let expected = [Message::Statuses(statuses), Message::Reply(b"a\nb".into())];
            assert_eq!(inbox.messages, expected);
        }
    }
}
