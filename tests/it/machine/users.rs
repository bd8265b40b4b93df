//! `me`, root and `sudo`.

use super::{hosts, passes, session_passes};
use crate::harness::{Project, console, directive, fence, needs};

/// With and without the guard, which keeps `me` out in two ways.
const BOTH_WAYS: [&str; 2] = ["--sandbox", "--sandbox-guard off"];

#[test]
fn me_has_an_empty_home_a_clean_environment_and_needs_sudo() {
    let session = "
$ echo \"$(whoami) $(id -gn) $USER $HOME ${SECRET-unset}\"; ls -A ~
me me me /home/me unset
$ touch ~/mine /tmp/mine mine
$ for path in / /etc /etc/hosts /usr/local/bin /opt /run /var/lib; do [ ! -w $path ] || echo $path; done
$ touch /usr/local/bin/x
touch: cannot touch '/usr/local/bin/x': Permission denied
[1]
$ { echo x >>/etc/hosts || mkdir -p /opt/x/ || ln -s x /etc/x || mv /etc/hosts /tmp; } 2>/dev/null
[1]
$ mkdir -p /usr/local/bin; sudo id -un; echo x | sudo tee -a /etc/hosts /usr/local/bin/x
root
x";
    for flags in BOTH_WAYS {
        for host in hosts(|| Project::session(session).env("SECRET", "set")) {
            host.run(&format!("--match exact {flags}")).passes();
        }
    }
}

#[test]
fn what_root_made_is_roots_until_it_is_given_away() {
    let session = "
$ sudo mkdir /opt/app; echo x | sudo tee /opt/app/conf >/dev/null; stat -c %a /opt/app /opt/app/conf /usr
755
644
755
$ { echo >>/opt/app/conf || touch /opt/app/new || chmod +x /opt/app/conf || rm /opt/app/conf; } 2>/dev/null
[1]
$ { echo >>/etc/faked || chown root ~; } 2>/dev/null
[1]
$ sudo chown -R \"$USER\" /opt/app; echo >>/opt/app/conf; mkdir /opt/app/new; rm -r /opt/app/*
$ sudo mkdir -m 777 /srv/drop; touch /srv/drop/x; chmod 600 /srv/drop/x
$ touch tool; sudo mv tool /usr/local/bin; chmod +x /usr/local/bin/tool";
    passes(
        "",
        &[
            &directive("file /etc/faked"),
            &fence("text", "x"),
            &console(session),
        ],
    );
}

#[test]
fn a_gift_to_me_goes_no_further_than_the_real_one_would() {
    let session = r#"
$ refused() { for code; do if sh -c "$code" 2>/dev/null; then echo "$code"; fi; done; }
$ mkdir dir; touch a b dir/c; sudo mv a /usr/local/bin; sudo mv b dir /etc/
$ refused 'touch /usr/local/bin/x' 'echo >>/etc/passwd'; touch /usr/local/bin/a /etc/b /etc/dir/c
$ sudo mkdir -p /opt/app/sub; sudo touch /opt/app/conf /opt/shared; sudo chown me /opt/app; sudo chown root:me /opt/shared
$ refused 'touch /opt/app/sub/x' 'echo >/opt/app/conf' 'echo >/opt/shared' 'chmod g+w /opt/shared'
$ touch /opt/app/new; sudo chmod g+w /opt/shared; echo >/opt/shared
$ sudo mv /opt/app /opt/old; sudo mkdir /opt/app; refused 'touch /opt/app/x'; touch /opt/old/new /opt/old/x
$ sudo mv /opt/old/conf /etc/conf; refused 'echo >/etc/conf'
$ touch again; sudo mv again /etc/conf; echo >/etc/conf; sudo rm /etc/conf; sudo touch /etc/conf
$ ln -s /etc/new link; refused 'echo >/etc/conf' 'echo >link' 'ln -s x /dev/log'; touch /dev/shm/x"#;
    session_passes("", session);
}

#[test]
fn me_needs_sudo_for_a_socket_in_a_system_directory() {
    needs!("perl");
    let session = "
$ bind='IO::Socket::UNIX->new(Local => shift) or print qq($!\\n)'
$ perl -MIO::Socket::UNIX -e \"$bind\" /run/s; perl -MIO::Socket::UNIX -e \"$bind\" ~/s
Permission denied
$ sudo perl -MIO::Socket::UNIX -e \"$bind\" /run/s";
    session_passes("", session);
}

#[test]
fn root_can_change_owners_and_unpack_anybodys_archive() {
    let session = "
$ touch file; tar --owner 1234 --group 1234 -cf archive file
$ sudo tar -xf archive -C /opt && sudo chown nobody /opt/file && sudo install -o 7 -m 750 file /usr/bin/x
$ stat -c %a /usr/bin/x
750";
    for flags in ["", "--sandbox-guard off", "--user root"] {
        session_passes(flags, session);
    }
}

#[test]
fn sudo_takes_the_usual_flags_and_drops_the_environment() {
    let session = r#"
$ export A=1 B=2; show='echo "${A-no} ${B-no} $HOME $SUDO_USER"'
$ sudo sh -c "$show"; sudo -E sh -c "$show"; sudo -nH --preserve-env=A B=3 sh -c "$show"
no no /root me
1 2 /home/me me
1 3 /root me
$ sudo -v && sudo -k && sudo -l id && sudo -u nobody id -un && sudo sudo -u me id -u && sudo -s echo '$USER'
.../id
nobody
1000
root
$ sudo sh -c 'exit 7'
[7]
$ sudo no-such-command; sudo -u no-such-user id
sudo: no-such-command: command not found
sudo: unknown user no-such-user
[1]"#;
    session_passes("", session);
}

#[test]
fn what_sudo_starts_is_judged_and_a_denial_or_a_mock_wins() {
    for (session, flags, name) in [
        ("$ sudo tool || true", "", "tool"),
        (
            "$ sudo env -i \"$FAKE/tool\" || true",
            "--keep-env FAKE",
            "tool",
        ),
        ("$ sudo no-such-command || true", "", "no-such-command"),
        ("$ sudo true || true", "--sandbox-deny sudo", "sudo"),
        (
            "$ sh -c '/usr/bin/sudo true' || true",
            "--sandbox-deny sudo",
            "sudo",
        ),
    ] {
        for host in hosts(|| Project::session(session)) {
            host.run(&format!("--sandbox {flags}"))
                .fails_with(&format!("error: `{name}` is"));
        }
    }
    let mock = directive("mock\n$ sudo id\nmocked");
    let session = console("$ sudo id; /usr/bin/sudo id\nmocked\nmocked");
    let after = console("$ sudo id -u\n0");
    passes(
        "--sandbox",
        &[&mock, &session, &directive("unmock sudo"), &after],
    );
}

#[test]
fn root_can_change_the_real_roots_files_outside_the_cache() {
    let session = "
$ sudo test -w /usr/bin/sync && echo new | sudo tee /usr/bin/sync && sudo chmod 700 /usr/bin/tac
new
$ sudo mv /usr/bin/nl /usr/bin/nl.old && sudo ln /usr/bin/od /usr/bin/od.2 && sudo touch /usr/bin/cut
$ echo x | nl.old -w 1 -s :
1:x";
    let changes = "changes\n~ /usr/bin/sync\n~ /usr/bin/tac\n- /usr/bin/nl\n+ /usr/bin/nl.old\n+ /usr/bin/od.2";
    for flags in ["", "--user root"] {
        passes(flags, &[&console(session), &directive(changes)]);
    }
}

#[test]
fn root_can_add_a_user() {
    if !crate::harness::has(
        "useradd",
        std::path::Path::new("/usr/sbin/useradd").exists(),
    ) {
        return;
    }
    let session = "$ sudo useradd -m -r kettle && sudo -u kettle id -un && touch /dev/null /run/lock/x\nkettle";
    session_passes("", session);
}

#[test]
fn directories_of_others_can_be_written_at_any_depth() {
    let session = "
$ touch deep/er/still/first; echo more >>deep/er/file; mkdir -p deep/other/a/b; touch deep/last; rm deep/gone
$ cat deep/er/file; ls deep/er/still
more
first";
    let changes = "changes\n+ deep/er/still/first\n~ deep/er/file\n+ deep/other/a/b/\n+ deep/last\n- deep/gone";
    let project = || Project::document(&[&console(session), &directive(changes)]);
    for host in hosts(project).iter().filter(|host| host.is_root) {
        host.bash(
            r#"mkdir /home/p; cp doc.md /home/p; cd /home/p
            mkdir -p deep/er/still deep/other; touch deep/er/file deep/gone; chown -R 7:7 .
            "$BINARY" --isolate machine --match exact"#,
        )
        .passes();
    }
}
