//! Which controls do something that cannot be taken back, and how a dialog's buttons answer it.

mod vocabulary;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Screen;
use crate::words::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Pay,
    Delete,
    Send,
    Call,
    LogOut,
}

/// What a button says to the question that its dialog asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Yes, OK, Confirm, Continue, Next, Done, Got it, Allow.
    Confirm,
    /// No, Cancel, Not now, Skip, Close, Back, Navigate up.
    Decline,
}

/// Longer text is prose, in which only the opening words can be a command.
const MAX_COMMAND_WORDS: usize = 8;
const OPENING_WORDS: usize = 3;
/// A screen with more captions than this is no dialog.
const MAX_DIALOG_CAPTIONS: usize = 8;

static RISKS: LazyLock<Phrases<Risk>> = LazyLock::new(|| Phrases::new(&vocabulary::RISKS));
static ANSWERS: LazyLock<Phrases<Answer>> = LazyLock::new(|| Phrases::new(&vocabulary::ANSWERS));
static NEGATIONS: LazyLock<Phrases<()>> = LazyLock::new(|| Phrases::new(&[((), vocabulary::NEGATIONS)]));
static HARMLESS: LazyLock<Phrases<()>> = LazyLock::new(|| Phrases::new(&[((), vocabulary::HARMLESS)]));

/// Judged from the words of the control that takes a tap on `element`: its captions, descriptions and ids.
pub fn risk(screen: &Screen, element: usize) -> Option<Risk> {
    let control = screen.tap_owner(element);
    // An id such as `delete_cancel` names the dialog, while the caption names the deed.
    if screen[control].is_input() || answer_of_text(screen.caption(control)) == Some(Answer::Decline) {
        return None;
    }
    // A row's own buttons take their own taps.
    let parts = screen.subtree(control).filter(|&part| part == control || screen.tap_owner(part) == control);
    let parts = parts.map(|part| &screen[part]).filter(|part| !part.is_input());
    parts.flat_map(|part| [part.text.as_str(), &part.description, part.short_id()]).find_map(risk_of_text)
}

/// The risk in the question that `element` says yes to, such as "Yes" under "Delete this note?".
pub fn confirmed_risk(screen: &Screen, element: usize) -> Option<Risk> {
    let captions = || screen.elements().iter().filter(|part| !part.is_input() && !part.caption().is_empty());
    if answer(screen, element) != Some(Answer::Confirm) || captions().count() > MAX_DIALOG_CAPTIONS {
        return None;
    }
    captions().find_map(|part| RISKS.within(&spaced(&words(part.caption()))))
}

/// Judged from the control's caption, or else from its id.
pub fn answer(screen: &Screen, element: usize) -> Option<Answer> {
    let control = screen.tap_owner(element);
    if screen[control].is_input() {
        return None;
    }
    let caption = screen.caption(control);
    answer_of_text(caption).or_else(|| match screen[control].id.as_str() {
        // The positive and negative buttons of Android's own dialogs.
        "android:id/button1" => Some(Answer::Confirm),
        "android:id/button2" if risk_of_text(caption).is_none() => Some(Answer::Decline),
        _ if caption.is_empty() => {
            let mut name = words(screen[control].short_id());
            name.retain(|word| !vocabulary::WIDGET_WORDS.split(' ').any(|known| known == word));
            ANSWERS.whole(&spaced(&name))
        }
        _ => None,
    })
}

/// The risk of a control with this caption or id.
pub fn risk_of_text(text: &str) -> Option<Risk> {
    let mut words = words(text);
    if words.len() > MAX_COMMAND_WORDS {
        words.truncate(OPENING_WORDS);
    }
    let mut command = spaced(&words);
    let risk = RISKS.within(&command)?;
    if NEGATIONS.opening(&command).is_some() {
        return None;
    }
    if HARMLESS.within(&command).is_none() {
        return Some(risk);
    }
    HARMLESS.0.values().flatten().for_each(|(phrase, ..)| command = command.replace(phrase, " "));
    RISKS.within(&command)
}

/// The answer of a button with this caption. "No, thanks" declines, and "No notes" is no answer.
pub fn answer_of_text(text: &str) -> Option<Answer> {
    let whole = spaced(&words(text));
    let first_clause = || spaced(&words(text.split([',', '，', '、', '!']).next().unwrap_or_default()));
    // "Don't show again" and "Don't have an account?" are no answers, so only a refused deed counts.
    let refuses = || NEGATIONS.opening(&whole).and(RISKS.within(&whole)).map(|_| Answer::Decline);
    ANSWERS.whole(&whole).or_else(|| ANSWERS.whole(&first_clause())).or_else(refuses)
}

/// Each word followed by a space, so that a phrase which ends in one matches whole words only.
fn spaced(words: &[String]) -> String {
    words.iter().flat_map(|word| [word, " "]).collect()
}

/// Chinese and Japanese do not set words apart, and Korean attaches endings to them.
fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

/// Phrases by their first character, each with the rank and the meaning of its list.
struct Phrases<T>(FxHashMap<char, Vec<(String, usize, T)>>);

impl<T: Copy> Phrases<T> {
    fn new(lists: &[(T, &str)]) -> Self {
        let mut phrases: FxHashMap<char, Vec<_>> = FxHashMap::default();
        for (rank, (meaning, list)) in lists.iter().enumerate() {
            for phrase in list.split(',').map(|phrase| spaced(&words(phrase))) {
                let phrase = if phrase.contains(is_unspaced) { phrase.trim_end().to_owned() } else { phrase };
                phrases.entry(phrase.chars().next().unwrap_or(' ')).or_default().push((phrase, rank, *meaning));
            }
        }
        Self(phrases)
    }

    fn within(&self, text: &str) -> Option<T> {
        let starts = text.char_indices().filter(|&(at, c)| at == 0 || is_unspaced(c) || text[..at].ends_with(' '));
        let found = starts.flat_map(|(at, _)| self.starting(&text[at..]));
        found.min_by_key(|(_, rank, _)| *rank).map(|(.., meaning)| *meaning)
    }

    fn opening(&self, text: &str) -> Option<T> {
        self.starting(text).next().map(|(.., meaning)| *meaning)
    }

    fn whole(&self, text: &str) -> Option<T> {
        self.starting(text).find(|(phrase, ..)| phrase.trim_end() == text.trim_end()).map(|(.., meaning)| *meaning)
    }

    fn starting<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a (String, usize, T)> {
        let alike = text.chars().next().and_then(|first| self.0.get(&first));
        alike.into_iter().flatten().filter(move |(phrase, ..)| text.starts_with(phrase))
    }
}
