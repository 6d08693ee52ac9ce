//! The real programs that stand between the product and the phone: an adb server and Appium.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Listener, eventually};

/// A private adb server that looks for no device by itself.
pub struct AdbServer {
    pub port: u16,
    server: Server,
}

pub struct AppiumServer {
    pub url: String,
    server: Server,
}

struct Server {
    process: Child,
    folder: TempDir,
}

/// Chromium and Appium take a core each, so tests that start them hold this, across processes, while they run.
#[must_use]
pub fn heavy_turn() -> File {
    let file = File::create(std::env::temp_dir().join("tapmend-heavy-tests.lock")).expect("a lock file");
    file.lock().expect("a lock");
    file
}

impl AdbServer {
    pub fn start() -> Self {
        let (server, port) = Server::start("adb", |port, folder| {
            let mut command = adb(port);
            command.args(["server", "nodaemon"]).env("HOME", folder.path()).env("TMPDIR", folder.path());
            command
        });
        Self { port, server }
    }

    /// Returns the device's serial.
    pub fn attach(&self, phone: &Listener) -> String {
        let serial = phone.address.to_string();
        self.run(&["connect", &serial]);
        serial
    }

    /// Runs the `adb` client, and returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let mut command = adb(self.port);
        let output = command.args(arguments).env("HOME", self.server.folder.path()).output().expect("adb runs");
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }
}

fn adb(port: u16) -> Command {
    let mut command = Command::new("adb");
    command.args(["-P", &port.to_string()]).envs([("ADB_MDNS", "0"), ("ADB_EMU", "0"), ("ADB_USB", "0")]);
    command
}

impl AppiumServer {
    /// Its default capabilities lead to the stand-in, so a suite needs none of its own for that.
    pub fn start(adb: &AdbServer, serial: &str) -> Self {
        let home = std::env::var_os("APPIUM_HOME").expect("APPIUM_HOME is set by scripts/toolchain.sh");
        let mut defaults = json!({"appium:udid": serial, "appium:adbPort": adb.port});
        for limit in ["adbExecTimeout", "uiautomator2ServerLaunchTimeout", "appWaitDuration"] {
            defaults[format!("appium:{limit}")] = 120_000.into();
        }
        for skipped in ["ServerInstallation", "DeviceInitialization", "Unlock"] {
            defaults[format!("appium:skip{skipped}")] = Value::Bool(true);
        }
        let (server, port) = Server::start("Appium", |port, folder| {
            let mut command = Command::new(PathBuf::from(&home).join("node_modules/.bin/appium"));
            command.args(["--address", "127.0.0.1", "--port", &port.to_string(), "--log-no-colors"]);
            command.args(["--default-capabilities", &defaults.to_string()]).env("TMPDIR", folder.path());
            command.env("ANDROID_HOME", std::env::var("ANDROID_HOME").unwrap_or("/usr/lib/android-sdk".to_owned()));
            command.env("ANDROID_ADB_SERVER_PORT", adb.port.to_string());
            command.envs([("ADB_MDNS", "0"), ("ADB_EMU", "0"), ("ADB_USB", "0")]);
            command
        });
        Self { url: format!("http://127.0.0.1:{port}"), server }
    }

    pub fn log(&self) -> String {
        self.server.log()
    }
}

impl Server {
    /// Neither program can be given port 0, so a port that was free a moment ago is tried, and then others.
    fn start(name: &str, command: impl Fn(u16, &TempDir) -> Command) -> (Self, u16) {
        let mut last_log = String::new();
        for _ in 0..5 {
            // These lie below the range that the system hands out by itself.
            let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
            let port = std::iter::repeat_with(|| fastrand::u16(12_000..30_000)).find(is_free).expect("a free port");
            let folder = tempfile::tempdir().expect("a temporary folder");
            let log = File::create(folder.path().join("log")).expect("a log file");
            let process = command(port, &folder)
                .stdin(Stdio::null())
                .stdout(log.try_clone().expect("a log file"))
                .stderr(log)
                .spawn();
            let process =
                process.unwrap_or_else(|error| panic!("{name} did not start ({error}); run scripts/setup.sh"));
            let mut server = Self { process, folder };
            let is_up = eventually(name, || match server.process.try_wait() {
                Ok(None) => TcpStream::connect(("127.0.0.1", port)).ok().map(|_| true),
                _ => Some(false),
            });
            if is_up {
                return (server, port);
            }
            last_log = server.log();
        }
        panic!("{name} keeps exiting:\n{last_log}");
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("{}", &log[log.floor_char_boundary(log.len().saturating_sub(6000))..]);
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
