//! A screen as controls: what each says, is called and is, and how far that sets it apart from the others.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_ui::{Element, Platform, Rect, Screen};

use crate::lexicon::hash;
use crate::phrase::Phrase;

/// How many further captions, and how many ids, of one control are read.
const MAX_DETAILS: usize = 4;
/// How many controls before and after one are searched for its heading.
const HEADING_REACH: usize = 6;

/// A screen with what matching needs of it worked out once.
pub struct Profile {
    pub(crate) screen: Rc<Screen>,
    /// In document order, or in reading order where the elements were detected from pixels.
    pub(crate) controls: Vec<Control>,
    /// By element. None for a container that only lays out others.
    pub(crate) control_of: Vec<Option<usize>>,
    /// The elements have no descriptions and no ids to lose.
    pub(crate) is_from_pixels: bool,
    pub(crate) has_ids: bool,
}

/// An element that takes taps together with its captions and icons, or an element that stands alone.
#[derive(Default)]
pub(crate) struct Control {
    /// The element that takes the tap comes first.
    pub parts: Vec<usize>,
    /// What it is called: its main text, its description and its hint, as far as it has them.
    pub names: Vec<Phrase>,
    /// The part that bears the first name.
    pub named_part: Option<usize>,
    pub shows_text: bool,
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
    /// The signature of a named control together with its heading.
    pub headed_signature: Option<u64>,
    /// The signature together with the heading, the bounds and the number of twins.
    pub placed_signature: u64,
    /// How many controls of the screen have its signature, its first name, and that name but for the numbers.
    pub twins: u32,
    pub namesakes: u32,
    pub series: u32,
    /// The nearby control whose name tells this one from its namesakes, or names it if it has no name.
    pub heading: Option<usize>,
}

pub(crate) struct Id {
    pub key: u64,
    pub words: Phrase,
    /// No other element of the screen has it.
    pub is_unique: bool,
    /// A build tool made it up, and will hand it to another element in the next build.
    pub is_obfuscated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Toggle,
    Slider,
    Text,
    Picture,
    #[default]
    Blank,
}

impl Profile {
    pub fn new(screen: Rc<Screen>) -> Self {
        let is_from_pixels = screen.elements().iter().all(|element| {
            element.id.is_empty()
                && element.description.is_empty()
                && element.class.starts_with(char::is_lowercase)
                && !element.class.contains('.')
        });
        let mut groups = group_parts(&screen);
        if is_from_pixels {
            groups.sort_by_key(|parts| (screen[parts[0]].bounds.centre().1, screen[parts[0]].bounds.x));
        }
        let census = Census::new(&screen);
        let mut controls: Vec<Control> =
            groups.into_iter().map(|parts| Control::new(&screen, parts, &census)).collect();
        set_apart(&mut controls);
        let mut control_of = vec![None; screen.elements().len()];
        for index in 0..controls.len() {
            let heading = heading(&screen, &controls, index);
            let heading_key = heading.map(|heading| controls[heading].names[0].key);
            let control = &mut controls[index];
            control.heading = heading;
            control.headed_signature = control.name().and(heading_key).map(|key| hash((control.signature, key)));
            let bounds = screen[control.parts[0]].bounds;
            control.placed_signature = hash((control.signature, heading_key, bounds, control.twins));
            control.parts.iter().for_each(|&part| control_of[part] = Some(index));
        }
        let has_ids = controls.iter().any(|control| !control.ids.is_empty());
        Self { screen, controls, control_of, is_from_pixels, has_ids }
    }

    pub fn screen(&self) -> &Rc<Screen> {
        &self.screen
    }

    /// The control that the element is part of, or for a container the only named control in it.
    pub(crate) fn control_near(&self, element: usize) -> Option<usize> {
        self.control_of[element].or_else(|| {
            let within = self.screen.subtree(element).filter_map(|part| self.control_of[part]);
            let mut named = within.filter(|&control| self.controls[control].name().is_some());
            named.next().filter(|&first| named.all(|control| control == first))
        })
    }

    pub(crate) fn bounds(&self, control: usize) -> Rect {
        self.screen[self.controls[control].parts[0]].bounds
    }
}

fn group_parts(screen: &Screen) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of: Vec<Option<usize>> = vec![None; screen.elements().len()];
    for (index, element) in screen.elements().iter().enumerate() {
        let is_leaf = screen.subtree(index).len() == 1;
        if let Some(group) = group_of[screen.tap_owner(index)] {
            groups[group].push(index);
        } else if is_leaf || screen.takes_taps(index) || !element.caption().is_empty() {
            group_of[index] = Some(groups.len());
            groups.push(vec![index]);
        }
    }
    groups
}

/// How often each id and description occurs on a screen.
struct Census<'a> {
    ids: FxHashMap<&'a str, u32>,
    descriptions: FxHashMap<&'a str, u32>,
    is_obfuscated: bool,
}

impl<'a> Census<'a> {
    fn new(screen: &'a Screen) -> Self {
        let ids = tally(screen.elements().iter().map(own_id).filter(|id| !id.is_empty()));
        let is_obfuscated = ids.keys().filter(|id| id.len() <= 3).count() * 3 > ids.len().max(3);
        let descriptions = tally(screen.elements().iter().map(|element| element.description.as_str()));
        Self { ids, descriptions, is_obfuscated }
    }
}

/// iOS repeats the label as the name of an element that has no identifier.
pub(crate) fn own_id(element: &Element) -> &str {
    if element.id == element.description || element.id == element.text { "" } else { element.short_id() }
}

pub(crate) fn tally<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> FxHashMap<K, u32> {
    let mut counts = FxHashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn is_glyph(c: char) -> bool {
    matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// The element's text, unless that is a password, an icon or a switch's state.
pub(crate) fn wording(element: &Element) -> &str {
    let is_state = element.checkable && ["on", "off"].iter().any(|state| element.text.eq_ignore_ascii_case(state));
    if element.password || is_state {
        ""
    } else {
        element.text.trim_matches(|c: char| c.is_whitespace() || is_glyph(c))
    }
}

impl Control {
    fn new(screen: &Screen, parts: Vec<usize>, census: &Census) -> Self {
        let owner = &screen[parts[0]];
        let elements = || parts.iter().map(|&part| &screen[part]);
        let mut control = Self {
            glyph: elements().find_map(|element| element.text.chars().next().filter(|&c| is_glyph(c))),
            class: hash(&owner.class),
            takes_taps: screen.takes_taps(parts[0]),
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
        let is_of_kind =
            |kinds: &[&str]| elements().any(|element| kinds.iter().any(|kind| element.short_class().contains(kind)));
        control.role = if owner.is_input() {
            Role::Input
        } else if owner.checkable || matches!(owner.class.as_str(), "checkbox" | "switch" | "radio") {
            Role::Toggle
        } else if ["SeekBar", "Slider", "slider"].iter().any(|kind| owner.class.ends_with(kind)) {
            Role::Slider
        } else if control.shows_text {
            Role::Text
        } else if control.glyph.is_some() || !control.names.is_empty() || is_of_kind(&["mage", "con", "utton"]) {
            Role::Picture
        } else {
            Role::Blank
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
        let details = texts().filter(|&(_, text)| title.is_none_or(|(_, title)| text != title)).take(MAX_DETAILS);
        self.details = details.map(|(_, text)| Phrase::of_text(text)).collect();
    }

    pub fn name(&self) -> Option<&Phrase> {
        self.names.first()
    }
}

/// Counts look-alikes, and lowers the weight of words that several controls share: among "Sort by name" and
/// "Sort by date", only the last word tells which is which.
fn set_apart(controls: &mut [Control]) {
    let twins = tally(controls.iter().map(|control| control.signature));
    let namesakes = tally(controls.iter().filter_map(Control::name).map(|name| name.key));
    let series = tally(controls.iter().filter_map(Control::name).map(|name| name.template));
    let distinct_names: FxHashMap<u64, &Phrase> =
        controls.iter().filter_map(Control::name).map(|name| (name.key, name)).collect();
    let name_words = tally(distinct_names.values().flat_map(|name| &name.words).map(|word| word.stem));
    let distinct_ids: FxHashMap<u64, &Id> = controls.iter().flat_map(|c| &c.ids).map(|id| (id.key, id)).collect();
    let id_words = tally(distinct_ids.values().flat_map(|id| &id.words.words).map(|word| word.stem));
    for control in controls {
        control.twins = twins[&control.signature];
        (control.namesakes, control.series) =
            control.name().map_or((0, 0), |name| (namesakes[&name.key], series[&name.template]));
        let names = control.names.iter_mut().map(|name| (name, &name_words));
        for (phrase, counts) in names.chain(control.ids.iter_mut().map(|id| (&mut id.words, &id_words))) {
            for word in &mut phrase.words {
                word.weight /= (*counts.get(&word.stem).unwrap_or(&1) as f32).sqrt();
            }
        }
    }
}

fn heading(screen: &Screen, controls: &[Control], index: usize) -> Option<usize> {
    let control = &controls[index];
    if control.namesakes == 1 && !control.shows_value && !control.names[0].is_numeric() {
        return None;
    }
    let own = screen[control.parts[0]].bounds;
    let nearby = index.saturating_sub(HEADING_REACH)..controls.len().min(index + HEADING_REACH + 1);
    let can_head = |other: &Control| other.namesakes == 1 && !other.shows_value && !other.names[0].is_numeric();
    let distances = nearby.filter(|&other| other != index && can_head(&controls[other])).map(|other| {
        let element = controls[other].parts[0];
        let levels = screen.lineage(control.parts[0]).take_while(|&up| !screen.subtree(up).contains(&element)).count();
        let bounds = screen[element].bounds;
        let gap = |from: i32, to: i32| (i64::from(to) - i64::from(from)).max(0);
        let across = gap(own.right(), bounds.x) + gap(bounds.right(), own.x);
        // A heading stands beside or above what it names, and seldom below.
        let down = gap(bounds.bottom(), own.centre().1) + 3 * gap(own.centre().1, bounds.y);
        (levels, across / 8 + down, other)
    });
    let near = distances.filter(|&(_, distance, _)| distance * 3 < i64::from(screen.width));
    near.min().map(|(.., other)| other)
}
