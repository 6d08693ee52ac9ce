//! HTTP requests to a WebDriver server, within a session that is replaced when it is lost.

use std::io::ErrorKind;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use ureq::http::{Method, Request};
use ureq::{Agent, Timeout};
use url::{Host, Url};

use super::text;
use crate::address::without_secrets;
use crate::error::excerpt;
use crate::frame::MAX_REPLY_BYTES;
use crate::options::SLOW_REQUEST_FACTOR;
use crate::{Error, Result};

pub struct Client {
    agent: Agent,
    url: Url,
    timeout: Duration,
    /// Cut from the server's messages, which tend to quote the request.
    secrets: Vec<String>,
    pub session: Option<String>,
    /// What the next session is opened with.
    pub capabilities: Value,
}

/// The server's refusal. Most share the status 404, so only `code` tells them apart.
pub struct Refusal {
    pub code: String,
    message: String,
}

pub type Answer = Result<Value, Refusal>;

/// An agent for one server. It follows no redirect, so credentials go nowhere else.
pub(crate) fn agent(url: &Url, timeout: Duration) -> Agent {
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_connect(Some(timeout));
    // A request on a kept connection that the server has just closed could not be told from one it carried out.
    let config = if url.scheme() == "http" { config.max_idle_connections(0) } else { config };
    if is_local(url) { config.proxy(None) } else { config }.build().new_agent()
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

impl Client {
    pub fn new(url: &Url, timeout: Duration, capabilities: Value) -> Self {
        let mut secrets: Vec<String> = url.password().map(decoded).into_iter().collect();
        secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
        collect_secrets(&capabilities, &mut secrets);
        Self { agent: agent(url, timeout), url: url.clone(), timeout, secrets, session: None, capabilities }
    }

    /// Returns the capabilities that the server granted.
    pub fn open_session(&mut self) -> Result<Value> {
        let body = json!({"capabilities": {"alwaysMatch": self.capabilities, "firstMatch": [{}]}});
        let mut value = self.send(Method::POST, "/session", Some(&body), self.timeout * SLOW_REQUEST_FACTOR)??;
        let id = value["sessionId"].as_str().map(str::to_owned);
        self.session = Some(id.ok_or_else(|| Error::Refused(format!("{} opened no session", self.name())))?);
        Ok(value["capabilities"].take())
    }

    pub fn close_session(&mut self) {
        if let Some(id) = self.session.take() {
            let _ = self.send(Method::DELETE, &format!("/session/{id}"), None, self.timeout);
        }
    }

    pub fn get(&mut self, path: &str) -> Result<Value> {
        Ok(self.ask(path, None, Duration::ZERO)??)
    }

    pub fn post(&mut self, path: &str, body: Value) -> Result<Value> {
        Ok(self.ask(path, Some(&body), Duration::ZERO)??)
    }

    /// For a request that carries typed text: a refusal keeps its code and loses its message.
    pub fn post_private(&mut self, path: &str, body: Value) -> Result<()> {
        let answer = self.ask(path, Some(&body), Duration::ZERO)?;
        Ok(answer.map(drop).map_err(|refusal| Refusal { message: "the text was not typed".to_owned(), ..refusal })?)
    }

    /// A request within the session: a POST if it has a body. It gets `extra` time beyond the usual limit.
    pub fn ask(&mut self, path: &str, body: Option<&Value>, extra: Duration) -> Result<Answer> {
        let attempt = |client: &mut Self| {
            if client.session.is_none() {
                client.open_session()?;
            }
            let path = format!("/session/{}{path}", client.session.as_deref().unwrap_or_default());
            client.send(method_for(body), &path, body, client.timeout + extra)
        };
        match attempt(self)? {
            // The request was not carried out, so it is safe to repeat.
            Err(refusal) if refusal.ends_session() => {
                self.session = None;
                attempt(self)
            }
            answer => Ok(answer),
        }
    }

    pub fn outside_session(&self, path: &str, body: Option<&Value>) -> Result<Value> {
        Ok(self.send(method_for(body), path, body, self.timeout)??)
    }

    pub fn slow_request(&self) -> Duration {
        self.timeout * (SLOW_REQUEST_FACTOR - 1)
    }

    fn send(&self, method: Method, path: &str, body: Option<&Value>, timeout: Duration) -> Result<Answer> {
        let mut url = self.name();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        url.set_query(self.url.query());
        let mut request =
            Request::builder().method(method).uri(url.as_str()).header("Content-Type", "application/json");
        if !self.url.username().is_empty() {
            let pair = format!("{}:{}", decoded(self.url.username()), decoded(self.url.password().unwrap_or_default()));
            request = request.header("Authorization", format!("Basic {}", BASE64_STANDARD.encode(pair)));
        }
        let exchange = || -> Result<_, ureq::Error> {
            let request = request.body(body.map(Value::to_string).unwrap_or_default())?;
            let request = self.agent.configure_request(request).timeout_global(Some(timeout)).build();
            let mut response = self.agent.run(request)?;
            Ok((response.status(), response.body_mut().with_config().limit(MAX_REPLY_BYTES as u64).read_to_vec()?))
        };
        let (status, reply) = exchange().map_err(|error| self.failure(&error, timeout))?;
        let reply = serde_json::from_slice::<Value>(&reply).ok().filter(|reply| reply.get("value").is_some());
        let Some(mut reply) = reply else {
            let problem =
                format!("{} answered {status}, not as a WebDriver server; check the URL and key", self.name());
            return Err(if status.is_server_error() { Error::Lost(problem) } else { Error::Refused(problem) });
        };
        let (session, mut value) = (reply["sessionId"].take(), reply["value"].take());
        if !status.is_success() || value["error"].is_string() {
            let hide = |message: String, secret: &String| message.replace(secret, "***");
            let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
            let message = excerpt(&secrets.fold(text(&value["message"]).to_owned(), hide));
            return Ok(Err(Refusal { code: text(&value["error"]).to_owned(), message }));
        }
        // WebDriverAgent gives the session's id beside the value.
        if let Some(object) = value.as_object_mut() {
            object.entry("sessionId").or_insert(session);
        }
        Ok(Ok(value))
    }

    fn failure(&self, error: &ureq::Error, timeout: Duration) -> Error {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io};
        let server = self.name();
        let never_connected = match error {
            HostNotFound | ConnectionFailed | ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => true,
            Io(io) => matches!(io.kind(), ErrorKind::ConnectionRefused | ErrorKind::HostUnreachable),
            _ => false,
        };
        match error {
            _ if never_connected => Error::Unreachable(format!("nothing answers at {server}; is the server running?")),
            ureq::Error::Timeout(_) => Error::Lost(format!("{server} did not answer in {timeout:?}")),
            _ => Error::Lost(format!("the connection to {server} broke: {error}")),
        }
    }

    fn name(&self) -> Url {
        without_secrets(&self.url)
    }
}

impl Refusal {
    /// The second case is a session tied to an app that has died, which refuses whatever needs that app.
    fn ends_session(&self) -> bool {
        self.code == "invalid session id" || self.message.contains("is not running, possibly crashed")
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { code, message }: Refusal) -> Self {
        match code.as_str() {
            "unexpected alert open" => Self::AlertOpen,
            "unable to capture screen" if message.contains("'secure' flag") => Self::Hidden(message),
            "unable to capture screen" => Self::BadCapture(format!("the screen could not be captured: {message}")),
            // Appium's word for a device that went away, among other things.
            "unknown error" => Self::Lost(message),
            _ => Self::Refused(format!("{code}: {message}")),
        }
    }
}

fn method_for(body: Option<&Value>) -> Method {
    if body.is_some() { Method::POST } else { Method::GET }
}

fn decoded(part: &str) -> String {
    percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()
}

fn collect_secrets(capabilities: &Value, secrets: &mut Vec<String>) {
    for (name, value) in capabilities.as_object().into_iter().flatten() {
        let is_secret = ["key", "token", "password", "secret"].iter().any(|word| name.to_lowercase().contains(word));
        secrets.extend(value.as_str().filter(|_| is_secret).map(str::to_owned));
        collect_secrets(value, secrets);
    }
}
