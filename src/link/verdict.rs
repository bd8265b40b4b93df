//! What a check can say about a link, and the words for it.

use std::fmt;
use std::path::{Path, PathBuf};

use super::choice::Generator;
use super::names::Names;
use crate::diagnostic::wording::from_here;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum LinkVerdict {
    Passed,
    Skipped(SkipReason),
    Failed(LinkError),
}

/// Why a link was not judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SkipReason {
    External,
    /// Text-Runner fails an external link only for a 404.
    Unanswered,
    NoAnswer,
    RateLimit,
    Refused,
    ProxyFailed,
    /// With the variable that names it.
    BadProxy(&'static str),
    Unfetchable,
    Ignored,
    Excused,
    Template,
    GitHubPage,
    OutsideSite,
    GeneratedPage,
    GeneratedAnchor,
    UnreadAnchor,
    Submodule,
    Version,
    GitIgnored,
    UnreadInclude,
    Fragment,
    /// With the key of the config.
    Setting(&'static str),
    /// With the name of a generator that is not modelled.
    Route(&'static str),
    MissingTheme,
    LinkHook,
    Draft,
}

impl SkipReason {
    /// A few words that follow a count in the summary. No two reasons have the same.
    pub(crate) fn label(self) -> String {
        String::from(match self {
            Self::External => "external",
            Self::Unanswered => "without a clear answer",
            Self::NoAnswer => "without an answer",
            Self::Unfetchable => "that cannot be fetched",
            Self::RateLimit => "under a rate limit",
            Self::Refused => "refused to a robot",
            Self::ProxyFailed => "that the proxy did not fetch",
            Self::BadProxy(variable) => return format!("since `{variable}` names no HTTP proxy"),
            Self::Ignored => "by --ignore-link",
            Self::Excused => "by skip-links",
            Self::Template => "with a template expression",
            Self::GitHubPage => "to a page of GitHub's",
            Self::OutsideSite => "outside the site",
            Self::GeneratedPage => "to a generated page",
            Self::GeneratedAnchor => "to a generated anchor",
            Self::UnreadAnchor => "to an anchor in another format",
            Self::Submodule => "to a submodule",
            Self::Version => "left to the generator's version",
            Self::GitIgnored => "to a file that git ignores",
            Self::UnreadInclude => "to a page with an unread include",
            Self::Fragment => "in a fragment of a page",
            Self::Setting(key) => return format!("under the setting `{key}`"),
            Self::Route(generator) => return format!("left to {generator}"),
            Self::MissingTheme => "to a theme's file",
            Self::LinkHook => "left to a link hook",
            Self::Draft => "to a draft",
        })
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::External => "an external link; --online would fetch it",
            Self::Unanswered => "it could not be fetched, but the answer was not 404",
            Self::NoAnswer => "the server was not reached, dropped the connection or took too long",
            Self::RateLimit => "the server is busy, or limits the rate of requests",
            Self::Refused => "the server wants a login or a browser",
            Self::ProxyFailed => "the proxy failed or refused, so the server's answer is unknown",
            Self::BadProxy(variable) => {
                return write!(
                    formatter,
                    "`{variable}` is not the URL of an HTTP or HTTPS proxy"
                );
            }
            Self::Unfetchable => {
                "it leads to another scheme than HTTP, or to a host that is not ASCII"
            }
            Self::Ignored => "--ignore-link matches it",
            Self::Excused => "a skip-links directive covers it",
            Self::Template => "the target has a template expression",
            Self::GitHubPage => "it leads to one of the repository's pages on GitHub",
            Self::OutsideSite => "it leads outside what the site builds from its documents",
            Self::GeneratedPage => "the site may generate that page when it is built",
            Self::GeneratedAnchor => "the site may generate that anchor when it is built",
            Self::UnreadAnchor => "the file exists, but its anchors are not read in this format",
            Self::Submodule => "it leads to a submodule, for which GitHub may have no page",
            Self::Version => "it works in some versions of the site's generator only",
            Self::GitIgnored => ".gitignore names the target, so a build step must write it",
            Self::UnreadInclude => "the anchor may be in an include that cannot be read",
            Self::Fragment => "the anchor may be in the page that includes this file",
            Self::Setting(key) => {
                return write!(
                    formatter,
                    "it depends on the site's setting `{key}`, which shimdoc cannot work out"
                );
            }
            Self::Route(generator) => {
                return write!(
                    formatter,
                    "{generator} may give it a target, by rules that shimdoc does not know"
                );
            }
            Self::MissingTheme => {
                "the file may come from a theme or module that is not in the repository"
            }
            Self::LinkHook => "the site's link hook decides where it leads",
            Self::Draft => "a draft has no page yet",
        })
    }
}

/// A link that leads nowhere.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("broken {kind}: {cause}")]
pub(crate) struct LinkError {
    /// A link, an image or an include.
    kind: &'static str,
    cause: Box<Cause>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error("it has no target")]
    NoTarget,
    #[error("a space in the target makes it plain text; write `%20` for the space")]
    BareSpace,
    #[error("it leads out of the repository, to a place that a reader does not have")]
    LeavesRepository,
    #[error("it leads into .git, which a reader does not have")]
    InGitFolder,
    #[error("it names a place on one machine's disk; write the path from this document")]
    OnDisk,
    #[error("git ignores {}, so a reader does not have it", shown(.0))]
    Ignored(PathBuf),
    #[error("{} holds no file that git would keep, so a reader does not have it", shown(.0))]
    EmptyFolder(PathBuf),
    #[error("{} is {what}, and GitHub shows no files below one", shown(folder))]
    Behind { folder: PathBuf, what: &'static str },
    #[error("it names no anchor")]
    EmptyAnchor,
    #[error("{} does not exist{}", shown(path), hint(similar.as_deref().map(shown)))]
    NoFile {
        path: PathBuf,
        similar: Option<PathBuf>,
    },
    #[error(
        "{} does not exist in this letter case{}",
        shown(path),
        hint(Some(shown(actual)))
    )]
    LetterCase { path: PathBuf, actual: PathBuf },
    #[error("cannot read {}: {cause}", shown(path))]
    Unreadable { path: PathBuf, cause: String },
    #[error("{} has no README.md that could hold the anchor", shown(.0))]
    NoReadme(PathBuf),
    #[error("{} has no line {line}", shown(path))]
    NoLine { path: PathBuf, line: usize },
    #[error("{} has no anchor `#{anchor}`{}", shown(path), hint(similar.as_ref().map(|name| format!("#{name}"))))]
    NoAnchor {
        path: PathBuf,
        anchor: String,
        similar: Option<String>,
    },
    #[error("the {generator} site has nothing at `{route}`{}", hint(similar.clone()))]
    NoRoute {
        generator: Generator,
        route: String,
        similar: Option<String>,
    },
    #[error("the site leaves {} out, because {reason}", shown(path))]
    LeftOut { path: PathBuf, reason: &'static str },
    #[error("{} is outside the site's content root, so the site does not have it", shown(.0))]
    AboveRoot(PathBuf),
    #[error(
        "mdBook reads all of a summary's link as the path of a file, from the summary's folder"
    )]
    NoChapter,
    #[error("{0} (it works on GitHub, but this page is part of a site)")]
    OnlyOnGitHub(Box<Cause>),
    #[error(
        "{cause} (the link starts at {}, which includes this file)",
        shown(page)
    )]
    InIncluder { page: PathBuf, cause: Box<Cause> },
    #[error("{cause} (the link is in {}, which this page includes)", shown(file))]
    InIncluded { file: PathBuf, cause: Box<Cause> },
    #[error("VitePress puts `base` before a link by itself; write `{0}`")]
    BaseTwice(String),
    #[error("the Hugo site has no content file `{path}`{}", hint(similar.clone()))]
    NoContent {
        path: String,
        similar: Option<String>,
    },
    #[error("the Hugo site has {count} pages named `{path}`; write the path from the content root")]
    AmbiguousReference { path: String, count: usize },
    #[error("{0} is not one of the documents of this run")]
    NotInRun(String),
    #[error("the server answered {0}")]
    Status(u16),
    #[error("cannot fetch it: {0}")]
    Fetch(FetchError),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FetchError {
    /// In the words of the HTTP library.
    #[error("{0}")]
    Request(String),
    #[error("too many redirects")]
    TooManyRedirects,
    #[error("its port is not a number")]
    BadPort,
    #[error("the server redirects, and does not say where to")]
    NoLocation,
}

impl Cause {
    pub(super) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Unreadable {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }

    pub(super) fn no_anchor(path: &Path, anchor: &str, anchors: &Names) -> Self {
        Self::NoAnchor {
            path: path.to_owned(),
            anchor: anchor.to_owned(),
            similar: anchors.similar(anchor).map(str::to_owned),
        }
    }
}

impl LinkVerdict {
    pub(super) fn new(result: Result<(), Miss>, kind: &'static str) -> Self {
        match result {
            Ok(()) => Self::Passed,
            Err(Miss::Unknown(reason)) => Self::Skipped(reason),
            Err(Miss::Dead(cause)) => Self::Failed(LinkError {
                kind,
                cause: Box::new(cause),
            }),
        }
    }
}

/// How far a link gets without the network.
pub(super) enum Ruling {
    Judged(Result<(), Miss>),
    NeedsFetch(String),
    /// No setting would check it.
    Unlisted,
}

impl Ruling {
    pub(super) fn skipped(reason: SkipReason) -> Self {
        Self::Judged(Err(reason.into()))
    }
}

/// Why a link did not pass.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Miss {
    Unknown(SkipReason),
    Dead(Cause),
}

impl From<Cause> for Miss {
    fn from(cause: Cause) -> Self {
        Self::Dead(cause)
    }
}

impl From<FetchError> for Miss {
    fn from(error: FetchError) -> Self {
        Self::Dead(Cause::Fetch(error))
    }
}

impl From<SkipReason> for Miss {
    fn from(reason: SkipReason) -> Self {
        Self::Unknown(reason)
    }
}

/// Something to say about a document that fails no link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LinkWarning {
    pub line: usize,
    pub kind: WarningKind,
}

impl LinkWarning {
    pub(super) fn undefined((line, label): &(usize, String)) -> Self {
        let kind = WarningKind::UndefinedReference(label.clone());
        Self { line: *line, kind }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum WarningKind {
    #[error("the link reference `[{0}]` is not defined")]
    UndefinedReference(String),
    #[error("{0}; that site's links are checked as on GitHub")]
    Config(SiteError),
    #[error("no {0} site holds any of the documents, so their links are checked as on GitHub")]
    NoSite(Generator),
}

/// Why a site's rules cannot be had.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SiteError {
    #[error("{0}")]
    Config(Cause),
    #[error("the {generator} site has no folder {}; see `{}` in its config", shown(root), generator.root_key())]
    NoRoot { generator: Generator, root: PathBuf },
    #[error("--site asks for the rules of {0}, but the project has no config of {0}")]
    NoConfig(Generator),
}

fn shown(path: &Path) -> String {
    from_here(path).display().to_string()
}

fn hint(similar: Option<String>) -> String {
    match similar {
        Some(name) => format!("; did you mean `{name}`?"),
        None => String::new(),
    }
}
