//! Gives the user `me` a name, a group and a home, in place of whoever has its number.
//!
//! The real passwords cannot be read, and `useradd` wants their tables. So those are made anew.

use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::disk;
use crate::sandbox::files::FileEdit;
use crate::sandbox::machine::HOME;
use crate::sandbox::machine::recipe::ME;

pub(super) fn add_me() -> io::Result<()> {
    let shell = if Path::new("/bin/bash").exists() {
        "bash"
    } else {
        "sh"
    };
    let user = format!("me:x:{ME}:{ME}::{HOME}:/bin/{shell}");
    add_row("/etc/passwd", &user, "/etc/shadow", ":*:1::::::\n")?;
    add_row(
        "/etc/group",
        &format!("me:x:{ME}:"),
        "/etc/gshadow",
        ":*::\n",
    )
}

/// In the table of `passwords`, each name is followed by `no_password`.
fn add_row(table: &str, row: &str, passwords: &str, no_password: &str) -> io::Result<()> {
    let rows = with_me(&std::fs::read(table).unwrap_or_default(), row);
    if Path::new(passwords).exists() {
        let names = rows.lines().filter_map(|row| row.split_str(":").next());
        let locked = bstr::concat(names.flat_map(|name| [name, no_password.as_bytes()]));
        disk::edit(Path::new(passwords), &FileEdit::Write(locked))?;
    }
    disk::edit(Path::new(table), &FileEdit::Write(rows))
}

fn with_me(table: &[u8], line: &str) -> Vec<u8> {
    let number = ME.to_string();
    let is_other = |row: &&[u8]| {
        !row.starts_with(b"me:") && row.split_str(":").nth(2) != Some(number.as_bytes())
    };
    let rows = table.lines().filter(is_other);
    bstr::join("\n", rows.chain([line.as_bytes(), b""]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn me_takes_the_place_of_its_name_and_its_number() {
        let table = super::with_me(
            b"root:x:0:\nann:x:1000:\nme:x:7:\nbob:x:10000:",
            "me:x:1000:",
        );
        assert_eq!(table, b"root:x:0:\nbob:x:10000:\nme:x:1000:\n");
    }
}
