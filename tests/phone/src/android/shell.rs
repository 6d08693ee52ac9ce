//! The phone's shell. It reads quotes, separators and substitutions as `sh` does, so that badly quoted text shows
//! up as a command, but it can only run the tools in [`super::tools`]: nothing runs on this machine.

use std::io::Read;

use super::tools;
use crate::Phone;

type MoreOutput = Box<dyn FnMut(&Phone) -> String>;

#[derive(Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub status: u8,
    /// For a program that runs until its stream is closed.
    pub keeps_running: Option<MoreOutput>,
}

/// A command's words, and the operator before it.
type Step = (String, Vec<String>);

pub fn run(phone: &Phone, command_line: &str, input: &mut dyn Read) -> Output {
    let steps =
        parse(command_line, |inner| String::from_utf8_lossy(&run(phone, inner, input).stdout).trim().to_owned());
    let mut all = Output::default();
    for (operator, words) in steps.into_iter().filter(|(_, words)| !words.is_empty()) {
        if operator == "&&" && all.status != 0 || operator == "||" && all.status == 0 {
            continue;
        }
        phone.state().commands.push(words.clone());
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut output = match operator.as_str() {
            "|" => tools::run(phone, &words, &mut std::mem::take(&mut all.stdout).as_slice()),
            _ => tools::run(phone, &words, input),
        };
        all.stdout.append(&mut output.stdout);
        all.stderr += &output.stderr;
        (all.status, all.keeps_running) = (output.status, output.keeps_running);
    }
    all
}

fn parse(command_line: &str, mut substitute: impl FnMut(&str) -> String) -> Vec<Step> {
    let mut steps: Vec<Step> = vec![Step::default()];
    let (mut word, mut in_double_quotes) = (None::<String>, false);
    let mut letters = command_line.chars().chain([' ']).peekable();
    while let Some(letter) = letters.next() {
        let mut until = |end: char| letters.by_ref().take_while(|&letter| letter != end).collect::<String>();
        let addition = match letter {
            '"' => {
                in_double_quotes = !in_double_quotes;
                String::new()
            }
            '`' => substitute(&until('`')),
            '\'' if !in_double_quotes => until('\''),
            '\\' => letters.next().into_iter().collect(),
            '$' if letters.next_if_eq(&'(').is_some() => {
                substitute(&letters.by_ref().take_while(|&letter| letter != ')').collect::<String>())
            }
            // No variable is set.
            '$' => {
                while letters.next_if(char::is_ascii_alphanumeric).is_some() {}
                String::new()
            }
            ' ' | '\t' | ';' | '&' | '|' | '\n' if !in_double_quotes => {
                steps.last_mut().expect("there is always a step").1.extend(word.take());
                if !matches!(letter, ' ' | '\t') {
                    steps.push(([letter].into_iter().chain(letters.next_if_eq(&letter)).collect(), Vec::new()));
                }
                continue;
            }
            _ => letter.to_string(),
        };
        word.get_or_insert_default().push_str(&addition);
    }
    steps
}

impl Output {
    pub fn of(stdout: impl Into<Vec<u8>>) -> Self {
        Self { stdout: stdout.into(), ..Self::default() }
    }

    pub fn complaint(status: u8, stderr: &str) -> Self {
        Self { stderr: format!("{stderr}\n"), status, ..Self::default() }
    }
}
