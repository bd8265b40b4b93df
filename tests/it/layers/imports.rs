//! Which files of a module import from which, as read from their text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

/// A module's names from the crate's root down.
type Module = Vec<String>;

/// The files of one top module, each with the paths that it spells outside its tests.
pub struct Imports(BTreeMap<Module, Vec<Vec<String>>>);

impl Imports {
    pub fn read(src: &Path, files: &[PathBuf]) -> Self {
        let reader = PathReader::new();
        let mut modules = BTreeMap::new();
        for file in files {
            let relative = file.strip_prefix(src).unwrap().with_extension("");
            let names = relative.iter().map(|name| name.to_string_lossy().into());
            let module: Module = names.filter(|name| name != "mod").collect();
            modules.insert(module, reader.paths(&fs::read_to_string(file).unwrap()));
        }
        Self(modules)
    }

    /// The files that import, through any number of others, from themselves.
    pub fn in_circles(&self) -> Vec<String> {
        let circling = self.0.keys().filter(|start| {
            let mut reached = BTreeSet::new();
            let mut waiting = Vec::from_iter(self.sources_of(start));
            while let Some(next) = waiting.pop() {
                if reached.insert(next.clone()) {
                    waiting.extend(self.sources_of(&next));
                }
            }
            reached.contains(*start)
        });
        circling.map(|module| module.join("::")).collect()
    }

    fn sources_of(&self, module: &Module) -> BTreeSet<Module> {
        let sources = self.0[module].iter();
        let sources = sources.filter_map(|path| self.definer(module, path));
        sources.filter(|source| source != module).collect()
    }

    /// The file that defines what `path` names in `from`, past any file that only hands it on.
    fn definer(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for name in path {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if module == *from => return None,
                _ => {
                    let mut imports = self
                        .0
                        .get(&module)?
                        .iter()
                        .filter(|own| own.last() == Some(name));
                    let further = imports.find_map(|import| self.definer(&module, import));
                    return further.or(Some(module));
                }
            }
        }
        self.0.contains_key(&module).then_some(module)
    }
}

struct PathReader {
    comment: Regex,
    innermost_group: Regex,
    path: Regex,
}

impl PathReader {
    fn new() -> Self {
        Self {
            comment: Regex::new(r"(?m)^ *//.*").unwrap(),
            innermost_group: Regex::new(r"(?-u)([\w:]+::)\{([\w\s:,*]*)\}").unwrap(),
            path: Regex::new(r"(?-u)\w+(::\w+)+").unwrap(),
        }
    }

    /// `a::{b, c}` counts as `a::b` and `a::c`.
    fn paths(&self, text: &str) -> Vec<Vec<String>> {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut code = self.comment.replace_all(code, "").into_owned();
        let spell_out = |group: &Captures| {
            let members = group[2].split(',').map(str::trim);
            Vec::from_iter(members.map(|member| format!("{}{member}", &group[1]))).join(",")
        };
        while self.innermost_group.is_match(&code) {
            code = self.innermost_group.replace_all(&code, spell_out).into();
        }
        let paths = self.path.find_iter(&code);
        paths
            .map(|path| path.as_str().split("::").map(str::to_owned).collect())
            .collect()
    }
}
