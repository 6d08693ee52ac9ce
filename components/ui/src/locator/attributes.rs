//! An element's attributes by the names that the page source gives them.

use roxmltree::{Document, Node};

use crate::{Element, Platform, Screen};

/// The attributes that say which element this is, whatever each platform calls them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Id,
    Description,
    Text,
    Hint,
    Class,
}

/// Each field with its name on Android and on iOS.
const FIELDS: [(Field, &str, &str); 5] = [
    (Field::Id, "resource-id", "name"),
    (Field::Description, "content-desc", "label"),
    (Field::Text, "text", "value"),
    (Field::Hint, "hint", "placeholderValue"),
    (Field::Class, "class", "type"),
];

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        FIELDS.iter().find(|(_, android, ios)| name == *android || name == *ios).map(|(field, ..)| *field)
    }

    pub fn name(self, platform: Platform) -> &'static str {
        let (_, android, ios) = FIELDS[self as usize];
        if platform == Platform::Ios { ios } else { android }
    }

    pub fn of(self, screen: &Screen, element: usize) -> &str {
        text_of(screen, element, self.name(screen.platform))
    }
}

/// The attribute's value, or nothing where it is absent. The usual ones never need the table.
pub fn text_of<'a>(screen: &'a Screen, element: usize, name: &str) -> &'a str {
    let typed = &screen[element];
    match (screen.platform, name) {
        (Platform::Android, "resource-id") | (Platform::Ios, "name") => &typed.id,
        (Platform::Android, "content-desc") | (Platform::Ios, "label") => &typed.description,
        (Platform::Android, "text") => &typed.text,
        (Platform::Android, "class") | (Platform::Ios, "type") => &typed.class,
        _ => all(screen, element).find(|(known, _)| *known == name).map_or("", |(_, value)| value),
    }
}

/// Every name and value, in the order written.
pub fn all(screen: &Screen, element: usize) -> impl Iterator<Item = (&str, &str)> {
    let table = screen.attributes.get_or_init(|| AttributeTable::of(screen));
    let spans = &table.spans[table.starts[element]..table.starts[element + 1]];
    spans.iter().map(|&[name, value, end]| (&table.text[name..value], &table.text[value..end]))
}

/// Whether Appium gives an element of this class this tag: it writes a nested class's `$` as a dot.
pub fn has_tag(class: &str, tag: &str) -> bool {
    class.len() == tag.len() && if class.contains('$') { class.replace('$', ".") == tag } else { class == tag }
}

/// The attributes of all elements of a screen, read when a locator first asks for an unusual one.
#[derive(Clone, Debug, Default)]
pub struct AttributeTable {
    text: String,
    /// Where each name and its value start in `text`, and where the value ends.
    spans: Vec<[usize; 3]>,
    /// Each element's first span, and one more for the end.
    starts: Vec<usize>,
}

impl AttributeTable {
    fn of(screen: &Screen) -> Self {
        let mut table = Self { starts: vec![0], ..Self::default() };
        let document = screen.source().and_then(|source| Document::parse(source).ok());
        let nodes: Vec<Node> = document.iter().flat_map(Document::descendants).filter(Node::is_element).collect();
        let wrappers = nodes.len().checked_sub(screen.elements().len());
        for (index, element) in screen.elements().iter().enumerate() {
            match wrappers {
                Some(wrappers) => {
                    nodes[wrappers + index].attributes().for_each(|found| table.push(found.name(), found.value()));
                }
                None => table.push_typed(screen, element),
            }
            table.starts.push(table.spans.len());
        }
        table
    }

    fn push_typed(&mut self, screen: &Screen, element: &Element) {
        let values = [&element.id, &element.description, &element.text, &element.hint, &element.class];
        for ((field, ..), value) in FIELDS.iter().zip(values).filter(|(_, value)| !value.is_empty()) {
            self.push(field.name(screen.platform), value);
        }
        let flags = [
            ("clickable", element.clickable),
            ("long-clickable", element.long_clickable),
            ("scrollable", element.scrollable),
            ("checkable", element.checkable),
            ("checked", element.checked),
            ("selected", element.selected),
            ("enabled", element.enabled),
            ("password", element.password),
            (if screen.platform == Platform::Ios { "visible" } else { "displayed" }, element.visible),
        ];
        for (name, is_set) in flags {
            self.push(name, if is_set { "true" } else { "false" });
        }
    }

    fn push(&mut self, name: &str, value: &str) {
        let start = self.text.len();
        self.text.push_str(name);
        self.text.push_str(value);
        self.spans.push([start, start + name.len(), self.text.len()]);
    }
}
