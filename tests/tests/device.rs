//! `tapmend device` and `tapmend doctor`, against the stand-in phone.
#![cfg(unix)]

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tapmend_phone::{AdbServer, Bench, Crash, Design, Phone, Slides, eventually, heavy_turn};
use tapmend_tests::{repository, tapmend};
use tempfile::TempDir;

/// A user's machine, with its own adb server and its own arms.
struct Desk {
    phone: Phone,
    adb: AdbServer,
    folder: TempDir,
}

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let phone = Phone::new(Slides::with_squares(&[[500, 300], [200, 1100]]));
        phone.state().launch();
        Self { phone, adb: AdbServer::start(), folder: tempfile::tempdir().unwrap() }
    }

    /// The words are split at spaces.
    fn command(&self, words: &str) -> Command {
        let mut command = tapmend();
        command.args(words.split(' ')).args(["--device-timeout", "120"]).current_dir(self.folder.path());
        command.env("ANDROID_ADB_SERVER_PORT", self.adb.port.to_string()).env("TAPMEND_ARMS", self.folder.path());
        command.env_remove("TAPMEND_DEVICE").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words), "")
    }

    fn calibrated_bench(&self, design: Design) -> Bench {
        let bench = Bench::new(std::slice::from_ref(&self.phone), design);
        let markers = String::from_iter(bench.markers().iter().map(|[x, y]| format!(" --marker {x},{y}")));
        self.phone.state().shows_white = true;
        self.run(&(calibration_of(&bench) + &markers)).succeeds();
        self.phone.state().shows_white = false;
        bench
    }
}

impl Run {
    fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Self::finish(child)
    }

    fn finish(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    #[track_caller]
    fn fails(self, words: &str) -> String {
        assert!(self.status == Some(2) && self.stderr.contains(words), "{:?}: {}", self.status, self.stderr);
        self.stderr
    }
}

fn calibration_of(bench: &Bench) -> String {
    format!("device calibrate --device arm:lab --port {} --camera {} --pen-depth 2.5", bench.port, bench.snapshot_url())
}

#[test]
fn an_android_phone_is_listed_seen_and_touched() {
    let desk = Desk::new();
    let port = desk.phone.serve_adb();
    let device = format!("adb:{}", desk.adb.attach(&port));
    assert_eq!(
        desk.run("device list --format json").json()["devices"],
        json!([{"device": device, "model": "Stand_in", "problem": null}])
    );
    assert!(desk.run("device info --device adb").succeeds().contains("In front: com.example.notepad"));

    desk.run(&format!("device screenshot --device {device} --out first.png")).succeeds();
    desk.run(&format!("device tap --device {device} 500 300 --screenshot second.png")).succeeds();
    let is_red =
        |file: &str, at| image::open(desk.folder.path().join(file)).unwrap().into_rgb8()[at].0 == [220, 20, 20];
    assert!(is_red("first.png", (500, 300)) && is_red("second.png", (200, 1100)));
    assert!(desk.run("device hierarchy --device adb").succeeds().contains("Slide 2"));

    desk.run(&format!("device type --device {device} -a;b")).succeeds();
    Run::of(&mut desk.command("device type --device adb"), "c d\r\n").succeeds();
    assert_eq!(desk.phone.state().typed, "-a;bc d");
    desk.run("device tap --device adb 900 300").fails("720x1600");

    desk.run("device crashes --device adb").succeeds();
    desk.phone.state().crash(Crash::Native);
    let crashes = desk.run("device crashes --device adb");
    assert_eq!((crashes.status, crashes.stdout.as_str()), (Some(1), "com.example.notepad: signal 6 (SIGABRT)\n"));
}

#[test]
fn notepad_can_be_tried_with_no_phone() {
    let (_turn, desk) = (heavy_turn(), Desk::new());
    let mut command = desk.command("device hierarchy");
    command.env("TAPMEND_DEVICE", format!("web:{}", repository().join("examples/notepad/app/old.html").display()));
    assert!(Run::of(&mut command, "").succeeds().contains(r#"resource-id="note_list""#));
    Run::of(command.env("TAPMEND_CHROMIUM", "false"), "").fails("Chromium exited");
}

#[test]
fn mistakes_are_explained_without_repeating_secrets() {
    let desk = Desk::new();
    desk.run("device info").fails("--device");
    desk.run("device info --device arm:absent").fails("device calibrate");
    desk.run("device info --device arm:..").fails("cannot name an arm");
    assert!(!desk.run("device info --device appium:me:hunter2@host").fails("expected an http").contains("hunter2"));
    let agent = desk.phone.serve_wda();
    let broken = format!(r#"device info --device appium:{} --capabilities {{"accessKey":"hunter2""#, agent.url());
    assert!(!desk.run(&broken).fails("is not JSON").contains("hunter2"));
    desk.run(&format!("device clear --device wda:{} com.example.notepad", agent.url())).fails("cannot clear");
}

#[test]
fn doctor_says_what_is_missing_and_how_to_get_it() {
    let desk = Desk::new();
    let bare = Run::of(desk.command("doctor").env("PATH", desk.folder.path()).env("TAPMEND_CHROMIUM", "absent"), "");
    assert_eq!(bare.status, Some(1));
    for advice in ["allow USB debugging", "install Chromium", "npm install", "WebDriverAgent", "device calibrate"] {
        assert!(bare.stdout.contains(advice), "{}", bare.stdout);
    }
    let port = desk.phone.serve_adb();
    let serial = desk.adb.attach(&port);
    let first = desk.run("doctor --format json").json()["checks"][0].take();
    assert_eq!(first, json!({"subject": format!("adb:{serial}"), "ready": true, "detail": "Stand_in"}));
    assert!(desk.run("doctor --device adb").succeeds().contains("720x1600 and a hierarchy"));
    desk.phone.state().faults.is_asleep = true;
    let asleep = desk.run("doctor --device adb");
    assert!(asleep.status == Some(1) && asleep.stdout.contains("is off"));
}

#[test]
fn the_guided_calibration_reports_its_error_and_is_used() {
    let desk = Desk::new();
    let bench =
        Bench::new(std::slice::from_ref(&desk.phone), Design { tilt_degrees: 15.0, seed: 2, ..Design::default() });
    desk.phone.state().faults.is_asleep = true;
    desk.run(&calibration_of(&bench)).fails("show a white page");

    desk.phone.state().shows_white = true;
    let steer = |[x, y]: &[f64; 2]| format!("{}, {}\r\nwhat\nX-3\ny +0.5\n\nOK\nok\n", x + 3.0, y - 0.5);
    let orders = String::from_iter(bench.markers().iter().rev().map(steer));
    let result = Run::of(&mut desk.command(&(calibration_of(&bench) + " --format json")), &orders).json();
    assert!((0.001..0.5).contains(&result["error_mm"].as_f64().unwrap()), "{result}");
    assert!((result["phones"][0]["size_mm"][0].as_f64().unwrap() - 68.0).abs() < 0.3, "{result}");
    // The blocks are remembered.
    desk.run("device calibrate --device arm:lab --tap-ms 150").succeeds();
    assert!(desk.run("device list").succeeds().starts_with("arm:lab/1"));

    desk.run("device tap --device arm:lab 272 400").succeeds();
    let touch = desk.phone.state().touches[0];
    let miss = (touch.from[0] / Bench::PIXELS_PER_MM - 34.0).hypot(touch.from[1] / Bench::PIXELS_PER_MM - 50.0);
    assert!(miss < 1.0 && touch.duration.as_millis() >= 150, "{touch:?}");
}

/// A script stands for ffmpeg and a camera: it shows that the pipe is read, not that the options are right.
#[test]
fn a_local_camera_is_read_from_ffmpegs_output() {
    let desk = Desk::new();
    let bench = desk.calibrated_bench(Design::default());
    let folder = desk.folder.path();
    image::open(folder.join("lab.png")).unwrap().into_rgb8().save(folder.join("frame.jpg")).unwrap();
    let recalibrate = || {
        let mut command = desk.command("device calibrate --device arm:lab --camera /dev/video7@1280x960");
        Run::of(command.env("PATH", folder), "")
    };
    recalibrate().fails("ffmpeg");
    let script = "#!/bin/sh\necho \"$@\" > asked\nwhile /bin/cat frame.jpg; do /bin/sleep 1; done";
    std::fs::write(folder.join("ffmpeg"), script).unwrap();
    std::fs::set_permissions(folder.join("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    // A file that was just written cannot be run while another test's fork still holds it open.
    eventually("the script to run", || (recalibrate().status == Some(0)).then_some(()));
    assert!(std::fs::read_to_string(folder.join("asked")).unwrap().contains("-video_size 1280x960 -i /dev/video7"));
    assert_eq!(bench.strays(), 0);
}

#[test]
fn the_pen_lifts_after_ctrl_c_and_even_after_a_kill() {
    let desk = Desk::new();
    let bench = desk.calibrated_bench(Design { moves_in_real_time: true, ..Design::default() });
    let signal_in_mid_press = |signal: &str| {
        let child =
            desk.command("device long-press --device arm:lab 200 200 --ms 8000 --screenshot a.png").spawn().unwrap();
        eventually("the pen to come down", || bench.pen_is_down().then_some(()));
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        Run::finish(child)
    };
    signal_in_mid_press("INT").fails("interrupted");
    assert!(!bench.pen_is_down() && bench.pen_position() == [0.0, 0.0]);

    assert_eq!(signal_in_mid_press("KILL").status, None);
    eventually("the pen to lift", || (!bench.pen_is_down()).then_some(()));

    // A pseudo-terminal keeps a killed program's claim on it, as a USB port does not. So a twin takes over, at rest.
    let (twin, saved) =
        (Bench::new(std::slice::from_ref(&desk.phone), Design::default()), desk.folder.path().join("lab.json"));
    let setup = std::fs::read_to_string(&saved).unwrap();
    std::fs::write(saved, setup.replace(&bench.port, &twin.port).replace(&bench.snapshot_url(), &twin.snapshot_url()))
        .unwrap();
    desk.run("device tap --device arm:lab 200 200").fails("tapmend device rested");
    desk.run("device rested --device arm:lab").succeeds();
    desk.run("device tap --device arm:lab 200 200").succeeds();
    assert_eq!(desk.phone.state().touches.len(), 3);
}
