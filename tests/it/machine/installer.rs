//! The example installer's cases in a machine notice a wrong path, a lost `sudo` and litter.

use super::hosts;
use crate::harness::Project;

const SCRIPT: &str = include_str!("../../../examples/installer/install.sh");
const PAGE: &str = include_str!("../../../examples/installer/system.md");

#[test]
fn each_broken_line_fails_its_case() {
    let page = PAGE.replace("../../docs/machine.md", "install.sh");
    let project = || Project::document(&[&page]).script("install.sh", SCRIPT);
    for host in hosts(project) {
        host.run("").passes();
        for (right, wrong, case) in [
            ("=/etc/sysconfig", "=/etc/default", "on Fedora"),
            (
                "\"$bin/greet\"\n  as_root",
                "/usr/bin\n  as_root",
                "on Debian",
            ),
            ("as_root cp", "cp", "upgrades"),
            ("as_root mkdir", "mkdir", "on Fedora"),
            ("as_root tee", "tee", "on Fedora"),
            ("-eq 0", "-eq 7", "without sudo"),
            ("[ -e \"$settings/greet\" ]", "false", "keeps the settings"),
            ("trap 'rm -r \"$work\"' EXIT", "", "unknown distribution"),
        ] {
            assert!(SCRIPT.contains(right), "{right}");
            host.project
                .write("install.sh", SCRIPT.replace(right, wrong));
            host.run(&format!("-k '{case}'")).fails_with(case);
        }
    }
}
