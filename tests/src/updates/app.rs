//! One version of an app. Pages and controls keep their indices from one version to the next.

use super::Change;
use super::vocabulary::Deed;

pub const PACKAGE: &str = "com.example.organizer";

#[derive(Clone, Default)]
pub struct App {
    /// The app opens on the first.
    pub pages: Vec<Page>,
    pub controls: Vec<Control>,
    pub features: Vec<Feature>,
}

/// One kind of thing that the app keeps, with its list, detail, form and menus.
#[derive(Clone)]
pub struct Feature {
    pub name: String,
    /// The hub entries that lead to it from the first page.
    pub way_in: Vec<usize>,
    /// Whether its tests take their locators from the variables that all features share.
    pub shares_variables: bool,
}

#[derive(Clone)]
pub struct Page {
    pub layout: Layout,
    pub title: String,
    /// None for the hubs.
    pub feature: Option<usize>,
    /// In the order shown.
    pub controls: Vec<usize>,
    pub menu: Option<usize>,
    /// For a confirmation or an introduction, which a test only passes through: the control that goes on.
    pub onward: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Activity,
    Menu,
    Dialog,
}

#[derive(Clone)]
pub struct Control {
    pub look: Look,
    pub caption: String,
    /// Without the package, unless it is Android's own. Empty for none.
    pub id: String,
    pub page: usize,
    /// The page shown after using it.
    pub leads: usize,
    /// The other names that it could have.
    pub deed: Option<&'static Deed>,
    /// How the tests' author finds it.
    pub style: Style,
    /// What the update did to it, or why the update added it.
    pub change: Option<Change>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Button,
    /// A button with a description and no text.
    Icon,
    FloatingButton,
    ToolbarText,
    ToolbarIcon,
    Up,
    Overflow,
    /// An entry of a hub, a menu or a choice.
    Entry,
    /// The row of data that tests open.
    KnownRow,
    /// The rows around it, which differ from run to run.
    OtherRows,
    Input,
    Switch,
    /// Text that tests check.
    Label,
    BackKey,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    ShortId,
    FullId,
    XPathId,
    Description,
    XPathText,
    SelectorText,
    ClickText,
    Position,
}

impl App {
    pub fn add_page(&mut self, layout: Layout, title: impl Into<String>, feature: Option<usize>) -> usize {
        self.pages.push(Page { layout, title: title.into(), feature, controls: Vec::new(), menu: None, onward: None });
        self.pages.len() - 1
    }

    pub fn add_control(&mut self, page: usize, look: Look, caption: &str, id: &str, leads: usize) -> usize {
        let (caption, id) = (caption.to_owned(), id.to_owned());
        self.controls.push(Control {
            look,
            caption,
            id,
            page,
            leads,
            deed: None,
            style: Style::XPathText,
            change: None,
        });
        self.pages[page].controls.push(self.controls.len() - 1);
        self.controls.len() - 1
    }

    pub fn looking(&self, page: usize, look: Look) -> impl Iterator<Item = usize> + '_ {
        self.pages[page].controls.iter().copied().filter(move |&control| self.controls[control].look == look)
    }

    /// Takes the control off its page.
    pub fn withdraw(&mut self, control: usize) {
        self.pages[self.controls[control].page].controls.retain(|&other| other != control);
    }

    /// The page itself, or for a menu the page under it.
    pub fn beneath(&self, page: usize) -> usize {
        let back = self.looking(page, Look::BackKey).next().filter(|_| self.pages[page].layout == Layout::Menu);
        back.map_or(page, |back| self.controls[back].leads)
    }
}

impl Control {
    pub fn full_id(&self) -> String {
        full_id(&self.id)
    }

    /// What tests type into it.
    pub fn sample(&self) -> String {
        format!("Sample {}", self.caption.to_lowercase())
    }
}

impl Style {
    pub fn uses_id(self) -> bool {
        matches!(self, Self::ShortId | Self::FullId | Self::XPathId)
    }

    pub fn uses_text(self) -> bool {
        matches!(self, Self::XPathText | Self::SelectorText | Self::ClickText)
    }
}

pub fn full_id(id: &str) -> String {
    if id.is_empty() || id.contains(':') { id.to_owned() } else { format!("{PACKAGE}:id/{id}") }
}

pub fn snake_case(words: &str) -> String {
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
