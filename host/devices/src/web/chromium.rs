//! Commands to a running Chromium, and its events.

use std::fs;
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::launch::{Channel, LOG, Outgoing, find_chromium};
use crate::error::excerpt;
use crate::{Error, Result};

const ASK_AGAIN_AFTER: Duration = Duration::from_secs(3);

pub struct Chromium {
    process: Child,
    sender: Sender,
    replies: Receiver<Value>,
    pub timeout: Duration,
    profile: TempDir,
}

/// The writing end of the channel, and the number of commands sent down it.
#[derive(Clone)]
pub struct Sender(Arc<Mutex<(Outgoing, u64)>>);

impl Chromium {
    /// `on_event` runs on the thread that reads the channel, so it may send commands but not wait for them.
    pub fn start(
        channel: Channel,
        flags: &[String],
        timeout: Duration,
        mut on_event: impl FnMut(&Sender, &Value) + Send + 'static,
    ) -> Result<Self> {
        let program = find_chromium()?;
        let failed = |error| Error::Refused(format!("{} did not start: {error}", program.display()));
        let profile = tempfile::Builder::new().prefix("tapmend-chromium-").tempdir().map_err(failed)?;
        let (process, outgoing, messages) = channel.launch(&program, flags, profile.path(), timeout).map_err(failed)?;
        let sender = Sender(Arc::new(Mutex::new((outgoing, 0))));
        let (forward, replies) = mpsc::channel();
        let event_sender = sender.clone();
        thread::spawn(move || {
            for message in messages.filter_map(|bytes| serde_json::from_slice::<Value>(&bytes).ok()) {
                if message.get("id").is_none() {
                    on_event(&event_sender, &message);
                } else if forward.send(message).is_err() {
                    return;
                }
            }
        });
        Ok(Self { process, sender, replies, timeout, profile })
    }

    /// With no session, the command is for the browser itself.
    pub fn call(&self, session: Option<&str>, method: &str, parameters: Value) -> Result<Value> {
        self.wait_for(self.send(session, method, parameters))
    }

    pub fn send(&self, session: Option<&str>, method: &str, parameters: Value) -> u64 {
        self.sender.send(session, method, parameters)
    }

    /// For a read that Chromium may never answer, as it drops a screenshot when the page is replaced under it.
    pub fn call_until_answered(&self, session: Option<&str>, method: &str, parameters: Value) -> Result<Value> {
        let (deadline, mut ids) = (Instant::now() + self.timeout, Vec::new());
        while Instant::now() < deadline {
            ids.push(self.send(session, method, parameters.clone()));
            if let Some(reply) = self.reply_to(&ids, deadline.min(Instant::now() + ASK_AGAIN_AFTER)) {
                return reply;
            }
        }
        Err(self.silence())
    }

    pub fn wait_for(&self, id: u64) -> Result<Value> {
        self.reply_to(&[id], Instant::now() + self.timeout).unwrap_or_else(|| Err(self.silence()))
    }

    fn reply_to(&self, ids: &[u64], deadline: Instant) -> Option<Result<Value>> {
        loop {
            match self.replies.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(reply) if ids.iter().all(|&id| reply["id"] != id) => {}
                Ok(mut reply) => {
                    // Most failures mean that the page was replaced in mid-command.
                    let failure = reply["error"]["message"].as_str().map(|why| Error::Lost(format!("Chromium: {why}")));
                    return Some(failure.map_or_else(|| Ok(reply["result"].take()), Err));
                }
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => {
                    let log = fs::read_to_string(self.profile.path().join(LOG)).unwrap_or_default();
                    let last_words = excerpt(log.lines().next_back().unwrap_or("it gave no reason"));
                    return Some(Err(Error::Refused(format!("Chromium exited: {last_words}"))));
                }
            }
        }
    }

    fn silence(&self) -> Error {
        Error::Lost(format!("the page did not answer in {:?}", self.timeout))
    }
}

impl Sender {
    pub fn send(&self, session: Option<&str>, method: &str, parameters: Value) -> u64 {
        let (write, count) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        let mut message = json!({"id": *count, "method": method, "params": parameters});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        write(message.to_string());
        *count
    }
}

impl Drop for Chromium {
    /// A browser that is asked to close stops writing to its profile, which can then be deleted.
    fn drop(&mut self) {
        self.send(None, "Browser.close", json!({}));
        let deadline = Instant::now() + Duration::from_secs(5);
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Windows uses the port; every other test here uses the pipe.
    #[test]
    fn a_port_carries_commands_and_events_too() {
        let (_turn, (report, events)) = (tapmend_phone::heavy_turn(), mpsc::channel());
        let on_event = move |_: &Sender, event: &Value| _ = report.send(event["method"].clone());
        let flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".to_owned()];
        let chromium = Chromium::start(Channel::Port, &flags, Duration::from_secs(120), on_event).unwrap();
        chromium.call(None, "Target.setDiscoverTargets", json!({"discover": true})).unwrap();
        assert!(
            chromium.call(None, "Target.createTarget", json!({"url": "about:blank"})).unwrap()["targetId"].is_string()
        );
        assert_eq!(events.recv_timeout(chromium.timeout).unwrap(), "Target.targetCreated");
    }
}
