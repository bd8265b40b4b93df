//! Gives the user `me` a name, a group and a home, in place of whoever has its number.

use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::disk::Disk;
use crate::sandbox::files::FileEdit;
use crate::sandbox::machine::HOME;
use crate::sandbox::machine::recipe::ME;

pub(super) fn add_me(disk: &Disk) -> io::Result<()> {
    let shell = if Path::new("/bin/bash").exists() {
        "bash"
    } else {
        "sh"
    };
    for (file, line) in [
        (
            "/etc/passwd",
            format!("me:x:{ME}:{ME}::{HOME}:/bin/{shell}"),
        ),
        ("/etc/group", format!("me:x:{ME}:")),
    ] {
        let old = std::fs::read(file).unwrap_or_default();
        disk.edit(Path::new(file), &FileEdit::Write(with_me(&old, &line)))?;
    }
    Ok(())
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
