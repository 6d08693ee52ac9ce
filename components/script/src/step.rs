//! A suite as repair sees it, whatever its language.

use tapmend_types::files::{Edit, Place};
use tapmend_ui::locator::LocatorError;
use tapmend_ui::{Direction, Locator};

pub struct Test {
    pub name: String,
    pub place: Place,
    /// In the order they run, with keywords expanded: suite setup, test setup, body, test teardown.
    /// Calls that do not touch the app are left out.
    pub steps: Vec<Step>,
    /// Whether it carries on in the app as the test before it left it, because nothing relaunches the app.
    /// Its steps then leave out the suite setup.
    pub continues: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: Kind,
    pub target: Option<TargetId>,
    /// The calls that lead here: first the line in the test, last the library call itself.
    pub calls: Vec<CallId>,
    /// Whether the test can pass without it: in a branch or loop that may not run, or with its failure ignored.
    pub optional: bool,
    /// Whether the author opted it out of repair.
    pub pinned: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Opens or restarts the app on its first screen.
    Launch,
    Close,
    Tap,
    LongPress,
    /// Types into or clears its target. The text is not kept, since it may be a password.
    Type,
    /// As `Action::Key` holds it.
    Key(String),
    Swipe(Option<Direction>),
    /// Scrolls until its target is in view.
    ScrollTo,
    /// Waits until its target is there.
    Wait,
    /// Asserts something of its target, or reads a value from it.
    Check,
    /// Asserts or waits that its target is not there.
    CheckAbsent,
    /// May change the screen in a way that the script does not tell: coordinates, a keyword in Python.
    Opaque,
}

/// One locator with one source. Steps that get the same value from the same literals share a target.
pub struct Target {
    /// As the runner sees it, with variables resolved. Parts that cannot be resolved stay as written.
    pub written: String,
    /// `Unsupported` where the value is known only at run time.
    pub locator: Result<Locator, LocatorError>,
    /// The line of the literal that says the most about it.
    pub definition: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TargetId(pub usize);

/// One call in the source, however many tests reach it.
pub struct Call {
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(pub usize);

/// One way to change a locator.
pub struct Rewrite {
    pub edits: Vec<Edit>,
    /// Every target that the edits change, the one asked for included, with what it then resolves to.
    pub effects: Vec<(TargetId, Result<Locator, LocatorError>)>,
    /// Where the edits replace an argument at one call and leave the definition alone: that call.
    /// Only steps that have it among their `calls` are then changed.
    pub only_through: Option<CallId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NewStep {
    Tap(Locator),
    LongPress(Locator),
    Key(String),
    Swipe(Direction),
    Wait(Locator),
}

/// A use of something that later versions of AppiumLibrary no longer have.
pub struct Removal {
    pub place: Place,
    pub name: &'static str,
    /// The first version without it, as major and minor.
    pub since: (u32, u32),
    pub successor: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}
