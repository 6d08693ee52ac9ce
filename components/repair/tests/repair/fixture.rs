//! Small apps in a few lines of text, and one function that repairs a suite against them.

use std::collections::BTreeMap;
use std::fmt::Write;

use tapmend_repair::{DEFAULT_MAX_PATH, Project};
use tapmend_types::changes::Confidence;
use tapmend_types::files::{Area, Fault, File, FileName};
use tapmend_types::findings::{Cause, Report};
use tapmend_types::jobs::{Inputs, Options};
use tapmend_ui::Screen;

/// One screen a line: `name: Title | Caption#id > next | ...`. The first screen is the start.
///
/// A title of `menu` makes a popup of rows, and one that ends in `?` or `!` a dialog. A control that starts with
/// `~` is a label, `_` an input and `@` an icon with a description. Every connection is recorded in a trace.
#[derive(Clone, Copy)]
pub struct App<'a>(pub &'a str);

struct Page<'a> {
    name: &'a str,
    title: &'a str,
    controls: Vec<Control<'a>>,
}

struct Control<'a> {
    caption: &'a str,
    id: &'a str,
    leads: Option<&'a str>,
}

impl App<'_> {
    pub fn files(self) -> BTreeMap<String, String> {
        let pages: Vec<Page> = self.0.lines().map(str::trim).filter(|line| !line.is_empty()).map(Page::parse).collect();
        let mut files: BTreeMap<String, String> =
            pages.iter().map(|page| (format!("{}.xml", page.name), page.dump())).collect();
        let mut routes = vec![(&pages[0], String::from("{\"format\": \"tapmend-trace\", \"version\": 1}\n"))];
        let mut next = 0;
        while let Some((page, route)) = routes.get(next).cloned() {
            next += 1;
            let screen = Screen::from_dump(&page.dump()).unwrap();
            for (number, control) in page.controls.iter().enumerate() {
                let Some(leads) = control.leads else { continue };
                let caption = control.caption.trim_start_matches('@');
                let element = (0..screen.elements().len()).rfind(|&index| screen[index].caption() == caption).unwrap();
                let action = format!(r#"{{"kind": "tap", "element": "{}"}}"#, screen.path(element));
                let route = format!("{route}{{\"hierarchy\": \"{}.xml\", \"action\": {action}}}\n", page.name);
                files.insert(
                    format!("{}-{number}.jsonl", page.name),
                    format!("{route}{{\"hierarchy\": \"{leads}.xml\"}}\n"),
                );
                if routes.iter().all(|(seen, _)| seen.name != leads) {
                    routes.push((pages.iter().find(|page| page.name == leads).unwrap(), route));
                }
            }
        }
        files
    }
}

impl<'a> Page<'a> {
    fn parse(line: &'a str) -> Self {
        let (name, rest) = line.split_once(": ").unwrap();
        let mut parts = rest.split(" | ");
        let title = parts.next().unwrap();
        let control = |part: &'a str| {
            let (part, leads) = part.split_once(" > ").map_or((part, None), |(part, leads)| (part, Some(leads)));
            let (caption, id) = part.split_once('#').unwrap_or((part, ""));
            Control { caption, id, leads }
        };
        Self { name, title, controls: parts.map(control).collect() }
    }

    fn dump(&self) -> String {
        let (is_menu, is_dialog) = (self.title == "menu", self.title.ends_with(['?', '!']));
        let (left, top) = if is_menu {
            (500, 80)
        } else if is_dialog {
            (100, 700)
        } else {
            (0, 0)
        };
        let bottom = if left == 0 { 1920 } else { top + 150 * (self.controls.len() + 1) };
        let node = |class: &str, id: &str, more: &str, (from, to): (usize, usize)| {
            let id = if id.is_empty() { String::new() } else { format!("com.example:id/{id}") };
            format!(
                r#"<node class="android.widget.{class}" package="com.example" resource-id="{id}" {more} bounds="[{left},{from}][1080,{to}]">"#
            )
        };
        let mut xml =
            format!("<hierarchy>{}", node(if is_menu { "ListView" } else { "FrameLayout" }, "", "", (top, bottom)));
        if !is_menu {
            let _ = write!(
                xml,
                "{}</node>",
                node("TextView", "heading", &format!(r#"text="{}""#, self.title), (top, top + 100))
            );
        }
        for (row, Control { caption, id, .. }) in (1..).zip(&self.controls) {
            let span = (top + 150 * row, top + 150 * row + 140);
            xml += &match caption.split_at(1) {
                _ if is_menu => {
                    node("LinearLayout", "", "", span)
                        + &node("TextView", "title", &format!(r#"text="{caption}""#), span)
                        + "</node>"
                }
                ("~", text) => node("TextView", id, &format!(r#"text="{text}""#), span),
                ("_", hint) => node(
                    "EditText",
                    id,
                    &format!(r#"hint="{hint}" clickable="true" password="{}""#, hint == "Password"),
                    span,
                ),
                ("@", words) => node("ImageButton", id, &format!(r#"content-desc="{words}" clickable="true""#), span),
                _ => node("Button", id, &format!(r#"text="{caption}" clickable="true""#), span),
            };
            xml += "</node>";
        }
        xml + "</node></hierarchy>"
    }
}

pub struct Repaired {
    pub report: Report,
    pub text: String,
}

pub fn options(accept_all: bool) -> Options {
    Options { accept_all, truncate: false, extend: false, max_path: DEFAULT_MAX_PATH, decisions: Vec::new() }
}

/// A suite of one test with these lines.
pub fn test(lines: &[&str]) -> String {
    format!("*** Test Cases ***\nThe Test\n{}", lines.iter().map(|line| format!("    {line}\n")).collect::<String>())
}

/// Repairs the suite, and checks that repairing the result changes nothing.
pub fn repair(suite: &str, old: App, new: App, options: &Options) -> Repaired {
    let run = |suite: &str| {
        let report = open(suite, old.files(), new.files()).and_then(|mut project| project.repair(options)).unwrap();
        let text =
            report.files.first().map_or(suite.to_owned(), |file| String::from_utf8(file.content.clone()).unwrap());
        Repaired { report, text }
    };
    let first = run(suite);
    assert_eq!(run(&first.text).text, first.text, "a second repair changed the suite");
    first
}

pub fn open(suite: &str, old: BTreeMap<String, String>, new: BTreeMap<String, String>) -> Result<Project, Fault> {
    open_files(BTreeMap::from([("suite.robot".to_owned(), suite.to_owned())]), old, new)
}

pub fn open_files(
    suite: BTreeMap<String, String>,
    old: BTreeMap<String, String>,
    new: BTreeMap<String, String>,
) -> Result<Project, Fault> {
    let areas = [(Area::Suite, suite), (Area::Old, old), (Area::New, new)];
    let files = areas.iter().flat_map(|(area, files)| files.keys().map(|path| FileName::new(*area, path))).collect();
    let mut project = Project::new(Inputs { files, variables: Vec::new() });
    loop {
        let wanted = project.wanted()?;
        if wanted.is_empty() {
            return Ok(project);
        }
        let read = |name: FileName| File {
            content: areas[name.area as usize].1.get(&name.path).map(|text| text.clone().into_bytes()),
            name,
        };
        project.add(wanted.into_iter().map(read).collect())?;
    }
}

impl Repaired {
    pub fn findings(&self) -> Vec<(Cause, Option<Confidence>)> {
        self.report.findings.iter().map(|finding| (finding.cause, finding.confidence)).collect()
    }
}
