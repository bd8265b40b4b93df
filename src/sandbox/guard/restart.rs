//! Keeps the end of a shell's child from failing that shell's `exec`.
//!
//! Until the guard has received a call, a signal can end its wait. The kernel then makes the call
//! again, but only if the handler has `SA_RESTART`, which most shells leave off for SIGCHLD. So the
//! guard adds it. Other programs omit it on purpose, and are left alone.

use std::fs;

use bstr::ByteSlice;

use super::bpf::Watch;
use super::caller::Caller;
use crate::sandbox::script;

/// The shells that lack the flag do not ask for the old action. bash, Python, Perl and `signal(3)`
/// do, so their calls never wait, and no signal can fail them.
pub(super) const WATCH: Watch = Watch {
    number: libc::SYS_rt_sigaction,
    only_if: &[(0, libc::SIGCHLD as u32), (2, 0)],
    any_of: None,
};

/// The kernel's `sigaction` starts with two words: the handler and the flags.
const WORD: usize = size_of::<usize>();

/// The action is the C library's own copy, so the shell sees no change in its memory.
pub(super) fn add_flag(caller: Caller) -> nix::Result<()> {
    let action = caller.argument(1);
    let mut words = [[0; WORD]; 2];
    caller.read(action, words.as_flattened_mut())?;
    let [handler, flags] = words.map(usize::from_ne_bytes);
    let with_flag = flags | libc::SA_RESTART as usize;
    if flags == with_flag || [libc::SIG_DFL, libc::SIG_IGN].contains(&handler) || !is_shell(caller)
    {
        return Ok(());
    }
    caller.write(action + WORD, &with_flag.to_ne_bytes())
}

fn is_shell(caller: Caller) -> bool {
    let program = caller.process().join("exe").read_link().unwrap_or_default();
    if !program.ends_with("busybox") {
        return script::is_shell(&program);
    }
    // It is what its first argument says, or else its second.
    let line = fs::read(caller.process().join("cmdline")).unwrap_or_default();
    let mut words = line.split_str("\0").filter_map(|word| word.to_path().ok());
    let applet = words.find(|word| !word.ends_with("busybox"));
    applet.is_some_and(script::is_shell)
}
