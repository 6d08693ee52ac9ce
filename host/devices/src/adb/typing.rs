//! Turns text into the command lines that type it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::quoted;

/// The package of ADBKeyBoard, an input method that types what is broadcast to it.
pub const KEYBOARD_APP: &str = "com.android.adbkeyboard";

/// Even fully quoted, this many characters fit the 4 KB request of older devices.
const CHUNK: usize = 500;

/// `None` if some character is not on the virtual keyboard, which would fail the call that holds it.
pub fn by_keys(text: &str) -> Option<Vec<String>> {
    let mut commands = Vec::new();
    let mut run = String::new();
    for letter in text.chars() {
        let key = match letter {
            '\n' => Some(66),
            '\t' => Some(61),
            ' '..='~' => None,
            _ => return None,
        };
        // `input text` reads `%s` as a space and has no escape for it.
        let would_read_as_space = letter == 's' && run.ends_with('%');
        if !run.is_empty() && (key.is_some() || would_read_as_space || run.len() == CHUNK) {
            commands.push(input_text(&std::mem::take(&mut run)));
        }
        match key {
            Some(code) => commands.push(format!("input keyevent {code}")),
            None => run.push(letter),
        }
    }
    commands.extend((!run.is_empty()).then(|| input_text(&run)));
    Some(commands)
}

fn input_text(run: &str) -> String {
    format!("input text {}", quoted(run))
}

pub fn by_keyboard_app(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let encoded = letters.chunks(CHUNK).map(|chunk| BASE64_STANDARD.encode(String::from_iter(chunk)));
    // Addressed to the keyboard alone, so that no other app can listen in.
    encoded.map(|message| format!("am broadcast -p {KEYBOARD_APP} -a ADB_INPUT_B64 --es msg {message}")).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    /// A real shell runs the commands, with `input` standing for Android's: one argument, `%s` as a space.
    #[test]
    fn any_text_comes_through_a_real_shell_unchanged() {
        let input = r#"input() { case "$1 $2" in
            "keyevent 66") echo;; "keyevent 61") printf '\t';; *) printf '%s\1' "$2";; esac; }"#;
        let alphabet: Vec<char> = "'\"\\`$(){};&|<>*?~#!%%%sss a-\n\t".chars().collect();
        let mut random = fastrand::Rng::with_seed(5);
        let text: String = (0..4000).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let text = text + &"'".repeat(1200);
        let commands = by_keys(&text).unwrap();
        assert!(commands.iter().all(|command| command.len() < 4000));
        let typed = Command::new("sh").arg("-c").arg(format!("{input}\n{}", commands.join("\n"))).output().unwrap();
        assert_eq!(String::from_utf8(typed.stdout).unwrap().replace("%s", " ").replace('\u{1}', ""), text);
    }
}
