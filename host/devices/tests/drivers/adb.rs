use std::thread;
use std::time::Duration;

use tapmend_devices::adb::Server;
use tapmend_devices::{Ability, CrashKind, Device, Error, Options};
use tapmend_phone::{AdbServer, Crash, Listener, PACKAGE, Phone, WebApp, eventually, heavy_turn};

use crate::conformance::Subject;
use crate::{SQUARES, assert_near, fails_with, impatient, pages, patient, phone_with_slides, point, red_square};

pub const ABILITIES: [Ability; 14] = {
    use Ability::*;
    [
        Hierarchy,
        Text,
        BackKey,
        HomeKey,
        MenuKey,
        EditingKeys,
        KeyCodes,
        Install,
        Launch,
        Stop,
        ClearData,
        OpenLink,
        Foreground,
        Crashes,
    ]
};

pub struct Android {
    pub phone: Phone,
    pub server: AdbServer,
    pub serial: String,
    _port: Listener,
}

impl Android {
    pub fn new(phone: Phone) -> Self {
        let (server, port) = (AdbServer::start(), phone.serve_adb());
        Self { serial: server.attach(&port), phone, server, _port: port }
    }

    fn try_open(&self, options: Options) -> Result<Device, Error> {
        Device::open(&format!("adb:{}", self.serial).parse()?, &Options { adb_port: self.server.port, ..options })
    }

    fn with_slides(options: Options) -> (Self, Device) {
        let android = Self::new(phone_with_slides());
        let device = android.try_open(options).unwrap();
        (android, device)
    }

    fn runs_of(&self, words: &[&str]) -> usize {
        self.phone.state().commands.iter().filter(|command| *command == words).count()
    }
}

#[test]
fn conforms() {
    let (_turn, site) = (heavy_turn(), pages());
    let android = Android::new(Phone::new(WebApp::new(&site.url("probe.html"))));
    Subject { device: android.try_open(patient()).unwrap(), site: &site, phone: Some(&android.phone) }
        .check(&ABILITIES);
}

#[test]
fn text_never_runs_on_the_device() {
    let (android, mut device) = Android::with_slides(patient());
    // The stand-in's shell does run what is left unquoted.
    android.server.run(&["shell", "input text a;reboot `reboot` \"$(reboot)\""]);
    assert_eq!(android.runs_of(&["reboot"]), 2);
    android.phone.state().commands.clear();

    let text = "'; reboot; '\"`reboot` $(reboot) && $HOME \\ | 100%s\nreboot";
    device.type_text(text).unwrap();
    device.open_link(&format!("notepad://{text}")).unwrap();
    fails_with(device.launch("a;reboot"), "not a package name");
    fails_with(device.clear_data("--user"), "not a package name");
    let state = android.phone.state();
    assert_eq!(state.typed, format!("a{text}"));
    assert!(
        state.commands.iter().all(|command| ["input", "am"].contains(&command[0].as_str())),
        "{:?}",
        state.commands
    );
}

#[test]
fn other_scripts_need_the_keyboard_app() {
    let (android, mut device) = Android::with_slides(patient());
    let refusal = fails_with(device.type_text("pass Привет"), "ADBKeyBoard");
    assert!(!refusal.to_string().contains("Привет"));
    android.phone.state().faults.has_adb_keyboard = true;
    device.type_text("pass Привет").unwrap();
    assert_eq!(android.phone.state().typed, "pass Привет");
}

#[test]
fn both_encodings_give_the_same_pixels() {
    let (android, mut device) = Android::with_slides(patient());
    assert!(device.screenshot().unwrap().image == device.screenshot().unwrap().image);
    assert_eq!([android.runs_of(&["screencap", "-p"]), android.runs_of(&["screencap"])], [1, 1]);
}

#[test]
fn a_truncated_capture_is_taken_again_or_reported() {
    let (android, mut device) = Android::with_slides(patient());
    android.phone.state().faults.truncated_captures = 2;
    assert_eq!(red_square(&mut device), point(500, 300));
    android.phone.state().faults.truncated_captures = 1;
    fails_with(android.try_open(impatient()).unwrap().screenshot(), "not a whole image");
}

#[test]
fn a_black_capture_is_explained_and_the_hierarchy_still_serves() {
    let (android, mut device) = Android::with_slides(patient());
    android.phone.state().faults.has_secure_window = true;
    assert!(matches!(fails_with(device.screenshot(), "FLAG_SECURE"), Error::Hidden(_)));
    let slide = crate::element(&mut device, "Slide 1").unwrap();
    device.tap(slide).unwrap();
    assert_eq!(android.phone.state().touches[0].from, [360.0, 800.0]);
    android.phone.state().faults.is_asleep = true;
    fails_with(device.screenshot(), "is off");
}

#[test]
fn the_display_that_takes_touches_is_the_one_captured() {
    let (android, mut device) = Android::with_slides(patient());
    android.phone.state().faults.has_two_displays = true;
    for _ in 0..2 {
        assert_eq!(red_square(&mut device), point(500, 300));
    }
}

#[test]
fn a_failed_dump_never_returns_the_one_before() {
    let (android, mut device) = Android::with_slides(patient());
    assert!(device.hierarchy().unwrap().xml.contains("Slide 1"));
    device.tap(point(9, 9)).unwrap();
    android.phone.state().faults.failed_dumps = 2;
    assert!(device.hierarchy().unwrap().xml.contains("Slide 2"));
    android.phone.state().faults.failed_dumps = 1;
    fails_with(android.try_open(impatient()).unwrap().hierarchy(), "never came to rest");
}

#[test]
fn touches_follow_a_rotation_that_no_screenshot_has_shown() {
    let (android, mut device) = Android::with_slides(patient());
    device.screenshot().unwrap();
    android.phone.state().turn();
    device.tap(point(1500, 100)).unwrap();
    assert_near(android.phone.state().touches[0].from, [1500, 100], 0.0, "landscape");
    fails_with(device.tap(point(100, 1500)), "1600x720");
}

#[test]
fn each_kind_of_crash_is_reported_once_and_old_ones_apart() {
    let android = Android::new(phone_with_slides());
    android.phone.state().crash(Crash::Java("yesterday".to_owned()));
    let mut device = android.try_open(patient()).unwrap();
    assert!(device.earlier_crashes()[0].summary.ends_with("yesterday"));
    for crash in [Crash::Java("yesterday".to_owned()), Crash::Native, Crash::NotResponding] {
        android.phone.state().crash(crash);
    }
    let crashes = device.crashes().unwrap();
    let kinds: Vec<_> = crashes.iter().map(|crash| crash.kind).collect();
    assert_eq!(kinds, [CrashKind::Exception, CrashKind::Native, CrashKind::NotResponding]);
    assert!(crashes.iter().all(|crash| crash.app == PACKAGE));
    assert_eq!(device.crashes().unwrap(), []);
}

#[test]
fn failures_that_exit_with_zero_are_still_failures() {
    let (_android, mut device) = Android::with_slides(patient());
    fails_with(device.launch("org.absent"), "not installed");
    fails_with(device.clear_data("org.absent"), "Failed");
    fails_with(device.open_link("absent://page"), "no app");
    fails_with(device.install(&crate::repository().join("LICENSE")), "INSTALL_PARSE_FAILED_NOT_APK");
}

#[test]
fn a_dropped_link_repeats_a_screenshot_but_never_a_tap() {
    let (android, mut device) = Android::with_slides(patient());
    device.tap(point(9, 9)).unwrap();
    android.phone.state().faults.cut_replies = 1;
    assert_eq!(red_square(&mut device), point(SQUARES[1][0], SQUARES[1][1]));
    android.phone.state().faults.cut_replies = 1;
    assert!(matches!(fails_with(device.tap(point(9, 9)), "may or may not"), Error::Lost(_)));
    device.screenshot().unwrap();
    assert_eq!(android.phone.state().touches.len(), 2);
}

#[test]
fn an_unplugged_device_is_named_and_waited_for() {
    let (android, mut device) = Android::with_slides(patient());
    let mut hasty = android.try_open(impatient()).unwrap();
    device.screenshot().unwrap();
    android.phone.state().faults.is_unplugged = true;
    eventually("adb to notice", || (!android.server.run(&["devices"]).contains("\tdevice")).then_some(()));
    assert!(matches!(fails_with(hasty.screenshot(), &android.serial), Error::Unreachable(_)));
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(500));
            android.phone.state().faults.is_unplugged = false;
        });
        device.tap(point(9, 9)).unwrap();
    });
    assert_eq!(android.phone.state().touches.len(), 1);
}

#[test]
fn a_device_that_stops_answering_times_out() {
    let android = Android::new(phone_with_slides());
    android.phone.state().faults.delay = Duration::from_secs(600);
    fails_with(android.try_open(Options { timeout: Duration::from_secs(2), ..impatient() }), "did not answer");
}

#[test]
fn unusable_devices_are_named() {
    let phone = phone_with_slides();
    phone.state().faults.is_unauthorised = true;
    let android = Android::new(phone);
    let options = Options { adb_port: android.server.port, ..impatient() };
    let is_listed = |device: tapmend_devices::adb::Attached| device.state == "unauthorized";
    eventually("the listing", || Server::new(&options).devices().unwrap().into_iter().any(is_listed).then_some(()));
    fails_with(android.try_open(impatient()), "allow USB debugging");
    fails_with(Device::open(&"adb:R58M123".parse().unwrap(), &options), "R58M123 is not attached");

    let second = phone_with_slides().serve_adb();
    android.server.attach(&second);
    fails_with(Device::open(&"adb".parse().unwrap(), &options), "several devices");
    drop(android);
    fails_with(Device::open(&"adb".parse().unwrap(), &options), "adb start-server");
}
