//! Hugo's `permalinks` setting. Its routes are recognised, so that links to them can be skipped.

use regex::Regex;

use crate::link::site::config::Value;
use crate::link::site::routes;

/// A section whose routes follow a pattern, such as `/:year/:slug/`.
pub(super) struct Permalink {
    /// As a prefix for routes.
    pub(super) section: String,
    pub(super) moves_lists: bool,
    routes: Option<Regex>,
}

impl Permalink {
    fn new(section: &str, pattern: &str, moves_lists: bool) -> Self {
        let section = routes::as_prefix(&section.to_lowercase());
        let mut regex = "(?i)^".to_owned();
        for segment in pattern.split('/').filter(|segment| !segment.is_empty()) {
            regex += &match segment {
                ":year" | ":month" | ":day" => "/[0-9]+".to_owned(),
                ":section" => regex::escape(&section),
                _ if segment.contains(":sections") => "(/.+)?".to_owned(),
                _ if segment.contains(':') => "/[^/]+".to_owned(),
                _ => format!("/{}", regex::escape(segment)),
            };
        }
        // A bundle's files lie below its page.
        let routes = Regex::new(&format!(r"{regex}(/|/[^/]+\.[^/]+)?$")).ok();
        Self {
            section,
            moves_lists,
            routes,
        }
    }

    pub(super) fn may_give(&self, route: &str) -> bool {
        routes::below(route, &self.section).is_some()
            || self
                .routes
                .as_ref()
                .is_some_and(|routes| routes.is_match(route))
    }
}

/// Patterns stand by section, or by the kind of page and then by section.
pub(super) fn permalinks(config: &Value) -> Vec<Permalink> {
    let mut found = Vec::new();
    let languages = config
        .get("languages")
        .entries()
        .iter()
        .map(|(_, language)| language);
    for (key, value) in languages
        .chain([config])
        .flat_map(|scope| scope.get("permalinks").entries())
    {
        if let Some(pattern) = value.text() {
            found.push(Permalink::new(key, pattern, false));
        }
        for (section, pattern) in value.entries() {
            found.push(Permalink::new(
                section,
                pattern.text().unwrap_or_default(),
                key != "page",
            ));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Permalink;

    #[test]
    fn a_permalink_covers_its_section_and_its_pattern_only() {
        let permalink = Permalink::new("posts", "/:year/:month/:slug/", false);
        for route in ["/posts/a/", "/2024/05/a/", "/2024/05/a", "/2024/05/a/b.png"] {
            assert!(permalink.may_give(route), "{route}");
        }
        for route in ["/guide/b/a/", "/2024/a/", "/postscript/"] {
            assert!(!permalink.may_give(route), "{route}");
        }
    }
}
