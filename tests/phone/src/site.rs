use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::http::{Listener, Reply, Request};

/// Serves a folder. A page can post to `/report`, so that a test learns what happened without asking the product.
pub struct Site {
    listener: Listener,
    reports: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn serve(folder: impl Into<PathBuf>) -> Self {
        let (folder, reports) = (folder.into(), Arc::<Mutex<Vec<String>>>::default());
        let received = reports.clone();
        let listener = Listener::http(move |request| match request.path.as_str() {
            "/report" => {
                received.lock().unwrap().push(String::from_utf8_lossy(&request.body).into_owned());
                Reply::Whole(200, "text/plain", Vec::new())
            }
            _ => file(&folder, request),
        });
        Self { listener, reports }
    }

    pub fn url(&self, page: &str) -> String {
        format!("{}/{page}", self.listener.url())
    }

    /// Those since the last call.
    pub fn take_reports(&self) -> Vec<String> {
        std::mem::take(&mut self.reports.lock().unwrap())
    }
}

fn file(folder: &Path, request: &Request) -> Reply {
    let name = format!("{}{}", &request.path, if request.path.ends_with('/') { "index.html" } else { "" });
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    match std::fs::read(folder.join(name.trim_start_matches('/'))) {
        Ok(content) if !name.contains("..") => Reply::Whole(200, kind, content),
        _ => Reply::Whole(404, "text/plain", Vec::new()),
    }
}
