use serde::{Deserialize, Serialize};

use crate::Screen;

/// Something done to a screen. Elements are indices into that screen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Tap(usize),
    LongPress(usize),
    Type {
        element: usize,
        text: String,
    },
    /// A hardware key in lower case: `back`, `menu`, `home`, `enter`, or an Android key code in digits.
    Key(String),
    /// The way the finger moves.
    Swipe(Direction),
    /// Anything else that may have changed the screen, such as a restart or a system event. Never replayed.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

const KEY_CODES: [(&str, u32); 8] =
    [("home", 3), ("back", 4), ("tab", 61), ("space", 62), ("enter", 66), ("del", 67), ("menu", 82), ("search", 84)];

impl Action {
    /// A key by name (`MENU`, `KEYCODE_MENU`) or by Android key code (`82`).
    pub fn key(written: &str) -> Self {
        let written = written.trim().to_lowercase();
        let name = written.strip_prefix("keycode_").unwrap_or(&written);
        let known = KEY_CODES.iter().find(|(_, code)| name.parse() == Ok(*code));
        Self::Key(known.map_or(name, |(name, _)| name).to_owned())
    }

    /// The Android code of the key held by `Action::Key`.
    pub fn key_code(key: &str) -> Option<u32> {
        KEY_CODES.iter().find(|(name, _)| *name == key).map(|(_, code)| *code).or_else(|| key.parse().ok())
    }

    /// The action in words, such as `tap "Delete"`. Typed text is left out.
    pub fn describe(&self, screen: &Screen) -> String {
        let name = |element: usize| match screen.caption(element) {
            caption if caption.chars().any(char::is_alphanumeric) && !screen[element].is_input() => {
                format!("{:?}", caption.chars().take(40).collect::<String>())
            }
            _ if screen[element].id.is_empty() => screen[element].short_class().to_owned(),
            _ => screen[element].short_id().escape_debug().to_string(),
        };
        match self {
            Self::Tap(element) => format!("tap {}", name(*element)),
            Self::LongPress(element) => format!("long-press {}", name(*element)),
            Self::Type { element, .. } => format!("type into {}", name(*element)),
            Self::Key(key) => format!("press the {} key", key.escape_debug()),
            Self::Swipe(direction) => format!("swipe {direction:?}").to_lowercase(),
            Self::Other => "another event".to_owned(),
        }
    }

    /// The same action on another element.
    pub fn on(&self, element: usize) -> Self {
        match self {
            Self::Tap(_) => Self::Tap(element),
            Self::LongPress(_) => Self::LongPress(element),
            Self::Type { text, .. } => Self::Type { element, text: text.clone() },
            Self::Key(_) | Self::Swipe(_) | Self::Other => self.clone(),
        }
    }

    pub fn element(&self) -> Option<usize> {
        match *self {
            Self::Tap(element) | Self::LongPress(element) | Self::Type { element, .. } => Some(element),
            Self::Key(_) | Self::Swipe(_) | Self::Other => None,
        }
    }
}

impl Direction {
    pub fn between(from: (f64, f64), to: (f64, f64)) -> Self {
        let (across, down) = (to.0 - from.0, to.1 - from.1);
        match (across.abs() > down.abs(), across > 0.0, down > 0.0) {
            (true, true, _) => Self::Right,
            (true, false, _) => Self::Left,
            (false, _, true) => Self::Down,
            (false, _, false) => Self::Up,
        }
    }
}
