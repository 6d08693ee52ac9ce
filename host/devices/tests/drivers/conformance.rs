//! The one test that every driver must pass. What a driver declares has to work, as the page or the phone itself
//! reports it, and what it does not declare has to be refused.

use std::time::Duration;

use tapmend_devices::{Ability, Device, Error, Key, PixelPoint};
use tapmend_phone::{PACKAGE, Phone, Site, eventually};

use crate::{element, fails_with, red_square, wait_for_report};

pub struct Subject<'a> {
    pub device: Device,
    /// Serves `probe.html`, which the device has loaded once at most.
    pub site: &'a Site,
    /// `None` for a browser.
    pub phone: Option<&'a Phone>,
}

impl Subject<'_> {
    pub fn check(mut self, declared: &[Ability]) {
        let mut declared = declared.to_vec();
        declared.sort();
        assert_eq!(self.device.abilities(), declared);
        self.launches();
        self.touches();
        self.types();
        self.navigates();
        self.manages_the_app();
        self.reports_crashes();
        self.answers_alerts();
    }

    fn launches(&mut self) {
        self.device.launch(PACKAGE).unwrap();
        self.expect("start 1");
        if let Some(foreground) = self.attempt(Ability::Foreground, Device::foreground) {
            assert_eq!(foreground.unwrap().app, self.app());
        }
    }

    fn touches(&mut self) {
        let settled = self.device.settle().unwrap();
        assert!(settled.is_still && !settled.screenshot.is_black);
        let target = red_square(&mut self.device);
        if self.attempt(Ability::Hierarchy, Device::hierarchy).is_some() {
            let described = element(&mut self.device, "Target").unwrap();
            assert!((described.x - target.x).hypot(described.y - target.y) < 6.0, "{described:?} and {target:?}");
        }
        self.device.tap(target).unwrap();
        self.expect("tap target");
        self.device.long_press(target, None).unwrap();
        self.expect("hold target");
        let (low, high) = (self.at(0.1, 0.9), self.at(0.1, 0.6));
        self.device.swipe(low, high, Duration::from_millis(300)).unwrap();
        self.expect("swipe 3");
        let beside = self.at(1.0, 0.5);
        fails_with(self.device.tap(beside), "off the screen");
        fails_with(self.device.tap(PixelPoint { x: f64::NAN, y: 0.0 }), "off the screen");
        if !self.device.can(Ability::ResponseTime) {
            assert_eq!(self.device.timed_tap(target), Err(Error::Unsupported(Ability::ResponseTime)));
        }
    }

    fn types(&mut self) {
        self.tap(0.5, 0.3);
        self.expect("tap field");
        self.device.type_text("Go; %s").unwrap();
        self.device.type_text("'x").unwrap();
        self.expect("field Go; %s'x");
        self.device.press(Key::Delete).unwrap();
        self.device.press(Key::Enter).unwrap();
        self.expect("field Go; %s'\n");
        // Other scripts are typed whole, or refused with nothing typed.
        let accepted = match self.device.type_text("a牛奶") {
            Err(Error::Refused(_)) => "",
            outcome => outcome.map(|()| "a牛奶").unwrap(),
        };
        self.device.type_text("z").unwrap();
        self.expect(&format!("field Go; %s'\n{accepted}z"));
        for (key, name) in [(Key::Menu, "key ContextMenu"), (Key::Code(84), "key BrowserSearch")] {
            if self.attempt(key.ability(), |device| device.press(key)).is_some() {
                self.expect(name);
            }
        }
    }

    fn navigates(&mut self) {
        self.tap(0.5, 0.42);
        self.expect("page #next");
        self.device.press(Key::Back).unwrap();
        self.expect("page");
        let link =
            if self.phone.is_some() { "notepad://linked".to_owned() } else { self.site.url("probe.html#linked") };
        if self.attempt(Ability::OpenLink, |device| device.open_link(&link)).is_some() {
            self.expect("page #linked");
        }
        if self.attempt(Ability::HomeKey, |device| device.press(Key::Home)).is_some() {
            assert!(!self.phone.unwrap().state().is_in_front());
            self.device.launch(PACKAGE).unwrap();
            assert!(self.phone.unwrap().state().is_in_front());
        }
    }

    fn manages_the_app(&mut self) {
        if self.attempt(Ability::Stop, |device| device.stop(PACKAGE)).is_some() {
            assert_ne!(self.device.foreground().unwrap().map(|foreground| foreground.app), Some(self.app()));
            self.device.launch(PACKAGE).unwrap();
            self.expect("start 2");
        }
        if self.attempt(Ability::ClearData, |device| device.clear_data(PACKAGE)).is_some() {
            self.device.launch(PACKAGE).unwrap();
            self.expect("start 1");
        }
        let (folder, content) = (tempfile::tempdir().unwrap(), b"PK\x03\x04\r\n\0".repeat(300_000));
        let package = folder.path().join("my app.apk");
        std::fs::write(&package, &content).unwrap();
        if self.attempt(Ability::Install, |device| device.install(&package)).is_some() {
            assert!(self.phone.unwrap().state().installed == [content]);
        }
    }

    fn reports_crashes(&mut self) {
        let Some(before) = self.attempt(Ability::Crashes, Device::crashes) else { return };
        assert_eq!(before, []);
        self.tap(0.5, 0.54);
        let crash = eventually("the crash", || self.device.crashes().unwrap().pop());
        assert_eq!(crash.app, self.app());
        assert!(crash.log.is_empty() || crash.summary.contains("planted crash"), "{crash:?}");
        assert_eq!(self.device.crashes().unwrap(), []);
    }

    fn answers_alerts(&mut self) {
        let Some(none) = self.attempt(Ability::Alerts, Device::alert) else { return };
        assert_eq!(none, None);
        let buttons = vec!["Don’t Allow".to_owned(), "Allow".to_owned()];
        self.phone.unwrap().state().alert = Some(("Use your location?".to_owned(), buttons.clone()));
        assert_eq!(self.device.alert().unwrap().unwrap().buttons, buttons);
        self.device.answer_alert("Don’t Allow").unwrap();
        assert_eq!(self.phone.unwrap().state().alert, None);
    }

    #[track_caller]
    fn attempt<T>(&mut self, ability: Ability, request: impl FnOnce(&mut Device) -> Result<T, Error>) -> Option<T> {
        let outcome = request(&mut self.device);
        if self.device.can(ability) {
            return Some(outcome.unwrap());
        }
        assert_eq!(outcome.err(), Some(Error::Unsupported(ability)));
        None
    }

    fn app(&self) -> String {
        if self.phone.is_some() { PACKAGE.to_owned() } else { self.site.url("").trim_end_matches('/').to_owned() }
    }

    fn at(&mut self, across: f64, down: f64) -> PixelPoint {
        let image = self.device.screenshot().unwrap().image;
        PixelPoint { x: f64::from(image.width()) * across, y: f64::from(image.height()) * down }
    }

    fn tap(&mut self, across: f64, down: f64) {
        let at = self.at(across, down);
        self.device.tap(at).unwrap();
    }

    #[track_caller]
    fn expect(&self, report: &str) {
        wait_for_report(self.site, report);
    }
}
