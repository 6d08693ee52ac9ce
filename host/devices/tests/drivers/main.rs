//! Every driver against the stand-in phone, through a real adb server, a real Appium and a real Chromium.
#![cfg(unix)]

mod adb;
mod appium;
mod arm;
mod conformance;
mod wda;
mod web;

use std::fmt::Debug;
use std::path::Path;
use std::time::Duration;

use tapmend_devices::{Device, Error, Options, PixelPoint, Settling};
use tapmend_phone::{Phone, Site, Slides};
use tapmend_ui::Screen;

const SQUARES: [[u32; 2]; 2] = [[500, 300], [200, 1100]];

/// Limits that a loaded machine stays within.
fn patient() -> Options {
    let minute = Duration::from_secs(60);
    let settling = Settling { timeout: minute, ..Options::default().settling };
    Options { timeout: minute, patience: minute, settling, ..Options::default() }
}

/// For faults that never pass.
fn impatient() -> Options {
    Options { patience: Duration::ZERO, ..patient() }
}

fn open(address: &str, options: &Options) -> Device {
    Device::open(&address.parse().unwrap(), options).unwrap()
}

fn pages() -> Site {
    Site::serve(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pages"))
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn phone_with_slides() -> Phone {
    let phone = Phone::new(Slides::with_squares(&SQUARES));
    phone.state().launch();
    phone
}

fn point(x: u32, y: u32) -> PixelPoint {
    PixelPoint { x: x.into(), y: y.into() }
}

/// The centre of what is red on the screen.
fn red_square(device: &mut Device) -> PixelPoint {
    let image = device.screenshot().unwrap().image;
    let red: Vec<_> = image.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 150 && pixel[1] < 90).collect();
    assert!(!red.is_empty(), "nothing on the screen is red");
    let [x, y] = [red.iter().map(|it| it.0).sum::<u32>(), red.iter().map(|it| it.1).sum()];
    PixelPoint { x: f64::from(x) / red.len() as f64 + 0.5, y: f64::from(y) / red.len() as f64 + 0.5 }
}

/// The centre, in pixels, of the element with this text or description.
fn element(device: &mut Device, wording: &str) -> Option<PixelPoint> {
    let hierarchy = device.hierarchy().unwrap();
    let screen = Screen::from_dump(&hierarchy.xml).unwrap();
    let found = screen.elements().iter().find(|element| element.text == wording || element.description == wording)?;
    let (x, y) = found.bounds.centre();
    Some(PixelPoint { x: f64::from(x) * hierarchy.pixels_per_unit, y: f64::from(y) * hierarchy.pixels_per_unit })
}

#[track_caller]
fn fails_with<T>(outcome: Result<T, Error>, words: &str) -> Error {
    let Err(error) = outcome else { panic!("expected an error about `{words}`") };
    assert!(error.to_string().contains(words), "expected `{words}` in: {error}");
    error
}

#[track_caller]
fn assert_near(found: [f64; 2], expected: [u32; 2], within: f64, what: impl Debug) {
    let miss = (found[0] - f64::from(expected[0])).hypot(found[1] - f64::from(expected[1]));
    assert!(miss <= within, "{what:?}: {found:?} is {miss:.1} pixels from {expected:?}");
}

#[track_caller]
fn wait_for_report(site: &Site, expected: &str) {
    let mut reports = Vec::new();
    tapmend_phone::eventually(expected, || {
        let news = site.take_reports();
        news.iter().for_each(|report| println!("the page reports: {report}"));
        reports.extend(news);
        reports.iter().any(|report| report == expected).then_some(())
    });
}
