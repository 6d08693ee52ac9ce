//! Decides whether a control is safe to touch, and where.

use tapmend_ui::risk::{self, Answer, answer_of_text, confirmed_risk, risk_of_text};
use tapmend_ui::{Element, Platform, Rect, Screen};

use crate::pixels::{grown, touches};
use crate::scene::{Control, Role, Scene, Sighted, Source, Tree};
use crate::{Point, Reading, Reason, Risk, Settings};

/// Phones and browsers give a touch this near to a control to that control.
const FINGER_DP: i32 = 12;
/// The widest gap between an icon and its caption, or a title and its subtitle.
const CAPTION_GAP_DP: i32 = 16;
/// An arrow beside two lines of text may lie this far from either.
const LINE_SLACK_DP: i32 = 6;
/// How far above its buttons a dialog's question may be.
const QUESTION_REACH_DP: i32 = 200;
/// Shares of a control's width and height at which it may be touched, best first.
const AIMS: [(i32, i32); 5] = [(50, 50), (25, 50), (75, 50), (50, 20), (10, 80)];

pub struct Guard {
    allowed_risks: Vec<Risk>,
    allowed_texts: Vec<String>,
    avoided_texts: Vec<String>,
}

pub enum Refusal {
    Avoid(Reason),
    /// It is cut off, lies under something else, or is too near to something risky.
    OutOfReach,
    /// These marks must be read first.
    Read(Vec<usize>),
}

impl Guard {
    pub fn new(settings: &Settings) -> Self {
        let folded = |texts: &[String]| texts.iter().map(|text| fold(text)).filter(|text| !text.is_empty()).collect();
        Self {
            allowed_risks: settings.allowed_risks.clone(),
            allowed_texts: folded(&settings.allowed_texts),
            avoided_texts: folded(&settings.avoided_texts),
        }
    }

    /// The point to touch.
    pub fn vet(&self, scene: &Scene, control: &Control) -> Result<Point, Refusal> {
        let point = match (control.source, &scene.tree) {
            (Source::Element(element), Some(tree)) => self.vet_element(scene, tree, element, control.bounds)?,
            (Source::Mark(mark), _) => self.vet_mark(scene, mark)?,
            (Source::Element(_), None) => return Err(Refusal::OutOfReach),
        };
        self.vet_question(scene, control)?;
        Ok(Point { x: point.0, y: point.1 })
    }

    /// The button that declines, or else one that agrees to something harmless.
    pub fn answer_alert(&self, question: &str, buttons: &[String]) -> Option<String> {
        let declines = buttons.iter().find(|button| answer_of_text(button) == Some(Answer::Decline));
        let is_safe = |button: &&String| self.judge(button).or_else(|| self.judge_question(question)).is_none();
        declines.or_else(|| buttons.iter().find(is_safe)).cloned()
    }

    fn vet_element(&self, scene: &Scene, tree: &Tree, element: usize, bounds: Rect) -> Result<(i32, i32), Refusal> {
        let (screen, caption) = (&tree.screen, tree.screen.caption(element));
        if let Some(reason) = self.judge_element(screen, element) {
            return Err(Refusal::Avoid(reason));
        }
        if !screen[element].is_input() && !self.is_known_safe(caption) {
            // A label that takes no taps itself may pass them to a row that the dump does not show.
            let row = grown(bounds, scene.frame.width, scene.dp(CAPTION_GAP_DP));
            let is_risky = |(other, words): (Rect, &str)| touches(other, row) && self.judge(words).is_some();
            if !screen.takes_taps(element) && scene.captions().any(is_risky) {
                return Err(Refusal::OutOfReach);
            }
            // What is drawn on it counts too, since an icon or a picture of a word need have no label.
            let is_own = |mark: &Sighted| {
                bounds.contains(mark.bounds.centre()) && tree.at(mark.bounds.centre()) == Some(element)
            };
            // With no label and no icon found, nothing has said what it does.
            if caption.is_empty() && !screen[element].checkable && !scene.marks.iter().any(is_own) {
                return Err(Refusal::Avoid(Reason::Unread));
            }
            let has_words = screen.subtree(element).any(|part| screen[part].text.contains(char::is_alphabetic));
            let counts = |mark: &Sighted| is_own(mark) && (!has_words || mark.icon.is_some());
            self.vet_marks(scene, (0..scene.marks.len()).filter(|&mark| counts(&scene.marks[mark])).collect())?;
        }
        // Which of two overlapping controls takes a touch is not always the one that a dump lists last.
        let is_rival =
            |&other: &usize| !screen.subtree(other).contains(&element) && touches(tree.bounds(other), bounds);
        let rivals = tree.controls().filter(is_rival).filter(|&other| self.judge_element(screen, other).is_some());
        let icons = scene.marks.iter().filter(|mark| self.unless_allowed(mark.icon).is_some()).map(|mark| mark.bounds);
        let icons = icons.filter(|icon| tree.at(icon.centre()) != Some(element));
        let margin = scene.dp(FINGER_DP);
        let dangers: Vec<Rect> =
            rivals.map(|it| tree.bounds(it)).chain(icons).map(|it| grown(it, margin, margin)).collect();
        let aims =
            AIMS.map(|(across, down)| (bounds.x + bounds.width * across / 100, bounds.y + bounds.height * down / 100));
        let is_clear = |aim: &(i32, i32)| tree.at(*aim) == Some(element) && !dangers.iter().any(|it| it.contains(*aim));
        aims.into_iter().find(is_clear).ok_or(Refusal::OutOfReach)
    }

    /// Pixels do not show where a control ends, so everything that may be part of the same one is judged.
    fn vet_mark(&self, scene: &Scene, index: usize) -> Result<(i32, i32), Refusal> {
        let (mark, point) = (&scene.marks[index], scene.marks[index].bounds.centre());
        if mark.bounds.bottom() >= scene.frame.bottom() - scene.dp(1) && mark.bounds.height < scene.dp(32) {
            return Err(Refusal::OutOfReach);
        }
        self.vet_marks(scene, vec![index])?;
        let stands_alone = self.is_known_safe(mark.text()) || (mark.kind == "button" && !mark.text().is_empty());
        let (finger, gap) = (scene.dp(FINGER_DP), scene.dp(CAPTION_GAP_DP));
        let is_part = |other: &Sighted| {
            let on_line = touches(grown(mark.bounds, scene.frame.width, scene.dp(LINE_SLACK_DP)), other.bounds);
            // An icon leads its row or stands by its caption, while one at the row's end is a control of its own.
            let is_kin = match other.may_hold_words(scene.frame) {
                true => on_line || touches(grown(mark.bounds, 0, gap), other.bounds),
                false if mark.may_hold_words(scene.frame) => {
                    (on_line && other.bounds.x < mark.bounds.x) || touches(grown(mark.bounds, gap, gap), other.bounds)
                }
                false => false,
            };
            let is_inside = mark.bounds.contains(other.bounds.centre());
            grown(other.bounds, finger, finger).contains(point) || is_inside || (is_kin && !stands_alone)
        };
        let parts = (0..scene.marks.len()).filter(|&other| other != index && is_part(&scene.marks[other]));
        match self.vet_marks(scene, parts.collect()) {
            Err(Refusal::Avoid(_)) => Err(Refusal::OutOfReach),
            verdict => verdict.map(|()| point),
        }
    }

    fn vet_marks(&self, scene: &Scene, marks: Vec<usize>) -> Result<(), Refusal> {
        let reason = |mark: &Sighted| match &mark.reading {
            Some(Reading::Text(text)) if self.allowed_texts.contains(&fold(text)) => None,
            _ if self.unless_allowed(mark.icon).is_some() => self.unless_allowed(mark.icon),
            Some(Reading::Text(text)) => self.judge_reading(text),
            Some(Reading::Unread) => Some(Reason::Unread),
            Some(Reading::Blank) => (mark.kind == "text").then_some(Reason::Unread),
            None => None,
        };
        if let Some(reason) = marks.iter().find_map(|&mark| reason(&scene.marks[mark])) {
            return Err(Refusal::Avoid(reason));
        }
        must_read(scene, marks)
    }

    /// Yes is as risky as the words above it. So is any other answer to a question, unless it declines.
    fn vet_question(&self, scene: &Scene, control: &Control) -> Result<(), Refusal> {
        let (caption, is_detected) = (scene.caption(control), matches!(control.source, Source::Mark(_)));
        let confirms = |words: &str| answer_of_text(words) == Some(Answer::Confirm);
        let line = grown(control.bounds, scene.frame.width, scene.dp(LINE_SLACK_DP));
        let is_by_yes = || is_detected && scene.marks.iter().any(|it| touches(line, it.bounds) && confirms(it.text()));
        let says_yes = confirms(caption) || is_by_yes();
        let may_answer = says_yes || control.role == Role::Button || scene.is_dialog();
        if !may_answer || control.role == Role::Input || self.is_known_safe(caption) {
            return Ok(());
        }
        let reach = scene.dp(QUESTION_REACH_DP);
        let above = Rect { y: control.bounds.y - reach, height: reach, ..scene.frame };
        let is_above = |bounds: Rect| above.contains(bounds.centre());
        if is_detected && (says_yes || scene.is_dialog()) {
            let is_question = |mark: &Sighted| mark.kind == "text" && !mark.is_covered && is_above(mark.bounds);
            let lines: Vec<usize> = (0..scene.marks.len()).filter(|&mark| is_question(&scene.marks[mark])).collect();
            if lines.iter().any(|&line| scene.marks[line].reading == Some(Reading::Unread)) {
                return Err(Refusal::Avoid(Reason::Unread));
            }
            must_read(scene, lines)?;
        }
        let asks = |words: &str| says_yes || words.contains(['?', '？']);
        let mut questions = scene.captions().filter(|(bounds, words)| is_above(*bounds) && asks(words));
        questions.find_map(|(_, words)| self.judge_question(words)).map_or(Ok(()), |reason| Err(Refusal::Avoid(reason)))
    }

    fn judge_element(&self, screen: &Screen, element: usize) -> Option<Reason> {
        if screen[element].is_input() || self.is_known_safe(screen.caption(element)) {
            return None;
        }
        let parts = screen.subtree(element).filter(|&part| screen.tap_owner(part) == element).map(|part| &screen[part]);
        let mut words = parts.flat_map(|part| [part.text.as_str(), &part.description, part.short_id()]);
        words
            .find_map(|text| self.judge(text))
            .or_else(|| self.unless_allowed(confirmed_risk(screen, element).map(convert)))
    }

    /// Each line is tried alone, and again with the letters that a reader confuses put right.
    fn judge_reading(&self, text: &str) -> Option<Reason> {
        let mended = text.replace(['I', '1', '|'], "l").replace('0', "o").replace("rn", "m");
        [text, &mended, &text.to_lowercase()]
            .into_iter()
            .flat_map(|it| it.lines().chain([it]))
            .find_map(|it| self.judge(it))
    }

    fn judge(&self, text: &str) -> Option<Reason> {
        // An allowed deed may come with another, as in "Delete and send".
        let risky = |text: &str| self.unless_allowed(risk_of_text(text).map(convert));
        let first = || risk_of_text(text).and_then(|_| risky(text).or_else(|| text.split(' ').find_map(risky)));
        self.listed(text).or_else(first)
    }

    fn judge_question(&self, question: &str) -> Option<Reason> {
        let element = |text: &str| Element { text: text.to_owned(), clickable: true, ..Element::default() };
        let dialog = Screen::new(Platform::Android, String::new(), vec![element(question), element("Yes")]);
        self.listed(question).or_else(|| self.unless_allowed(confirmed_risk(&dialog, 1).map(convert)))
    }

    fn listed(&self, text: &str) -> Option<Reason> {
        self.avoided_texts.iter().find(|listed| fold(text).contains(*listed)).cloned().map(Reason::Listed)
    }

    fn is_known_safe(&self, caption: &str) -> bool {
        let declines = answer_of_text(caption) == Some(Answer::Decline) && self.judge(caption).is_none();
        declines || self.allowed_texts.contains(&fold(caption))
    }

    fn unless_allowed(&self, risk: Option<Risk>) -> Option<Reason> {
        risk.filter(|risk| !self.allowed_risks.contains(risk)).map(Reason::Risky)
    }
}

fn must_read(scene: &Scene, mut marks: Vec<usize>) -> Result<(), Refusal> {
    marks.retain(|&mark| scene.marks[mark].reading.is_none() && scene.marks[mark].may_hold_words(scene.frame));
    if marks.is_empty() { Ok(()) } else { Err(Refusal::Read(marks)) }
}

fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn convert(risk: risk::Risk) -> Risk {
    match risk {
        risk::Risk::Pay => Risk::Pay,
        risk::Risk::Delete => Risk::Delete,
        risk::Risk::Send => Risk::Send,
        risk::Risk::Call => Risk::Call,
        risk::Risk::LogOut => Risk::LogOut,
    }
}
