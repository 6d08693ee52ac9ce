//! What AppiumLibrary's keywords do to the app, from version 1.4 to 3.2.

use tapmend_ui::{Action, Direction, Platform, Strategy};

use super::arguments::Arguments;
use super::reference::normalize;
use super::runner::{Runner, doubt};
use super::write::TextCall;
use crate::source::Span;
use crate::targets::Notation;
use crate::value::Value;
use crate::{Kind, TargetId};

pub(super) struct Keyword {
    does: Does,
    /// The first parameters, as far as any of them matters.
    parameters: &'static [&'static str],
    removed: Option<&'static Removed>,
}

/// A name, the first version without it, and what to use instead.
pub(super) type Removed = (&'static str, (u32, u32), &'static str);

const OLD_PREDICATES: Removed = ("nsp=", (2, 1), "predicate=");
const REMOVED: [(&str, Removed); 15] = [
    ("activateapp", ("Activate App", (2, 0), "Activate Application")),
    ("stopapp", ("Stop App", (2, 0), "Stop Application")),
    ("removeapp", ("Remove App", (2, 0), "Remove Application")),
    ("backgroundapp", ("Background App", (3, 0), "Background Application")),
    ("clickapoint", ("Click A Point", (3, 0), "Tap With Positions")),
    ("clickelementatcoordinates", ("Click Element At Coordinates", (3, 0), "Tap With Positions")),
    ("launchapplication", ("Launch Application", (3, 0), "Activate Application")),
    ("quitapplication", ("Quit Application", (3, 0), "Terminate Application")),
    ("clickbutton", ("Click Button", (3, 0), "Click Element")),
    ("pinch", ("Pinch", (3, 0), "Execute Script")),
    ("resetapplication", ("Reset Application", (3, 2), "Terminate Application, then Activate Application")),
    ("elementnameshouldbe", ("Element Name Should Be", (3, 2), "Element Attribute Should Match")),
    ("elementvalueshouldbe", ("Element Value Should Be", (3, 2), "Element Attribute Should Match")),
    ("zoom", ("Zoom", (3, 2), "Execute Script")),
    ("longpress", ("Long Press", (3, 2), "Tap with a duration")),
];

enum Does {
    Nothing,
    Plain(Kind),
    Open,
    /// Finds what its first argument names.
    Find(Kind, Notation),
    /// Finds by visible text, exactly if `exact_match` says so.
    FindText(Kind),
    /// Finds an element and returns it, for use in place of its locator.
    Fetch(Kind),
    /// Finds each of its arguments, and then makes a gesture.
    Gesture(Kind),
    Tap,
    CountXPath,
    Key,
    Swipe,
    Activate,
    SwitchContext,
}

/// `name` is normalized.
pub(super) fn keyword(name: &str) -> Option<Keyword> {
    let element = |kind| (Does::Find(kind, Notation::Prefixed), &["locator"][..]);
    let page_text = |kind| (Does::Find(kind, Notation::Only(Strategy::PageText)), &["text"][..]);
    let plain = |kind| (Does::Plain(kind), &[][..]);
    let (does, parameters): (_, &[&str]) = match name {
        "openapplication" => (Does::Open, &[]),
        "launchapplication" | "resetapplication" => plain(Kind::Launch),
        "closeapplication"
        | "closeallapplications"
        | "quitapplication"
        | "terminateapplication"
        | "stopapplication"
        | "stopapp"
        | "removeapplication"
        | "removeapp" => plain(Kind::Close),
        "activateapplication" | "activateapp" => (Does::Activate, &[]),
        "switchtocontext" => (Does::SwitchContext, &["context_name"]),

        "clickelement" | "tapwithnumberoftaps" => element(Kind::Tap),
        "tap" => (Does::Tap, &["element", "count", "duration", "locator", "x_offset"]),
        "clicktext" => (Does::FindText(Kind::Tap), &["text", "exact_match"]),
        "longpress" => element(Kind::LongPress),
        "inputtext" | "inputpassword" | "inputvalue" | "cleartext" => element(Kind::Type),
        "inputtextintocurrentelement" => plain(Kind::Type),
        "goback" => plain(Kind::Key("back".into())),
        "presskeycode" => (Does::Key, &["keycode", "metastate"]),
        "swipe" | "swipebypercent" | "flick" => {
            (Does::Swipe, &["start_x", "start_y", "end_x", "end_y", "offset_x", "offset_y"])
        }
        "scroll" => (Does::Gesture(Kind::Swipe(None)), &["start_locator", "end_locator"]),
        "draganddrop" => (Does::Gesture(Kind::Opaque), &["locator", "target"]),
        "pinch" | "zoom" => (Does::Gesture(Kind::Opaque), &["locator"]),
        "scrolldown" | "scrollup" => element(Kind::ScrollTo),
        "scrollelementintoview" => (Does::Fetch(Kind::ScrollTo), &["locator"]),

        "waituntilelementisvisible" | "waituntilpagecontainselement" => element(Kind::Wait),
        "waituntilpagecontains" => page_text(Kind::Wait),
        "waituntilpagedoesnotcontainelement" | "pageshouldnotcontainelement" => element(Kind::CheckAbsent),
        "waituntilpagedoesnotcontain" | "pageshouldnotcontaintext" => page_text(Kind::CheckAbsent),
        "pageshouldcontaintext" => page_text(Kind::Check),
        "textshouldbevisible" => (Does::FindText(Kind::Check), &["text", "exact_match"]),
        "expecttext" => (Does::FindText(Kind::Check), &["text", "state", "exact_match"]),
        "expectelement" => (Does::Find(Kind::Check, Notation::Prefixed), &["locator", "state"]),
        "getwebelement" => (Does::Fetch(Kind::Check), &["locator"]),
        "getmatchingxpathcount" | "xpathshouldmatchxtimes" => (Does::CountXPath, &["xpath", "count"]),
        "pageshouldcontainelement"
        | "elementshouldbevisible"
        | "elementshouldbeenabled"
        | "elementshouldbedisabled"
        | "elementshouldcontaintext"
        | "elementshouldnotcontaintext"
        | "elementtextshouldbe"
        | "elementnameshouldbe"
        | "elementvalueshouldbe"
        | "elementattributeshouldmatch"
        | "getelementattribute"
        | "getelementlocation"
        | "getelementrect"
        | "getelementsize"
        | "gettext"
        | "getwebelements" => element(Kind::Check),

        "clickapoint"
        | "clickelementatcoordinates"
        | "clickbutton"
        | "clickalertbutton"
        | "tapwithpositions"
        | "longpresskeycode"
        | "getwebelementinwebelement"
        | "executescript"
        | "executeasyncscript"
        | "executeadbshell"
        | "executeadbshelltimeout"
        | "gotourl"
        | "startactivity"
        | "switchapplication"
        | "switchtoframe"
        | "switchtoparentframe"
        | "switchtowindow"
        | "opennotifications"
        | "landscape"
        | "portrait"
        | "lock"
        | "shake"
        | "touchid" => plain(Kind::Opaque),

        "backgroundapplication"
        | "backgroundapp"
        | "capturepagescreenshot"
        | "deletefile"
        | "getactivity"
        | "getappiumsessionid"
        | "getappiumtimeout"
        | "getcapability"
        | "getcontexts"
        | "getcurrentcontext"
        | "getdevicelocation"
        | "getdevicetime"
        | "getnetworkconnectionstatus"
        | "getsleepbetweenwaitloop"
        | "getsource"
        | "getwindowheight"
        | "getwindowtitle"
        | "getwindowurl"
        | "getwindowwidth"
        | "getwindows"
        | "hidekeyboard"
        | "installapp"
        | "iskeyboardshown"
        | "logsource"
        | "pullfile"
        | "pullfolder"
        | "pushfile"
        | "registerkeywordtorunonfailure"
        | "setappiumtimeout"
        | "setlocation"
        | "setnetworkconnectionstatus"
        | "setsleepbetweenwaitloop"
        | "startscreenrecording"
        | "stopscreenrecording"
        | "toggletouchidenrollment"
        | "waitactivity" => (Does::Nothing, &[]),
        _ => return None,
    };
    let removed = REMOVED.iter().find(|(known, _)| *known == name).map(|(_, removed)| removed);
    Some(Keyword { does, parameters, removed })
}

impl Runner<'_> {
    /// `own_name` is the keyword's name without its prefixes, where it is written out.
    pub fn appium(&mut self, keyword: &Keyword, name: Span, own_name: Option<Span>, cells: &[Span]) -> Value {
        self.layout.has_old_library |= keyword.removed.is_some();
        self.layout.removed.extend(keyword.removed.map(|removed| (name, removed)));
        let parameters = keyword.parameters;
        let arguments = self.arguments(cells, &|name| parameters.contains(&name), false);
        let given = |name: &str| arguments.get(parameters.iter().position(|it| *it == name)?, name);
        let first = parameters.first().and_then(|name| given(name)).unwrap_or_else(Value::unknown);
        let is_absent =
            given("state").and_then(|it| it.known_string()).is_some_and(|it| normalize(&it) == "notvisible");
        let or_absent = |kind: &Kind| if is_absent { Kind::CheckAbsent } else { kind.clone() };
        // The arguments that served as locators.
        let mut located = Vec::new();
        let mut find = |runner: &mut Self, kind: Kind, value: &Value, notation| {
            // Text that a check looks for is an expected value.
            if !matches!((&kind, notation), (Kind::Check | Kind::CheckAbsent, Notation::Only(it)) if it != Strategy::XPath)
            {
                located.push(value.clone());
            }
            runner.locating_step(kind, value, notation, name)
        };
        let mut result = Value::unknown();
        match &keyword.does {
            Does::Nothing => {}
            Does::Plain(kind) => self.step(kind.clone(), None),
            Does::Open => {
                let platform = platform(&arguments);
                self.layout.platforms.extend((!self.layout.platforms.contains(&platform)).then_some(platform));
                self.step(Kind::Launch, None);
            }
            Does::Find(kind, notation) => {
                let target = find(self, or_absent(kind), &first, *notation);
                if *kind == Kind::Wait && *notation != Notation::Prefixed {
                    self.text_call(
                        Kind::Wait,
                        target,
                        &first,
                        own_name,
                        cells.get(..1).filter(|_| arguments.named.is_empty()),
                    );
                }
            }
            Does::FindText(kind) => {
                let strategy = if given("exact_match").is_some_and(|it| is_true(&it)) {
                    Strategy::Text
                } else {
                    Strategy::PartialText
                };
                let target = find(self, or_absent(kind), &first, Notation::Only(strategy));
                if *kind == Kind::Tap {
                    self.text_call(Kind::Tap, target, &first, own_name, Some(cells));
                }
            }
            Does::Fetch(kind) => {
                find(self, kind.clone(), &first, Notation::Prefixed);
                result = first;
            }
            Does::Gesture(kind) => {
                for locator in parameters.iter().filter_map(|name| given(name)) {
                    find(self, Kind::Check, &locator, Notation::Prefixed);
                }
                self.step(kind.clone(), None);
            }
            Does::Tap => match (arguments.get(usize::MAX, "locator").unwrap_or(first), given("duration")) {
                (Value::List(_), _) => self.step(Kind::Opaque, None),
                (locator, duration) => {
                    let kind = if duration.is_some_and(|it| is_long(&it)) { Kind::LongPress } else { Kind::Tap };
                    find(self, kind, &locator, Notation::Prefixed);
                }
            },
            Does::CountXPath => {
                let (count, outer) = (given("count").and_then(|count| count.as_int()), self.doubt);
                // A count of nothing is no failure, unless it is compared.
                self.doubt |= if count.is_none() { doubt::BRANCH } else { 0 };
                let kind = if count == Some(0) { Kind::CheckAbsent } else { Kind::Check };
                find(self, kind, &first, Notation::Only(Strategy::XPath));
                self.doubt = outer;
            }
            Does::Key => match first.known_string().filter(|_| given("metastate").is_none()).map(|it| Action::key(&it))
            {
                Some(Action::Key(key)) => self.step(Kind::Key(key), None),
                _ => self.step(Kind::Opaque, None),
            },
            Does::Swipe => self.step(Kind::Swipe(direction(&arguments)), None),
            Does::Activate => self.step(if self.app_is_running { Kind::Opaque } else { Kind::Launch }, None),
            Does::SwitchContext => {
                self.in_web_view = first.as_str() != Some("NATIVE_APP");
                if self.in_web_view {
                    self.notice(name, "locators in a web context search the page, not the screen, and are not checked");
                }
            }
        }
        // The same value may be given twice, as the locator and as the text.
        for value in arguments.values() {
            match located.iter().position(|locator| locator.is(value)) {
                Some(index) => _ = located.swap_remove(index),
                None => self.scope.spend(value),
            }
        }
        result
    }

    fn locating_step(&mut self, kind: Kind, value: &Value, notation: Notation, name: Span) -> Option<TargetId> {
        if self.in_web_view {
            self.scope.spend(value);
            self.step(Kind::Opaque, None);
            return None;
        }
        if value.as_str().is_some_and(|it| it.starts_with("nsp=")) {
            self.layout.has_old_predicates = true;
            self.layout.removed.insert(name, &OLD_PREDICATES);
        }
        let target = self.target(value, notation, name);
        self.step(kind, target);
        target
    }

    /// Notes a text keyword that could become its element keyword. `cells` are the arguments that would be replaced.
    fn text_call(
        &mut self,
        kind: Kind,
        target: Option<TargetId>,
        text: &Value,
        name: Option<Span>,
        cells: Option<&[Span]>,
    ) {
        if let (Some(target), Some(name), Some(cells @ [first, ..]), Some(&call)) =
            (target, name, cells, self.calls.last())
            && self.scope.spread(*first).is_none()
        {
            let arguments = first.through(cells[cells.len() - 1]);
            self.layout.add_text_call(target, TextCall { kind, call, name, arguments }, text.to_text().passed);
        }
    }
}

/// The `platformName` among the capabilities.
fn platform(arguments: &Arguments) -> Option<Platform> {
    let named = arguments.named.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    let mut capabilities = arguments.positional.iter().filter_map(|it| it.as_str()?.split_once('=')).chain(named);
    match capabilities.find(|(name, _)| *name == "platformName")?.1.to_lowercase().as_str() {
        "android" => Some(Platform::Android),
        "ios" => Some(Platform::Ios),
        _ => None,
    }
}

/// As Robot converts an argument whose default is a Boolean.
fn is_true(value: &Value) -> bool {
    value
        .known_string()
        .is_some_and(|it| !["false", "no", "off", "0", "none", ""].contains(&it.to_lowercase().as_str()))
}

/// Whether a duration such as `2s` or `1500 ms` is a second or more.
fn is_long(duration: &Value) -> bool {
    let written = duration.known_string().map(|it| normalize(&it)).unwrap_or_default();
    let (number, unit) = written.split_at(written.find(char::is_alphabetic).unwrap_or(written.len()));
    let per_second = if unit.starts_with("ms") || unit.starts_with("milli") { 1000.0 } else { 1.0 };
    !unit.is_empty() && number.parse::<f64>().is_ok_and(|number| number >= per_second)
}

/// Older versions call the end of a swipe its offset.
fn direction(arguments: &Arguments) -> Option<Direction> {
    let number = |position, names: [&str; 2]| {
        let value = arguments.get(usize::MAX, names[1]).or_else(|| arguments.get(position, names[0]))?;
        value.known_string()?.trim().parse::<f64>().ok()
    };
    let from = (number(0, ["start_x"; 2])?, number(1, ["start_y"; 2])?);
    let to = (number(2, ["end_x", "offset_x"])?, number(3, ["end_y", "offset_y"])?);
    (from != to).then(|| Direction::between(from, to))
}
