//! A simulated app: pages of rows, drawn as pixels, with a detector that is a little unsteady.

use std::collections::{BTreeSet, HashMap};
use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;
use tapmend_plan::{
    Abilities, Action, Cause, Decision, Exploration, Frame, Hierarchy, Mark, Observation, Reading, Risk, Settings,
    Step, Strategy,
};
use tapmend_ui::Rect;

pub const WIDTH: i32 = 180;
pub const HEIGHT: i32 = 390;
const TOP: i32 = 40;
const ROW: i32 = 30;

#[derive(Clone, Default)]
pub struct Row {
    pub text: String,
    pub icon: Option<Risk>,
    /// The page that it opens.
    pub opens: Option<String>,
}

#[derive(Default)]
pub struct App {
    pub pages: HashMap<String, Vec<Row>>,
    pub has_hierarchy: bool,
    pub ignores_back_key: bool,
    /// Words that the detector misses.
    pub overlooked: &'static str,
    pub visited: BTreeSet<String>,
    /// Every row tapped, and every text typed.
    pub log: Vec<String>,
    pub steps: Vec<Step>,
    /// Pages with their scroll positions.
    stack: Vec<(String, i32)>,
    words: Vec<(Rect, String)>,
    ticks: u64,
    is_frozen: bool,
}

#[derive(Debug, PartialEq)]
pub enum End {
    Finished,
    Frozen,
    Crashed,
    OutOfActions,
}

pub fn settings(strategy: Strategy, seed: u64) -> Settings {
    Settings {
        strategy,
        seed,
        abilities: Abilities { text: true, back_key: true, menu_key: false, key_codes: false },
        allowed_risks: Vec::new(),
        allowed_texts: Vec::new(),
        avoided_texts: Vec::new(),
        read_everything: seed.is_multiple_of(2),
        keep_going: false,
        earlier_model: None,
    }
}

/// A word that no other number gives.
pub fn word(number: usize) -> String {
    format!("Q{}", String::from_iter(number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'q'))))
}

impl App {
    /// A row is `TEXT` or `TEXT>PAGE`. Text that starts with `[` is an input, and `#` an icon for Delete.
    pub fn page(mut self, name: &str, rows: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let row = |written: &str| {
            let (text, opens) =
                written.split_once('>').map_or((written, None), |(text, page)| (text, Some(page.into())));
            Row { text: text.to_owned(), icon: text.starts_with('#').then_some(Risk::Delete), opens }
        };
        self.pages.insert(name.to_owned(), rows.into_iter().map(|written| row(written.as_ref())).collect());
        self
    }

    pub fn explore(&mut self, settings: Settings, actions: usize) -> (Exploration, End) {
        let mut planner = Exploration::open(settings).unwrap();
        let end = self.run(&mut planner, actions);
        (planner, end)
    }

    /// Launches the app and does as the planner says.
    pub fn run(&mut self, planner: &mut Exploration, actions: usize) -> End {
        let mut cause = Cause::Launch;
        self.steps.clear();
        for _ in 0..actions {
            if cause == Cause::Launch {
                (self.stack, self.is_frozen) = (vec![("Home".to_owned(), 0)], false);
            }
            planner.see(&self.observe(), cause);
            let step = match self.next_step(planner) {
                Ok(step) => step,
                Err(end) => return end,
            };
            cause = if step.action == Action::Restart { Cause::Launch } else { Cause::Action };
            self.act(&step.action);
            self.steps.push(step);
            match self.stack.last() {
                Some((page, _)) if page == "crash" => {
                    planner.derailed();
                    return End::Crashed;
                }
                Some((page, _)) => _ = self.visited.insert(page.clone()),
                None => {
                    planner.derailed();
                    cause = Cause::Launch;
                }
            }
        }
        End::OutOfActions
    }

    pub fn next_step(&self, planner: &mut Exploration) -> Result<Step, End> {
        loop {
            match planner.decide() {
                Decision::Act(step) => return Ok(step),
                Decision::Read(boxes) => planner.read(boxes.iter().map(|bounds| self.read(*bounds)).collect()),
                Decision::Finished => return Err(End::Finished),
                Decision::Frozen => return Err(End::Frozen),
            }
        }
    }

    fn act(&mut self, action: &Action) {
        let (page, scroll) = self.stack.last().unwrap().clone();
        let rows = self.rows(&page);
        match action {
            _ if self.is_frozen => {}
            Action::Key(4) if !self.ignores_back_key => _ = self.stack.pop(),
            Action::Tap(at) if at.y < TOP && at.x < 24 && self.stack.len() > 1 => _ = self.stack.pop(),
            Action::Fill((_, text)) => self.log.push(text.clone()),
            Action::Tap(at) if at.y >= TOP => {
                let Some(row) = rows.get(((at.y - TOP + scroll) / ROW) as usize) else { return };
                self.log.push(row.text.clone());
                match row.opens.as_deref() {
                    Some("freeze") => self.is_frozen = true,
                    Some(page) => self.stack.push((page.to_owned(), 0)),
                    None => {}
                }
            }
            Action::Swipe((from, to)) => {
                let furthest = (rows.len() as i32 * ROW + TOP - HEIGHT).max(0);
                self.stack.last_mut().unwrap().1 = (scroll + (from.y - to.y) * 9 / 8).clamp(0, furthest);
            }
            _ => {}
        }
    }

    /// The page named Feed has other rows each time that it is looked at.
    fn rows(&self, page: &str) -> Vec<Row> {
        let post = |row| Row { text: word(self.ticks as usize * 100 + row), icon: None, opens: Some("Post".into()) };
        if page == "Feed" { (0..40).map(post).collect() } else { self.pages.get(page).cloned().unwrap_or_default() }
    }

    pub fn observe(&mut self) -> Observation {
        self.ticks += 1;
        let (page, scroll) = self.stack.last().unwrap().clone();
        let (mut frame, mut marks, mut dump) = (blank_frame(), Vec::new(), String::new());
        let (mut words, mut noise) = (Vec::new(), Rng::with_seed(self.ticks));
        let mut show = |text: &str, kind: &str, [x, y]: [i32; 2], icon: Option<Risk>| {
            let bounds = Rect { x, y, width: if kind == "icon" { 12 } else { 60 }, height: 10 };
            draw(&mut frame, bounds, text);
            let bounds = Rect { x: x - noise.i32(0..2), width: bounds.width + 1, ..bounds };
            let mark = Mark { bounds, kind: kind.to_owned(), tappable: y > TOP || kind == "icon", icon };
            marks.extend((text != self.overlooked).then_some(mark));
            words.push((bounds, text.to_owned()));
        };
        let mut node = |class: &str, text: &str, clickable: bool, [left, top, right, bottom]: [i32; 4]| {
            let bounds = format!("[{left},{top}][{right},{bottom}]");
            dump += &format!(r#"<node class="{class}" text="{text}" clickable="{clickable}" bounds="{bounds}"/>"#);
        };
        show(&self.ticks.to_string(), "text", [110, 1], None);
        show(&page, "text", [60, 18], None);
        node("TextView", &page, false, [60, 18, 120, 28]);
        if self.stack.len() > 1 {
            show("arrow", "icon", [6, 18], None);
            node("ImageButton", "", true, [0, 12, 24, 36]);
        }
        for (row, top) in self.rows(&page).iter().zip((TOP - scroll..).step_by(ROW as usize)) {
            if (TOP - 10..HEIGHT - 24).contains(&top) {
                let (kind, class, text) = match row.text.chars().next() {
                    Some('[') => ("input", "EditText", ""),
                    Some('#') => ("icon", "ImageButton", ""),
                    _ => ("text", "TextView", row.text.as_str()),
                };
                show(&row.text, kind, [20, top + 10], row.icon);
                node(class, text, true, [0, top.max(TOP), WIDTH, top + ROW]);
                if kind == "text" {
                    show("chevron", "icon", [160, top + 10], None);
                }
            }
        }
        self.words = words;
        let dump = format!(
            r#"<hierarchy><node class="FrameLayout" bounds="[0,0][{WIDTH},{HEIGHT}]">{dump}</node></hierarchy>"#
        );
        let hierarchy = self.has_hierarchy.then_some(Hierarchy { dump, pixels_per_unit: 1.0 });
        Observation { frame, marks, hierarchy, activity: None }
    }

    /// The reader knows no Greek.
    fn read(&self, bounds: Rect) -> Reading {
        let (_, text) = self.words.iter().find(|(known, _)| known.contains(bounds.centre())).unwrap();
        if text.contains(|c| ('α'..='ω').contains(&c)) { Reading::Unread } else { Reading::Text(text.clone()) }
    }
}

pub fn blank_frame() -> Frame {
    Frame { width: WIDTH as u32, height: HEIGHT as u32, pixels: vec![255; (WIDTH * HEIGHT * 3) as usize] }
}

/// Fills the box with a pattern that only this text has.
pub fn draw(frame: &mut Frame, bounds: Rect, text: &str) {
    let mut pattern = Rng::with_seed(FxBuildHasher.hash_one(text));
    for y in bounds.y..bounds.bottom() {
        for x in (bounds.x..bounds.right()).step_by(2).filter(|_| pattern.u8(..3) == 0) {
            frame.pixels[((y * WIDTH + x) * 3) as usize..][..6].fill(0);
        }
    }
}
