//! Rules that end in `&& SCRIPT`.

use super::mocked;

#[test]
fn a_script_gets_what_the_dots_matched_as_data() {
    let project = mocked(
        "$ curl ... https://.../x -o ... && printf '<%s>' \"$@\" >\"$3\"; echo first\nsecond",
        "$ curl -s -L 'https://$(touch ran)/x' -o 'a b; *'\nfirst\nsecond\n\
         $ cat a*; echo\n<-s -L><$(touch ran)><a b; *>",
    );
    project.run("--sandbox --match exact").passes();
    assert!(!project.exists("ran"));
}

#[test]
fn a_script_has_the_input_directory_and_environment_of_the_call() {
    mocked(
        "$ tool && echo \"$(cat) ${PWD##*/} $STAGE\"",
        "$ mkdir sub; echo in | (cd sub; STAGE=prod tool)\nin sub prod",
    )
    .run("")
    .passes();
}

#[test]
fn a_failing_script_fails_the_test_and_is_explained() {
    let project = mocked(
        "$ tool other\n$ tool ... && echo \"bad $API_TOKEN\" >&2 && exit 3\nanswer",
        "$ export API_TOKEN=hunter$((11 * 2))\n$ tool apply >out 2>/dev/null || true",
    );
    project
        .run("")
        .fails_with("the script of a mock's rule failed, with status 3")
        .says("tool apply")
        .says("(line 3)")
        .says("bad ...")
        .omits("hunter22");
    assert_eq!(project.read("out"), "");
}

#[test]
fn what_a_script_calls_is_sandboxed() {
    let project = mocked("$ tool && { curl x || true; }", "$ tool 2>/dev/null");
    project.run("--sandbox").violates("curl");
    assert!(!project.ran("curl"));
}

#[test]
fn a_script_that_calls_its_own_mock_ends() {
    mocked("$ cp ... && cp $1", "$ cp a b")
        .run("")
        .fails_with("keeps calling the mock");
}

#[test]
fn a_caller_that_leaves_or_stops_the_call_does_not_fail_its_script() {
    mocked(
        "$ tool long && seq 100000\n$ tool slow && touch started && exec sleep 100",
        "$ tool long | head -n 1\n1\n\
         $ tool slow &\n$ until [ -e started ]; do sleep 0.01; done; kill $!; wait $!\n[143]",
    )
    .run("")
    .passes();
}
