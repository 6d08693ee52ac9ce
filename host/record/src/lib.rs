//! A pass-through in front of an Appium server that writes a trace for each session.
//!
//! It only adds reads of its own (page source, screenshot, an element's bounds). Whatever goes wrong with those, the
//! client's request is forwarded and the server's reply returned unchanged.

mod command;
mod session;
mod upstream;

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{Response, StatusCode, header, request::Parts};
use serde_json::json;

use command::Command;
use session::Session;
pub use upstream::Upstream;

/// An app pushed to the device travels in the request.
const MAX_REQUEST_BYTES: usize = 1 << 30;

pub struct Recorder {
    address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
pub struct Summary {
    pub traces: Vec<PathBuf>,
    pub actions: usize,
    /// What could not be recorded, each cause once.
    pub problems: Vec<String>,
}

struct Shared {
    upstream: Upstream,
    folder: PathBuf,
    screenshots: bool,
    sessions: Mutex<HashMap<String, Arc<Mutex<Session>>>>,
    problems: Mutex<Vec<String>>,
}

impl Recorder {
    /// Listens on loopback until the process ends. Port 0 takes any that is free.
    pub fn start(port: u16, upstream: Upstream, folder: PathBuf, screenshots: bool) -> Result<Self> {
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let shared =
            Arc::new(Shared { upstream, folder, screenshots, sessions: Mutex::default(), problems: Mutex::default() });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let router = Router::new().fallback(pass_through).with_state(shared.clone());
        std::thread::spawn(move || {
            runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })
        });
        Ok(Self { address, shared })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Captures the last screen of each session that the client left open.
    pub fn finish(self) -> Summary {
        let mut summary = Summary::default();
        for session in locked(&self.shared.sessions).values() {
            let mut session = locked(session);
            self.shared.note(session.close(&self.shared));
            summary.actions += session.actions;
            summary.traces.extend(session.trace_path());
        }
        summary.traces.sort();
        Summary { problems: locked(&self.shared.problems).clone(), ..summary }
    }
}

async fn pass_through(State(shared): State<Arc<Shared>>, request: Request) -> Response<Body> {
    let (parts, body) = request.into_parts();
    // The upstream may hold the user's cloud credentials, and only a web page sends an origin.
    if parts.headers.contains_key(header::ORIGIN) {
        return refusal(StatusCode::FORBIDDEN, "tapmend's recorder does not serve web pages");
    }
    let Ok(body) = axum::body::to_bytes(body, MAX_REQUEST_BYTES).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request was cut short, or is larger than 1 GiB");
    };
    match tokio::task::spawn_blocking(move || shared.handle(&parts, &body)).await {
        Ok(Ok(reply)) => reply.map(Body::from),
        Ok(Err(error)) => {
            refusal(StatusCode::BAD_GATEWAY, &format!("tapmend's recorder cannot reach the Appium server: {error}"))
        }
        Err(_) => refusal(StatusCode::INTERNAL_SERVER_ERROR, "tapmend's recorder failed"),
    }
}

impl Shared {
    fn handle(&self, request: &Parts, body: &Bytes) -> Result<Response<Vec<u8>>> {
        let Some((base, command)) = Command::read(request, body) else { return self.upstream.forward(request, body) };
        let session = locked(&self.sessions)
            .entry(base.to_owned())
            .or_insert_with(|| Arc::new(Mutex::new(Session::new(base))))
            .clone();
        let mut session = locked(&session);
        let pending = self.note(session.before(self, request, &command)).flatten();
        let reply = self.upstream.forward(request, body)?;
        if reply.status().is_success() {
            self.note(session.after(self, &command, pending, reply.body()));
        }
        Ok(reply)
    }

    fn note<T>(&self, outcome: Result<T>) -> Option<T> {
        let problem = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let mut problems = locked(&self.problems);
        let problem = problem.filter(|problem| !problems.contains(problem));
        problems.extend(problem);
        outcome.ok()
    }
}

/// In the form of a WebDriver error, which every client can show.
fn refusal(status: StatusCode, message: &str) -> Response<Body> {
    let body = json!({"value": {"error": "unknown error", "message": message, "stacktrace": ""}});
    let mut reply = Response::new(Body::from(body.to_string()));
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static("application/json"));
    reply
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
