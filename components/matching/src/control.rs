//! One control: what it says, what it is called and what it is.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tapmend_ui::{Element, Platform, Screen};

use crate::lexicon::hash;
use crate::phrase::Phrase;

/// How many further captions, and how many ids, of one control are read.
const MAX_DETAILS: usize = 4;

/// An element that takes taps together with its captions and icons, or an element that stands alone.
#[derive(Default)]
pub struct Control {
    /// The element that takes the tap comes first.
    pub parts: Vec<usize>,
    /// What it is called: its main text, its description and its hint, as far as it has them.
    pub names: Vec<Phrase>,
    /// The part that bears the first name.
    pub named_part: Option<usize>,
    pub shows_text: bool,
    /// It has a description or a hint.
    pub is_labelled: bool,
    /// Its further captions, such as a row's second line.
    pub details: Vec<Phrase>,
    pub ids: Vec<Id>,
    /// The character that it shows from an icon font.
    pub glyph: Option<char>,
    pub role: Role,
    pub class: u64,
    pub takes_taps: bool,
    pub has_area: bool,
    /// Its first name is what the user typed or chose, and not the app's wording.
    pub shows_value: bool,
    /// Equal for controls that differ in nothing but their place and state.
    pub signature: u64,
    /// Equal for controls with equal bounds.
    pub place: u64,
    /// How many controls of the screen have its signature, its first name, and that name but for the numbers.
    pub twins: u32,
    pub namesakes: u32,
    pub series: u32,
    /// The nearby control whose name tells this one from its namesakes, or names it if it has no name.
    pub heading: Option<usize>,
    pub heading_key: Option<u64>,
    pub is_level_with_heading: bool,
}

pub struct Id {
    pub key: u64,
    pub words: Phrase,
    /// No other element of the screen has it.
    pub is_unique: bool,
    /// A build tool made it up, and will hand it to another element in the next build.
    pub is_obfuscated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Input,
    Toggle,
    Slider,
    #[default]
    Other,
}

impl Control {
    pub fn new(screen: &Screen, parts: Vec<usize>, census: &Census) -> Self {
        let owner = &screen[parts[0]];
        let elements = || parts.iter().map(|&part| &screen[part]);
        let mut control = Self {
            glyph: elements().find_map(|element| element.text.chars().next().filter(|&c| is_glyph(c))),
            class: hash(&owner.class),
            takes_taps: screen.takes_taps(parts[0]),
            place: hash(owner.bounds),
            has_area: owner.bounds.area() > 0,
            shows_value: owner.is_input() || owner.class.ends_with("Spinner") || owner.class.ends_with("PickerWheel"),
            signature: elements().fold(0, |signature, element| {
                hash((
                    signature,
                    &element.class,
                    element.short_id(),
                    wording(element),
                    element.text.chars().find(|&c| is_glyph(c)),
                    &element.description,
                    &element.hint,
                ))
            }),
            ..Self::default()
        };
        control.read_captions(screen, &parts, census);
        for element in elements().filter(|element| !own_id(element).is_empty()).take(MAX_DETAILS) {
            let id = own_id(element);
            let is_obfuscated = census.is_obfuscated && id.len() <= 3;
            let is_generic = is_obfuscated || element.id.starts_with("android:");
            let words = if is_generic { Phrase::default() } else { Phrase::of_id(id) };
            control.ids.push(Id { key: hash(id), words, is_unique: census.ids[id] == 1, is_obfuscated });
        }

        control.role = if owner.is_input() {
            Role::Input
        } else if owner.checkable || matches!(owner.class.as_str(), "checkbox" | "switch" | "radio") {
            Role::Toggle
        } else if ["SeekBar", "Slider", "slider"].iter().any(|kind| owner.class.ends_with(kind)) {
            Role::Slider
        } else {
            Role::Other
        };
        control.parts = parts;
        control
    }

    fn read_captions(&mut self, screen: &Screen, parts: &[usize], census: &Census) {
        let shown = |part: usize| {
            // On iOS the label is a control's title, and its value is like a second line.
            let element = &screen[part];
            let is_titled = screen.platform == Platform::Ios && !element.text.is_empty() && !element.is_input();
            [(part, if is_titled { element.description.trim() } else { "" }), (part, wording(element))]
        };
        let texts = || parts.iter().copied().flat_map(shown).filter(|(_, text)| !text.is_empty());
        // An initial or a count often comes before a row's title.
        let title = texts().find(|(_, text)| text.chars().filter(|c| c.is_alphabetic()).nth(1).is_some());
        let title = title.or_else(|| texts().next());
        // A description that every row repeats names none of them.
        let description = parts.iter().map(|&part| (part, screen[part].description.as_str())).find(|(part, words)| {
            let is_own = *part == parts[0] || screen.platform == Platform::Ios;
            !words.trim().is_empty() && (title.is_none() || (is_own && census.descriptions[words] == 1))
        });
        let hint = Some((parts[0], screen[parts[0]].hint.as_str())).filter(|(_, hint)| !hint.trim().is_empty());
        let captions = if self.shows_value { [hint, description, title] } else { [title, description, hint] };
        for (part, caption) in captions.into_iter().flatten() {
            let name = Phrase::of_text(caption);
            if self.names.iter().all(|known| known.key != name.key) {
                self.names.push(name);
                self.named_part.get_or_insert(part);
            }
        }
        self.shows_text = title.is_some();
        self.is_labelled = description.or(hint).is_some();
        let details = texts().filter(|&(_, text)| title.is_none_or(|(_, title)| text != title)).take(MAX_DETAILS);
        self.details = details.map(|(_, text)| Phrase::of_text(text)).collect();
    }

    /// Whether it is of a kind that a label beside it usually names.
    pub fn is_field(&self) -> bool {
        self.role != Role::Other
    }

    pub fn name(&self) -> Option<&Phrase> {
        self.names.first()
    }
}

/// How often each id and description occurs on a screen.
pub struct Census<'a> {
    pub ids: FxHashMap<&'a str, u32>,
    descriptions: FxHashMap<&'a str, u32>,
    is_obfuscated: bool,
}

impl<'a> Census<'a> {
    pub fn new(screen: &'a Screen) -> Self {
        let ids = tally(screen.elements().iter().map(own_id).filter(|id| !id.is_empty()));
        let is_obfuscated = ids.keys().filter(|id| id.len() <= 3).count() * 3 > ids.len().max(3);
        let descriptions = tally(screen.elements().iter().map(|element| element.description.as_str()));
        Self { ids, descriptions, is_obfuscated }
    }
}

/// iOS repeats the label as the name of an element that has no identifier.
pub fn own_id(element: &Element) -> &str {
    if element.id == element.description || element.id == element.text { "" } else { element.short_id() }
}

pub fn tally<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> FxHashMap<K, u32> {
    let mut counts = FxHashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn is_glyph(c: char) -> bool {
    matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// The element's text, unless that is a password, an icon or a switch's state.
pub fn wording(element: &Element) -> &str {
    let is_state = element.checkable && ["on", "off"].iter().any(|state| element.text.eq_ignore_ascii_case(state));
    if element.password || is_state {
        ""
    } else {
        element.text.trim_matches(|c: char| c.is_whitespace() || is_glyph(c))
    }
}
