//! A run that ends with an error is a failure in every report.

use crate::harness::{Project, console, needs};

const FILES: [&str; 5] = ["r.json", "r.xml", "r.tap", "r.txt", "r.log"];
const REPORTS: &str = "--report json=r.json --report=junit=r.xml --report tap=r.tap \
                       --report pretty=r.txt --report github=r.log";
const FORMATS: [(&str, &str); 4] = [
    ("json", r#""ok":false"#),
    ("junit", "<failure"),
    ("tap", "\nnot ok "),
    ("github", "::error "),
];

fn project() -> Project {
    Project::session("$ true").file("bad.md", console("stray\n$ true"))
}

#[test]
fn at_every_stage() {
    let project = project();
    for (refused, cause) in [
        ("--no-such-flag", "--no-such-flag"),
        ("--timeout soon", "`soon`"),
        ("missing.md", "missing.md"),
        ("bad.md", "bad.md"),
        ("doc.md --workdir nowhere", "nowhere"),
        #[cfg(target_os = "linux")]
        ("doc.md --report json=/dev/full", "/dev/full"),
    ] {
        for (format, failure) in FORMATS {
            project.run(&format!("{REPORTS} doc.md")).passes();
            let outcome = project.run(&format!("{REPORTS} {refused} --format {format}"));
            outcome.exits(2).complains(cause).says(cause).says(failure);
        }
        let failures = [
            r#""ok":false"#,
            "<failure",
            "\nnot ok ",
            "\nfailed: ",
            "::error ",
        ];
        for (file, failure) in FILES.into_iter().zip(failures) {
            let report = project.read(file);
            assert!(
                report.contains(cause) && report.contains(failure),
                "{report}"
            );
        }
    }
}

#[test]
fn each_error_has_its_place() {
    needs!("xmllint");
    let project = project().file(".shimdocrc", "SHIMDOC_JOBS=<##[0]\n");
    let report = project.run("--format json").exits(2).json();
    assert_eq!(report["errors"][1]["file"], "bad.md");
    assert_eq!(report["errors"][1]["line"], 2);
    project
        .run("--format github --report junit=r.xml")
        .says("::error file=.shimdocrc,line=1,")
        .says("::error file=bad.md,line=2,")
        .omits("##[");
    project.bash("xmllint r.xml").passes().says("bad.md:2");
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_shown_fails_in_the_files() {
    let project = project();
    project
        .bash("$BINARY --report json=r.json doc.md >/dev/full")
        .exits(2);
    assert!(project.read("r.json").contains(r#""ok":false"#));
}

#[test]
fn in_a_drop_in_mode() {
    let project = project();
    for refused in [
        "--compat docshtest --no-such-flag",
        "--compat docshtest missing.md",
        "--compat text-runner --config=missing",
    ] {
        project.run(&format!("{REPORTS} doc.md")).passes();
        project
            .run(&format!("{REPORTS} {refused}"))
            .complains("error");
        assert!(project.read("r.xml").contains("<failure"), "{refused}");
    }
}

#[test]
fn no_report_of_an_error_has_a_secret() {
    let project = project().env("DEPLOY_TOKEN", "k8Vq2mZx71");
    for secret in ["k8Vq2mZx71", "acme-771204", "p4Lw90Tye3"] {
        for slip in ["--jobs ", "--", ""] {
            let flags = "--secret 'acme-[0-9]+' --env API_KEY=p4Lw90Tye3 --format github";
            let outcome = project.run(&format!("{REPORTS} {flags} {slip}{secret}"));
            outcome.exits(2).says("::error").omits(secret);
            project.bash("cat r.*").says("<failure").omits(secret);
        }
    }
}

#[test]
fn prove_goes_on_after_a_page_that_is_empty_or_refused() {
    needs!("prove");
    project()
        .file("a.md", "Prose.\n")
        .bash("prove --exec \"$BINARY --format tap\" a.md bad.md doc.md")
        .fails_with("doc.md .. ok")
        .omits("Parse errors");
}
