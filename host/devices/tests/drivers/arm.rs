use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use tapmend_devices::arm::{Arm, ArmPoint, Carriage, Lift, Plotter, Setup, Side, Survey};
use tapmend_devices::{Ability, Device, Driver, Error, Gesture, Options, PixelPoint, TouchPoint};
use tapmend_phone::{ArmFault, Bench, Design, PACKAGE, Phone, Slides, WebApp, heavy_turn, icon_box, keyboard_rows};
use tempfile::TempDir;

use crate::adb::{self, Android};
use crate::conformance::Subject;
use crate::{SQUARES, assert_near, fails_with, open, pages, patient, phone_with_slides, point, red_square};

/// How far an operator may be off when putting the pen over a block by eye.
const AIM_MM: f64 = 0.3;
const ONE_MM: f64 = Bench::PIXELS_PER_MM;

struct Lab {
    bench: Bench,
    options: Options,
    path: PathBuf,
    _folder: TempDir,
}

impl Lab {
    fn calibrated(phones: &[Phone], design: Design) -> Self {
        let (bench, folder) = (Bench::new(phones, design), tempfile::tempdir().unwrap());
        let options = Options { arms: Some(folder.path().to_owned()), ..patient() };
        phones.iter().for_each(|phone| phone.state().shows_white = true);
        let survey = Survey::take(&bench.snapshot_url(), Side::Top, options.timeout).unwrap();
        phones.iter().for_each(|phone| phone.state().shows_white = false);

        let mut random = fastrand::Rng::with_seed(design.seed);
        let mut by_eye = |exact: f64| exact + (random.f64() * 2.0 - 1.0) * AIM_MM;
        let markers: Vec<ArmPoint> = bench.markers().iter().map(|marker| marker.map(&mut by_eye).into()).collect();
        let lift = match design.has_servo {
            true => Lift::Servo { down: "M3 S90".to_owned(), up: "M5".to_owned(), travel_ms: 100 },
            false => Lift::Z { depth_mm: 2.5 },
        };
        let calibration = survey.calibrate(&markers).unwrap();
        let mut setup =
            Setup::new(Plotter { port: bench.port.clone(), lift }, bench.snapshot_url(), markers, calibration);
        setup.camera_lag_ms = 0;
        let path = Setup::path("lab", &options).unwrap();
        setup.save(&path).unwrap();
        Self { bench, options, path, _folder: folder }
    }

    fn with_slides(design: Design) -> (Self, Phone) {
        let phone = phone_with_slides();
        (Self::calibrated(std::slice::from_ref(&phone), design), phone)
    }

    fn change(&self, change: impl FnOnce(&mut Setup)) {
        let mut setup = Setup::load(&self.path).unwrap();
        change(&mut setup);
        setup.save(&self.path).unwrap();
    }

    fn open(&self) -> Device {
        open("arm:lab", &self.options)
    }

    #[track_caller]
    fn assert_at_rest(&self) {
        assert!(!self.bench.pen_is_down() && self.bench.strays() == 0);
        assert_near(self.bench.pen_position(), [0, 0], 0.01, "the arm's position");
    }
}

fn tilted() -> Design {
    Design { tilt_degrees: 12.0, seed: 7, ..Design::default() }
}

/// Taps the red square where the camera sees it, and checks where the phone felt it.
#[track_caller]
fn hits_the_square(device: &mut Device, phone: &Phone, square: [u32; 2]) {
    let seen = red_square(device);
    device.tap(seen).unwrap();
    assert_near(phone.state().touches.last().unwrap().from, square, ONE_MM, "the tap");
}

#[test]
fn conforms_alone() {
    use Ability::*;
    let (_turn, site) = (heavy_turn(), pages());
    let phone = Phone::new(WebApp::new(&site.url("probe.html")));
    phone.state().has_keyboard = true;
    let lab = Lab::calibrated(std::slice::from_ref(&phone), tilted());
    teach(&lab, &phone);
    site.take_reports();
    Subject { device: lab.open(), site: &site, phone: Some(&phone) }.check(&[
        Text,
        BackKey,
        HomeKey,
        EditingKeys,
        Launch,
        ResponseTime,
    ]);

    phone.state().stop();
    let touches = phone.state().touches.len();
    fails_with(lab.open().type_text("a"), "keyboard is not showing");
    assert_eq!(phone.state().touches.len(), touches);
    lab.assert_at_rest();
}

/// As an operator would: bring each thing on screen, and say where it is in the arm's screenshot.
fn teach(lab: &Lab, phone: &Phone) {
    let mut arm = Arm::open("lab", None, &lab.options).unwrap();
    let scale = arm.touch_area().unwrap().width / 720.0;
    let at = |[x, y]: [f64; 2]| TouchPoint { x: x * scale, y: y * scale };
    arm.touch(Gesture::Swipe(at([600.0, 900.0]), at([100.0, 900.0]), Duration::from_millis(300))).unwrap();
    arm.teach_icon(PACKAGE, icon_box().map(|length| (f64::from(length) * scale) as u32)).unwrap();
    phone.state().launch();
    arm.touch(Gesture::Tap(at([360.0, 480.0]))).unwrap();
    for (page, way_on) in [("letters", "[capitals]"), ("capitals", "[symbols]"), ("symbols", "[letters]")] {
        let written = |&(labels, first, last): &(&str, _, _)| {
            let [first, last] = [at(first), at(last)].map(|key| format!("{:.0},{:.0}", key.x, key.y));
            if first == last { format!("{labels}@{first}") } else { format!("{labels}@{first}-{last}") }
        };
        let rows = keyboard_rows(page);
        arm.teach_keys(page, &Vec::from_iter(rows.iter().map(written))).unwrap();
        arm.touch(Gesture::Tap(at(rows.iter().find(|row| row.0 == way_on).unwrap().1))).unwrap();
    }
    phone.state().clear_data();
}

#[test]
fn conforms_paired_with_adb() {
    let (_turn, site) = (heavy_turn(), pages());
    let android = Android::new(Phone::new(WebApp::new(&site.url("probe.html"))));
    let mut lab = Lab::calibrated(
        std::slice::from_ref(&android.phone),
        Design { has_servo: true, has_switches: true, ..tilted() },
    );
    lab.options.adb_port = android.server.port;
    lab.change(|setup| setup.phones[0].paired_with = Some(format!("adb:{}", android.serial)));
    let abilities = [&adb::ABILITIES[..], &[Ability::ResponseTime]].concat();
    Subject { device: lab.open(), site: &site, phone: Some(&android.phone) }.check(&abilities);
    let is_by_adb =
        |command: &Vec<String>| command.iter().any(|word| ["tap", "swipe", "screencap"].contains(&word.as_str()));
    assert!(!android.phone.state().commands.iter().any(is_by_adb));
    lab.assert_at_rest();
}

#[test]
fn paired_with_an_iphone_it_follows_rotation() {
    let (lab, phone) = Lab::with_slides(tilted());
    let agent = phone.serve_wda();
    lab.change(|setup| setup.phones[0].paired_with = Some(format!("wda:{}", agent.url())));
    let mut device = lab.open();
    hits_the_square(&mut device, &phone, SQUARES[0]);
    phone.state().turn();
    hits_the_square(&mut device, &phone, [1100, 520]);
}

/// Run with `--nocapture` for the figures.
#[test]
fn taps_land_within_a_millimetre_with_the_camera_tilted() {
    let _turn = heavy_turn();
    let mut misses = Vec::new();
    for (seed, tilt_degrees) in (0..).zip([0.0, 5.0, 10.0, 15.0, 15.0, 15.0, 15.0, 15.0]) {
        let (lab, phone) = Lab::with_slides(Design { tilt_degrees, seed, ..Design::default() });
        let (mut device, mut random) = (lab.open(), fastrand::Rng::with_seed(seed));
        hits_the_square(&mut device, &phone, SQUARES[0]);
        let (width, height) = device.screenshot().unwrap().image.dimensions();
        for _ in 0..125 {
            let [across, down] = [(); 2].map(|()| 0.015 + 0.97 * random.f64());
            device.tap(PixelPoint { x: across * f64::from(width), y: down * f64::from(height) }).unwrap();
            let [x, y] = phone.state().touches.pop().unwrap().from;
            misses.push((x - across * 720.0).hypot(y - down * 1600.0) / ONE_MM);
        }
    }
    misses.sort_by(f64::total_cmp);
    println!(
        "{} taps: median {:.2} mm, 99% within {:.2} mm, worst {:.2} mm",
        misses.len(),
        misses[499],
        misses[989],
        misses[999]
    );
    assert!(misses[989] < 1.0);
}

#[test]
fn contact_times_are_as_configured() {
    let (lab, phone) = Lab::with_slides(tilted());
    lab.change(|setup| (setup.tap_ms, setup.long_press_ms) = (100, 1200));
    let mut device = lab.open();
    device.tap(point(200, 200)).unwrap();
    device.long_press(point(200, 200), None).unwrap();
    device.swipe(point(200, 900), point(200, 500), Duration::from_secs(1)).unwrap();
    // These are the board's own milliseconds, with the pen's spring adding a few at each end.
    let felt: Vec<_> = phone.state().touches.iter().map(|touch| touch.duration.as_millis()).collect();
    assert!(felt.iter().zip([100, 1200, 1000]).all(|(felt, set)| (set..set + 150).contains(felt)), "{felt:?}");
}

#[test]
fn two_phones_share_one_arm_in_turn() {
    let phones = [phone_with_slides(), phone_with_slides()];
    let lab = Lab::calibrated(&phones, tilted());
    fails_with(Device::open(&"arm:lab".parse().unwrap(), &lab.options), "arm:lab/1, arm:lab/2");
    thread::scope(|scope| {
        for (name, phone) in ["arm:lab/1", "arm:lab/2"].into_iter().zip(&phones) {
            let mut device = open(name, &lab.options);
            scope.spawn(move || SQUARES.into_iter().for_each(|square| hits_the_square(&mut device, phone, square)));
        }
    });
    assert_eq!(phones.map(|phone| phone.state().touches.len()), [2, 2]);
    lab.assert_at_rest();
}

#[test]
fn response_time_is_read_from_a_stream() {
    let (_turn, reaction) = (heavy_turn(), Duration::from_millis(700));
    let phone = Phone::new(Slides::with_squares(&SQUARES).reacting_in(reaction));
    phone.state().launch();
    let lab = Lab::calibrated(std::slice::from_ref(&phone), Design { moves_in_real_time: true, ..tilted() });
    lab.change(|setup| (setup.camera, setup.camera_lag_ms) = (lab.bench.stream_url(), 5000));
    let mut arm = Arm::open("lab", None, &lab.options).unwrap();
    let response = arm.timed_tap(TouchPoint { x: 100.0, y: 600.0 }, lab.options.settling).unwrap();
    println!("{response:?}");
    assert!(response.first_change.is_some() && response.settled == response.first_change, "{response:?}");
    assert!(response.first_change > Some(reaction / 2), "the pen itself was taken for the response");
}

#[test]
fn a_knocked_camera_is_found_again_and_a_moved_phone_is_refused() {
    let (lab, phone) = Lab::with_slides(tilted());
    let mut device = lab.open();
    hits_the_square(&mut device, &phone, SQUARES[0]);
    lab.bench.knock_camera(14.0, 3);
    hits_the_square(&mut device, &phone, SQUARES[1]);
    lab.bench.slide_phone(0, [1.5, 0.0]);
    fails_with(device.screenshot(), "has moved");
}

#[test]
fn a_camera_that_is_off_is_named_and_waited_for() {
    let (lab, phone) = Lab::with_slides(tilted());
    let mut device = lab.open();
    lab.bench.switch_camera_off(true);
    fails_with(Survey::take(&lab.bench.stream_url(), Side::Top, lab.options.timeout), "sent no JPEG");
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(500));
            lab.bench.switch_camera_off(false);
        });
        hits_the_square(&mut device, &phone, SQUARES[0]);
    });
}

#[test]
fn no_stroke_leaves_the_calibrated_area() {
    let (lab, phone) = Lab::with_slides(tilted());
    let mut arm = Arm::open("lab", None, &lab.options).unwrap();
    let [inside, outside] = [100.0, 5000.0].map(|y| TouchPoint { x: 100.0, y });
    fails_with(arm.touch(Gesture::Swipe(inside, outside, Duration::from_secs(1))), "off the screen");
    lab.assert_at_rest();
    assert_eq!(phone.state().touches, []);

    let mut setup = Setup::load(&lab.path).unwrap();
    setup.phones[0].screen[1].x += 60.0;
    fails_with(setup.save(&lab.path), "do not enclose");
    setup.plotter.lift = Lift::Servo { down: "M3 S90\nG0 X900".to_owned(), up: "M5".to_owned(), travel_ms: 100 };
    fails_with(setup.save(&lab.path), "a servo takes");
}

#[test]
fn after_an_alarm_the_pen_is_lifted_and_an_arm_with_switches_carries_on() {
    let (lab, phone) = Lab::with_slides(Design { has_switches: true, ..tilted() });
    let mut device = lab.open();
    for (fault, words) in [(ArmFault::LimitSwitch, "limit switch"), (ArmFault::PowerDip, "restarted")] {
        lab.bench.inject(fault);
        fails_with(device.tap(point(200, 200)), words);
        lab.assert_at_rest();
    }
    phone.state().stop();
    phone.state().launch();
    hits_the_square(&mut device, &phone, SQUARES[0]);
}

#[test]
fn an_arm_without_switches_that_lost_its_place_waits_for_the_operator() {
    let (lab, _phone) = Lab::with_slides(tilted());
    let mut device = lab.open();
    lab.bench.inject(ArmFault::PowerDip);
    fails_with(device.tap(point(200, 200)), "the pen is lifted");
    assert!(!lab.bench.pen_is_down());
    fails_with(device.tap(point(200, 200)), "lost its position");
    drop(device);
    fails_with(Arm::open("lab", None, &lab.options), "tapmend device rested");
    lab.bench.push_arm_to_rest();
    Carriage::mark_rested(&lab.path).unwrap();
    lab.open().tap(point(200, 200)).unwrap();
    lab.assert_at_rest();
}

#[test]
fn an_arm_that_is_unplugged_or_silent_ends_in_an_error() {
    for (fault, words, seconds) in [(ArmFault::Unplugged, "disconnected", 60), (ArmFault::Silent, "did not answer", 3)]
    {
        let (lab, _phone) = Lab::with_slides(tilted());
        let options = Options { timeout: Duration::from_secs(seconds), ..lab.options.clone() };
        let mut arm = tapmend_phone::eventually("the arm", || Arm::open("lab", None, &options).ok());
        lab.bench.inject(fault);
        let error = fails_with(arm.touch(Gesture::Tap(TouchPoint { x: 200.0, y: 200.0 })), words);
        assert!(matches!(error, Error::Refused(_)));
    }
}
