//! The files of a Maestro workspace: which are flows, and which others they run.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use tapmend_types::files::{Area, Fault, FileName};
use tapmend_types::jobs::Variable;

use super::tree::{self, Content, Node};
use crate::paths::extension;
use crate::source::Sources;

#[derive(Default)]
pub(crate) struct Project {
    pub(super) sources: Sources,
    pub(super) command_line: Vec<Variable>,
    pub(super) flows: BTreeMap<String, Flow>,
    /// The YAML files that the user named, flows or not.
    pub(super) listed: FxHashSet<String>,
    /// The files that some flow runs.
    pub(super) subflows: FxHashSet<String>,
    /// Files that hold commands but were passed over, for want of a header.
    pub(super) headless: Vec<String>,
    pending: BTreeSet<String>,
}

pub(super) struct Flow {
    pub header: Rc<Node>,
    /// The list below the `---`.
    pub body: Rc<Node>,
}

impl Project {
    pub fn new(listed: &[String], command_line: Vec<Variable>) -> Self {
        let yaml = listed.iter().filter(|path| ["yaml", "yml"].contains(&extension(path).as_str())).cloned();
        Self { command_line, listed: yaml.clone().collect(), pending: yaml.collect(), ..Self::default() }
    }

    pub fn wanted(&self) -> Vec<String> {
        self.pending.iter().cloned().collect()
    }

    pub fn wants(&self, path: &str) -> bool {
        self.pending.contains(path)
    }

    pub fn has_flows(&self) -> bool {
        !self.flows.is_empty()
    }

    /// Other YAML, such as a workspace's `config.yaml` or Robot's variables, is passed over unparsed.
    pub fn add(&mut self, path: String, content: Option<Vec<u8>>) -> Result<(), Fault> {
        self.pending.remove(&path);
        let Some(content) = content else { return Ok(()) };
        // Without its zeros, UTF-16 is recognised too, and so gets an error that names it.
        let text = String::from_utf8_lossy(&content).replace(['\0', '\u{feff}', '\u{fffd}'], "");
        if !self.subflows.contains(&path) && !looks_like_flow(&text) {
            self.headless.extend((text.contains("- tapOn:") || text.contains("- assertVisible:")).then_some(path));
            return Ok(());
        }
        let file = self.sources.add(path.clone(), content)?;
        let mut documents = tree::parse(&self.sources, file)?;
        documents.retain(|document| !matches!(document.content, Content::Empty));
        let flow = match &documents[..] {
            [header, body] if matches!((&header.content, &body.content), (Content::Map(_), Content::List(_))) => {
                Flow { header: header.clone(), body: body.clone() }
            }
            _ => {
                let at = documents.last().map_or(self.sources.whole(file), |last| last.span);
                return Err(self
                    .sources
                    .fault(at, "a Maestro flow is its `appId`, then `---`, then a list of commands"));
            }
        };
        let mut named = Vec::new();
        for document in [&flow.header, &flow.body] {
            document.each(&mut |node| {
                let runs = ["runFlow", "retry"].into_iter().filter_map(|name| file_of(node.get(name)?));
                named.extend(runs.filter_map(|file| beside(&path, file)));
            });
        }
        self.flows.insert(path, flow);
        for path in named {
            if self.subflows.insert(path.clone()) && !self.flows.contains_key(&path) {
                self.pending.insert(path);
            }
        }
        Ok(())
    }
}

/// The file that a `runFlow` or `retry` names.
pub(super) fn file_of(argument: &Node) -> Option<&str> {
    argument.text().or_else(|| argument.get("file")?.text())
}

/// None for a path that leads out of the root.
pub(super) fn beside(flow: &str, relative: &str) -> Option<String> {
    FileName::new(Area::Suite, flow).sibling(relative).map(|file| file.path)
}

/// Whether it names an app or a page, and has a list after a `---`.
fn looks_like_flow(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let names_app = |line: &str| {
        line.split_once(':').is_some_and(|(key, _)| ["appId", "url"].contains(&key.trim_matches(['"', '\'', ' ', '{'])))
    };
    lines.any(names_app)
        && lines.any(|line| line.starts_with("---"))
        && lines.next().is_some_and(|it| it.starts_with(['-', '[']))
}
