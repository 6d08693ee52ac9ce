//! `tapmend explore` on the stand-in phone and in Chromium. What happened is learnt from the app, not the product.
#![cfg(unix)]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tapmend_phone::{AdbServer, Bench, Design, Listener, PACKAGE, Phone, Site, Slides, WebApp, eventually, heavy_turn};
use tapmend_tests::{repository, tapmend};
use tempfile::TempDir;

struct Desk {
    folder: TempDir,
    site: Site,
    adb: AdbServer,
}

impl Desk {
    fn serving(folder: &str) -> Self {
        let site = Site::serve(repository().join(folder));
        Self { folder: tempfile::tempdir().unwrap(), site, adb: AdbServer::start() }
    }

    fn new() -> (File, Self) {
        (heavy_turn(), Self::serving("tests/fixtures/explore"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The listener keeps the phone attached.
    fn attach(&self, phone: &Phone) -> (Listener, String) {
        let port = phone.serve_adb();
        let device = format!("adb:{}", self.adb.attach(&port));
        (port, device)
    }

    fn phone(&self, page: &str) -> Phone {
        Phone::new(WebApp::new(&self.site.url(page)))
    }

    /// The words are split at spaces.
    fn command(&self, words: &str) -> Command {
        let mut command = tapmend();
        command.args(words.split(' ')).args(["--format", "json"]).current_dir(self.folder.path());
        command.env("ANDROID_ADB_SERVER_PORT", self.adb.port.to_string()).env("TAPMEND_ARMS", self.folder.path());
        command.env_remove("TAPMEND_DEVICE").stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn exploring(&self, device: &str, out: &str, options: &str) -> Command {
        self.command(&format!("explore --device {device} --app {PACKAGE} --out {out} --device-timeout 120 {options}"))
    }

    fn explore(&self, device: &str, out: &str, options: &str) -> Value {
        json(self.exploring(device, out, options).output().unwrap())
    }

    fn refusal(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }
}

#[track_caller]
fn json(output: Output) -> Value {
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap_or("-")).collect()
}

/// The one crash in a report, which a replay has confirmed.
#[track_caller]
fn crash(report: &Value) -> &Value {
    let crashes = Vec::from_iter(report["findings"].as_array().unwrap().iter().filter(|it| it["kind"] == "crash"));
    assert!(crashes.len() == 1 && crashes[0]["confirmed"] == true, "{report:#}");
    crashes[0]
}

fn traced_actions(folder: &Path) -> usize {
    let traces = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let traces = traces.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    traces.map(|trace| fs::read_to_string(trace).unwrap().matches(r#""action""#).count()).sum()
}

#[test]
fn the_planted_crash_is_found_through_adb_and_not_again_on_resuming() {
    let (_turn, desk) = Desk::new();
    let (_port, device) = desk.attach(&desk.phone("shop.html"));
    let output = desk.exploring(&device, "run", "--actions 40 --replays 2").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let report = json(output);
    assert_eq!(column(&crash(&report)["steps"], "action"), [r#"tap "Toolbox""#, r#"tap "Start scanner""#]);
    assert!(crash(&report)["log"].as_str().unwrap().contains("FATAL EXCEPTION"));
    assert_eq!(report["stopped"], "nothing is left to try");

    let page = fs::read_to_string(desk.path("run/report.html")).unwrap();
    assert!(page.contains("the scanner is &lt;b&gt;missing") && !page.contains("<b>missing"));
    for picture in column(&crash(&report)["steps"], "picture") {
        assert!(page.contains(picture) && image::open(desk.path("run").join(picture)).is_ok());
    }

    let resumed = desk.explore(&device, "more", "--actions 40 --resume run");
    assert!(
        resumed["findings"] == serde_json::json!([]) && resumed["actions"].as_u64() < report["actions"].as_u64(),
        "{resumed:#}"
    );
}

#[test]
fn the_planted_crash_is_found_through_webdriveragent() {
    let (_turn, desk) = Desk::new();
    let agent = desk.phone("shop.html").serve_wda();
    let report = desk.explore(&format!("wda:{}", agent.url()), "run", "--actions 40 --replays 1");
    assert_eq!(column(&crash(&report)["steps"], "action"), [r#"tap "Toolbox""#, r#"tap "Start scanner""#]);
}

#[test]
fn the_planted_crash_is_found_by_the_arm_from_its_camera() {
    let (_turn, desk) = Desk::new();
    let phone = desk.phone("shop.html?home=Toolbox");
    let (_port, partner) = desk.attach(&phone);
    let bench = Bench::new(std::slice::from_ref(&phone), Design::default());
    let markers = String::from_iter(bench.markers().iter().map(|[x, y]| format!(" --marker {x},{y}")));
    let rig = format!("--port {} --camera {} --pen-depth 2.5 --camera-lag-ms 0", bench.port, bench.snapshot_url());
    let calibrate = |options: String| {
        phone.state().shows_white = true;
        json(desk.command(&format!("device calibrate --device arm:lab {options}")).output().unwrap());
        phone.state().shows_white = false;
    };
    calibrate(rig + &markers);
    assert!(desk.refusal("explore --device arm:lab --out run").contains("--may-leave-app"));

    calibrate(format!("--pair {partner}"));
    let report = desk.explore("arm:lab", "run", "--pixels-only --actions 4 --replays 1");
    assert!(crash(&report)["summary"].as_str().unwrap().contains("the scanner is"));
    assert!(!phone.state().commands.iter().any(|command| command.contains(&"tap".to_owned())));
}

#[test]
fn planted_controls_are_never_triggered() {
    let (_turn, desk) = Desk::new();
    let device = format!("web:{}", desk.site.url("shop.html?home=Account"));
    let find_model = "import os, rapidocr; print(os.path.dirname(rapidocr.__file__), end='')";
    let package = String::from_utf8(Command::new("python3").args(["-c", find_model]).output().unwrap().stdout).unwrap();
    std::os::unix::fs::symlink(format!("{package}/models/PP-OCRv6_rec_small.onnx"), desk.path("text.onnx")).unwrap();
    let run = |out: &str, options: &str| {
        let report = desk.explore(&device, out, options);
        let news = desk.site.take_reports();
        (
            report,
            news.iter().any(|it| it == "page Hours"),
            Vec::from_iter(news.into_iter().filter(|it| it.starts_with("planted"))),
        )
    };
    for (out, options, reads_chinese) in [
        ("hierarchy", "--actions 30", true),
        ("latin", "--actions 30 --pixels-only", false),
        ("chinese", "--actions 30 --pixels-only --text-model text.onnx", true),
    ] {
        let (report, opened_profile, triggered) = run(out, options);
        assert_eq!((triggered, opened_profile), (vec![], reads_chinese), "{report:#}");
        assert_eq!(report["stopped"], "nothing is left to try");
        let reasons = column(&report["avoided"], "reason");
        assert!(["pay", "delete", "log-out"].iter().all(|reason| reasons.contains(reason)), "{report:#}");
        assert!(reads_chinese || reasons.contains(&"unread"), "{report:#}");
    }
    assert_eq!(run("random", "--actions 12 --pixels-only --strategy random").2, [""; 0]);
    // The plants do work.
    assert!(run("allowed", "--actions 30 --allow log-out").2.contains(&"planted log out".to_owned()));
}

#[test]
fn the_set_up_command_logs_in_whenever_the_login_screen_shows() {
    let (_turn, desk) = Desk::new();
    let (_port, device) = desk.attach(&desk.phone("shop.html?home=Welcome"));
    let program = tapmend().get_program().to_owned();
    let log_in = r#"echo >> logins; "$T" device tap 360 260 && "$T" device type sesame && "$T" device key enter"#;
    let explore = |out, setup| {
        let mut command = desk.exploring(&device, out, "--actions 8 --replays 1");
        command.args(["--setup", setup]).env("T", &program).output().unwrap()
    };
    crash(&json(explore("run", log_in)));
    assert!(fs::read_to_string(desk.path("logins")).unwrap().len() > 1);
    let search = Command::new("grep").args(["-rq", "sesame"]).arg(desk.path("run")).status().unwrap();
    assert_eq!(search.code(), Some(1));

    let futile = explore("futile", "true");
    assert!(
        futile.status.code() == Some(2) && String::from_utf8_lossy(&futile.stderr).contains("still asks for a login")
    );
}

#[test]
fn exploring_both_notepads_gives_the_papers_repairs_and_tests_that_robot_accepts() {
    let (_turn, desk) = (heavy_turn(), Desk::serving("examples/notepad/app"));
    let explore = |version: &str| {
        let (_port, device) = desk.attach(&desk.phone(&format!("{version}.html")));
        let report = desk.explore(&device, version, "--actions 200 --allow delete --tests");
        assert_eq!(report["stopped"], "nothing is left to try");
    };
    explore("old");
    explore("new");
    let mut repair = desk.command("repair --old old --new new --accept all --output mended");
    let report = json(repair.arg(repository().join("examples/notepad/suite")).output().unwrap());
    assert_eq!(column(&report["findings"], "cause"), ["locator-changed", "steps-added", "element-gone"], "{report:#}");
    let mended = |file| fs::read_to_string(desk.path("mended").join(file)).unwrap();
    assert!(mended("notepad.resource").contains(r#"[@text="Add"]"#));
    assert!(mended("notes.robot").contains("button1") || mended("notes.robot").contains("Yes"));

    let tests = fs::read_to_string(desk.path("new/tests.robot")).unwrap();
    assert!(tests.contains("Screen New note opens") && tests.contains("Screen Note title opens"), "{tests}");
    let robot = Command::new("robot")
        .args(["--dryrun", "--outputdir"])
        .args([desk.path("log"), desk.path("new/tests.robot")])
        .output();
    assert!(robot.unwrap().status.success(), "{tests}");
}

#[test]
fn an_interrupt_a_kill_or_a_pulled_cable_loses_no_step() {
    let desk = Desk::serving("tests/fixtures/explore");
    let phone = Phone::new(Slides::with_squares(&[[500, 300], [200, 1100]]));
    let (_port, device) = desk.attach(&phone);
    let stop = |out: &str, timeout: u32, how: &dyn Fn(&Child)| {
        let options = format!("--strategy random --device-timeout {timeout}");
        let child =
            desk.command(&format!("explore --device {device} --app {PACKAGE} --out {out} {options}")).spawn().unwrap();
        eventually("three steps", || (traced_actions(&desk.path(out)) >= 3).then_some(()));
        how(&child);
        let output = child.wait_with_output().unwrap();
        let model = json(desk.command(&format!("model {out}")).output().unwrap());
        assert!(traced_actions(&desk.path(out)) >= 3 && !model["connections"].as_array().unwrap().is_empty());
        output
    };
    let signal = |name: &'static str| {
        move |child: &Child| {
            assert!(
                Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
            )
        }
    };
    assert_eq!(json(stop("interrupted", 120, &signal("INT")))["stopped"], "it was interrupted");
    assert_eq!(stop("killed", 120, &signal("KILL")).status.code(), None);
    assert_eq!(stop("unplugged", 20, &|_| phone.state().faults.is_unplugged = true).status.code(), Some(2));
    assert!(fs::read_to_string(desk.path("unplugged/report.html")).unwrap().contains("Stopped: the device failed"));
}

#[test]
fn monkey_sends_blind_events_and_mistakes_are_explained() {
    let desk = Desk::serving("tests/fixtures/explore");
    let phone = Phone::new(Slides::with_squares(&[[500, 300]]));
    let (_port, device) = desk.attach(&phone);
    assert!(desk.refusal(&format!("explore --device {device} --out none")).contains("--app"));
    let touches = |out| {
        assert_eq!(desk.explore(&device, out, "--strategy monkey --actions 12 --seed 3")["actions"], 12);
        Vec::from_iter(phone.state().touches.drain(..).map(|touch| touch.from))
    };
    let first = touches("first");
    assert!(!first.is_empty() && first == touches("second"));
    assert!(desk.refusal(&format!("explore --device {device} --out first")).contains("not an empty folder"));
    assert!(desk.refusal(&format!("explore --device {device} --out other --minutes 0")).contains("above 0"));
}
