//! What a control or a screen is for, as far as routes care.

use tapmend_ui::model::stable_wording;
use tapmend_ui::risk::{Answer, answer};
use tapmend_ui::{Action, Element, Screen};

const MENU_WORDS: &str = "more, menu, overflow, drawer, navigator, hamburger, options, más, mais, opciones, \
    opções, optionen, menü, menú, ещё, меню, 更多, 菜单, 選單, メニュー, その他, 더보기, 메뉴";
const HUB_WORDS: &str = "settings, preferences, advanced, tools, other, general, ajustes, configuración, \
    configurações, einstellungen, paramètres, настройки, 设置, 設定, 설정";
const ADD_WORDS: &str = "add, new, create, compose, añadir, nuevo, adicionar, novo, ajouter, neu, hinzufügen, \
    добавить, 添加, 新建, 追加, 추가";
const KEEP_WORDS: &str = "save, set, select, update, guardar, salvar, speichern, enregistrer, сохранить, 保存, \
    저장";
const FAILURE_WORDS: &str = "error, failed, failure, unable, could not, couldn t, went wrong, has stopped, keeps \
    stopping, not responding, isn t responding, invalid, denied, try again, erro, \
    erreur, fehler, ошибка, 错误, 失败, エラー, 失敗, 오류, 실패";
const QUESTION_WORDS: &str = "sure, confirm, really, undone, seguro, certeza, sûr, wirklich, уверены, 确定要, 确认, \
    本当に, 정말";

/// Whether the action only shows more controls: an overflow menu, a drawer, the menu key, a scroll.
pub fn reveals(screen: &Screen, action: &Action) -> bool {
    match action {
        Action::Key(key) => key == "menu",
        Action::Swipe(_) => true,
        Action::Tap(element) => {
            let owner = screen.tap_owner(*element);
            // Entries of a menu have "menu" in their ids too, so only an uncaptioned control goes by its id.
            let words = match screen.caption(owner) {
                caption if caption.chars().any(char::is_alphabetic) => caption,
                _ => screen[owner].short_id(),
            };
            let is_short =
                stable_wording(words).split(' ').count() <= if screen[owner].text.is_empty() { 4 } else { 2 };
            is_short && screen.row_of(owner).is_none() && mentions(words, MENU_WORDS)
        }
        _ => false,
    }
}

/// Whether the action opens a place that collects other features, such as the settings.
pub fn opens_hub(screen: &Screen, action: &Action) -> bool {
    action.element().is_some_and(|element| mentions(screen.caption(screen.tap_owner(element)), HUB_WORDS))
}

/// Whether the action says no, or goes back.
pub fn declines(screen: &Screen, action: &Action) -> bool {
    match action {
        Action::Key(key) => key == "back" || key == "home",
        _ => action.element().is_some_and(|element| answer(screen, element) == Some(Answer::Decline)),
    }
}

pub fn confirms(screen: &Screen, action: &Action) -> bool {
    action.element().is_some_and(|element| answer(screen, element) == Some(Answer::Confirm))
}

/// Like `answer`, but "Save" and "Set" count as yes, as they do when they close a dialog.
pub fn dialog_answer(screen: &Screen, element: usize) -> Option<Answer> {
    let caption = stable_wording(screen.caption(screen.tap_owner(element)));
    answer(screen, element).or_else(|| KEEP_WORDS.split(", ").any(|word| word == caption).then_some(Answer::Confirm))
}

pub fn adds(caption: &str) -> bool {
    mentions(stable_wording(caption).split(' ').next().unwrap_or_default(), ADD_WORDS)
}

pub fn is_floating_button(element: &Element) -> bool {
    element.clickable && (element.class.ends_with("FloatingActionButton") || mentions(element.short_id(), "fab"))
}

/// Whether the screen is a short message that something went wrong. Tapping it away would hide a bug.
pub fn reports_failure(screen: &Screen) -> bool {
    captions(screen).count() <= 8 && captions(screen).any(tells_failure)
}

pub fn tells_failure(text: &str) -> bool {
    mentions(text, FAILURE_WORDS)
}

/// Whether the screen asks about an action that was called `caption`.
pub fn asks_about(screen: &Screen, caption: &str) -> bool {
    let caption = stable_wording(caption);
    let words: Vec<&str> = caption.split(' ').filter(|word| word.len() > 3).collect();
    captions(screen).any(|shown| mentions(shown, QUESTION_WORDS) || mentions(shown, &words.join(", ")))
}

fn captions(screen: &Screen) -> impl Iterator<Item = &str> {
    let labels = screen.elements().iter().filter(|element| !element.is_input());
    labels.map(|element| element.caption()).filter(|caption| !caption.is_empty())
}

/// `phrases` are separated by commas. Matches whole words, except in scripts that put no spaces between them.
fn mentions(text: &str, phrases: &str) -> bool {
    let padded = format!(" {} ", stable_wording(text));
    let is_unspaced = |phrase: &str| phrase.chars().any(|c| c >= '\u{3000}');
    phrases.split(", ").filter(|phrase| !phrase.is_empty()).any(|phrase| {
        let is_whole = |at: usize| padded[..at].ends_with(' ') && padded[at + phrase.len()..].starts_with(' ');
        padded.match_indices(phrase).any(|(at, _)| is_unspaced(phrase) || is_whole(at))
    })
}
