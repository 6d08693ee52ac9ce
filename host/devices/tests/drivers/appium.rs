use std::process::Command;

use serde_json::json;
use tapmend_devices::{Device, Options};
use tapmend_phone::{AppiumServer, PACKAGE, Phone, Site, WebApp, heavy_turn};

use crate::adb::{ABILITIES, Android};
use crate::conformance::Subject;
use crate::{fails_with, open, pages, patient, repository};

/// One test, since Appium is slow to start.
#[test]
fn conforms_survives_a_lost_session_and_runs_the_example_suite() {
    let (_turn, site) = (heavy_turn(), pages());
    let android = Android::new(Phone::new(WebApp::new(&site.url("probe.html"))));
    let appium = AppiumServer::start(&android.server, &android.serial);
    let address = format!("appium:{}", appium.url);

    let device = open(&address, &with_capabilities(json!({})));
    Subject { device, site: &site, phone: Some(&android.phone) }.check(&ABILITIES);

    let mistaken =
        with_capabilities(json!({"automationName": "k3y-of-mine", "cloud:options": {"accessKey": "k3y-of-mine"}}));
    let refusal = fails_with(Device::open(&address.parse().unwrap(), &mistaken), "Could not find a driver");
    assert!(!refusal.to_string().contains("k3y-of-mine"));

    survives_a_lost_session(&android, &appium, &address);
    notepad_suite_passes_on_the_old_version(&android.phone, &appium);
}

fn with_capabilities(mut extra: serde_json::Value) -> Options {
    let usual = json!({"platformName": "Android", "automationName": "UiAutomator2"});
    let mut capabilities = usual.as_object().unwrap().clone();
    capabilities.append(extra.as_object_mut().unwrap());
    Options { capabilities, ..patient() }
}

fn survives_a_lost_session(android: &Android, appium: &AppiumServer, address: &str) {
    let resetting = json!({"appPackage": PACKAGE, "appActivity": ".Main", "noReset": false});
    let mut device = open(address, &with_capabilities(resetting));
    let log = appium.log();
    let session = log.rsplit("Session created with session id: ").next().unwrap().split_whitespace().next().unwrap();
    ureq::delete(format!("{}/session/{session}", appium.url)).config().proxy(None).build().call().unwrap();
    android.phone.state().commands.clear();
    android.phone.state().faults.failed_dumps = 1;
    assert!(device.hierarchy().unwrap().xml.contains("Crash"));
    let wiped = android.phone.state().commands.iter().any(|command| command.contains(&"clear".to_owned()));
    assert!(!wiped, "the new session wiped the app's data");
}

fn notepad_suite_passes_on_the_old_version(phone: &Phone, appium: &AppiumServer) {
    let example = repository().join("examples/notepad");
    let site = Site::serve(example.join("app"));
    phone.state().update(WebApp::new(&site.url("old.html")));
    let output = tempfile::tempdir().unwrap();
    let mut robot = Command::new("robot");
    robot.args(["--variable", &format!("APPIUM_URL:{}", appium.url), "--log", "NONE", "--report", "NONE"]);
    let run = robot.arg(example.join("suite")).current_dir(output.path()).output().unwrap();
    let said = String::from_utf8_lossy(&run.stdout);
    assert!(said.contains("3 tests, 3 passed"), "{said}");
}
