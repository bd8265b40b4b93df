//! What `--isolate` asks for, over all sources.

use super::values::Layer;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Isolation {
    /// A private network, or else no run.
    pub net: bool,
    /// Confined writes, or else no run.
    pub fs: bool,
    /// Both, where the machine has them.
    pub auto: bool,
    /// A throwaway machine, or else no run.
    pub machine: bool,
    /// Whether `--isolate-write` was given since the last `none`.
    pub names_writable: bool,
    /// Whether a document has chosen another directory than the run's copy.
    pub had_copy: bool,
    /// Whether `none` has cancelled what the sandbox and a copy imply.
    pub cancels_default: bool,
}

impl Isolation {
    pub(super) fn add(&mut self, layer: Layer) {
        match layer {
            Layer::Auto => self.auto = true,
            Layer::Net => self.net = true,
            Layer::Fs => self.fs = true,
            Layer::Machine => self.machine = true,
            Layer::None => {
                *self = Self {
                    cancels_default: true,
                    ..Self::default()
                }
            }
        }
    }

    /// Under `auto`, one rc file serves every machine, also one that names a directory.
    pub(crate) fn requires_confined_writes(self) -> bool {
        self.fs || self.names_writable && !self.auto
    }
}
