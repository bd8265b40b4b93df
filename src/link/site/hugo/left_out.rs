//! The content files from which `hugo`, without flags, builds no page.

use std::path::Path;
use std::time::SystemTime;

use regex::Regex;

use super::settings::HugoSettings;
use crate::link::site::config::Value;
use crate::link::site::exclusion::{Globs, Omission};

const PUBLISH_KEYS: [&str; 4] = ["publishDate", "pubdate", "published", "date"];
const EXPIRY_KEYS: [&str; 2] = ["expiryDate", "unpublishdate"];
const OWN_KEYS: [&str; 5] = ["draft", "build", "_build", "url", "slug"];

pub(super) struct HugoFilter<'a> {
    config: &'a Value,
    ignored: Vec<Regex>,
    /// As `2024-05-17`, which sorts as the dates in front matter do.
    today: String,
}

impl<'a> HugoFilter<'a> {
    pub(super) fn new(settings: &'a HugoSettings) -> Self {
        let config = &settings.config;
        let mut today = humantime::format_rfc3339(SystemTime::now()).to_string();
        today.truncate("2024-05-17".len());
        let patterns = config.get("ignoreFiles").texts().into_iter();
        Self {
            config,
            ignored: patterns.flat_map(Regex::new).collect(),
            today,
        }
    }

    pub(super) fn of_file(&self, file: &Path, language: &str) -> Option<Omission> {
        let disabled = self.config.get("disableLanguages").texts();
        if self
            .ignored
            .iter()
            .any(|pattern| pattern.is_match(&file.to_string_lossy()))
        {
            Some(Omission::Excluded("`ignoreFiles` names it"))
        } else if disabled
            .iter()
            .any(|name| name.eq_ignore_ascii_case(language))
            || self
                .config
                .get("languages")
                .get(language)
                .get("disabled")
                .is_true()
        {
            Some(Omission::Draft("its language is disabled"))
        } else {
            None
        }
    }

    /// `cascades` are those of the page and of the sections above it, the nearest first. `path` is
    /// the page's content path.
    pub(super) fn of_page(
        &self,
        front_matter: &Value,
        cascades: &[&Value],
        path: &str,
    ) -> Option<Omission> {
        let mut sources = vec![front_matter];
        let mut is_in_doubt = false;
        let all = cascades.iter().copied().chain([self.config.get("cascade")]);
        for cascade in all.flat_map(|all| all.items().iter().chain([all])) {
            let target = [cascade.get("target"), cascade.get("_target")]
                .into_iter()
                .find(|target| target.is_set());
            let globs = target.and_then(|target| Globs::at(target, "path"));
            let is_elsewhere = globs.is_some_and(|globs| {
                globs.cover(path.trim_start_matches('/').as_ref()) == Some(false)
            });
            if OWN_KEYS.iter().any(|key| cascade.has(key)) && !is_elsewhere {
                is_in_doubt |= target.is_some() || cascade.has("url") || cascade.has("slug");
                sources.extend(target.is_none().then_some(cascade));
            }
        }
        let first = |key: &str| {
            sources
                .iter()
                .map(|source| source.at(key))
                .find(|value| value.is_set())
        };
        let is = |key, word: bool| {
            first(key).is_some_and(|value| {
                *value == Value::Flag(word) || value.text() == Some(&word.to_string())
            })
        };
        let is_unrendered = |key| {
            is(key, false)
                || first(key)
                    .and_then(Value::text)
                    .is_some_and(|text| text == "never" || text == "link")
        };
        let builds = |key| self.config.get(key).is_true();
        if is("headless", true) || is_unrendered("build.render") || is_unrendered("_build.render") {
            Some(Omission::Excluded("its front matter says not to render it"))
        } else if !builds("buildDrafts")
            && (is("draft", true) || first("draft").is_none() && is("published", false))
        {
            Some(Omission::Draft("it is a draft"))
        } else if !builds("buildFuture")
            && self
                .date(front_matter, &PUBLISH_KEYS)
                .is_some_and(|date| *date > *self.today)
        {
            Some(Omission::Draft("its date is in the future"))
        } else if !builds("buildExpired")
            && self
                .date(front_matter, &EXPIRY_KEYS)
                .is_some_and(|date| *date <= *self.today)
        {
            Some(Omission::Draft("it has expired"))
        } else {
            is_in_doubt.then_some(Omission::Unknown("cascade"))
        }
    }

    /// The first date under `keys`, or under those that the config lists for the first of them.
    fn date<'v>(&self, front_matter: &'v Value, keys: &[&str]) -> Option<&'v str> {
        let mut names = self.config.get("frontmatter").get(keys[0]).texts();
        if names.is_empty() || names.contains(&":default") {
            names.extend(keys);
        }
        // A date of TOML is a map around its text.
        let values = names
            .iter()
            .flat_map(|name| front_matter.get(name).descendants());
        let mut dates = values.filter_map(|value| value.text()?.get(..self.today.len()));
        dates.find(|date| {
            date.find('-') == Some(4) && date.starts_with(|first: char| first.is_ascii_digit())
        })
    }
}
