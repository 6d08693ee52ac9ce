//! Gives a detected element the same number whenever it is seen, on any screen.

use rustc_hash::FxHashMap;
use tapmend_ui::Look;

use super::Sighted;
use crate::hash;

/// Past this many, new looks are no longer told from their near copies, so that memory stays level.
const MAX_TOKENS: usize = 20_000;

#[derive(Default)]
pub struct Tokens {
    by_words: FxHashMap<u64, u64>,
    looks: Vec<(Look, u64)>,
}

impl Tokens {
    /// Words may be misread or not read, and a look may blur, so either is enough. The look comes first,
    /// since reading an element must not change its token.
    pub fn of(&mut self, mark: &Sighted) -> u64 {
        let words = (!mark.text().is_empty()).then(|| hash(mark.text()));
        let by_words = words.and_then(|words| self.by_words.get(&words).copied());
        let alike = self.looks.iter().filter(|(look, _)| look.same_shape(&mark.look));
        let by_look = alike.min_by_key(|(look, _)| (look.pattern ^ mark.look.pattern).count_ones()).map(|it| it.1);
        let token = by_look.or(by_words).unwrap_or_else(|| hash((mark.look.pattern, mark.look.size)));
        if by_look.is_none() && self.looks.len() < MAX_TOKENS {
            self.looks.push((mark.look, token));
        }
        if let Some(words) = words.filter(|_| self.by_words.len() < MAX_TOKENS) {
            self.by_words.insert(words, token);
        }
        token
    }
}
