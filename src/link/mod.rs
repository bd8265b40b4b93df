//! Whether links, images and anchors lead anywhere.

mod local;
mod online;

use std::collections::HashMap;
use std::time::Duration;

use crate::plan::Plan;
use crate::plan::links::Target;

pub enum Verdict {
    Good,
    Unchecked(String),
    Broken(String),
}

pub struct Checker {
    files: local::Files,
    fetched: HashMap<String, online::Answer>,
}

impl Checker {
    /// With a time limit for each request, this fetches every external link of `plans`, once.
    pub fn new<'a>(
        plans: impl Iterator<Item = &'a Plan> + Clone,
        online: Option<Duration>,
    ) -> Self {
        let urls = plans
            .clone()
            .flat_map(|plan| &plan.links)
            .filter_map(|check| match &check.target {
                Target::Remote { url, .. } => Some(url.as_str()),
                _ => None,
            });
        let fetched = online
            .map(|timeout| online::fetch_all(urls.collect(), timeout))
            .unwrap_or_default();
        Self {
            files: local::Files::new(plans),
            fetched,
        }
    }

    /// Nothing, for a link that no setting would check.
    pub fn check(&mut self, target: &Target, plan: &Plan) -> Option<Verdict> {
        Some(match target {
            Target::Unchecked => return None,
            Target::Broken(why) => Verdict::Broken(why.clone()),
            Target::Local { path, anchor } => self
                .files
                .check(path, anchor.as_deref(), &plan.absolute_path)
                .map_or_else(Verdict::Broken, |()| Verdict::Good),
            Target::Remote {
                url,
                only_404_fails,
            } => match self.fetched.get(url) {
                None => Verdict::Unchecked("an external link; --online would fetch it".to_owned()),
                Some(Ok(..400)) => Verdict::Good,
                Some(answer) => {
                    let why = answer.as_ref().map_or_else(
                        |cause| format!("cannot fetch it: {cause}"),
                        |status| format!("the server answered {status}"),
                    );
                    if *only_404_fails && *answer != Ok(404) {
                        Verdict::Unchecked(why)
                    } else {
                        Verdict::Broken(why)
                    }
                }
            },
        })
    }
}
