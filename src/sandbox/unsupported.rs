//! The layers on a system that has none of them.

const CAUSE: &str = "this is not Linux on x86_64 or aarch64";

pub mod guard {
    use std::io;
    use std::process::Command;

    use crate::sandbox::GuardConfig;

    pub fn probe() -> Result<(), String> {
        Err(super::CAUSE.to_owned())
    }

    pub fn attach(_: &mut Command, _: GuardConfig) -> io::Result<()> {
        Err(io::Error::other(super::CAUSE))
    }
}

pub mod isolation {
    use std::io;
    use std::path::PathBuf;
    use std::process::Command;

    use crate::sandbox::LayerError;

    pub fn probe_network() -> Result<(), LayerError> {
        Err(LayerError::Network(io::Error::other(super::CAUSE)))
    }

    pub fn confine_network(_: &mut Command) -> Result<(), LayerError> {
        probe_network()
    }

    pub fn confine_writes(_: &mut Command, _: &[PathBuf]) -> Result<(), LayerError> {
        Err(LayerError::Files(super::CAUSE.to_owned()))
    }
}
