//! What can be known to keep a sandbox from being made, before anything runs.

use nix::unistd::{AccessFlags, access};

use super::workdir::{self, WorkspaceError};
use super::{Layers, Profile, SandboxConfig, SandboxError};

/// Cheap enough to call for every document.
pub(crate) fn preflight(config: &SandboxConfig) -> Vec<SandboxError> {
    let checks = [
        check_shell,
        check_layers,
        check_directory,
        check_temporary_directory,
        check_writable,
    ];
    checks
        .iter()
        .filter_map(|check| check(config).err())
        .collect()
}

fn check_shell(config: &SandboxConfig) -> Result<(), SandboxError> {
    if config.profile != Profile::Exec {
        config.shell()?;
    }
    Ok(())
}

fn check_layers(config: &SandboxConfig) -> Result<(), SandboxError> {
    Layers::of(config).map(drop)
}

fn check_directory(config: &SandboxConfig) -> Result<(), SandboxError> {
    let lasting = workdir::lasting_directory(&config.settings, &config.project, &config.test_file);
    if let Some(directory) = lasting {
        workdir::check_directory(&directory)?;
    }
    Ok(())
}

fn check_temporary_directory(config: &SandboxConfig) -> Result<(), SandboxError> {
    let directory = std::env::temp_dir();
    access(&directory.join("."), AccessFlags::W_OK | AccessFlags::X_OK)
        .map_err(|errno| WorkspaceError::Temporary(errno.into()))?;
    if config.has_shims() && directory.to_string_lossy().contains(':') {
        return Err(SandboxError::ColonInTemporaryDirectory);
    }
    Ok(())
}

fn check_writable(config: &SandboxConfig) -> Result<(), SandboxError> {
    for path in &config.settings.isolate_write {
        if let Err(cause) = path.metadata() {
            let path = path.clone();
            return Err(SandboxError::Writable { path, cause });
        }
    }
    Ok(())
}
