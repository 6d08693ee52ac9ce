//! A page as `uiautomator dump` shows it.

use std::fmt::Write;

use fastrand::Rng;

use super::app::{App, Layout, Look, PACKAGE, full_id};
use super::vocabulary::ROW_NAMES;

const WIDTH: i32 = 1080;
const HEIGHT: i32 = 2280;
const TOOLBAR: [i32; 4] = [0, 63, WIDTH, 210];
const LINE: i32 = 147;

/// What differs from one look at a page to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Data {
    /// Chooses the rows and dates.
    pub seed: u64,
    /// How many of the inputs hold text.
    pub filled: usize,
    /// Whether that text is the tests' own.
    pub by_test: bool,
}

#[derive(Default)]
pub struct Node {
    class: &'static str,
    id: String,
    text: String,
    description: String,
    bounds: [i32; 4],
    clickable: bool,
    control: Option<usize>,
    children: Vec<Node>,
}

/// The page with data that no trace shows, and with each control's index as an attribute.
pub fn with_answers(app: &App, page: usize) -> String {
    let back = app.looking(page, Look::BackKey).next().map_or(String::new(), |back| format!(" control=\"{back}\""));
    let mut xml = format!("<hierarchy{back}>");
    tree(app, page, Data { seed: u64::MAX, filled: 0, by_test: true }).write(&mut xml, 0, true);
    xml + "</hierarchy>"
}

pub fn tree(app: &App, page: usize, data: Data) -> Node {
    let mut painter = Painter { app, page, data, random: Rng::with_seed(data.seed ^ page as u64), top: 0 };
    let (bounds, content) = match app.pages[page].layout {
        Layout::Activity => ([0, 0, WIDTH, HEIGHT], painter.activity()),
        Layout::Menu => {
            painter.top = 74;
            let list = painter.entries([555, 1070], "android.widget.ListView", "", "title");
            (list.bounds, list)
        }
        Layout::Dialog => {
            let panel = painter.dialog();
            (panel.bounds, panel)
        }
    };
    let content = Node::new("android.widget.FrameLayout", bounds).id("android:id/content").holding([content]);
    Node::new("android.widget.FrameLayout", bounds)
        .holding([Node::new("android.widget.LinearLayout", bounds).holding([content])])
}

struct Painter<'a> {
    app: &'a App,
    page: usize,
    data: Data,
    random: Rng,
    /// Where the next line starts.
    top: i32,
}

impl Painter<'_> {
    fn activity(&mut self) -> Node {
        let (app, page) = (self.app, self.page);
        self.top = TOOLBAR[3];
        let mut body = Vec::new();
        if app.looking(page, Look::Entry).next().is_some() {
            body.push(self.entries(
                [0, WIDTH],
                "androidx.recyclerview.widget.RecyclerView",
                "sections",
                "android:id/title",
            ));
        }
        let mut inputs = 0;
        for &index in &app.pages[page].controls {
            let control = &app.controls[index];
            match control.look {
                Look::KnownRow => body.push(self.rows(index)),
                Look::Label => {
                    if control.deed.is_some() {
                        let (name, date) = (self.row_name(), self.date());
                        body.push(text(self.line([42, 1038]), name).id("headline"));
                        body.push(text(self.line([42, 1038]), &format!("Updated {date}")).id("updated"));
                    }
                    let line = self.line([42, 1038]);
                    body.push(Node { clickable: false, ..self.control(index, "android.widget.TextView", line) });
                }
                Look::Input => {
                    inputs += 1;
                    body.push(self.input(index, inputs <= self.data.filled));
                }
                Look::Button | Look::Icon | Look::Switch => {
                    let line = self.line(if control.look == Look::Icon { [42, 189] } else { [42, 1038] });
                    let class = match control.look {
                        Look::Button => "android.widget.Button",
                        Look::Icon => "android.widget.ImageButton",
                        _ => "android.widget.Switch",
                    };
                    body.push(self.control(index, class, line));
                }
                Look::FloatingButton => {
                    body.push(self.control(index, "android.widget.ImageButton", [891, 2091, 1038, 2238]))
                }
                _ => {}
            }
        }
        let body =
            Node::new("android.widget.LinearLayout", [0, TOOLBAR[3], WIDTH, HEIGHT]).id("container").holding(body);
        Node::new("android.view.ViewGroup", [0, TOOLBAR[1], WIDTH, HEIGHT])
            .id("coordinator")
            .holding([self.toolbar(), body])
    }

    fn toolbar(&self) -> Node {
        let (app, page, [_, top, _, bottom]) = (self.app, self.page, TOOLBAR);
        let up =
            app.looking(page, Look::Up).map(|up| self.control(up, "android.widget.ImageButton", [0, top, 147, bottom]));
        let is_action = |control: &usize| matches!(app.controls[*control].look, Look::ToolbarText | Look::ToolbarIcon);
        let actions: Vec<usize> = app.pages[page]
            .controls
            .iter()
            .copied()
            .filter(is_action)
            .chain(app.looking(page, Look::Overflow))
            .collect();
        let left = WIDTH - 126 * actions.len() as i32;
        let actions = actions.iter().zip((left..).step_by(126)).map(|(&action, x)| {
            let is_overflow = app.controls[action].look == Look::Overflow;
            let class = if is_overflow { "android.widget.ImageView" } else { "android.widget.TextView" };
            self.control(action, class, [x, top + 10, x + 126, bottom - 11])
        });
        let actions =
            Node::new("androidx.appcompat.widget.LinearLayoutCompat", [left, top, WIDTH, bottom]).holding(actions);
        let title = text([189, top + 38, left.min(700), bottom - 38], &app.pages[page].title);
        let parts = up.chain([title]).chain((left < WIDTH).then_some(actions));
        Node::new("android.view.ViewGroup", TOOLBAR).id("toolbar").holding(parts)
    }

    fn dialog(&mut self) -> Node {
        let (app, page) = (self.app, self.page);
        self.top = 800;
        let mut parts = vec![text(self.line([133, 947]), &app.pages[page].title).id("alertTitle")];
        if app.pages[page].onward.is_none() {
            parts.push(self.entries(
                [70, 1010],
                "android.widget.ListView",
                "select_dialog_listview",
                "android:id/text1",
            ));
        } else {
            let line @ [_, top, _, bottom] = self.line([70, 1010]);
            let buttons = app.looking(page, Look::Button).zip([560, 780]);
            let buttons =
                buttons.map(|(button, x)| self.control(button, "android.widget.Button", [x, top, x + 200, bottom]));
            parts.push(Node::new("android.widget.LinearLayout", line).id("buttonPanel").holding(buttons));
        }
        Node::new("android.widget.LinearLayout", [70, 800, 1010, self.top]).id("parentPanel").holding(parts)
    }

    fn entries(&mut self, sides: [i32; 2], class: &'static str, id: &str, caption_id: &str) -> Node {
        let (app, top) = (self.app, self.top);
        let rows: Vec<Node> = app
            .looking(self.page, Look::Entry)
            .map(|entry| {
                let line @ [left, top, right, bottom] = self.line(sides);
                let caption = text([left + 42, top + 40, right - 42, bottom - 40], &app.controls[entry].caption);
                row(line, entry).holding([caption.id(caption_id)])
            })
            .collect();
        Node::new(class, [sides[0], top, sides[1], self.top]).id(id).holding(rows)
    }

    fn rows(&mut self, known: usize) -> Node {
        let app = self.app;
        let others = app.looking(self.page, Look::OtherRows).next().expect("a list has other rows");
        let names =
            self.random.choose_multiple(ROW_NAMES.split(' ').filter(|name| *name != app.controls[known].caption), 6);
        let mut rows: Vec<(usize, &str)> =
            names.into_iter().take(self.random.usize(1..=6)).map(|name| (others, name)).collect();
        rows.insert(self.random.usize(..=rows.len()), (known, &app.controls[known].caption));
        let rows = rows.into_iter().map(|(control, name)| {
            let line @ [_, top, _, bottom] = self.line([0, WIDTH]);
            row(line, control).id(&app.controls[known].id).holding([
                Node::new("android.widget.ImageView", [42, top + 21, 147, bottom - 21]).id("thumbnail"),
                text([189, top + 21, 1038, top + 78], name).id("name"),
                text([189, top + 80, 1038, bottom - 21], &self.date()).id("date"),
            ])
        });
        Node::new("androidx.recyclerview.widget.RecyclerView", [0, TOOLBAR[3], WIDTH, HEIGHT]).id("items").holding(rows)
    }

    fn input(&mut self, index: usize, is_filled: bool) -> Node {
        let control = &self.app.controls[index];
        let line @ [_, top, _, bottom] = self.line([42, 1038]);
        let mut field = self.control(index, "android.widget.EditText", [330, top, 1038, bottom]);
        field.text = match (is_filled, self.data.by_test) {
            (false, _) => String::new(),
            (true, true) => control.sample(),
            (true, false) => "test".to_owned(),
        };
        Node::new("android.widget.LinearLayout", line)
            .holding([text([42, top + 40, 320, bottom - 40], &control.caption), field])
    }

    fn control(&self, index: usize, class: &'static str, bounds: [i32; 4]) -> Node {
        let control = &self.app.controls[index];
        let mut node = Node { clickable: true, control: Some(index), ..Node::new(class, bounds).id(&control.id) };
        let is_icon =
            matches!(control.look, Look::Icon | Look::FloatingButton | Look::ToolbarIcon | Look::Up | Look::Overflow);
        control.caption.clone_into(if is_icon { &mut node.description } else { &mut node.text });
        node
    }

    fn line(&mut self, [left, right]: [i32; 2]) -> [i32; 4] {
        self.top += LINE;
        [left, self.top - LINE, right, self.top]
    }

    fn row_name(&mut self) -> &'static str {
        self.random.choose_multiple(ROW_NAMES.split(' '), 1)[0]
    }

    fn date(&mut self) -> String {
        format!("Mar {}, {:02}:{:02}", self.random.u8(1..29), self.random.u8(..24), self.random.u8(..60))
    }
}

fn text(bounds: [i32; 4], text: &str) -> Node {
    Node { text: text.to_owned(), ..Node::new("android.widget.TextView", bounds) }
}

fn row(bounds: [i32; 4], control: usize) -> Node {
    Node { clickable: true, control: Some(control), ..Node::new("android.widget.LinearLayout", bounds) }
}

impl Node {
    pub fn dump(&self) -> String {
        let mut xml =
            String::from("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">");
        self.write(&mut xml, 0, false);
        xml + "</hierarchy>"
    }

    /// The steps below this node to the control, or to its caption if that is a node of its own.
    pub fn path_to(&self, control: usize, to_caption: bool) -> Option<String> {
        if self.control == Some(control) {
            let caption = self.children.iter().position(|child| to_caption && !child.text.is_empty());
            return Some(caption.map_or(String::new(), |at| format!("/*[{}]", at + 1)));
        }
        self.children
            .iter()
            .zip(1..)
            .find_map(|(child, at)| Some(format!("/*[{at}]{}", child.path_to(control, to_caption)?)))
    }

    fn new(class: &'static str, bounds: [i32; 4]) -> Self {
        Self { class, bounds, ..Self::default() }
    }

    fn id(self, id: &str) -> Self {
        Self { id: full_id(id), ..self }
    }

    fn holding(self, children: impl IntoIterator<Item = Node>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }

    fn write(&self, xml: &mut String, index: usize, with_answers: bool) {
        let Self { class, id, clickable, bounds: [left, top, right, bottom], .. } = self;
        let (text, description) = (escape(&self.text), escape(&self.description));
        let (checkable, scrollable) = (class.ends_with("Switch"), class.ends_with("RecyclerView"));
        let _ = write!(
            xml,
            "<node index=\"{index}\" text=\"{text}\" resource-id=\"{id}\" class=\"{class}\" package=\"{PACKAGE}\" \
             content-desc=\"{description}\" checkable=\"{checkable}\" checked=\"false\" clickable=\"{clickable}\" \
             enabled=\"true\" focusable=\"{clickable}\" focused=\"false\" scrollable=\"{scrollable}\" \
             long-clickable=\"false\" password=\"false\" selected=\"false\" bounds=\"[{left},{top}][{right},{bottom}]\""
        );
        if let Some(control) = self.control.filter(|_| with_answers) {
            let _ = write!(xml, " control=\"{control}\"");
        }
        if self.children.is_empty() {
            return xml.push_str(" />");
        }
        xml.push('>');
        self.children.iter().enumerate().for_each(|(index, child)| child.write(xml, index, with_answers));
        xml.push_str("</node>");
    }
}

fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("\n", "&#10;"), ("\t", "&#9;")];
    entities.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}
