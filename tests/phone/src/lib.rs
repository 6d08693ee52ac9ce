//! A stand-in for a phone, a robot arm and a camera.
//!
//! A [`Phone`] shows an [`App`]: a web app in Chromium, or ready-made pictures. It can be reached as a TCP device of
//! a real adb server, which also leads to its UiAutomator2 server; as WebDriverAgent; and on a [`Bench`], where GRBL
//! on a pseudo-terminal moves a pen under a camera. It shares no code with the product, and listens on loopback only.

mod android;
mod apps;
mod bench;
mod dumps;
mod http;
mod paint;
mod phone;
mod programs;
mod site;
mod wda;
mod webdriver;

pub use apps::{App, Slides, WebApp};
pub use bench::{ArmFault, Bench, Design, Grbl};
pub use http::Listener;
pub use paint::{icon_box, keyboard_rows};
pub use phone::{Crash, Faults, PACKAGE, Phone, State, Touch};
pub use programs::{AdbServer, AppiumServer, heavy_turn};
pub use site::Site;

/// Polls until `attempt` gives something. The limit is generous, for machines under load.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = std::time::Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed().as_secs() < 120, "waited in vain for {what}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
