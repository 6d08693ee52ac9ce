//! Keeps typed passwords and tokens out of what is stored.

use crate::Element;
use crate::words::words;

const SECRET_WORDS: [&str; 16] = [
    "password",
    "passwd",
    "pwd",
    "pass",
    "passcode",
    "passphrase",
    "pin",
    "otp",
    "token",
    "secret",
    "cvv",
    "cvc",
    "senha",
    "contraseña",
    "passwort",
    "密码",
];
/// A shorter secret is masked only where it is the whole of a text, since it also occurs by chance.
const LEAST_LENGTH_WITHIN: usize = 4;

/// Whether a field is masked, or is named like one that should be.
pub fn holds_secrets(field: &Element) -> bool {
    let names = [field.short_id(), &field.hint, &field.description, &field.text];
    field.password || names.into_iter().flat_map(words).any(|word| SECRET_WORDS.contains(&word.as_str()))
}

/// A dump with every text that shows a secret masked. Some devices put a typed password in the dump.
pub fn without_secrets(source: &str, secrets: &[impl AsRef<str>]) -> String {
    let mut masked = source.to_owned();
    let Some(document) = (!secrets.is_empty()).then(|| roxmltree::Document::parse(source).ok()).flatten() else {
        return masked;
    };
    let shows_secret = |text: &str| {
        let mut secrets = secrets.iter().map(AsRef::as_ref).filter(|secret| !secret.is_empty());
        secrets.any(|secret| text == secret || (secret.len() >= LEAST_LENGTH_WITHIN && text.contains(secret)))
    };
    let attributes = document.descendants().flat_map(|node| node.attributes());
    let shown = attributes.filter(|it| {
        matches!(it.name(), "text" | "value" | "label" | "name" | "content-desc") && shows_secret(it.value())
    });
    for range in shown.map(|attribute| attribute.range_value()).rev() {
        masked.replace_range(range, "••••");
    }
    masked
}
