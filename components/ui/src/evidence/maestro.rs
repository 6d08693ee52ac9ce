//! The view trees in Maestro's debug output, as the dumps that uiautomator would have written.

use std::collections::BTreeMap;

use serde::Deserialize;
use tapmend_types::files::Fault;

use super::{json_fault, write_attribute};

/// Maestro's name for each attribute, and uiautomator's.
const ATTRIBUTES: [(&str, &str); 12] = [
    ("class", "class"),
    ("resource-id", "resource-id"),
    ("text", "text"),
    ("accessibilityText", "content-desc"),
    ("hintText", "hint"),
    ("bounds", "bounds"),
    ("clickable", "clickable"),
    ("scrollable", "scrollable"),
    ("enabled", "enabled"),
    ("checked", "checked"),
    ("selected", "selected"),
    ("focused", "focused"),
];

#[derive(Deserialize)]
struct Node {
    #[serde(default)]
    attributes: BTreeMap<String, String>,
    #[serde(default)]
    children: Vec<Node>,
}

/// An entry of `commands-(flow).json`, where a failed lookup keeps the tree that it searched.
#[derive(Deserialize)]
struct Command {
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    error: Option<Failure>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    hierarchy_root: Option<Node>,
}

/// Whether it is a list of commands with a tree in it, or a file of `screen-hierarchy/`.
pub fn holds_trees(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
        && text.contains("\"attributes\"")
        && text.contains("\"ignoreBoundsFiltering\"")
}

pub fn dumps(text: &str) -> Result<Vec<String>, Fault> {
    let trees = if text.trim_start().starts_with('[') {
        let trees =
            |commands: Vec<Command>| commands.into_iter().filter_map(|it| it.metadata?.error?.hierarchy_root).collect();
        serde_json::from_str(text).map(trees)
    } else {
        serde_json::from_str(text).map(|tree| vec![tree])
    };
    Ok(trees.map_err(|error| json_fault(&error))?.iter().filter_map(dump_of).collect())
}

/// Maestro also sees the status bar and the keyboard, and does not say which app a window belongs to.
fn dump_of(root: &Node) -> Option<String> {
    let mut xml = String::new();
    for window in root.windows() {
        let package = window.package().unwrap_or_default();
        if package != "com.android.systemui" && !package.contains("inputmethod") {
            window.write(package, &mut xml);
        }
    }
    (!xml.is_empty()).then(|| format!("<hierarchy>{xml}</hierarchy>"))
}

impl Node {
    /// The topmost nodes that are views.
    fn windows(&self) -> Vec<&Self> {
        if self.attributes.contains_key("class") {
            vec![self]
        } else {
            self.children.iter().flat_map(Self::windows).collect()
        }
    }

    fn package(&self) -> Option<&str> {
        let own = self.attributes.get("resource-id").and_then(|id| Some(id.split_once(":id/")?.0));
        own.filter(|package| *package != "android").or_else(|| self.children.iter().find_map(Self::package))
    }

    fn write(&self, package: &str, xml: &mut String) {
        xml.push_str("<node");
        write_attribute(xml, "package", package);
        for (own, usual) in ATTRIBUTES {
            self.attributes.get(own).into_iter().for_each(|value| write_attribute(xml, usual, value));
        }
        xml.push('>');
        self.children.iter().for_each(|child| child.write(package, xml));
        xml.push_str("</node>");
    }
}
