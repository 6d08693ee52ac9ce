//! Captions and ids as words, and how two of them compare.

use crate::lexicon::{self, Sense, Stem, hash};

/// A paragraph is known by its opening.
const MAX_WORDS: usize = 16;
const FILLER_WEIGHT: f32 = 0.15;
const NUMBER_WEIGHT: f32 = 0.3;
/// What a word counts for when the other phrase has a synonym, another form of it, or a word that often replaces it.
const SYNONYM: f32 = 0.9;
const OTHER_FORM: f32 = 0.7;
const NEAR: f32 = 0.55;

#[derive(Clone, Debug, Default)]
pub struct Phrase {
    /// Equal for phrases that differ only in letter case, spacing and closing punctuation. Zero for an empty one.
    pub key: u64,
    /// Equal for phrases that differ only in their numbers.
    pub template: u64,
    pub words: Vec<Word>,
    /// "Inbox (3)".
    ends_in_count: bool,
    /// The first sign that tells "+10 s" from "-10 s".
    sign: Option<char>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub stem: Stem,
    /// How much the word tells this phrase from others.
    pub weight: f32,
    pub is_number: bool,
    /// The first eight bytes, and the whole length.
    opening: (u64, usize),
    /// One bit for each pair of adjacent letters.
    letter_pairs: u128,
    /// The stem of what follows a prefix such as "un".
    negated: Option<Stem>,
    sense: Option<&'static Sense>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Likeness {
    pub is_equal: bool,
    /// The share of the first phrase that the second says too, and the other way round.
    pub kept: f32,
    pub known: f32,
    /// Whether the first phrase, or the second, has a word for which the other has neither itself nor a synonym.
    pub drops_words: bool,
    pub adds_words: bool,
    /// It drops a word that no other control of its screen has, so that the screen does not imply it.
    pub drops_own_words: bool,
    /// They name alternatives, such as Save and Discard.
    pub is_opposed: bool,
    /// A word such as "all" or "send" came or went, or words changed places.
    pub shifts_meaning: bool,
    /// They differ in their numbers and in nothing else.
    pub is_renumbered: bool,
}

impl Phrase {
    pub fn of_text(text: &str) -> Self {
        let text = text.trim();
        let bare = Some(text.trim_end_matches(['.', '…', ':', '!', '：', '。', ' '])).filter(|bare| !bare.is_empty());
        let text = bare.unwrap_or(text).to_lowercase();
        let has_words = text.chars().any(char::is_alphanumeric);
        let mut phrase = if has_words { Self::of_tokens(tokens(&text)) } else { Self::of_tokens(symbols(&text)) };
        phrase.ends_in_count = text.ends_with(')') && phrase.words.last().is_some_and(|word| word.is_number);
        phrase.sign = text.split(' ').filter_map(|word| word.chars().next()).find(|c| "+-−<>".contains(*c));
        let has_letters = text.chars().any(char::is_alphabetic);
        let counts = |c: &char| !c.is_whitespace() && (*c != '-' || !has_letters);
        phrase.key = if text.is_empty() { 0 } else { hash(text.chars().filter(counts).collect::<String>()) | 1 };
        phrase
    }

    /// The telling words of an id such as `btn_addNote2`.
    pub fn of_id(id: &str) -> Self {
        let mut spaced = String::with_capacity(id.len() + 4);
        let mut previous = ' ';
        for c in id.chars() {
            if c.is_uppercase() && previous.is_lowercase() {
                spaced.push(' ');
            }
            spaced.extend(c.to_lowercase());
            previous = c;
        }
        let mut phrase = Self::of_tokens(tokens(&spaced));
        phrase.words.retain(|word| !word.is_number && word.opening.1 > 1 && !word.is(|sense| sense.is_widget));
        phrase
    }

    fn of_tokens<'a>(tokens: impl Iterator<Item = &'a str>) -> Self {
        let mut words: Vec<Word> = Vec::new();
        for word in tokens.take(MAX_WORDS).map(Word::new) {
            match words.last_mut().and_then(|last| Some((lexicon::compound(last.stem, word.stem)?, last))) {
                Some((compound, last)) => *last = Word::new(compound),
                None => words.push(word),
            }
        }
        let template = words.iter().fold(0, |template, word| hash((template, (!word.is_number).then_some(word.stem))));
        Self { template, words, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.key == 0 && self.words.is_empty()
    }

    /// Whether it is a reading such as a time, an amount or a version, more than a wording.
    pub fn is_numeric(&self) -> bool {
        let numbers = self.words.iter().filter(|word| word.is_number).count();
        numbers * 2 > self.words.len()
    }

    /// Whether it has a single number, as the members of a series do: "Item 2".
    pub fn is_numbered(&self) -> bool {
        !self.ends_in_count && self.words.iter().filter(|word| word.is_number).count() == 1
    }

    /// From 0 to 1. Two members of a series do not say the same.
    pub fn similarity(&self, other: &Self) -> f32 {
        let likeness = self.compare(other);
        if likeness.is_renumbered && self.is_numbered() { 0.0 } else { likeness.similarity() }
    }

    pub fn compare(&self, other: &Self) -> Likeness {
        if self.key != 0 && self.key == other.key {
            return Likeness { is_equal: true, kept: 1.0, known: 1.0, ..Likeness::default() };
        }
        if self.words.is_empty() || other.words.is_empty() {
            return Likeness::default();
        }
        let (mut ours, mut theirs) = ([0f32; MAX_WORDS], [0f32; MAX_WORDS]);
        for (word, best) in self.words.iter().zip(&mut ours) {
            for (other_word, other_best) in other.words.iter().zip(&mut theirs) {
                let likeness = word.likeness(other_word);
                *best = best.max(likeness);
                *other_best = other_best.max(likeness);
            }
        }
        let (kept, known) = (self.share(&ours), other.share(&theirs));
        let (dropped, added) = (|| self.left_over(&ours), || other.left_over(&theirs));
        let is_telling = |word: &Word| !word.is(|sense| sense.is_filler);
        let negates = |word: &Word| word.is(|sense| sense.negates);
        let is_negated = dropped().any(negates) != added().any(negates) && ours.contains(&1.0);
        Likeness {
            is_equal: false,
            kept,
            known,
            drops_words: dropped().any(is_telling),
            drops_own_words: dropped().any(|word| word.weight == 1.0 || word.is_number),
            adds_words: added().any(is_telling),
            is_opposed: is_negated
                || self.sign.zip(other.sign).is_some_and(|(sign, other)| sign != other)
                || dropped().any(|word| added().any(|other| word.excludes(other))),
            shifts_meaning: self.swaps_words(other)
                || dropped().chain(added()).any(|word| word.is(|sense| sense.is_weighty)),
            is_renumbered: self.template == other.template && dropped().chain(added()).next().is_some(),
        }
    }

    /// "Miles to km" and "Km to miles".
    fn swaps_words(&self, other: &Self) -> bool {
        !self.words.iter().filter_map(|word| other.words.iter().position(|it| it.stem == word.stem)).is_sorted()
    }

    fn share(&self, found: &[f32]) -> f32 {
        let total: f32 = self.words.iter().map(|word| word.weight).sum();
        self.words.iter().zip(found).map(|(word, found)| word.weight * found).sum::<f32>() / total
    }

    fn left_over<'a>(&'a self, found: &'a [f32]) -> impl Iterator<Item = &'a Word> {
        self.words.iter().zip(found).filter(|(_, found)| **found < SYNONYM).map(|(word, _)| word)
    }
}

impl Likeness {
    pub fn similarity(&self) -> f32 {
        if self.is_opposed { 0.0 } else { (self.kept + self.known) / 2.0 }
    }

    /// How far one phrase is contained in the other.
    pub fn containment(&self) -> f32 {
        if self.is_opposed { 0.0 } else { self.kept.max(self.known) }
    }
}

impl Word {
    fn new(token: &str) -> Self {
        let stem = lexicon::stem(token);
        let sense = lexicon::sense(stem);
        let is_number = token.starts_with(char::is_numeric);
        let mut opening = [0; 8];
        opening.iter_mut().zip(token.bytes()).for_each(|(place, byte)| *place = byte);
        let negated = ["un", "dis", "de", "in", "non"].iter().find_map(|prefix| token.strip_prefix(prefix));
        let weight = match sense {
            Some(sense) if sense.is_filler => FILLER_WEIGHT,
            _ if is_number => NUMBER_WEIGHT,
            _ => 1.0,
        };
        Self {
            stem,
            weight,
            is_number,
            opening: (u64::from_le_bytes(opening), token.len()),
            letter_pairs: letter_pairs(token),
            negated: negated.filter(|rest| rest.len() > 2).map(lexicon::stem),
            sense,
        }
    }

    fn is(&self, test: impl Fn(&Sense) -> bool) -> bool {
        self.sense.is_some_and(test)
    }

    fn likeness(&self, other: &Self) -> f32 {
        if self.stem == other.stem {
            return 1.0;
        }
        match self.sense.zip(other.sense) {
            Some((ours, theirs)) if ours.is_same(theirs) => SYNONYM,
            Some((ours, theirs)) if ours.is_near(theirs) => NEAR,
            _ if self.shares_root(other) || self.is_misspelt(other) => OTHER_FORM,
            _ => 0.0,
        }
    }

    /// "Sort" and "sorting", "calc" and "calculator", "manage" and "managing".
    fn shares_root(&self, other: &Self) -> bool {
        let shorter = self.opening.1.min(other.opening.1);
        let common = ((self.opening.0 ^ other.opening.0).trailing_zeros() as usize / 8).min(shorter);
        let is_latin = self.opening.0 & 0x80 == 0;
        !self.is_number && (common >= 7 || (is_latin && common >= 4 && common + usize::from(common > 4) >= shorter))
    }

    /// A corrected spelling, or a letter misread from pixels.
    fn is_misspelt(&self, other: &Self) -> bool {
        let both = self.letter_pairs & other.letter_pairs;
        self.opening.1.min(other.opening.1) >= 5
            && self.opening.1.abs_diff(other.opening.1) <= 1
            && !self.is_number
            && both.count_ones() + 2 >= self.letter_pairs.count_ones().max(other.letter_pairs.count_ones()).max(7)
    }

    fn excludes(&self, other: &Self) -> bool {
        self.negated == Some(other.stem)
            || other.negated == Some(self.stem)
            || self.sense.zip(other.sense).is_some_and(|(ours, theirs)| ours.excludes(theirs))
    }
}

fn letter_pairs(token: &str) -> u128 {
    let bytes = || token.bytes().map(u32::from);
    let pairs = [0].into_iter().chain(bytes()).zip(bytes().chain([0]));
    pairs.fold(0, |bits, (first, second)| bits | 1 << ((first * 31 + second) % 127))
}

/// Runs of letters and runs of digits. Chinese and Japanese have no spaces, so each of their characters is a word.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let stands_alone = |c: char| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let first = rest.chars().next()?;
        let ends = |c: char| !c.is_alphanumeric() || stands_alone(c) || c.is_numeric() != first.is_numeric();
        let end = if stands_alone(first) { first.len_utf8() } else { rest.find(ends).unwrap_or(rest.len()) };
        let token;
        (token, rest) = rest.split_at(end);
        Some(token)
    })
}

fn symbols(text: &str) -> impl Iterator<Item = &str> {
    text.matches(|c: char| !c.is_whitespace())
}
