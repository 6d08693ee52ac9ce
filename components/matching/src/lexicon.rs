//! What words mean in an app: which say the same, which exclude each other, and which say next to nothing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const LEXICON: &str = include_str!("../data/lexicon.txt");

/// A word's hashed stem.
pub type Stem = u32;

#[derive(Clone, Debug, Default)]
pub struct Sense {
    /// The groups of interchangeable words that it is in.
    same: Vec<u16>,
    /// The groups of words that often replace each other without saying quite the same.
    near: Vec<u16>,
    /// The sets of alternatives that it is in, each with the side that it takes.
    sides: Vec<(u16, u8)>,
    /// Says next to nothing in a caption.
    pub is_filler: bool,
    /// Names a kind of widget or a place in a layout, so says nothing in an id.
    pub is_widget: bool,
    /// Reverses the rest of the caption.
    pub negates: bool,
    /// Changes what a control does when added to its caption or dropped from it.
    pub is_weighty: bool,
}

impl Sense {
    pub fn is_same(&self, other: &Self) -> bool {
        self.same.iter().any(|group| other.same.contains(group))
    }

    pub fn is_near(&self, other: &Self) -> bool {
        self.near.iter().any(|group| other.near.contains(group))
    }

    pub fn excludes(&self, other: &Self) -> bool {
        self.sides.iter().any(|(set, side)| other.sides.iter().any(|other| other.0 == *set && other.1 != *side))
    }
}

#[derive(Default)]
struct Lexicon {
    senses: FxHashMap<Stem, Sense>,
    /// Two words that are read as one, such as "sign in".
    compounds: FxHashMap<(Stem, Stem), String>,
}

static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for (group, (kind, members)) in (0..).zip(LEXICON.lines().filter_map(|line| line.split_once(": "))) {
        if kind.starts_with('#') {
            continue;
        }
        for (side, words) in (0..).zip(members.split('|')) {
            for word in words.split_whitespace() {
                lexicon.add(kind, group, side, word);
            }
        }
    }
    lexicon
});

impl Lexicon {
    fn add(&mut self, kind: &str, group: u16, side: u8, word: &str) {
        let joined = word.replace('_', "");
        let sense = self.senses.entry(stem(&joined)).or_default();
        match kind {
            "same" => sense.same.push(group),
            "near" => sense.near.push(group),
            "either" => sense.sides.push((group, side)),
            "filler" => sense.is_filler = true,
            "widget" => sense.is_widget = true,
            "negation" => sense.negates = true,
            "weighty" => sense.is_weighty = true,
            _ => debug_assert!(false, "unknown kind of lexicon line: {kind}"),
        }
        if let Some((first, second)) = word.split_once('_') {
            self.compounds.insert((stem(first), stem(second)), joined);
        }
    }
}

pub fn sense(stem: Stem) -> Option<&'static Sense> {
    WORDS.senses.get(&stem)
}

pub fn compound(first: Stem, second: Stem) -> Option<&'static str> {
    WORDS.compounds.get(&(first, second)).map(String::as_str)
}

/// Hashes a lower-case word without its plural ending. Other endings stay: "Setting" is not "Set", nor "Saved" "Save".
pub fn stem(word: &str) -> Stem {
    let is_plural = word.len() > 3 && !word.ends_with("ss") && word != "news";
    let singular = word.strip_suffix('s').filter(|_| is_plural).unwrap_or(word);
    let root = ["ie", "y", "e"].iter().find_map(|ending| singular.strip_suffix(ending)).filter(|root| root.len() > 3);
    hash(root.unwrap_or(singular)) as Stem
}

pub fn hash(value: impl Hash) -> u64 {
    // Equal hashes are taken for equal values, which needs 64 good bits in WebAssembly too.
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
