//! What a Hugo site's config, themes and layouts say about its links.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::config_files::read_config;
use super::permalink::{Permalink, permalinks};
use crate::link::files::{Files, read_text};
use crate::link::site::config::{Value, folder_setting};
use crate::link::site::exclusion::{Globs, Omission};
use crate::link::site::pattern::pattern;
use crate::link::site::routes::{self, Base, SourceFile};
use crate::link::verdict::{Cause, SkipReason};
use crate::os::path::normalized;

/// What a hook has that looks a target up, or may. Many only add an attribute.
static LOOKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)GetPage|resources|\b(rel)?ref\b|partial|\.md\b"));

pub(super) struct HugoSettings {
    pub(super) config: Value,
    pub(super) folder: PathBuf,
    pub(super) base: Base,
    pub(super) content: Vec<Mount>,
    pub(super) statics: Vec<Mount>,
    pub(super) assets: Vec<Mount>,
    /// In lower case, and with the default one.
    pub(super) languages: Vec<String>,
    pub(super) default_language: String,
    pub(super) link_hook: Hook,
    pub(super) image_hook: Hook,
    /// Whether a theme or a module is not in the repository.
    pub(super) lacks_theme: bool,
    /// Whether a module or a theme may bring pages.
    pub(super) imports_content: bool,
    pub(super) taxonomies: Vec<String>,
    pub(super) permalinks: Vec<Permalink>,
}

/// A folder that is part of `content`, `static` or `assets`.
pub(super) struct Mount {
    pub(super) source: PathBuf,
    /// Where in that it stands, as a prefix for routes.
    pub(super) target: String,
    pub(super) language: Option<String>,
    included: Option<Globs>,
    excluded: Globs,
}

impl Mount {
    fn whole(source: PathBuf) -> Self {
        Self {
            source,
            target: String::new(),
            language: None,
            included: None,
            excluded: Globs::default(),
        }
    }

    pub(super) fn omission(&self, file: &Path) -> Option<Omission> {
        const WORDS: &str = "its entry of `module.mounts` filters it out";
        let inner = file.strip_prefix(&self.source).ok()?;
        if self.included.as_ref().and_then(|globs| globs.cover(inner)) == Some(false) {
            return Some(Omission::Excluded(WORDS));
        }
        self.excluded.exclude(inner, "module.mounts", WORDS)
    }

    pub(super) fn file_at(&self, route: &str) -> Option<PathBuf> {
        Some(routes::path_in(
            &self.source,
            routes::below(route, &self.target)?,
        ))
    }
}

/// The render hook that decides where a Markdown link or image leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hook {
    None,
    /// Hugo's.
    Embedded,
    Theme,
    /// The project's.
    Own,
}

impl HugoSettings {
    pub(super) fn load(folder: &Path, files: &mut Files) -> Result<Option<Self>, Cause> {
        let Some(config) = read_config(folder, files)? else {
            return Ok(None);
        };
        let default_language = config
            .get("defaultContentLanguage")
            .text()
            .unwrap_or("en")
            .to_lowercase();
        let by_language = config.get("languages").entries();
        let mut languages: Vec<String> = by_language
            .iter()
            .map(|(name, _)| name.to_lowercase())
            .collect();
        if !languages.contains(&default_language) {
            languages.push(default_language.clone());
        }
        let base = if by_language
            .iter()
            .any(|(_, language)| language.has("baseURL"))
        {
            Base::Unknown(SkipReason::Setting("languages.baseURL"))
        } else {
            Base::of(&config, "baseURL")
        };
        let themes = Themes::find(folder, &config, files);
        let mut statics = mounts(folder, &config, "static", "staticDir");
        let mut assets = mounts(folder, &config, "assets", "assetDir");
        for theme in &themes.present {
            statics.push(Mount::whole(theme.join("static")));
            assets.push(Mount::whole(theme.join("assets")));
        }
        let content = content_mounts(folder, &config);
        // A theme has such a config too.
        if !config.has("contentDir") && !content.iter().any(|mount| mount.source.is_dir()) {
            return Ok(None);
        }
        let imported = config.at("module.imports").descendants();
        let mut targets = imported
            .iter()
            .filter_map(|mount| mount.get("target").text());
        let imports_content = targets.any(|target| target.starts_with("content"))
            || themes
                .present
                .iter()
                .any(|theme| theme.join("content").is_dir());
        let hook = |kind| find_hook(kind, folder, &config, &themes.present, languages.len() > 1);
        Ok(Some(Self {
            folder: folder.to_owned(),
            base,
            imports_content,
            content,
            statics,
            assets,
            link_hook: hook("link"),
            image_hook: hook("image"),
            lacks_theme: themes.any_is_missing,
            taxonomies: taxonomies(&config),
            permalinks: permalinks(&config),
            languages,
            default_language,
            config,
        }))
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        self.config.get(key).is_true()
    }

    /// The key of a setting that changes the route of a page at `path` in a way that is not modelled.
    pub(super) fn mover_of(&self, path: &str) -> Option<&'static str> {
        if self.is_on("removePathAccents") && !path.is_ascii() {
            return Some("removePathAccents");
        }
        let section = routes::first_segment(path);
        if self.config.get("uglyURLs").get(section).is_true() {
            return Some("uglyURLs");
        }
        let html = self.config.at("outputFormats.html");
        ["path", "baseName", "ugly"]
            .iter()
            .any(|key| html.has(key))
            .then_some("outputFormats")
    }

    /// The options of the Markdown parser.
    pub(super) fn parser(&self) -> &Value {
        self.config.at("markup.goldmark.parser")
    }

    pub(super) fn has_typographer(&self) -> bool {
        let setting = self.config.at("markup.goldmark.extensions.typographer");
        !setting.is_false() && !setting.get("disable").is_true()
    }

    /// What a language puts before its routes.
    pub(super) fn language_prefix(&self, language: &str) -> String {
        if language == self.default_language && !self.is_on("defaultContentLanguageInSubdir") {
            String::new()
        } else {
            format!("/{language}")
        }
    }

    pub(super) fn without_language<'a>(&self, route: &'a str) -> &'a str {
        let prefixes = self
            .languages
            .iter()
            .map(|language| self.language_prefix(language));
        let inner = prefixes
            .filter(|prefix| !prefix.is_empty())
            .find_map(|prefix| routes::below(route, &prefix));
        inner.unwrap_or(route)
    }
}

/// The `module.mounts` of one component, or else the folders that its own setting names.
fn mounts(folder: &Path, config: &Value, component: &str, setting: &str) -> Vec<Mount> {
    let mut mounts = Vec::new();
    for mount in config.at("module.mounts").items() {
        let target = routes::as_prefix(mount.get("target").text().unwrap_or_default());
        let Some(inner) = routes::below(&target, &format!("/{component}")) else {
            continue;
        };
        let languages = mount.at("sites.matrix.languages").texts();
        let language = mount.get("lang").text().or(languages.first().copied());
        let mut included = mount.get("includeFiles").texts();
        let mut excluded = mount.get("excludeFiles").texts();
        for glob in mount.get("files").texts() {
            match glob.strip_prefix("! ") {
                Some(negated) => excluded.push(negated),
                None => included.push(glob),
            }
        }
        mounts.push(Mount {
            included: (!included.is_empty()).then(|| Globs::of(&included, false)),
            excluded: Globs::of(&excluded, false),
            source: folder_setting(folder, mount.get("source"), component),
            target: routes::as_prefix(inner),
            language: language.map(str::to_lowercase),
        });
    }
    if mounts.is_empty() {
        let mut names = config.get(setting).texts();
        if names.is_empty() {
            names.push(component);
        }
        mounts.extend(
            names
                .iter()
                .map(|name| Mount::whole(normalized(&folder.join(name)))),
        );
    }
    mounts
}

fn content_mounts(folder: &Path, config: &Value) -> Vec<Mount> {
    let languages = config.get("languages").entries();
    let mut found = Vec::new();
    for (name, language) in languages {
        if let Some(source) = language.get("contentDir").text() {
            let mount = Mount::whole(normalized(&folder.join(source)));
            found.push(Mount {
                language: Some(name.to_lowercase()),
                ..mount
            });
        }
    }
    if found.is_empty() || found.len() < languages.len() {
        found.extend(mounts(folder, config, "content", "contentDir"));
    }
    found
}

struct Themes {
    present: Vec<PathBuf>,
    any_is_missing: bool,
}

impl Themes {
    fn find(folder: &Path, config: &Value, files: &mut Files) -> Self {
        let mut names = config.get("theme").texts();
        let imports = config.at("module.imports").items();
        names.extend(
            imports
                .iter()
                .filter_map(|import| import.get("path").text()),
        );
        let places = [
            folder_setting(folder, config.get("themesDir"), "themes"),
            folder.join("_vendor"),
        ];
        let mut present = Vec::new();
        for name in &names {
            // A submodule that was not fetched is an empty folder.
            let mut candidates = places.iter().map(|place| normalized(&place.join(name)));
            present.extend(candidates.find(|theme| files.listing(theme).iter().next().is_some()));
        }
        Self {
            any_is_missing: present.len() < names.len(),
            present,
        }
    }
}

fn find_hook(
    kind: &str,
    folder: &Path,
    config: &Value,
    themes: &[PathBuf],
    is_multilingual: bool,
) -> Hook {
    let template = format!("render-{kind}.html");
    let of_template = |layouts: PathBuf, hook| {
        let mut files = routes::source_files(&layouts);
        files.retain(|file| file.name == template);
        let looks_up =
            |file: &SourceFile| LOOKUP.is_match(&read_text(&file.path).unwrap_or_default());
        (!files.is_empty()).then(|| {
            if files.iter().any(looks_up) {
                hook
            } else {
                Hook::None
            }
        })
    };
    let options = config.at("markup.goldmark.renderHooks").get(kind);
    let is_embedded = match options.get("useEmbedded") {
        Value::Text(text) if text == "never" => false,
        Value::Text(text) if text != "auto" => true,
        other => other.is_true() || options.get("enableDefault").is_true() || is_multilingual,
    };
    if options.get("useEmbedded").text() == Some("always") {
        return Hook::Embedded;
    }
    of_template(
        folder_setting(folder, config.get("layoutDir"), "layouts"),
        Hook::Own,
    )
    .or_else(|| {
        themes
            .iter()
            .find_map(|theme| of_template(theme.join("layouts"), Hook::Theme))
    })
    .unwrap_or(if is_embedded {
        Hook::Embedded
    } else {
        Hook::None
    })
}

pub(super) fn disables(config: &Value, kind: &str) -> bool {
    let kinds = config.get("disableKinds").texts();
    kinds.iter().any(|name| name.eq_ignore_ascii_case(kind))
}

fn taxonomies(config: &Value) -> Vec<String> {
    let setting = config.get("taxonomies");
    if disables(config, "taxonomy") && disables(config, "term") {
        return Vec::new();
    }
    if !setting.is_set() {
        return vec!["tags".to_owned(), "categories".to_owned()];
    }
    let plurals = setting
        .entries()
        .iter()
        .filter_map(|(_, plural)| plural.text());
    plurals.map(str::to_lowercase).collect()
}
