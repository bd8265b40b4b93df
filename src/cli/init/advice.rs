//! From a survey of the pages to the settings that they call for.

use std::collections::BTreeSet;
use std::path::Path;

use super::project::Programs;
use super::rc_file::RcFile;
use super::survey::{OTHER_COMMENT, Survey, language_of};
use crate::document::Item;
use crate::plan::{Selector, page_files};
use crate::sandbox;
use crate::syntax::session::Exchange;

const ELLIPSES: [&str; 7] = ["[...]", "(...)", "…", "[snip]", "<snip>", "--snip--", "[…]"];

/// A tool that reads a file of a fixed name, which pages show in a fence of its own language.
struct ToolFile {
    language: &'static str,
    program: &'static str,
    file: &'static str,
}

const TOOL_FILES: [ToolFile; 3] = [
    ToolFile {
        language: "just",
        program: "just",
        file: "justfile",
    },
    ToolFile {
        language: "make",
        program: "make",
        file: "Makefile",
    },
    ToolFile {
        language: "makefile",
        program: "make",
        file: "Makefile",
    },
];

pub(crate) fn selection(survey: &Survey, rc: &mut RcFile) {
    let mut languages = Vec::new();
    for selector in &survey.selectors {
        if let Selector::Language(language) = selector {
            languages.push(language.as_str());
        }
    }
    let mut for_scripts = Vec::from_iter(survey.script_languages.iter().map(String::as_str));
    for_scripts.retain(|language| !languages.contains(language));
    if survey.selectors.is_empty() && !for_scripts.is_empty() {
        rc.set_list(
            "language",
            for_scripts.drain(..),
            "Fences of these languages hold commands.",
        );
    } else if languages.is_empty() {
        rc.set("language", "console", "Fences of this language run.");
    } else {
        rc.set_list(
            "language",
            languages,
            "Fences of these languages hold sessions, and run.",
        );
    }
    if survey.selectors.contains(&Selector::BareFences) {
        rc.set(
            "run-code-fences",
            "true",
            "Some fences without a language hold sessions.",
        );
    }
    if survey.selectors.contains(&Selector::IndentedBlocks) {
        rc.set(
            "run-code-blocks",
            "true",
            "Some indented blocks hold sessions.",
        );
    }
    if !survey.script_languages.is_empty() {
        let reason = "Some shell blocks have no prompt. This would run those that are selected.";
        rc.offer("scripts", "true", reason);
        if !for_scripts.is_empty() {
            rc.offer(
                "language",
                &for_scripts.join(","),
                "This would select the others.",
            );
        }
    }
    if survey.prompts.len() > 1 {
        for prompt in &survey.prompts {
            rc.set(
                "prompt",
                prompt,
                format!("Commands may start with `{prompt}`."),
            );
        }
    }
    if survey.has_other_comments {
        rc.set(
            "comment",
            OTHER_COMMENT,
            "Sessions have remarks that start so.",
        );
    }
    if survey
        .exchanges()
        .any(|exchange| exchange.command.text.starts_with("sudo "))
    {
        rc.set("skip-command", "sudo *", "A test should not act as root.");
    }
}

pub(crate) fn comparison(survey: &Survey, rc: &mut RcFile) {
    let reason = "A fence of these languages shows the output of the block before it.";
    rc.set_list("output-language", &survey.output_languages, reason);
    let reason = "Where output is shown, it must be all of the output. Elsewhere only the status \
                  counts.";
    rc.set("match", "shown", reason);
    let outputs = survey.shown_outputs();
    let lines = || outputs.iter().flat_map(|(_, output)| output.lines());
    if let Some(ellipsis) = lines().map(str::trim).find(|line| ELLIPSES.contains(line)) {
        rc.set("ellipsis", ellipsis, "The pages shorten output with this.");
    }
    if let Some(home) = lines().find_map(home_directory) {
        let reason = "The pages show an author's home. This would put the run's own in its place; \
                      {workdir} is the working directory.";
        rc.offer("replace", &format!("{home}={{home}}"), reason);
    }
}

fn home_directory(line: &str) -> Option<String> {
    let parent = ["/Users/", "/home/"]
        .into_iter()
        .find(|parent| line.contains(parent))?;
    let (_, rest) = line.split_once(parent)?;
    let user: String = rest
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect();
    (!user.is_empty()).then(|| format!("{parent}{user}"))
}

pub(crate) fn page_files(survey: &Survey, programs: &Programs, rc: &mut RcFile) {
    let mut sources = BTreeSet::new();
    let mut has_doubtful_cat = false;
    for page in survey.pages.iter().filter(|page| !page.sessions.is_empty()) {
        for item in &page.document.items {
            if let Item::Block(block) = item
                && !survey.selectors.contains(&Selector::of(block))
                && page_files::titled_path(block)
                    .is_some_and(|path| page_files::looks_like_path(&path))
            {
                sources.insert("title".to_owned());
            }
        }
        let mut earlier_commands = String::new();
        let exchanges = page.sessions.iter().flat_map(|session| &session.exchanges);
        let others = exchanges.map(|exchange| &*exchange.command.text);
        let others: String = others
            .filter(|text| page_files::printed_file(text).is_none())
            .collect();
        for session in &page.sessions {
            for (index, exchange) in session.exchanges.iter().enumerate() {
                let command = &exchange.command;
                if page_files::opens_editor(&command.text) {
                    sources.insert("editor".to_owned());
                }
                if let Some(file) = page_files::printed_file(&command.text)
                    && is_unexplained(&file, &earlier_commands, programs)
                {
                    let is_used = !is_unexplained(&file, &others, programs);
                    let is_followed = index + 1 < session.exchanges.len();
                    // The command before it may be the one that should have written the file.
                    let is_first = session.exchanges[..index]
                        .iter()
                        .all(|one| page_files::printed_file(&one.command.text).is_some());
                    has_doubtful_cat |= (is_followed || is_used) && !is_first;
                    if is_used || is_followed {
                        sources.insert("cat".to_owned());
                    }
                }
                let language = session.before.map(language_of).unwrap_or_default();
                for tool in TOOL_FILES {
                    if tool.language == language && command.runs(tool.program) {
                        sources.insert(format!("{}={}", tool.language, tool.file));
                    }
                }
                earlier_commands += &command.text;
            }
        }
    }
    if has_doubtful_cat {
        sources.remove("cat");
        let reason = "This would write the files that `cat` shows, also those that a program should have made.";
        rc.offer("page-files", "cat", reason);
    }
    let reason = "The pages show files in these ways. They are written to the throwaway directory.";
    rc.set_list("page-files", sources, reason);
}

/// Whether a file is neither in the project nor named by an earlier command.
fn is_unexplained(file: &Path, earlier_commands: &str, programs: &Programs) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    !programs.has_file(file) && !earlier_commands.contains(&*name)
}

/// The commands that the pages call, and that a first run would refuse.
#[derive(Default)]
pub(crate) struct Refused {
    pub unbuilt: BTreeSet<String>,
    pub unallowed: BTreeSet<String>,
}

pub(crate) fn sandbox(
    survey: &Survey,
    programs: &Programs,
    called: BTreeSet<String>,
    rc: &mut RcFile,
) -> Refused {
    rc.set("sandbox", "true", "Only mocked and allowed commands run.");
    let mut bin_dirs = BTreeSet::new();
    let mut own = BTreeSet::new();
    let mut refused = Refused::default();
    for name in called {
        own.extend(programs.allowance(&name));
        if let Some(bin_dir) = programs.bin_dir(&name) {
            bin_dirs.insert(bin_dir);
            if !programs.has(bin_dir, &name) {
                refused.unbuilt.insert(name);
            }
        } else if !programs.is_own(&name)
            && !sandbox::is_baseline(&name)
            && which::which(&name).is_ok()
        {
            refused.unallowed.insert(name);
        }
    }
    rc.set_list(
        "bin-dir",
        bin_dirs,
        "The project's own programs are here, once it is built.",
    );
    own.retain(|name| !sandbox::is_baseline(name));
    refused.unallowed.retain(|name| !own.contains(name));
    rc.set_list(
        "sandbox-allow",
        own,
        "The project installs these programs, or its own need them.",
    );
    let list: Vec<_> = refused.unallowed.iter().map(String::as_str).collect();
    let reason = "To let commands run for real, name them here. Mock those that must not.";
    rc.offer("sandbox-allow", &list.join(","), reason);
    if survey.exchanges().any(changes_path) {
        let reason = "The pages change PATH. The sandbox follows, and still holds.";
        rc.set("path-changes", "follow", reason);
    }
    refused
}

fn changes_path(exchange: &Exchange) -> bool {
    let words = exchange.command.simple_commands().concat();
    let is_sourced = exchange.command.runs(".") || exchange.command.runs("source");
    sandbox::path_changes::changes_path(&exchange.command)
        || is_sourced && words.iter().any(|word| word.ends_with("bin/activate"))
}

pub(crate) fn surroundings(survey: &Survey, rc: &mut RcFile) {
    let reason = "Each document runs in a throwaway copy of this directory, without ignored files \
                  and .git.";
    rc.set("workdir", "copy", reason);
    let reason = "Where the machine can, commands write only to throwaway directories, and reach \
                  no other host or server.";
    rc.set("isolate", "auto", reason);
    rc.set(
        "clean-env",
        "true",
        "Commands see none of your variables but PATH, and get a fresh HOME.",
    );
    let reason = "Toolchains need these to find themselves under a fresh HOME.";
    rc.set_list("keep-env", sandbox::toolchain_variables(), reason);
    let reason = "This would go on after a failed command, and so show all failures at once.";
    rc.offer("keep-going", "true", reason);
    rc.offer(
        "tty",
        "true",
        "If the pages show what programs print only on a terminal.",
    );
    let has_text = |text| {
        survey
            .exchanges()
            .any(|exchange| exchange.command.text.contains(text))
    };
    if has_text("git commit") && !has_text("user.email") {
        for role in ["AUTHOR", "COMMITTER"] {
            let reason = "In a fresh HOME, git has no name to commit under.";
            rc.set("env", &format!("GIT_{role}_NAME=Reader"), reason);
            let reason = "Nor has it an address.";
            rc.set(
                "env",
                &format!("GIT_{role}_EMAIL=reader@example.com"),
                reason,
            );
        }
    }
    if survey
        .pages
        .iter()
        .filter(|page| !page.sessions.is_empty())
        .count()
        > 1
    {
        rc.offer(
            "chain",
            "true",
            "If the documents are chapters that build on each other.",
        );
    }
}
