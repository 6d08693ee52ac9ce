//! Puts the evidence for a pair into a user's words.

use tapmend_ui::Element;

use crate::control::{own_id, wording};
use crate::evidence::Comparison;
use crate::profile::Profile;

const MAX_QUOTED: usize = 60;

/// What speaks for and against a pair, in a user's words: `same id; text "Add note" became "Add"`.
pub fn explain(old: &Profile, old_element: usize, new: &Profile, new_element: usize) -> String {
    let (before, after) = (&old.screen[old_element], &new.screen[new_element]);
    let mut reasons: Vec<String> = Vec::new();
    reasons.extend(change("id", own_id(before), own_id(after)));
    reasons.extend(caption_changes(captioned(old, old_element), captioned(new, new_element)));
    if let Some((control, partner)) = old.control_of[old_element].zip(new.control_of[new_element]) {
        let comparison = Comparison::new(old, control, new, partner);
        let Comparison { name, .. } = comparison;
        if name.is_opposed {
            reasons.push("which says the opposite".into());
        } else if name.shifts_meaning {
            reasons.push("which may change what it does".into());
        } else if comparison.are_named() && !name.is_equal && !name.drops_words && !name.adds_words {
            reasons.push("which says the same".into());
        }
        if let Some((heading, other)) = comparison.old.heading.zip(comparison.new.heading) {
            let caption = |profile: &Profile, control: usize| {
                quoted(profile.screen[profile.controls[control].named_part.unwrap_or_default()].caption())
            };
            let (heading, other) = (caption(old, heading), caption(new, other));
            reasons.push(if heading == other {
                format!("still next to {heading}")
            } else {
                format!("was next to {heading}, now to {other}")
            });
        }
    }
    if before.short_class() != after.short_class() {
        reasons.push(format!("{} became {}", before.short_class(), after.short_class()));
    }
    let overlaps = after.bounds.contains(before.bounds.centre()) || before.bounds.contains(after.bounds.centre());
    reasons.push(if overlaps { "same place" } else { "moved" }.into());
    reasons.join("; ").replace("; which", ", which")
}

/// The element if it has a caption, and otherwise the part that names its control.
fn captioned(profile: &Profile, element: usize) -> &Element {
    let named = profile.control_near(element).and_then(|control| profile.controls[control].named_part);
    &profile.screen[named.filter(|_| profile.screen[element].caption().is_empty()).unwrap_or(element)]
}

fn caption_changes(before: &Element, after: &Element) -> Vec<String> {
    // What was typed into an input may be a secret.
    let text = |element| if Element::is_input(element) { "" } else { wording(element) };
    let description = |element| Some(Element::caption(element)).filter(|_| text(element).is_empty());
    let own_description = |element: &Element| {
        if element.description == element.text { String::new() } else { element.description.clone() }
    };
    let has_description = |element: &Element| !element.description.is_empty() && !element.is_input();
    match (description(before), description(after)) {
        (None, Some(now)) if has_description(after) => {
            vec![format!("text {} became an icon described as {}", quoted(text(before)), quoted(now))]
        }
        (Some(was), None) if has_description(before) => {
            vec![format!("the icon described as {} became text {}", quoted(was), quoted(text(after)))]
        }
        _ => [
            change("text", text(before), text(after)),
            change("description", &own_description(before), &own_description(after)),
            change("hint", &before.hint, &after.hint),
        ]
        .into_iter()
        .flatten()
        .collect(),
    }
}

fn change(what: &str, before: &str, after: &str) -> Option<String> {
    match (before, after) {
        ("", "") => None,
        ("", _) => Some(format!("new {what} {}", quoted(after))),
        (_, "") => Some(format!("{what} {} is gone", quoted(before))),
        _ if before == after => Some(format!("same {what}")),
        _ => Some(format!("{what} {} became {}", quoted(before), quoted(after))),
    }
}

fn quoted(words: &str) -> String {
    match words.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("{:?}", format!("{}…", &words[..end])),
        None => format!("{words:?}"),
    }
}
