//! Python's tokens, which cover JSON's too.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Name,
    Number,
    String,
    Sign,
}

pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
    /// The indentation, where the token starts a logical line.
    pub indent: Option<usize>,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Fails with the offset of a string that never ends.
pub(super) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, usize> {
    let mut tokens = Vec::new();
    let (mut at, mut depth, mut line_start) = (0, 0usize, Some(0));
    while let Some(c) = source[at..].chars().next() {
        let rest = &source[at..];
        let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        let word = run(|c| c.is_alphanumeric() || c == '_');
        let (class, length) = match c {
            '#' => (None, run(|c| c != '\n' && c != '\r')),
            '\\' => (None, 1 + rest[1..].len() - rest[1..].trim_start().len()),
            '\n' | '\r' if depth == 0 => {
                line_start = Some(at + 1);
                (None, 1)
            }
            _ if c.is_whitespace() => (None, c.len_utf8()),
            _ if rest[word..].starts_with(['"', '\'']) && is_string_prefix(&rest[..word]) => {
                (Some(Class::String), word + string_length(&rest[word..]).ok_or(at)?)
            }
            '0'..='9' => (Some(Class::Number), number_length(rest)),
            _ if word > 0 => (Some(Class::Name), word),
            '=' | '!' | '<' | '>' | '+' if rest[1..].starts_with('=') => (Some(Class::Sign), 2),
            _ => {
                depth = (depth + usize::from("([{".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
                (Some(Class::Sign), c.len_utf8())
            }
        };
        if let Some(class) = class {
            tokens.push(Token { class, text: &rest[..length], start: at, indent: line_start.take().map(|it| at - it) });
        }
        at += length;
    }
    Ok(tokens)
}

fn is_string_prefix(word: &str) -> bool {
    word.len() <= 2 && word.chars().all(|c| "rbufRBUF".contains(c))
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

fn opening_quote(text: &str) -> &str {
    &text[..if text.starts_with("\"\"\"") || text.starts_with("'''") { 3 } else { 1 }]
}

fn string_length(text: &str) -> Option<usize> {
    let (quote, bytes) = (opening_quote(text).as_bytes(), text.as_bytes());
    let mut at = quote.len();
    while !bytes.get(at..)?.starts_with(quote) {
        at += match bytes.get(at)? {
            b'\n' if quote.len() == 1 => return None,
            b'\\' if bytes[at..].starts_with(b"\\\r\n") => 3,
            b'\\' => 2,
            _ => 1,
        };
    }
    Some(at + quote.len())
}

/// A string token's prefix in lower case, and its value. None for an escape that needs Unicode's names.
pub(super) fn decode(token: &str, json: bool) -> Option<(String, String)> {
    let (prefix, quoted) = token.split_at(token.find(['"', '\''])?);
    let (prefix, quote) = (prefix.to_lowercase(), opening_quote(quoted).len());
    let body = quoted[quote..quoted.len() - quote].replace("\r\n", "\n");
    if prefix.contains('r') || !body.contains('\\') {
        return Some((prefix, body));
    }
    // UTF-16, because JSON writes a character beyond the basic plane as two escapes.
    let mut units: Vec<u16> = Vec::new();
    let mut rest = body.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let code =
            |range: Range<usize>, radix| Some((u32::from_str_radix(after.get(range.clone())?, radix).ok()?, range.end));
        let (code, length) = match after.chars().next()? {
            '\n' => {
                rest = &after[1..];
                continue;
            }
            'N' => return None,
            'x' => code(1..3, 16)?,
            'u' => code(1..5, 16)?,
            'U' => code(1..9, 16)?,
            '0'..='7' => code(0..after.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count(), 8)?,
            '/' if json => ('/' as u32, 1),
            c => {
                "abtnvfr\\'\"".find(c).map_or(('\\' as u32, 0), |at| (if at < 7 { 7 + at as u32 } else { c as u32 }, 1))
            }
        };
        match char::from_u32(code) {
            Some(c) => units.extend(c.encode_utf16(&mut [0; 2]).iter()),
            None => units.push(u16::try_from(code).ok()?),
        }
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    Some((prefix, String::from_utf16(&units).ok()?))
}
