//! A tree of views as uiautomator, Appium and WebDriverAgent each write it.

use crate::apps::Node;
use crate::phone::{PIXELS_PER_POINT, State};

const PROLOGUE: &str = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";

type Attributes = Vec<(&'static str, String)>;

pub fn uiautomator(state: &mut State) -> String {
    let (nodes, package) = (state.tree(), state.front_package());
    let body = nested(&nodes, |node, index| ("node".to_owned(), android_attributes(node, index, package)));
    format!("{PROLOGUE}<hierarchy rotation=\"{}\">{body}</hierarchy>", state.quarter_turns)
}

/// Tags are class names, and empty attributes are left out.
pub fn appium(state: &State, nodes: &[Node]) -> String {
    let body = nested(nodes, |node, index| {
        let mut attributes = android_attributes(node, index, state.front_package());
        attributes.extend([("displayed", "true".to_owned()), ("hint", node.hint.clone())]);
        attributes.retain(|(name, value)| !value.is_empty() || *name == "text");
        (android_class(node), attributes)
    });
    let ([width, height], rotation) = (state.size(), state.quarter_turns);
    let root = format!(r#"index="0" class="hierarchy" rotation="{rotation}" width="{width}" height="{height}""#);
    format!("{PROLOGUE}<hierarchy {root}>{body}</hierarchy>")
}

pub fn ios(state: &mut State, bundle: &str) -> String {
    let body = nested(&state.tree(), |node, index| {
        let kind = match node.class.as_str() {
            _ if node.depth == 0 => "Application",
            "EditText" if node.password => "SecureTextField",
            "EditText" => "TextField",
            "Button" | "ImageButton" => "Button",
            "CheckBox" => "Switch",
            "ListView" => "Table",
            "TextView" => "StaticText",
            _ if node.clickable => "Cell",
            _ => "Other",
        };
        let tag = format!("XCUIElementType{kind}");
        let label = if node.label.is_empty() && node.class != "EditText" { &node.text } else { &node.label };
        let name = if node.id.is_empty() || node.id.contains(':') { label } else { &node.id };
        let [left, top, right, bottom] = node.bounds.map(|edge| (f64::from(edge) / PIXELS_PER_POINT) as i32);
        let mut attributes = vec![
            ("type", tag.clone()),
            ("value", if kind == "Button" { String::new() } else { shown_text(node) }),
            ("name", name.clone()),
            ("label", label.clone()),
            ("enabled", (!node.disabled).to_string()),
            ("visible", "true".to_owned()),
            ("accessible", (kind != "Other").to_string()),
            ("bundleId", if node.depth == 0 { bundle.to_owned() } else { String::new() }),
        ];
        let numbers = [("x", left), ("y", top), ("width", right - left), ("height", bottom - top), ("index", index)];
        attributes.extend(numbers.map(|(name, number)| (name, number.to_string())));
        attributes.retain(|(_, value)| !value.is_empty());
        (tag, attributes)
    });
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{body}")
}

pub fn android_attributes(node: &Node, index: i32, package: &str) -> Attributes {
    let id =
        if node.id.is_empty() || node.id.contains(':') { node.id.clone() } else { format!("{package}:id/{}", node.id) };
    let flags = [
        ("checkable", matches!(node.class.as_str(), "CheckBox" | "RadioButton")),
        ("checked", node.checked),
        ("clickable", node.clickable),
        ("enabled", !node.disabled),
        ("focusable", node.clickable),
        ("focused", node.focused),
        ("scrollable", node.scrollable),
        ("long-clickable", false),
        ("password", node.password),
        ("selected", false),
    ];
    let mut attributes = vec![
        ("index", index.to_string()),
        ("text", shown_text(node)),
        ("resource-id", id),
        ("class", android_class(node)),
        ("package", package.to_owned()),
        ("content-desc", node.label.clone()),
    ];
    attributes.extend(flags.map(|(name, flag)| (name, flag.to_string())));
    let [left, top, right, bottom] = node.bounds;
    attributes.push(("bounds", format!("[{left},{top}][{right},{bottom}]")));
    attributes
}

/// An empty field shows its hint, and both platforms report that as its text.
fn shown_text(node: &Node) -> String {
    if node.text.is_empty() { &node.hint } else { &node.text }.clone()
}

fn android_class(node: &Node) -> String {
    format!("android.{}.{}", if node.class.starts_with("View") { "view" } else { "widget" }, node.class)
}

fn nested(nodes: &[Node], describe: impl Fn(&Node, i32) -> (String, Attributes)) -> String {
    let mut xml = String::new();
    // Each open tag, with the number of children it has so far.
    let mut open: Vec<(String, i32)> = Vec::new();
    let close_down_to = |depth: usize, open: &mut Vec<(String, i32)>, xml: &mut String| {
        xml.extend(open.drain(depth.min(open.len())..).rev().map(|(tag, _)| format!("</{tag}>")));
    };
    for node in nodes {
        close_down_to(node.depth, &mut open, &mut xml);
        let index = open.last_mut().map_or(0, |(_, children)| std::mem::replace(children, *children + 1));
        let (tag, attributes) = describe(node, index);
        let written: String =
            attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value))).collect();
        xml += &format!("<{tag}{written}>");
        open.push((tag, 0));
    }
    close_down_to(0, &mut open, &mut xml);
    xml
}

fn escaped(value: &str) -> String {
    value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\n', "&#10;")
}
