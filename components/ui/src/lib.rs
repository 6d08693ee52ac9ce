//! What an app shows: screens, their elements, the locators that find them, and the model that joins them.

mod action;
mod dump;
pub mod evidence;
pub mod locator;
mod look;
pub mod model;
pub mod risk;
mod screen;
mod words;

pub use action::{Action, Direction};
pub use locator::{Locator, Strategy};
pub use look::Look;
pub use screen::Screen;
pub use tapmend_types::ui::{Element, Platform, Rect};
