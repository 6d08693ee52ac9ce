//! Splits captions and ids into comparable words.

/// In lower case and without Latin accents. `btnLogOut2` gives `btn`, `log` and `out`.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in text.chars().filter(|c| !matches!(c, '\'' | '’' | '\u{300}'..='\u{36f}')) {
        if c.is_alphabetic() {
            if !previous.is_alphabetic() || (previous.is_lowercase() && c.is_uppercase()) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase().take(1).map(without_accent)));
        }
        previous = c;
    }
    words
}

pub fn without_accent(c: char) -> char {
    const ACCENTED: &str = "àáâãäåçèéêëìíîïñòóôõöùúûüýÿşğıÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝŞĞ";
    const PLAIN: &[u8] = b"aaaaaaceeeeiiiinooooouuuuyysgiAAAAAACEEEEIIIINOOOOOUUUUYSG";
    if c.is_ascii() {
        return c;
    }
    ACCENTED.chars().position(|known| known == c).map_or(c, |at| char::from(PLAIN[at]))
}
