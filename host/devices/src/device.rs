//! What every driver shares: retries, settling, rotation and scale.

use std::path::Path;
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::frame::{self, Thumbnail};
use crate::{
    Ability, Address, Alert, Crash, Driver, Error, Foreground, Gesture, Key, Options, Response, Result, Settling,
    TouchPoint, interrupt,
};

const RETRY_PAUSE: Duration = Duration::from_millis(250);
const SETTLE_PAUSE: Duration = Duration::from_millis(40);
const MAX_GESTURE: Duration = Duration::from_secs(10);
const MAX_TEXT_BYTES: usize = 100_000;

pub struct Device {
    driver: Box<dyn Driver>,
    abilities: Vec<Ability>,
    patience: Duration,
    settling: Settling,
    /// The size of the last screenshot, which is what a caller's points refer to.
    pixels: Option<(u32, u32)>,
    pixels_per_unit: Option<f64>,
    earlier_crashes: Vec<Crash>,
}

/// A position in a screenshot, from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelPoint {
    pub x: f64,
    pub y: f64,
}

pub struct Screenshot {
    pub image: RgbaImage,
    /// Nothing shows between the system bars. A driver that can tell why fails with [`Error::Hidden`] instead.
    pub is_black: bool,
}

pub struct Settled {
    pub screenshot: Screenshot,
    /// False if the screen was still changing when the wait ended.
    pub is_still: bool,
}

pub struct Hierarchy {
    pub xml: String,
    /// Multiply the dump's coordinates by this to get screenshot pixels: 1 on Android, 2 or 3 on iOS.
    pub pixels_per_unit: f64,
}

impl Device {
    pub fn open(address: &Address, options: &Options) -> Result<Self> {
        Self::with_driver(address.connect(options)?, options)
    }

    pub fn with_driver(driver: Box<dyn Driver>, options: &Options) -> Result<Self> {
        let mut device = Self {
            abilities: driver.abilities(),
            driver,
            patience: options.patience,
            settling: options.settling,
            pixels: None,
            pixels_per_unit: None,
            earlier_crashes: Vec::new(),
        };
        device.abilities.sort();
        device.abilities.dedup();
        if device.can(Ability::Crashes) {
            device.earlier_crashes = device.crashes()?;
        }
        Ok(device)
    }

    pub fn abilities(&self) -> &[Ability] {
        &self.abilities
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    pub fn screenshot(&mut self) -> Result<Screenshot> {
        let image = self.read(|driver| driver.screenshot())?;
        // A new size means that the device was turned or unfolded.
        if self.pixels.replace(image.dimensions()) != Some(image.dimensions()) {
            self.pixels_per_unit = None;
        }
        Ok(Screenshot { is_black: frame::is_black(&image), image })
    }

    /// Waits until the screen has stopped changing, and returns it. A blinking cursor does not count as change.
    pub fn settle(&mut self) -> Result<Settled> {
        let started = Instant::now();
        let mut reference = Thumbnail::of(&self.screenshot()?.image);
        let mut still_since = Instant::now();
        loop {
            interrupt::pause(SETTLE_PAUSE)?;
            let quiet_for = still_since.elapsed();
            let screenshot = self.screenshot()?;
            let thumbnail = Thumbnail::of(&screenshot.image);
            let changed = thumbnail.differs_from(&reference);
            let is_still = !changed && quiet_for >= self.settling.quiet;
            if is_still || started.elapsed() >= self.settling.timeout {
                return Ok(Settled { screenshot, is_still });
            }
            if changed {
                (reference, still_since) = (thumbnail, Instant::now());
            }
        }
    }

    pub fn hierarchy(&mut self) -> Result<Hierarchy> {
        let xml = self.needing(Ability::Hierarchy)?.read(|driver| driver.hierarchy())?;
        Ok(Hierarchy { xml, pixels_per_unit: self.measure()?.1 })
    }

    pub fn tap(&mut self, at: PixelPoint) -> Result<()> {
        let at = self.locate(at)?;
        self.touch(Gesture::Tap(at))
    }

    /// Without a duration, long enough for any phone to take it as a long press.
    pub fn long_press(&mut self, at: PixelPoint, hold: Option<Duration>) -> Result<()> {
        let at = self.locate(at)?;
        self.touch(Gesture::LongPress(at, hold))
    }

    pub fn swipe(&mut self, from: PixelPoint, to: PixelPoint, travel: Duration) -> Result<()> {
        let (from, to) = (self.locate(from)?, self.locate(to)?);
        self.touch(Gesture::Swipe(from, to, travel))
    }

    /// Taps, and measures from the frames how long the screen took to react and to come to rest.
    pub fn timed_tap(&mut self, at: PixelPoint) -> Result<Response> {
        let (at, settling) = (self.needing(Ability::ResponseTime)?.locate(at)?, self.settling);
        self.act(|driver| driver.timed_tap(at, settling))
    }

    pub fn type_text(&mut self, text: &str) -> Result<()> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Error::Invalid(format!("the text is longer than {MAX_TEXT_BYTES} bytes")));
        }
        let text = text.replace("\r\n", "\n");
        self.needing(Ability::Text)?.act(|driver| driver.type_text(&text))
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        self.needing(key.ability())?.act(|driver| driver.press(key))
    }

    pub fn install(&mut self, package: &Path) -> Result<()> {
        self.needing(Ability::Install)?.act(|driver| driver.install(package))
    }

    pub fn launch(&mut self, app: &str) -> Result<()> {
        self.needing(Ability::Launch)?.act(|driver| driver.launch(app))
    }

    pub fn stop(&mut self, app: &str) -> Result<()> {
        self.needing(Ability::Stop)?.act(|driver| driver.stop(app))
    }

    pub fn clear_data(&mut self, app: &str) -> Result<()> {
        self.needing(Ability::ClearData)?.act(|driver| driver.clear_data(app))
    }

    pub fn open_link(&mut self, url: &str) -> Result<()> {
        self.needing(Ability::OpenLink)?.act(|driver| driver.open_link(url))
    }

    pub fn foreground(&mut self) -> Result<Option<Foreground>> {
        self.needing(Ability::Foreground)?.read(|driver| driver.foreground())
    }

    /// Crashes of any app since the last call, or since the device was opened.
    pub fn crashes(&mut self) -> Result<Vec<Crash>> {
        self.needing(Ability::Crashes)?.read(|driver| driver.crashes())
    }

    /// Crashes that the device's log already held when it was opened.
    pub fn earlier_crashes(&self) -> &[Crash] {
        &self.earlier_crashes
    }

    pub fn alert(&mut self) -> Result<Option<Alert>> {
        self.needing(Ability::Alerts)?.read(|driver| driver.alert())
    }

    pub fn answer_alert(&mut self, button: &str) -> Result<()> {
        self.needing(Ability::Alerts)?.act(|driver| driver.answer_alert(button))
    }

    fn needing(&mut self, ability: Ability) -> Result<&mut Self> {
        if self.can(ability) { Ok(self) } else { Err(Error::Unsupported(ability)) }
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        if gesture.duration() > MAX_GESTURE {
            return Err(Error::Invalid(format!("a gesture may last {MAX_GESTURE:?} at most")));
        }
        self.act(|driver| driver.touch(gesture))
    }

    fn locate(&mut self, PixelPoint { x, y }: PixelPoint) -> Result<TouchPoint> {
        let holds = |(width, height): (u32, u32)| (0.0..width.into()).contains(&x) && (0.0..height.into()).contains(&y);
        // A caller that works from the hierarchy may know of a rotation that no screenshot has shown yet.
        self.pixels = self.pixels.filter(|&size| holds(size));
        let ((width, height), scale) = self.measure()?;
        if !holds((width, height)) {
            return Err(Error::Invalid(format!("({x}, {y}) is off the screen, which is {width}x{height} pixels")));
        }
        Ok(TouchPoint { x: x / scale, y: y / scale })
    }

    /// The screen's size in pixels, and its pixels per touch unit.
    fn measure(&mut self) -> Result<((u32, u32), f64)> {
        if self.pixels.is_none() {
            match self.screenshot() {
                Ok(_) => {}
                Err(Error::Hidden(_)) => self.pixels_per_unit = None,
                Err(error) => return Err(error),
            }
        }
        if let (Some(pixels), Some(scale)) = (self.pixels, self.pixels_per_unit) {
            return Ok((pixels, scale));
        }
        let area = self.read(|driver| driver.touch_area())?;
        let pixels = *self.pixels.get_or_insert((area.width as u32, area.height as u32));
        // The short sides are compared, since Appium leaves the navigation bar out of the long one.
        let scale = f64::from(pixels.0.min(pixels.1)) / area.width.min(area.height);
        if !scale.is_normal() {
            return Err(Error::Refused("the device reports a screen with no size".to_owned()));
        }
        self.pixels_per_unit = Some(scale);
        Ok((pixels, scale))
    }

    fn read<T>(&mut self, request: impl FnMut(&mut dyn Driver) -> Result<T>) -> Result<T> {
        self.retry(request, |error| matches!(error, Error::Unreachable(_) | Error::Lost(_) | Error::BadCapture(_)))
    }

    /// An action is repeated only if it cannot have happened: a second tap might pay twice.
    fn act<T>(&mut self, request: impl FnMut(&mut dyn Driver) -> Result<T>) -> Result<T> {
        self.retry(request, |error| matches!(error, Error::Unreachable(_))).map_err(|error| match error {
            Error::Lost(cause) => Error::Lost(format!("{cause}; the action may or may not have happened")),
            other => other,
        })
    }

    fn retry<T>(
        &mut self,
        mut request: impl FnMut(&mut dyn Driver) -> Result<T>,
        may_pass: fn(&Error) -> bool,
    ) -> Result<T> {
        interrupt::check()?;
        let mut first_failure = None;
        loop {
            match request(self.driver.as_mut()) {
                Err(error) if may_pass(&error) => {
                    if first_failure.get_or_insert_with(Instant::now).elapsed() >= self.patience {
                        return Err(error);
                    }
                    interrupt::pause(RETRY_PAUSE)?;
                }
                outcome => return outcome,
            }
        }
    }
}
