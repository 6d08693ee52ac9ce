//! A phone that is seen through a camera and touched with a pen.

mod calibration;
mod camera;
mod carriage;
mod geometry;
mod grbl;
mod lessons;
mod pen;
mod rig;
mod scene;
mod setup;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use image::RgbaImage;

pub use calibration::{Calibration, Side, Survey};
pub use carriage::Carriage;
pub use grbl::{Grbl, Lift, Plotter};
pub use pen::{ArmPoint, Pen, Stroke};
pub use setup::{Phone, Setup};

use crate::{
    Ability, Alert, Crash, Driver, Error, Foreground, Gesture, Key, Options, Response, Result, Settling, TouchArea,
    TouchPoint, interrupt,
};
use geometry::{Homography, Point, Quad, distance, rectangle};
use lessons::{KeyboardPage, Patch, Shrunk};
use rig::{Rig, milliseconds};

/// Pages of the home screen that are searched for an icon.
const HOME_PAGES: usize = 6;
/// How often, and how far apart, a screen is looked at while it is on its way to showing something.
const LOOKS: usize = 3;
const LOOK_PAUSE: Duration = Duration::from_millis(300);
/// Switches of the keyboard's page before one key is given up on.
const MAX_PAGE_SWITCHES: usize = 6;
/// A calibrated screen and its partner's may differ in shape by this share.
const SHAPE_TOLERANCE: f64 = 0.03;

pub struct Arm {
    rig: Arc<Mutex<Rig>>,
    index: usize,
    phone: Phone,
    partner: Option<Box<dyn Driver>>,
    /// The partner's, so that touches agree with its hierarchy. Alone, the photograph's.
    area: TouchArea,
}

impl Arm {
    pub fn open(name: &str, phone: Option<&str>, options: &Options) -> Result<Self> {
        Self::with_pen(name, phone, options, |setup| Ok(Box::new(Grbl::open(&setup.plotter, options.timeout)?)))
    }

    /// For another make of arm. `open_pen` is not called if this process has the arm open for another phone.
    pub fn with_pen(
        name: &str,
        phone: Option<&str>,
        options: &Options,
        open_pen: impl FnOnce(&Setup) -> Result<Box<dyn Pen>>,
    ) -> Result<Self> {
        let rig = Rig::shared(&Setup::path(name, options)?, options, open_pen)?;
        let phones = lock(&rig).setup.phones.clone();
        let chosen = match phone {
            Some(wanted) => phones.iter().position(|phone| phone.name == wanted),
            None => (phones.len() == 1).then_some(0),
        };
        let index = chosen.ok_or_else(|| {
            let addresses: Vec<_> = phones.iter().map(|phone| format!("arm:{name}/{}", phone.name)).collect();
            Error::Invalid(format!("name one of this arm's phones: {}", addresses.join(", ")))
        })?;
        let phone = phones[index].clone();
        let partner = phone.partner()?.map(|address| address.connect(options)).transpose()?;
        let (width, height) = rig::picture_size(phone.corners());
        let area = TouchArea { width: width.into(), height: height.into(), quarter_turns: 0 };
        Ok(Self { rig, index, phone, partner, area })
    }

    /// Remembers what the screen shows within `area` (left, top, width, height) as the app's icon.
    pub fn teach_icon(&mut self, app: &str, area: [u32; 4]) -> Result<()> {
        let screen = self.look()?;
        let icon = Patch::cut(&screen, area)?;
        icon.find(&screen)?.ok_or_else(|| Error::Invalid("there is nothing to see in that box".to_owned()))?;
        self.phone.icons.insert(app.to_owned(), icon);
        self.save_lessons()
    }

    /// Remembers the page of the keyboard that is showing. A row is `qwertyuiop@X,Y-X,Y` or `[space]@X,Y`.
    pub fn teach_keys(&mut self, page: &str, rows: &[String]) -> Result<()> {
        let learnt = KeyboardPage::learn(&self.look()?, rows)?;
        self.phone.keyboard.insert(page.to_owned(), learnt);
        self.save_lessons()
    }

    fn save_lessons(&self) -> Result<()> {
        let mut rig = lock(&self.rig);
        rig.setup.phones[self.index] = self.phone.clone();
        rig.setup.save(&rig.path)
    }

    /// The screen's corners, starting from the one that the app now treats as its top left.
    fn corners(&self) -> Quad {
        let mut corners = self.phone.corners();
        corners.rotate_left(usize::from(self.area.quarter_turns % 4));
        corners
    }

    fn locate(&self, TouchPoint { x, y }: TouchPoint) -> Result<ArmPoint> {
        if !(0.0..=self.area.width).contains(&x) || !(0.0..=self.area.height).contains(&y) {
            return Err(Error::Invalid(format!("({x}, {y}) is off the screen")));
        }
        let to_arm = Homography::fit(&rectangle(self.area.width, self.area.height), &self.corners());
        Ok(to_arm.ok_or_else(rig::misshapen)?.apply([x, y]).into())
    }

    fn look(&mut self) -> Result<Shrunk> {
        self.screenshot().map(|screen| Shrunk::of(&screen))
    }

    fn look_for<T>(&mut self, find: impl Fn(&Shrunk) -> Result<Option<T>>) -> Result<Option<T>> {
        for _ in 0..LOOKS {
            interrupt::pause(LOOK_PAUSE)?;
            if let Some(found) = find(&self.look()?)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn tap(&mut self, [x, y]: Point) -> Result<()> {
        self.touch(Gesture::Tap(TouchPoint { x, y }))
    }

    /// No key is tapped unless the keyboard is in sight, since the tap would land on the app.
    fn type_keys(&mut self, keys: &[String]) -> Result<()> {
        let keyboard = self.phone.keyboard.clone();
        if !keys.iter().all(|key| keyboard.values().any(|page| page.keys.contains_key(key))) {
            return Err(Error::Refused("the text needs a key that was not taught; see `tapmend device teach`".into()));
        }
        let mut known_page = None;
        for key in keys {
            for switches in 0.. {
                let page = match known_page.take() {
                    Some(page) => Some(page),
                    None => self.look_for(|screen| Ok(lessons::page_shown(&keyboard, screen)))?,
                };
                let page =
                    page.ok_or_else(|| Error::Refused("the keyboard is not showing; tap a field first".into()))?;
                let at = lessons::next_tap(&keyboard, page, key).filter(|_| switches < MAX_PAGE_SWITCHES);
                self.tap(at.ok_or_else(|| Error::Refused(format!("no taught key leads on from the page `{page}`")))?)?;
                if keyboard[page].keys.contains_key(key) {
                    // After anything else a keyboard may change its page by itself.
                    known_page = key.chars().all(char::is_lowercase).then_some(page);
                    break;
                }
            }
        }
        Ok(())
    }

    fn launch_by_icon(&mut self, app: &str) -> Result<()> {
        let untaught = || Error::Refused(format!("the icon of {app} was not taught; see `tapmend device teach`"));
        let icon = self.phone.icons.get(app).cloned().ok_or_else(untaught)?;
        // The first gesture leaves the app and the second goes to the first page.
        self.touch(Gesture::home(self.area))?;
        interrupt::pause(LOOK_PAUSE)?;
        self.touch(Gesture::home(self.area))?;
        for _ in 0..HOME_PAGES {
            if let Some(at) = self.look_for(|screen| icon.find(screen))? {
                return self.tap(at);
            }
            let at = |across: f64| TouchPoint { x: self.area.width * across, y: self.area.height * 0.6 };
            self.touch(Gesture::Swipe(at(0.85), at(0.15), Duration::from_millis(300)))?;
        }
        Err(Error::Refused(format!("the icon of {app} is not on the first {HOME_PAGES} pages of the home screen")))
    }

    fn partner(&mut self, ability: Ability) -> Result<&mut Box<dyn Driver>> {
        self.partner
            .as_mut()
            .filter(|partner| partner.abilities().contains(&ability))
            .ok_or(Error::Unsupported(ability))
    }
}

impl Driver for Arm {
    fn abilities(&self) -> Vec<Ability> {
        let has_key = |key| self.phone.keyboard.values().any(|page| page.keys.contains_key(key));
        let mut abilities = vec![Ability::BackKey, Ability::HomeKey, Ability::ResponseTime];
        abilities.extend((!self.phone.icons.is_empty()).then_some(Ability::Launch));
        abilities.extend((!self.phone.keyboard.is_empty()).then_some(Ability::Text));
        abilities.extend((has_key(lessons::ENTER) && has_key(lessons::DELETE)).then_some(Ability::EditingKeys));
        abilities.extend(self.partner.iter().flat_map(|partner| partner.abilities()));
        abilities
    }

    fn screenshot(&mut self) -> Result<RgbaImage> {
        self.touch_area()?;
        lock(&self.rig).photograph(self.index, self.corners())
    }

    fn touch_area(&mut self) -> Result<TouchArea> {
        let Some(partner) = &mut self.partner else { return Ok(self.area) };
        self.area = partner.touch_area()?;
        let (width, height) = rig::picture_size(self.corners());
        let likeness = self.area.width / self.area.height * f64::from(height) / f64::from(width);
        if !(0.0..=SHAPE_TOLERANCE).contains(&(likeness - 1.0).abs()) {
            let advice = "calibrate again with a page that is white to its edges";
            return Err(Error::Refused(format!("the paired device's screen is not the shape of this one; {advice}")));
        }
        Ok(self.area)
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        let mut rig = lock(&self.rig);
        let (from, stroke) = match gesture {
            Gesture::Tap(at) => (self.locate(at)?, Stroke::Hold(milliseconds(rig.setup.tap_ms))),
            Gesture::LongPress(at, hold) => {
                (self.locate(at)?, Stroke::Hold(hold.unwrap_or(milliseconds(rig.setup.long_press_ms))))
            }
            Gesture::Swipe(from, to, travel) => {
                let (from, to) = (self.locate(from)?, self.locate(to)?);
                let mm_per_second = distance(from.into(), to.into()) / travel.as_secs_f64().max(0.01);
                (from, Stroke::Slide { to, mm_per_second })
            }
        };
        rig.stroke(from, stroke).map(drop)
    }

    fn timed_tap(&mut self, at: TouchPoint, settling: Settling) -> Result<Response> {
        lock(&self.rig).timed_tap(self.locate(at)?, self.corners(), settling)
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        let key = |letter: char| if letter == '\n' { lessons::ENTER.to_owned() } else { letter.to_string() };
        match self.partner(Ability::Text) {
            Ok(partner) => partner.type_text(text),
            Err(_) => self.type_keys(&text.chars().map(key).collect::<Vec<_>>()),
        }
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match (self.partner(key.ability()), key) {
            (Ok(partner), _) => partner.press(key),
            (_, Key::Back) => self.touch(Gesture::back(self.area)),
            (_, Key::Home) => self.touch(Gesture::home(self.area)),
            (_, Key::Enter) => self.type_keys(&[lessons::ENTER.to_owned()]),
            (_, Key::Delete) => self.type_keys(&[lessons::DELETE.to_owned()]),
            (Err(unsupported), _) => Err(unsupported),
        }
    }

    fn launch(&mut self, app: &str) -> Result<()> {
        match self.partner(Ability::Launch) {
            Ok(partner) => partner.launch(app),
            Err(_) => self.launch_by_icon(app),
        }
    }

    fn hierarchy(&mut self) -> Result<String> {
        self.partner(Ability::Hierarchy)?.hierarchy()
    }

    fn install(&mut self, package: &Path) -> Result<()> {
        self.partner(Ability::Install)?.install(package)
    }

    fn stop(&mut self, app: &str) -> Result<()> {
        self.partner(Ability::Stop)?.stop(app)
    }

    fn clear_data(&mut self, app: &str) -> Result<()> {
        self.partner(Ability::ClearData)?.clear_data(app)
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        self.partner(Ability::OpenLink)?.open_link(url)
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        self.partner(Ability::Foreground)?.foreground()
    }

    fn crashes(&mut self) -> Result<Vec<Crash>> {
        self.partner(Ability::Crashes)?.crashes()
    }

    fn alert(&mut self) -> Result<Option<Alert>> {
        self.partner(Ability::Alerts)?.alert()
    }

    fn answer_alert(&mut self, button: &str) -> Result<()> {
        self.partner(Ability::Alerts)?.answer_alert(button)
    }
}

fn lock(rig: &Mutex<Rig>) -> MutexGuard<'_, Rig> {
    rig.lock().unwrap_or_else(PoisonError::into_inner)
}
