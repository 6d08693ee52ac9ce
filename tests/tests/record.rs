//! Robot and AppiumLibrary, through `tapmend record`, real Appium and real adb, to the stand-in phone.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tapmend_phone::{AdbServer, AppiumServer, Phone, Site, WebApp, heavy_turn};
use tapmend_tests::{repository, tapmend};

const SAVING: &str = "Add A Note And Save It";

fn repair(folder: &Path, arguments: &str) -> Vec<(String, String)> {
    let output = tapmend()
        .args(["repair", "suite", "--format", "json"])
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| (text(&finding["cause"]), text(&finding["proposal"])))
        .collect()
}

#[test]
fn a_recorded_suite_goes_green_then_red_then_green_again() {
    let (_turn, work, example) = (heavy_turn(), tempfile::tempdir().unwrap(), repository().join("examples/notepad"));
    let folder = work.path();
    fs::create_dir(folder.join("suite")).unwrap();
    for file in fs::read_dir(example.join("suite")).unwrap().flatten() {
        fs::copy(file.path(), folder.join("suite").join(file.file_name())).unwrap();
    }
    let site = Site::serve(example.join("app"));
    let phone = Phone::new(WebApp::new(&site.url("old.html")));
    let (device, adb) = (phone.serve_adb(), AdbServer::start());
    let appium = AppiumServer::start(&adb, &adb.attach(&device));
    let record = |name: &str, robot: &[&str]| {
        let mut command = tapmend();
        command.args([
            "record",
            "--out",
            name,
            "--upstream",
            &appium.url,
            "--",
            "robot",
            "--variable",
            "APPIUM_URL:{url}",
        ]);
        command
            .args(["--log", "NONE", "--report", "NONE", "--output", &format!("{name}.xml")])
            .args(robot)
            .arg("suite");
        let output = command.current_dir(folder).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned())
    };

    let (status, said) = record("green", &["--test", SAVING]);
    assert!(status == Some(0) && said.contains("Recorded 5 actions in 1 trace"), "{said}");

    phone.state().update(WebApp::new(&site.url("new.html")));
    let listener = repository().join("integrations/robot/TapmendListener.py");
    // With its guard gone, the click itself fails, and AppiumLibrary logs no page source for that.
    let resource = folder.join("suite/notepad.resource");
    let guarded = fs::read_to_string(&resource).unwrap();
    fs::write(&resource, guarded.replace("Wait Until Element Is Visible    ${item}", "Sleep    2s")).unwrap();
    assert_eq!(record("bare", &["--test", SAVING]).0, Some(1));
    assert_eq!(record("red", &["--test", SAVING, "--listener", listener.to_str().unwrap()]).0, Some(1));
    let renamed = [("locator-changed".to_owned(), r#"use //android.widget.TextView[@text="Add"]"#.to_owned())];
    assert_eq!(repair(folder, "--new bare.xml"), [("no-evidence".to_owned(), String::new())]);
    assert_eq!(repair(folder, "--new red.xml"), renamed);

    fs::write(&resource, guarded).unwrap();
    assert_eq!(repair(folder, "--old green --new red --accept all --write"), renamed);
    let (status, said) = record("repaired", &["--test", SAVING]);
    assert_eq!(status, Some(0), "{said}");
}
