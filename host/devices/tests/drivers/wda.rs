use std::process::Command;
use std::time::Duration;

use tapmend_devices::{Ability, Device, Error, Options};
use tapmend_phone::{Listener, PACKAGE, Phone, WebApp, eventually, heavy_turn};

use crate::conformance::Subject;
use crate::{fails_with, impatient, open, pages, patient, phone_with_slides, point, red_square};

fn iphone(options: &Options) -> (Phone, Listener, Device) {
    let phone = phone_with_slides();
    let agent = phone.serve_wda();
    let device = open(&format!("wda:{}", agent.url()), options);
    (phone, agent, device)
}

#[test]
fn conforms() {
    use Ability::*;
    let (_turn, site) = (heavy_turn(), pages());
    let phone = Phone::new(WebApp::new(&site.url("probe.html")));
    let agent = phone.serve_wda();
    Subject { device: open(&format!("wda:{}", agent.url()), &patient()), site: &site, phone: Some(&phone) }.check(&[
        Hierarchy,
        Text,
        BackKey,
        HomeKey,
        EditingKeys,
        Launch,
        Stop,
        OpenLink,
        Foreground,
        Crashes,
        Alerts,
    ]);
}

/// An independent client shows that the stand-in speaks the real protocol.
#[test]
fn facebook_wda_works_against_the_stand_in() {
    let phone = phone_with_slides();
    let agent = phone.serve_wda();
    phone.state().alert = Some(("Allow?".to_owned(), vec!["No".to_owned(), "Yes".to_owned()]));
    let script = crate::repository().join("tests/phone/facebook_wda.py");
    let run = Command::new("python3").arg(script).args([&agent.url(), PACKAGE]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let state = phone.state();
    let touches: Vec<_> = state.touches.iter().map(|touch| (touch.from, touch.to, touch.duration.as_secs())).collect();
    assert_eq!(
        touches,
        [([200.0, 400.0], [200.0, 400.0], 0), ([60.0, 80.0], [60.0, 80.0], 2), ([100.0, 900.0], [100.0, 300.0], 0)]
    );
    assert_eq!((state.typed.as_str(), state.is_in_front()), ("milk", false));
}

#[test]
fn pixels_become_points_on_either_tap_route_and_when_turned() {
    let (phone, _agent, mut device) = iphone(&patient());
    device.tap(point(501, 301)).unwrap();
    phone.state().faults.has_old_wda_routes = true;
    phone.state().turn();
    let square = red_square(&mut device);
    device.tap(square).unwrap();
    assert_eq!(Vec::from_iter(phone.state().touches.iter().map(|touch| touch.from)), [[501.0, 301.0], [1100.0, 520.0]]);
}

#[test]
fn another_clients_session_is_shared_and_a_lost_one_replaced() {
    let phone = phone_with_slides();
    let agent = phone.serve_wda();
    phone.state().wda_session = Some("theirs".to_owned());
    let mut device = open(&format!("wda:{}", agent.url()), &impatient());
    device.tap(point(9, 9)).unwrap();
    assert_eq!(phone.state().wda_session.take().as_deref(), Some("theirs"));
    device.tap(point(9, 9)).unwrap();
    assert!(phone.state().is_in_front());
    assert_eq!(phone.state().touches.len(), 2);
}

#[test]
fn an_alert_is_reported_and_never_answered_unasked() {
    let (phone, _agent, mut device) = iphone(&patient());
    phone.state().alert = Some(("Delete all?".to_owned(), vec!["OK".to_owned()]));
    assert_eq!(device.tap(point(9, 9)), Err(Error::AlertOpen));
    fails_with(device.answer_alert("Cancel"), "Cancel");
    assert_eq!(device.alert().unwrap().unwrap().text, "Delete all?");
}

#[test]
fn reads_recover_from_faults_and_a_tap_is_never_repeated() {
    let (phone, _agent, mut device) = iphone(&patient());
    {
        let faults = &mut phone.state().faults;
        (faults.cut_replies, faults.truncated_captures, faults.failed_dumps) = (1, 2, 1);
    }
    assert_eq!(red_square(&mut device), point(500, 300));
    assert!(device.hierarchy().unwrap().xml.contains("Slide 1"));
    phone.state().faults.cut_replies = 1;
    fails_with(device.tap(point(9, 9)), "may or may not");
    assert_eq!(phone.state().touches.len(), 1);
}

#[test]
fn a_silent_absent_or_foreign_server_is_named_without_its_password() {
    let (phone, site) = (phone_with_slides(), pages());
    let agent = phone.serve_wda();
    let attempt = |url: &str, options: &Options| Device::open(&format!("wda:{url}").parse().unwrap(), options);
    fails_with(attempt(&site.url(""), &impatient()), "not as a WebDriver server");

    let url = agent.url().replace("://", "://me:hunter2@");
    phone.state().faults.delay = Duration::from_secs(600);
    let silent =
        fails_with(attempt(&url, &Options { timeout: Duration::from_secs(2), ..impatient() }), "did not answer");
    drop(agent);
    let refusal = || attempt(&url, &impatient()).err().filter(|error| matches!(error, Error::Unreachable(_)));
    let absent = eventually("the port to close", refusal);
    assert!(!format!("{silent}{absent}").contains("hunter2"));
}
