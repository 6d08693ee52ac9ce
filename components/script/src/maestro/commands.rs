//! What Maestro's commands do to the app.

use tapmend_ui::Direction;

use super::runner::Runner;
use super::tree::{Entry, Node};
use crate::Kind;

/// The keys that traces know, and Maestro's names for them.
pub(super) const KEYS: [(&str, &str); 6] = [
    ("back", "Back"),
    ("enter", "Enter"),
    ("home", "Home"),
    ("tab", "Tab"),
    ("del", "Backspace"),
    ("menu", "Remote Menu"),
];

/// Commands that leave the screen as it is.
const IDLE: &str = "assertTrue assertNoDefectsWithAI assertScreenshot assertWithAI assertDarkMode assertLightMode \
    extractTextWithAI clearKeychain hideKeyboard setPermissions takeScreenshot setLocation setClipboard evalScript \
    runScript waitForAnimationToEnd travel startRecording stopRecording addMedia";
/// Commands that may change it in a way that the flow does not tell.
const OPAQUE: &str =
    "openLink openBrowser setOrientation setAirplaneMode toggleAirplaneMode setDarkMode toggleDarkMode";

impl<'a> Runner<'a> {
    pub fn command(&mut self, item: &'a Node) {
        let entry = item.entries().first();
        let argument = entry.map_or(item, |entry| &entry.value);
        let name = match entry.map(Entry::name) {
            Some("action") | None => argument.text().unwrap_or_default(),
            Some(name) => name,
        };
        if let Some(extra) = item.entries().get(1) {
            let message = format!("`{}` is beside its command; indent it further", extra.name().escape_debug());
            self.defect(extra.key.span, message);
        }
        self.context.optional |= argument.is("optional", "true");
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        match (name, entry) {
            ("tapOn" | "doubleTapOn" | "longPressOn", Some(entry)) => self.tap(entry),
            ("assertVisible" | "copyTextFrom", Some(entry)) => self.find(Kind::Check, entry),
            ("assertNotVisible", Some(entry)) => self.find(Kind::CheckAbsent, entry),
            ("extendedWaitUntil", Some(_)) => {
                self.find_within(Kind::Wait, argument, "visible");
                self.find_within(Kind::CheckAbsent, argument, "notVisible");
            }
            ("scrollUntilVisible", Some(_)) => self.find_within(Kind::ScrollTo, argument, "element"),
            ("swipe", Some(_)) => {
                self.find_within(Kind::Check, argument, "from");
                self.step(Kind::Swipe(direction(argument)), None);
            }
            ("runFlow" | "retry", Some(entry)) => self.run_flow(&entry.value),
            ("repeat", Some(_)) => self.repeat(argument),
            _ => {
                self.env.spend(argument);
                let app = entry.and_then(|_| argument.text().or_else(|| argument.get("appId")?.text()));
                let is_own =
                    app.is_none() || self.flows.iter().any(|it| it.header.get("appId").and_then(|it| it.text()) == app);
                let kind = match name {
                    "launchApp" if is_own && (self.steps.is_empty() || !argument.is("stopApp", "false")) => {
                        Kind::Launch
                    }
                    "stopApp" | "killApp" | "clearState" if is_own => Kind::Close,
                    "launchApp" | "stopApp" | "killApp" | "clearState" => Kind::Opaque,
                    "back" => Kind::Key("back".into()),
                    "pressKey" => key(argument),
                    "scroll" => Kind::Swipe(Some(Direction::Up)),
                    "inputText" | "eraseText" | "pasteText" => Kind::Type,
                    _ if name.starts_with("inputRandom") => Kind::Type,
                    _ if is_among(OPAQUE) => Kind::Opaque,
                    _ if is_among(IDLE) || name == "hide keyboard" => {
                        if name == "runScript" {
                            self.env.spend_all();
                        }
                        return self.keep_calls();
                    }
                    _ => {
                        self.notice(
                            item.span,
                            "this command is not one that tapmend knows, and is not followed".into(),
                        );
                        Kind::Opaque
                    }
                };
                self.step(kind, None);
            }
        }
    }

    /// A trace cannot tell what a second tap does, or one at a chosen point of the element.
    fn tap(&mut self, entry: &Entry) {
        let has = |option| entry.value.get(option).is_some();
        let kind = if entry.name() == "longPressOn" { Kind::LongPress } else { Kind::Tap };
        self.find(if has("point") { Kind::Check } else { kind }, entry);
        if has("point") || has("repeat") || entry.name() == "doubleTapOn" {
            self.step(Kind::Opaque, None);
        }
    }

    fn find_within(&mut self, kind: Kind, argument: &Node, name: &str) {
        argument.entry(name).into_iter().for_each(|entry| self.find(kind.clone(), entry));
    }

    pub fn find(&mut self, kind: Kind, entry: &Entry) {
        if let Some(target) = self.target(entry) {
            let outer = self.context;
            self.context.optional |= entry.value.is("optional", "true");
            self.step(kind, Some(target));
            self.context = outer;
        }
    }
}

fn key(argument: &Node) -> Kind {
    let name = argument.text().or_else(|| argument.get("key")?.text()).unwrap_or_default();
    KEYS.iter()
        .find(|(_, known)| known.eq_ignore_ascii_case(name))
        .map_or(Kind::Opaque, |(key, _)| Kind::Key((*key).into()))
}

fn direction(swipe: &Node) -> Option<Direction> {
    let point = |name| {
        let (x, y) = swipe.get(name)?.text()?.split_once(',')?;
        let [x, y] = [x, y].map(|number| number.trim().trim_end_matches('%').parse::<f64>().ok());
        x.zip(y)
    };
    let all = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
    let named = all.into_iter().find(|direction| swipe.is("direction", &format!("{direction:?}")));
    named.or_else(|| Some(Direction::between(point("start")?, point("end")?)))
}
