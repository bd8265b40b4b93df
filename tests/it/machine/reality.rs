//! Nothing real changes.

use super::{hosts, session_passes};
use crate::harness::{Project, console, directive, fence, needs};

#[test]
fn writes_succeed_anywhere_and_vanish() {
    let session = "
$ for top in /usr/local/bin /etc /opt /var/lib /run /tmp /var/tmp /dev/shm '' ~; do echo x >$top/shimdoc-made; done
$ echo added >>/etc/hosts; tail -n 1 /etc/hosts
added
$ echo changed >precious; mv \"$FAKE/tool\" moved; rm doc.md";
    for host in hosts(|| Project::session(session).file("precious", "mine\n")) {
        host.bash(
            r#"set -e; "$BINARY" --isolate machine --user root --keep-env FAKE
            for top in /usr/local/bin /etc /opt /var/lib /run /tmp /var/tmp /dev/shm '' ~ /home/me; do
              [ ! -e $top/shimdoc-made ]
            done
            if grep -q added /etc/hosts; then exit 1; fi; [ -x "$FAKE/tool" ]"#,
        )
        .passes();
        assert_eq!(host.project.names_in(""), ["doc.md", "precious"]);
        assert_eq!(host.project.read("precious"), "mine\n");
    }
}

#[test]
fn the_kernels_files_and_the_devices_are_read_only() {
    let session = "
$ [ -w /proc/sys/kernel/printk ] || [ -w /proc/sysrq-trigger ] || [ -w /sys/power/state ]
[1]
$ chmod 666 /dev/null 2>/dev/null || chmod 666 /dev/stdin 2>/dev/null || chmod 444 /proc/version 2>/dev/null
[1]
$ echo >/dev/null; head -c 3 /dev/urandom | wc -c; ls /dev/pts; ls /dev | xargs
3
ptmx
fd full null ptmx pts random shm stderr stdin stdout tty urandom zero
$ ls /proc/1/cwd 2>/dev/null
[2]";
    session_passes("--user root", session);
}

#[test]
fn no_link_leads_the_runner_to_a_real_file() {
    let parts = [
        &console("$ ln -s \"$PWD/precious\" /tmp/link; ln -s \"$PWD\" here"),
        &directive("file /tmp/link"),
        &fence("text", "by a directive"),
        &console("$ cat precious\nby a directive"),
        "<a type=\"workspace/new-file\" filename=\"here/precious\">\n\n```\nby an action\n```\n\n</a>\n\n",
        &console("$ cat precious; echo by a command >precious\nby an action..."),
        &directive("check-file /tmp/link"),
        &fence("text", "by a command"),
        &directive("absent /tmp/link"),
        &console("$ [ ! -L /tmp/link ] && [ -e precious ]"),
    ];
    for host in hosts(|| Project::document(&parts).file("precious", "mine")) {
        host.run("--workdir here").passes();
        assert_eq!(host.project.read("precious"), "mine");
    }
}

#[test]
fn real_processes_and_sockets_are_out_of_reach() {
    needs!("perl");
    let session = "
$ kill -0 \"$OUTSIDE\" 2>/dev/null
[1]
$ [ -S socket ] && ! perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(q(socket)) or exit 1'";
    for host in hosts(|| Project::session(session)) {
        let _listener =
            std::os::unix::net::UnixListener::bind(host.project.path("socket")).unwrap();
        host.bash(
            r#"set -em; for _ in $(seq 30); do /bin/true; done; sleep 600 & trap 'kill $!' EXIT
            "$BINARY" --isolate machine --user root --env OUTSIDE=$!
            sh -c '"$BINARY" exec --isolate machine -- sh -c "kill 0"; echo "survived $?"'"#,
        )
        .passes()
        .says("survived 143");
    }
}

#[test]
fn a_write_past_the_limit_fails_and_says_why() {
    for host in hosts(|| Project::session("$ head -c 600M /dev/zero >large")) {
        host.run("")
            .fails_with("No space left")
            .says("a machine takes 512 MiB");
    }
}

#[test]
fn the_cache_hides_no_change_of_the_real_system() {
    let session = "$ cat /etc/kettle/conf; ls /opt/kettle";
    for host in hosts(|| Project::session(session))
        .iter()
        .filter(|host| host.is_root)
    {
        host.bash(
            r#"set -e; show() { "$BINARY" exec --isolate machine -- sh -c "$1" 2>/dev/null; }
            mkdir -p /etc/kettle /opt/kettle/old; echo one >/etc/kettle/conf; ln -s a /etc/kettle/link
            state='cat /etc/kettle/conf; ls /opt/kettle; readlink /etc/kettle/link'
            show "$state" | xargs
            echo two >/etc/kettle/conf; mv /opt/kettle/old /opt/kettle/new; ln -sf b /etc/kettle/link
            show "$state" | xargs
            rm -r /etc/kettle; show '[ -e /etc/kettle ] || echo gone'"#,
        )
        .says("one old a\ntwo new b\ngone\n");
    }
}

#[test]
fn nothing_in_a_machine_outlives_a_runner_that_is_killed() {
    for host in hosts(Project::new) {
        // The pipe ends once no process has it open.
        host.bash(
            r#"mkdir ../own; TMPDIR=$PWD/../own
            { "$BINARY" exec --isolate machine -- sh -c 'setsid sleep 600 & echo up; wait' & echo $! >pid; } |
              { read -r line; until [ -s pid ]; do sleep 0.01; done; kill -9 "$(cat pid)"; cat; echo "$line, and gone"; }"#,
        )
        .says("up, and gone");
    }
}

#[test]
fn the_descriptors_of_exec_give_no_more_than_they_were_opened_for() {
    let project = || Project::new().file("in", "mine\n").file("dir/kept", "");
    for host in hosts(project) {
        host.bash(
            r#"umask 77; chmod 600 in
            "$BINARY" exec --isolate machine --user root -- sh -c '
              chmod 666 /dev/stdin /dev/stdout && touch -d 2001-01-01 /dev/stdout && cat >>/dev/stdout
              echo x >/dev/stdin; echo x >>/dev/fd/3; touch /dev/fd/4/made; echo own >/dev/fd/5
            ' <in >>out 3<in 4<dir 5>more
            echo $(cat in out more; stat -c %a in out; ls dir; find out -mtime +9) end"#,
        )
        .says("mine mine own 600 600 kept end");
    }
}

#[test]
fn a_mount_in_etc_hides_nothing_that_the_cache_leaves_out() {
    for host in hosts(Project::new).iter().filter(|host| host.is_root) {
        host.bash(
            r#"set -e; mkdir -m 700 /etc/closed; mkdir /etc/mounted; mount -t tmpfs none /etc/mounted
            echo a >/etc/closed/file; echo b >/etc/mounted/file; echo c >/etc/key; chmod 600 /etc/key
            truncate -s 5M /etc/large
            "$BINARY" exec --isolate machine --user root -- sh -c '
              echo d >>/etc/key; echo $(cat /etc/closed/file /etc/mounted/file /etc/key; wc -c </etc/large)'
            cat /etc/key"#,
        )
        .says("a b c d 5242880\nc\n");
    }
}
