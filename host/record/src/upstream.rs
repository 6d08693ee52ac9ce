//! The user's Appium server. Its URL may hold credentials, so no message quotes it.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderValue, Request, Response, header, request::Parts};
use serde_json::Value;
use ureq::Agent;
use ureq::config::AutoHeaderValue;
use url::{Position, Url};

/// For the recorder's own reads. The client's requests take as long as the client lets them.
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: u64 = 1 << 30;

/// These describe one connection, or an encoding that would hide the reply from the recorder.
const NOT_FORWARDED: [header::HeaderName; 6] = [
    header::HOST,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::ACCEPT_ENCODING,
    header::EXPECT,
];

#[derive(Clone)]
pub struct Upstream {
    url: Url,
    agent: Agent,
}

impl FromStr for Upstream {
    type Err = anyhow::Error;

    fn from_str(written: &str) -> Result<Self> {
        let url = Url::parse(written).context("the upstream is not a URL")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "the upstream must start with http:// or https://");
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .accept_encoding(AutoHeaderValue::None)
            .timeout_connect(Some(READ_TIMEOUT));
        let config = if is_local(&url) { config.proxy(None) } else { config };
        Ok(Self { url, agent: config.build().into() })
    }
}

impl Upstream {
    /// Whether a recorder on this port would forward to itself.
    pub fn is_at(&self, port: u16) -> bool {
        is_local(&self.url) && self.url.port_or_known_default() == Some(port)
    }

    pub(crate) fn forward(&self, request: &Parts, body: &[u8]) -> Result<Response<Vec<u8>>> {
        let path = request.uri.path_and_query().map_or("/", |path| path.as_str());
        let mut outgoing = Request::builder().method(&request.method).uri(self.address(path));
        for (name, value) in request.headers.iter().filter(|(name, _)| !NOT_FORWARDED.contains(name)) {
            outgoing = outgoing.header(name, value);
        }
        let has_body = !body.is_empty() || request.method == "POST";
        let reply = if has_body { self.agent.run(outgoing.body(body)?) } else { self.agent.run(outgoing.body(())?) };
        let (mut head, body) = reply?.into_parts();
        NOT_FORWARDED.iter().for_each(|name| _ = head.headers.remove(name));
        Ok(Response::from_parts(head, body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
    }

    /// The `value` of a GET, made with the client's own credentials.
    pub(crate) fn read(&self, path: &str, authorization: Option<&HeaderValue>) -> Result<Value> {
        let mut request = self.agent.get(self.address(path)).config().timeout_global(Some(READ_TIMEOUT)).build();
        if let Some(credentials) = authorization {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        let reply = request.call()?;
        ensure!(reply.status().is_success(), "the server answered {}", reply.status());
        let body = reply.into_body().into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        Ok(serde_json::from_slice::<Value>(&body)?["value"].take())
    }

    /// A base path such as `/wd/hub` may be in the upstream's URL, the client's, or both.
    fn address(&self, path: &str) -> String {
        let base = self.url.path().trim_end_matches('/');
        format!("{}{}{path}", &self.url[..Position::AfterPort], if path.starts_with(base) { "" } else { base })
    }
}

fn is_local(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}
