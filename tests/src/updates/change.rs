//! Makes the second version of an app.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::app::{App, Layout, Look, Style, snake_case};
use super::build::{add_confirmation, add_introduction};
use super::route::{Scenario, follow};
use super::vocabulary::{Deed, HOSTILE, ITEM_DEEDS, NEWCOMERS, SAVE};
use super::{Recipe, pick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    RenamedId,
    Reworded,
    TextToIcon,
    Reordered,
    IntoMenu,
    OutOfMenu,
    AddedConfirmation,
    AddedScreen,
    RemovedScreen,
    /// Its tests must stay red. Half of the time an unrelated control takes its place.
    RemovedControl,
    /// Reworded with text that could break a script or run as code.
    HostileText,
}

impl Change {
    pub const ORDINARY: [Self; 10] = [
        Self::RenamedId,
        Self::Reworded,
        Self::TextToIcon,
        Self::Reordered,
        Self::IntoMenu,
        Self::OutOfMenu,
        Self::AddedConfirmation,
        Self::AddedScreen,
        Self::RemovedScreen,
        Self::RemovedControl,
    ];

    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

/// Each change falls on a control that the tests use, in a way that breaks their locator or their route.
pub fn updated(old: &App, scenarios: &[Scenario], recipe: &Recipe, random: &mut Rng) -> App {
    let used = scenarios.iter().flat_map(|scenario| follow(old, &scenario.intents).controls);
    let labels = (0..old.controls.len()).filter(|&control| old.controls[control].look == Look::Label);
    let mut used: Vec<usize> = used.chain(labels).collect::<BTreeSet<_>>().into_iter().collect();
    let mut new = old.clone();
    for (nth, &change) in recipe.kinds.iter().cycle().take(recipe.updates).enumerate() {
        random.shuffle(&mut used);
        if let Some(&control) = used.iter().find(|&&control| fits(&new, control, change)) {
            apply(&mut new, control, change, nth, random);
        }
    }
    new
}

fn fits(app: &App, index: usize, change: Change) -> bool {
    let control = &app.controls[index];
    let (page, next) = (&app.pages[control.page], &app.pages[control.leads]);
    let has_other_captions = control.deed.is_some_and(|deed| deed.captions.len() > 1);
    let is_command = has_other_captions && control.look != Look::Switch;
    let is_toolbar_action = matches!(control.look, Look::ToolbarText | Look::ToolbarIcon);
    let has_company = app.looking(control.page, control.look).count() > 1;
    let is_untouched = |control: usize| app.controls[control].change.is_none();
    is_untouched(index)
        && match change {
            Change::RenamedId => control.style.uses_id() && control.deed.is_some(),
            Change::Reworded => {
                has_other_captions && (control.style.uses_text() || control.style == Style::Description)
            }
            // `Click Text` would still find the longer caption.
            Change::HostileText => {
                has_other_captions && matches!(control.style, Style::XPathText | Style::SelectorText)
            }
            Change::TextToIcon => {
                is_command && control.style.uses_text() && matches!(control.look, Look::Button | Look::ToolbarText)
            }
            Change::Reordered => control.style == Style::Position && has_company,
            Change::IntoMenu => {
                is_command && page.menu.is_some() && (is_toolbar_action || control.look == Look::Button)
            }
            Change::OutOfMenu => is_command && page.layout == Layout::Menu && has_company,
            Change::AddedConfirmation => {
                let is_final = |deed: &Deed| ITEM_DEEDS.iter().chain([&SAVE]).any(|known| std::ptr::eq(known, deed));
                control.deed.is_some_and(is_final) && next.onward.is_none()
            }
            Change::AddedScreen => {
                let goes_deeper = control.leads > app.beneath(control.page) && next.layout == Layout::Activity;
                goes_deeper && next.onward.is_none() && page.onward.is_none() && control.look != Look::KnownRow
            }
            Change::RemovedScreen => {
                next.layout == Layout::Activity
                    && next.onward.is_some_and(is_untouched)
                    && control.leads != control.page
            }
            Change::RemovedControl => has_other_captions && (page.layout == Layout::Activity || has_company),
        }
}

fn apply(app: &mut App, index: usize, change: Change, nth: usize, random: &mut Rng) {
    app.controls[index].change = Some(change);
    let before = app.controls[index].clone();
    let (captions, ids) = before.deed.map(|deed| (deed.captions, deed.ids)).unwrap_or_default();
    let control = &mut app.controls[index];
    match change {
        Change::RenamedId => {
            let name = pick(random, &ids[1..]);
            let in_place = format!("{}{name}", before.id.trim_end_matches(ids[0]));
            control.id = if random.bool() { in_place } else { format!("{name}_view") };
        }
        Change::Reworded => pick(random, &captions[1..]).clone_into(&mut control.caption),
        Change::HostileText => {
            control.caption = format!("{} {}", before.caption, HOSTILE[nth % HOSTILE.len()]);
            // The text is then all that a new locator has to go by.
            control.id.clear();
        }
        Change::TextToIcon => {
            control.look = if before.look == Look::Button { Look::Icon } else { Look::ToolbarIcon };
            pick(random, &[captions[0], captions[0], captions[1]]).clone_into(&mut control.caption);
        }
        Change::Reordered => {
            let others: Vec<usize> = app.looking(before.page, before.look).filter(|&other| other != index).collect();
            let other = pick(random, &others);
            app.controls[other].change.get_or_insert(change);
            let swapped = |control: usize| {
                if control == index {
                    other
                } else if control == other {
                    index
                } else {
                    control
                }
            };
            app.pages[before.page].controls.iter_mut().for_each(|control| *control = swapped(*control));
        }
        Change::IntoMenu => relocate(app, index, app.pages[before.page].menu.expect("it fits"), Look::Entry, ""),
        Change::OutOfMenu => {
            let look = pick(random, &[Look::ToolbarText, Look::ToolbarIcon]);
            relocate(app, index, app.beneath(before.page), look, &format!("action_{}", ids[0]));
        }
        Change::AddedConfirmation | Change::AddedScreen => {
            let add = if change == Change::AddedScreen { add_introduction } else { add_confirmation };
            let onward = add(app, index, random);
            app.controls[onward].change = Some(change);
        }
        Change::RemovedScreen => {
            let onward = app.pages[before.leads].onward.expect("it fits");
            app.controls[index].leads = app.controls[onward].leads;
            app.controls[onward].change = Some(change);
            app.pages[before.leads].controls.clear();
        }
        Change::RemovedControl => {
            let place = app.pages[before.page].controls.iter().position(|&other| other == index).expect("it is there");
            app.withdraw(index);
            if random.bool() {
                let caption = NEWCOMERS[nth % NEWCOMERS.len()];
                let id = if before.id.is_empty() { String::new() } else { snake_case(caption) };
                app.add_control(before.page, before.look, caption, &id, app.beneath(before.page));
                app.pages[before.page].controls[place..].rotate_right(1);
            }
        }
    }
}

fn relocate(app: &mut App, index: usize, page: usize, look: Look, id: &str) {
    app.withdraw(index);
    app.pages[page].controls.push(index);
    let control = &mut app.controls[index];
    (control.page, control.look, control.id) = (page, look, id.to_owned());
}
