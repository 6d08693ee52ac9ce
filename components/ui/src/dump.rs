//! Reads hierarchy dumps in the uiautomator, Appium Android and iOS dialects.

use std::borrow::Cow;
use std::fmt::Write;

use roxmltree::{Document, Node};
use tapmend_types::files::Fault;

use crate::{Element, Platform, Rect, Screen};

/// Real screens have a few hundred elements, and long web views a few thousand.
const MAX_ELEMENTS: usize = 20_000;
const MAX_DEPTH: usize = 256;

/// Each root tag that a dump can start with.
const ROOTS: [&str; 3] = ["hierarchy", "AppiumAUT", "XCUIElementTypeApplication"];

const IOS_CONTROLS: [&str; 12] = [
    "Button",
    "Cell",
    "Icon",
    "Key",
    "Link",
    "MenuItem",
    "PickerWheel",
    "SearchField",
    "SecureTextField",
    "Switch",
    "TextField",
    "TextView",
];

impl Screen {
    /// Whether the text is meant as a dump, well-formed or not.
    pub fn is_dump(text: &str) -> bool {
        root_tag(text).is_some()
    }

    pub fn from_dump(text: &str) -> Result<Self, Fault> {
        let (start, tag) = root_tag(text).ok_or_else(|| match text.trim() {
            "" => Fault::new("the dump is empty; capture it again"),
            failure if failure.starts_with("ERROR:") => Fault::new("uiautomator failed here; capture the dump again"),
            _ => Fault::new("not a hierarchy dump: expected <hierarchy>, <AppiumAUT> or <XCUIElementTypeApplication>"),
        })?;
        // uiautomator prints a status line after the XML.
        let closing = format!("</{tag}>");
        let end = text.rfind(&closing).filter(|&at| at > start).map_or(text.len(), |at| at + closing.len());
        let xml = join_surrogates(&text[start..end]);
        if nests_too_deep(&xml) {
            return Err(Fault::new(format!("elements are nested more than {MAX_DEPTH} deep")));
        }
        let document = Document::parse(&xml).map_err(|error| {
            let fault = Fault::new(format!("the dump is not well-formed XML: {error}"));
            match error {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                    Fault::new("the dump is cut short; capture it again").at_line(text.lines().count())
                }
                _ => fault.at_line(text[..start].matches('\n').count() + error.pos().row as usize),
            }
        })?;
        let mut screen = read_tree(document.root_element())?;
        screen.source = Some(xml.into_owned());
        Ok(screen)
    }
}

/// Where the root element starts, and its tag.
fn root_tag(text: &str) -> Option<(usize, &'static str)> {
    let start = text.match_indices('<').map(|(at, _)| at).find(|&at| !text[at + 1..].starts_with(['?', '!']))?;
    let name = text[start + 1..].split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    let is_quoted = text.trim_start().starts_with(['{', '[']);
    ROOTS.into_iter().find(|root| *root == name && !is_quoted).map(|root| (start, root))
}

/// The XML parser recurses, so depth is bounded before it runs.
fn nests_too_deep(xml: &str) -> bool {
    let mut depth = 0usize;
    let mut rest = xml;
    while let Some(open) = rest.find('<') {
        let before = rest[..open].trim_end();
        rest = &rest[open + 1..];
        depth = depth.saturating_sub(usize::from(before.ends_with("/>")));
        depth =
            if rest.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(!rest.starts_with('!')) };
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// Android writes a character outside the basic plane as two UTF-16 references, and writes control
/// characters as references too. XML allows neither.
fn join_surrogates(xml: &str) -> Cow<'_, str> {
    if !xml.contains("&#") {
        return Cow::Borrowed(xml);
    }
    let mut joined = String::with_capacity(xml.len());
    let mut rest = xml;
    while let Some(at) = rest.find("&#") {
        joined.push_str(&rest[..at]);
        rest = &rest[at..];
        let mut units = Vec::new();
        while let Some((unit, after)) = leading_code_unit(rest) {
            units.push(unit);
            rest = after;
        }
        if units.is_empty() {
            joined.push_str("&#");
            rest = &rest[2..];
        }
        for decoded in char::decode_utf16(units) {
            let allowed = decoded.ok().filter(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..));
            let _ = write!(joined, "&#{};", u32::from(allowed.unwrap_or(char::REPLACEMENT_CHARACTER)));
        }
    }
    Cow::Owned(joined + rest)
}

fn leading_code_unit(text: &str) -> Option<(u16, &str)> {
    let body = text.strip_prefix("&#")?;
    let end = body.bytes().take(8).position(|byte| byte == b';')?;
    let unit = match body[..end].strip_prefix('x') {
        Some(hex) => u16::from_str_radix(hex, 16),
        None => body[..end].parse(),
    };
    Some((unit.ok()?, &body[end + 1..]))
}

fn read_tree(root: Node) -> Result<Screen, Fault> {
    let is_wrapper = !root.has_tag_name("XCUIElementTypeApplication");
    let nodes = || root.descendants().filter(Node::is_element).skip(usize::from(is_wrapper));
    let first = nodes().next().ok_or_else(|| Fault::new("the dump has no elements; capture it again"))?;
    let is_ios = first.tag_name().name().starts_with("XCUIElementType");
    let mut elements = Vec::new();
    let mut open: Vec<(Node, u32)> = Vec::new();
    for (index, node) in (0..).zip(nodes()) {
        if elements.len() == MAX_ELEMENTS {
            return Err(Fault::new(format!("the dump has more than {MAX_ELEMENTS} elements")));
        }
        while open.pop_if(|(ancestor, _)| Some(*ancestor) != node.parent()).is_some() {}
        let element = if is_ios { ios_element(node) } else { android_element(node) };
        elements.push(Element { parent: open.last().map(|(_, parent)| *parent), ..element });
        open.push((node, index));
    }
    let (platform, package) = if is_ios { (Platform::Ios, "bundleId") } else { (Platform::Android, "package") };
    Ok(Screen::new(platform, first.attribute(package).unwrap_or_default().to_owned(), elements))
}

fn android_element(node: Node) -> Element {
    let mut element = Element::default();
    for attribute in node.attributes() {
        let value = attribute.value();
        match attribute.name() {
            "class" => value.clone_into(&mut element.class),
            "resource-id" => value.clone_into(&mut element.id),
            "text" => value.clone_into(&mut element.text),
            "content-desc" => value.clone_into(&mut element.description),
            "hint" => value.clone_into(&mut element.hint),
            "bounds" => element.bounds = android_bounds(value).unwrap_or(element.bounds),
            "clickable" => element.clickable = value == "true",
            "long-clickable" => element.long_clickable = value == "true",
            "scrollable" => element.scrollable = value == "true",
            "checkable" => element.checkable = value == "true",
            "checked" => element.checked = value == "true",
            "selected" => element.selected = value == "true",
            "enabled" => element.enabled = value == "true",
            "displayed" | "visible-to-user" => element.visible = value == "true",
            "password" => element.password = value == "true",
            _ => {}
        }
    }
    if element.class.is_empty() {
        node.tag_name().name().clone_into(&mut element.class);
    }
    element
}

/// Reads `[left,top][right,bottom]`.
fn android_bounds(text: &str) -> Option<Rect> {
    let mut numbers = text.split(['[', ']', ',']).filter(|part| !part.is_empty()).map(|part| part.trim().parse().ok());
    let mut next = || numbers.next().flatten();
    let (x, y, right, bottom): (i32, i32, i32, i32) = (next()?, next()?, next()?, next()?);
    Some(Rect { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) })
}

fn ios_element(node: Node) -> Element {
    let text = |name| node.attribute(name).unwrap_or_default();
    let points = |name| text(name).parse::<f64>().map_or(0, |value| value.round() as i32);
    let class = node.tag_name().name();
    let kind = class.trim_start_matches("XCUIElementType");
    let is_switch = matches!(kind, "Switch" | "Toggle");
    // A switch's value is its state, and a selected button's is "1".
    let has_wording = !text("value").is_empty() && !is_switch && kind != "Button";
    let shows_label = matches!(kind, "Button" | "StaticText" | "Link" | "MenuItem");
    let shown = if has_wording {
        text("value")
    } else if shows_label {
        text("label")
    } else {
        ""
    };
    Element {
        class: class.to_owned(),
        id: text("name").to_owned(),
        text: shown.to_owned(),
        description: text("label").to_owned(),
        hint: text("placeholderValue").to_owned(),
        bounds: Rect { x: points("x"), y: points("y"), width: points("width"), height: points("height") },
        clickable: IOS_CONTROLS.contains(&kind),
        scrollable: matches!(kind, "Table" | "CollectionView" | "ScrollView"),
        checkable: is_switch,
        checked: is_switch && text("value") == "1",
        selected: text("selected") == "true" || (kind == "Button" && text("value") == "1"),
        enabled: text("enabled") != "false",
        visible: text("visible") != "false",
        password: kind == "SecureTextField",
        ..Element::default()
    }
}
