//! What AppiumLibrary's keywords do to the app, from version 1.4 to 3.2.

use tapmend_ui::{Action, Direction, Strategy};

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
    /// Whether version 3.2 no longer has it.
    removed: bool,
}

enum Does {
    Nothing,
    Plain(Kind),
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
        "openapplication" | "launchapplication" | "resetapplication" => plain(Kind::Launch),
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
    let removed = [
        "activateapp",
        "backgroundapp",
        "stopapp",
        "removeapp",
        "clickapoint",
        "clickelementatcoordinates",
        "launchapplication",
        "quitapplication",
        "clickbutton",
        "pinch",
        "resetapplication",
        "elementnameshouldbe",
        "elementvalueshouldbe",
        "zoom",
        "longpress",
    ];
    Some(Keyword { does, parameters, removed: removed.contains(&name) })
}

impl Runner<'_> {
    /// `own_name` is the keyword's name without its prefixes, where it is written out.
    pub fn appium(&mut self, keyword: &Keyword, name: Span, own_name: Option<Span>, cells: &[Span]) -> Value {
        self.layout.has_old_library |= keyword.removed;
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
        self.layout.has_old_predicates |= value.as_str().is_some_and(|it| it.starts_with("nsp="));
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
