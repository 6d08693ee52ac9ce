//! Finds and starts a headless Chromium, and opens a channel to its DevTools protocol.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use tungstenite::protocol::{Role, WebSocket};

use crate::{Error, Result};

const NAMES: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge",
];

const FLAGS: [&str; 10] = [
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--mute-audio",
    // A page loaded ahead of time, or kept from before, would get past the check on navigation.
    "--disable-features=Prerender2,BackForwardCache",
];

/// The file in the profile that gets the browser's complaints.
pub const LOG: &str = "stderr";

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// No other program can reach the browser, and it exits when we do. It needs a Unix shell.
    Pipe,
    /// A WebSocket on a loopback port.
    Port,
}

pub type Outgoing = Box<dyn FnMut(String) + Send>;
pub type Incoming = Box<dyn Iterator<Item = Vec<u8>> + Send>;

/// The browser that `web:` devices use: `TAPMEND_CHROMIUM`, or the first one installed.
pub fn find_chromium() -> Result<PathBuf> {
    let chosen = env::var("TAPMEND_CHROMIUM").ok();
    let found = match &chosen {
        Some(name) => crate::find_program(name.trim_end_matches(".exe")),
        None => NAMES.into_iter().find_map(crate::find_program),
    };
    let advice = "install Chromium or Google Chrome, or set TAPMEND_CHROMIUM to its path";
    found.ok_or_else(|| Error::Invalid(format!("{} was not found; {advice}", chosen.as_deref().unwrap_or("Chromium"))))
}

impl Channel {
    pub const BEST: Self = if cfg!(unix) { Self::Pipe } else { Self::Port };

    /// A write that fails is dropped: the browser is gone, which the reading end reports.
    pub fn launch(
        self,
        program: &Path,
        flags: &[String],
        profile: &Path,
        timeout: Duration,
    ) -> io::Result<(Child, Outgoing, Incoming)> {
        let mut command = Command::new(if self == Self::Pipe { Path::new("sh") } else { program });
        match self {
            // Chromium expects descriptors 3 and 4, which a shell can arrange without unsafe code.
            Self::Pipe => {
                command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#]).arg(program);
                command.arg("--remote-debugging-pipe").stdin(Stdio::piped()).stdout(Stdio::piped())
            }
            Self::Port => command.arg("--remote-debugging-port=0").stdin(Stdio::null()).stdout(Stdio::null()),
        };
        command.args(FLAGS).args(flags).arg(format!("--user-data-dir={}", profile.display()));
        #[cfg(unix)]
        {
            // Ctrl-C is for us: the browser should outlive it long enough to be closed.
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            let is_root = std::os::unix::fs::MetadataExt::uid(&profile.metadata()?) == 0;
            command.args(is_root.then_some("--no-sandbox"));
        }
        let mut process = command.stderr(File::create(profile.join(LOG))?).spawn()?;
        let (outgoing, incoming): (Outgoing, Incoming) = match process.stdin.take().zip(process.stdout.take()) {
            Some((mut input, output)) => (
                Box::new(move |message| _ = input.write_all((message + "\0").as_bytes())),
                Box::new(BufReader::new(output).split(0).map_while(io::Result::ok)),
            ),
            None => connect(profile, timeout).inspect_err(|_| _ = process.kill())?,
        };
        Ok((process, outgoing, incoming))
    }
}

/// The browser writes the port that it chose, and its own path there, into its profile.
fn connect(profile: &Path, timeout: Duration) -> io::Result<(Outgoing, Incoming)> {
    let started = Instant::now();
    let (address, path) = loop {
        let written = fs::read_to_string(profile.join("DevToolsActivePort")).unwrap_or_default();
        match written.split_once('\n') {
            Some((port, path)) => break (format!("127.0.0.1:{}", port.trim()), path.trim().to_owned()),
            None if started.elapsed() > timeout => return Err(ErrorKind::TimedOut.into()),
            None => thread::sleep(Duration::from_millis(20)),
        }
    };
    let socket = TcpStream::connect(&address)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(timeout))?;
    let handshake = tungstenite::client(format!("ws://{address}{path}"), socket.try_clone()?);
    let (mut reader, _) = handshake.map_err(|error| io::Error::other(error.to_string()))?;
    reader.get_ref().set_read_timeout(None)?;
    let mut writer = WebSocket::from_raw_socket(socket, Role::Client, None);
    Ok((
        Box::new(move |message| _ = writer.send(message.into())),
        Box::new(iter::from_fn(move || reader.read().ok().map(|message| message.into_data().to_vec()))),
    ))
}
