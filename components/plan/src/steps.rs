//! What can be done on a screen, and the touch that does it.

use tapmend_ui::Direction;

use crate::guard::{Guard, Refusal};
use crate::scene::{Control, Role, Scene, Source};
use crate::{Action, Point, Step, Target};

pub const BACK_KEY: u32 = 4;
pub const MENU_KEY: u32 = 82;

/// What suits an input whose words include one of these. The addresses and numbers are reserved for examples.
const SAMPLES: [(&str, &str); 7] = [
    ("mail 邮箱 郵箱 メール correo", "tester@example.com"),
    ("phone mobile 手机 电话 電話 teléfono telefon", "2025550123"),
    ("url website 网址", "https://example.com"),
    ("zip postal 邮编", "10001"),
    ("date birth 日期", "2000-01-01"),
    ("amount quantity number price count 金额 数量", "1"),
    ("name 姓名 nombre", "Alex"),
];
/// Guessing at these can lock an account.
const SECRETS: &str =
    "password passcode pin cvv cvc otp verification 密码 密碼 验证码 パスワード 비밀번호 contraseña passwort senha";

/// An action that means the same in every observation. A number is a control's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    Tap(u64),
    LongPress(u64),
    Fill(u64),
    Swipe(Direction),
    Back,
    Menu,
    Wait,
    Restart,
}

impl Deed {
    pub fn control(self) -> Option<u64> {
        match self {
            Self::Tap(key) | Self::LongPress(key) | Self::Fill(key) => Some(key),
            _ => None,
        }
    }

    pub fn is_scroll(self) -> bool {
        matches!(self, Self::Swipe(Direction::Up | Direction::Down))
    }

    /// Every touch of a control passes the guard here, in a replay too.
    pub fn step(self, scene: &Scene, guard: &Guard) -> Result<Step, Refusal> {
        let plain = |action, description: &str| Ok(Step { action, description: description.to_owned(), target: None });
        let key = match self {
            Self::Tap(key) | Self::LongPress(key) | Self::Fill(key) => key,
            Self::Swipe(direction) => {
                return plain(swipe(scene, direction), &format!("swipe {direction:?}").to_lowercase());
            }
            Self::Back => return plain(Action::Key(BACK_KEY), "press Back"),
            Self::Menu => return plain(Action::Key(MENU_KEY), "press Menu"),
            Self::Wait => return plain(Action::Wait, "wait"),
            Self::Restart => return plain(Action::Restart, "restart the app"),
        };
        let control = scene.control(key).ok_or(Refusal::OutOfReach)?;
        let (point, label) = (guard.vet(scene, control)?, scene.label(control));
        let (action, description) = match self {
            Self::Fill(_) => {
                let text = sample(scene, control).ok_or(Refusal::OutOfReach)?;
                (Action::Fill((point, text.to_owned())), format!("type {text:?} into {label}"))
            }
            Self::LongPress(_) => (Action::LongPress(point), format!("long-press {label}")),
            _ => (Action::Tap(point), format!("tap {label}")),
        };
        let path = match (control.source, scene.describing_tree()) {
            (Source::Element(element), Some(tree)) => Some(tree.screen.path(element)),
            (Source::Mark(mark), None) => Some(format!("/hierarchy/*[{}]", mark + 1)),
            _ => None,
        };
        let target = Target { bounds: control.bounds, label, path, is_button: control.role == Role::Button };
        Ok(Step { action, description, target: Some(target) })
    }
}

/// Short enough that no row is skipped when the list glides on, and clear of the edges' system gestures.
fn swipe(scene: &Scene, direction: Direction) -> Action {
    let at = |(across, down)| Point { x: scene.frame.width * across / 100, y: scene.frame.height * down / 100 };
    let (from, to) = match direction {
        Direction::Up => ((50, 75), (50, 28)),
        Direction::Down => ((50, 28), (50, 75)),
        Direction::Left => ((80, 50), (20, 50)),
        Direction::Right => ((20, 50), (80, 50)),
    };
    Action::Swipe((at(from), at(to)))
}

/// None for a secret, and for an input that already holds the user's text.
fn sample(scene: &Scene, control: &Control) -> Option<&'static str> {
    let words = input_words(scene, control);
    let is_filled = match (control.source, &scene.tree) {
        (Source::Element(element), Some(tree)) => {
            !["", &tree.screen[element].hint].contains(&&*tree.screen[element].text)
        }
        _ => false,
    };
    let fitting = SAMPLES.iter().find(|(cues, _)| cues.split(' ').any(|cue| words.contains(cue)));
    (!is_filled && !is_secret(scene, control)).then(|| fitting.map_or("test", |(_, sample)| sample))
}

pub fn is_secret(scene: &Scene, input: &Control) -> bool {
    let words = input_words(scene, input);
    // "pin" is also part of "shipping".
    let has = |cue: &str| match cue.len() {
        ..4 => words.split(|c: char| !c.is_alphabetic()).any(|word| word == cue),
        _ => words.contains(cue),
    };
    SECRETS.split(' ').any(has)
}

/// The input's own words, and the caption before it or just above.
fn input_words(scene: &Scene, input: &Control) -> String {
    let mut words = vec![scene.caption(input)];
    if let (Source::Element(element), Some(tree)) = (input.source, &scene.tree) {
        let element = &tree.screen[element];
        words.extend([&element.hint, &element.description, element.short_id()]);
        words.extend(element.password.then_some("password"));
    }
    let lines = input.bounds.y - scene.dp(20)..input.bounds.bottom();
    words.extend(scene.captions().filter(|(bounds, _)| lines.contains(&bounds.centre().1)).map(|(_, text)| text));
    words.join(" ").to_lowercase()
}
