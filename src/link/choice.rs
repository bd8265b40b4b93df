//! The site generators that are modelled, and the choice among them.

use std::fmt;

/// Where a link must work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum SiteChoice {
    /// On the site that holds its document, or else on GitHub.
    #[default]
    Auto,
    GitHub,
    Only(Generator),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generator {
    MdBook,
    MkDocs,
    Docusaurus,
    VitePress,
    Hugo,
}

impl SiteChoice {
    /// Each choice, after the word that `--site` takes for it.
    pub(crate) const NAMED: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("github", Self::GitHub),
        ("mdbook", Self::Only(Generator::MdBook)),
        ("mkdocs", Self::Only(Generator::MkDocs)),
        ("docusaurus", Self::Only(Generator::Docusaurus)),
        ("vitepress", Self::Only(Generator::VitePress)),
        ("hugo", Self::Only(Generator::Hugo)),
    ];

    /// Those whose configs are read.
    pub(super) fn generators(self) -> impl Iterator<Item = Generator> {
        Self::NAMED
            .iter()
            .filter_map(move |(_, choice)| match *choice {
                Self::Only(generator) if self == Self::Auto || self == *choice => Some(generator),
                _ => None,
            })
    }
}

impl Generator {
    /// The setting that names the content root.
    pub(super) fn root_key(self) -> &'static str {
        match self {
            Self::MdBook => "book.src",
            Self::MkDocs => "docs_dir",
            Self::Docusaurus => "path",
            Self::VitePress => "srcDir",
            Self::Hugo => "contentDir",
        }
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::MdBook => "mdBook",
            Self::MkDocs => "MkDocs",
            Self::Docusaurus => "Docusaurus",
            Self::VitePress => "VitePress",
            Self::Hugo => "Hugo",
        })
    }
}
