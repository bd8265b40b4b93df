//! A secret is in nothing that shimdoc writes, wherever and however a page's commands show it.

use proptest::sample::select;

use super::for_all;
use crate::harness::{Project, console, directive, fence};

/// Each sets `s` to the secret that is in the file `~/s`.
const SOURCES: [&str; 4] = [
    "s=$GIVEN_TOKEN",
    "own_password=$(cat ~/s); s=$own_password",
    "export DATABASE_URL=db://me:$(cat ~/s)@host; s=$(cat ~/s)",
    "r=$(tool login); s=$(echo $r | sed 's/.*: \"//; s/\".*//')",
];
const FORMS: [&str; 5] = [
    "$s",
    "pre-$s-post",
    "$(echo $s | cut -c1-12)",
    "$(printf %s me:$s | base64)",
    "$(echo $s | sed 's/!/%21/')",
];
const TOOL: &str = r#"case $1 in
    login) echo "{\"access_token\": \"$(cat ~/s)\"}" ;;
    *) cat; echo "$2" | tee text "name-$(echo "$2" | tr / _)" >&2; printf '\377%s' "$2" >binary ;;
esac"#;

fn written(project: &Project) -> String {
    let all =
        "cat doc.md doc.md.mocks doc.md.mocks.files/* known r.* 2>/dev/null | tr -d '\\200-\\377'";
    project.bash(all).stdout
}

#[test]
fn a_planted_secret_is_in_no_report_recording_update_or_baseline() {
    let secret = "[A-Z]{3}[0-9][a-z]{4}![a-z0-9]{8,20}";
    for_all(
        20,
        (secret, 0..SOURCES.len(), select(&FORMS[..])),
        |(secret, source, form)| {
            let session = console(&format!(
                "$ {}\n$ v={form}; echo $v | tool use $v\nold\n$ cat text; ls",
                SOURCES[source]
            ));
            let checks = [directive("check-file text"), fence("text", "old")].concat();
            let project = Project::document(&[&session, &checks])
                .fake("tool", TOOL)
                .file("../home/s", &secret);
            let project = project.env("GIVEN_TOKEN", if source == 0 { &secret } else { "" });
            let encoded = project.bash("printf %s me:$(cat ~/s) | base64").stdout;
            let run = |flags: &str| {
                let reports = "--report json=r.json --report junit=r.xml --report tap=r.tap --report dot=r.dot";
                let outcome = project.run(&format!(
                    "--workdir temp --keep-going -v --format github {reports} {flags}"
                ));
                let everything = format!("{outcome}{}{}", outcome.stdout, written(&project));
                for part in [&secret[..8], &secret[9..17], &encoded[4..14]] {
                    assert!(
                        !everything.contains(part),
                        "{part} under {flags}\n{everything}"
                    );
                }
                outcome
            };
            run("").exits(1);
            run("--baseline known --write-baseline").passes();
            if source < 3 {
                run("--sandbox").violates("tool");
            }
            run("--record tool --update").passes();
            assert!(project.exists("doc.md.mocks.files"));
        },
    );
}
