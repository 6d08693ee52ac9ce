//! Builds the first version of an app.

use fastrand::Rng;

use super::app::{App, Feature, Layout, Look, Style, snake_case};
use super::pick;
use super::vocabulary::{self as words, Deed};

const MAX_HUB_ENTRIES: usize = 7;
/// A list, a detail page, a form, a settings page, a choice and two menus.
const SCREENS_PER_FEATURE: usize = 7;

pub fn app(screens: usize, random: &mut Rng) -> App {
    let mut nouns: Vec<&str> = words::NOUNS.split(' ').collect();
    random.shuffle(&mut nouns);
    let names: Vec<String> = (0..screens.div_ceil(SCREENS_PER_FEATURE)).map(|nth| distinct_name(&nouns, nth)).collect();
    let mut builder = Builder { app: App::default(), random, prefix: String::new(), hubs: 0 };
    let home = builder.app.add_page(Layout::Activity, "Organizer", None);
    builder.hub(home, &names, &[]);
    let mut app = builder.app;
    for control in 0..app.controls.len() {
        app.controls[control].style = style(&app, control, random);
    }
    app
}

/// Puts a question between `control` and where it leads. Gives the control that says yes.
pub fn add_confirmation(app: &mut App, control: usize, random: &mut Rng) -> usize {
    let asker = app.controls[control].clone();
    let (stay, feature) = (app.beneath(asker.page), app.pages[asker.page].feature);
    let subject = feature.map_or(String::new(), |feature| app.features[feature].name.to_lowercase());
    let dialog = app.add_page(Layout::Dialog, format!("{} this {subject}?", asker.caption), feature);
    let (no, yes) =
        pick(random, &[("No", "Yes"), ("Cancel", "OK"), ("Not now", "Confirm"), ("Cancel", &asker.caption)]);
    // Either answer often ends on the same page, so that only the wording tells them apart.
    let declined = if random.bool() { stay } else { asker.leads };
    app.add_control(dialog, Look::Button, no, "android:id/button2", declined);
    let onward = app.add_control(dialog, Look::Button, yes, "android:id/button1", asker.leads);
    app.pages[dialog].onward = Some(onward);
    app.controls[control].leads = dialog;
    onward
}

/// Puts a page of introduction between `control` and where it leads. Gives the control that goes on.
pub fn add_introduction(app: &mut App, control: usize, random: &mut Rng) -> usize {
    let (back, leads) = (app.beneath(app.controls[control].page), app.controls[control].leads);
    let title = format!("{} {}", pick(random, &["About", "Tips for", "New in"]), app.pages[leads].title.to_lowercase());
    let page = app.add_page(Layout::Activity, title, app.pages[leads].feature);
    app.add_control(page, Look::Up, "Navigate up", "", back);
    app.add_control(page, Look::Label, "Everything is kept on this device.", "intro_text", page);
    app.add_control(page, Look::Button, "Learn more", "intro_more", page);
    let onward =
        app.add_control(page, Look::Button, pick(random, &["Continue", "Next", "Got it"]), "intro_next", leads);
    app.pages[page].onward = Some(onward);
    app.controls[control].leads = page;
    onward
}

/// A word from the list, qualified and then numbered once the list is used up.
fn distinct_name(list: &[&str], nth: usize) -> String {
    let qualifiers: Vec<&str> = words::QUALIFIERS.split(' ').collect();
    let word = list[nth % list.len()];
    let Some(round) = (nth / list.len()).checked_sub(1) else { return word.to_owned() };
    let number = if round < qualifiers.len() { String::new() } else { format!(" {}", round / qualifiers.len() + 1) };
    format!("{}{number} {}", qualifiers[round % qualifiers.len()], word.to_lowercase())
}

struct Builder<'a> {
    app: App,
    random: &'a mut Rng,
    /// What the ids of the current feature start with. Half of the features reuse the same plain ids.
    prefix: String,
    hubs: usize,
}

impl Builder<'_> {
    fn hub(&mut self, page: usize, names: &[String], way_in: &[usize]) {
        let look = pick(self.random, &[Look::Entry, Look::Entry, Look::Button]);
        for group in names.chunks(names.len().div_ceil(MAX_HUB_ENTRIES).max(1)) {
            let (caption, feature) = match group {
                [name] => (format!("{name}s"), Some(self.app.features.len())),
                _ => {
                    self.hubs += 1;
                    (distinct_name(&words::SECTIONS.split(' ').collect::<Vec<_>>(), self.hubs - 1), None)
                }
            };
            let next = self.activity(&caption, feature, page);
            let id = if look == Look::Button { format!("open_{}", snake_case(&caption)) } else { String::new() };
            let way_in = [way_in, &[self.app.add_control(page, look, &caption, &id, next)]].concat();
            match group {
                [name] => self.feature(name, next, way_in),
                _ => self.hub(next, group, &way_in),
            }
        }
    }

    fn feature(&mut self, name: &str, list: usize, way_in: Vec<usize>) {
        let feature = self.app.pages[list].feature;
        self.app.features.push(Feature {
            name: name.to_owned(),
            way_in,
            shares_variables: self.random.usize(..3) == 0,
        });
        self.prefix = if self.random.bool() { format!("{}_", snake_case(name)) } else { String::new() };
        let detail = self.activity(&format!("{name} details"), feature, list);
        let form = self.activity(&format!("{name} editor"), feature, list);
        let settings = self.activity(&format!("{name} options"), feature, list);
        let orders = self.app.add_page(Layout::Dialog, format!("{name} order"), feature);

        let row = self.random.choice(words::ROW_NAMES.split(' ').collect::<Vec<_>>()).expect("there are names");
        let row_id = format!("{}row", self.prefix);
        self.app.add_control(list, Look::KnownRow, row, &row_id, detail);
        self.app.add_control(list, Look::OtherRows, "", &row_id, detail);
        let add = self.control(list, Look::FloatingButton, &words::ADD, form);
        let list_menu = self.menu(list);
        self.in_toolbar(list, &words::SORT, orders);
        let open_settings = self.control(list_menu, Look::Entry, &words::OPTIONS, settings);
        self.some(&words::LIST_DEEDS, 2, 4, |this, nth, deed| match nth {
            0 => this.in_toolbar(list, deed, list),
            _ => this.control(list_menu, Look::Entry, deed, list),
        });
        self.some(&words::ORDERS, 3, 4, |this, _, deed| this.control(orders, Look::Entry, deed, list));

        self.control(detail, Look::Label, &words::STATUS, detail);
        self.control(detail, Look::Button, &words::EDIT, form);
        let detail_menu = self.menu(detail);
        let item_deeds = self.some(&words::ITEM_DEEDS, 4, 5, |this, nth, deed| match nth {
            0 | 1 => this.control(detail, Look::Button, deed, list),
            _ => this.control(detail_menu, Look::Entry, deed, list),
        });

        self.some(&words::FIELDS, 2, 4, |this, _, deed| this.control(form, Look::Input, deed, form));
        self.control(form, Look::Button, &words::SAVE, list);
        self.control(form, Look::Button, &words::CANCEL, list);
        self.some(&words::SWITCHES, 2, 4, |this, _, deed| this.control(settings, Look::Switch, deed, settings));

        if self.random.usize(..3) == 0 {
            add_confirmation(&mut self.app, pick(self.random, &item_deeds), self.random);
        }
        if self.random.bool() {
            add_introduction(&mut self.app, pick(self.random, &[add, open_settings]), self.random);
        }
    }

    fn activity(&mut self, title: &str, feature: Option<usize>, parent: usize) -> usize {
        let page = self.app.add_page(Layout::Activity, title, feature);
        self.app.add_control(page, Look::Up, "Navigate up", "", parent);
        self.app.add_control(page, Look::BackKey, "", "", parent);
        page
    }

    fn menu(&mut self, page: usize) -> usize {
        let menu = self.app.add_page(Layout::Menu, "", self.app.pages[page].feature);
        self.app.pages[page].menu = Some(menu);
        self.app.add_control(page, Look::Overflow, "More options", "", menu);
        self.app.add_control(menu, Look::BackKey, "", "", page);
        menu
    }

    fn in_toolbar(&mut self, page: usize, deed: &'static Deed, leads: usize) -> usize {
        let look = pick(self.random, &[Look::ToolbarText, Look::ToolbarIcon]);
        self.control(page, look, deed, leads)
    }

    fn control(&mut self, page: usize, look: Look, deed: &'static Deed, leads: usize) -> usize {
        let kind = match look {
            Look::Button => "btn_",
            Look::FloatingButton => "fab_",
            Look::ToolbarText | Look::ToolbarIcon => "action_",
            Look::Input => "et_",
            Look::Switch => "switch_",
            _ => "",
        };
        // Real apps leave some controls without an id.
        let has_id = look != Look::Entry && (matches!(look, Look::Input | Look::Label) || self.random.usize(..5) > 0);
        let id = if has_id { format!("{}{kind}{}", self.prefix, deed.ids[0]) } else { String::new() };
        let control = self.app.add_control(page, look, deed.captions[0], &id, leads);
        self.app.controls[control].deed = Some(deed);
        control
    }

    fn some(
        &mut self,
        deeds: &'static [Deed],
        least: usize,
        most: usize,
        add: impl Fn(&mut Self, usize, &'static Deed) -> usize,
    ) -> Vec<usize> {
        let mut deeds: Vec<&Deed> = deeds.iter().collect();
        self.random.shuffle(&mut deeds);
        deeds.truncate(self.random.usize(least..=most));
        deeds.into_iter().enumerate().map(|(nth, deed)| add(self, nth, deed)).collect()
    }
}

fn style(app: &App, control: usize, random: &mut Rng) -> Style {
    use Style::{ClickText, Description, FullId, Position, SelectorText, ShortId, XPathId, XPathText};
    let (page, control) = (&app.pages[app.controls[control].page], &app.controls[control]);
    let by_id: &[Style] = match control.id.as_str() {
        "" => &[],
        own if own.contains(':') => &[FullId],
        _ => &[ShortId, ShortId, FullId, FullId, XPathId],
    };
    let otherwise: &[Style] = match control.look {
        Look::KnownRow => return XPathText,
        Look::Input | Look::Label => &[],
        Look::Button | Look::Entry if page.onward.is_none() => {
            &[XPathText, XPathText, SelectorText, ClickText, Position]
        }
        Look::Button | Look::ToolbarText | Look::Switch => &[XPathText, XPathText, SelectorText],
        _ => &[Description, Description, Description],
    };
    match pick(random, &[by_id, otherwise].concat()) {
        // `Click Text` takes the first text that holds the words.
        ClickText if page.title.contains(&control.caption) => XPathText,
        style => style,
    }
}
