//! Checks the links that a plan has resolved.

use std::collections::HashMap;
use std::time::Duration;

use super::files::Files;
use super::github::{self, Capitals};
use super::online;
use super::verdict::{Cause, SkipReason};
use crate::plan::Plan;
use crate::plan::links::Target;

pub enum Verdict {
    Good,
    Unchecked(String),
    Broken(String),
}

pub struct Checker {
    files: Files,
    fetched: HashMap<String, online::Answer>,
}

impl Checker {
    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan>, online: Option<Duration>) -> Self {
        let mut files = Files::default();
        let mut urls = std::collections::BTreeSet::new();
        for plan in plans {
            files.add_document(&plan.absolute_path, &plan.anchors);
            for check in &plan.links {
                if let Target::Remote { url, .. } = &check.target {
                    urls.insert(url.as_str());
                }
            }
        }
        let fetched = online.map(|timeout| online::fetch_all(&urls, timeout));
        Self {
            files,
            fetched: fetched.unwrap_or_default(),
        }
    }

    pub fn check(&mut self, target: &Target, plan: &Plan) -> Option<Verdict> {
        Some(match target {
            Target::Unchecked => return None,
            Target::Broken(why) => Verdict::Broken(why.clone()),
            Target::Local { path, anchor } => {
                match github::check(
                    path,
                    anchor.as_deref(),
                    &plan.absolute_path,
                    Capitals::Kept,
                    &mut self.files,
                ) {
                    Ok(()) => Verdict::Good,
                    Err(cause) => Verdict::Broken(cause.to_string()),
                }
            }
            Target::Remote {
                url,
                only_404_fails,
            } => {
                let cause = match self.fetched.get(url) {
                    None => return Some(Verdict::Unchecked(SkipReason::External.to_string())),
                    Some(Ok(..400)) => return Some(Verdict::Good),
                    Some(Ok(status)) => Cause::Status(*status),
                    Some(Err(error)) => Cause::Fetch(error.clone()),
                };
                if *only_404_fails && cause != Cause::Status(404) {
                    Verdict::Unchecked(cause.to_string())
                } else {
                    Verdict::Broken(cause.to_string())
                }
            }
        })
    }
}
