use crate::ui::{Element, Rect};

impl Default for Element {
    fn default() -> Self {
        Self {
            parent: None,
            class: String::new(),
            id: String::new(),
            text: String::new(),
            description: String::new(),
            hint: String::new(),
            bounds: Rect { x: 0, y: 0, width: 0, height: 0 },
            clickable: false,
            long_clickable: false,
            scrollable: false,
            checkable: false,
            checked: false,
            selected: false,
            enabled: true,
            visible: true,
            password: false,
        }
    }
}

impl Element {
    /// The id without Android's `package:id/` prefix.
    pub fn short_id(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, name)| name)
    }

    /// The class without its Java package or `XCUIElementType` prefix.
    pub fn short_class(&self) -> &str {
        let name = self.class.rsplit('.').next().unwrap_or_default();
        name.strip_prefix("XCUIElementType").unwrap_or(name)
    }

    /// Whether it takes typed text, so that its text is the user's data and not the app's wording.
    pub fn is_input(&self) -> bool {
        self.password
            || self.class == "XCUIElementTypeTextView"
            || self.class == "input"
            || ["EditText", "AutoCompleteTextView", "TextField", "SearchField"]
                .iter()
                .any(|end| self.class.ends_with(end))
    }

    /// Whether its children are rows that take taps without being marked clickable.
    pub fn is_list(&self) -> bool {
        ["ListView", "RecyclerView", "GridView", "CollectionView", "XCUIElementTypeTable"]
            .iter()
            .any(|end| self.class.ends_with(end))
    }

    /// The words that a person would call it by. Never a password.
    pub fn caption(&self) -> &str {
        let text = if self.password { "" } else { self.text.trim() };
        [text, self.description.trim(), self.hint.trim()].into_iter().find(|words| !words.is_empty()).unwrap_or("")
    }
}
