//! Asks a proxy for an `http` URL by its whole name, as curl and browsers do.
//!
//! The HTTP library would open a tunnel with `CONNECT`, which most proxies allow only for `https`.

use ureq::Error;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport,
};

const METHOD: &[u8] = b"GET ";

/// Each of its connections serves one request.
#[derive(Debug)]
pub(super) struct Forwarder {
    pub(super) proxy: Uri,
    /// For the way to the proxy itself.
    pub(super) direct: Config,
}

impl Connector for Forwarder {
    type Out = Forwarded;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<Forwarded>, Error> {
        let to_proxy = ConnectionDetails {
            uri: &self.proxy,
            addrs: details
                .resolver
                .resolve(&self.proxy, &self.direct, details.timeout)?,
            config: &self.direct,
            current_time: details.current_time.clone(),
            run_connector: details.run_connector.clone(),
            register_shutdown: details.register_shutdown.clone(),
            ..*details
        };
        let host = details.uri.host().unwrap_or_default();
        let origin = Some(match details.uri.port() {
            Some(port) => format!("http://{host}:{port}"),
            None => format!("http://{host}"),
        });
        let inner = DefaultConnector::new().connect(&to_proxy, None)?;
        Ok(inner.map(|inner| Forwarded { inner, origin }))
    }
}

#[derive(Debug)]
pub(super) struct Forwarded {
    inner: Box<dyn Transport>,
    /// What goes before the path of the request, until that is sent.
    origin: Option<String>,
}

impl Transport for Forwarded {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        let Some(origin) = self.origin.take() else {
            return self.inner.transmit_output(amount, timeout);
        };
        let output = self.inner.buffers().output();
        let rest = output.get(METHOD.len()..amount).unwrap_or_default();
        let head = [METHOD, origin.as_bytes(), rest].concat();
        let room = output
            .get_mut(..head.len())
            .ok_or(Error::ConnectionFailed)?;
        room.copy_from_slice(&head);
        self.inner.transmit_output(head.len(), timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.inner.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.origin.is_some()
    }
}
