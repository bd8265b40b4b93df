//! A sandbox around `sh -c`.
//!
//! The shims call the running binary, which here is the test runner. So these tests keep to what
//! needs no shim to run, and `tests/it/sandbox.rs` has the rest.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Finding, Sandbox, SandboxConfig, SandboxError};
use crate::mock::{Mock, MockBody, MockChange};
use crate::settings::SandboxSettings;
use crate::settings::values::{GuardMode, PathChanges, Workdir};
use crate::syntax::script::Command;

fn config(change: impl FnOnce(&mut SandboxSettings)) -> SandboxConfig {
    let mut settings = SandboxSettings {
        workdir: Some(Workdir::Temp),
        guard: GuardMode::Off,
        env: vec![("PATH".into(), "/usr/bin:/bin".into())],
        ..SandboxSettings::default()
    };
    change(&mut settings);
    SandboxConfig::new(settings, Path::new("/"), Path::new("/docs/test.md"))
}

fn create(config: SandboxConfig) -> Sandbox {
    Sandbox::create(config, &Arc::default()).unwrap()
}

fn sh(sandbox: &Sandbox, code: &str) -> String {
    let mut command = sandbox.command(Path::new("/bin/sh")).unwrap();
    let output = crate::os::executable::starting(|| command.args(["-c", code]).output());
    String::from_utf8(output.unwrap().stdout)
        .unwrap()
        .trim_end()
        .to_owned()
}

fn install(name: &str, body: MockBody) -> MockChange {
    MockChange::Install(vec![Arc::new(Mock::new(name, body))])
}

#[test]
fn a_process_gets_the_directories_and_they_go_at_the_end() {
    let sandbox = create(config(|settings| settings.clean_env = true));
    let expected = [sandbox.directory().to_owned(), sandbox.home().unwrap()];
    let printed = sh(&sandbox, "pwd; echo $HOME");
    assert_eq!(
        printed.lines().map(PathBuf::from).collect::<Vec<_>>(),
        expected
    );
    assert_eq!(sh(&sandbox, "echo $PATH"), "/usr/bin:/bin");
    assert!(sandbox.finish(true).findings.is_empty());
    assert!(!expected.iter().any(|directory| directory.exists()));
}

#[test]
fn only_what_is_not_allowed_has_a_stub() {
    let sandbox = create(config(|settings| settings.is_on = true));
    assert!(sh(&sandbox, "command -v rm").ends_with("/stubs/rm"));
    assert!(sh(&sandbox, "command -v gsutil").ends_with("/stubs/gsutil"));
    assert!(sh(&sandbox, "command -v cat").ends_with("/bin/cat"));
}

#[test]
fn an_absent_command_is_hidden_until_it_is_unmocked() {
    for has_stubs in [false, true] {
        let mut sandbox = create(SandboxConfig {
            absent_names: vec!["rm".into()],
            ..config(|settings| settings.is_on = has_stubs)
        });
        let finds = |sandbox: &Sandbox| sh(sandbox, "command -v rm | wc -l | tr -d ' '");
        assert_eq!(finds(&sandbox), "1");
        sandbox
            .change_mocks(&install("rm", MockBody::Absent))
            .unwrap();
        assert_eq!(finds(&sandbox), "0");
        sandbox
            .change_mocks(&MockChange::Remove(vec!["rm".into()]))
            .unwrap();
        assert_eq!(finds(&sandbox), "1");
    }
}

#[test]
fn damage_is_found_once_and_repaired() {
    let mut sandbox = create(config(|settings| settings.is_on = true));
    fs::remove_file(sandbox.private_directory().join("stubs")).unwrap();
    let check = sandbox.check();
    assert!(matches!(
        check.findings[..],
        [Finding::Broken(SandboxError::Damaged(_))]
    ));
    assert!(check.shims_changed && sandbox.is_safe());
    assert!(sh(&sandbox, "command -v rm").ends_with("/stubs/rm"));
    assert!(sandbox.check().findings.is_empty());
}

#[test]
fn a_followed_directory_takes_a_stubs_place_only_from_the_front() {
    let mut sandbox = create(config(|settings| {
        settings.is_on = true;
        settings.path_changes = PathChanges::Follow;
    }));
    let own = sandbox.directory().join("bin");
    fs::create_dir(&own).unwrap();
    symlink("/bin/sh", own.join("rm")).unwrap();
    let own = own.display();
    for (value, expected) in [
        (format!("{own}:/usr/bin:/bin"), format!("{own}/rm")),
        (format!("/usr/bin:/bin:{own}"), "/stubs/rm".to_owned()),
        ("/usr/bin:/bin".to_owned(), "/stubs/rm".to_owned()),
    ] {
        let command = Command::new("PATH=other".to_owned());
        let restored = sandbox.follow_path(&command, OsStr::new(&value), PathBuf::new);
        assert!(
            restored
                .unwrap()
                .to_string_lossy()
                .ends_with(&format!("/stubs:{value}"))
        );
        assert!(sandbox.check().findings.is_empty());
        assert!(
            sh(&sandbox, "command -v rm").ends_with(&expected),
            "{value}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_guard_reports_a_call_by_its_path() {
    let sandbox = create(config(|settings| {
        settings.is_on = true;
        settings.guard = GuardMode::Auto;
    }));
    if let Some(obstacle) = &sandbox.layers().guard_obstacle {
        assert!(std::env::var_os("CI").is_none(), "no test may skip in CI");
        return eprintln!("skipped: {obstacle}");
    }
    assert_eq!(sh(&sandbox, "touch a; /bin/rm a; ls"), "a");
    match &sandbox.finish(true).findings[..] {
        [Finding::Call(call)] => assert_eq!(call.to_string(), "`rm` is not allowed in the sandbox"),
        other => panic!("{other:?}"),
    }
}
