//! The example installer's cases notice when any of its branches is broken.

use crate::harness::Project;

const SCRIPT: &str = include_str!("../../../examples/installer/install.sh");
const PAGE: &str = include_str!("../../../examples/installer/README.md");

fn installer(script: &str) -> Project {
    Project::document(&[PAGE])
        .file("system.md", "")
        .file("install.sh", script)
        .mode("install.sh", 0o755)
}

#[test]
fn the_installer_passes() {
    installer(SCRIPT).run("").passes();
}

#[test]
fn each_broken_branch_fails_its_case() {
    for (right, wrong, case) in [
        ("curl -fsSL", "curl -sSL", "downloads and installs"),
        ("chmod +x", "true", "downloads and installs"),
        ("$HOME/.local", "$HOME", "by default"),
        ("system=macos", "system=linux", "for macOS"),
        ("*) fail", "*) system=linux; true", "another system"),
        ("[ $# -eq 1 ]", "true", "needs a version"),
        ("command -v curl", "true", "uses wget"),
        ("command -v wget", "true", "tools are missing"),
        ("fail \"cannot download $url\"", "true", "download fails"),
        ("fail 'cannot download the checksum'", "true", "no checksum"),
        ("fail 'the checksum is wrong'", "true", "bad checksum"),
        ("trap 'rm -r \"$work\"' EXIT", "", "bad checksum"),
    ] {
        assert!(SCRIPT.contains(right), "{right}");
        installer(&SCRIPT.replace(right, wrong))
            .run(&format!("-k '{case}'"))
            .fails_with(case);
    }
}
