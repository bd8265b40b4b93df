//! The locale of a clean environment: `C.UTF-8`, or its like on a system that lacks it.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::os::executable;

type Variables = [(&'static str, &'static str); 2];

const USUAL: Variables = [("LANG", "C.UTF-8"), ("LC_ALL", "C.UTF-8")];
/// Where one of these exists, nobody need be asked.
const PLACES: [&str; 3] = [
    "/usr/lib/locale/C.utf8",
    "/usr/lib/locale/C.UTF-8",
    "/usr/share/locale/C.UTF-8",
];

pub(super) fn variables() -> Variables {
    static CHOSEN: LazyLock<Variables> = LazyLock::new(|| {
        if PLACES.iter().any(|place| Path::new(place).is_dir()) {
            return USUAL;
        }
        let listed = executable::starting(|| Command::new("/usr/bin/locale").arg("-a").output());
        listed.map_or(USUAL, |listed| {
            among(&String::from_utf8_lossy(&listed.stdout))
        })
    });
    *CHOSEN
}

fn among(listing: &str) -> Variables {
    let plain = |name: &str| name.to_lowercase().replace('-', "");
    let has = |name: &str| listing.lines().any(|line| plain(line) == plain(name));
    if has("C.UTF-8") || listing.is_empty() {
        USUAL
    } else if has("en_US.UTF-8") {
        // Only its characters. Its order of sorting is another.
        [("LANG", "C"), ("LC_CTYPE", "en_US.UTF-8")]
    } else {
        [("LANG", "C"), ("LC_ALL", "C")]
    }
}

#[cfg(test)]
mod tests {
    use super::{USUAL, among};

    #[test]
    fn only_a_locale_that_the_system_has_is_chosen() {
        let characters_only = [("LANG", "C"), ("LC_CTYPE", "en_US.UTF-8")];
        assert_eq!(among("C\nC.utf8\nen_US.utf8\n"), USUAL);
        assert_eq!(among("en_US\nen_US.UTF-8\nC\nPOSIX\n"), characters_only);
        assert_eq!(among("C\nen_US.utf8\n"), characters_only);
        assert_eq!(among("C\nPOSIX\n"), [("LANG", "C"), ("LC_ALL", "C")]);
    }
}
