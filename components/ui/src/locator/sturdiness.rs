//! Which of an element's attributes will still be the same on the next run.

use super::attributes::Field;
use crate::words::words;
use crate::{Platform, Screen};

/// Names that row layouts use over and over.
const ROW_IDS: &str = "title text text1 text2 summary subtitle name label icon image content item row container \
    root layout checkbox switchWidget switch_widget design_menu_item_text";

/// Words that make a date or an age of the number beside them.
const CALENDAR: &str = "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july \
    august september october november december mon tue wed thu fri sat sun monday tuesday wednesday thursday friday \
    saturday sunday today yesterday ago am pm hace vor назад";

/// The attribute, if a locator can rely on it.
pub fn steady(screen: &Screen, element: usize, field: Field) -> Option<&str> {
    let value = writable(screen, element, field)?;
    let is_wording = match field {
        Field::Class => return Some(value),
        // Where iOS has no identifier, it repeats the label as the name.
        Field::Id => screen.platform == Platform::Ios && value == screen[element].description,
        Field::Text
            if screen[element].is_input() || (screen.platform == Platform::Ios && screen[element].checkable) =>
        {
            return None;
        }
        Field::Text | Field::Description | Field::Hint => true,
    };
    // A choice such as "5 minutes" and a key such as "7" are named by their numbers.
    let is_key = screen[element].clickable && value.len() <= 2;
    let is_choice = screen[element].checkable || is_key;
    (!is_wording || is_choice || !is_volatile(value)).then_some(value)
}

/// The attribute, if it says something, is no secret, and the dump has it as the device does.
pub fn writable(screen: &Screen, element: usize, field: Field) -> Option<&str> {
    let value = field.of(screen, element);
    let is_secret = field == Field::Text && screen[element].password;
    let is_detected_kind = field == Field::Class && !value.contains('.') && !value.starts_with("XCUIElementType");
    (!value.trim().is_empty() && !value.contains(char::REPLACEMENT_CHARACTER) && !is_secret && !is_detected_kind)
        .then_some(value)
}

/// Whether the id belongs to a row layout, so that it is unique only while the list has one such row.
pub fn has_shared_id(screen: &Screen, element: usize) -> bool {
    let (id, name) = (&screen[element].id, screen[element].short_id());
    if screen.platform == Platform::Ios {
        return false;
    }
    let list = screen.lineage(element).skip(1).find(|&ancestor| screen[ancestor].is_list());
    let is_row_name = ROW_IDS.split(' ').any(|known| known == name);
    name.contains("obfuscated")
        || (is_row_name && id.starts_with("android:"))
        || list.is_some_and(|list| is_row_name || screen.children(Some(list)).nth(1).is_none())
}

/// The words before the first number, as in "Inbox (3)".
pub fn steady_start(text: &str) -> Option<&str> {
    let start = text[..text.find(|c: char| c.is_ascii_digit())?].trim_end_matches(|c: char| !c.is_alphabetic());
    (start.len() >= 3 && !mentions_calendar(start)).then_some(start)
}

/// Whether it looks like a time, a date, an amount or a counter. A numbered name such as "Note 2" does not.
fn is_volatile(text: &str) -> bool {
    let text: Vec<char> = text.trim().chars().collect();
    let is_digit = |at: usize| text.get(at).is_some_and(char::is_ascii_digit);
    let mut numbers = (0..text.len()).filter(|&at| is_digit(at) && !is_digit(at.wrapping_sub(1))).peekable();
    let has_number = numbers.peek().is_some();
    let varies = |start: usize| {
        let end = (start..).find(|&at| !is_digit(at)).unwrap_or(start);
        let before = text[..start].iter().rev().find(|c| **c != ' ');
        let after = text.get(end).copied();
        before.is_none_or(|c| "([:,$€£¥₹+-·".contains(*c)) && !after.is_some_and(|c| c.is_ascii_uppercase())
            || after.is_some_and(|c| {
                "%°年月日天时時分秒个個条件년월일개".contains(c) || (":/.,-".contains(c) && is_digit(end + 1))
            })
            || (after == Some(' ') && text[..start].ends_with(&[' ']))
    };
    numbers.any(varies) || (has_number && mentions_calendar(&text.iter().collect::<String>()))
}

fn mentions_calendar(text: &str) -> bool {
    words(text).iter().any(|word| CALENDAR.split(' ').any(|known| known == word))
}
