//! What an answer, or the lack of one, says about a link. Only a clear one breaks it. Pure.

use std::io::ErrorKind;
use std::time::Duration;

use crate::link::verdict::{Cause, FetchError, Miss, SkipReason};

/// What servers answer to a client without a login, or to one that is no browser.
const REFUSALS: [u16; 6] = [401, 403, 405, 406, 418, 451];

/// The last answer of a chain of redirects.
#[derive(Default)]
pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) retry_after: Option<Duration>,
    /// Whether it is a test for a browser, in place of the page.
    pub(super) is_challenge: bool,
    /// Whether a proxy passed it on, and so may have made it up.
    pub(super) is_forwarded: bool,
}

impl Reply {
    pub(super) fn is_busy(&self) -> bool {
        self.status == 429 || self.status == 503 && self.retry_after.is_some()
    }

    pub(super) fn judge(&self) -> Result<(), Miss> {
        Err(match self.status {
            _ if self.is_challenge => SkipReason::Refused.into(),
            ..400 => return Ok(()),
            407 => SkipReason::ProxyFailed.into(),
            403 | 500.. if self.is_forwarded => SkipReason::ProxyFailed.into(),
            408 => SkipReason::NoAnswer.into(),
            429 => SkipReason::RateLimit.into(),
            status if REFUSALS.contains(&status) || status >= 600 => SkipReason::Refused.into(),
            status => Cause::Status(status).into(),
        })
    }
}

/// For a request that no proxy stood in the way of.
pub(super) fn judge_error(error: &ureq::Error) -> Miss {
    let text = error.to_string();
    let is_clear = match error {
        ureq::Error::Io(cause) => {
            let tls = cause.get_ref().and_then(|inner| inner.downcast_ref());
            matches!(tls, Some(rustls::Error::InvalidCertificate(_)))
                || cause.kind() == ErrorKind::ConnectionRefused
                || names_no_host(&text)
        }
        ureq::Error::Rustls(rustls::Error::InvalidCertificate(_))
        | ureq::Error::HostNotFound
        | ureq::Error::BadUri(_) => true,
        _ => false,
    };
    if is_clear {
        FetchError::Request(text).into()
    } else {
        SkipReason::NoAnswer.into()
    }
}

/// The standard library keeps only the resolver's words, which differ among glibc, macOS and musl.
/// A resolver that cannot be reached has others.
fn names_no_host(message: &str) -> bool {
    let endings = [
        "not known",
        "No address associated with hostname",
        "does not resolve",
    ];
    endings.iter().any(|ending| message.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_is_an_answer_and_a_missing_network_is_none() {
        let judge = |cause| judge_error(&ureq::Error::Io(cause));
        let lookup = |words| std::io::Error::other(format!("failed to lookup address: {words}"));
        assert!(matches!(
            judge(lookup("Name or service not known")),
            Miss::Dead(_)
        ));
        for cause in [
            lookup("Temporary failure in name resolution"),
            ErrorKind::NetworkUnreachable.into(),
        ] {
            assert_eq!(judge(cause), SkipReason::NoAnswer.into());
        }
    }
}
